"""What the hill and the track share."""

from typing import NamedTuple, Protocol

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from app.board import draw
from app.style import theme
from app.style.theme import colour
from engine.core.motion import Point

# Things have the same colours in both themes.
OUTLINE = "#14181d"
BODY = "#ffd426"
TYRE = "#2b313a"
HUB = "#dfe3ea"


class Pose(NamedTuple):
    """The thing that moves, at one instant."""

    point: Point
    direction: int | None = None  # of its action's force: −1, 0 or 1
    pushed: int = 0  # the direction of a push by hand
    has_ended: bool = False  # the episode's end is a terminal state


class Scenery(Protocol):
    """A world as it would look, fitted into a rectangle."""

    def paint_ground(self, painter: QPainter) -> None:
        """Paint what never moves."""

    def paint_body(self, painter: QPainter, pose: Pose) -> None:
        """Paint what moves."""

    def body_centre(self, point: Point) -> QPointF:
        """The middle of what a click pushes."""

    def reward_point(self, point: Point) -> QPointF:
        """Where a step's reward is written, clear of the body."""


def paint_wheel(painter: QPainter, centre: QPointF, radius: float, turn: float) -> None:
    """A wheel with spokes, turned by so many degrees."""
    painter.save()
    painter.translate(centre)
    painter.rotate(turn)
    draw.disc(painter, QPointF(), radius, colour(TYRE), draw.pen(theme.current().wall, radius / 7))
    draw.disc(painter, QPointF(), radius * 0.55, colour(HUB))
    painter.setPen(draw.pen(TYRE, radius / 6))
    painter.drawLine(QPointF(-radius / 2, 0), QPointF(radius / 2, 0))
    painter.drawLine(QPointF(0, -radius / 2), QPointF(0, radius / 2))
    painter.restore()


def paint_force(painter: QPainter, tail: QPointF, length: float, shade: str) -> None:
    """A level arrow. It points left if its length is negative."""
    shape = draw.arrow(tail.toTuple(), (tail.x() + length, tail.y()), abs(length) * 0.12, abs(length) * 0.32)
    painter.setPen(draw.pen(theme.current().paper, abs(length) * 0.05))
    painter.setBrush(colour(shade))
    painter.drawPath(shape)
