"""An algorithm's pseudo-code on any painter, with the present stage highlighted."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board.formula import Formula, typeset
from app.style import theme
from app.style.theme import colour
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.terms import Term

# in type sizes
_MARGIN = 0.5
_INDENT = 1.1
_MOST_LEADING = 0.45


def paint_pseudo_code(
    painter: QPainter,
    rect: QRectF,
    lines: Sequence[CodeLine],
    stage: Stage | None = None,
    *,
    pixels: int = 0,
    least: int = 0,
) -> list[QRectF]:
    """Paint the lines, with those of `stage` lit, and return the rectangle of each.

    The type is the largest that fits, from `pixels` down to `least`. A line is broken only to keep it readable.
    """
    colours = theme.current()
    formulas = _fitted(lines, rect, pixels or theme.em(1.3), least or theme.em(0.6))
    boxes = []
    top = rect.top()
    spare = rect.height() - sum(formula.height for formula in formulas)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for line, formula in zip(lines, formulas, strict=True):
        size = formula.pixels
        leading = max(0, min(spare / len(lines), _MOST_LEADING * size))
        box = QRectF(rect.left(), top, rect.width(), formula.height + leading)
        if stage is not None and line.stage == stage:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(colours.agent, 110))
            painter.drawRoundedRect(box, size / 4, size / 4)
            painter.fillRect(QRectF(box.left(), top, size / 5, box.height()), colour(colours.ink))
        formula.paint(painter, QPointF(box.left() + (_MARGIN + line.depth * _INDENT) * size, top + leading / 2))
        boxes.append(box)
        top = box.bottom()
    painter.restore()
    return boxes


def _fitted(lines: Sequence[CodeLine], rect: QRectF, pixels: int, least: int) -> list[Formula]:
    terms = [(Term(line.text),) for line in lines]
    indents = [2 * _MARGIN + line.depth * _INDENT for line in lines]
    widths = [typeset(text, 100).width / 100 + indent for text, indent in zip(terms, indents, strict=True)]
    unbroken = int(rect.width() / max(widths, default=1))
    largest = max(least, min(pixels, max(unbroken, theme.em(1.1))))
    for size in range(largest, least - 1, -1):
        rooms = [rect.width() - indent * size for indent in indents]
        formulas = [typeset(text, size, room) for text, room in zip(terms, rooms, strict=True)]
        if sum(formula.height for formula in formulas) <= rect.height():
            break
    return formulas
