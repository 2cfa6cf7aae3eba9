"""One cell of Taxi's map: a number for each of its six actions, or its value, or only its policy."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from app.board import draw, plotting
from app.board.scene import BoardItem, Scene
from app.board.taxi import art
from app.style import theme
from app.style.theme import colour
from engine.core.moves import MOVES
from engine.worlds.taxi import DROP_OFF, MOVE_NAMES, PICK_UP

_KERB = 0.25  # the share of a cell's height that pick up and drop off have, under the four moves
_DIRECTIONS = [QPointF(*reversed(MOVES[name])) for name in MOVE_NAMES[:PICK_UP]]


class TaxiCell:
    """The layout and the painting of cells of one size, each about the painter's origin."""

    def __init__(self, scene: Scene, width: float, height: float) -> None:
        self.scene = scene
        self.colours = theme.current()
        self.box = QRectF(-width / 2, -height / 2, width, height)
        self.road = self.box  # the part for the taxi and the arrows
        least = draw.min_font_size()
        self.font_size = min(width * 0.135, height * 0.175, theme.em(1.6))
        self.by_action = scene.by_action and self.font_size >= least * 0.9
        self.has_value = not self.by_action and scene.mode != "policy" and min(width / 3, height / 2.6) >= least
        if self.by_action:
            self.font_size = max(self.font_size, least)
            self.road = self.box.adjusted(0, 0, 0, -height * _KERB)
            self.reach = min(width * 0.13, self.road.height() * 0.2)
            self.taxi_length = min(width * 0.38, self.road.height() * 0.68)
        else:
            self.font_size = max(least, min(width * 0.22, height * 0.26))
            if self.has_value:
                self.road = self.box.adjusted(0, 0, 0, -self.font_size * 1.3)
            self.reach = min(width, self.road.height()) * 0.3
            self.taxi_length = min(width * 0.68, self.road.height() * 1.1)
        self.parts = [self._part(action) for action in range(len(MOVE_NAMES))]

    @property
    def taxi_place(self) -> QPointF:
        """The middle of the taxi. Where no number says which action is best, it leaves room for the arrow."""
        if self.by_action:
            return self.road.center()
        return self.road.center() - QPointF(self.box.width() * 0.13, 0)

    def place_of(self, action: int | None) -> QPointF:
        """The middle of an action's number, or of the state's value where actions have none."""
        if action is None or not self.by_action:
            return QPointF(0, self.box.bottom() - self.font_size * 0.8)
        if action >= PICK_UP:
            return self.parts[action].boundingRect().center() + QPointF(self.font_size * 0.55, 0)
        direction = _DIRECTIONS[action]
        down = (self.road.height() - self.font_size * 1.35) / 2
        return self.road.center() + QPointF(direction.x() * self.box.width() * 0.34, direction.y() * down)

    def action_at(self, point: QPointF) -> int | None:
        """The action whose part of the cell holds a point; None in the middle, or if actions have no parts."""
        if not self.by_action or (point - self.road.center()).manhattanLength() < self.reach * 1.2:
            return None
        return next((action for action, part in enumerate(self.parts) if part.contains(point)), None)

    def fill(self, painter: QPainter, state: int) -> None:
        """Colour the cell by its value, or each action's part by its own."""
        scene = self.scene
        painter.setPen(draw.pen(self.colours.line, 1, alpha=110))
        if self.by_action:
            for part, value, untried in zip(self.parts, scene.q_row(state), scene.untried(state), strict=True):
                painter.setBrush(self._fill_of(value, untried))
                painter.drawPath(part)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(draw.pen(self.colours.faint, 1))
        else:
            painter.setBrush(self._fill_of(scene.values[state], bool(scene.unvisited[state])))
        painter.drawRect(self.box)

    def label(self, painter: QPainter, state: int, has_taxi: bool) -> None:
        """Draw the policy and the numbers, and a cross if the policy's action is not optimal."""
        scene = self.scene
        colours = self.colours
        policy, greedy = scene.arrows(state)
        if scene.is_undecided(state):
            policy = 0
        middle = self.road.center()
        reach = self.reach
        if has_taxi:
            middle += QPointF(self.box.width() * 0.35, 0)
            reach = min(reach, self.box.width() * 0.125)
        if not (has_taxi and self.by_action):
            self._policy(painter, middle, reach, policy, colours.roles["policy"], alone=not greedy)
            self._policy(painter, middle, reach, greedy, colours.ink, alone=False)
        if self.by_action:
            self._actions(painter, state, policy)
        elif self.has_value:
            untried = bool(scene.unvisited[state])
            self._number(painter, self.place_of(None), scene.values[state], self.box.width() * 0.85, untried=untried)
        if scene.is_wrong(state):
            size = max(draw.min_font_size(), self.box.height() * 0.2)
            corner = self.box.topRight() + QPointF(-size * 0.6, size * 0.6)
            draw.text(painter, corner.x(), corner.y(), "✕", size, colours.danger, bold=True)

    def mark(self, painter: QPainter, action: int | None, role: str | None, alpha: int = 255) -> None:
        """Outline an action's part, or the whole cell, in a role's colour. With no role it is dashed."""
        width = max(2.0, self.box.height() / 34)
        painter.setPen(draw.pen(self.colours.roles[role or "plain"], width, alpha, dashed=role is None))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if action is None or not self.by_action:
            painter.drawRect(self.box)
        else:
            painter.drawPath(self.parts[action])

    def _part(self, action: int) -> QPainterPath:
        road = self.road
        if action >= PICK_UP:
            left = road.left() + (action - PICK_UP) * road.width() / 2
            path = QPainterPath()
            path.addRect(left, road.bottom(), road.width() / 2, self.box.bottom() - road.bottom())
            return path
        across, down = _DIRECTIONS[action].toTuple()
        middle = road.center().y()
        corners = [
            ((across + down * side) * road.width() / 2, middle + (down + across * side) * road.height() / 2)
            for side in (-1, 1)
        ]
        return draw.outline((0, middle), *corners)

    def _fill_of(self, value: float, untried: bool) -> QColor:
        return plotting.fill(self.scene, value, untried or math.isnan(value))

    def _actions(self, painter: QPainter, state: int, policy: int) -> None:
        scene = self.scene
        size = self.font_size
        width = self.box.width()
        for action, (value, untried) in enumerate(zip(scene.q_row(state), scene.untried(state), strict=True)):
            if math.isnan(value):
                continue
            best = bool(policy >> action & 1) and not untried
            place = self.place_of(action)
            if action >= PICK_UP:
                sign = QPointF(self.parts[action].boundingRect().left() + size * 0.7, place.y())
                art.paint_boarding(painter, sign, size * 0.8, action == PICK_UP, self.colours.faint)
            role = scene.marks.get(BoardItem(state, action))
            self._number(painter, place, value, width * 0.31, untried=untried, bold=best, role=role)

    def _number(
        self,
        painter: QPainter,
        place: QPointF,
        value: float,
        room: float,
        *,
        untried: bool,
        bold: bool = False,
        role: str | None = None,
    ) -> None:
        text, size = draw.fit_number_and_size(value, room, self.font_size)
        if role:
            draw.pill(painter, place.x(), place.y(), text, size, self.colours.roles[role])
        else:
            shade = self.colours.faint if untried else self.colours.ink
            draw.text(painter, place.x(), place.y(), text, size, shade, bold=bold, italic=untried)

    def _policy(self, painter: QPainter, middle: QPointF, reach: float, bits: int, shade: str, alone: bool) -> None:
        """One action is one bold sign. Ties are arrows out from the middle, with pick up and drop off beneath."""
        alone = alone and bits.bit_count() == 1
        for action, direction in enumerate(_DIRECTIONS):
            if bits >> action & 1:
                tip = (middle + direction * reach).toTuple()
                if alone:
                    arrow = draw.arrow((middle - direction * reach).toTuple(), tip, reach * 0.24, reach * 0.72)
                else:
                    arrow = draw.arrow(middle.toTuple(), tip, reach * 0.1, reach * 0.36)
                painter.fillPath(arrow, colour(shade))
        for action, side in ((PICK_UP, -1), (DROP_OFF, 1)):
            if bits >> action & 1 and alone:
                art.paint_boarding(painter, middle, reach * 1.8, action == PICK_UP, shade)
            elif bits >> action & 1:
                art.paint_boarding(painter, middle + QPointF(side, 0.85) * reach * 0.8, reach * 0.6, side < 0, shade)
