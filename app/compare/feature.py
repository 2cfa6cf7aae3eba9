"""Plugging the Compare screen and its lessons into the window. The screen is built when it is first wanted."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.desk import Desk
from app.opening import is_chase
from engine.lessons.experiments import ExperimentLesson, read_experiment
from engine.mdp import World
from engine.snapshot import Snapshot
from engine.words import phrase

if TYPE_CHECKING:
    from app.compare.screen import CompareScreen


class Comparing(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.window)
        self.desk = desk
        self.screen: CompareScreen | None = None
        self._own_world: World | None = None  # the Gridworld tab's
        desk.switcher.add("compare", phrase("Compare"), self._build)
        desk.session.shown.connect(self._note_world)
        desk.opener.experiment.connect(self._open)

    def _build(self) -> "CompareScreen":
        from app.compare.screen import CompareScreen

        self.screen = CompareScreen(self.desk, lambda: self._own_world)
        return self.screen

    def _note_world(self, snapshot: Snapshot) -> None:
        if not is_chase(snapshot.world):
            self._own_world = snapshot.world

    def _open(self, source: str | Path) -> None:
        self.desk.session.run(partial(read_experiment, source), self._begin, beside=True)

    def _begin(self, lesson: ExperimentLesson) -> None:
        self.desk.banner.clear_refusal()
        self.desk.switcher.go_to("compare")
        assert self.screen is not None
        self.screen.guide.begin(lesson)
