"""Where a page's numbers were painted, so that a click on one can be told what it is."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPaintDevice, QPainter, QTransform

from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.grids.cells import Cells, Detail
from app.board.grids.figure import GridFigure
from app.board.painter import figure_of, item_at
from app.board.scene import BoardItem, Scene
from app.style import theme
from engine.formula.terms import Line, Term


class PaintedBoard(NamedTuple):
    """A board, in its page's own coordinates."""

    rect: QRectF
    to_page: QTransform  # from those of what it was painted on
    scene: Scene
    run: int | None  # which of the page's runs it shows, if it has several
    type_pixels: int  # which its layout depends on

    def item_at(self, point: QPointF) -> BoardItem | None:
        """What the number at a point is of. In a cell too small for a number for each action, it is the state's."""
        point = self.to_page.map(point)
        if not self.rect.contains(point):
            return None
        with theme.painting_in(theme.current(), self.type_pixels):
            item = item_at(self.scene, self.rect, point)
            if item is None or self._has_number_for_each_action():
                return item
        return item._replace(action=None)

    def _has_number_for_each_action(self) -> bool:
        scene = self.scene
        figure = figure_of(scene.world)
        if isinstance(figure, GridFigure):
            return figure.cells(self.rect, scene).detail == Detail.ACTIONS
        if isinstance(figure, CatAndMouseFigure):
            frame = figure.frame(self.rect)
            cells = Cells(scene, scene.world.actions, frame.width() / figure.columns, frame.height() / figure.rows)
            return cells.detail == Detail.ACTIONS
        return scene.by_action


class SpottingPainter(QPainter):
    """A painter that is told where the boards and the terms of a sum are."""

    def __init__(self, device: QPaintDevice) -> None:
        super().__init__(device)
        self.boards: list[PaintedBoard] = []
        self.terms: list[tuple[Term, QRectF]] = []


def note_board(painter: QPainter, rect: QRectF, scene: Scene, run: int | None = None) -> None:
    """Tell a `SpottingPainter` of a board. Any other painter is left alone."""
    if isinstance(painter, SpottingPainter):
        painter.boards.append(PaintedBoard(QRectF(rect), painter.transform().inverted()[0], scene, run, theme.em()))


def note_terms(painter: QPainter, terms: Line, rects: Sequence[QRectF]) -> None:
    """Tell a `SpottingPainter` of a sum's terms."""
    if isinstance(painter, SpottingPainter):
        painter.terms += zip(terms, map(painter.transform().mapRect, rects), strict=True)
