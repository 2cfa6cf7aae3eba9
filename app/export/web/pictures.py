"""A page's subject as two compressed SVG drawings: one for a wide screen, and one for a phone held upright."""

import base64
import gzip
from functools import partial
from typing import TypedDict

from PySide6.QtCore import QSizeF

from app.board import draw
from app.board.pages.boards import aspect_of
from app.board.pages.painter import PAINTERS, paint_subject
from app.export import formats
from engine.lessons.page import Page
from engine.lessons.subjects.registry import board_of

WIDE_SIZE = QSizeF(1100, 540)
_TALL_SIZE = QSizeF(520, 700)  # on a phone, the least type is then 13 pixels
_TALL_SIZES = {
    "loop": QSizeF(820, 640),
    "cycle": QSizeF(560, 840),
    "rules": QSizeF(660, 640),
    "code": QSizeF(580, 900),
    "equation": QSizeF(600, 1150),
    "backup": QSizeF(560, 780),
    "table": QSizeF(560, 780),
    "games": QSizeF(520, 860),
}
_ONE_BOARD = ("board", "update", "ask")
_SUM_HEIGHT = 150


class Picture(TypedDict):
    """Each drawing is SVG, then gzip, then base64. The browser unpacks only the one on show."""

    wide: str
    tall: str


class Pictures:
    """Paints the pictures of one web page, and notes the characters that its fonts must have."""

    def __init__(self) -> None:
        self.characters: set[str] = set()

    def of(self, page: Page) -> Picture:
        """A page's subject, without its caption."""
        return Picture(wide=self._packed(page, WIDE_SIZE), tall=self._packed(page, _tall_size(page)))

    def _packed(self, page: Page, size: QSizeF) -> str:
        drawing = formats.svg(size, partial(paint_subject, page=page, least=size))
        self.characters.update(drawing.decode())
        draw.release_gil()
        return base64.b64encode(gzip.compress(drawing, mtime=0)).decode()


def _tall_size(page: Page) -> QSizeF:
    """A board alone is as high as its world's shape needs, so that what follows it stays in sight."""
    board = board_of(page.subject)
    if board is None or page.show not in _ONE_BOARD:
        return _TALL_SIZES.get(page.show, _TALL_SIZE)
    width = _TALL_SIZE.width()
    height = min(width, width / aspect_of(board.moment.snapshot.world)) + 60
    if PAINTERS[page.show].has_sum(page):
        height += _SUM_HEIGHT
    return QSizeF(width, round(height))
