"""The icons, from the Lucide set. Each is a file in resources/icons, which holds only those that are used."""

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from app.style import theme
from app.style.caching import cached_by_thread
from engine.resources import ROOT

FOLDER = ROOT / "icons"
_PIXMAP_SIDE = 96  # enough for the largest type on a dense screen


@cached_by_thread(256)
def _renderer(name: str, shade: str) -> QSvgRenderer:
    drawing = (FOLDER / f"{name}.svg").read_bytes()
    return QSvgRenderer(QByteArray(drawing.replace(b"currentColor", shade.encode())))


def paint_icon(painter: QPainter, square: QRectF, name: str, shade: str | None = None) -> None:
    """Paint an icon in a `#rrggbb`, by default the theme's ink."""
    _renderer(name, shade or theme.current().ink).render(painter, square)


def icon(name: str, shade: str | None = None) -> QIcon:
    """An icon in a `#rrggbb`, by default the theme's ink. Ask again when the theme changes."""
    pixmap = QPixmap(_PIXMAP_SIDE, _PIXMAP_SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_icon(painter, QRectF(pixmap.rect()), name, shade)
    return QIcon(pixmap)
