"""How a chart's lines are told apart: their pens and markers, and their names, at their ends or in a legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from app.board import draw
from app.style import theme

DASHES = ((), (3, 1.2), (1, 1), (4, 1, 1, 1), (6, 2))  # in line widths
MARKERS = ((24, 0), (4, 45), (3, -90), (4, 0), (3, 90), (5, -90))  # regular polygons: corners, and degrees to the first
_ROW = 1.25  # the height of a row of text, in type sizes
_LEADER = 1.5  # the gap between a line's end and its name
_FONT_SLACK = 1.12  # an SVG's viewer may set the names in a wider font
_MAX_LABEL_SHARE = 0.3  # of the chart's width


@dataclass(frozen=True)
class LineStyle:
    """The look of the line at one place in a chart whose type is `size` pixels high."""

    index: int
    shade: str
    size: float
    dashed: bool

    def pen(self) -> QPen:
        """The line's pen."""
        pen = draw.pen(self.shade, self.size / 5)
        if self.dashed and (dashes := DASHES[self.index % len(DASHES)]):
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern(dashes)
        return pen

    def paint_markers(self, painter: QPainter, points: Sequence[QPointF]) -> None:
        """Paint the line's marker at each point."""
        corners, first = MARKERS[self.index % len(MARKERS)]
        radius = self.size * (0.27 + 0.55 / corners)
        angles = np.radians(first + np.arange(corners) * 360 / corners)
        shape = QPolygonF([QPointF(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles])
        painter.setPen(draw.pen(theme.current().paper, self.size / 14))
        painter.setBrush(theme.colour(self.shade))
        for point in points:
            painter.drawPolygon(shape.translated(point))


def end_label_width(names: Sequence[str], room: QRectF, size: float) -> float:
    """The width that the names take at the lines' ends, or 0 if they do not fit there."""
    rows = [row for name in names for row in _rows(name)]
    if not rows or len(rows) * _ROW * size > room.height() - 2 * size:
        return 0
    width = max(draw.text_width(row, size, bold=True) for row in rows)
    if width > room.width() * _MAX_LABEL_SHARE:
        return 0
    return width * _FONT_SLACK + size * (_LEADER - 0.3)


def paint_end_labels(
    painter: QPainter,
    box: QRectF,
    names: Sequence[str],
    ends: Sequence[Sequence[QPointF]],
    styles: Sequence[LineStyle],
) -> None:
    """Name each line to the right of the box, as near to its end as the other names allow. An empty line has no end."""
    size = styles[0].size
    order = sorted((index for index, end in enumerate(ends) if end and names[index]), key=lambda at: ends[at][0].y())
    heights = [(len(_rows(names[index])) * _ROW + 0.15) * size for index in order]
    wanted = [ends[index][0].y() - height / 2 for index, height in zip(order, heights, strict=True)]
    tops = spread(wanted, heights, box.top() - size / 2, box.bottom() + size / 2)
    left = box.right() + size * _LEADER
    for index, top, height in zip(order, tops, heights, strict=True):
        end = ends[index][0]
        if box.top() <= end.y() <= box.bottom():
            painter.setPen(draw.pen(styles[index].shade, size / 14))
            painter.drawLine(end, QPointF(left - size * 0.3, top + height / 2))
        for place, row in enumerate(_rows(names[index])):
            y = top + (place * _ROW + 0.7) * size
            draw.text(painter, left, y, row, size, styles[index].shade, bold=place == 0, align=0)


def spread(wanted: Sequence[float], heights: Sequence[float], top: float, bottom: float) -> list[float]:
    """The tops of labels, given in order, moved until none overlaps another or leaves the range."""
    tops = []
    for place, height in zip(wanted, heights, strict=True):
        tops.append(max(place, top))
        top = tops[-1] + height
    for index in reversed(range(len(tops))):
        tops[index] = min(tops[index], bottom - heights[index])
        bottom = tops[index]
    return tops


def paint_legend(painter: QPainter, room: QRectF, names: Sequence[str], styles: Sequence[LineStyle]) -> float:
    """Paint a legend along the top of `room`, in as many rows as it needs, and return the y of its bottom."""
    x = math.inf
    bottom = room.top()
    for name, style in zip(names, styles, strict=True):
        if not name:
            continue
        size = style.size
        sample = size * (2.5 if style.dashed else 1.2)
        text = draw.elided(name, size, room.width() - sample - size * 0.4)
        width = sample + size * 0.4 + draw.text_width(text, size)
        if x + width > room.right():
            x = room.left()
            bottom += size * 1.4
        y = bottom - size * 0.7
        painter.setPen(style.pen())
        painter.drawLine(QPointF(x, y), QPointF(x + sample, y))
        style.paint_markers(painter, [QPointF(x + sample / 2, y)])
        draw.text(painter, x + sample + size * 0.4, y, text, size, theme.current().ink, align=0)
        x += width + size * 0.9
    return bottom


def _rows(name: str) -> list[str]:
    """A name such as `SARSA, α = 0.5` has a row for each part."""
    return [part for part in name.split(", ") if part]
