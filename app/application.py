"""qboard as the desktop knows it: its name, its icon, and the files that the desktop hands to it."""

import sys

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.resources import ROOT


def _qt_arguments() -> list[str]:
    """The program's name, without qboard's options, which Qt might take for its own.

    macOS sends each word of the command line again as a file to open, and Qt drops only those that it was given.
    """
    arguments = sys.argv[:1]
    if sys.platform == "darwin":
        arguments += [word for word in (*sys.orig_argv, *sys.argv) if not word.startswith("-")]
    return arguments


class Application(QApplication):
    """The QApplication, with qboard's name and icon."""

    file_opened = Signal(str)  # macOS sends a double-clicked file as an event, not as an argument

    def __init__(self) -> None:
        super().__init__(_qt_arguments())
        self.setApplicationName("qboard")
        self.setDesktopFileName("qboard")
        self.setWindowIcon(QIcon(str(ROOT / "icon.svg")))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(event.file())
            return True
        return super().event(event)

    def show_failure(self, message: str) -> None:
        """Show an error in a dialog, when there is no window to show it in."""
        box = QMessageBox(QMessageBox.Icon.Critical, "qboard", message)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()
