"""The live learning curve, and the history of one value."""

from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from app.control.view_state import ViewState
from app.panels.plot import Plot, Throttle
from app.panels.series import change_marks, learning_series, value_series
from app.style import theme
from app.style.retranslation import menu_text, set_texts
from app.widgets.buttons import menu_button
from app.widgets.empty import EmptyState
from app.widgets.layout import column, on_paper
from engine.i18n import N_, language

_TIP = N_(
    "Each episode's result, and what the agent can do without exploring, which is tested as it learns. "
    "A dashed line marks a change of settings, policy or world."
)


class Curves(QWidget):
    """One of the run's learning curves, under a menu of them all."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.plot = Plot()
        self.empty = EmptyState("chart-line", N_("The curve begins when the first episode or sweep ends."))
        self.curve_list = QMenu(self)
        self.curve_list.aboutToShow.connect(self._list_curves)
        self.chooser = set_texts(menu_button(self.curve_list), tip=N_("Which curve to show."), name=N_("Curve"))
        self.chooser.setObjectName("curve")
        self.chooser.bold = True
        self.chooser.let_elide()
        self._titles: list[str] = []
        self._titled_in = language()
        self._chosen = 0
        self.setLayout(column(self.chooser, (self.plot, 1), (self.empty, 1), spacing=0))
        self.plot.hide()
        self.chooser.hide()
        set_texts(self, tip=_TIP)
        self._throttle = Throttle(self, self.redraw)
        view_state.changed.connect(self._throttle.schedule)

    def refresh(self) -> None:
        """Redraw soon."""
        self._throttle.schedule()

    def choose(self, index: int) -> None:
        """Show the first, second, … of the run's curves."""
        self._chosen = index
        self.redraw()

    def redraw(self) -> None:
        """Plot the chosen curve of the present snapshot."""
        snapshot = self.view_state.snapshot
        if snapshot is None:
            return
        every = learning_series(snapshot)
        titles = [series.title for series in every]
        only_translated = language() != self._titled_in and len(titles) == len(self._titles)
        if titles != self._titles and not only_translated:
            self._chosen = 0
            self.curve_list.close()
        self._titles = titles
        self._titled_in = language()
        series = every[self._chosen]
        self.chooser.setText(menu_text(series.title))
        self.chooser.drops = len(every) > 1
        self.plot.setAccessibleName(series.title)
        self.plot.show_chart(
            series._replace(title="", x_title="").chart(change_marks(snapshot), theme.current().accent)
        )
        is_empty = np.size(series.x) == 0
        self.chooser.setVisible(not is_empty)
        self.plot.setVisible(not is_empty)
        self.empty.setVisible(is_empty)

    def _list_curves(self) -> None:
        self.curve_list.clear()
        for index, title in enumerate(self._titles):
            item = self.curve_list.addAction(menu_text(title), partial(self._pick, title))
            item.setCheckable(True)
            item.setChecked(index == self._chosen)

    def _pick(self, title: str) -> None:
        if title in self._titles:  # the run may have changed since the menu was filled
            self.choose(self._titles.index(title))


class ValueHistory(QStackedWidget):
    """A plot of the selected value by step, or a hint if none is selected."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.plot = Plot()
        self.hint = EmptyState("mouse-pointer-click", N_("Click a value on the board to plot its history."))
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
