"""The drawings in resources/art. Each has a body on a square of 100, and the animals have several faces."""

import functools
import math

from PySide6.QtCore import QByteArray, QPointF, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from app.board.draw import is_raster
from engine.resources import ROOT


@functools.cache
def _source(name: str) -> QByteArray:
    return QByteArray((ROOT / "art" / f"{name}.svg").read_bytes())


def draw(
    painter: QPainter, name: str, centre: QPointF, size: float, face: str = "", lean: float = 0, mirrored: bool = False
) -> None:
    """Draw as vectors, so that it is sharp at any size and in any file. `lean` is in degrees."""
    drawing = QSvgRenderer(_source(name))  # one of its own, since an export may be drawing on another thread
    painter.save()
    painter.translate(centre)
    painter.rotate(lean)
    painter.scale(size / (-100 if mirrored else 100), size / 100)
    painter.translate(-50, -50)
    for part in filter(None, ("body", face)):
        drawing.render(painter, part, drawing.boundsOnElement(part))
    painter.restore()


def stamp(painter: QPainter, name: str, centre: QPointF, size: float) -> None:
    """Like `draw`, for one of many copies: on a screen it is drawn once and stamped."""
    if is_raster(painter):
        box = QRectF(centre.x() - size / 2, centre.y() - size / 2, size, size)
        pixels = math.ceil(painter.deviceTransform().mapRect(box).width())
        painter.drawImage(box, _cached_picture(name, pixels))
    else:
        draw(painter, name, centre, size)


@functools.lru_cache(maxsize=4)
def _cached_picture(name: str, side: int) -> QImage:
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw(painter, name, QPointF(side / 2, side / 2), side)
    return image
