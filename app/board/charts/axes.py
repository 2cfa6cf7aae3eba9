"""The axes of a chart: a few round ticks in large type, and the mapping from values to pixels."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.charts.smoothing import finite_values
from app.style import theme
from engine.core.mdp import Floats
from engine.core.round_numbers import ticks
from engine.i18n import localised, number

_Values = TypeVar("_Values", float, Floats)
_MAX_TICKS = 5
_FAR = 20  # heights of the box; a point further off is drawn there, since Qt is slow on huge coordinates


class Axes(NamedTuple):
    """The box that holds the lines, and the values at its edges."""

    box: QRectF
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    def across(self, x: _Values) -> _Values:
        """The horizontal pixel of a value."""
        return self.box.left() + self.box.width() * (x - self.x_range[0]) / (self.x_range[1] - self.x_range[0])

    def down(self, y: _Values) -> _Values:
        """The vertical pixel of a value."""
        return self.box.bottom() - self.box.height() * (y - self.y_range[0]) / (self.y_range[1] - self.y_range[0])

    def points(self, x: Floats, y: Floats) -> list[QPointF]:
        """The pixels of the finite points."""
        finite = np.isfinite(x) & np.isfinite(y)
        reach = _FAR * abs(self.box.height())
        heights = np.clip(self.down(y[finite]), self.box.top() - reach, self.box.bottom() + reach)
        return list(map(QPointF, self.across(x[finite]).tolist(), heights.tolist()))


def span(arrays: Sequence[Floats | Sequence[float]], margin: float = 0) -> tuple[float, float]:
    """A range that holds all the finite values and is never empty. `margin` is a share of its length."""
    values = finite_values(arrays)
    if not len(values):
        values = np.array([0.0, 1.0])
    low = float(values.min())
    high = float(values.max())
    if high - low > max(abs(high) * 1e-9, 1e-200):
        pad = (high - low) * margin
    else:
        pad = max(abs(high) * 0.1, 1)
    return low - pad, high + pad


def paint_axes(
    painter: QPainter,
    room: QRectF,
    x_range: tuple[float, float],
    y_range: tuple[float, float],
    size: float,
    whole_x: bool,
    percent: bool = False,
) -> Axes:
    """Paint the ticks and the grid inside `room`, in type of `size` pixels. `whole_x` keeps x's ticks to integers."""
    colours = theme.current()
    y_ticks = _ticks(y_range, room.height() / size / 3.2, whole=False)
    y_label = _percentage if percent else _label
    left = max((draw.text_width(y_label(y), size) for y in y_ticks), default=0) + size * 0.5
    widest = draw.text_width(_label(round(x_range[1])), size)
    box = room.adjusted(left, 0, -widest / 2, -size * 1.5)
    axes = Axes(box, x_range, y_range)
    for value in y_ticks:
        y = axes.down(value)
        painter.setPen(draw.pen(colours.line, 1, alpha=110))
        painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        draw.text(painter, box.left() - size * 0.4, y, y_label(value), size, colours.faint, align=1)
    for value in _ticks(x_range, box.width() / (widest + size * 3), whole_x):
        x = axes.across(value)
        draw.text(painter, x, box.bottom() + size * 0.9, _label(value), size, colours.faint)
        painter.drawLine(QPointF(x, box.bottom()), QPointF(x, box.bottom() + size * 0.25))
    painter.setPen(draw.pen(colours.faint, 1))
    painter.drawLine(box.bottomLeft(), box.bottomRight())
    return axes


def _ticks(limits: tuple[float, float], wanted: float, whole: bool) -> list[float]:
    """At least two where there can be, since one number is no scale."""
    found = ticks(*limits, min(_MAX_TICKS, wanted), whole)
    if len(found) < 2:
        return ticks(*limits, 4, whole)
    return found


def _percentage(share: float) -> str:
    return number(100 * share, 6) + "%"


def _label(value: float) -> str:
    if 1e6 <= abs(value) < 1e12:
        return draw.fit_number(value, 5)
    if 1e4 <= abs(value) < 1e6 and value == round(value):
        return localised(f"{value:,.0f}")
    return number(value, 10)
