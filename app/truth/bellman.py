"""The Bellman panel: one of the four equations for the selected state or action, as a tree here and a sum below."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.board.scene import BoardItem
from app.style.retranslation import set_texts
from app.truth.solver import TruthSolver
from app.truth.sums import SumPanel
from app.truth.tree import BackupTree
from app.widgets.inputs import Choice
from app.widgets.layout import column, row
from engine.algorithms.base.algorithm import TargetPolicy
from engine.errors import InputError
from engine.explain.sums import RULES, equation_rule, written
from engine.explain.views import NO_ESTIMATE
from engine.formula.symbols import entry_sign
from engine.formula.terms import Role, Term
from engine.i18n import N_, tr
from engine.planning.bellman import FORMS, Q_FROM_Q, Q_FROM_V, V_FROM_Q, V_FROM_V, Equation, Values, equation
from engine.planning.truth import Truth
from engine.process.snapshot import Snapshot

MAX_AT_ONCE = 20_000  # entries of Q from which the window's own thread works out an equation
_SOURCES = {"estimate": N_("Estimate"), "truth": N_("Truth")}


class BellmanPanel(QWidget):
    """Shows a Bellman equation with the estimated or the true values."""

    def __init__(self, solver: TruthSolver) -> None:
        super().__init__()
        self.solver = solver
        self.view_state = solver.view_state
        self.equation: Equation | None = None
        self.tree = BackupTree()
        self.sum_panel = SumPanel("bellman", lines=3.3)
        self.forms = set_texts(Choice(FORMS), tip=N_("Which of the four equations to show."), name=N_("Equation"))
        self.sources = set_texts(Choice(_SOURCES), tip=N_("Whose numbers go into the equation."), name=N_("Numbers"))
        self.forms.setObjectName("bellman_form")
        self.sources.setObjectName("bellman_source")
        self.setLayout(column(row((self.forms, 1), (self.sources, 1), margin=2), (self.tree, 1), spacing=0))
        self._of_action: bool | None = None  # the kind of the last selection
        self._asked: object = None
        self.forms.picked.connect(self.refresh)
        self.sources.picked.connect(self._pick_source)
        self.view_state.changed.connect(self.refresh)
        solver.playback.running_changed.connect(self.refresh)

    def show_form(self, form: str) -> None:
        """Show one of the four equations."""
        self._follow_selection()
        self.forms.show_value(form)
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Show the equation of the selection, or why there is none."""
        scene = self.view_state.scene
        of_truth = self.view_state.view == "truth"
        if scene is None or not self.isVisible():
            return
        self._follow_selection()
        snapshot = scene.snapshot
        truth = None
        if of_truth:
            truth = self.solver.truth
        has_q = snapshot.world.has_actions and (of_truth or not snapshot.settings.rule.learns_v)
        if not has_q:
            self.forms.show_value(V_FROM_V)
        self.forms.setEnabled(has_q)
        self.sources.show_value("truth" if of_truth else "estimate")
        self.sources.setEnabled(not self.view_state.truth_hidden)
        item = self.view_state.selected or BoardItem(snapshot.state or 0, snapshot.action)
        form = self.forms.currentData()
        if of_truth and truth is None:
            self._show_message(self.solver.message)
        elif not of_truth and not snapshot.settings.learns_values:
            self._show_message(tr(NO_ESTIMATE))
        elif truth or (snapshot.states is None and snapshot.q.size <= MAX_AT_ONCE):
            try:
                self._show(snapshot, truth, _equation(form, item, snapshot, truth))
            except InputError as error:  # the world cannot list its outcomes
                self._show_message(str(error))
        elif self.solver.playback.running:
            self._show_message(tr("In a world this large, the equation is shown when the run stops."))
        else:
            self._compute_in_background(form, item, snapshot)

    def _pick_source(self, source: str) -> None:
        self.view_state.change(view="truth" if source == "truth" else "q")

    def _follow_selection(self) -> None:
        """Switch between V and Q equations when the selection changes between a state and an action."""
        selected = self.view_state.selected
        if selected is not None and (of_action := selected.action is not None) != self._of_action:
            self._of_action = of_action
            if of_action != (self.forms.currentData() in (Q_FROM_V, Q_FROM_Q)):
                self.forms.show_value(Q_FROM_V if of_action else V_FROM_Q)

    def _compute_in_background(self, form: str, item: BoardItem, snapshot: Snapshot) -> None:
        key = (form, item, snapshot.world, snapshot.steps, snapshot.settings, snapshot.history.edits, tr("Estimate"))

        def show(result: Equation | InputError) -> None:
            if self._asked is key:
                if isinstance(result, InputError):
                    self._show_message(str(result))
                else:
                    self._show(snapshot, None, result)
                self._asked = key

        def work(whole: Snapshot) -> None:
            if self._asked is key and whole.world is snapshot.world:
                self.solver.session.attempt(partial(_equation, form, item, whole, None), show)

        if key != self._asked:
            self._show_message(tr("Working out the equation…"))
            self._asked = key
            if snapshot.states is None:
                work(snapshot)
            else:
                self.view_state.session.ask(lambda run: run.snapshot(whole=True), work)

    def _show_message(self, why: str) -> None:
        self.equation = self._asked = None
        self.tree.show_equation(None)
        self.sum_panel.show_lines(RULES[self.forms.currentData()], (Term(why),), (), "")

    def _show(self, snapshot: Snapshot, truth: Truth | None, found: Equation) -> None:
        self.equation = found
        self._asked = None
        shown = written(found)
        name = entry_sign(snapshot.world, found.state, found.action or 0, found.action is None)
        if shown.balanced:
            gap = "✓ " + tr("no gap")
        else:
            gap = tr("gap {gap}", gap=shown.gap)
        sides = (Term(f"{name} = {shown.left}", Role.OLD), Term(f"      {tr('sum')} = {shown.right}      {gap}"))
        if found.terms:
            total = shown.sum
        else:
            total = (Term(tr("Nothing follows a terminal state, so its value is 0.")),)
        if snapshot.settings.horizon:
            note = tr("With a horizon the sum looks one step further than the value, so a gap may remain.")
        elif truth:
            note = tr("The truth, at which the two sides always agree.")
        elif snapshot.world.has_actions:
            note = _policy_note(snapshot)
        else:
            note = ""
        if not self.view_state.selected and snapshot.world.has_actions:
            note += " " + tr("Click a state or an action.")
        self.sum_panel.show_lines(equation_rule(found.form, snapshot.world), total, sides, note)
        self.tree.show_equation((snapshot.world, found, f"{name} = {shown.left}"))


