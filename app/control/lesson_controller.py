"""Giving a lesson to a learner: what turning a page asks of the simulation."""

from functools import partial

from app.board.scene import Spot
from app.control.pager import Pager
from app.control.playback import Playback
from engine.explain.cycle import Stage
from engine.lessons.player import Lesson


class LessonController(Pager[Lesson]):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback)
        self.playback = playback
        self.view_state = playback.view_state
        self._left_at: object = None

    @property
    def has_table(self) -> bool:
        return bool(self.lesson and self.lesson.file.table)

    def leave(self) -> None:
        if self.lesson is not None:
            self.lesson = None
            self.view_state.change(truth_hidden=False, stage=Stage.UPDATE, asking=False)
            super().leave()

    def forget(self) -> None:
        """Another run is coming, which the lesson's view was not meant for."""
        if self.lesson is not None:
            self.view_state.change(view="q")
            self.leave()

    def go_to(self, number: int) -> None:
        """The next page goes on from this one. After free play, or backward, the lesson is played again up to it."""
        assert self.lesson is not None
        goes_on = (
            number == self.number + 1 and not self.view_state.session.busy and self._left_at == self._whereabouts()
        )
        commands = self.lesson.pages[number].commands if goes_on else self.lesson.commands_to(number)
        self.wanted = number
        self.playback.stop()
        self.playback.send(*commands, then=partial(self._arrive, self.lesson, number))

    def _whereabouts(self) -> object:
        snapshot = self.view_state.snapshot
        return snapshot and (self.lesson, snapshot.world, snapshot.steps, snapshot.history.edits, snapshot.settings)

    def _arrive(self, lesson: Lesson, number: int) -> None:
        if lesson is self.lesson:
            self.number, self._left_at, page = number, self._whereabouts(), lesson.pages[number]
            stage = Stage.MOVE if page.step.ask else page.stage
            self.view_state.change(
                view=page.step.view, stage=stage, asking=page.step.ask, truth_hidden=not lesson.file.truth
            )
            self.view_state.select(Spot(*page.selected) if page.selected else None)
            self.turned.emit()
