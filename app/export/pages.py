"""Blocks of rich text and drawings, set one under the other on A4 pages."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QAbstractTextDocumentLayout, QPainter, QPalette, QTextDocument

from app.board import draw
from app.board.drawing import Drawing
from app.board.formula import CENTRE, LEFT, typeset
from app.export import formats
from app.style import theme
from engine.formula.terms import Line

A4 = QSizeF(210, 297) * (formats.DOTS_PER_INCH / 25.4)
BODY = QRectF(QPointF(), A4).adjusted(60, 52, -60, -68)
TYPE_SIZE = 13
GAP = 10


def text_block(html: str, *, shrink_wrap: bool = False) -> Drawing:
    """A block of rich text, as wide as the page or, with `shrink_wrap`, only as wide as it needs."""
    document = QTextDocument()
    document.setDefaultFont(theme.font(TYPE_SIZE))
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml(html)
    document.setTextWidth(-1 if shrink_wrap else BODY.width())

    def paint(painter: QPainter, rect: QRectF) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, theme.colour(theme.current().ink))
        painter.save()
        painter.translate(rect.topLeft())
        document.documentLayout().draw(painter, context)
        painter.restore()

    return Drawing(document.size(), paint)


def formula_block(terms: Line, pixels: int, *, indent: float = 0, centred: bool = False) -> Drawing:
    """A formula as wide as the page, on as many lines as it needs."""
    formula = typeset(terms, pixels, BODY.width() - indent)
    align = CENTRE if centred else LEFT

    def paint(painter: QPainter, rect: QRectF) -> None:
        formula.paint(painter, formula.origin_in(rect.adjusted(indent, 0, 0, 0), align))

    return Drawing(QSizeF(BODY.width(), formula.height), paint)


def stacked(blocks: Sequence[Drawing], *, padding: float = 0, fill: str = "") -> Drawing:
    """Blocks one under the other, as one that no page break divides."""

    def paint(painter: QPainter, rect: QRectF) -> None:
        if fill:
            painter.fillRect(rect, theme.colour(fill))
        top = rect.top() + padding
        for block in blocks:
            block.paint(painter, QRectF(QPointF(rect.left(), top), block.size))
            top += block.size.height()

    return Drawing(QSizeF(BODY.width(), sum(block.size.height() for block in blocks) + 2 * padding), paint)


def side_by_side(left: Drawing, right: Drawing) -> Drawing:
    """Two blocks at the left and right margins, centred vertically."""

    def paint(painter: QPainter, rect: QRectF) -> None:
        for block, x in ((left, rect.left()), (right, rect.right() - right.size.width())):
            block.paint(painter, QRectF(QPointF(x, rect.center().y() - block.size.height() / 2), block.size))

    return Drawing(QSizeF(BODY.width(), max(left.size.height(), right.size.height())), paint)


class Part(NamedTuple):
    """Pages that share a footer and are numbered together."""

    pages: list[list[Drawing]]
    footer: str

    @classmethod
    def of(cls, sections: Iterable[Sequence[Drawing]], footer: str) -> "Part":
        """Set blocks on pages. Each section begins on a new one."""
        return cls([page for blocks in sections for page in _pages(blocks)], footer)


def document_pdf(parts: Sequence[Part]) -> Generator[float, None, bytes]:
    """A PDF of the parts, one after another. It yields the share that is done."""
    with formats.PdfFile(A4) as file:
        for index, part in enumerate(parts):
            yield index / len(parts)
            for place, page in enumerate(part.pages, 1):
                file.add_page(partial(_paint_page, page, part.footer, f"{place} / {len(part.pages)}"))
    return file.content()


def _scale(block: Drawing) -> float:
    """A block is never cut: one that is larger than a page is made smaller."""
    return min(1, BODY.width() / max(1, block.size.width()), BODY.height() / max(1, block.size.height()))


def _pages(blocks: Sequence[Drawing]) -> Iterator[list[Drawing]]:
    page: list[Drawing] = []
    used = 0.0
    for block in blocks:
        height = block.size.height() * _scale(block)
        if page and used + height > BODY.height():
            yield page
            page = []
            used = 0.0
        page.append(block)
        used += height + GAP
    yield page


def _paint_page(blocks: Sequence[Drawing], footer: str, page_number: str, painter: QPainter, _: QRectF) -> None:
    top = BODY.top()
    faint = theme.current().faint
    for block in blocks:
        painter.save()
        painter.translate(BODY.left(), top)
        scale = _scale(block)
        painter.scale(scale, scale)
        block.paint(painter, QRectF(QPointF(), block.size))
        painter.restore()
        top += block.size.height() * scale + GAP
    draw.text(painter, BODY.left(), BODY.bottom() + 26, draw.elided(footer, 10, BODY.width() - 60), 10, faint, align=0)
    draw.text(painter, BODY.right(), BODY.bottom() + 26, page_number, 10, faint, align=1)
