"""The model that the agent has counted: as a graph, and for one entry as a table beside the truth."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board import draw
from app.board.diagrams.learned_model import counts_height, has_graph, paint_counts, paint_model_graph
from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from app.style.theme import colour
from app.widgets.empty import paint_empty_state
from engine.explain.model import counts_of, entry_on_show, model_rows
from engine.i18n import N_, tr
from engine.process.snapshot import Snapshot

_USUAL_ROWS = 3  # there is always room for these, so that the graph keeps still from step to step


def has_model(snapshot: Snapshot) -> bool:
    """Whether the run's algorithm counts outcomes."""
    return counts_of(snapshot) is not None


class ModelPanel(QWidget):
    """Shows the counts of the selected entry, or else of the last step's."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        set_texts(self, name=N_("Model"), tip=N_("Click an action on the board to see what has followed it."))
        view_state.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot = self.view_state.snapshot
        rect = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(rect, colour(theme.current().paper))
            counts = counts_of(snapshot) if snapshot else None
            entry = entry_on_show(snapshot, self.view_state.selected) if snapshot else None
            if snapshot is None or counts is None or entry is None:
                paint_empty_state(painter, rect, "git-fork", tr("Each step adds a count to the model."))
                return
            rows = model_rows(snapshot, counts, *entry, truth=not self.view_state.truth_hidden)
            pixels = max(draw.min_font_size(), min(theme.em(1.1), rect.width() / 21))
            spare = rect.height() - counts_height(max(len(rows), _USUAL_ROWS), pixels)
            if has_graph(snapshot.world, counts) and spare > theme.em(6):
                above = QRectF(0, 0, rect.width(), min(spare, rect.width() * 0.8))
                paint_model_graph(painter, above, snapshot.world, counts, entry, draw.min_font_size())
                rect.setTop(above.bottom())
            paint_counts(painter, rect, snapshot.world, entry, rows, pixels)
