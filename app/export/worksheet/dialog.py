"""File ▸ Export ▸ Worksheet: what to ask of a class, and how many sheets."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLabel, QLineEdit, QWidget

from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.boxes import CountBox, NumberBox
from app.widgets.buttons import button, primary_button
from app.widgets.card import Card
from app.widgets.focus import finish_typing
from app.widgets.inputs import Choice
from app.widgets.layout import column, row
from engine.algorithms.registry import ALGORITHMS
from engine.core.mdp import World
from engine.errors import InputError
from engine.homework.worksheet import MAX_COPIES, MAX_STEPS, USUAL_STEPS, sheet_settings
from engine.homework.worksheet.rules import why_no_sheet
from engine.i18n import N_, tr
from engine.settings import SETTINGS, Settings, with_label


class Order(NamedTuple):
    """What the lecturer has asked for."""

    changes: dict[str, object]
    length: int | None
    copies: int
    two_sided: bool
    with_key: bool


class WorksheetDialog(QDialog):
    """Starts from the algorithm on the board and its own settings, but never from its seed, which a class can see."""

    def __init__(self, parent: QWidget, world: World, settings: Settings, then: Callable[[Order], None]) -> None:
        super().__init__(parent)
        self.setObjectName("worksheet_dialog")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Worksheet"))
        self._world = world
        self._on_board = settings
        self._then = then
        friendly = sheet_settings(world)
        self.algorithm = Choice({name: algorithm.title for name, algorithm in ALGORITHMS.items()})
        self.algorithm.show_value(settings.algorithm)
        self.copies = CountBox(1, MAX_COPIES)
        self.steps = CountBox(1, MAX_STEPS)
        self.steps.setValue(USUAL_STEPS)
        self.alpha = NumberBox(0, 1, ems=6)
        self.alpha.setValue(friendly.alpha)
        self.gamma = NumberBox(0, 1, ems=6)
        self.gamma.setValue(friendly.gamma)
        self.seed = QLineEdit(placeholderText=tr("a new, secret one"))
        self.two_sided = QCheckBox()
        self.with_key = QCheckBox()
        self.note = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.note.setMinimumSize(theme.em(26), theme.em(4.2))
        self.save = set_texts(primary_button(icon="save"), N_("Save as…"), N_("Choose where the sheets go."))
        cancel = set_texts(button(stretches=False), N_("Cancel"), N_("Close this window."))
        self.form = self._form()
        foot = row(None, cancel, self.save, spacing=theme.GAP)
        self.setLayout(column(Card(self.form), self.note, foot, margin=theme.PADDING, spacing=theme.PADDING))
        for name in ("algorithm", "copies", "steps", "alpha", "gamma", "seed", "two_sided", "with_key", "note", "save"):
            getattr(self, name).setObjectName(f"worksheet_{name}")
        for signal in (self.algorithm.picked, self.seed.textChanged, self.with_key.toggled):
            signal.connect(self._review)
        cancel.clicked.connect(self.reject)
        self.save.clicked.connect(self._send)
        self._review()
        self.copies.setFocus()
        self.copies.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.save.click()
        else:
            super().keyPressEvent(event)

    def _form(self) -> QFormLayout:
        form = QFormLayout()
        form.setSpacing(theme.GAP)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        for widget, label, tip in (
            (self.algorithm, SETTINGS["algorithm"].label, SETTINGS["algorithm"].help),
            (self.copies, N_("Copies"), N_("How many sheets. Each has its own numbers and its own code.")),
            (self.steps, N_("Steps"), N_("How many updates each student works out.")),
            (self.alpha, SETTINGS["alpha"].label, SETTINGS["alpha"].help),
            (self.gamma, SETTINGS["gamma"].label, SETTINGS["gamma"].help),
            (self.seed, SETTINGS["seed"].label, N_("To make a set again, type the seed from the foot of its key.")),
        ):
            form.addRow(tr(label), set_texts(widget, tip=tip, name=label))
        tip = N_("Give every sheet an even number of pages, so that no two students share a piece of paper.")
        form.addRow(set_texts(self.two_sided, N_("For printing on both sides"), tip))
        tip = N_("For studying alone: the students' file has the answers too.")
        form.addRow(set_texts(self.with_key, N_("Put each key after its sheet"), tip))
        return form

    def _changes(self) -> dict[str, object]:
        name = self.algorithm.currentData()
        changes: dict[str, object] = {setting: self._on_board.get(setting) for setting in ALGORITHMS[name].settings}
        changes |= {"algorithm": name, "alpha": self.alpha.value(), "gamma": self.gamma.value()}
        if seed := self.seed.text().strip():
            changes["seed"] = seed
        return changes

    def _review(self) -> None:
        """Show only the fields that count, and say what will be written or why nothing can be."""
        plans = ALGORITHMS[self.algorithm.currentData()].plans
        self.form.setRowVisible(self.steps, not plans)
        self.form.setRowVisible(self.alpha, not plans)
        try:
            refusal = why_no_sheet(sheet_settings(self._world, self._changes()))
        except InputError as error:
            refusal = with_label(error)
        plan = tr("The sheets go in one PDF. Two more files are for you alone: the keys, and a table for marking.")
        if self.with_key.isChecked():
            plan = tr("The students will see the answers. The keys and a table for marking are written too.")
        self.note.setText(f"⚠ {refusal}" if refusal else plan)
        self.save.setEnabled(not refusal)

    def _send(self) -> None:
        finish_typing(self)
        order = Order(
            changes=self._changes(),
            length=self.steps.value() if self.form.isRowVisible(self.steps) else None,
            copies=self.copies.value(),
            two_sided=self.two_sided.isChecked(),
            with_key=self.with_key.isChecked(),
        )
        self.accept()
        self._then(order)
