"""The live learning curve, and the history of one value."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget

from app import theme
from app.panels.layout import column, on_paper
from app.panels.plot import Plot, Throttle
from app.panels.series import change_marks, learning_series, value_series
from app.showing import Showing
from app.wording import say
from engine.words import phrase, tr


class Curves(QWidget):
    def __init__(self, showing: Showing) -> None:
        super().__init__()
        self.showing, self.above, self.below = showing, Plot(), Plot()
        self.setLayout(column(self.above, self.below, spacing=0))
        say(self, tip=phrase("Each episode's result. A dashed line marks a change of settings, policy or world."))
        self._throttle = Throttle(self, self.redraw)
        showing.changed.connect(self._throttle.poke)

    def refresh(self) -> None:
        self._throttle.poke()

    def redraw(self) -> None:
        snapshot, look = self.showing.snapshot, theme.current()
        if snapshot is None:
            return
        series, marks = learning_series(snapshot), change_marks(snapshot)
        self.below.setVisible(len(series) > 1)
        for plot, shade, each in zip((self.above, self.below), (look.accent, look.ink), series, strict=False):
            plot.draw(each.title, each.x, each.y, shade, marks, spans=each.spans)


class ValueHistory(QStackedWidget):
    def __init__(self, showing: Showing) -> None:
        super().__init__()
        self.showing, self.plot = showing, Plot()
        self.hint = say(QLabel(wordWrap=True, margin=12), phrase("Click a value on the board to plot its history."))
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.hint)
        self.addWidget(self.plot)
        on_paper(self)
        self._throttle = Throttle(self, self.redraw)
        showing.changed.connect(self._throttle.poke)

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def redraw(self) -> None:
        scene = self.showing.scene
        series = value_series(scene, self.showing.asking) if scene else None
        self.setCurrentWidget(self.plot if series else self.hint)
        if series is not None and self.isVisible():
            name, level = series.level or ("", None)
            title = tr("{title} (dashed: {name})", title=series.title, name=name) if name else series.title
            self.plot.draw(title, series.x, series.y, theme.current().roles["old"], level=level)
