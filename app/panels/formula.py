"""A label that sets a formula as mathematics."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from app.board import formula
from app.style import theme
from engine.formula.terms import Line, Term, plain


class FormulaLabel(QLabel):
    """A formula in type of at most `ems` times the window's size, in a box `lines` high that no text resizes."""

    def __init__(self, ems: float = 1, lines: float = 1, *, faint: bool = False) -> None:
        super().__init__()
        self.ems = ems
        self.lines = lines
        self.faint = faint
        self.terms: Line = ()
        self.faded_terms: Collection[int] = ()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    @property
    def plain_text(self) -> str:
        """The formula as the command line writes it, which is also what a screen reader is given."""
        return plain(self.terms)

    def sizeHint(self) -> QSize:
        return QSize(theme.em(4), theme.em(self.ems * 1.22 * self.lines) + 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def show_terms(self, terms: Sequence[Term]) -> None:
        """Show a formula, each term in its role's colour."""
        self.terms = tuple(terms)
        self.setText(self.plain_text)
        self.update()

    def fade_terms(self, indices: Collection[int]) -> None:
        """Make these terms pale, while they are on their way to their places."""
        if indices != self.faded_terms:
            self.faded_terms = indices
            self.update()

    def set_lines(self, lines: float) -> None:
        """Give the box another height."""
        if lines != self.lines:
            self.lines = lines
            self.updateGeometry()

    def refresh(self) -> None:
        """Follow a change of theme or of type size."""
        self.updateGeometry()
        self.update()

    def typeset(self) -> formula.Formula:
        """The formula as it fits the label."""
        return formula.fit(self.terms, self._room().size(), theme.em(self.ems))

    def term_rects(self) -> list[QRectF]:
        """Where each term is in the label."""
        shown = self.typeset()
        return shown.term_rects(shown.origin_in(self._room(), self.alignment()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        shown = self.typeset()
        origin = shown.origin_in(self._room(), self.alignment())
        with QPainter(self) as painter:
            shown.paint(painter, origin, ink=colours.faint if self.faint else colours.ink, faded=self.faded_terms)

    def _room(self) -> QRectF:
        return QRectF(self.rect()).adjusted(2, 0, -2, 0)
