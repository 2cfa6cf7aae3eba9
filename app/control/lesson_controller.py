"""Giving a lesson: which of its pages is on show, and playing those to come on a worker of their own."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.control.session import Session
from engine.core.work import Work, paced
from engine.errors import InputError
from engine.i18n import tr
from engine.native import IS_COMPILED
from engine.resources import built_in_lessons

if TYPE_CHECKING:
    from engine.lessons.page import Page
    from engine.lessons.player import Lesson

_PAGES_AHEAD = 6  # that are played before they are asked for
_PLAIN_CHECK_SECONDS = 1.0


class LessonController(QObject):
    """The lesson that is being given, if any. It has runs of its own, so it never touches the user's."""

    turned = Signal()  # the lesson, its page or `waiting` has changed
    opened = Signal(object)  # the Path of a lesson of the user's own that has begun
    reloaded = Signal()  # the lesson has been read again from its file
    given_up = Signal()  # the lesson has ended, since the page that it began on could not be played
    wants_screen = Signal()  # the lesson should be on show
    trying_run = Signal(object)  # a Moment, as it is sent to the learning screen
    trying_comparison = Signal(object)  # a Page with a plan, for the Compare screen to open
    showing_selection = Signal(object)  # a Page whose selection the learning screen now has

    def __init__(self, main_session: Session) -> None:
        super().__init__(main_session)
        self.lesson: Lesson | None = None
        self.page: Page | None = None  # on show
        self.wanted = 0  # the page's number, or ahead of it while the clicker is faster than the worker
        self.on_show = False  # the lesson screen is the current one
        self.on_trial = False  # the user is trying a page on another screen
        self._main_session = main_session
        self._session: Session | None = None
        self._opening: object = None  # the token of the lesson that was asked for last
        self._playing: tuple[Lesson, int] | None = None  # the page that the worker is on
        self._refused: dict[int, InputError] = {}  # by page
        self._wants_answer = False

    @property
    def session(self) -> Session:
        """Its thread is started for the first lesson."""
        if self._session is None:
            self._session = Session(self)
            self._main_session.relay(self._session)
            self._session.crashed.connect(self._give_up)
        return self._session

    @property
    def busy(self) -> bool:
        """Whether a lesson is being opened, or the page that was asked for is still being played."""
        return self._opening is not None or self.waiting

    @property
    def waiting(self) -> bool:
        """Whether the page that was asked for is still being played."""
        return self.lesson is not None and (self.page is None or self.page.number != self.wanted)

    @property
    def number(self) -> int:
        """That of the page on show, from 0."""
        if self.page is None:
            return 0
        return self.page.number

    @property
    def takes_clicker(self) -> bool:
        """Whether Page Down and Page Up belong to the lesson."""
        return self.lesson is not None and (self.on_show or self.on_trial)

    def open(self, source: str | Path) -> None:
        """Begin a lesson, by its built-in name or its file. If it is refused, the present one goes on."""
        token = object()
        self._opening = token
        self._playing = None
        self.session.stop()
        self.session.attempt(partial(_read, source), partial(self._opened, token))

    def begin(self, lesson: "Lesson", number: int = 0) -> None:
        """Give a lesson that has been read, from one of its pages."""
        self.lesson = lesson
        self.page = None
        self._refused = {}
        self.go_to(number)
        self.wants_screen.emit()

    def reload(self) -> None:
        """Read the lesson's file again, and stay on the same page. If it is refused, the present version goes on."""
        if self.lesson is not None:
            work = partial(_read_again, self.lesson.path, self.wanted)
            self.session.attempt(work, partial(self._reloaded, self.lesson.path))

    def _reloaded(self, path: Path, result: "Lesson | InputError") -> None:
        if self.lesson is None or self.lesson.path != path:
            return
        if isinstance(result, InputError):
            self.session.refused.emit(f"{result} " + tr("The last good version stays on show."))
            return
        revealed = self.page is not None and self.page.revealed
        self.lesson = result
        self._refused = {}
        self.go_to(min(self.wanted, len(result) - 1), with_answer=revealed)
        self.reloaded.emit()

    def cancel_opening(self) -> None:
        """Forget a lesson that is still being opened, since the user has asked for something else."""
        self._opening = None

    def leave(self) -> None:
        """End the lesson."""
        if self.lesson is not None:
            self.lesson = None
            self.page = None
            self.on_trial = False
            self._playing = None
            self.session.stop()
            self.turned.emit()

    def set_on_show(self, on_show: bool) -> None:
        """Note whether the lesson screen is the current one."""
        self.on_show = on_show
        if on_show:
            self.on_trial = False

    def can_turn(self, pages: int) -> bool:
        """Whether a press of the clicker, forward (1) or back (−1), would do anything."""
        if self.lesson is None:
            return False
        if self.page is None:  # a first page that takes long may be skipped, as any other may
            return 0 <= self.wanted + pages < len(self.lesson)
        if pages < 0:
            return self.wanted > 0 or self.page.revealed
        return self.wanted + 1 < len(self.lesson) or self.page.has_answer or self.lesson.following is not None

    def turn(self, pages: int) -> None:
        """Take a press of the clicker: forward (1) or back (−1). During a trial, it returns to the page."""
        lesson = self.lesson
        page = self.page
        if lesson is None:
            return
        if self.on_trial:
            self.wants_screen.emit()
        elif page and not self.waiting and pages > 0 and page.has_answer:
            self._show(page.with_answer())
        elif page and not self.waiting and pages < 0 and page.revealed:
            self.go_to(page.number)
        elif 0 <= self.wanted + pages < len(lesson):
            self.go_to(self.wanted + pages, with_answer=pages < 0)
        elif pages > 0 and lesson.following and not self.busy:
            self.open(lesson.following)

    def go_to(self, number: int, *, with_answer: bool = False) -> None:
        """Show a page, counted from 0, as soon as it has been played."""
        assert self.lesson is not None
        self.wanted = number
        self._wants_answer = with_answer
        if self.lesson.played(number) is None and self._playing not in (None, (self.lesson, number)):
            self.session.stop()
            self._playing = None
        self._catch_up()
        if self.waiting:
            self.turned.emit()

    def _give_up(self) -> None:
        """After a crash, stay on the page on show."""
        self._opening = None
        self._playing = None
        self.wanted = self.number
        if self.page is None:
            self.leave()
            self.given_up.emit()

    def _opened(self, token: object, result: "Lesson | InputError") -> None:
        if token is not self._opening:
            return
        self._opening = None
        if isinstance(result, InputError):
            self.session.refused.emit(str(result))
            self._play_ahead()
        else:
            self.begin(result)
            if result.name.lower() not in built_in_lessons():
                self.opened.emit(result.path)

    def _catch_up(self) -> None:
        assert self.lesson is not None
        if page := self.lesson.played(self.wanted):
            if self._wants_answer and page.has_answer:
                page = page.with_answer()
            self._show(page)
        elif error := self._refused.get(self.wanted):
            self.session.refused.emit(str(error))
            if self.page is None:
                self.leave()
                self.given_up.emit()
            else:
                self.wanted = self.page.number
                self.turned.emit()
        self._play_ahead()

    def _show(self, page: "Page") -> None:
        self.page = page
        self.turned.emit()

    def _play_ahead(self) -> None:
        lesson = self.lesson
        if lesson is None or self._playing is not None:
            return
        for number in range(self.wanted, min(len(lesson), self.wanted + 1 + _PAGES_AHEAD)):
            if lesson.played(number) is None and number not in self._refused:
                self._playing = lesson, number
                work = partial(_play, lesson, number)
                self.session.attempt(work, partial(self._played, lesson, number), stoppable=True)
                return

    def _played(self, lesson: "Lesson", number: int, result: object) -> None:
        if self._playing == (lesson, number):
            self._playing = None
        if lesson is not self.lesson:
            self._play_ahead()
            return
        if isinstance(result, InputError):
            self._refused[number] = result
        if self.waiting:
            self._catch_up()
        else:
            self._play_ahead()


def _read(source: str | Path) -> "Work[Lesson]":
    """A file is checked from end to end. A built-in lesson is known to play, so it opens at once.

    As plain Python the check of a heavy lesson is cut short, and a later page is refused only when it is reached.
    There a built-in lesson may not play at all, which beginning its first page finds out.
    """
    from engine.lessons.player import read_lesson

    lesson = read_lesson(source)
    if str(source).lower() not in built_in_lessons():
        deadline = time.perf_counter() + _PLAIN_CHECK_SECONDS
        for _ in paced(lesson.check()):
            if not IS_COMPILED and time.perf_counter() > deadline:
                break
            yield
    elif not IS_COMPILED:
        next(lesson.play(0), None)
    return lesson


def _read_again(path: Path, number: int) -> "Work[Lesson]":
    lesson = yield from _read(path)
    yield from _play(lesson, min(number, len(lesson) - 1))
    return lesson


def _play(lesson: "Lesson", number: int) -> "Work[Page]":
    return paced(lesson.play(number))
