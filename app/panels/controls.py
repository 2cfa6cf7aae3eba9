"""The control panel: counters, rates, the transport, and More."""

from PySide6.QtWidgets import QWidget

from app.control.playback import Playback
from app.panels.counters import Counters
from app.panels.settings import Rates, SettingsForm
from app.panels.transport import Transport
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.buttons import button
from app.widgets.inputs import Popup
from app.widgets.layout import column, container, row
from engine.algorithms.base.algorithm import TargetPolicy
from engine.core.mdp import World
from engine.i18n import N_
from engine.settings import Settings


class Controls(QWidget):
    """The column of controls beside the board."""

    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__()
        self.playback = playback
        self.view_state = playback.view_state
        self.counters = Counters(self.view_state)
        self.rates = Rates()
        self.form = SettingsForm()
        self.transport = Transport(playback, actions)
        self.more = set_texts(button(), N_("More ▾"), N_("The other settings that this algorithm uses."))
        self.more.setObjectName("more")
        self.popup = Popup(self, column(self.form))
        self.more.clicked.connect(lambda: self.popup.open_by(self.more))
        self.improve = button(actions["improve"])
        self.finish = button(actions["finish_episode"])
        self.extra_buttons = container(row(self.finish, button(actions["until_stable"]), self.more))
        self.setLayout(column(self.counters, self.rates, self.transport, self.extra_buttons, self.improve))
        for part in (self.rates, self.form):
            part.changed.connect(self._configure)
        self.view_state.session.busy_changed.connect(self._follow)
        self._shown: object = None

    def show_settings(self, settings: Settings, world: World) -> None:
        """Show a run's settings, unless they are already shown."""
        if self._shown != (settings, world):
            self._shown = (settings, world)
            self.rates.show_settings(settings)
            self.transport.adapt_jump_length(world, settings.rule.plans)
            self.form.show_settings(settings, world)
            self.improve.setVisible(self.extra_buttons.isVisibleTo(self) and _improves(settings))

    def present(self, presenting: bool) -> None:
        """Hide the buttons while presenting, or show them again."""
        for part in (self.transport, self.extra_buttons):
            part.setVisible(not presenting)
        self._shown = None
        self._follow()

    def _follow(self) -> None:
        session = self.view_state.session
        if session.up_to_date and session.snapshot is not None:
            self.show_settings(session.snapshot.settings, session.snapshot.world)

    def _configure(self, changes: dict[str, object]) -> None:
        self._shown = None
        self.playback.configure(changes)


def _improves(settings: Settings) -> bool:
    """Whether policy improvement is a phase of this algorithm, so that its button is shown."""
    rule = settings.rule
    learns_the_tables_q = settings.target_policy == TargetPolicy.BEHAVIOUR and not rule.learns_v
    return learns_the_tables_q and (rule.plans or settings.acting.has_table)
