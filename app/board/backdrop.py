"""Keeps what does not move on a board as a picture, so that a frame of an animation costs little."""

from collections.abc import Callable
from dataclasses import fields

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPixmap

from app.board.painter import LayeredFigure, figure_of, paint_board
from app.board.scene import Scene
from app.style import theme
from engine.i18n import language


class Backdrop:
    """Paints like `paint_board`, but only the agent again while the rest of the scene stays the same."""

    def __init__(self) -> None:
        self._picture = QPixmap()
        self._scene: Scene | None = None
        self._look: object = None

    def paint(self, painter: QPainter, visible: QRectF, scene: Scene, area: QRectF) -> None:
        """Paint a scene into a widget whose rectangle is `visible`."""
        figure = figure_of(scene.world)
        if isinstance(figure, LayeredFigure):
            self.keep(painter, visible, scene, area, lambda still: figure.paint_still(still, area, visible, scene))
            figure.paint_agent(painter, area, scene)
        else:
            self.keep(painter, visible, scene, (area, scene.glide), lambda on: paint_board(on, visible, scene, area))

    def keep(
        self, painter: QPainter, visible: QRectF, scene: Scene, key: object, paint: Callable[[QPainter], None]
    ) -> None:
        """Show what `paint` paints. It is called again once the key has changed, or the scene but for its glide."""
        ratio = painter.device().devicePixelRatioF()
        look = (visible, key, ratio, theme.current(), theme.em(), language())
        if look != self._look or not _same_but_for_glide(scene, self._scene):
            self._look = look
            self._scene = scene
            self._redraw(visible, ratio, paint)
        painter.drawPixmap(QPointF(), self._picture)

    def _redraw(self, visible: QRectF, ratio: float, paint: Callable[[QPainter], None]) -> None:
        size = (visible.size() * ratio).toSize()
        if self._picture.size() != size:
            self._picture = QPixmap(size)
        self._picture.setDevicePixelRatio(ratio)
        self._picture.fill(theme.colour(theme.current().paper))
        with QPainter(self._picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(painter)


def _same_but_for_glide(one: Scene, other: Scene | None) -> bool:
    names = (field.name for field in fields(Scene) if field.name != "glide")
    return other is not None and all(getattr(one, name) is getattr(other, name) for name in names)
