"""Painting one cell of a grid: its Q values or its V, and the policy's arrows. Larger cells show more."""

import math
from collections.abc import Sequence
from enum import IntEnum

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPainterPath, QPixmap

from app.board import draw
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.caching import cached_by_thread
from app.style.theme import Theme, colour
from engine.core.moves import MOVES

Moves = tuple[tuple[int, int], ...]


class Detail(IntEnum):
    """How much a cell shows, from its colour alone to a number for each action."""

    HEAT = 0
    ARROWS = 1
    VALUES = 2
    ACTIONS = 3


def in_triangles(moves: Moves) -> bool:
    """Whether all moves are orthogonal, so that a cell is divided into triangles."""
    return all(abs(down) + abs(across) == 1 for down, across in moves)


def in_bands(moves: Moves) -> bool:
    """Whether the only moves are west and east, so that a cell is divided into two horizontal bands."""
    return sorted(moves) == [(0, -1), (0, 1)]


def move_at(moves: Moves, x: float, y: float) -> int | None:
    """The action whose part of a cell holds a point (x and y from −0.5 to 0.5), or None in the middle."""
    if in_bands(moves):
        if abs(y) > 0.15:
            return moves.index((0, 1 if y > 0 else -1))
        return None
    if in_triangles(moves):
        if abs(x) > abs(y):
            move = (0, 1 if x > 0 else -1)
        else:
            move = (1 if y > 0 else -1, 0)
        if move in moves and max(abs(x), abs(y)) > 0.15:
            return moves.index(move)
        return None
    move = (round(y * 3 - 1e-9), round(x * 3 - 1e-9))
    if move in moves:
        return moves.index(move)
    return None


def frame_in(room: QRectF, rows: int, columns: int, stretch: float) -> QRectF:
    """The largest board that fits in the middle of a room, with cells at most `stretch` from square."""
    width = max(room.width(), 1) / columns
    height = max(room.height(), 1) / rows
    frame = QRectF(0, 0, min(width, height * stretch) * columns, min(height, width * stretch) * rows)
    frame.moveCenter(room.center())
    return frame


def cell_box(frame: QRectF, rows: int, columns: int, row: int, column: int) -> QRectF:
    """The rectangle of one cell in a frame of so many rows and columns."""
    width = frame.width() / columns
    height = frame.height() / rows
    return QRectF(frame.left() + column * width, frame.top() + row * height, width, height)


