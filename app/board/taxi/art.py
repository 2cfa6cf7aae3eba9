"""The taxi, its passenger, the stands and the flag, as vectors. Each is drawn about a point, at a size in pixels."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from app.board import draw
from app.style import theme
from app.style.theme import colour
from engine.worlds.taxi import STANDS

_OUTLINE = "#14181d"
_WHITE = "#ffffff"
_YELLOW = "#ffd426"
_GLASS = "#d8f0ff"
_COAT = "#b03fd0"
_SKIN = "#f2c29b"
_STAND_COLOURS = (("#c62828", _WHITE), ("#1b7a34", _WHITE), (_YELLOW, _OUTLINE), ("#1a5fb4", _WHITE))  # and letters'


@contextmanager
def _hundredths(painter: QPainter, centre: QPointF, size: float, mirrored: bool = False) -> Iterator[None]:
    """Paint about a point, in hundredths of a size."""
    painter.save()
    painter.translate(centre)
    painter.scale((-size if mirrored else size) / 100, size / 100)
    yield
    painter.restore()


def paint_taxi(painter: QPainter, centre: QPointF, length: float, westward: bool, occupied: bool) -> None:
    """The taxi from the side. It is 0.7 of its length high."""
    body = QPainterPath(QPointF(-48, 22))
    body.lineTo(-48, 5)
    body.quadTo(-48, -3, -36, -4)
    body.lineTo(-27, -23)
    body.quadTo(-25, -26, -20, -26)
    body.lineTo(12, -26)
    body.quadTo(16, -26, 19, -22)
    body.lineTo(30, -4)
    body.quadTo(48, -1, 48, 9)
    body.lineTo(48, 22)
    body.closeSubpath()
    with _hundredths(painter, centre, length, mirrored=westward):
        painter.setPen(draw.pen(_OUTLINE, 3))
        painter.setBrush(colour(_WHITE))
        painter.drawRoundedRect(QRectF(-14, -34, 20, 9), 2, 2)
        painter.setBrush(colour(_YELLOW))
        painter.drawPath(body)
        painter.setPen(draw.pen(_OUTLINE, 2))
        painter.setBrush(colour(_GLASS))
        painter.drawPath(draw.outline((-30, -3), (-22, -21), (-6, -21), (-6, -3)))
        painter.drawPath(draw.outline((-1, -3), (-1, -21), (13, -21), (24, -3)))
        if occupied:
            painter.setBrush(colour(_COAT))
            painter.drawChord(QRectF(-28, -8, 24, 20), 0, 180 * 16)
            draw.disc(painter, QPointF(-16, -14), 8, colour(_SKIN), draw.pen(_OUTLINE, 2))
        for square in range(10):
            painter.fillRect(QRectF(-27 + 5 * square, 4 + 5 * (square % 2), 5, 5), colour(_OUTLINE))
        draw.disc(painter, QPointF(42, 8), 3.5, colour(_WHITE), draw.pen(_OUTLINE, 1.5))
        for x in (-29, 29):
            draw.disc(painter, QPointF(x, 23), 11, colour(_OUTLINE), draw.pen("#8793a1", 1.5))
            draw.disc(painter, QPointF(x, 23), 4.5, colour(_GLASS))


def paint_passenger(painter: QPainter, centre: QPointF, height: float) -> None:
    """The passenger, hailing the taxi."""
    with _hundredths(painter, centre, height):
        painter.setPen(draw.pen(theme.current().ink, 11))
        for x in (-8, 8):
            painter.drawLine(QPointF(x, 15), QPointF(x, 44))
        painter.setPen(draw.pen(_COAT, 11))
        painter.drawLine(QPointF(-12, -10), QPointF(-24, 12))
        painter.drawLine(QPointF(12, -10), QPointF(32, -32))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(_COAT))
        painter.drawRoundedRect(QRectF(-16, -17, 32, 40), 9, 9)
        draw.disc(painter, QPointF(0, -33), 15, colour(_SKIN), draw.pen(_OUTLINE, 4))


def paint_flag(painter: QPainter, centre: QPointF, height: float) -> None:
    """The chequered flag that marks the destination."""
    ink = theme.current().ink
    with _hundredths(painter, centre, height):
        painter.setPen(draw.pen(ink, 7))
        painter.drawLine(QPointF(-32, -44), QPointF(-32, 46))
        painter.setPen(draw.pen(ink, 4))
        painter.setBrush(colour(_WHITE))
        painter.drawRect(QRectF(-32, -44, 68, 51))
        for row in range(3):
            for column in range(row % 2, 4, 2):
                painter.fillRect(QRectF(-32 + 17 * column, -44 + 17 * row, 17, 17), colour(_OUTLINE))


def paint_stand(painter: QPainter, centre: QPointF, size: float, stand: int) -> None:
    """A stand's sign: its letter on its colour."""
    fill, letter = _STAND_COLOURS[stand]
    draw.disc(painter, centre, size / 2, colour(fill))
    draw.text(painter, centre.x(), centre.y(), STANDS[stand], size * 0.68, letter, bold=True)


def paint_boarding(painter: QPainter, centre: QPointF, height: float, gets_in: bool, shade: str) -> None:
    """The sign of pick up or drop off: a person with a plus or a minus, since an arrow would mean a move."""
    with _hundredths(painter, centre, height):
        draw.disc(painter, QPointF(-22, -24), 21, colour(shade))
        painter.drawChord(QRectF(-56, 2, 68, 86), 0, 180 * 16)
        painter.setPen(draw.pen(shade, 13))
        painter.drawLine(QPointF(16, -14), QPointF(54, -14))
        if gets_in:
            painter.drawLine(QPointF(35, -33), QPointF(35, 5))
