"""The bar along the bottom of a screen that runs something."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from app.control.playback import Playback
from app.panels.counters import Counters
from app.panels.timeline import TimelineBar
from app.panels.transport import Transport
from app.style import theme
from app.widgets.actions import Actions
from app.widgets.card import Card
from app.widgets.layout import column, row

_COUNTERS_EMS = 23  # the least width that leaves the counters legible


class TransportBar(Card):
    """The playback buttons, over the timeline and beside the counters.

    A screen with several runs gives its own widget to go `beside` the buttons, and has no timeline or counters.
    """

    def __init__(self, playback: Playback, actions: Actions, beside: QWidget | None = None) -> None:
        layout = row(spacing=theme.SECTION)
        super().__init__(layout, padding=theme.GAP)
        self.transport = Transport(playback, actions)
        self.timeline: TimelineBar | None = None
        controls = column(self.transport, spacing=2)
        if beside is None:
            beside = Counters(playback.view_state)
            self.timeline = TimelineBar(playback, actions)
            self.transport.add_option(self.timeline.go_to_label, self.timeline.go_to)
            controls.addWidget(self.timeline)
        self.beside = beside
        layout.addLayout(controls)
        layout.addWidget(beside, 1)

    def present(self, presenting: bool) -> None:
        """Keep only Back, Step, Play and Jump while presenting."""
        self.transport.present(presenting)
        if self.timeline is not None:
            self.timeline.setVisible(not presenting)
        self.refresh()

    def refresh(self) -> None:
        room = self.window().width() - 3 * theme.SECTION
        if self.beside.parent() is self:
            room -= theme.em(_COUNTERS_EMS)
        self.transport.fit(room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()
