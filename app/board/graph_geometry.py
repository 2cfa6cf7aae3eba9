"""A graph world on the board, as the lecture draws it: where its states, its arrows and their labels are."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from app.board import draw
from app.board.graph_labels import CROWD, Column, Label
from app.board.label_placement import Place, Wish, place_all
from app.board.scene import BoardItem
from app.style import theme
from engine.i18n import number
from engine.worlds.graph import GraphWorld


class Link(NamedTuple):
    """All that leads from one state to another."""

    state: int
    next_state: int
    curve: QPainterPath
    side: QPointF  # the outer one


class Layout(NamedTuple):
    links: list[Link]
    columns: list[tuple[Column, Place]]  # none where the states are too small for labels


def places_of(world: GraphWorld) -> list[tuple[float, float]]:
    """Each state's column and row: its own `at`, or else a place on a ring under those that have one."""
    given = [state.at for state in world.file.states.values()] or [None] * world.size
    loose = [state for state, at in enumerate(given) if at is None]
    radius = max(0.5, 0.5 / math.sin(math.pi / max(2, len(loose))))
    below = max((at[1] for at in given if at), default=-1) + 1 + radius * (len(loose) > 2)
    turns = {state: math.pi + 2 * math.pi * index / len(loose) for index, state in enumerate(loose)}
    ring = {state: (radius * (1 + math.cos(turn)), below + radius * math.sin(turn)) for state, turn in turns.items()}
    return [ring[state] if at is None else (at[0], at[1]) for state, at in enumerate(given)]


