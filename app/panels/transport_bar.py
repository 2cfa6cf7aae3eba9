"""The bar along the bottom of a screen that runs something."""

from PySide6.QtCore import Qt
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

_COUNTERS_EMS = 24  # the least width that leaves the counters legible
_WIDEST_COUNTERS_EMS = 30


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
        controls.setAlignment(self.transport, Qt.AlignmentFlag.AlignLeft)
        self._controls = controls
        if beside is None:
            beside = Counters(playback.view_state)
            self.timeline = TimelineBar(playback, actions, self.transport.going_back)
            self.transport.add_option(self.timeline.go_to_label, self.timeline.go_to)
            controls.addWidget(self.timeline)
        self.beside = beside
        layout.addLayout(controls, 0 if self.timeline is None else 1)
        layout.addWidget(beside, 1)

    def present(self, presenting: bool) -> None:
        """Keep only Back, Step, Play and Jump while presenting."""
        self.transport.present(presenting)
        if self.timeline is not None:
            self.timeline.setVisible(not presenting)
            if presenting:
                self.transport.hold_going_back()
            else:
                self.timeline.hold_going_back()
            side = Qt.AlignmentFlag.AlignHCenter if presenting else Qt.AlignmentFlag.AlignLeft
            self._controls.setAlignment(self.transport, side)
        self.refresh()

    def refresh(self) -> None:
        room = self.window().width() - 3 * theme.SECTION
        if self.beside.parent() is self:
            room -= theme.em(_COUNTERS_EMS)
        if self.timeline is not None:
            self.beside.setMaximumWidth(theme.em(_WIDEST_COUNTERS_EMS))  # the timeline has the rest
        self.transport.fit(room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()
