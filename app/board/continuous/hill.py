"""Mountain Car as it would look: the valley, the wall, the flag and the car."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF

from app.board import draw
from app.board.continuous.scenery import BODY, OUTLINE, Pose, paint_force, paint_wheel
from app.style import theme
from app.style.theme import colour
from engine.core.motion import Point
from engine.worlds.mountain_car import GOAL, WALL

_GRASS = "#4f9d5b"
_GLASS = "#d8f0ff"
_FLAG = "#e0452f"
_WHEEL = 11  # its radius, in hundredths of the car's length


class Hill:
    """The hill's height is sin(3x). See `Scenery`."""

    def __init__(self, rect: QRectF) -> None:
        self.rect = rect
        self.length = min(rect.width() / 6.5, rect.height() * 0.4)  # of the car
        self.left = rect.left() + self.length * 0.7
        self.pitch = (rect.width() - self.length * 1.7) / (GOAL - WALL)
        headroom = self.length * 0.85
        depth = self.length * 0.2  # of the ground under the valley
        self.rise = min(rect.height() - headroom - depth, rect.width() * 0.36)
        self.top = rect.center().y() - (self.rise + depth - headroom) / 2
        self.bottom = self.top + self.rise + depth

    def road(self, x: float) -> QPointF:
        """Where the road is at a position."""
        return QPointF(self.left + (x - WALL) * self.pitch, self.top + self.rise * (1 - math.sin(3 * x)) / 2)

    def _slope(self, x: float) -> float:
        """In radians, clockwise."""
        return math.atan(-1.5 * self.rise * math.cos(3 * x) / self.pitch)

    def _above(self, x: float, lengths: float) -> QPointF:
        slope = self._slope(x)
        return self.road(x) + QPointF(math.sin(slope), -math.cos(slope)) * self.length * lengths

    def body_centre(self, point: Point) -> QPointF:
        return self._above(point[0], 0.28)

    def reward_point(self, point: Point) -> QPointF:
        return self._above(min(point[0], GOAL - self.length * 0.5 / self.pitch), 0.88)

    def paint_ground(self, painter: QPainter) -> None:
        first, last = (WALL + (edge - self.left) / self.pitch for edge in (self.rect.left(), self.rect.right()))
        road = [self.road(x) for x in np.linspace(first, last, 72).tolist()]
        corners = [QPointF(self.rect.right(), self.bottom), QPointF(self.rect.left(), self.bottom)]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # the road covers its edge
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(_GRASS, 70))
        painter.drawPolygon(QPolygonF(road + corners))
        painter.restore()
        self._paint_wall(painter)
        self._paint_flag(painter)
        painter.setPen(draw.pen(_GRASS, max(1.5, self.length / 20)))
        painter.drawLines(list(map(QLineF, road, road[1:])))

    def _paint_wall(self, painter: QPainter) -> None:
        """It stands where the back of the car is, at the lowest position."""
        painter.save()
        painter.translate(self.road(WALL))
        painter.rotate(math.degrees(self._slope(WALL)))
        painter.scale(self.length / 100, self.length / 100)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(theme.current().wall))
        painter.drawRoundedRect(QRectF(-65, -46, 14, 52), 3, 3)
        painter.restore()

    def _paint_flag(self, painter: QPainter) -> None:
        painter.save()
        painter.translate(self.road(GOAL))
        painter.scale(self.length / 100, self.length / 100)
        cloth = QPainterPath(QPointF(0, -82))
        cloth.cubicTo(16, -88, 28, -72, 46, -78)
        cloth.lineTo(46, -52)
        cloth.cubicTo(28, -46, 16, -62, 0, -56)
        painter.fillPath(cloth, colour(_FLAG))
        painter.setPen(draw.pen(theme.current().ink, 4))
        painter.drawLine(QLineF(0, 0, 0, -82))
        painter.restore()

    def paint_body(self, painter: QPainter, pose: Pose) -> None:
        x = pose.point[0]
        colours = theme.current()
        painter.save()
        painter.translate(self.road(x))
        painter.rotate(math.degrees(self._slope(x)))
        painter.scale(self.length / 100, self.length / 100)
        _paint_car(painter, turn=math.degrees(x * self.pitch / (self.length * _WHEEL / 100)))
        if pose.direction and not pose.has_ended:
            paint_force(painter, QPointF(56 * pose.direction, -30), 52 * pose.direction, colours.roles["policy"])
        if pose.pushed:
            paint_force(painter, QPointF(-100 * pose.pushed, -52), 52 * pose.pushed, colours.danger)
        painter.restore()


def _paint_car(painter: QPainter, turn: float) -> None:
    """From the side, 100 long, standing on the origin."""
    body = QPainterPath(QPointF(-46, -13))
    body.quadTo(-51, -13, -50, -22)
    body.cubicTo(-48, -44, -34, -57, -10, -57)
    body.cubicTo(10, -57, 19, -48, 26, -37)
    body.cubicTo(42, -35, 50, -31, 50, -20)
    body.quadTo(50, -13, 45, -13)
    body.closeSubpath()
    painter.setPen(draw.pen(OUTLINE, 2.6))
    painter.setBrush(colour(BODY))
    painter.drawPath(body)
    glass = QPainterPath(QPointF(-37, -36))
    glass.cubicTo(-32, -47, -22, -51, -10, -51)
    glass.cubicTo(4, -51, 12, -45, 18, -36)
    glass.closeSubpath()
    painter.setPen(draw.pen(OUTLINE, 2))
    painter.setBrush(colour(_GLASS))
    painter.drawPath(glass)
    painter.drawLine(QLineF(-10, -51, -10, -36))
    draw.disc(painter, QPointF(43, -26), 3.4, colour("#ffffff"), draw.pen(OUTLINE, 1.4))
    for x in (-28, 28):
        paint_wheel(painter, QPointF(x, -_WHEEL - 2), _WHEEL, turn)
