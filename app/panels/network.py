"""The two panels of a network: the net itself, and the batch that it has just learned from."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board import draw
from app.board.diagrams.batch import paint_batch
from app.board.diagrams.network import paint_network
from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from app.style.theme import colour
from app.widgets.empty import paint_empty_state
from engine.explain.network import has_network, network_view
from engine.i18n import N_, count, tr

_NETWORK_TIP = N_("The network where the agent stands now. Orange lines raise a unit, and blue ones lower it.")
_BATCH_TIP = N_("The remembered steps that this update learned from. The first is worked out under the board.")


class NetworkPanel(QWidget):
    """The pass from the agent's state to its Q values."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.setObjectName("network_panel")
        set_texts(self, name=N_("Network"), tip=_NETWORK_TIP)
        view_state.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot = self.view_state.snapshot
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(theme.current().paper))
            if snapshot is not None and has_network(snapshot):
                paint_network(painter, _room(self), network_view(snapshot), draw.min_font_size())


class BatchPanel(QWidget):
    """The rows of the last update."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.setObjectName("batch_panel")
        set_texts(self, name=N_("Batch"), tip=_BATCH_TIP)
        view_state.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot = self.view_state.snapshot
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(theme.current().paper))
            if snapshot is None or not has_network(snapshot):
                return
            if snapshot.last_step is None or snapshot.last_step.update is None:
                first = count(snapshot.settings.get("learning_starts"))
                hint = tr("The first batch is drawn at step {first}.", first=first)
                paint_empty_state(painter, QRectF(self.rect()), "chart-line", hint)
                return
            size = max(draw.min_font_size(), min(theme.em(), self.width() / 22))
            paint_batch(painter, _room(self), snapshot.last_step, snapshot.world, self.view_state.stage, size)


def _room(panel: QWidget) -> QRectF:
    return QRectF(panel.rect()).adjusted(theme.TIGHT, 0, -theme.TIGHT, 0)
