"""The card of settings beside the board: α, γ and ε, and More for the rest."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QAbstractButton, QWidget

from app.control.playback import Playback
from app.panels.settings import Rates, SettingsForm
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.actions import Actions
from app.widgets.buttons import button, quiet_button
from app.widgets.card import Card
from app.widgets.inputs import Popup
from app.widgets.layout import column, container, row
from engine.algorithms.base.algorithm import TargetPolicy
from engine.core.mdp import World
from engine.i18n import N_
from engine.settings import Settings


class Controls(Card):
    """The settings that the run's algorithm uses."""

    needs_changed = Signal()  # a row has come or gone, so it may need another height

    def __init__(self, playback: Playback, actions: Actions) -> None:
        self._column = column(spacing=theme.TIGHT)
        super().__init__(self._column)
        self.playback = playback
        self.view_state = playback.view_state
        self.rates = Rates()
        self.form = SettingsForm()
        self.form.form.setContentsMargins(0, 0, 0, 0)
        self.more = set_texts(quiet_button(), N_("More"), N_("The other settings that this algorithm uses."))
        self.more.setObjectName("more")
        self.more.drops = True
        self.more.ems = theme.SMALL
        self._switches = column()
        self.popup = Popup(self, column(self.form, self._switches, margin=theme.PADDING, spacing=theme.GAP))
        self.more.clicked.connect(lambda: self.popup.open_by(self.more))
        self.improve = button(actions["improve"])
        self.foot = container(row(None, self.more))
        for widget in (self.rates, self.improve, self.foot):
            self._column.addWidget(widget)
        for part in (self.rates, self.form):
            part.changed.connect(self._configure)
        self.form.refused.connect(self.view_state.session.refused)
        self.view_state.session.busy_changed.connect(self._follow)
        self._shown: object = None
        self.installEventFilter(self)
        self.present(False)

    def add_section(self, widget: QWidget, switch: QAbstractButton) -> None:
        """Add a widget under the rates, and under More the button that shows it."""
        self._column.insertWidget(self._column.indexOf(self.improve), widget)
        self._switches.addWidget(switch)
        switch.clicked.connect(self.popup.close)

    def show_settings(self, settings: Settings, world: World) -> None:
        """Show a run's settings, unless they are already shown."""
        if self._shown != (settings, world):
            self._shown = (settings, world)
            self.rates.show_settings(settings, world)
            self.form.show_settings(settings, world)
            self.improve.setVisible(world.has_actions and _improves(settings))

    def present(self, presenting: bool) -> None:
        """Hide More while presenting, or show it again."""
        self.foot.setVisible(not presenting)
        bottom = theme.PADDING if presenting else theme.TIGHT
        self._column.setContentsMargins(theme.PADDING, theme.GAP, theme.PADDING, bottom)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.needs_changed.emit()
        return False

    def _follow(self) -> None:
        session = self.view_state.session
        if session.up_to_date and session.snapshot is not None:
            self.show_settings(session.snapshot.settings, session.snapshot.world)
            self.rates.show_scheduled(session.snapshot.settings, session.snapshot.last_step)

    def _configure(self, changes: dict[str, object]) -> None:
        self._shown = None
        self.playback.configure(changes)


def _improves(settings: Settings) -> bool:
    """Whether policy improvement is a phase of this algorithm, so that its button is shown."""
    rule = settings.rule
    learns_the_tables_q = settings.target_policy == TargetPolicy.BEHAVIOUR and not rule.learns_v
    return learns_the_tables_q and not settings.horizon and (rule.plans or settings.acting.has_table)
