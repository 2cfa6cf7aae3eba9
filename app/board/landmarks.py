"""A grid's special cells: goals, pits, cliffs, exits, teleports, starts and rewards. Each is drawn about the origin."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.style import theme
from app.style.theme import Theme, colour
from engine.i18n import tr
from engine.worlds.grid.layout import CellType
from engine.worlds.grid.world import GridWorld
from engine.worlds.maps import WALL

GOAL = "goal"
PIT = "pit"
CLIFF = "cliff"
EXIT = "exit"
FLAT = (WALL, GOAL, PIT, CLIFF)  # whose fill is not their value's
GOLD = "#f2b705"


def landmarks(world: GridWorld) -> dict[str, str]:
    """What each symbol that is not an ordinary cell is. A terminal cell that pays less than another is a pit."""
    step = world.file.step_reward
    pays = {
        symbol: step if kind.reward is None else kind.reward for symbol, kind in world.kinds.items() if kind.terminal
    }
    kinds = {symbol: GOAL if pay > 0 or pay >= max(step, *pays.values()) else PIT for symbol, pay in pays.items()}
    kinds |= {symbol: CLIFF for symbol, kind in world.kinds.items() if kind.send_to is not None}
    return kinds | {symbol: EXIT for symbol, kind in world.kinds.items() if kind.exit_reward is not None} | {WALL: WALL}


def flat_colour(landmark: str, look: Theme, tiny: bool) -> str:
    """The fill that takes the place of a value's. In a tiny cell it is all there is to see."""
    if tiny and landmark in (GOAL, PIT, CLIFF):
        return "#1f9d3a" if landmark == GOAL else look.danger
    return {WALL: look.wall, GOAL: look.paper, PIT: look.paper, CLIFF: look.untried}[landmark]


def _reward_type(side: float, kind: CellType) -> tuple[float, bool]:
    """The size of a landmark's words, and whether it has a reward that can be written at that size."""
    size = min(side * 0.24, theme.em(2))
    return size, size >= draw.min_font_size() and bool(kind.reward)


def emblem(side: float, kind: CellType) -> tuple[QPointF, float]:
    """The middle and the reach of a goal's star or a pit's hole, clear of its reward."""
    worded = _reward_type(side, kind)[1]
    return QPointF(0, -side * 0.14 * worded), side * (0.27 if worded else 0.38)


def draw_landmark(painter: QPainter, box: QRectF, landmark: str, kind: CellType) -> None:
    look = theme.current()
    side = min(box.width(), box.height())
    (size, worded) = _reward_type(side, kind)
    (centre, reach) = emblem(side, kind)
    if landmark == GOAL:
        painter.setPen(draw.pen(look.ink, max(1.0, side / 50)))
        painter.setBrush(colour(GOLD))
        painter.drawPath(draw.star(centre, 5, reach * 1.1, reach * 0.48))
    elif landmark == PIT:
        draw.disc(painter, centre, reach, colour("#14181d"), draw.pen(look.danger, max(1.0, side / 26)))
        draw.text(painter, 0, centre.y(), "✕", reach * 1.3, "#ffffff", bold=True)
    elif landmark == CLIFF:
        teeth = [
            (box.left() + box.width() * i / 6, box.top() + box.height() * (0.06 if i % 2 else 0.42)) for i in range(7)
        ]
        corners = [(box.right(), box.bottom()), (box.left(), box.bottom())]
        if (kind.reward or 0) < 0:
            painter.fillPath(draw.outline(*teeth, *corners), colour("#6e2b25"))
        else:
            draw.disc(painter, centre, reach, None, draw.pen(look.accent, max(1.5, side / 20), dashed=True))
    if worded or (landmark == CLIFF and size >= draw.min_font_size()):
        on_rock = landmark == CLIFF and (kind.reward or 0) < 0
        text = draw.fitted(kind.reward or 0, box.width() * 0.85 / (size * draw.DIGIT))
        if kind.reward:
            shade, y = ("#ffffff", box.height() * 0.07) if on_rock else (look.ink, box.height() * 0.34)
            draw.text(painter, 0, y, "+" * (kind.reward > 0) + text, size, shade, bold=True)
        if landmark == CLIFF:
            shade, y = ("#ffffff", box.height() * 0.33) if on_rock else (look.ink, centre.y())
            draw.text(painter, 0, y, f"→{kind.send_to}", size * 0.9, shade)


def draw_exit(painter: QPainter, box: QRectF, kind: CellType) -> None:
    look = theme.current()
    side = min(box.width(), box.height())
    painter.setPen(draw.pen(look.ink, max(1.0, side / 40)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box.adjusted(side * 0.05, side * 0.05, -side * 0.05, -side * 0.05))
    if (size := min(side * 0.15, theme.em(1.6))) >= draw.min_font_size():
        text = f"{tr('exit')} {draw.signed(kind.exit_reward or 0)}"
        draw.text(
            painter, 0, -box.height() * 0.31, draw.elided(text, size, box.width() * 0.86, True), size, look.ink, True
        )


def corner_font_size(box: QRectF) -> float:
    """The size of the words in a cell's corners, or 0 where they have no room."""
    side = min(box.width(), box.height())
    size = max(min(side * 0.14, theme.em(1.7)), draw.min_font_size())
    return size if size <= side * 0.25 else 0


def draw_corners(painter: QPainter, box: QRectF, kind: CellType, name: str, crowded: bool = False) -> None:
    """Small words in the corners, where no action's number goes: a name or S, a reward, a teleport's two ends."""
    look = theme.current()
    side = min(box.width(), box.height())
    if not (size := corner_font_size(box)):
        return
    margin = side * 0.035
    room = box.width() * 0.3
    if not crowded:  # no action's number lies between the corners
        room = box.width() * (0.45 if name else 0.9)
    reward = kind.reward if kind.reward is not None else kind.step_reward
    words = [(name, 0, box.top() + margin + size * 0.55, look.ink)]
    if not kind.terminal and kind.send_to is None:
        words.append((draw.signed(reward) if reward is not None else "", 1, box.top() + margin + size * 0.55, look.ink))
        words.append((f"→{kind.jump_to}" if kind.jump_to else "", 0, box.bottom() - margin - size * 0.55, look.ink))
    for text, align, y, shade in words:
        if text:
            x = box.right() - margin if align else box.left() + margin
            draw.text(
                painter, x, y, draw.elided(text, size, max(room, size * 2.4), True), size, shade, True, align=align
            )
