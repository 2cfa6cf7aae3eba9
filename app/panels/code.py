"""The algorithm's pseudo-code, with the present stage highlighted."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board.diagrams.pseudo_code import paint_pseudo_code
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
            for line in pseudo_code(snapshot.settings, snapshot.world)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        lines = self.lines()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(colours.paper))
            stage = self.view_state.stage if any(lit for _, lit in lines) else None
            paint_pseudo_code(painter, QRectF(self.rect()).adjusted(2, 3, -2, -3), [line for line, _ in lines], stage)
