"""A page's subject as two compressed SVG drawings: one for a wide screen, and one for a phone held upright."""

import base64
import gzip
from functools import partial
from typing import TypedDict

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.drawing import Paint
from app.board.formula import Formula
from app.board.grids.figure import GridFigure
from app.board.pages.boards import aspect_of, scene_of
from app.board.pages.frame import unbroken
from app.board.pages.maths import formulas_in
from app.board.pages.painter import PAINTERS, paint_subject
from app.board.pages.words import paint_emblem
from app.board.painter import figure_of
from app.export import formats
from engine.core.schemas import Text
from engine.explain.weight_list import has_weights
from engine.formula.tex import unmarked
from engine.lessons.page import Page
from engine.lessons.subjects.registry import board_of

_WIDE_SIZE = QSizeF(1100, 540)
_BESIDE_CHOICES_SIZE = QSizeF(780, 540)
_TALL_SIZE = QSizeF(520, 700)  # on a phone, the least type is then 13 pixels
_TALL_SIZES = {
    "cycle": QSizeF(560, 840),
    "rules": QSizeF(660, 640),
    "code": QSizeF(580, 900),
    "equation": QSizeF(600, 1150),
    "backup": QSizeF(560, 780),
    "table": QSizeF(560, 780),
    "curve": QSizeF(520, 620),
    "comparison": QSizeF(580, 680),
    "estimates": QSizeF(650, 780),
    "games": QSizeF(520, 860),
    "seeds": QSizeF(520, 860),
}
_TALL_WITH_WEIGHTS = QSizeF(520, 940)  # an update's board, its weights and its sum
_ONE_BOARD = ("board", "update", "ask")
_SUM_HEIGHT = 150
_CELL_WITH_Q = 116  # the least side of a grid's cell that has room for the value of each action
_GRID_MARGIN = 44
_MOST_GROWTH = 1.3  # of a picture, for its cells to have that room; its type shrinks as much on the screen
_TEXT_PIXELS = 100
_EMBLEM_SIZE = QSizeF(650, 100)


class Picture(TypedDict):
    """Each drawing is SVG, then gzip, then base64. The browser unpacks only the one on show."""

    wide: str
    tall: str


class InlineFormula(TypedDict):
    """Mathematics among words. Its lengths are in units of their type size."""

    svg: str
    text: str  # for a screen reader, and the list of pages
    width: float
    depth: float  # below the baseline


class Pictures:
    """Paints the pictures of one web page, and notes the characters that its fonts must have."""

    def __init__(self) -> None:
        self.characters: set[str] = set()
        self.formulas: dict[str, InlineFormula] = {}  # by what stands between a text's marks

    def text(self, page: Page, text: Text) -> str:
        """One of a page's texts, with its numbers and its marked mathematics, which joins `formulas`."""
        marked = unbroken(page.marked(text))
        for span, formula in formulas_in(marked, _TEXT_PIXELS).items():
            drawing = formats.svg(QSizeF(formula.width, formula.height), partial(_paint_formula, formula))
            self.formulas[span] = InlineFormula(
                svg=drawing.decode(),
                text=unmarked(span),
                width=formula.width / _TEXT_PIXELS,
                depth=(formula.height - formula.baseline) / _TEXT_PIXELS,
            )
        return marked

    def of(self, page: Page, *, beside_choices: bool = False) -> Picture:
        """A page's subject, without its caption."""
        wide = _BESIDE_CHOICES_SIZE if beside_choices else _WIDE_SIZE
        return Picture(wide=self._subject(page, wide), tall=self._subject(page, _tall_size(page)))

    def emblem(self) -> Picture:
        """What stands above a title."""
        packed = self._packed(_EMBLEM_SIZE, paint_emblem)
        return Picture(wide=packed, tall=packed)

    def _subject(self, page: Page, size: QSizeF) -> str:
        size = _with_room_for_q(page, size)
        return self._packed(size, partial(paint_subject, page=page, least=size))

    def _packed(self, size: QSizeF, paint: Paint) -> str:
        drawing = formats.svg(size, paint)
        self.characters.update(drawing.decode())
        draw.release_gil()
        return base64.b64encode(gzip.compress(drawing, mtime=0)).decode()


def _paint_formula(formula: Formula, painter: QPainter, rect: QRectF) -> None:
    formula.paint(painter, rect.topLeft())


def _tall_size(page: Page) -> QSizeF:
    """A board alone is as high as its world's shape needs, so that what follows it stays in sight."""
    board = board_of(page.subject)
    if board is None or page.show not in _ONE_BOARD:
        return _TALL_SIZES.get(page.show, _TALL_SIZE)
    if page.show == "update" and has_weights(board.moment.snapshot):
        return _TALL_WITH_WEIGHTS
    width = _TALL_SIZE.width()
    height = min(width, width / aspect_of(board.moment.snapshot.world)) + 60
    return QSizeF(width, round(height) + _sum_height(page))


def _with_room_for_q(page: Page, size: QSizeF) -> QSizeF:
    """A slightly larger size, if that lets a grid show each action's value and not only the best."""
    board = board_of(page.subject)
    if board is None or page.show not in _ONE_BOARD or not scene_of(board).by_action:
        return size
    figure = figure_of(board.moment.snapshot.world)
    if not isinstance(figure, GridFigure):
        return size
    needed = QSizeF(figure.columns, figure.rows) * _CELL_WITH_Q + QSizeF(_GRID_MARGIN, _GRID_MARGIN + _sum_height(page))
    if needed.boundedTo(size * _MOST_GROWTH) != needed:
        return size
    return size.expandedTo(needed)


def _sum_height(page: Page) -> int:
    if PAINTERS[page.show].has_sum(page):
        return _SUM_HEIGHT
    return 0