class Cells:
    """Draws cells of one size, each about the painter's origin: first `fill`, then the agent, then `label`."""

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
        if scene.by_action and min(action_font_size, height * 0.16) >= min_size:
            self.detail = Detail.ACTIONS
            self.font_size = max(min_size, min(action_font_size * 0.72, height * 0.15, theme.em(2.2)))
        elif scene.mode != "policy" and value_font_size >= min_size:
            self.detail = Detail.VALUES
            self.font_size = max(min_size, min(value_font_size, min_size * 0.6 + value_font_size * 0.5))
        else:
            if self.side >= theme.em(0.85):
                self.detail = Detail.ARROWS
            else:
                self.detail = Detail.HEAT
            self.font_size = min_size
        self.middle = 0.0  # the y of the arrows and the agent
        if self.detail == Detail.ACTIONS and self.triangles:
            self.reach = 0.135 * width  # the radius of the arrows and the agent
        elif self.detail == Detail.ACTIONS:
            self.reach = 0.135 * self.side
        elif self.detail == Detail.VALUES:
            self.reach = 0.25 * self.side
            self.middle = -0.15 * height
        else:
            self.reach = 0.36 * self.side
        self.parts = [self._part(*move) for move in self.moves]
        self.box = QRectF(-width / 2, -height / 2, width, height)

    def _part(self, down: int, across: int) -> QPainterPath:
        w = self.width / 2
        h = self.height / 2
        if self.bands:
            return draw.outline((-w, 0), (w, 0), (w, across * h), (-w, across * h))
        if self.triangles:
            corners = [((across + down * side) * w, (down + across * side) * h) for side in (-1, 1)]
            return draw.outline((0, 0), *corners)
        path = QPainterPath()
        path.addRect((across - 0.5) * 2 * w / 3, (down - 0.5) * 2 * h / 3, 2 * w / 3, 2 * h / 3)
        return path

    def place(self, slot: int) -> tuple[float, float]:
        """The middle of an action's number."""
        down, across = self.moves[slot]
        if self.bands:
            return -across * self.width * 0.1, across * self.height * 0.27
        if self.triangles:
            return across * (self.width * 0.485 - self.action_room / 2), down * self.height * 0.34
        return across * self.width / 3, down * self.height / 3

    def fill(self, painter: QPainter, row: int) -> None:
        """Colour each action's part of the cell by its value."""
        q = self.scene.q_row(row)
        fills = draw.fills(self.colours)
        painter.fillRect(self.box, colour(self.colours.paper))
        painter.setPen(draw.pen(self.colours.line, 1, alpha=110))
        shades = draw.palette_index(self.scene.normalise(q)).tolist()
        for part, value, shade, untried in zip(self.parts, q, shades, self.scene.untried(row), strict=True):
            if not math.isnan(value):
                painter.setBrush(colour(self.colours.untried) if untried else fills[shade])
                painter.drawPath(part)

    def label(self, painter: QPainter, row: int, state: int) -> None:
        """Draw the cell's arrows and numbers, and a cross if its action is not optimal."""
        scene = self.scene
        policy, greedy = scene.arrows(row)
        stays = self.detail == Detail.ACTIONS and (0, 0) in self.moves  # then the middle holds a number
        if self.detail > Detail.HEAT and not stays:
            self.arrows(painter, policy, greedy, faint=bool(scene.unvisited[row]) and scene.snapshot.table is None)
        if self.detail == Detail.ACTIONS:
            self._actions(painter, row, state, policy)
        elif self.detail == Detail.VALUES:
            self.value(painter, row, state)
        if scene.is_wrong(row) and self.detail > Detail.HEAT:
            size = max(self.side * 0.2, min(self.side * 0.6, theme.em(1.1)))
            x = self.box.right() - size * 0.55
            y = self.box.top() + size * 0.6
            draw.text(painter, x, y, "✕", size, self.colours.danger, bold=True)

    def value(self, painter: QPainter, row: int, state: int) -> None:
        """Draw the state's value."""
        untried = bool(self.scene.unvisited[row])
        role = self.scene.marked_states.get(state)
        value = self.scene.values[row]
        y = self.height * 0.29
        if role is not None and self.scene.snapshot.settings.rule.learns_v and self.scene.mode != "visits":
            draw.pill(
                painter,
                0,
                y,
                *draw.fit_number_and_size(value, self.width * 0.74, self.font_size * 0.92),
                self.colours.roles[role],
            )
        else:
            if untried:
                shade = self.colours.faint
            else:
                shade = self.colours.ink
            draw.text(
                painter,
                0,
                y,
                *draw.fit_number_and_size(value, self.width * 0.84, self.font_size),
                shade,
                italic=untried,
            )

    def _actions(self, painter: QPainter, row: int, state: int, policy: int) -> None:
        scene = self.scene
        colours = self.colours
        for slot, (value, untried) in enumerate(zip(scene.q_row(row), scene.untried(row), strict=True)):
            if math.isnan(value):
                continue
            x, y = self.place(slot)
            item = BoardItem(state, slot)
            room = self.action_room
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
                text, size = draw.fit_number_and_size(value, room, self.font_size)
                draw.pill(painter, x, y, text, size * 0.86, colours.roles[role])
            else:  # bold is wider, so it is set smaller rather than given fewer figures
                bold = bool(policy >> slot & 1) and not untried and policy.bit_count() < len(self.moves)
                text, size = draw.fit_number_and_size(value, room, self.font_size)
                if untried:
                    shade = colours.faint
                else:
                    shade = colours.ink
                draw.text(painter, x, y, text, size * (0.93 if bold else 1), shade, bold=bold, italic=untried)

    def arrows(self, painter: QPainter, policy: int, greedy: int, faint: bool) -> None:
        """Draw the arrows of the actions in the bit masks `policy` and `greedy`."""
        reach = round(self.reach * 0.86)
        if painter.paintEngine().type() == QPaintEngine.Type.Raster and reach < 24:  # many small cells: stamp them
            stamp = _cached_picture(
                self.moves, policy, greedy, faint, reach, self.colours, painter.device().devicePixelRatioF()
            )
            painter.drawPixmap(QPointF(-reach - 2, self.middle - reach - 2), stamp)
        else:
            painter.translate(0, self.middle)
            _draw_arrows(painter, self.moves, policy, greedy, faint, reach, self.colours)
            painter.translate(0, -self.middle)

    def mark(self, painter: QPainter, slot: int | None, role: str | None) -> None:
        """Outline an action's part of the cell, or the whole cell where there are no parts."""
        painter.setPen(draw.pen(self.colours.roles[role or "plain"], max(2.0, self.side / 34), dashed=role is None))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if slot is None or self.detail < Detail.ACTIONS:
            painter.drawRect(self.box)
        else:
            painter.drawPath(self.parts[slot])

    def note(self, painter: QPainter, slot: int, kind: str, amount: float) -> None:
        """Draw a bar on the action's side: its length shows an eligibility trace, and dashes show an extra update."""
        down, across = self.moves[slot]
        if kind == "trace":
            strength = min(1.0, amount)
        else:
            strength = 0.8
        if kind != "tables" and strength > 0.01:
            x = across * self.width * 0.465
            y = down * self.height * 0.465
            half = self.side * 0.36 * strength
            thick = max(2.0, self.side / 22)
            painter.setPen(
                draw.pen(self.colours.roles["old"], thick, alpha=int(110 + 145 * strength), dashed=kind == "updated")
            )
            if down and across:
                half = half / 4
            painter.drawLine(QPointF(x - down * half, y + across * half), QPointF(x + down * half, y - across * half))


@cached_by_thread(512)
def _cached_picture(
    moves: Moves, policy: int, greedy: int, faint: bool, reach: int, colours: Theme, ratio: float
) -> QPixmap:
    """The arrows as a cached pixmap. Drawing a QImage would release the GIL once for every cell."""
    side = math.ceil((2 * reach + 4) * ratio)
    pixmap = QPixmap(side, side)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(reach + 2, reach + 2)
        _draw_arrows(painter, moves, policy, greedy, faint, reach, colours)
    return pixmap


def _draw_arrows(
    painter: QPainter, moves: Moves, policy: int, greedy: int, faint: bool, reach: float, colours: Theme
) -> None:
    """One action is one bold arrow. Ties, and a table beside the greedy action, are arrows out from the middle."""
    alone = policy.bit_count() == 1 and not greedy
    for bits, shade in ((policy, colours.line if faint else colours.roles["policy"]), (greedy, colours.ink)):
        for down, across in (move for slot, move in enumerate(moves) if bits >> slot & 1):
            length = math.hypot(down, across)
            if not length:
                draw.disc(painter, QPointF(), reach * 0.4, colour(shade))
                continue
            tip = (across / length * reach, down / length * reach)
            if alone:
                tail = (-tip[0], -tip[1])
                shaft = 0.24
                head = 0.72
            else:
                tail = (0.0, 0.0)
                shaft = 0.1
                head = 0.36
            painter.fillPath(draw.arrow(tail, tip, shaft * reach, head * reach), colour(shade))
