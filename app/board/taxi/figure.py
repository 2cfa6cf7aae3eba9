"""Taxi on the board: the map for one passenger and destination, with the other trips beside it."""

import math
from contextlib import AbstractContextManager

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.scene import BoardItem, Scene
from app.board.taxi import art
from app.board.taxi.cells import TaxiCell
from app.board.taxi.trips import TripChart
from app.style import theme
from engine.core.moves import MOVES
from engine.core.records import PathStep
from engine.formula.pseudo_code import Stage
from engine.i18n import tr
from engine.worlds.taxi import IN_TAXI, MOVE_NAMES, SIDE, TaxiWorld, Trip, cell_of

_STRETCH = 1.4  # how much wider than high a cell may be
_PAVEMENT = 0.075  # above the map and below it, for the stands, as a share of the height
_TRIPS_SHARE = 0.26  # of the width
_LEAST_EMS = (40, 22)  # of an area that has room for the other trips


def trip_on_show(scene: Scene) -> Trip:
    """The selected state's trip, or else the taxi's or the last backup's. A delivery keeps the map that led to it."""
    snapshot = scene.snapshot
    states = []
    if scene.selected:
        states.append(scene.selected.state)
    if scene.agent_move:
        states += reversed(scene.agent_move)
    if snapshot.planning and snapshot.planning.last_state is not None and scene.with_agent:
        states.append(snapshot.planning.last_state)
    states += reversed(scene.path)
    ongoing = (trip for trip in map(Trip.of, states) if not trip.is_over)
    return next(ongoing, Trip.of(int(scene.world.outcomes.starts[0])))


