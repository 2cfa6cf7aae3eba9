"""The ways into the worked solution. Its window is built on first use."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.context import AppContext
from app.widgets.actions import ActionSpec
from engine.i18n import N_

if TYPE_CHECKING:
    from app.homework.window import HomeworkWindow


class Homework(QObject):
    """Adds File ▸ Worked solution, and takes the tables that are opened in the main window."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.window: HomeworkWindow | None = None
        tip = N_("Paste or open a table of steps, and see each update worked out.")
        context.actions.add("file", [ActionSpec("homework", N_("Worked solution…"), self.show, "Ctrl+T", tip)])
        context.opener.table.connect(self._open)

    def show(self) -> "HomeworkWindow":
        """Bring the window to the front."""
        if self.window is None:
            from app.homework.window import HomeworkWindow

            self.window = HomeworkWindow(self.context)
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()
        return self.window

    def _open(self, path: Path) -> None:
        self.show().question.open_table(path)
