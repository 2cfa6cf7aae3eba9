"""The picture of a grid world."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.board.grid_geometry import GridGeometry
from app.board.grid_painting import GridPainting
from app.board.scene import Scene


class GridFigure(GridGeometry):
    """A grid's geometry, which can also paint a scene."""

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint the visible part of a scene."""
        GridPainting(self, painter, area, visible, scene).paint()
