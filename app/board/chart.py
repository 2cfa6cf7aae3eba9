"""A line chart for a paper: vectors and real text, and lines that differ in dash and marker as well as colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from app.board import draw
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Floats
from engine.core.round_numbers import ticks
from engine.i18n import localised, number

_Values = TypeVar("_Values", float, Floats)

CHART_SIZE = QSizeF(640, 400)
SHADES = ("#1a5fb4", "#c4500a", "#17701f", "#8618a8", "#14181d", "#00808f", "#b3261e")
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.3, 1, 1.3), (8, 2.5))  # in line widths
MARKERS = ((24, 0), (4, 45), (3, -90), (4, 0), (3, 90), (5, -90))  # regular polygons: corners, and degrees to the first
FEW_POINTS = 30  # up to which every point has a marker
_HAIRLINE_OFFSETS = (QPointF(0, 0), QPointF(0, 1), QPointF(0, -1), QPointF(0.8, 0))


@dataclass(frozen=True, eq=False)
class ChartLine:
    """One line of a chart. Points that are not finite are left out, and a line with no name is not in the legend."""

    name: str
    x: Floats
    y: Floats
    band: tuple[Floats, Floats] | None = None  # low and high, at each x
    shade: str | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """The lines, titles and reference lines of a chart."""

    lines: Sequence[ChartLine]
    x_title: str = ""
    y_title: str = ""
    title: str = ""
    marks: Sequence[float] = ()  # places along x for a dashed line
    levels: Sequence[tuple[str, float]] = ()  # named heights for a dashed line
    y_range: tuple[float, float] | None = None  # by default, all of the data
    quick: bool = False  # for a screen: a long line is built of hairlines, and a band has no smoothing, for speed


class _Frame(NamedTuple):
    """The box of the axes, and the values at its edges."""

    box: QRectF
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    def across(self, x: _Values) -> _Values:
        """The horizontal pixel of a value."""
        return self.box.left() + self.box.width() * (x - self.x_range[0]) / (self.x_range[1] - self.x_range[0])

    def down(self, y: _Values) -> _Values:
        """The vertical pixel of a value."""
        return self.box.bottom() - self.box.height() * (y - self.y_range[0]) / (self.y_range[1] - self.y_range[0])

    def points(self, x: ArrayLike, y: ArrayLike) -> list[QPointF]:
        """The pixels of the finite points."""
        x = np.asarray(x, float)
        y = np.asarray(y, float)
        finite = np.isfinite(x) & np.isfinite(y)
        return list(map(QPointF, self.across(x[finite]).tolist(), self.down(y[finite]).tolist()))


def paint_chart(painter: QPainter, rect: QRectF, chart: Chart) -> None:
    """Paint a chart, with its title and legend, into a rectangle."""
    size = theme.em()
    top = rect.top() + theme.em(0.6)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if chart.title:
        title = draw.elided(chart.title, size, rect.width() - size, bold=True)
        draw.text(painter, rect.center().x(), top + size * 0.6, title, size, theme.current().ink, bold=True)
        top += size * 1.7
    top = _paint_legend(painter, rect.adjusted(size, top - rect.top(), -size, 0), chart.lines)
    frame = _paint_axes(painter, rect.adjusted(0, top - rect.top() + size * 0.3, 0, 0), chart)
    _paint_rules(painter, frame, chart)
    painter.setClipRect(frame.box.adjusted(-size / 2, 0, size / 2, 0), Qt.ClipOperation.IntersectClip)
    for index, line in enumerate(chart.lines):
        if line.band is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not chart.quick or len(line.x) <= FEW_POINTS)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(_shade(line, index), 45))
            low, high = (frame.points(line.x, edge) for edge in line.band)
            painter.drawPolygon(QPolygonF(low + high[::-1]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for index, line in enumerate(chart.lines):
        _paint_line(painter, frame.points(line.x, line.y), index, chart.lines, chart.quick)
    painter.restore()


def _span(arrays: Sequence[ArrayLike], margin: float) -> tuple[float, float]:
    values = np.concatenate([np.empty(0), *(np.asarray(array, float) for array in arrays)])
    values = values[np.isfinite(values)]
    if len(values):
        low = float(values.min())
        high = float(values.max())
    else:
        low = 0.0
        high = 1.0
    if high - low > max(abs(high) * 1e-9, 1e-200):
        pad = (high - low) * margin
    else:
        pad = max(abs(high) * 0.05, 0.5)
    return low - pad, high + pad


def _label(value: float) -> str:
    if 1e4 <= abs(value) < 1e9 and value == round(value):
        return localised(f"{value:,.0f}")
    return number(value, 10)


def _paint_axes(painter: QPainter, room: QRectF, chart: Chart) -> _Frame:
    colours = theme.current()
    size = theme.em()
    small = theme.em(0.9)
    heights = [edge for line in chart.lines for edge in (line.y, *(line.band or ()))]
    if chart.y_range:
        y_range = _span([chart.y_range], 0)
    else:
        y_range = _span([*heights, [y for _, y in chart.levels]], 0.05)
    x_range = _span([[0], *(line.x for line in chart.lines)], 0)
    y_ticks = ticks(*y_range, room.height() / size / 4)
    left: float = size
    if chart.y_title:
        left = size * 2.6
    left += max((draw.text_width(_label(y), small) for y in y_ticks), default=0)
    widest = draw.text_width(_label(round(x_range[1])), small)
    box = room.adjusted(left, 0, -max(size, widest * 0.6), -size * (3.4 if chart.x_title else 2))
    frame = _Frame(box, x_range, y_range)
    for value in y_ticks:
        y = frame.down(value)
        painter.setPen(draw.pen(colours.untried, 1))
        painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        draw.text(painter, box.left() - size * 0.5, y, _label(value), small, colours.ink, align=1)
    whole = not any(np.any(np.nan_to_num(line.x) % 1) for line in chart.lines)
    for value in ticks(*x_range, box.width() / (widest + size * 3.5), whole):
        x = frame.across(value)
        draw.text(painter, x, box.bottom() + size, _label(value), small, colours.ink)
        painter.drawLine(QPointF(x, box.bottom()), QPointF(x, box.bottom() + size * 0.3))
    painter.setPen(draw.pen(colours.ink, 1))
    painter.drawPolyline([box.topLeft(), box.bottomLeft(), box.bottomRight()])
    draw.text(painter, box.center().x(), box.bottom() + size * 2.4, chart.x_title, size, colours.ink)
    painter.save()
    painter.translate(room.left() + size, box.center().y())
    painter.rotate(-90)
    draw.text(painter, 0, 0, draw.elided(chart.y_title, size, room.height()), size, colours.ink)
    painter.restore()
    return frame


def _paint_rules(painter: QPainter, frame: _Frame, chart: Chart) -> None:
    box = frame.box
    faint = theme.current().faint
    small = theme.em(0.9)
    painter.setPen(draw.pen(faint, 1, dashed=True))
    for x in map(frame.across, chart.marks):
        if box.left() <= x <= box.right():
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
    for name, value in chart.levels:
        if box.top() <= (y := frame.down(value)) <= box.bottom():
            painter.setPen(draw.pen(faint, 1, dashed=True))
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            draw.text(painter, box.left() + small / 2, y - small * 0.6, name, small, faint, align=0)


def _paint_legend(painter: QPainter, room: QRectF, lines: Sequence[ChartLine]) -> float:
    """Paint the legend in as many rows as it needs, and return the y of its bottom."""
    size = theme.em(0.9)
    x = math.inf
    bottom = room.top()
    for index, line in enumerate(lines):
        if not line.name:
            continue
        name = draw.elided(line.name, size, room.width() - size * 3.5)
        width = size * 3.5 + draw.text_width(name, size)
        if x + width > room.right():
            x = room.left()
            bottom = bottom + size * 1.5
        y = bottom - size * 0.75
        painter.setPen(_pen(line, index, 1.8))
        painter.drawLine(QPointF(x, y), QPointF(x + size * 3, y))
        if len(lines) > 1:
            _paint_markers(painter, [QPointF(x + size * 1.5, y)], line, index)
        draw.text(painter, x + size * 3.5, y, name, size, theme.current().ink, align=0)
        x += width + size * 1.5
    return bottom


def _shade(line: ChartLine, index: int) -> str:
    return line.shade or SHADES[index % len(SHADES)]


def _pen(line: ChartLine, index: int, width: float) -> QPen:
    pen = draw.pen(_shade(line, index), width)
    if dashes := DASHES[index % len(DASHES)]:
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setDashPattern(dashes)
    return pen


def _paint_line(painter: QPainter, points: list[QPointF], index: int, lines: Sequence[ChartLine], quick: bool) -> None:
    long = len(points) > 200
    if quick:
        width = theme.em() / 7
    else:
        width = 1.8
    pen_width = width
    offsets: Sequence[QPointF] = _HAIRLINE_OFFSETS[:1]
    if long and quick:
        pen_width = 0
        offsets = _HAIRLINE_OFFSETS
    elif long:
        pen_width = 1.2
    painter.setPen(_pen(lines[index], index, pen_width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    # A wide pen is slow on a jagged line, and one hairline is lost on a projector.
    for shift in offsets:
        painter.drawPolyline(QPolygonF(points).translated(shift * width / 3))
    if len(points) > FEW_POINTS:  # a few markers, staggered, name a line even where noise hides its dashes
        gap = len(points) // 6
        if len(lines) > 1:
            points = points[gap * (index + 1) // (len(lines) + 1) :: gap]
        else:
            points = []
    _paint_markers(painter, points, lines[index], index)


def _paint_markers(painter: QPainter, points: list[QPointF], line: ChartLine, index: int) -> None:
    corners, first = MARKERS[index % len(MARKERS)]
    radius = theme.em() * (0.22 + 0.5 / corners)
    angles = np.radians(first + np.arange(corners) * 360 / corners)
    shape = QPolygonF([QPointF(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles])
    painter.setPen(draw.pen(theme.current().paper, 0.8))
    painter.setBrush(colour(_shade(line, index)))
    for point in points:
        painter.drawPolygon(shape.translated(point))
