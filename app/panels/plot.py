"""A small pyqtgraph plot in the window's colours, type and language."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent

from app.board import draw
from app.style import theme
from app.widgets.labels import FitLabel
from engine.core.round_numbers import ticks


class Throttle(QTimer):
    """Delays and merges requests to redraw a plot, so that plotting never holds up a step."""

    def __init__(self, parent: QObject, redraw: Callable[[], None]) -> None:
        super().__init__(parent, singleShot=True, interval=70)
        self.timeout.connect(redraw)

    def schedule(self) -> None:
        """Ask for a redraw, unless one is already due."""
        if not self.isActive():
            self.start()


class _Axis(pg.AxisItem):
    """An axis with few, round, localised ticks."""

    whole = False  # ticks only at whole numbers

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        """A few round numbers, however small the plot is."""
        wanted = min(6.0, size / theme.em(4.5 if self.orientation == "bottom" else 1.5))
        return [(high - low, ticks(low, high, wanted, self.whole))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [draw.fit_number(value, len(f"{value:.0f}") - 0.5 if abs(value) >= 1000 else 5) for value in values]


class Plot(pg.PlotWidget):
    """One line, with a title inside and dashed marks along the axis."""

    def __init__(self) -> None:
        super().__init__(axisItems={side: _Axis(side) for side in ("left", "bottom")}, enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.getAxis("bottom").whole = True
        self.disableAutoRange()
        self.line = pg.PlotCurveItem()
        self.marks = pg.PlotCurveItem(connect="pairs")
        self.level = pg.PlotCurveItem()
        self.dots = pg.ScatterPlotItem(pen=None)
        for item in (self.marks, self.level, self.line, self.dots):
            self.addItem(item)
        self.caption = FitLabel(0.85)  # pyqtgraph's own title would widen the plot past its edge
        self.caption.setParent(self)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.refresh()

    def sizeHint(self) -> QSize:
        return QSize(theme.em(10), theme.em(5))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.em(5), theme.em(3))

    def refresh(self) -> None:
        """Apply the present theme."""
        colours = theme.current()
        small = theme.font(draw.min_font_size())
        self.setBackground(colours.paper)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.faint)
            axis.setStyle(tickFont=small, maxTextLevel=0, hideOverlappingLabels=side == "bottom")
        self.getAxis("left").setWidth(theme.em(3.2))
        self.getAxis("bottom").setHeight(theme.em(1.2))
        self.marks.setPen(pg.mkPen(colours.roles["old"], style=Qt.PenStyle.DashLine))
        self.level.setPen(pg.mkPen(colours.ink, style=Qt.PenStyle.DashLine))
        self.plotItem.layout.setContentsMargins(1, self.caption.sizeHint().height() + 2, 1, 1)

    def draw(
        self,
        title: str,
        x: ArrayLike,
        y: ArrayLike,
        shade: str,
        marks: Sequence[float] = (),
        level: float | None = None,
        spans: Sequence[float] = (),
    ) -> None:
        """Plot y by x, with dashed lines at the x of `marks` and the y of `level`. The y axis includes `spans`."""
        self.caption.show_text(title)
        self.setAccessibleName(title)
        x = np.asarray(x, float)
        y = np.asarray(y, float)
        x = x[np.isfinite(y)]
        y = y[np.isfinite(y)]
        heights = np.concatenate([y, spans])
        if level is not None:
            heights = np.append(heights, level)
        if len(heights):
            low = heights.min()
            high = heights.max()
        else:
            low = 0.0
            high = 1.0
        if high - low > 1e-9 * abs(high):
            pad = (high - low) * 0.08
        else:
            pad = max(1.0, abs(high) * 0.1)
        right = 5.0
        if len(x):
            right = max(x[-1], right)
        self.line.setPen(pg.mkPen(shade, width=2 if len(x) <= 200 else 1))
        self.line.setData(x, y, antialias=len(x) <= 200, skipFiniteCheck=True)
        if len(x) <= 30:
            self.dots.setData(x, y, size=theme.em(0.45), brush=shade)
        else:
            self.dots.setData([], [], size=theme.em(0.45), brush=shade)
        self.marks.setData(np.repeat(np.asarray(marks, float), 2), np.tile([low - pad, high + pad], len(marks)))
        if level is None:
            self.level.setData([], [])
        else:
            self.level.setData([0, right], [level, level])
        self.setRange(xRange=(0, right * 1.03), yRange=(low - pad, high + pad), padding=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph calls this itself, with none, before the caption exists
            self.caption.setGeometry(2, 0, self.width() - 4, self.caption.sizeHint().height())
