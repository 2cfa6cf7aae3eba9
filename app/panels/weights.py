"""The weights of the features as bars. A click on one switches its feature off, or on again."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board import draw
from app.board.diagrams.weights import WeightsLayout, lay_out, paint_weights
from app.control.playback import Playback
from app.style import theme
from app.style.retranslation import set_texts
from app.style.theme import colour
from app.widgets.empty import paint_empty_state
from engine.explain.weight_list import MAX_ROWS, WeightList, has_weights, n_weights, weight_list
from engine.i18n import N_, count, tr

_FEW_ROWS = 5  # these fit above the curve on any screen
_TIP = N_("Each weight, and the sum that has just changed it. Click one to switch its feature off or on.")


class WeightsPanel(QWidget):
    """Shows the weights as far as the stage on show."""

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self.playback = playback
        self.view_state = playback.view_state
        self.setObjectName("weights_panel")
        set_texts(self, name=N_("Weights"), tip=_TIP)
        self.view_state.changed.connect(self.update)

    def needs_height(self) -> bool:
        """Whether the learning curve should give way: to a step's sums, or to a long list that can be seen whole."""
        scene = self.view_state.scene
        if scene is None or not has_weights(scene.snapshot):
            return False
        if scene.snapshot.last_step is not None and scene.is_one_step_on:
            return True
        return _FEW_ROWS < n_weights(scene.snapshot) <= MAX_ROWS

    def contents(self) -> tuple[WeightList, WeightsLayout] | None:
        """The rows and their places, if the run has weights. After a jump, no update is singled out."""
        snapshot = self.view_state.snapshot
        scene = self.view_state.scene
        if snapshot is None or scene is None or not has_weights(snapshot):
            return None
        weights = weight_list(snapshot, scene.stage if scene.is_one_step_on else None)
        size = min(theme.em(1.15), self.width() / 18)
        return weights, lay_out(self._room(), weights, size, draw.min_font_size(), _has_switches(weights))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(theme.current().paper))
            contents = self.contents()
            if contents is None:
                return
            weights, layout = contents
            if weights.has_nothing_to_single_out:
                hint = tr("All {total} weights are 0. A step shows those that it uses.", total=count(weights.total))
                paint_empty_state(painter, QRectF(self.rect()), "chart-line", hint)
            else:
                paint_weights(painter, self._room(), weights, layout, _has_switches(weights))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        contents = self.contents()
        if contents is None or not _has_switches(contents[0]):
            return
        weights, layout = contents
        for clicked, box in zip(weights.rows, layout.boxes, strict=False):
            if box.contains(event.position()):
                off = [row.name for row in weights.rows if row.in_use == (row is clicked)]
                self.playback.configure({"without": off})

    def _room(self) -> QRectF:
        return QRectF(self.rect()).adjusted(theme.GAP, theme.TIGHT, -theme.GAP, -theme.TIGHT)


def _has_switches(weights: WeightList) -> bool:
    """Whether features can be switched off by a click: only if they are few enough to be listed."""
    return weights.total <= MAX_ROWS
