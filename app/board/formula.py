"""A `Line` of terms set as mathematics, on any painter. It stays text in a PDF or an SVG."""

import math
from collections.abc import Container

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from app.board.formula_layout import ASCENT, DESCENT, font, lay_out
from app.style import theme
from app.style.caching import cached_by_thread
from app.style.theme import colour
from engine.formula.terms import Line

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_LEAST_PIXELS = 8
_FADED = 60  # of 255


class Formula:
    """A line of terms, typeset at a size in pixels and broken to a width. `typeset` and `fit` make one."""

    def __init__(self, terms: Line, pixels: int, width: float) -> None:
        self.terms = terms
        self.pixels = pixels
        self._layout = lay_out(terms, max(width, 1) / pixels)
        self.width = self._layout.width * pixels
        self.height = self._layout.height * pixels
        self.lines = self._layout.lines

    @property
    def baseline(self) -> float:
        """How far below its top the first line's baseline is."""
        return next((run.y for run in self._layout.runs if run.size == 1), ASCENT) * self.pixels

    def origin_in(self, rect: QRectF, align: Qt.AlignmentFlag = LEFT) -> QPointF:
        """Where the top left corner goes, for the formula to be aligned in a rectangle."""
        x = rect.left()
        y = rect.top()
        if align & Qt.AlignmentFlag.AlignHCenter:
            x += max(0, rect.width() - self.width) / 2
        elif align & Qt.AlignmentFlag.AlignRight:
            x += max(0, rect.width() - self.width)
        if align & Qt.AlignmentFlag.AlignVCenter:
            y += max(0, rect.height() - self.height) / 2
        elif align & Qt.AlignmentFlag.AlignBottom:
            y += max(0, rect.height() - self.height)
        return QPointF(x, y)

    def term_rects(self, origin: QPointF) -> list[QRectF]:
        """The rectangle of each term, in the line's order. That of a blank term is null."""
        rects = [QRectF() for _ in self.terms]
        for run in self._layout.runs:
            box = QRectF(run.x, run.y - ASCENT * run.size, run.width, (ASCENT + DESCENT) * run.size)
            rects[run.term] |= QRectF(origin + box.topLeft() * self.pixels, box.size() * self.pixels)
        return rects

    def paint(
        self,
        painter: QPainter,
        origin: QPointF,
        *,
        ink: str = "",
        hidden: Container[int] = (),
        faded: Container[int] = (),
    ) -> None:
        """Paint each term in its role's colour, from a top left corner.

        `ink` is the colour of the terms that have no role. Those whose indices are `hidden` leave a gap, and
        those that are `faded` are pale.
        """
        colours = theme.current()
        shades = {**colours.roles, "plain": ink or colours.roles["plain"]}
        pixels = self.pixels
        left = origin.x()
        top = origin.y()
        painter.save()
        if any(term.role in colours.tints for term in self.terms):
            self._paint_tints(painter, origin)
        for run in self._layout.runs:
            if run.term not in hidden:
                painter.setFont(font(round(run.size * pixels), run.italic))
                painter.setPen(colour(shades[self.terms[run.term].role], _FADED if run.term in faded else 255))
                painter.drawText(QPointF(left + run.x * pixels, top + run.y * pixels), run.text)
        painter.restore()

    def _paint_tints(self, painter: QPainter, origin: QPointF) -> None:
        tints = theme.current().tints
        margin = self.pixels * 0.07
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for term, rect in zip(self.terms, self.term_rects(origin), strict=True):
            if term.role in tints and rect.height() < 2 * self.pixels:  # not one that is broken over lines
                painter.setBrush(colour(tints[term.role]))
                painter.drawRoundedRect(rect.adjusted(-margin, margin, margin, -margin), 3 * margin, 3 * margin)


@cached_by_thread(512)
def typeset(terms: Line, pixels: int, width: float = math.inf) -> Formula:
    """A formula at a type size, on as many lines as it needs at this width."""
    return Formula(terms, max(1, pixels), width)


def fit(terms: Line, room: QSizeF, pixels: int, least: int = _LEAST_PIXELS) -> Formula:
    """A formula in the largest type, from `pixels` down to `least`, in which it fits the room.

    It is not broken into lines where slightly smaller type would keep it whole.
    """
    least = min(least, pixels)
    whole = typeset(terms, pixels)
    scale = min(1, room.width() / max(1, whole.width), room.height() / max(1, whole.height))
    if scale == 1:
        return whole
    unbroken = int(pixels * scale)
    size = min(pixels, int(room.height() / ((whole.lines + 1) * (ASCENT + DESCENT))))
    while size > least and size * 0.8 > unbroken:
        broken = typeset(terms, size, room.width())
        if broken.height <= room.height() and broken.width <= room.width():
            return broken
        size = min(size - 1, int(size * 0.94))
    if unbroken >= least:
        return typeset(terms, unbroken)
    return typeset(terms, least, room.width())


def paint_formula(
    painter: QPainter,
    rect: QRectF,
    terms: Line,
    pixels: int,
    *,
    least: int = _LEAST_PIXELS,
    align: Qt.AlignmentFlag = LEFT,
    ink: str = "",
    hidden: Container[int] = (),
) -> list[QRectF]:
    """Fit a formula into a rectangle and paint it. Returns the rectangle of each term."""
    formula = fit(terms, rect.size(), pixels, least)
    origin = formula.origin_in(rect, align)
    formula.paint(painter, origin, ink=ink, hidden=hidden)
    return formula.term_rects(origin)
