"""Giving an experiment lesson: which page it is on. Each page brings its own plan."""

from PySide6.QtCore import QObject, Signal

from engine.lessons.experiments import ExperimentLesson, ExperimentPage


class Guide(QObject):
    turned = Signal()  # to a page, or out of the lesson

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lesson: ExperimentLesson | None = None
        self.number = 0

    @property
    def page(self) -> ExperimentPage | None:
        return self.lesson.pages[self.number] if self.lesson else None

    def begin(self, lesson: ExperimentLesson) -> None:
        self.lesson, self.number = lesson, 0
        self.turned.emit()

    def turn(self, pages: int) -> None:
        if self.lesson is not None and 0 <= self.number + pages < len(self.lesson.pages):
            self.number += pages
            self.turned.emit()

    def leave(self) -> None:
        self.lesson = None
        self.turned.emit()
