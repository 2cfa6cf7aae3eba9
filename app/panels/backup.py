"""The backup diagram: the pair (s,a), the reward, the state reached, and the actions from there."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board.diagrams.backup_diagram import paint_backup_diagram, paint_symbolic_diagram
from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from app.style.theme import colour
from engine.i18n import N_


class BackupDiagram(QWidget):
    """Draws the backup diagram of the last update, as far as the stage on show."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        set_texts(self, name=N_("Backup diagram"), tip=N_("Each update is drawn here as a backup diagram."))
        view_state.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot = self.view_state.snapshot
        colours = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(colours.paper))
            if snapshot is not None and snapshot.last_step is not None:
                paint_backup_diagram(
                    painter, QRectF(self.rect()), snapshot.last_step, snapshot.world, self.view_state.stage
                )
            elif snapshot is not None:
                with_actions = snapshot.world.has_actions and not snapshot.settings.shows_v
                paint_symbolic_diagram(
                    painter, QRectF(self.rect()), with_actions=with_actions, of_bandit=snapshot.world.is_bandit
                )
