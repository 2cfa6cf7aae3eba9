"""The ways into the worked solution. Its window is built on first use."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.actions import Entry
from app.desk import Desk
from engine.words import phrase

if TYPE_CHECKING:
    from app.homework.window import HomeworkWindow


class Homework(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.window)
        self.desk = desk
        self.window: HomeworkWindow | None = None
        tip = phrase("Paste or open a table of steps, and see each update worked out.")
        desk.actions.add("file", [Entry("homework", phrase("Worked solution…"), self.show, "Ctrl+T", tip)])
        desk.opener.table.connect(self._open)

    def show(self) -> "HomeworkWindow":
        if self.window is None:
            from app.homework.window import HomeworkWindow

            self.window = HomeworkWindow(self.desk)
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()
        return self.window

    def _open(self, path: Path) -> None:
        self.show().question.open_steps(path)
