"""Giving a lesson to a learner: what turning a page asks of the simulation."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal

from app.board.scene import BoardItem
from app.control.pager import Pager
from app.control.playback import Playback
from engine.formula.pseudo_code import Stage
from engine.lessons.player import Lesson


class _Suspended(NamedTuple):
    """A lesson whose run is on another tab, and how it was being shown."""

    lesson: Lesson
    number: int
    page_state: object
    view: str
    stage: Stage
    asking: bool
    selected: BoardItem | None


class LessonController(Pager[Lesson]):
    """The lesson of the run on show. That of another tab's run waits until the user comes back."""

    turning = Signal(object, int)  # the Lesson and a page's number, before the commands that lead there are sent

    def __init__(self, playback: Playback) -> None:
        super().__init__(playback)
        self.playback = playback
        self.view_state = playback.view_state
        self._page_state: object = None  # the run as the page left it; None while a page is on its way
        self._suspended: dict[str, _Suspended] = {}  # by the family of the lesson's world

    @property
    def has_table(self) -> bool:
        """Whether the lesson shows a table with a row for each episode."""
        return bool(self.lesson and self.lesson.file.table)

    def leave(self) -> None:
        """Free play, from wherever the lesson stands."""
        if self.lesson is not None:
            self.lesson = None
            self.view_state.change(truth_hidden=False, stage=Stage.UPDATE, asking=False)
            super().leave()

    def suspend(self) -> None:
        """Another run is coming, which the lesson's view was not meant for. `resume` brings the lesson back."""
        if self.lesson is not None:
            self._suspended[self.lesson.world.family] = _Suspended(
                lesson=self.lesson,
                number=self.wanted,
                page_state=self._page_state,
                view=self.view_state.view,
                stage=self.view_state.stage,
                asking=self.view_state.asking,
                selected=self.view_state.selected,
            )
            self.view_state.change(view="q")
            self.leave()

    def end_for(self, family: str) -> None:
        """A new run replaces that of this family, and ends its lesson. Another family's is only suspended."""
        self.suspend()
        self._suspended.pop(family, None)

    def resume(self, family: str) -> None:
        """Show this family's lesson as it was, now that its run is on show again."""
        suspended = self._suspended.pop(family, None)
        if suspended is None:
            return
        self.lesson = suspended.lesson
        self.number = suspended.number
        self.wanted = suspended.number
        self._page_state = suspended.page_state
        if suspended.page_state is None:
            self.go_to(suspended.number)
        else:
            self._show(suspended.lesson, suspended.view, suspended.stage, suspended.asking, suspended.selected)

    def go_to(self, number: int) -> None:
        """The next page goes on from this one. After free play, or backward, the lesson is played again up to it."""
        assert self.lesson is not None
        undisturbed = not self.view_state.session.busy and self._page_state == self._run_state()
        if number == self.number + 1 and undisturbed:
            commands = list(self.lesson.pages[number].commands)
        else:
            commands = self.lesson.commands_to(number)
        self.wanted = number
        self._page_state = None
        self.turning.emit(self.lesson, number)
        self.playback.stop()
        self.playback.send(*commands, then=partial(self._arrive, self.lesson, number))

    def _run_state(self) -> object:
        snapshot = self.view_state.snapshot
        return snapshot and (self.lesson, snapshot.world, snapshot.steps, snapshot.history.edits, snapshot.settings)

    def _arrive(self, lesson: Lesson, number: int) -> None:
        if lesson is not self.lesson:
            return
        self.number = number
        self._page_state = self._run_state()
        page = lesson.pages[number]
        stage = page.stage
        if page.step.ask:
            stage = Stage.MOVE
        selected = None
        if page.selected:
            selected = BoardItem(*page.selected)
        self._show(lesson, page.step.view, stage, page.step.ask, selected)

    def _show(self, lesson: Lesson, view: str, stage: Stage, asking: bool, selected: BoardItem | None) -> None:
        self.view_state.change(view=view, stage=stage, asking=asking, truth_hidden=not lesson.file.truth)
        self.view_state.select(selected)
        self.turned.emit()
