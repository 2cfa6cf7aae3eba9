"""The numbers that are written on a map: where they go, and painting them."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.continuous import agent
from app.board.continuous.layout import Layout, Map
from app.board.scene import Scene
from app.style import theme
from engine.core.mdp import Bools, Floats
from engine.i18n import number

_ROOM_FOR_A_LABEL = 55  # in squares of the type's size
_LABEL_PLACES = np.array([(0.45, 0.3), (0.1, 0.6), (0.8, 0.25), (0.5, 0.9)])  # shares of a map; each takes the next


class Label(NamedTuple):
    """A number, and its box on a map."""

    text: str
    box: QRectF

    def paint(self, painter: QPainter, size: float) -> None:
        """Paint it on a pale ground."""
        colours = theme.current()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.paper, 215))
        painter.drawRoundedRect(self.box, size / 4, size / 4)
        draw.text(painter, self.box.center().x(), self.box.center().y(), self.text, size, colours.ink)


def patch_labels(layout: Layout, on: Map, numbers: Floats, untouched: Bools, count: int) -> list[Label]:
    """A number in each of count × count patches, if they fit. It is for values that are constant within a patch."""
    size = layout.size
    patch = on.rect.size() / count
    if not layout.has_words or patch.width() < size * 2.9 or patch.height() < size * 1.3:
        return []
    labels = []
    for x, y in on.at_shares((np.indices((count, count)).reshape(2, -1).T + 0.5) / count).tolist():
        row = on.row_at(QPointF(x, y))
        if not untouched[row]:
            text = draw.fit_number(numbers[row], room=4.3, figures=3)
            width = draw.text_width(text, size) + size * 0.3
            labels.append(Label(text, QRectF(x - width / 2, y - size * 0.6, width, size * 1.2)))
    return labels


def contour_labels(layout: Layout, on: Map, scene: Scene, lines: dict[float, Floats]) -> list[Label]:
    """Some levels' numbers, on their lines and clear of each other, the path, the agent and its tiles."""
    if not layout.has_words:
        return []
    size = layout.size
    taken = []
    if scene.snapshot.point:
        place = on.place(scene.snapshot.point)
        taken.append(QRectF(place, place).adjusted(-size / 2, -size / 2, size / 2, size / 2))
    if (tiles := agent.tiles_on_show(scene)) is not None and layout.shows_update(on, scene):
        taken.append(on.box(np.column_stack([tiles[:, :, 0].min(axis=0), tiles[:, :, 1].max(axis=0)])))
    path = agent.path_on_show(scene)
    passed = np.empty((0, 2)) if path is None else on.pixels(path[:: len(path) // 64 + 1])
    most = max(1, round(on.rect.width() * on.rect.height() / (size * size * _ROOM_FOR_A_LABEL)))
    labels = []
    for index, level in enumerate(list(lines)[:: math.ceil(len(lines) / most) or 1]):
        text = number(level, 6)
        half = np.array([draw.text_width(text, size) / 2 + size * 0.2, size * 0.6])
        points = lines[level][::2, 0]
        free = _within(points, on.rect, -half - 2)
        for box in taken:
            free &= ~_within(points, box, half + size * 0.4)
        if not free.any():
            continue
        points = points[free]
        hides_path = (np.abs(points[:, None] - passed) / half).max(axis=2).min(axis=1, initial=1) < 1
        distances = np.hypot(*(points - on.at_shares(_LABEL_PLACES[index % len(_LABEL_PLACES)])).T)
        best = points[np.lexsort((distances, hides_path))[0]]
        taken.append(QRectF(*(best - half), *(2 * half)))
        labels.append(Label(text, taken[-1]))
    return labels


def _within(points: Floats, box: QRectF, margin: Floats) -> Bools:
    """Which points lie in a box that has grown by a margin across and a margin down."""
    reach = np.array(box.size().toTuple()) / 2 + margin
    return np.asarray((np.abs(points - box.center().toTuple()) <= reach).all(axis=1))
