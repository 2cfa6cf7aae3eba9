"""The panels under the board for sums that are longer than a learner's update."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QWidget

from app.control.view_state import ViewState
from app.panels.formula import FormulaLabel
from app.widgets.buttons import button
from app.widgets.labels import FitLabel
from app.widgets.layout import column, on_paper, row
from engine.explain.backups import narrate
from engine.formula.terms import Line


class SumPanel(QWidget):
    """A rule in symbols, the same in numbers, its result, and a note."""

    def __init__(self, name: str, lines: float = 2) -> None:
        super().__init__()
        self.rule = FormulaLabel(1.3, lines=1.52, faint=True)
        self.sum = FormulaLabel(1.9, lines=lines)
        self.result = FormulaLabel(1.15)
        self.note = FitLabel(0.95, faint=True)
        for part in ("rule", "sum", "result", "note"):
            getattr(self, part).setObjectName(f"{name}_{part}")
        for label in (self.rule, self.sum, self.result, self.note):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.foot = row((column(self.result, self.note, spacing=0), 1))
        self.setLayout(column(self.rule, self.sum, self.foot, margin=2, spacing=0))
        on_paper(self)

    def show_lines(self, rule: Line, total: Line, result: Line, note: str) -> None:
        """Show the four lines."""
        for label, terms in ((self.rule, rule), (self.sum, total), (self.result, result)):
            label.show_terms(terms)
        self.note.show_text(note)


class PlanningPanel(SumPanel):
    """Explains a planner's last backup."""

    def __init__(self, view_state: ViewState, finish_phase: QAction) -> None:
        super().__init__("planning")
        self.view_state = view_state
        self.finish_phase = button(finish_phase, stretches=False)
        self.foot.addWidget(self.finish_phase)
        view_state.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Show the last backup of the present snapshot."""
        if (snapshot := self.view_state.snapshot) is not None and snapshot.planning is not None:
            self.finish_phase.setVisible(snapshot.planning.phase is not None)
            self.show_lines(*narrate(snapshot, snapshot.planning))
