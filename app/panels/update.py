"""The update panel: the rule in symbols, then in this step's numbers, then why. It can also ask the class."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from app.control.view_state import ViewState
from app.panels.formula import FormulaLabel
from app.style import theme
from app.style.retranslation import plain_tip, set_texts
from app.widgets.buttons import button
from app.widgets.focus import is_window_shortcut, release_focus
from app.widgets.labels import FitLabel
from app.widgets.layout import column, container, on_paper, row
from engine.core.records import Reason, StepRecord, Update
from engine.explain.network import has_network
from engine.explain.updates import Explanation, explain_last_step, given_for_error, rule_line
from engine.explain.weights import asks_for_error
from engine.formula.pseudo_code import Stage
from engine.formula.terms import Line, Role, Term
from engine.homework.mistakes import answer_tolerance, diagnose
from engine.i18n import N_, read_number, tr


class _Answer(QLineEdit):
    """The box for the class's answer, which lets the window's shortcuts through."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pass shortcuts to the window. A presenter's remote sends ".", which counts as one while the box is empty."""
        return is_window_shortcut(event, "" if self.text() else ".")


class UpdatePanel(QWidget):
    """Explains the last update, or asks the class for its result."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        self.rule = FormulaLabel(1.3, lines=1.36, faint=True)
        self.before = FormulaLabel(1.2, faint=True)
        self.sum = FormulaLabel(2.25, lines=1.05)
        self.parts = FormulaLabel(1.2, faint=True)
        self.notes = FitLabel(1, lines=2, faint=True)
        for label in (self.rule, self.before, self.sum, self.parts):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.answer = set_texts(_Answer(), tip=N_("Type the new value, and press Enter."), name=N_("Your answer"))
        self.answer.installEventFilter(self.answer)
        self.answer.returnPressed.connect(self._check)
        self.reveal = set_texts(button(stretches=False), N_("Reveal"), N_("Show the sum and its result."))
        self.reveal.clicked.connect(self._reveal)
        self.verdict = FitLabel(1, lines=2)
        self.quiz = container(row(self.answer, self.reveal, (self.verdict, 1), spacing=8))
        for name in ("rule", "before", "sum", "parts", "notes", "answer", "reveal", "verdict"):
            getattr(self, name).setObjectName(f"update_{name}")
        lines = (self.rule, self.before, self.sum, self.parts, self.notes, self.quiz)
        self.setLayout(column(None, *lines, None, margin=2, spacing=0))
        self.quiz.hide()
        on_paper(self)
        view_state.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Show the last update as far as the stage on show."""
        snapshot = self.view_state.snapshot
        asking = self.view_state.asking
        self._ask(asking)
        if snapshot is None or snapshot.settings.rule.plans:
            return
        if snapshot.last_step is None:
            settings = snapshot.settings
            rule = rule_line(settings, snapshot.world)
            invitation = tr("Press Step to see an update worked out here, or pick a lesson in the Gallery.")
            self._show((), rule, (Term(invitation),), snapshot.world.description)
            self.before.hide()
        else:
            step = snapshot.last_step
            explanation = explain_last_step(snapshot)
            rule, total, parts, notes = _explanation_at(explanation, step, self.view_state.stage, asking)
            if asking and asks_for_error(step):
                total, parts = (Term("δ = ?"),), given_for_error(step, snapshot.world)
            if has_network(snapshot) and step.update is not None and self.view_state.stage == Stage.UPDATE:
                notes = explanation.look_ahead  # of the batch's row, which is long, and is not the step just taken
            self._show(rule, total, parts, notes)
            self.before.show_terms(_headed(tr("before"), explanation.weights.before) if explanation.weights else ())
            self.before.setVisible(explanation.weights is not None)
            if self.view_state.stage == Stage.UPDATE:
                self.notes.setToolTip(plain_tip("\n".join(explanation.sentences())))

    def _show(self, rule: Line, total: Line, parts: Line, notes: str) -> None:
        self.sum.set_lines(1.05 if rule else 1.5)  # by itself it shows the rule, with an index under its max
        for label, terms in ((self.rule, rule), (self.sum, total), (self.parts, parts)):
            label.show_terms(terms)
        self.notes.show_text(notes)
        self.rule.setVisible(bool(rule))
        self.notes.setToolTip("")

    def _ask(self, asking: bool) -> None:
        self.answer.setFixedWidth(theme.em(8))
        if asking != self.quiz.isVisibleTo(self):
            if self.answer.hasFocus():
                release_focus(self.answer)
            self.quiz.setVisible(asking)
            self.notes.setVisible(not asking)
            self.answer.clear()
            self.verdict.show_text(self._invitation())
            if asking:
                self.answer.setFocus()

    def _invitation(self) -> str:
        snapshot = self.view_state.snapshot
        if snapshot and snapshot.last_step and asks_for_error(snapshot.last_step):
            return tr("Type the TD error δ, and press Enter.")
        return tr("Type the new value, and press Enter.")

    def _check(self) -> None:
        step = None
        if self.view_state.snapshot:
            step = self.view_state.snapshot.last_step
        if step is not None:
            self.verdict.show_text(check_answer(step, self.answer.text()))
            self.answer.selectAll()

    def _reveal(self) -> None:
        self.view_state.change(stage=Stage.UPDATE, asking=False)