class GraphGeometry:
    """Where a graph's states, arrows and labels lie in an area."""

    def __init__(self, world: GraphWorld) -> None:
        self.world = world
        self.places = np.array(places_of(world)).round(6)
        self.pairs: dict[tuple[int, int], list[Label]] = {}
        for state in range(world.size):
            for action in world.actions_of(state).values():
                outcomes = world.outcomes.of(state * world.n_actions + action)
                for outcome in outcomes:
                    label = Label(action, outcome, outcome is max(outcomes, key=lambda each: each.probability))
                    self.pairs.setdefault((state, outcome.next_state), []).append(label)
        gaps = np.hypot(*(self.places[:, None] - self.places).T)
        self.gap = float(gaps[gaps > 0].min()) if gaps.any() else 1.0
        self.low = self.places.min(axis=0)
        self.span = np.ptp(self.places, axis=0)
        self.max_zoom = max(2.0, float(self.span.max()) / self.gap)
        self.crowded = max(self.pairs, key=lambda pair: len(self.pairs[pair]), default=(0, 0))
        self.crowd = len(self.pairs.get(self.crowded, ())) or 1
        self._layouts: dict[object, Layout] = {}

    def move(self, state: int, place: list[float]) -> None:
        """While the editor drags a state. The scale stays, or the board would slide from under the pointer."""
        self.places[state] = place
        self._layouts.clear()

    def room(self, area: QRectF) -> QRectF:
        """For the states. A list of labels too tall to stand under its arrow has a margin to itself."""
        size = draw.min_font_size()
        if self.crowd < CROWD or self.crowd * size * 1.3 < area.height() * 0.55:
            return area
        margin = min(size * 9, area.width() * 0.27)
        left = self.places[list(self.crowded), 0].mean() <= self.places[:, 0].mean()
        return area.adjusted(margin * left, 0, -margin * (not left), 0)

    def pitch(self, area: QRectF) -> tuple[float, float]:
        """Pixels for one column and for one row."""
        area = self.room(area)
        across = area.width() / (self.span[0] + 0.95 * self.gap)
        down = area.height() / (self.span[1] + 0.8 * self.gap)
        return max(1e-6, min(across, down * 1.7)), max(1e-6, min(down, across * 1.25))

    def radius(self, area: QRectF) -> float:
        return min(min(self.pitch(area)) * self.gap * 0.19, theme.em(4))

    def centre(self, area: QRectF, state: int) -> QPointF:
        x, y = (self.places[state] - self.low - self.span / 2) * self.pitch(area)
        return self.room(area).center() + QPointF(x, y)

    def middle(self, area: QRectF) -> QPointF:
        """Of all the states."""
        x, y = (self.places.mean(axis=0) - self.low - self.span / 2) * self.pitch(area)
        return self.room(area).center() + QPointF(x, y)

    def layout(self, area: QRectF) -> Layout:
        """The last few are kept, as an animation paints the same one many times."""
        key = (area.getRect(), theme.em(), number(0.5))
        if key not in self._layouts:
            links = list(self.links(area))
            self._layouts = dict(list(self._layouts.items())[-3:]) | {key: Layout(links, self._columns(area, links))}
        return self._layouts[key]

    def _columns(self, area: QRectF, links: list[Link]) -> list[tuple[Column, Place]]:
        """Smaller type has to earn its place, by covering less."""
        radius = self.radius(area)
        least = draw.min_font_size()
        if radius <= theme.em(1.1):
            return []
        largest = max(least, min(radius * 0.58, self.pitch(area)[1] * self.gap * 0.6 / self.crowd))
        sizes = sorted({max(least, largest * share) for share in (1, 0.85, 0.72, 0.6, 0.5)}, reverse=True)
        half = QPointF(radius, radius) * (1.15 if self.crowd >= CROWD else 0.9)
        centres = (self.centre(area, state) for state in range(self.world.size))
        states = [QRectF(centre - half, centre + half) for centre in centres]
        curves = [link.curve for link in links] + self.terminal_loops(area)
        tries: list[tuple[float, list[tuple[Column, Place]]]] = []
        for size, terse in [*((size, False) for size in sizes), (sizes[-1], True)]:
            columns = [Column(self.world, k.state, self.pairs[k[:2]], size, area.height(), terse) for k in links]
            wishes = [Wish(k.curve, k.side, c.room()) for k, c in zip(links, columns, strict=True)]
            places, covered = place_all(wishes, area, states, curves, size)
            tries.append((covered / size**2 + len(tries) * 0.6, list(zip(columns, places, strict=True))))
            if covered / size**2 < 0.6:
                break
        return min(tries, key=lambda each: each[0])[1]

    def links(self, area: QRectF) -> Iterator[Link]:
        radius = self.radius(area)
        for state, next_state in self.pairs:
            start = self.centre(area, state)
            end = self.centre(area, next_state)
            if start == end:
                curve, side = self.loop(area, state)
            else:
                curve, side = _bow(start, end, radius, bend := self.bend(state, next_state))
                if not bend and QPointF.dotProduct(side, (start + end) / 2 - self.middle(area)) < -1:
                    side = -side
            yield Link(state, next_state, curve, side)

    def bend(self, state: int, next_state: int) -> float:
        """Two arrows between the same states bow apart, and one that would cross a state bows round it."""
        start = self.places[state]
        way = self.places[next_state] - self.places[state]
        along = (self.places - start) @ way / (way @ way)
        off = np.hypot(*(self.places - start - along[:, None] * way).T)
        crosses = ((along > 0.05) & (along < 0.95) & (off < self.gap * 0.25)).any()
        return 0.3 if crosses else 0.1 * ((next_state, state) in self.pairs)

    def loop(self, area: QRectF, state: int) -> tuple[QPainterPath, QPointF]:
        """A loop on the side of the state that faces away from the rest."""
        centre = self.centre(area, state)
        radius = self.radius(area)
        down = 1 if self.span[1] and self.places[state][1] > self.low[1] + self.span[1] / 2 else -1
        curve = QPainterPath(centre + QPointF(-0.5, 0.9 * down) * radius)
        curve.cubicTo(*(centre + QPointF(x, y * down) * radius for x, y in ((-1.0, 1.95), (1.0, 1.95), (0.52, 0.95))))
        return curve, QPointF(0, down)

    def terminal_loops(self, area: QRectF) -> list[QPainterPath]:
        return [self.loop(area, state)[0] for state in np.flatnonzero(self.world.terminal).tolist()]

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        for state in range(self.world.size):
            if math.hypot(*(point - self.centre(area, state)).toTuple()) <= self.radius(area):
                return BoardItem(state)
        items = (column.item_at(place, point) for column, place in self.layout(area).columns)
        return next(filter(None, items), None)


def _bow(start: QPointF, end: QPointF, radius: float, bend: float) -> tuple[QPainterPath, QPointF]:
    """A curve from rim to rim, and the direction of its outer side."""
    way = end - start
    side = _unit(QPointF(way.y(), -way.x()))
    control = (start + end) / 2 + QPointF(way.y(), -way.x()) * bend * 1.5
    curve = QPainterPath(start + _unit(control - start) * radius)
    curve.quadTo(control, end + _unit(control - end) * radius * 1.04)
    return curve, side


def _unit(way: QPointF) -> QPointF:
    return way / (math.hypot(way.x(), way.y()) or 1)
