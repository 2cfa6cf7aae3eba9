"""Painting one cell of a grid: its Q values or its V, and the policy's arrows. Larger cells show more."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from app.board import draw
from app.board.grids.arrows import AROUND, Arrows, Moves, paint_arrowheads, paint_arrows
from app.board.grids.layout import in_bands, in_triangles
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.core.moves import MOVES

_ARROWS_SHARE = 0.86  # of the reach


class Detail(IntEnum):
    """How much a cell shows, from its colour alone to a number for each action."""

    HEAT = 0
    ARROWS = 1
    VALUES = 2
    ACTIONS = 3


class Cells:
    """Draws cells of one size, each about the painter's origin: first `fill`, then `label`."""

    def __init__(self, scene: Scene, names: Sequence[str], width: float, height: float) -> None:
        self.scene = scene
        self.colours = theme.current()
        self.width = width
        self.height = height
        self.moves: Moves = tuple(MOVES[name] for name in names)
        self.side = min(width, height)
        min_size = draw.min_font_size()
        self.triangles = in_triangles(self.moves)
        self.bands = in_bands(self.moves)
        if self.bands:
            self.action_room = width * 0.66
        elif self.triangles:
            self.action_room = width * 0.345
        else:
            self.action_room = width * 0.31
        action_font_size = self.action_room / (3.4 * draw.DIGIT)
        value_font_size = min(width * 0.9 / (4 * draw.DIGIT), height * 0.35)
        if scene.by_action and min(action_font_size, height * 0.18) >= min_size:
            self.detail = Detail.ACTIONS
            self.font_size = max(min_size, min(action_font_size * 0.82, height * 0.15, theme.em(2.2)))
        elif scene.mode != "policy" and value_font_size >= min_size:
            self.detail = Detail.VALUES
            self.font_size = max(min_size, min(value_font_size, min_size * 0.6 + value_font_size * 0.5))
        else:
            if self.side >= theme.em(0.85):
                self.detail = Detail.ARROWS
            else:
                self.detail = Detail.HEAT
            self.font_size = min_size
        self.box = QRectF(-width / 2, -height / 2, width, height)
        self.parts = [self._part(*move) for move in self.moves]
        self.seams = self._seams()
        self.value_y = height * 0.29
        self.stays = self.detail == Detail.ACTIONS and (0, 0) in self.moves  # then the middle holds a number
        self._place_arrows()
        has_room = min(self.action_room / (3.4 * draw.DIGIT), height * 0.16) >= min_size and not self.stays
        self.has_percentages = scene.probabilities is not None and scene.mode == "policy" and has_room
        if self.has_percentages:
            self.font_size = max(min_size, min(self.side * 0.12, theme.em(2)))
            self.agent_radius = self.side * 0.15

    def _place_arrows(self) -> None:
        self.middle = 0.0  # the y of the arrows and the agent
        if self.detail == Detail.ACTIONS:
            self.reach = 0.135 * (self.width if self.triangles else self.side)  # the radius of the arrows
            beside_numbers = (0.46 * self.width - 3.2 * draw.DIGIT * draw.min_font_size()) / AROUND
            self.agent_radius = min(0.14 * self.width, 0.155 * self.height, max(beside_numbers, 0.11 * self.width))
        elif self.detail == Detail.VALUES:
            self.reach = min(0.32 * self.width, 0.25 * self.height)
            self.middle = -0.16 * self.height
            self.agent_radius = min(0.48 * self.width, 0.32 * self.height) / AROUND
        else:
            self.reach = 0.36 * self.side
            self.agent_radius = 0.5 * self.side / AROUND
        if self.detail == Detail.HEAT:
            self.agent_radius = theme.em(0.4)
        self.agent_place = QPointF(0, self.middle)
        if self.stays:
            self.agent_place = QPointF(-self.width / 6, -self.height / 6)
            self.agent_radius = self.side * 0.07

    def _part(self, down: int, across: int) -> QPolygonF:
        w = self.width / 2
        h = self.height / 2
        if self.bands:
            return QPolygonF(QRectF(-w, 0, 2 * w, across * h))
        if self.triangles:
            corners = [QPointF((across + down * side) * w, (down + across * side) * h) for side in (-1, 1)]
            return QPolygonF([QPointF(), *corners])
        return QPolygonF(QRectF((across - 0.5) * 2 * w / 3, (down - 0.5) * 2 * h / 3, 2 * w / 3, 2 * h / 3))

    def _seams(self) -> list[QLineF]:
        """The lines between a cell's parts."""
        w = self.width / 2
        h = self.height / 2
        if self.bands:
            return [QLineF(-w, 0, w, 0)]
        if self.triangles:
            return [QLineF(-w, -h, w, h), QLineF(-w, h, w, -h)]
        across = [QLineF(-w, y, w, y) for y in (-h / 3, h / 3)]
        return across + [QLineF(x, -h, x, h) for x in (-w / 3, w / 3)]

    def _span(self, slot: int, occupied: bool) -> tuple[float, float]:
        """The middle and the width of the room for an action's number, which keeps clear of a bar and the agent."""
        down, across = self.moves[slot]
        if self.bands:
            return -across * self.width * 0.1, self.action_room
        if not across:
            return 0, self.action_room
        outer = self.width * (0.45 if self.scene.has_bars else 0.485)
        inner = self.width * 0.485 - self.action_room
        if occupied and not down and not self.stays:
            inner = max(inner, self.agent_radius * AROUND)
        return across * (inner + outer) / 2, outer - inner

    def place(self, slot: int, occupied: bool = False) -> tuple[float, float]:
        """The middle of an action's number."""
        down, across = self.moves[slot]
        x = self._span(slot, occupied)[0]
        if self.bands:
            return x, across * self.height * 0.27
        return x, down * self.height * 0.34

    def contents(self, row: int, occupied: bool) -> Iterator[QRectF]:
        """The boxes that a cell's arrows, agent and numbers take up."""
        if occupied:  # the agent, and a cross of arrowheads
            radius = self.agent_radius
            reaches = [(radius, radius), (radius * AROUND, radius * 0.4), (radius * 0.4, radius * AROUND)]
        else:
            reaches = [(self.reach * _ARROWS_SHARE, self.reach * _ARROWS_SHARE)]
        yield from (QRectF(-x, self.middle - y, 2 * x, 2 * y) for x, y in reaches)
        if self.detail == Detail.ACTIONS:
            height = self.font_size * 1.3
            for slot, value in enumerate(self.scene.q_row(row)):
                if not math.isnan(value):
                    x, y = self.place(slot, occupied)
                    text, size = draw.fit_number_and_size(value, self._span(slot, occupied)[1], self.font_size)
                    width = draw.text_width(text, size, bold=True) + size * 0.6
                    yield QRectF(x - width / 2, y - height / 2, width, height)
        elif self.detail == Detail.VALUES:
            text, size = draw.fit_number_and_size(self.scene.values[row], self.width * 0.84, self.font_size)
            width = draw.text_width(text, size, bold=True)
            yield QRectF(-width / 2, self.value_y - size * 0.45, width, size * 0.9)

    def fill(self, painter: QPainter, row: int) -> None:
        """Colour each action's part of the cell by its value."""
        q = self.scene.q_row(row)
        fills = draw.fills(self.colours)
        shades = draw.palette_index(self.scene.normalise(q)).tolist()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # which is slow; the seams hide the steps
        if not (self.bands or (self.triangles and len(q) == 4)):
            painter.fillRect(self.box, colour(self.colours.paper))
        painter.setPen(Qt.PenStyle.NoPen)
        for part, value, shade, untried in zip(self.parts, q, shades, self.scene.untried(row), strict=True):
            if math.isnan(value):
                painter.setBrush(colour(self.colours.paper))
            else:
                painter.setBrush(colour(self.colours.untried) if untried else fills[shade])
            painter.drawConvexPolygon(part)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(draw.hairline(self.colours.line, 110))
        painter.drawLines(self.seams)

    def label(self, painter: QPainter, row: int, state: int, occupied: bool = False) -> None:
        """Draw the cell's arrows and numbers, and a cross if its action is not optimal.

        In a cell that is `occupied`, they leave the middle to the agent.
        """
        scene = self.scene
        arrows = self._arrows(row)
        reach = self.reach * _ARROWS_SHARE
        if scene.probabilities is not None and self.detail > Detail.HEAT:
            arrows = arrows._replace(probabilities=tuple((np.rint(scene.probabilities[row] * 40) / 40).tolist()))
            reach = self.reach * 1.25
        if self.has_percentages:
            reach = self.side * 0.3
            self._percentages(painter, row)
        if self.detail > Detail.HEAT and not self.stays:
            if occupied:
                paint_arrowheads(painter, arrows, self.middle, self.agent_radius)
            else:
                paint_arrows(painter, arrows, [QPointF(0, self.middle)], round(reach))
        if self.detail == Detail.ACTIONS:
            self._actions(painter, row, state, arrows.policy, occupied)
        elif self.detail == Detail.VALUES:
            self.value(painter, row, state)
        if self.detail > Detail.HEAT:
            self._bonuses(painter, row, occupied)
        if scene.is_wrong(row) and self.detail > Detail.HEAT:
            size = max(self.side * 0.2, min(self.side * 0.6, theme.em(1.1)))
            x = self.box.right() - size * 0.55
            y = self.box.top() + size * 0.6
            draw.text(painter, x, y, "✕", size, self.colours.danger, bold=True)

    @property
    def has_only_arrows(self) -> bool:
        """Whether `label` would draw plain arrows and nothing else."""
        scene = self.scene
        has_more = scene.probabilities is not None or scene.bonuses is not None or scene.truth is not None
        return self.detail == Detail.ARROWS and not has_more

    def label_with_arrows(self, painter: QPainter, centres: Mapping[int, QPointF]) -> None:
        """Draw the arrows of many rows, each at its centre. Those that are alike go together, which is far quicker."""
        alike = defaultdict(list)
        for row, centre in centres.items():
            alike[self._arrows(row)].append(centre)
        for arrows, places in alike.items():
            paint_arrows(painter, arrows, places, round(self.reach * _ARROWS_SHARE))

    def _arrows(self, row: int) -> Arrows:
        return Arrows(self.moves, *self.scene.arrows(row), self.scene.is_undecided(row))

    def _percentages(self, painter: QPainter, row: int) -> None:
        """Write each action's probability at the end of its arrow."""
        assert self.scene.probabilities is not None
        shade = self.colours.faint if self.scene.unvisited[row] else self.colours.ink
        for (down, across), probability in zip(self.moves, self.scene.probabilities[row], strict=False):
            if probability:
                x = across * (self.width / 2 - self.font_size * 1.6)
                y = down * (self.height / 2 - self.font_size * 0.8)
                if not down:  # above the arrow, which may be long
                    y -= self.font_size * 1.1
                draw.text(painter, x, y, f"{probability:.0%}", self.font_size, shade)

    def _bonuses(self, painter: QPainter, row: int, occupied: bool) -> None:
        """UCB's bonuses: each under its action's number or, where there is none, along its side of the cell."""
        for slot, share in self.scene.bonus_shares(row).items():
            down, across = self.moves[slot]
            if self.detail == Detail.ACTIONS:
                middle = QPointF(*self.place(slot, occupied)) + QPointF(0, self.font_size * 0.78)
                half = QPointF(self.action_room * 0.32, 0)
            elif down or across:
                middle = QPointF(across * self.width, down * self.height) * 0.44
                half = QPointF(-down, across) * self.side * (0.07 if down and across else 0.28)
            else:
                continue
            draw.bonus_bar(painter, QLineF(middle - half, middle + half), share, max(2.0, self.side / 36))

    def value(self, painter: QPainter, row: int, state: int) -> None:
        """Draw the state's value."""
        untried = bool(self.scene.unvisited[row])
        role = self.scene.marked_states.get(state)
        value = self.scene.values[row]
        y = self.value_y
        if role is not None and self.scene.snapshot.settings.rule.learns_v and self.scene.mode != "visits":
            text, size = draw.fit_number_and_size(value, self.width * 0.74, self.font_size * 0.92)
            draw.pill(painter, 0, y, text, size, self.colours.roles[role])
        else:
            text, size = draw.fit_number_and_size(value, self.width * 0.84, self.font_size)
            draw.text(painter, 0, y, text, size, self.colours.faint if untried else self.colours.ink, italic=untried)

    def _actions(self, painter: QPainter, row: int, state: int, policy: int, occupied: bool) -> None:
        scene = self.scene
        colours = self.colours
        for slot, (value, untried) in enumerate(zip(scene.q_row(row), scene.untried(row), strict=True)):
            if math.isnan(value):
                continue
            x, y = self.place(slot, occupied)
            item = BoardItem(state, slot)
            room = self._span(slot, occupied)[1]
            across = self.moves[slot][1]
            if self.bands:
                draw.text(
                    painter,
                    across * self.width * 0.38,
                    y,
                    "→" if across > 0 else "←",
                    self.font_size * 0.9,
                    colours.faint,
                )
            kind, note = scene.notes.get(item, ("", None))
            if kind == "tables" and (small := min(self.font_size, self.height * 0.125)) >= draw.min_font_size() * 0.9:
                for offset, half in zip((-0.55, 0.55), note, strict=True):
                    shade = colours.roles[scene.marks.get(item, "plain")]
                    draw.text(painter, x, y + offset * small, *draw.fit_number_and_size(half, room, small), shade)
            elif role := scene.marks.get(item):
                text, size = draw.fit_number_and_size(value, room, self.font_size, keep=3 if abs(value) >= 1 else 2)
                width = draw.text_width(text, size, bold=True) + size * 0.6
                size = max(size * min(0.95, max(0.8, room / width)), min(size, draw.min_font_size()))
                draw.pill(painter, x, y, text, size, colours.roles[role])
            else:  # bold is wider, so it is set smaller rather than given fewer figures
                bold = bool(policy >> slot & 1) and not untried and policy.bit_count() < len(self.moves)
                text, size = draw.fit_number_and_size(value, room, self.font_size)
                if kind == "moved":
                    shade = colours.roles["old"]
                elif untried:
                    shade = colours.faint
                else:
                    shade = colours.ink
                draw.text(painter, x, y, text, size * (0.93 if bold else 1), shade, bold=bold, italic=untried)

    def mark(self, painter: QPainter, slot: int | None, role: str | None) -> None:
        """Outline an action's part of the cell, or the whole cell where there are no parts."""
        painter.setPen(draw.pen(self.colours.roles[role or "plain"], max(2.0, self.side / 50), dashed=role is None))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if slot is None or self.detail < Detail.ACTIONS:
            painter.drawRect(self.box)
        else:
            painter.drawPolygon(self.parts[slot])

    def note(self, painter: QPainter, slot: int, kind: str, amount: float) -> None:
        """Draw a bar on the action's side: its length shows an eligibility trace, and dashes show an extra update.

        Under a rule that learns V it is about the whole state, and lies along the foot of the cell.
        """
        strength = min(1.0, amount) if kind == "trace" else 0.8
        if kind not in ("trace", "updated") or strength <= 0.01:
            return
        down, across = (1, 0) if self.scene.snapshot.settings.rule.learns_v else self.moves[slot]
        length = max(3.0, self.side * 0.72 * strength)
        thickness = self.side / 10
        if self.detail == Detail.ACTIONS:  # the numbers come close to the sides
            thickness = max(self.side / 18, 5.0)
        thickness = min(max(thickness, 3.0), length)
        middle = QPointF(across * (self.width - thickness), down * (self.height - thickness)) / 2
        half = QPointF(-down, across) * length / 2
        if down and across:
            middle -= QPointF(across, down) * thickness
            half /= 4
        pen = draw.flat_pen(self.colours.roles["old"], thickness, alpha=int(190 + 65 * strength))
        if kind == "updated":
            dash = 2 * math.hypot(*half.toTuple()) / thickness / 4
            pen.setDashPattern([dash, dash / 2])  # three dashes
        painter.setPen(pen)
        painter.drawLine(middle - half, middle + half)

    def light(self, painter: QPainter, strength: float) -> None:
        """Show that the cell's values have moved with the weights."""
        draw.glow(painter, self.box, strength, self.side / (12 if self.detail < Detail.VALUES else 22))