def _headed(word: str, terms: Line) -> Line:
    return (Term(f"{word}      "), *terms)


def _reason(explanation: Explanation, step: StepRecord) -> str:
    """Where the target comes from, and the one other thing about the step that is most worth saying."""
    if explanation.switch:
        return f"{explanation.look_ahead} {explanation.switch}"
    if step.reason in (Reason.EXPLORED, Reason.MANUAL, Reason.UNTRIED, Reason.UPPER_BOUND):
        return f"{explanation.choice} {explanation.look_ahead}"
    return " ".join(filter(None, (explanation.look_ahead, explanation.others or explanation.stayed)))


def _sum_so_far(explanation: Explanation, step: StepRecord, stage: Stage) -> Line:
    """The sum, with a question mark for each number that a later stage brings."""
    total = explanation.sum
    roles = [term.role for term in total]
    one_step = roles.count(Role.REWARD) == 1 and (Role.NEXT_VALUE in roles or (step.terminal and not step.path))
    if explanation.weights is None and (not one_step or roles[-1] != Role.OLD):
        return (explanation.question[0], Term(" ← ?"))
    known_from = {Role.REWARD: Stage.MOVE, Role.NEXT_VALUE: Stage.LOOK_AHEAD}
    terms = [term if stage >= known_from.get(term.role, stage) else Term("?", term.role) for term in total[:-1]]
    return (*terms, Term("?", roles[-1]))


def _explanation_at(
    explanation: Explanation, step: StepRecord, stage: Stage, asking: bool
) -> tuple[Line, Line, Line, str]:
    """The rule, the sum, its parts and the notes, as far as this stage reveals them."""
    if asking:
        return explanation.rule, (explanation.question[0], Term(" ← ?")), explanation.question, ""
    if stage == Stage.UPDATE and explanation.weights:
        return explanation.rule, explanation.sum, _headed(tr("after"), explanation.parts), _reason(explanation, step)
    if stage == Stage.UPDATE:
        return explanation.rule, explanation.sum, explanation.parts, _reason(explanation, step)
    unknown = _sum_so_far(explanation, step, stage)
    notes = {
        Stage.CHOOSE: tr("Choose.") + " " + explanation.choice,
        Stage.MOVE: tr("Move and reward.") + " " + explanation.move,
        Stage.LOOK_AHEAD: tr("Look ahead.") + " " + explanation.look_ahead,
        Stage.SWITCH: tr("Switch the policy?")
        + " "
        + (explanation.switch or tr("No action beats the table's, so it stays.")),
    }
    if stage < Stage.MOVE or explanation.weights:
        return explanation.rule, unknown, (), notes[stage]
    return explanation.rule, unknown, explanation.question, notes[stage]


def check_answer(step: StepRecord, typed: str) -> str:
    """Feedback on a typed answer. It is right if it matches to the figures typed, and those show the change."""
    try:
        answer = read_number(typed)
    except ValueError:
        return tr("That is not a number.")
    update = step.update
    if update is None:
        return ""
    places = len(typed.strip().replace(",", ".").partition(".")[2])
    if asks_for_error(step):
        return _check_error(update, answer, places)
    tolerance = answer_tolerance(update, places)
    if abs(answer - update.new) <= tolerance:
        return "✓ " + tr("Right!")
    mistake = diagnose(step, answer, tolerance)
    if mistake is None and abs(answer - update.new) <= 0.5 * 10.0**-places:
        return tr("Close. Give it with more decimals.")
    return "✗ " + (mistake or tr("Not quite. Work out the target first, then the error."))


def _check_error(update: Update, answer: float, places: int) -> str:
    """The same for δ. The value before is shown rounded, so the answer may be off by as much."""
    rounding = 0.5 * 10.0**-places
    tolerance = min(rounding, 0.05 * abs(update.td_error)) + max(5e-4 * abs(update.old), 1e-9)
    if abs(answer - update.td_error) <= tolerance:
        return "✓ " + tr("Right!")
    if abs(answer + update.td_error) <= tolerance:
        return "✗ " + tr("The sign is the other way: δ is the target minus the value.")
    if abs(answer - update.target) <= tolerance:
        return "✗ " + tr("That is the target. δ is the target minus the value.")
    if abs(answer - update.td_error) <= rounding:
        return tr("Close. Give it with more decimals.")
    return "✗ " + tr("Not quite. Work out the target first, then the error.")
