"""The widget that shows a Bellman equation as a backup tree."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board.diagrams.bellman_tree import paint_bellman_tree
from app.style import theme
from app.style.retranslation import set_texts
from app.style.theme import colour
from engine.core.mdp import World
from engine.i18n import N_
from engine.planning.bellman import Equation


class BackupTree(QWidget):
    """Draws an equation's tree."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: tuple[World, Equation, str] | None = None
        set_texts(self, name=N_("Backup tree"))

    def show_equation(self, shown: tuple[World, Equation, str] | None) -> None:
        """Show a world's equation under a title, or nothing."""
        self.shown = shown
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(theme.current().paper))
            if self.shown is not None:
                paint_bellman_tree(painter, QRectF(self.rect()), *self.shown)
