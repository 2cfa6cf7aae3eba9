"""Finding a place for each arrow's labels: beside it, on the board, and clear of states, arrows and other labels."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainterPath

from engine.core.mdp import Floats

_MAX_SEARCHED = 60  # arrows; with more, each label takes its first place
_ALONG = (0.5, 0.36, 0.64, 0.22, 0.78)
_SAMPLES = np.linspace(0, 1, 33).tolist()


class LabelRequest(NamedTuple):
    """An arrow, its outer side, and the size of its labels."""

    curve: QPainterPath
    side: QPointF
    room: QSizeF


class Placement(NamedTuple):
    """Where an arrow's labels go."""

    box: QRectF
    align: float  # the share of the box's width at which it meets the arrow; a longer text grows away from there


def place_all(
    requests: Sequence[LabelRequest],
    area: QRectF,
    states: Sequence[QRectF],
    curves: Sequence[QPainterPath],
    size: float,
) -> tuple[list[Placement], float]:
    """A placement for each request, tallest first, and the total area that still overlaps."""
    if len(requests) > _MAX_SEARCHED:
        return [next(_places(request, area, size)) for request in requests], 0.0
    dots = [QRectF(point, point) for curve in curves for point in map(curve.pointAtPercent, _SAMPLES)]
    taken = np.vstack([_edges(states), _edges(dots) + np.array([-1, -1, 1, 1]) * size * 0.2])
    placed: dict[int, Placement] = {}
    covered = 0.0
    for index in sorted(range(len(requests)), key=lambda index: -requests[index].room.height()):
        places = list(_places(requests[index], area, size))
        boxes = _edges([place.box for place in places])
        sides = np.minimum(boxes[:, None, 2:], taken[:, 2:]) - np.maximum(boxes[:, None, :2], taken[:, :2])
        overlaps = sides.clip(0).prod(axis=2).sum(axis=1)
        best = int(np.argmin(overlaps + np.arange(len(places)) * size**2 * 0.01))  # ignore a slight overlap
        placed[index] = places[best]
        covered = covered + overlaps[best]
        taken = np.vstack([taken, boxes[best]])
    return [placed[index] for index in range(len(requests))], covered


def _edges(boxes: Sequence[QRectF]) -> Floats:
    return np.array([(box.left(), box.top(), box.right(), box.bottom()) for box in boxes]).reshape(-1, 4)


def _places(request: LabelRequest, area: QRectF, size: float) -> Iterator[Placement]:
    """The best first: the middle of the outer side; then other points of either side; then, for a list, farther out."""
    for along, side in product(_ALONG, (request.side, -request.side)):
        point = request.curve.pointAtPercent(along)
        if abs(side.x()) <= 0.5:
            clearance = (request.room.width() * abs(side.x()) + request.room.height() * abs(side.y())) / 2
            yield _place(point + side * (size * 0.5 + clearance), request.room, 0.5, 0.5, area)
        if abs(side.x()) > 0.1:
            if abs(side.y()) < 0.3:
                rise = 0.5
            else:
                rise = float(side.y() < 0)
            yield _place(point + side * size * 0.7, request.room, float(side.x() < 0), rise, area)
    if request.room.height() <= size * 3:
        return
    left = request.side.x() < 0
    direction = QPointF(1, 0)
    if left:
        direction = QPointF(-1, 0)
    for distance in range(2, 14):
        out = request.curve.pointAtPercent(0.5) + direction * size * distance
        yield _place(out, request.room, float(left), 0.5, area)


def _place(anchor: QPointF, room: QSizeF, align: float, rise: float, area: QRectF) -> Placement:
    x = max(area.left(), min(anchor.x() - room.width() * align, area.right() - room.width()))
    y = max(area.top(), min(anchor.y() - room.height() * rise, area.bottom() - room.height()))
    return Placement(QRectF(QPointF(x, y), room), align)
