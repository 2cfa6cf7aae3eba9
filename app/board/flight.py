"""A term of a formula on its way from one point to another."""

import math
from typing import NamedTuple

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.formula import typeset
from app.style import theme
from app.style.theme import colour
from engine.formula.terms import Term

_BOW = 0.12  # how far the way curves, as a share of its length


class Flight(NamedTuple):
    """A term that travels between two points. Its times are shares of the whole animation, from 0 to 1."""

    term: Term
    source: QPointF
    destination: QPointF
    pixels: int  # its type size
    leaves: float = 0.0
    lands: float = 1.0

    def in_the_air(self, time: float) -> bool:
        """Whether it has left and not yet landed."""
        return self.leaves <= time < self.lands

    def centre(self, time: float) -> QPointF:
        """Where it is. It starts and ends slowly, so that the eye finds both places."""
        share = min(1, max(0, (time - self.leaves) / (self.lands - self.leaves)))
        eased = share**3 * (10 - 15 * share + 6 * share**2)
        way = self.destination - self.source
        return self.source + way * eased + QPointF(-way.y(), way.x()) * (_BOW * math.sin(eased * math.pi))

    def box(self, time: float) -> QRectF:
        """The rectangle that it is painted in."""
        text = typeset((self.term,), self.pixels)
        box = QRectF(QPointF(), QSizeF(text.width, text.height)) + QMarginsF(0.3, 0, 0.3, 0) * self.pixels
        box.moveCenter(self.centre(time))
        return box

    def paint(self, painter: QPainter, time: float) -> None:
        """Paint the term in a box of its role's colour."""
        colours = theme.current()
        box = self.box(time)
        text = typeset((self.term,), self.pixels)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(draw.pen(colours.roles[self.term.role], max(2, self.pixels / 13)))
        painter.setBrush(colour(colours.paper))
        painter.drawRoundedRect(box, self.pixels * 0.3, self.pixels * 0.3)
        text.paint(painter, box.center() - QPointF(text.width, text.height) / 2)
