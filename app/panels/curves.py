"""The live learning curve, and the history of one value."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget

from app.control.view_state import ViewState
from app.panels.plot import Plot, Throttle
from app.panels.series import change_marks, learning_series, value_series
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.layout import column, on_paper
from engine.i18n import N_, tr


class Curves(QWidget):
    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.above = Plot()
        self.below = Plot()
        self.setLayout(column(self.above, self.below, spacing=0))
        set_texts(self, tip=N_("Each episode's result. A dashed line marks a change of settings, policy or world."))
        self._throttle = Throttle(self, self.redraw)
        view_state.changed.connect(self._throttle.poke)

    def refresh(self) -> None:
        self._throttle.poke()

    def redraw(self) -> None:
        snapshot = self.view_state.snapshot
        look = theme.current()
        if snapshot is None:
            return
        series = learning_series(snapshot)
        marks = change_marks(snapshot)
        self.below.setVisible(len(series) > 1)
        for plot, shade, each in zip((self.above, self.below), (look.accent, look.ink), series, strict=False):
            plot.draw(each.title, each.x, each.y, shade, marks, spans=each.spans)


class ValueHistory(QStackedWidget):
    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.plot = Plot()
        self.hint = set_texts(QLabel(wordWrap=True, margin=12), N_("Click a value on the board to plot its history."))
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.hint)
        self.addWidget(self.plot)
        on_paper(self)
        self._throttle = Throttle(self, self.redraw)
        view_state.changed.connect(self._throttle.poke)

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def redraw(self) -> None:
        scene = self.view_state.scene
        series = value_series(scene, self.view_state.asking) if scene else None
        self.setCurrentWidget(self.plot if series else self.hint)
        if series is not None and self.isVisible():
            name, level = series.level or ("", None)
            title = tr("{title} (dashed: {name})", title=series.title, name=name) if name else series.title
            self.plot.draw(title, series.x, series.y, theme.current().roles["old"], level=level)
