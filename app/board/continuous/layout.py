"""Which maps a view has, and where they and the moving picture stand in an area."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from app.board import draw
from app.board.plotting import Plot
from app.board.scene import Scene
from engine.core.mdp import Floats
from engine.core.motion import Point
from engine.worlds.continuous import PICTURE_SIDE, ContinuousWorld

_LARGEST_TYPE = 26  # pixels
_ROOM_FOR_WORDS = (24, 13)  # the least width and height, in sizes of the type


class Map(NamedTuple):
    """One picture of the space, over the world's two `shown_axes`."""

    kind: str  # "v", "q", "policy" or "visits"
    action: int | None  # of a map of Q
    plot: Plot
    axes: tuple[int, int]

    @property
    def rect(self) -> QRectF:
        """The map without its title and axes."""
        return self.plot.rect

    def pixels(self, points: Floats) -> Floats:
        """By [point, x | y], where some points lie. One that is out of range lies on the edge."""
        plot = self.plot
        shares = (points[:, self.axes] - (plot.left, plot.high)) / (plot.right - plot.left, plot.low - plot.high)
        return self.at_shares(shares.clip(0, 1))

    def at_shares(self, shares: Floats) -> Floats:
        """The pixels that lie at these shares of the width and of the height."""
        return np.asarray(shares * self.rect.size().toTuple() + self.rect.topLeft().toTuple())

    def place(self, point: Point) -> QPointF:
        """Where one point lies."""
        return QPointF(*self.pixels(np.array([point]))[0])

    def box(self, edges: Floats) -> QRectF:
        """The rectangle of a tile or a cell, given by [axis, low | high]."""
        low, high = self.pixels(edges.T)
        return QRectF(QPointF(*low), QPointF(*high)).normalized()

    def row_at(self, pixel: QPointF) -> int:
        """The snapshot's row that is drawn at a pixel of the map."""
        across = int((pixel.x() - self.rect.left()) / self.rect.width() * PICTURE_SIDE)
        down = int((pixel.y() - self.rect.top()) / self.rect.height() * PICTURE_SIDE)
        return min(down, PICTURE_SIDE - 1) * PICTURE_SIDE + min(across, PICTURE_SIDE - 1)


class Layout(NamedTuple):
    """The parts of a board. One as small as a thumbnail has no words, and one map at most."""

    size: float  # of the type
    has_words: bool
    readings: QRectF  # a line for the state's numbers
    scenery: QRectF
    maps: tuple[Map, ...]

    def map_at(self, pixel: QPointF) -> Map | None:
        """The map under a pixel, if any."""
        return next((each for each in self.maps if each.rect.contains(pixel)), None)

    def shows_update(self, on: Map, scene: Scene) -> bool:
        """Whether the last step's update belongs on a map."""
        step = scene.snapshot.last_step
        if on.kind == "q":
            return step is None or step.action == on.action
        return on is self.maps[0]


def maps_of(scene: Scene) -> list[tuple[str, int | None]]:
    """The kind and the action of each map that a scene's view has."""
    if not scene.with_maps:
        return []
    if scene.mode in ("policy", "visits"):
        return [(scene.mode, None)]
    if scene.by_action:
        return [("q", action) for action in range(scene.world.n_actions)]
    if scene.snapshot.settings.predicts or scene.state_map is not None:
        return [("v", None)]
    return [("v", None), ("policy", None)]


def lay_out(world: ContinuousWorld, area: QRectF, kinds: list[tuple[str, int | None]], taken: int = 0) -> Layout:
    """The moving picture goes above the maps, or beside them where they would otherwise be too flat.

    Where only one map of Q fits, it is that of the action `taken`.
    """
    area = QRectF(area.topLeft(), area.size().expandedTo(QSizeF(1, 1)))  # a widget may have no room at all
    size = max(draw.min_font_size(), min(area.width() / 42, area.height() / 25, _LARGEST_TYPE))
    has_words = area.width() >= size * _ROOM_FOR_WORDS[0] and area.height() >= size * _ROOM_FOR_WORDS[1]
    if not has_words:
        kinds = [("q", taken)] if ("q", taken) in kinds else kinds[:1]
        size = min(area.width() / 28, area.height() / 14)
    inner = area.adjusted(size * 0.5, size * 0.3, -size * 0.5, -size * 0.2)
    if not kinds:
        readings = QRectF(inner.topLeft(), QSizeF(inner.width(), size * 1.4 * has_words))
        return Layout(size, has_words, readings, inner.adjusted(0, readings.height() * 1.4, 0, 0), ())
    above = QRectF(inner)
    below = QRectF(inner)
    if area.width() > area.height() * (0.3 + 0.95 * len(kinds)):
        above.setWidth(inner.width() * (0.1 + 0.8 / (len(kinds) + 1)))
        below.setLeft(above.right() + size * 0.6)
    else:
        above.setHeight(inner.height() * 0.45)
        below.setTop(above.bottom() + size * 0.2)
    readings = QRectF(above.topLeft(), QPointF(above.right(), above.top() + size * 1.4 * has_words))
    above.setTop(readings.bottom())
    if has_words:
        below.adjust(size * 3.2, size * 1.6, -size * 0.2, -size * 1.5)
    gap = size * 1.1
    width = (below.width() + gap) / len(kinds) - gap
    height = min(below.height(), width * 1.15)
    across, up = (world.axes[index] for index in world.shown_axes)
    maps = []
    for index, (kind, action) in enumerate(kinds):
        rect = QRectF(below.left() + index * (width + gap), below.center().y() - height / 2, width, height)
        maps.append(Map(kind, action, Plot(rect, across.low, across.high, up.low, up.high), world.shown_axes))
    return Layout(size, has_words, readings, above, tuple(maps))
