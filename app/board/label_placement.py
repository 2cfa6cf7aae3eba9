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


class Wish(NamedTuple):
    """An arrow, its outer side, and the room that its labels take."""

    curve: QPainterPath
    side: QPointF
    room: QSizeF


class Place(NamedTuple):
    box: QRectF
    align: float  # the share of the box's width at which it meets the arrow; a longer text grows away from there


def place_all(
    wishes: Sequence[Wish], area: QRectF, states: Sequence[QRectF], curves: Sequence[QPainterPath], size: float
) -> tuple[list[Place], float]:
    """A place for each wish, and the area of whatever is still covered. The tallest chooses first."""
    if len(wishes) > _MAX_SEARCHED:
        return [next(_places(wish, area, size)) for wish in wishes], 0.0
    dots = [QRectF(point, point) for curve in curves for point in map(curve.pointAtPercent, _SAMPLES)]
    taken = np.vstack([_edges(states), _edges(dots) + np.array([-1, -1, 1, 1]) * size * 0.2])
    placed: dict[int, Place] = {}
    covered = 0.0
    for index in sorted(range(len(wishes)), key=lambda index: -wishes[index].room.height()):
        places = list(_places(wishes[index], area, size))
        boxes = _edges([place.box for place in places])
        sides = np.minimum(boxes[:, None, 2:], taken[:, 2:]) - np.maximum(boxes[:, None, :2], taken[:, :2])
        overlaps = sides.clip(0).prod(axis=2).sum(axis=1)
        best = int(np.argmin(overlaps + np.arange(len(places)) * size**2 * 0.01))  # a graze is not worth a move
        placed[index] = places[best]
        covered = covered + overlaps[best]
        taken = np.vstack([taken, boxes[best]])
    return [placed[index] for index in range(len(wishes))], covered


def _edges(boxes: Sequence[QRectF]) -> Floats:
    return np.array([(box.left(), box.top(), box.right(), box.bottom()) for box in boxes]).reshape(-1, 4)


def _places(wish: Wish, area: QRectF, size: float) -> Iterator[Place]:
    """The best first: the middle of the outer side; then other points of either side; then, for a list, farther out."""
    for along, side in product(_ALONG, (wish.side, -wish.side)):
        point = wish.curve.pointAtPercent(along)
        if abs(side.x()) <= 0.5:
            clearance = (wish.room.width() * abs(side.x()) + wish.room.height() * abs(side.y())) / 2
            yield _place(point + side * (size * 0.5 + clearance), wish.room, 0.5, 0.5, area)
        if abs(side.x()) > 0.1:
            rise = 0.5 if abs(side.y()) < 0.3 else float(side.y() < 0)
            yield _place(point + side * size * 0.7, wish.room, float(side.x() < 0), rise, area)
    left = wish.side.x() < 0
    for step in range(2, 14) if wish.room.height() > size * 3 else ():
        out = wish.curve.pointAtPercent(0.5) + QPointF(-1 if left else 1, 0) * size * step
        yield _place(out, wish.room, float(left), 0.5, area)


def _place(anchor: QPointF, room: QSizeF, align: float, rise: float, area: QRectF) -> Place:
    x = max(area.left(), min(anchor.x() - room.width() * align, area.right() - room.width()))
    y = max(area.top(), min(anchor.y() - room.height() * rise, area.bottom() - room.height()))
    return Place(QRectF(QPointF(x, y), room), align)
