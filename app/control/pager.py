"""Giving a lesson: which of its pages is on show."""

from collections.abc import Sequence
from typing import Any, Generic, Protocol, TypeVar

from PySide6.QtCore import QObject, Signal


class Paged(Protocol):
    """A lesson of any kind: a title and some pages."""

    @property
    def title(self) -> str: ...

    @property
    def pages(self) -> Sequence[Any]: ...


LessonType = TypeVar("LessonType", bound=Paged)


class Pager(QObject, Generic[LessonType]):
    """The lesson that is being given, if any, and its current page."""

    turned = Signal()  # a page is on show, or the lesson has been left

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lesson: LessonType | None = None
        self.number = 0  # of the page on show
        self.wanted = 0  # ahead of it while the clicker is faster than the worker

    @property
    def page(self) -> Any:
        """The page on show, of whatever type the lesson's pages are; None with no lesson."""
        if self.lesson is None:
            return None
        return self.lesson.pages[self.number]

    def begin(self, lesson: LessonType) -> None:
        """Start a lesson at its first page."""
        self.lesson = lesson
        self.number = 0
        self.go_to(0)

    def turn(self, pages: int) -> None:
        """Go so many pages forward, or back if negative, unless there is no such page."""
        if self.lesson is not None and 0 <= self.wanted + pages < len(self.lesson.pages):
            self.go_to(self.wanted + pages)

    def go_to(self, number: int) -> None:
        """Show a page, counted from 0."""
        self.number = number
        self.wanted = number
        self.turned.emit()

    def leave(self) -> None:
        """Free play, from wherever the lesson stands."""
        self.lesson = None
        self.turned.emit()
