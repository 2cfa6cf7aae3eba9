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
from engine.i18n import N_


class Curves(QWidget):
    """One or two plots of each episode's result."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.above = Plot()
        self.below = Plot()
        self.setLayout(column(self.above, self.below, spacing=0))
        set_texts(self, tip=N_("Each episode's result. A dashed line marks a change of settings, policy or world."))
        self._throttle = Throttle(self, self.redraw)
        view_state.changed.connect(self._throttle.schedule)

    def refresh(self) -> None:
        """Redraw soon."""
        self._throttle.schedule()

    def redraw(self) -> None:
        """Plot the present snapshot's learning curves."""
        snapshot = self.view_state.snapshot
        colours = theme.current()
        if snapshot is None:
            return
        series = learning_series(snapshot)
        marks = change_marks(snapshot)
        self.below.setVisible(len(series) > 1)
        for plot, shade, each in zip((self.above, self.below), (colours.accent, colours.ink), series, strict=False):
            plot.show_chart(each._replace(x_title="").chart(marks, shade))


class ValueHistory(QStackedWidget):
    """A plot of the selected value by step, or a hint if none is selected."""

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
        view_state.changed.connect(self._throttle.schedule)

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def redraw(self) -> None:
        """Plot the selected value's history."""
        scene = self.view_state.scene
        series = None
        if scene:
            series = value_series(scene, self.view_state.asking)
        self.setCurrentWidget(self.plot if series else self.hint)
        if series is not None and self.isVisible():
            self.plot.show_chart(series._replace(x_title="").chart(shade=theme.current().roles["old"]))
