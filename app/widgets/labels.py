"""Labels. A `FitLabel` shrinks its type, so that nothing is clipped and a new text never moves the layout."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from app.style import theme
from app.style.retranslation import html, set_texts
from engine.formula.terms import Term, plain


class Heading(QLabel):
    """A small, faint title over a group of controls. Its text is marked by `N_`."""

    def __init__(self, text: str, indent: int = 0) -> None:
        super().__init__()
        self.setProperty("faint", True)
        self.setIndent(indent)
        self.setContentsMargins(0, 0, 0, theme.TIGHT)
        set_texts(self, text)
        self.refresh()

    def refresh(self) -> None:
        self.setFont(theme.font(theme.em(theme.SMALL), bold=True))


class FitLabel(QLabel):
    """A label `lines` high, in type of at most `ems` times the window's size."""

    def __init__(self, ems: float = 1, lines: float = 1, *, bold: bool = False, faint: bool = False) -> None:
        super().__init__()
        self.ems = ems
        self.lines = lines
        self.bold = bold
        self.setProperty("faint", faint)  # for the style sheet
        self.plain_text = ""  # the text, without markup
        self.setWordWrap(lines > 1)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.refresh()

    def sizeHint(self) -> QSize:
        return QSize(theme.em(4), theme.em(self.ems * 1.22 * self.lines) + 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def heightForWidth(self, width: int) -> int:
        return self.sizeHint().height()

    def show_text(self, text: str) -> None:
        """Show a text as it is, never as markup."""
        self._show(text, text, Qt.TextFormat.PlainText)

    def show_terms(self, terms: Sequence[Term]) -> None:
        """Show a formula, each term in its role's colour."""
        self._show(plain(tuple(terms)), html(terms), Qt.TextFormat.RichText)

    def _show(self, plain_text: str, text: str, text_format: Qt.TextFormat) -> None:
        if text != self.text():
            self.plain_text = plain_text
            self.setTextFormat(text_format)
            self.setText(text)
            self._fit()

    def refresh(self) -> None:
        self.updateGeometry()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        flags = Qt.TextFlag.TextWordWrap if self.lines > 1 else Qt.TextFlag.TextSingleLine
        room = QRect(0, 0, self.width() - 2, self.sizeHint().height())
        self.setFont(fitting_font(self.plain_text, room, self.ems, flags, bold=self.bold))


def fitting_font(text: str, room: QRect, ems: float, flags: Qt.TextFlag, bold: bool = False, spare: int = 0) -> QFont:
    """The largest type, up to `ems`, in which the text fits with `spare` pixels of width left over."""
    for pixels in range(theme.em(ems), 7, -1):
        needed = QFontMetrics(theme.font(pixels, bold)).boundingRect(room, flags, text)
        if needed.width() <= room.width() - spare and needed.height() <= room.height():
            break
    return theme.font(pixels, bold)
