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
    step_reward = world.file.step_reward
    rewards = {}
    for symbol, kind in world.kinds.items():
        if kind.terminal:
            rewards[symbol] = step_reward if kind.reward is None else kind.reward
    kinds = {}
    for symbol, kind in world.kinds.items():
        if kind.exit_reward is not None:
            kinds[symbol] = EXIT
        elif kind.send_to is not None:
            kinds[symbol] = CLIFF
        elif kind.terminal and (rewards[symbol] > 0 or rewards[symbol] >= max(step_reward, *rewards.values())):
            kinds[symbol] = GOAL
        elif kind.terminal:
            kinds[symbol] = PIT
    return kinds | {WALL: WALL}


def flat_colour(landmark: str, colours: Theme, tiny: bool) -> str:
    """The fixed fill of a special cell. Tiny cells have no symbol, so they get strong colours."""
    if tiny and landmark in (GOAL, PIT, CLIFF):
        if landmark == GOAL:
            return "#1f9d3a"
        return colours.danger
    return {WALL: colours.wall, GOAL: colours.paper, PIT: colours.paper, CLIFF: colours.untried}[landmark]


def _reward_font(side: float, kind: CellType) -> tuple[float, bool]:
    """The font size for a special cell, and whether its reward is written."""
    size = min(side * 0.24, theme.em(2))
    return size, size >= draw.min_font_size() and bool(kind.reward)


def symbol_circle(side: float, kind: CellType) -> tuple[QPointF, float]:
    """The centre and radius of a goal's star or a pit's hole, clear of its reward."""
    shows_reward = _reward_font(side, kind)[1]
    if shows_reward:
        return QPointF(0, -side * 0.14), side * 0.27
    return QPointF(0, 0), side * 0.38


def draw_landmark(painter: QPainter, box: QRectF, landmark: str, kind: CellType) -> None:
    """Draw a goal, pit or cliff, with its reward."""
    colours = theme.current()
    side = min(box.width(), box.height())
    size, shows_reward = _reward_font(side, kind)
    centre, reach = symbol_circle(side, kind)
    if landmark == GOAL:
        draw.disc(painter, centre, reach * 1.18, colour(GOLD, 55))
        painter.setPen(draw.pen("#a86400", max(1.0, side / 45)))
        painter.setBrush(colour(GOLD))
        painter.drawPath(draw.star(centre, 5, reach * 1.08, reach * 0.52))
    elif landmark == PIT:
        draw.disc(painter, centre, reach, colour("#14181d"), draw.pen(colours.danger, max(1.0, side / 26)))
        draw.text(painter, 0, centre.y(), "✕", reach * 1.3, "#ffffff", bold=True)
    elif landmark == CLIFF:
        teeth = [
            (box.left() + box.width() * i / 6, box.top() + box.height() * (0.06 if i % 2 else 0.42)) for i in range(7)
        ]
        corners = [(box.right(), box.bottom()), (box.left(), box.bottom())]
        if (kind.reward or 0) < 0:
            painter.fillPath(draw.outline(*teeth, *corners), colour("#6e2b25"))
        else:
            draw.disc(painter, centre, reach, None, draw.pen(colours.accent, max(1.5, side / 20), dashed=True))
    if shows_reward or (landmark == CLIFF and size >= draw.min_font_size()):
        on_rock = landmark == CLIFF and (kind.reward or 0) < 0
        text = draw.fit_number(kind.reward or 0, box.width() * 0.85 / (size * draw.DIGIT))
        if kind.reward:
            if on_rock:
                shade = "#ffffff"
                y = box.height() * 0.07
            else:
                shade = colours.ink
                y = box.height() * 0.34
            if kind.reward > 0:
                text = "+" + text
            draw.text(painter, 0, y, text, size, shade, bold=True)
        if landmark == CLIFF:
            if on_rock:
                shade = "#ffffff"
                y = box.height() * 0.33
            else:
                shade = colours.ink
                y = centre.y()
            draw.text(painter, 0, y, f"→{kind.send_to}", size * 0.9, shade)


def draw_exit(painter: QPainter, box: QRectF, kind: CellType) -> None:
    """Draw an exit cell's border and reward."""
    colours = theme.current()
    side = min(box.width(), box.height())
    painter.setPen(draw.pen(colours.ink, max(1.0, side / 40)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box.adjusted(side * 0.05, side * 0.05, -side * 0.05, -side * 0.05))
    if (size := min(side * 0.15, theme.em(1.6))) >= draw.min_font_size():
        text = f"{tr('exit')} {draw.signed(kind.exit_reward or 0)}"
        draw.text(
            painter,
            0,
            -box.height() * 0.31,
            draw.elided(text, size, box.width() * 0.86, bold=True),
            size,
            colours.ink,
            bold=True,
        )


def corner_font_size(box: QRectF) -> float:
    """The size of the words in a cell's corners, or 0 where they have no room."""
    side = min(box.width(), box.height())
    size = max(min(side * 0.14, theme.em(1.7)), draw.min_font_size())
    if size <= side * 0.25:
        return size
    return 0


def draw_corners(painter: QPainter, box: QRectF, kind: CellType, name: str, crowded: bool = False) -> None:
    """Small words in the corners, where no action's number goes: a name or S, a reward, a teleport's two ends."""
    colours = theme.current()
    side = min(box.width(), box.height())
    if not (size := corner_font_size(box)):
        return
    margin = side * 0.035
    room = box.width() * 0.3
    if not crowded:  # no action's number lies between the corners
        room = box.width() * 0.9
        if name:
            room = box.width() * 0.45
    reward = kind.reward
    if reward is None:
        reward = kind.step_reward
    left = box.left() + margin
    top = box.top() + margin + size * 0.55
    words = [(name, left, top, 0)]  # each with its x, its y and its alignment
    if not kind.terminal and kind.send_to is None:
        if reward is not None:
            words.append((draw.signed(reward), box.right() - margin, top, 1))
        if kind.jump_to:
            words.append((f"→{kind.jump_to}", left, box.bottom() - margin - size * 0.55, 0))
    for word, x, y, align in words:
        if word:
            text = draw.elided(word, size, max(room, size * 2.4), bold=True)
            draw.text(painter, x, y, text, size, colours.ink, bold=True, align=align)
