"""Adds the Compare screen to the window."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.context import AppContext
from engine.core.mdp import World
from engine.i18n import N_
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from app.compare.screen import CompareScreen
    from engine.compare.plan import Plan
    from engine.lessons.page import Page


class CompareFeature(QObject):
    """Registers the Compare screen, which is imported and built on first use, to keep the start quick."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.screen: CompareScreen | None = None
        self._gridworld: World | None = None  # that of the board's last run outside Cat & Mouse
        self._untouched: Plan | None = None  # the plan that the screen began with, or was brought to
        self._trying_page = False
        tip = N_("Race algorithms or settings against one another, over many seeds.")
        context.screens.add("compare", N_("Compare"), self._build, icon="columns-2", tip=tip)
        context.session.shown.connect(self._remember_world)
        context.screens.switched.connect(self._bring_world)
        context.lesson_controller.trying_comparison.connect(self._try_page)

    def _build(self) -> "CompareScreen":
        from app.compare.screen import CompareScreen

        self.screen = CompareScreen(self.context, lambda: self._gridworld)
        self._untouched = self.screen.playback.plan
        return self.screen

    def _remember_world(self, snapshot: Snapshot) -> None:
        if snapshot.world.family == World.family:
            self._gridworld = snapshot.world

    def _bring_world(self) -> None:
        """A visit from a bandit, or a world of real numbers, compares on it, unless the user has changed the plan."""
        world = self._gridworld
        if self.screen is None or self._trying_page or self.context.screens.current is not self.screen:
            return
        playback = self.screen.playback
        if world is None or playback.plan is not self._untouched or playback.plan.world.name == world.name:
            return
        if world.is_bandit or world.axes:
            playback.set_world(world)
            self._untouched = playback.plan

    def _try_page(self, page: "Page") -> None:
        self._trying_page = True
        self.context.screens.go_to("compare")
        self._trying_page = False
        assert self.screen is not None and page.plan is not None
        self.screen.open_plan(page.plan, page.step.episodes or page.plan.episodes, page.step.view or "policy")
