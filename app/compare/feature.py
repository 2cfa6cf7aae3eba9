"""Adds the Compare screen to the window."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.context import AppContext
from engine.core.mdp import World
from engine.i18n import N_
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from app.compare.screen import CompareScreen
    from engine.lessons.page import Page


class CompareFeature(QObject):
    """Registers the Compare screen, which is imported and built on first use, to keep the start quick."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.screen: CompareScreen | None = None
        self._gridworld: World | None = None  # that of the board's last run outside Cat & Mouse
        self._visited = False
        tip = N_("Race algorithms or settings against one another, over many seeds.")
        context.screens.add("compare", N_("Compare"), self._build, icon="columns-2", tip=tip)
        context.session.shown.connect(self._remember_world)
        context.screens.switched.connect(self._bring_world)
        context.lesson_controller.trying_comparison.connect(self._try_page)

    def _build(self) -> "CompareScreen":
        from app.compare.screen import CompareScreen

        self.screen = CompareScreen(self.context, lambda: self._gridworld)
        return self.screen

    def _remember_world(self, snapshot: Snapshot) -> None:
        if snapshot.world.family == World.family:
            self._gridworld = snapshot.world

    def _bring_world(self) -> None:
        """The first visit from a bandit, or a world of real numbers, compares on it, and not on the usual grid."""
        world = self._gridworld
        if self.screen is None or self.context.screens.current is not self.screen:
            return
        if world is not None and (world.is_bandit or world.axes) and not self._visited:
            self.screen.playback.set_world(world)
        self._visited = True

    def _try_page(self, page: "Page") -> None:
        self._visited = True
        self.context.screens.go_to("compare")
        assert self.screen is not None and page.plan is not None
        self.screen.open_plan(page.plan, page.step.episodes or page.plan.episodes, page.step.view or "policy")
