"""The cart and pole as they would look, with the limits at which an episode ends."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.continuous.scenery import BODY, HUB, OUTLINE, Pose, paint_force, paint_wheel
from app.style import theme
from app.style.theme import colour
from engine.core.motion import Point
from engine.i18n import number
from engine.worlds.cart_pole import MAX_ANGLE, MAX_DISTANCE, CartPoleWorld

_WOOD = "#c98a4b"
_FALLEN = "#e0452f"
_WHEEL = 10  # its radius, in hundredths of the cart's width
_PIVOT = 44  # its height, likewise
_POLE_WIDTH = 0.135  # with its outline, as a share of the cart's


class Track:
    """The angle is true, but the pole is drawn as long as there is room for. See `Scenery`."""

    def __init__(self, world: CartPoleWorld, rect: QRectF, size: float, has_words: bool) -> None:
        self.rect = rect
        self.size = size
        self.has_words = has_words
        height = min(rect.height(), rect.width() * 0.8)
        self.width = min(rect.width() / 5, height * 0.42)  # of the cart
        self.pitch = (rect.width() - self.width * 1.3) / (2 * MAX_DISTANCE)
        self.rail = rect.center().y() + height / 2 - size * 0.5
        room = height - size * 1.1 - self.width * (_PIVOT / 100 + _POLE_WIDTH / 2)  # its tip is round
        self.pole = room * min(1.0, math.sqrt(world.file.cart_pole.length))

    def _foot(self, x: float) -> QPointF:
        return QPointF(self.rect.center().x() + x * self.pitch, self.rail)

    def _along_pole(self, x: float, angle: float, share: float) -> QPointF:
        pivot = self._foot(x) - QPointF(0, self.width * _PIVOT / 100)
        return pivot + QPointF(math.sin(angle), -math.cos(angle)) * self.pole * share

    def body_centre(self, point: Point) -> QPointF:
        return self._along_pole(point[0], point[2], 0.5)

    def reward_point(self, point: Point) -> QPointF:
        inward = -1 if point[0] > MAX_DISTANCE / 2 else 1
        return self._along_pole(point[0], inward * MAX_ANGLE, 0.4) + QPointF(inward * self.size * 1.9, 0)

    def paint_ground(self, painter: QPainter) -> None:
        colours = theme.current()
        thickness = max(1.5, self.width / 22)
        y = self.rail + thickness / 2
        painter.setPen(draw.pen(colours.wall, thickness))
        painter.drawLine(QLineF(self.rect.left() + thickness, y, self.rect.right() - thickness, y))
        painter.drawLine(QLineF(self.rect.center().x(), y, self.rect.center().x(), y + self.size * 0.35))
        for side in (-1, 1):
            x = self._foot(side * MAX_DISTANCE).x() + side * self.width * 0.56  # which the cart's side then touches
            stop = QRectF(x - self.width * 0.05, self.rail - self.width * 0.4, self.width * 0.1, self.width * 0.4)
            painter.fillRect(stop, colour(colours.danger))
            if self.has_words:
                label = number(side * MAX_DISTANCE)
                edge = x + side * self.width * 0.05
                draw.text(
                    painter, edge, stop.top() - self.size * 0.8, label, self.size, colours.danger, align=(side + 1) / 2
                )

    def paint_body(self, painter: QPainter, pose: Pose) -> None:
        colours = theme.current()
        x, _, angle, _ = pose.point
        self._paint_limits(painter, x)
        has_fallen = pose.has_ended and abs(angle) > MAX_ANGLE
        pole = QLineF(self._along_pole(x, angle, 0), self._along_pole(x, angle, 1))
        for shade, width in ((OUTLINE, _POLE_WIDTH), (_FALLEN if has_fallen else _WOOD, 0.095)):
            painter.setPen(draw.pen(shade, self.width * width))
            painter.drawLine(pole)
        painter.save()
        painter.translate(self._foot(x))
        painter.scale(self.width / 100, self.width / 100)
        painter.setPen(draw.pen(OUTLINE, 2.4))
        painter.setBrush(colour(BODY))
        painter.drawRoundedRect(QRectF(-50, -_PIVOT, 100, 31), 7, 7)
        draw.disc(painter, QPointF(0, -_PIVOT), 8, colour(HUB), draw.pen(OUTLINE, 2.4))
        turn = math.degrees(x * self.pitch / (self.width * _WHEEL / 100))
        for wheel in (-30, 30):
            paint_wheel(painter, QPointF(wheel, -_WHEEL - 1), _WHEEL, turn)
        if pose.direction and not pose.has_ended:
            paint_force(painter, QPointF(55 * pose.direction, -28), 50 * pose.direction, colours.roles["policy"])
        painter.restore()
        if pose.pushed:
            length = pose.pushed * self.width * 0.6
            paint_force(painter, self._along_pole(x, angle, 0.68) - QPointF(length * 1.15, 0), length, colours.danger)

    def _paint_limits(self, painter: QPainter, x: float) -> None:
        """The wedge within which the pole has to stay."""
        colours = theme.current()
        pivot = self._along_pole(x, 0, 0)
        degrees = math.degrees(MAX_ANGLE)
        circle = QRectF(pivot.x() - self.pole, pivot.y() - self.pole, 2 * self.pole, 2 * self.pole)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(colours.line, 45))
        painter.drawPie(circle, round((90 - degrees) * 16), round(2 * degrees * 16))
        dashed = draw.flat_pen(colours.danger, max(1.0, self.size / 11))
        dashed.setStyle(Qt.PenStyle.DashLine)
        painter.setPen(dashed)
        for side in (-1, 1):
            painter.drawLine(QLineF(pivot, self._along_pole(x, side * MAX_ANGLE, 1)))
        if self.has_words:
            inward = -1 if x > MAX_DISTANCE / 2 else 1
            at = self._along_pole(x, inward * MAX_ANGLE, 1) + QPointF(inward * self.size * 0.6, self.size * 0.4)
            draw.text(painter, at.x(), at.y(), f"{degrees:.0f}°", self.size, colours.danger, align=(1 - inward) / 2)
