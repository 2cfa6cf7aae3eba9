"""The algorithm's pseudo-code, with the present stage highlighted."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board import draw
from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from engine.explain.code import pseudo_code
from engine.formula.pseudo_code import CodeLine
from engine.i18n import N_


class PseudoCode(QWidget):
    """Draws the pseudo-code in a font that fits the widget."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        set_texts(self, name=N_("Pseudo-code"))
        view_state.changed.connect(self.update)

    def lines(self) -> list[tuple[CodeLine, bool]]:
        """Each line, and whether it is highlighted."""
        snapshot = self.view_state.snapshot
        if snapshot is None:
            return []
        return [
            (line, snapshot.steps > 0 and line.stage == self.view_state.stage)
            for line in pseudo_code(snapshot.settings)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        lines = self.lines()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(colours.paper))
            widest = max((draw.text_width(line.text, 20) / 20 + line.depth for line, _ in lines), default=1)
            spacing = min((self.height() - 6) / max(1, len(lines)), theme.em(1.7))
            size = min(theme.em(1.05), spacing / 1.2, (self.width() - 14) / widest)
            for index, (line, highlighted) in enumerate(lines):
                box = QRectF(0, 3 + index * spacing, self.width(), spacing)
                if highlighted:
                    painter.fillRect(box, theme.colour(colours.agent, 170))
                    painter.fillRect(QRectF(0, box.top(), 4, spacing), theme.colour(colours.ink))
                draw.text(painter, 6 + line.depth * size, box.center().y(), line.text, size, colours.ink, align=0)
