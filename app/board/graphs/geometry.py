"""The layout of a graph world: the positions of its states, arrows and labels."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from app.board import draw
from app.board.graphs.label_placement import LabelRequest, Placement, place_all
from app.board.graphs.labels import MIN_LIST_LENGTH, Label, LabelColumn
from app.board.scene import BoardItem
from app.style import theme
from engine.i18n import language
from engine.worlds.graph import GraphWorld


class Link(NamedTuple):
    """The arrow for all transitions from one state to another."""

    state: int
    next_state: int
    curve: QPainterPath
    side: QPointF  # the outer one


class Layout(NamedTuple):
    """The arrows of a graph, and where their labels go."""

    links: list[Link]
    columns: list[tuple[LabelColumn, Placement]]  # none where the states are too small for labels
    agent_places: dict[int, QPointF]  # where the agent stands beside a state; filled as they are asked for


def is_ring(world: GraphWorld) -> bool:
    """Whether no state has a place of its own."""
    return not any(state.at for state in world.file.states.values())


def places_of(world: GraphWorld) -> list[tuple[float, float]]:
    """Each state's column and row: its own `at`, or else a place on a ring under those that have one."""
    given = [state.at for state in world.file.states.values()] or [None] * world.size
    loose = [state for state, at in enumerate(given) if at is None]
    radius = max(0.5, 0.5 / math.sin(math.pi / max(2, len(loose))))
    below = max((at[1] for at in given if at), default=-1) + 1
    if len(loose) > 2:
        below += radius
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
                    main = world.has_actions and outcome is max(outcomes, key=lambda each: each.probability)
                    own_reward = round(outcome.reward - world.state_rewards.get(state, 0.0), 10)
                    label = Label(action, outcome._replace(reward=own_reward), main)
                    self.pairs.setdefault((state, outcome.next_state), []).append(label)
        gaps = np.hypot(*(self.places[:, None] - self.places).T)
        if gaps.any():
            self.gap = float(gaps[gaps > 0].min())
        else:
            self.gap = 1.0
        self.low = self.places.min(axis=0)
        self.span = np.ptp(self.places, axis=0)
        self.max_zoom = max(2.0, float(self.span.max()) / self.gap)
        self.busiest_pair = max(self.pairs, key=lambda pair: len(self.pairs[pair]), default=(0, 0))
        self.max_labels = len(self.pairs.get(self.busiest_pair, ())) or 1
        self._loop_lines = [0, 0]  # of the labels beyond the loops at a ring's top, and at its bottom
        for (state, next_state), labels in self.pairs.items():
            depth = self.places[state][1] - self.low[1]
            if state == next_state and depth in (0, self.span[1]) and is_ring(world):
                side = int(depth > 0)
                self._loop_lines[side] = max(self._loop_lines[side], len(labels) + 1)
        self._layouts: dict[object, Layout] = {}

    def move(self, state: int, place: list[float]) -> None:
        """Move a state that the editor is dragging. The scale is kept, so that the board stays under the pointer."""
        self.places[state] = place
        self._layouts.clear()

    def room(self, area: QRectF) -> QRectF:
        """The part of the area for the states. A very tall list of labels gets a margin of its own."""
        size = draw.min_font_size()
        if not self.world.has_actions:  # its states are larger, and so are the loops above them
            return area.adjusted(0, area.height() * 0.1, 0, 0)
        above, below = (min(size * 1.3 * lines, area.height() * 0.25) for lines in self._loop_lines)
        area = area.adjusted(0, above, 0, -below)
        if self.max_labels < MIN_LIST_LENGTH or self.max_labels * size * 1.3 < area.height() * 0.55:
            return area
        margin = min(size * 9, area.width() * 0.27)
        left = self.places[list(self.busiest_pair), 0].mean() <= self.places[:, 0].mean()
        if left:
            return area.adjusted(margin, 0, 0, 0)
        return area.adjusted(0, 0, -margin, 0)

    def pitch(self, area: QRectF) -> tuple[float, float]:
        """Pixels for one column and for one row."""
        area = self.room(area)
        across = area.width() / (self.span[0] + 0.95 * self.gap)
        if self.world.has_actions and self.span.all():  # an outermost arrow has its label beyond it
            margin = min(draw.min_font_size() * 5.4, area.width() * 0.19)
            across = min(across, (area.width() - 2 * margin) / self.span[0])
        down = area.height() / (self.span[1] + 0.8 * self.gap)
        return max(1e-6, min(across, down * 1.7)), max(1e-6, min(down, across * 1.25))

    def radius(self, area: QRectF) -> float:
        """The radius of a state in pixels."""
        if not self.world.has_actions:  # the states hold the numbers, and the arrows only a probability
            return min(min(self.pitch(area)) * self.gap * 0.3, theme.em(6))
        return min(min(self.pitch(area)) * self.gap * 0.19, theme.em(4))

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The centre of a state."""
        x, y = (self.places[state] - self.low - self.span / 2) * self.pitch(area)
        return self.room(area).center() + QPointF(x, y)

    def middle(self, area: QRectF) -> QPointF:
        """The mean position of all states."""
        x, y = (self.places.mean(axis=0) - self.low - self.span / 2) * self.pitch(area)
        return self.room(area).center() + QPointF(x, y)

    def layout(self, area: QRectF) -> Layout:
        """The layout for an area. The last few are cached, since an animation paints the same one many times."""
        key = (area.getRect(), theme.em(), language())
        if key not in self._layouts:
            links = list(self.links(area))
            self._layouts = dict(list(self._layouts.items())[-3:]) | {
                key: Layout(links, self._columns(area, links), {})
            }
        return self._layouts[key]

    def _columns(self, area: QRectF, links: list[Link]) -> list[tuple[LabelColumn, Placement]]:
        """Place the labels, choosing a smaller font only where it clearly reduces overlap."""
        radius = self.radius(area)
        min_size = draw.min_font_size()
        if radius <= theme.em(1.1):
            return []
        largest = max(min_size, min(radius * 0.58, self.pitch(area)[1] * self.gap * 0.6 / self.max_labels))
        if not self.world.has_actions:
            largest = max(min_size, largest * 0.7)
        sizes = sorted({max(min_size, largest * share) for share in (1, 0.85, 0.72, 0.6, 0.5)}, reverse=True)
        half = QPointF(radius, radius) * (1.15 if self.max_labels >= MIN_LIST_LENGTH else 0.9)
        centres = (self.centre(area, state) for state in range(self.world.size))
        states = [QRectF(centre - half, centre + half) for centre in centres]
        curves = [link.curve for link in links] + self.terminal_loops(area)
        tries: list[tuple[float, list[tuple[LabelColumn, Placement]]]] = []
        for size, compact in [*((size, False) for size in sizes), (sizes[-1], True)]:
            columns = [
                LabelColumn(self.world, link.state, self.pairs[link[:2]], size, height=area.height(), compact=compact)
                for link in links
            ]
            requests = [
                LabelRequest(link.curve, link.side, column.room()) for link, column in zip(links, columns, strict=True)
            ]
            places, covered = place_all(requests, area, states, curves, size)
            tries.append((covered / size**2 + len(tries) * 0.6, list(zip(columns, places, strict=True))))
            if covered / size**2 < 0.6:
                break
        return min(tries, key=lambda each: each[0])[1]

    def links(self, area: QRectF) -> Iterator[Link]:
        """The arrow for each pair of connected states."""
        radius = self.radius(area)
        for state, next_state in self.pairs:
            start = self.centre(area, state)
            end = self.centre(area, next_state)
            if start == end:
                curve, side = self.loop(area, state)
            else:
                bend = self.bend(state, next_state)
                curve, side = _bow(start, end, radius, bend)
                if not bend and QPointF.dotProduct(side, (start + end) / 2 - self.middle(area)) < -1:
                    side = -side
            yield Link(state, next_state, curve, side)

    def bend(self, state: int, next_state: int) -> float:
        """How much an arrow curves, to avoid a state in its way or the arrow in the opposite direction."""
        start = self.places[state]
        way = self.places[next_state] - self.places[state]
        along = (self.places - start) @ way / (way @ way)
        off = np.hypot(*(self.places - start - along[:, None] * way).T)
        crosses = ((along > 0.05) & (along < 0.95) & (off < self.gap * 0.25)).any()
        if crosses:
            return 0.3
        if (next_state, state) in self.pairs:
            return 0.1
        return 0.0

    def loop(self, area: QRectF, state: int) -> tuple[QPainterPath, QPointF]:
        """A loop on the side of the state that faces away from the rest."""
        centre = self.centre(area, state)
        radius = self.radius(area)
        if self.span[1] and self.places[state][1] > self.low[1] + self.span[1] / 2:
            down = 1
        else:
            down = -1
        curve = QPainterPath(centre + QPointF(-0.5, 0.9 * down) * radius)
        curve.cubicTo(*(centre + QPointF(x, y * down) * radius for x, y in ((-1.0, 1.95), (1.0, 1.95), (0.52, 0.95))))
        return curve, QPointF(0, down)

    def terminal_loops(self, area: QRectF) -> list[QPainterPath]:
        """The self-loop of each terminal state."""
        return [self.loop(area, state)[0] for state in np.flatnonzero(self.world.terminal).tolist()]

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state or action label under a point, if any."""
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
