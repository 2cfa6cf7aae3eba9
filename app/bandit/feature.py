"""Adds the match against a bandit's learner to the window."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.context import AppContext
from app.widgets.actions import ActionSpec
from engine.i18n import N_

if TYPE_CHECKING:
    from app.bandit.screen import MatchScreen

SCREEN = "match"
_TITLE = N_("Pull the arms yourself")


class BanditFeature(QObject):
    """Offers the match while the board has a bandit. Its screen is imported and built on first use."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.screen: MatchScreen | None = None
        tip = N_("Play against a new learner with these settings. The run stays as it is.")
        context.actions.add("run", [ActionSpec("bandit_match", _TITLE, self._begin, keys="Y", tip=tip)])
        context.screens.add(SCREEN, _TITLE, self._build)
        context.screens.offer(context.actions["bandit_match"], "coins")
        context.view_state.changed.connect(self._offer)
        context.screens.switched.connect(self._offer)
        self._offer()

    def _build(self) -> "MatchScreen":
        from app.bandit.screen import MatchScreen

        self.screen = MatchScreen(self.context)
        return self.screen

    def _offer(self) -> None:
        snapshot = self.context.view_state.snapshot
        on_bandit = snapshot is not None and snapshot.world.is_bandit and self.context.screens.is_learning
        self.context.actions["bandit_match"].setVisible(on_bandit)

    def _begin(self) -> None:
        self.context.screens.go_to(SCREEN)
        assert self.screen is not None
        self.screen.begin()
