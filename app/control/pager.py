"""Giving a lesson: which of its pages is on show."""

from collections.abc import Sequence
from typing import Any, Generic, Protocol, TypeVar

from PySide6.QtCore import QObject, Signal


class Paged(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def pages(self) -> Sequence[Any]: ...


Kind = TypeVar("Kind", bound=Paged)


class Pager(QObject, Generic[Kind]):
    turned = Signal()  # a page is on show, or the lesson has been left

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lesson: Kind | None = None
        self.number = 0  # of the page on show
        self.wanted = 0  # ahead of it while the clicker is faster than the worker

    @property
    def page(self) -> Any:
        return self.lesson.pages[self.number] if self.lesson else None

    def begin(self, lesson: Kind) -> None:
        self.lesson = lesson
        self.number = 0
        self.go_to(0)

    def turn(self, pages: int) -> None:
        if self.lesson is not None and 0 <= self.wanted + pages < len(self.lesson.pages):
            self.go_to(self.wanted + pages)

    def go_to(self, number: int) -> None:
        self.number = self.wanted = number
        self.turned.emit()

    def leave(self) -> None:
        """Free play, from wherever the lesson stands."""
        self.lesson = None
        self.turned.emit()
