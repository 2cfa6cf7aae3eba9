"""The agent: a small robot that looks where it is going, and shows what it thinks of its last step."""

from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from app.board import draw
from app.style import theme
from app.style.theme import colour

MIN_RADIUS = 8  # pixels; a smaller agent is a dot
_HEAD = QRectF(-0.96, -0.8, 1.92, 1.56)  # in radii
_SHELL = "#ffc824"
_SHADOW = "#eda100"
_DARK = "#232a3d"
_ANTENNA = "#ff6b4a"


class Mood(Enum):
    """What the robot's face shows."""

    CALM = auto()
    HAPPY = auto()  # at a reward or a goal
    BUMPED = auto()  # against a wall
    HURT = auto()  # by a fall or a penalty


class Pose(NamedTuple):
    """Where the robot is, and how it looks. It stays within about `radius` of its centre, but for its antenna."""

    centre: QPointF
    radius: float
    gaze: tuple[float, float] = (0, 0)  # across and down, each from −1 to 1
    mood: Mood = Mood.CALM
    tilt: float = 0  # degrees, clockwise
    scale: float = 1  # for as long as it falls or bounces
    waiting: bool = False  # it is only an outline, which marks where the next episode starts


def paint_robot(painter: QPainter, pose: Pose) -> None:
    """Paint the robot, or a dot where there is no room for a face."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if pose.radius < MIN_RADIUS:
        draw.agent(painter, pose.centre, pose.radius * pose.scale, pose.waiting)
    else:
        painter.translate(pose.centre)
        painter.rotate(pose.tilt)
        painter.scale(pose.radius * pose.scale, pose.radius * pose.scale)
        if pose.waiting:
            _paint_outline(painter)
        else:
            _paint_body(painter)
            _paint_face(painter, pose)
    painter.restore()


def _paint_outline(painter: QPainter) -> None:
    colours = theme.current()
    painter.setPen(draw.pen(colours.faint, 0.07, dashed=True))
    painter.setBrush(colour(colours.paper))
    painter.drawRoundedRect(_HEAD, 0.58, 0.58)
    for side in (-1, 1):
        draw.disc(painter, QPointF(side * 0.33, -0.13), 0.13, colour(colours.line))


def _paint_body(painter: QPainter) -> None:
    outline = draw.pen(_DARK, 0.085)
    painter.setPen(outline)
    painter.drawLine(QPointF(0.45, -0.7), QPointF(0.68, -1.05))
    painter.setBrush(colour(_ANTENNA))
    painter.drawEllipse(QPointF(0.72, -1.1), 0.18, 0.18)
    painter.setBrush(colour(_SHADOW))
    for left in (-0.7, 0.22):
        painter.drawRoundedRect(QRectF(left, 0.55, 0.48, 0.44), 0.17, 0.17)
    painter.setBrush(colour(_SHELL))
    painter.drawRoundedRect(_HEAD, 0.58, 0.58)


def _paint_face(painter: QPainter, pose: Pose) -> None:
    across, down = pose.gaze
    painter.translate(across * 0.1, down * 0.1)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(_DARK))
    painter.drawRoundedRect(QRectF(-0.74, -0.56, 1.48, 0.86), 0.38, 0.38)
    painter.strokePath(_mouth(pose.mood), draw.pen(_DARK, 0.09))
    for side in (-1, 1):
        with draw.origin_at(painter, QPointF(side * 0.33, -0.13)):
            if pose.mood == Mood.CALM:
                draw.disc(painter, QPointF(), 0.27, colour("#ffffff"))
                draw.disc(painter, QPointF(across * 0.12, down * 0.12), 0.135, colour(_DARK))
            else:
                painter.strokePath(_shut_eye(pose.mood, side), draw.pen("#ffffff", 0.12))


def _shut_eye(mood: Mood, side: int) -> QPainterPath:
    if mood == Mood.HAPPY:
        path = QPainterPath(QPointF(-0.19, 0.1))
        path.quadTo(0, -0.32, 0.19, 0.1)
    elif mood == Mood.BUMPED:
        path = draw.outline((side * 0.16, -0.17), (side * -0.14, 0), (side * 0.16, 0.17), closed=False)
    else:
        path = draw.outline((-0.15, -0.15), (0.15, 0.15), closed=False)
        path.moveTo(0.15, -0.15)
        path.lineTo(-0.15, 0.15)
    return path


def _mouth(mood: Mood) -> QPainterPath:
    half_width = 0.3 if mood == Mood.HAPPY else 0.17
    corners, middle = {
        Mood.CALM: (0.46, 0.58),
        Mood.HAPPY: (0.42, 0.72),
        Mood.BUMPED: (0.5, 0.5),
        Mood.HURT: (0.56, 0.38),
    }[mood]
    path = QPainterPath(QPointF(-half_width, corners))
    path.quadTo(0, middle, half_width, corners)
    return path
