"""Where a page's numbers were painted, so that a click on one can be told what it is."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPaintDevice, QPainter, QTransform

from app.board.scene import Scene
from engine.formula.terms import Line, Term


class PaintedBoard(NamedTuple):
    """A board, in its page's own coordinates."""

    rect: QRectF
    to_page: QTransform  # from those of what it was painted on
    scene: Scene
    run: int | None  # which of the page's runs it shows, if it has several


class SpottingPainter(QPainter):
    """A painter that is told where the boards and the terms of a sum are."""

    def __init__(self, device: QPaintDevice) -> None:
        super().__init__(device)
        self.boards: list[PaintedBoard] = []
        self.terms: list[tuple[Term, QRectF]] = []


def note_board(painter: QPainter, rect: QRectF, scene: Scene, run: int | None = None) -> None:
    """Tell a `SpottingPainter` of a board. Any other painter is left alone."""
    if isinstance(painter, SpottingPainter):
        painter.boards.append(PaintedBoard(QRectF(rect), painter.transform().inverted()[0], scene, run))


def note_terms(painter: QPainter, terms: Line, rects: Sequence[QRectF]) -> None:
    """Tell a `SpottingPainter` of a sum's terms."""
    if isinstance(painter, SpottingPainter):
        painter.terms += zip(terms, map(painter.transform().mapRect, rects), strict=True)
