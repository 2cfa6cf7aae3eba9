"""Plugging the Compare screen and its lessons into the window. The screen is built when it is first wanted."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.desk import Desk
from app.opening import is_chase
from app.running import RunMenu
from app.worker import Job
from engine.mdp import World
from engine.snapshot import Snapshot
from engine.words import phrase

if TYPE_CHECKING:
    from app.compare.screen import CompareScreen
    from engine.lessons.experiments import ExperimentLesson


class Comparing(QObject):
    def __init__(self, desk: Desk, run_menu: RunMenu) -> None:
        super().__init__(desk.window)
        self.desk, self.run_menu = desk, run_menu
        self.screen: CompareScreen | None = None
        self._own_world: World | None = None  # the Gridworld tab's
        self._turn_other, run_menu.turn_page = run_menu.turn_page, self._turn
        desk.switcher.add("compare", phrase("Compare"), self._build)
        desk.session.shown.connect(self._note_world)
        desk.opener.experiment.connect(self._open)

    def _build(self) -> "CompareScreen":
        from app.compare.screen import CompareScreen

        self.screen = CompareScreen(self.desk, lambda: self._own_world)
        self.screen.guide.turned.connect(self._note_lesson)
        return self.screen

    def _note_lesson(self) -> None:
        assert self.screen is not None
        guide = self.screen.guide
        self.run_menu.note_lesson(self.screen.conductor, guide.leave if guide.lesson else None)

    def _note_world(self, snapshot: Snapshot) -> None:
        if not is_chase(snapshot.world):
            self._own_world = snapshot.world

    def _open(self, source: str | Path) -> None:
        from engine.lessons.experiments import read_experiment

        self.desk.session.submit(Job(lambda _: read_experiment(source), self._begin, beside=True))

    def _begin(self, lesson: "ExperimentLesson") -> None:
        if self.desk.banner.refusing:
            self.desk.banner.hide()
        self.desk.switcher.go_to("compare")
        assert self.screen is not None
        self.screen.guide.begin(lesson)

    def _turn(self, pages: int) -> bool:
        if self.screen is None or self.desk.switcher.current is not self.screen or self.screen.guide.lesson is None:
            return self._turn_other(pages)
        self.screen.guide.turn(pages)
        return True
