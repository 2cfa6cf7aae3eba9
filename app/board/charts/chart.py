"""A line chart that reads from the back row, on any painter: for the window, a lesson's page and every export.

Lines differ in their markers as well as their colours, and are named at their ends where that fits.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from app.board import draw
from app.board.charts import smoothing
from app.board.charts.axes import Axes, paint_axes, span
from app.board.charts.key import LineStyle, end_label_width, paint_end_labels, paint_legend
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Floats
from engine.i18n import count, tr

CHART_SIZE = QSizeF(640, 400)
FEW_POINTS = 30  # up to which every point has a marker
_LIGHT_SHADES = ("#1a5fb4", "#b84a08", "#17701f", "#8618a8", "#14181d", "#007482", "#b3261e")
_DARK_SHADES = ("#8ab9f7", "#ffab66", "#7fe08a", "#eaa8ff", "#f4f6f8", "#4fe3f2", "#ff9a90")
_SMOOTH_POINTS = 250  # that are drawn of a smoothed line
_RAW_POINTS = 1000
_LABEL_PLACES = 4  # along a level, that are tried for its name
_MAX_SOLID_LINES = 3  # more are told apart by dashes too


@dataclass(frozen=True, eq=False)
class ChartLine:
    """One line of a chart. Points that are not finite are left out, and so is an empty name."""

    name: str
    x: Floats
    y: Floats
    band: tuple[Floats, Floats] | None = None  # low and high, at each x
    shade: str | None = None  # by default, `line_colour` of its place
    sparse: bool = False  # measured now and then: it is not smoothed, and the y axis takes it in only through `spans`


@dataclass(frozen=True, eq=False)
class Chart:
    """The lines, titles and reference lines of a chart."""

    lines: Sequence[ChartLine]
    x_title: str = ""
    y_title: str = ""
    title: str = ""
    marks: Sequence[float] = ()  # places along x for a dashed line
    levels: Sequence[tuple[str, float]] = ()  # named heights for a dashed line
    y_range: tuple[float, float] | None = None  # by default, that of the lines, the levels and `spans`
    spans: Sequence[float] = ()  # values that the y axis takes in, whatever the data
    smooth: bool = False  # x counts episodes: noisy lines are averaged, and early outliers may run off the chart
    percent: bool = False  # y is a share, and its ticks are percentages
    quick: bool = False  # for a screen: a line is drawn in pieces, which is many times faster


def line_colour(index: int) -> str:
    """The colour of a chart's first, second, … line in the current theme."""
    shades = _DARK_SHADES if theme.current() is theme.DARK else _LIGHT_SHADES
    return shades[index % len(shades)]


def smoothed(chart: Chart) -> tuple[list[ChartLine], int]:
    """A chart's lines as they are drawn, and over how many episodes they are averaged: 0 if they are not."""
    window = smoothing.window_for([line.y for line in chart.lines if not line.sparse])
    if not chart.smooth or window == 1:
        return list(chart.lines), 0
    lines = []
    for line in chart.lines:
        if line.sparse:
            lines.append(line)
            continue
        breaks = np.searchsorted(line.x, chart.marks).tolist()
        band = line.band
        if band is not None:
            low, high = (smoothing.moving_average(edge, window, breaks) for edge in band)
            band = (low, high)
        lines.append(replace(line, y=smoothing.moving_average(line.y, window, breaks), band=band))
    longest = max((line.x for line in lines if not line.sparse), key=len)
    return lines, round(window * float(np.median(np.diff(longest))))


