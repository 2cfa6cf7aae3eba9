"""A chart as a widget, in the window's colours, type and language."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QRectF, QSize, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board import draw
from app.board.charts.chart import Chart, ChartLine, paint_chart
from app.style import theme


class Throttle(QTimer):
    """Delays and merges requests to redraw a plot, so that plotting never holds up a step."""

    def __init__(self, parent: QObject, redraw: Callable[[], None]) -> None:
        super().__init__(parent, singleShot=True, interval=70)
        self.timeout.connect(redraw)

    def schedule(self) -> None:
        """Ask for a redraw, unless one is already due."""
        if not self.isActive():
            self.start()


class Plot(QWidget):
    """A widget that paints a `Chart`, in type that grows with its size."""

    def __init__(self) -> None:
        super().__init__()
        self.chart = Chart([])

    def sizeHint(self) -> QSize:
        return QSize(theme.em(10), theme.em(8))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.em(5), theme.em(4))

    def show_chart(self, chart: Chart) -> None:
        """Show a chart in place of the last."""
        self.chart = chart
        if chart.title:
            self.setAccessibleName(chart.title)
        self.update()

    def draw(
        self,
        title: str,
        x: ArrayLike,
        y: ArrayLike,
        shade: str,
        marks: Sequence[float] = (),
        level: float | None = None,
        spans: Sequence[float] = (),
        smooth: bool = False,
    ) -> None:
        """Plot one line, with dashed lines at the x of `marks` and the y of `level`. The rest is as in `Chart`."""
        line = ChartLine("", np.asarray(x, float), np.asarray(y, float), shade=shade)
        levels = []
        if level is not None:
            levels.append(("", level))
        self.show_chart(Chart([line], title=title, marks=marks, levels=levels, spans=spans, smooth=smooth))

    def paintEvent(self, event: QPaintEvent) -> None:
        fitting = min(self.width() / 24, self.height() / 12)
        if fitting > theme.em():
            fitting = max(theme.em(), fitting * 0.6)
        size = round(min(max(fitting, draw.min_font_size()), theme.em(1.35)))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(theme.current().paper))
            paint_chart(painter, QRectF(self.rect()), replace(self.chart, quick=True), size)