def _equation(form: str, item: BoardItem, snapshot: Snapshot, truth: Truth | None) -> Equation:
    """The equation of an item. A state uses its likeliest action, and a terminal state has only a V."""
    world = snapshot.world
    if truth:
        values = Values.of_solution(truth.target)
    else:
        values = Values.of_snapshot(snapshot)
    if world.terminal[item.state]:
        form = V_FROM_V
    if item.action is None:
        action = int(values.probabilities[item.state].argmax())
    else:
        action = item.action
    return equation(form, world, snapshot.settings.gamma, values, item.state, action)


def _policy_note(snapshot: Snapshot) -> str:
    settings = snapshot.settings
    if snapshot.preferences is not None:
        return tr("The estimate, with π the softmax of h.")
    if settings.target_policy == TargetPolicy.SOFTMAX:
        return tr("The estimate, with π the softmax of Q.")
    heads_for_greedy = settings.target_policy == TargetPolicy.GREEDY and not settings.rule.plans
    if heads_for_greedy or (settings.rule.plans and snapshot.table is None):
        return tr("The estimate, with π greedy about Q.")
    if settings.rule.plans or settings.target_policy == TargetPolicy.TABLE:
        return tr("The estimate, with π the policy table.")
    return tr("The estimate, with π the agent's own policy, exploring included.")