def y_range_of(chart: Chart) -> tuple[float, float]:
    """The values at the bottom and the top of a chart. Bands do not count: the first seeds' would make it jump."""
    if chart.y_range:
        return span([chart.y_range])
    if chart.percent:
        return 0.0, 1.0
    heights: list[Floats | Sequence[float]] = [chart.spans, [y for _, y in chart.levels]]
    curves = [line.y for line in smoothed(chart)[0] if not line.sparse]
    if not chart.smooth:
        return span([*heights, *curves], margin=0.08)
    heights.append(smoothing.range_without_outliers(curves))
    for line in chart.lines:
        late = smoothing.finite_values([line.y[len(line.y) // 2 :]])
        if late.size and not line.sparse:
            heights.append(np.quantile(late, [0.1, 0.9]))
    return span(heights, margin=0.08)


def paint_chart(painter: QPainter, rect: QRectF, chart: Chart, size: float | None = None) -> None:
    """Paint a chart into a rectangle. All its text is `size` pixels high: by default, the window's type size."""
    size = size or theme.em()
    lines, episodes = smoothed(chart)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    room = _paint_titles(painter, rect, chart, episodes, size)
    names = [line.name for line in lines]
    label_width = end_label_width(names, room, size)
    dashed = len(lines) > _MAX_SOLID_LINES
    styles = [LineStyle(index, line.shade or line_colour(index), size, dashed) for index, line in enumerate(lines)]
    if not label_width:
        room.setTop(paint_legend(painter, room, names, styles))
    room.adjust(0, size * 0.5, -label_width, 0)
    x_range = span([[0], *(line.x for line in lines)])
    if not any(len(line.x) for line in lines):
        x_range = (0, 5)
    whole_x = chart.smooth or not any(np.any(np.nan_to_num(line.x) % 1) for line in lines)
    axes = paint_axes(painter, room, x_range, y_range_of(chart), size, whole_x, percent=chart.percent)
    _paint_rules(painter, axes, chart, size)
    if label_width:
        ends = [axes.points(line.x, line.y)[-1:] for line in (_thinned(line, FEW_POINTS) for line in lines)]
        paint_end_labels(painter, axes.box, names, ends, styles)
    painter.setClipRect(axes.box.adjusted(-size / 2, 0, size / 2, 0), Qt.ClipOperation.IntersectClip)
    if episodes:
        for raw, style in zip(chart.lines, styles, strict=True):
            _paint_raw(painter, axes, _thinned(raw, _RAW_POINTS), style, chart.quick)
        lines = [_thinned(line, _SMOOTH_POINTS) for line in lines]
    for line, style in zip(lines, styles, strict=True):
        _paint_band(painter, axes, _thinned(line, _SMOOTH_POINTS), style)
    for line, style in reversed(list(zip(lines, styles, strict=True))):  # the first is on top
        points = axes.points(line.x, line.y)
        if line.sparse:
            points = _paint_sparse(painter, axes.box, points, style, chart.quick)
        else:
            _paint_line(painter, points, style, chart.quick)
        style.paint_markers(painter, _marked(points, style.index, len(lines)))
    painter.restore()


def _paint_titles(painter: QPainter, rect: QRectF, chart: Chart, episodes: int, size: float) -> QRectF:
    """Paint the titles around the edges, and return the room inside them."""
    colours = theme.current()
    room = rect.adjusted(size * 0.5, size * 0.3, -size * 0.8, -size * 0.2)
    if chart.title:
        title = draw.elided(chart.title, size, room.width(), bold=True)
        draw.text(painter, room.left(), room.top() + size * 0.6, title, size, colours.ink, bold=True, align=0)
        room.adjust(0, size * 1.4, 0, 0)
    note = ""
    if episodes:
        note = tr("smoothed over {count} episodes", count=count(episodes))
    if chart.x_title or note:
        y = room.bottom() - size * 0.6
        note = draw.elided(note, size, room.width())
        free = room.width() - draw.text(painter, room.right(), y, note, size, colours.faint, align=1) - size
        width = draw.text_width(chart.x_title, size)
        if width <= free:
            x = room.left() + min((room.width() - width) / 2, free - width)
            draw.text(painter, x, y, chart.x_title, size, colours.ink, align=0)
        room.adjust(0, 0, 0, -size * 1.3)
    if chart.y_title:
        at = QPointF(room.left() + size * 0.6, room.center().y() - size / 2)
        draw.vertical_text(painter, at, draw.elided(chart.y_title, size, room.height()), size, colours.ink)
        room.adjust(size * 1.7, 0, 0, 0)
    return room


def _paint_rules(painter: QPainter, axes: Axes, chart: Chart, size: float) -> None:
    box = axes.box
    faint = theme.current().faint
    pen = draw.pen(faint, max(1, size / 12), dashed=True)
    painter.setPen(pen)
    for x in map(axes.across, chart.marks):
        if box.left() <= x <= box.right():
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
    for name, value in chart.levels:
        if box.top() <= (y := axes.down(value)) <= box.bottom():
            painter.setPen(pen)
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            if name:
                place = level_label_box(axes, chart.lines, y, draw.text_width(name, size), size)
                draw.text(painter, place.left(), place.center().y(), name, size, faint, align=0)


def level_label_box(axes: Axes, lines: Sequence[ChartLine], y: float, width: float, size: float) -> QRectF:
    """Where the name of the level at `y` goes: in the first place, above or below it, that no line comes near."""
    box = axes.box
    lefts = np.linspace(box.left() + size / 2, max(box.left(), box.right() - width - size) + size / 2, _LABEL_PLACES)
    tops = [top for top in (y - size * 1.15, y + size * 0.15) if box.top() <= top <= box.bottom() - size * 0.75]
    places = [QRectF(left, top, width, size) for left in lefts.tolist() for top in tops or [y - size * 1.15]]
    points = [axes.points(line.x, line.y) for line in (_thinned(line, _SMOOTH_POINTS) for line in lines)]
    pieces = [QRectF(start, end).normalized() for of_line in points for start, end in pairwise(of_line)]
    pieces = [piece.adjusted(-size, -size / 10, size, size / 10) for piece in pieces]
    return next((place for place in places if not any(map(place.intersects, pieces))), places[0])


def _thinned(line: ChartLine, most: int) -> ChartLine:
    """The line with at most so many of its points, the first and the last among them."""
    if len(line.x) <= most:
        return line
    kept = np.linspace(0, len(line.x) - 1, most).round().astype(int)
    band = line.band
    if band is not None:
        band = (band[0][kept], band[1][kept])
    return replace(line, x=line.x[kept], y=line.y[kept], band=band)


def _paint_raw(painter: QPainter, axes: Axes, line: ChartLine, style: LineStyle, quick: bool) -> None:
    width = 0.0 if quick else style.size / 18
    alpha = 42 if line.band is None else 24  # over a band, more would be noise
    painter.setPen(draw.pen(style.shade, width, alpha))
    draw.polyline(painter, axes.points(line.x, line.y))


def _paint_band(painter: QPainter, axes: Axes, line: ChartLine, style: LineStyle) -> None:
    if line.band is None:
        return
    low, high = (axes.points(line.x, edge) for edge in line.band)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(style.shade, 34))
    painter.drawPolygon(QPolygonF(low + high[::-1]))


def _paint_line(painter: QPainter, points: list[QPointF], style: LineStyle, quick: bool) -> None:
    pen = style.pen()
    if len(points) > _SMOOTH_POINTS:
        pen.setWidthF(pen.widthF() * 0.7)
    painter.setPen(pen)
    if quick and pen.style() == Qt.PenStyle.SolidLine:
        if len(points) > _SMOOTH_POINTS:  # round caps are slow, and these pieces are too short to show theirs
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(pen)
        painter.drawLines([QLineF(start, end) for start, end in pairwise(points)])
    else:
        draw.polyline(painter, points)


def _paint_sparse(
    painter: QPainter, box: QRectF, points: list[QPointF], style: LineStyle, quick: bool
) -> list[QPointF]:
    """Join the points that are on the chart, and return them. Each of the others is an arrowhead at the edge."""
    shown: list[QPointF] = []
    for inside, group in groupby(points, key=lambda point: box.top() <= point.y() <= box.bottom()):
        stretch = list(group)
        if inside:
            _paint_line(painter, stretch, style, quick)
            shown += stretch
            if len(stretch) == 1:
                style.paint_markers(painter, stretch)
        else:
            for point in stretch:
                edge = min(max(point.y(), box.top()), box.bottom())
                length = math.copysign(style.size * 0.5, point.y() - edge)
                head = draw.arrow((point.x(), edge - length), (point.x(), edge), 0, abs(length))
                painter.fillPath(head, colour(style.shade))
    return shown


def _marked(points: list[QPointF], index: int, lines: int) -> list[QPointF]:
    """The points that get a marker: all of a few; else the last, and some more that tell several lines apart."""
    if len(points) <= FEW_POINTS:
        return points
    if lines == 1:
        return points[-1:]
    gap = math.ceil(len(points) / 4)
    return [*points[gap * (index + 1) // (lines + 1) :: gap], points[-1]]
