"""The weights as labelled bars, each with the sum that last changed it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.formula import paint_formula
from app.board.plotting import Plot, value_range
from app.style import theme
from app.style.theme import colour
from engine.explain.weight_list import WeightList, WeightRow
from engine.i18n import number

_LINE = 1.45  # the height of a line, in sizes of the type
_VALUE = 4  # the least width of a weight's number
_SWITCH = 1.5
_LEAST_BAR = 5


class WeightsLayout(NamedTuple):
    """Where each row goes."""

    boxes: list[QRectF]
    size: float
    label_width: float  # 0 if each label has a line of its own, over its bar
    value_width: float
    with_sums: bool


def lay_out(rect: QRectF, weights: WeightList, size: float, least: float, switches: bool = False) -> WeightsLayout:
    """Rows in the largest type, from `size` down to `least`, that fits. Then the sums go, and then the last rows."""
    for with_sums in (True, False):
        for pixels in range(int(max(size, least)), int(least) - 1, -1):
            layout = _layout(rect, weights, pixels, with_sums, switches)
            fits_across = _label_width(weights, pixels, switches) + layout.value_width <= rect.width()
            if layout.boxes[-1].bottom() <= _bottom(rect, weights, pixels) + 1 and (fits_across or pixels <= least):
                return layout
    bottom = rect.bottom() - layout.size * _LINE
    return layout._replace(boxes=[box for box in layout.boxes if box.bottom() <= bottom])


def weight_text(row: WeightRow) -> str:
    """A weight to three figures, however small or large it is."""
    return number(row.value, 3)


def _bottom(rect: QRectF, weights: WeightList, size: float) -> float:
    """Where the rows have to end, above the note on those that are left out."""
    if weights.note(len(weights.rows)):
        return rect.bottom() - size * _LINE
    return rect.bottom()


def _label_width(weights: WeightList, size: float, switches: bool) -> float:
    return max(draw.text_width(row.label, size, bold=True) for row in weights.rows) + size * _SWITCH * switches


def _layout(rect: QRectF, weights: WeightList, size: float, with_sums: bool, switches: bool) -> WeightsLayout:
    label_width = _label_width(weights, size, switches) + size * 0.6
    widest = max(draw.text_width(weight_text(row), size, bold=True) for row in weights.rows)
    value_width = max(size * _VALUE, math.ceil(widest / size + 0.3) * size)  # in whole sizes, so the bars keep still
    if label_width + value_width + size * _LEAST_BAR > rect.width():
        label_width = 0
    lines = [1 + 0.4 * (not label_width) + bool(with_sums and row.sum) for row in weights.rows]
    spare = _bottom(rect, weights, size) - rect.top() - sum(lines) * size * _LINE
    gap = max(0.0, min(size * 0.7, spare / len(lines)))
    boxes = []
    top = rect.top()
    for n_lines in lines:
        boxes.append(QRectF(rect.left(), top + gap / 2, rect.width(), n_lines * size * _LINE))
        top += n_lines * size * _LINE + gap
    return WeightsLayout(boxes, size, label_width, value_width, with_sums)


def paint_weights(
    painter: QPainter, rect: QRectF, weights: WeightList, layout: WeightsLayout, switches: bool = False
) -> None:
    """Paint the rows. With `switches`, each has a box that shows whether its feature is on."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    span = _span(weights.rows)
    for row, box in zip(weights.rows, layout.boxes, strict=False):
        _paint_row(painter, box, row, layout, span, switches)
    if layout.boxes and (note := weights.note(len(layout.boxes))):
        y = layout.boxes[-1].bottom() + layout.size * _LINE * 0.55
        size = min(layout.size, draw.min_font_size())
        note = draw.elided(note, size, rect.width())
        draw.text(painter, rect.left(), y, note, size, theme.current().faint, align=0)


def _span(rows: Sequence[WeightRow]) -> tuple[float, float]:
    """The weights at the two ends of the bars' room."""
    low, high = value_range([value for row in rows for value in (row.old, row.value)])
    reach = max(-low, high)
    lowest = min(min(row.old, row.value) for row in rows)
    highest = max(max(row.old, row.value) for row in rows)
    if low and high and max(-lowest, highest) > 3 * min(-lowest, highest):  # the short side needs less room
        return (low, reach / 3) if -lowest > highest else (-reach / 3, high)
    return low, high


def _paint_row(
    painter: QPainter, box: QRectF, row: WeightRow, layout: WeightsLayout, span: tuple[float, float], switches: bool
) -> None:
    colours = theme.current()
    size = layout.size
    line = size * _LINE
    y = box.top() + line / 2
    left = box.left()
    if switches:
        _paint_switch(painter, QPointF(left + size * 0.5, y), size, row.in_use)
        left += size * _SWITCH
    has_moved = row.value != row.old
    shade = colours.ink if row.in_use else colours.faint
    label = draw.elided(row.label, size, box.right() - left - layout.value_width, bold=has_moved)
    width = draw.text(painter, left, y, label, size, shade, bold=has_moved, align=0)
    if not row.in_use:
        painter.setPen(draw.pen(shade, max(1.0, size / 14)))
        painter.drawLine(QLineF(left, y, left + width, y))
    if has_moved:
        shade = colours.roles["old"]
    draw.text(painter, box.right(), y, weight_text(row), size, shade, True, align=1)
    if layout.label_width:
        left = box.left() + layout.label_width
        bar = QRectF(left, y - size * 0.42, box.right() - left - layout.value_width, size * 0.84)
    else:
        bar = QRectF(left, box.top() + line * 0.96, box.right() - left, line * 0.36)
    _paint_bar(painter, Plot(bar, *span, 0, 1), row)
    if layout.with_sums and row.sum:
        room = QRectF(box.left(), box.bottom() - line, box.width(), line)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        least = min(int(size), draw.min_font_size())
        paint_formula(painter, room, row.sum, int(size * 1.1), least=least, align=right, ink=colours.faint)


def _paint_bar(painter: QPainter, plot: Plot, row: WeightRow) -> None:
    """The bar from 0, and over it the stretch that the last update added or took away."""
    colours = theme.current()
    room = plot.rect

    def between(one: float, other: float) -> QRectF:
        return QRectF(QPointF(plot.x(one), room.top()), QPointF(plot.x(other), room.bottom())).normalized()

    painter.fillRect(room, colour(colours.button))
    fill = colours.high if row.value > 0 else colours.low
    painter.fillRect(between(0, row.value), colour(fill if row.in_use else colours.line))
    if row.value != row.old:
        change = between(row.old, row.value).adjusted(-1, room.height() * 0.35, 1, -room.height() * 0.35)
        painter.fillRect(change, colour(colours.roles["old"]))
    painter.setPen(draw.pen(colours.ink, 1))
    painter.drawLine(QLineF(plot.x(0), room.top() - 1, plot.x(0), room.bottom() + 1))


def _paint_switch(painter: QPainter, centre: QPointF, size: float, is_on: bool) -> None:
    colours = theme.current()
    half = size * 0.45
    painter.setPen(draw.pen(colours.accent if is_on else colours.faint, 1.2))
    painter.setBrush(colour(colours.accent if is_on else colours.paper))
    with draw.origin_at(painter, centre):
        painter.drawRoundedRect(QRectF(-half, -half, 2 * half, 2 * half), half / 3, half / 3)
        if is_on:
            tick = draw.outline((-half * 0.5, 0), (-half * 0.1, half * 0.45), (half * 0.55, -half * 0.45), closed=False)
            painter.strokePath(tick, draw.pen(colours.paper, size / 8))
