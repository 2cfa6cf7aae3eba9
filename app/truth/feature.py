"""Plugging the truth, planning and the Bellman panel into the window, with the words that go beside them."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QGridLayout

from app.actions import Entry
from app.desk import Desk
from app.panels.labels import FitLabel
from app.panels.layout import on_paper
from app.truth.bellman import BellmanPanel
from app.truth.errors import ErrorCurve
from app.truth.oracle import Oracle
from app.truth.strips import PlanningStrip
from app.wording import plain_tip, say
from engine.planning.judgement import verdict
from engine.words import phrase, tr


class TruthFeature(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.window)
        self.showing, self.learn, self.tutor = desk.showing, desk.learn, desk.tutor
        self.oracle = Oracle(desk.conductor, self)
        self.bellman, self.errors = BellmanPanel(self.oracle), ErrorCurve(self.oracle)
        self.oracle.askers.append(self.errors.isVisible)
        tip = phrase("Run to the end of policy iteration's evaluation, or of its improvement.")
        desk.actions.add("run", [Entry("finish_phase", phrase("End phase"), desk.conductor.finish_phase, tip=tip)])
        self.finish_phase = desk.actions["finish_phase"]
        self._add_panels()
        self.caption = FitLabel(1, lines=1)
        self.caption.setObjectName("truth_caption")
        self.caption.setIndent(6)
        self.caption.hide()
        on_paper(self.caption)
        self.learn.board.addWidget(self.caption)
        self.verdict = say(FitLabel(0.9, bold=True), tip=phrase("The Policy view marks each such state with ✕."))
        self.verdict.setObjectName("verdict")
        grid = self.learn.controls.counters.layout()
        assert isinstance(grid, QGridLayout)
        grid.addWidget(self.verdict, grid.rowCount(), 0, 1, 2)
        self.showing.changed.connect(self._follow)
        self.learn.tabs.currentChanged.connect(self._change_tab)
        self.tutor.turned.connect(self._turned)

    def _add_panels(self) -> None:
        learn, showing = self.learn, self.showing
        learn.add_strip(PlanningStrip(showing, self.finish_phase), lambda snapshot: snapshot.settings.rule.plans)
        learn.add_strip(self.bellman.strip, lambda _: self._on_bellman)
        # While the class is asked, the equation could give the answer away.
        learn.add_tab(self.bellman, phrase("Bellman"), lambda _: not showing.asking, tall=True)
        learn.add_tab(self.errors, phrase("Error"), lambda _: not (showing.truth_hidden or self.tutor.has_table))

    @property
    def _on_bellman(self) -> bool:
        in_sight = not self.learn.presenting or self.showing.selected is not None
        return self.learn.tabs.currentWidget() is self.bellman and in_sight and not self.showing.asking

    def _follow(self) -> None:
        showing, truth, judgement = self.showing, self.oracle.truth, self.oracle.judgement
        self.caption.setVisible(showing.view in ("truth", "error") and not showing.truth_hidden)
        if truth is None:
            self.caption.show_text(self.oracle.excuse)
        elif showing.view == "error":
            self.caption.show_text(tr("The estimate minus {name}.", name=truth.name))
        else:
            self.caption.show_text(tr("The truth: {name}.", name=truth.name))
        self.caption.setToolTip("" if truth else plain_tip(self.caption.words))
        scene = showing.scene
        self.finish_phase.setEnabled(bool(scene and scene.snapshot.planning and scene.snapshot.planning.phase))
        self.verdict.show_text(verdict(scene.snapshot, truth, judgement) if scene and truth and judgement else "")

    def _change_tab(self) -> None:
        QTimer.singleShot(0, self, self.showing.refresh)  # not now: a tab may be hidden in the middle of a refresh

    def _turned(self) -> None:
        if (page := self.tutor.page) is not None and page.step.bellman is not None:
            self.learn.tabs.setCurrentWidget(self.bellman)
            self.bellman.show_form(page.step.bellman)
        elif not self.learn.tabs.isTabVisible(self.learn.tabs.currentIndex()):  # a planner has no Backup tab
            self.learn.tabs.setCurrentWidget(self.learn.history if self.showing.truth_hidden else self.errors)