class TaxiFigure:
    """Where the map and its cells lie in an area. Which state a cell shows depends on the scene."""

    max_zoom = 2.5

    def __init__(self, world: TaxiWorld) -> None:
        self.world = world

    def trips(self, area: QRectF) -> TripChart | None:
        """The small maps, if there is room for them."""
        if area.width() < theme.em(_LEAST_EMS[0]) or area.height() < theme.em(_LEAST_EMS[1]):
            return None
        frame = self._frame_in(area.adjusted(0, 0, -area.width() * _TRIPS_SHARE, 0))
        left = frame.right() + theme.em(0.7)
        return TripChart(QRectF(left, frame.top(), area.width() * _TRIPS_SHARE - theme.em(0.5), frame.height()))

    def frame(self, area: QRectF) -> QRectF:
        """The map's rectangle."""
        if self.trips(area):
            return self._frame_in(area.adjusted(0, 0, -area.width() * _TRIPS_SHARE, 0))
        return self._frame_in(area)

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The centre of the cell where the taxi is in a state."""
        return _centre_in(self.frame(area), *cell_of(state))

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state under a point of the small maps. On the large one that takes a scene: see `item_in`."""
        trips = self.trips(area)
        if trips and (state := trips.state_at(point)) is not None:
            return BoardItem(state)
        return None

    def item_in(self, scene: Scene, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state, and the action within its cell, under a point."""
        frame = self.frame(area)
        row = math.floor((point.y() - frame.top()) / frame.height() * SIDE)
        column = math.floor((point.x() - frame.left()) / frame.width() * SIDE)
        if not (0 <= row < SIDE and 0 <= column < SIDE):
            return self.item_at(area, point)
        cell = TaxiCell(scene, frame.width() / SIDE, frame.height() / SIDE)
        action = cell.action_at(point - _centre_in(frame, row, column))
        return BoardItem(trip_on_show(scene).state_at(row, column), action)

    def value_point(self, area: QRectF, scene: Scene, item: BoardItem) -> QPointF:
        """Where an item's number is written; for one of another trip, the middle of that trip's small map."""
        trip = Trip.of(item.state)
        if trip != trip_on_show(scene) and (trips := self.trips(area)):
            return trips.box(trip).center()
        frame = self.frame(area)
        cell = TaxiCell(scene, frame.width() / SIDE, frame.height() / SIDE)
        return self.centre(area, item.state) + cell.place_of(item.action)

    def reward_point(self, area: QRectF, scene: Scene, step: PathStep, next_state: int) -> QPointF:
        """Where a step's reward is written."""
        return _caption_point(self.frame(area))

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene."""
        self.paint_still(painter, area, visible, scene)
        self.paint_agent(painter, area, scene)

    def paint_still(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint all that stays still during a step."""
        _TaxiPainting(self.world, painter, self.frame(area), scene).paint_map()
        if trips := self.trips(area):
            trips.paint(painter, scene, trip_on_show(scene))

    def paint_agent(self, painter: QPainter, area: QRectF, scene: Scene) -> None:
        """Paint the taxi, and the stands with the passenger."""
        painting = _TaxiPainting(self.world, painter, self.frame(area), scene)
        painting.paint_stands()
        painting.paint_taxi()

    def _frame_in(self, room: QRectF) -> QRectF:
        width = max(1.0, room.width() - theme.em(0.8))
        height = max(1.0, min(room.height() * (1 - 2 * _PAVEMENT) - theme.em(0.6), width))
        frame = QRectF(0, 0, min(width, height * _STRETCH), height)
        frame.moveCenter(room.center())
        return frame


def _centre_in(frame: QRectF, row: float, column: float) -> QPointF:
    return frame.topLeft() + QPointF((column + 0.5) * frame.width(), (row + 0.5) * frame.height()) / SIDE


def _caption_point(frame: QRectF) -> QPointF:
    return QPointF(frame.center().x(), frame.top() - frame.height() * _PAVEMENT * 0.65)


class _TaxiPainting:
    """Paints the large map of one scene, layer by layer."""

    def __init__(self, world: TaxiWorld, painter: QPainter, frame: QRectF, scene: Scene) -> None:
        self.world = world
        self.painter = painter
        self.frame = frame
        self.scene = scene
        self.trip = trip_on_show(scene)
        self.cell = TaxiCell(scene, frame.width() / SIDE, frame.height() / SIDE)
        self.path = [state for state in scene.path if Trip.of(state) == self.trip]  # the rest follows other arrows
        self.move = scene.agent_move
        if self.move is None and self.path:
            self.move = (self.path[0], self.path[0])
        self.follows_taxi = self.move is not None and self.trip in map(Trip.of, self.move)

    def paint_map(self) -> None:
        """Paint the cells, the walls and the marks."""
        states = [self.trip.state_at(row, column) for row, column in np.ndindex(SIDE, SIDE)]
        for state in states:
            with self._at(state):
                self.cell.fill(self.painter, state)
        self._paint_path()
        self._paint_walls()
        self._paint_marks()
        for state in states:
            has_taxi = self.move is not None and self.follows_taxi and cell_of(state) == cell_of(self.move[1])
            with self._at(state):
                self.cell.label(self.painter, state, has_taxi)
        self._paint_caption()

    def _centre(self, state: int) -> QPointF:
        return _centre_in(self.frame, *cell_of(state))

    def _at(self, state: int) -> AbstractContextManager[None]:
        return draw.origin_at(self.painter, self._centre(state))

    def _paint_path(self) -> None:
        points = [(self._centre(state) + self.cell.road.center()).toTuple() for state in self.path]
        if len(points) > 1:
            self.painter.setPen(draw.pen(theme.current().roles["policy"], self.cell.reach, alpha=70))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawPath(draw.outline(*points, closed=False))

    def _paint_walls(self) -> None:
        painter = self.painter
        thickness = max(2.0, self.cell.box.height() / 14)
        painter.setPen(draw.pen(theme.current().wall, thickness))
        for row, column in self.world.walls:
            top = _centre_in(self.frame, row - 0.5, column + 0.5)
            painter.drawLine(top, top + QPointF(0, self.cell.box.height()))
        painter.setPen(draw.pen(theme.current().wall, thickness * 0.6))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.frame)

    def _paint_marks(self) -> None:
        """Traces and extra updates as faint outlines, and over them the update's terms and the selection."""
        for item, (kind, amount) in self.scene.notes.items():
            if kind != "tables" and Trip.of(item.state) == self.trip:
                strength = min(1.0, amount) if kind == "trace" else 0.6
                with self._at(item.state):
                    self.cell.mark(self.painter, item.action, "old", alpha=round(160 * max(0.0, strength)))
        for item, role in self.scene.outlines:
            if Trip.of(item.state) == self.trip:
                with self._at(item.state):
                    self.cell.mark(self.painter, item.action, role)

    def paint_stands(self) -> None:
        """Each stand is on the pavement beside its cell, so that the passenger and the flag cover no number."""
        size = self.frame.height() * _PAVEMENT / (1 - 2 * _PAVEMENT) * 0.92
        passenger = self.trip.passenger
        if self.move and self.follows_taxi:
            passenger = Trip.of(self._taxi_state(self.move)).passenger
        for stand, (row, column) in enumerate(self.world.stands):
            y = self.frame.bottom() + size * 0.62
            if row < SIDE / 2:
                y = self.frame.top() - size * 0.62
            place = QPointF(_centre_in(self.frame, row, column).x(), y)
            art.paint_stand(self.painter, place, size * 0.8, stand)
            if stand == passenger:
                art.paint_passenger(self.painter, place - QPointF(size * 0.85, 0), size)
            if stand == self.trip.destination:
                art.paint_flag(self.painter, place + QPointF(size * 0.9, 0), size)

    def _taxi_state(self, move: tuple[int, int]) -> int:
        """The passenger gets in or out halfway through a step."""
        if self.scene.glide < 0.5:
            return move[0]
        return move[1]

    def paint_taxi(self) -> None:
        """Paint the taxi on its way, if this is its trip."""
        scene = self.scene
        painter = self.painter
        if self.move is None or not self.follows_taxi:
            return
        start, end = map(self._centre, self.move)
        place = start + (end - start) * scene.glide + self.cell.taxi_place
        heading = ""
        if step := scene.move_on_show:
            heading = MOVE_NAMES[step.action]
        if start == end and heading in MOVES:  # a bump: out and back
            place += QPointF(*reversed(MOVES[heading])) * math.sin(scene.glide * math.pi) * self.cell.reach
        occupied = Trip.of(self._taxi_state(self.move)).passenger == IN_TAXI
        art.paint_taxi(painter, place, self.cell.taxi_length, westward=heading == "west", occupied=occupied)

    def _paint_caption(self) -> None:
        """Between the two upper stands: the last reward, or why the taxi is not on this map."""
        scene = self.scene
        colours = theme.current()
        size = max(draw.min_font_size(), min(self.frame.height() * 0.04, theme.em(1.3)))
        x, y = _caption_point(self.frame).toTuple()
        step = scene.snapshot.last_step
        if scene.agent_move and not self.follows_taxi:
            text = draw.elided(tr("The selected state's trip, not the taxi's"), size, self.frame.width() * 0.6)
            draw.text(self.painter, x, y, text, size, colours.faint)
        elif step and scene.marks and scene.stage >= Stage.MOVE:
            draw.pill(self.painter, x, y, "r = " + draw.signed(step.reward), size, colours.roles["reward"])
