"""Adds the true values, planning and the Bellman panel to the window."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from app.context import AppContext
from app.style.retranslation import plain_tip, set_texts
from app.truth.bellman import BellmanPanel
from app.truth.beside import BesideTheTruth
from app.truth.errors import ErrorCurve
from app.truth.solver import TruthSolver
from app.truth.sums import PlanningPanel
from app.truth.world_sliders import WorldSliders
from app.widgets.actions import ActionSpec
from app.widgets.labels import FitLabel
from app.widgets.layout import on_paper
from engine.core.mdp import World
from engine.explain.views import NO_ESTIMATE
from engine.i18n import N_, tr
from engine.planning.accuracy import overestimate_note, verdict

if TYPE_CHECKING:
    from engine.lessons.page import Page


class TruthFeature(QObject):
    """Owns the solver, and the panels and captions that show its results."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.view_state = context.view_state
        self.learn = context.learn
        self.appearance = context.appearance
        self.solver = TruthSolver(context.playback, self)
        self.bellman = BellmanPanel(self.solver)
        self.errors = ErrorCurve(self.solver)
        self.world_sliders = WorldSliders(context, self.solver)
        self.solver.demands.append(self.errors.isVisible)
        tip = N_("Run to the end of policy iteration's evaluation, or of its improvement.")
        context.actions.add(
            "run", [ActionSpec("finish_phase", N_("End phase"), context.playback.finish_phase, tip=tip)]
        )
        self.finish_phase = context.actions["finish_phase"]
        self.beside: BesideTheTruth | None = None  # built when a Q table is first opened
        context.opener.q_opened.connect(self._show_beside)
        self._add_panels()
        self.caption = FitLabel(1, lines=1)
        self.caption.setObjectName("truth_caption")
        self.caption.setIndent(6)
        self.caption.hide()
        on_paper(self.caption)
        self.learn.add_caption(self.caption)
        self.note = FitLabel(0.9, lines=2)
        self.note.setObjectName("truth_note")
        self.note.setIndent(6)
        self.note.hide()
        on_paper(self.note)
        self.learn.add_caption(self.note)
        self.verdict = set_texts(FitLabel(0.9, bold=True), tip=N_("The Policy view marks each such state with ✕."))
        self.verdict.setObjectName("verdict")
        self.learn.add_counter(self.verdict)
        self.view_state.changed.connect(self._follow)
        self.learn.tab_changed.connect(self._change_tab)
        context.lesson_controller.showing_selection.connect(self._show_equation)

    def _add_panels(self) -> None:
        learn = self.learn
        view_state = self.view_state
        learn.add_series("error", lambda: self.errors.series)
        learn.add_explanation(
            PlanningPanel(view_state, self.finish_phase), lambda snapshot: snapshot.settings.rule.plans
        )
        learn.add_explanation(self.bellman.sum_panel, lambda _: self._on_bellman, tall=True)
        # While the class is asked, the equation could give the answer away.
        learn.add_tab(self.bellman, N_("Bellman"), lambda now: not (view_state.asking or now.world.axes), tall=True)
        learn.add_tab(self.errors, N_("Error"), lambda now: not (view_state.truth_hidden or now.world.axes))

    @property
    def _on_bellman(self) -> bool:
        in_sight = not self.appearance.presenting or self.view_state.selected is not None
        return self.learn.current_tab is self.bellman and in_sight and not self.view_state.asking

    def _follow(self) -> None:
        view_state = self.view_state
        truth = self.solver.truth
        accuracy = self.solver.accuracy
        self.caption.setVisible(view_state.view in ("truth", "error") and not view_state.truth_hidden)
        if truth is None:
            self.caption.show_text(self.solver.message)
        elif view_state.view == "error" and view_state.snapshot and not view_state.snapshot.settings.learns_values:
            self.caption.show_text(tr(NO_ESTIMATE))
        elif view_state.view == "error":
            self.caption.show_text(tr("The estimate minus {name}.", name=truth.name))
        else:
            self.caption.show_text(tr("The truth: {name}.", name=truth.name))
        if truth:
            self.caption.setToolTip("")
            notes = []
            if not self.caption.isHidden():
                notes += truth.target.notes(truth.query.world)
            if view_state.scene and accuracy and not view_state.truth_hidden:
                notes.append(overestimate_note(view_state.scene.snapshot, truth.target))
            self.note.show_text(" ".join(filter(None, notes)))
        else:
            self.caption.setToolTip(plain_tip(self.caption.plain_text))
            self.note.show_text("")
        self.note.setVisible(bool(self.note.plain_text))
        scene = view_state.scene
        self.finish_phase.setEnabled(bool(scene and scene.snapshot.planning and scene.snapshot.planning.phase))
        if scene and truth and accuracy:
            self.verdict.show_text(verdict(scene.snapshot, truth, accuracy))
        else:
            self.verdict.show_text("")
        is_expected = scene is None or scene.snapshot.parameters is None  # a table's line keeps its place while blank
        self.verdict.setVisible(is_expected or bool(self.verdict.plain_text))

    def _show_beside(self, world: World, path: Path) -> None:
        if self.beside is None:
            beside = BesideTheTruth(self.view_state, self.solver)
            self.beside = beside
            self.solver.demands.append(lambda: beside.is_wanted(self.view_state.snapshot))
            self.learn.add_board(beside, beside.is_wanted)
        self.beside.world = world
        self.beside.name = path.name
        if self.beside.is_wanted(self.view_state.snapshot):
            self.view_state.refresh()
        else:
            self.view_state.change(view=world.usual_view)

    def _change_tab(self) -> None:
        QTimer.singleShot(0, self, self.view_state.refresh)  # not now: a tab may be hidden in the middle of a refresh

    def _show_equation(self, page: "Page") -> None:
        if page.step.bellman is not None:
            self.learn.show_tab(self.bellman)
            self.bellman.show_form(page.step.bellman)
