"""The curve of the error: live while the run goes on, and filled in from its past when it stops."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QStackedWidget

from app.panels.plot import Plot, Throttle
from app.panels.series import Series
from app.style import theme
from app.style.retranslation import set_texts
from app.truth.solver import TruthSolver
from app.widgets.layout import on_paper
from engine.core.mdp import Floats
from engine.explain.views import NO_ESTIMATE
from engine.i18n import N_, number, tr
from engine.process.base import Checkpoint
from engine.process.snapshot import Snapshot
from engine.simulation import Simulation
from engine.timeline.error_curve import error_curve
from engine.timeline.timeline import Branch

_MAX_POINTS = 1000


class ErrorCurve(QStackedWidget):
    """A plot of the RMS error of the estimate by step."""

    def __init__(self, solver: TruthSolver) -> None:
        super().__init__()
        self.solver = solver
        self.view_state = solver.view_state
        self.plot = Plot()
        self.points: Floats = np.empty((0, 2))  # step and error
        self.message = QLabel(wordWrap=True, margin=12, textFormat=Qt.TextFormat.PlainText)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.message)
        self.addWidget(self.plot)
        self.setObjectName("error_curve")
        set_texts(self, tip=N_("The root of the mean squared gap between the estimate and the present truth."))
        on_paper(self)
        self._run: tuple[object, ...] = ()  # what the points are of
        self._replayed: tuple[object, int] = (None, 0)  # the same, and how far it has been replayed
        self._job = 0
        self._throttle = Throttle(self, self.redraw)
        self.view_state.changed.connect(self._throttle.schedule)
        solver.playback.running_changed.connect(self._throttle.schedule)

    @property
    def series(self) -> Series | None:
        """The curve, or None while it is hidden and so out of date."""
        shown = self.plot.isVisible() and len(self.points)
        if shown:
            return Series(tr("RMS error by step"), tr("Step"), self.points[:, 0], self.points[:, 1])
        return None

    def showEvent(self, event: QShowEvent) -> None:
        self._throttle.schedule()

    def redraw(self) -> None:
        """Add the present error to the curve, and replay the run's past if points are missing."""
        snapshot = self.view_state.snapshot
        truth = self.solver.truth
        if snapshot is None or not self.isVisible():
            return
        self.message.setText(self.solver.message)
        if not snapshot.settings.learns_values:
            self.message.setText(tr(NO_ESTIMATE))
            truth = None
        self.setCurrentWidget(self.plot if truth else self.message)
        if truth is None:
            return
        if (run := self._identity(snapshot)) != self._run:
            steered = self.solver.playback.running and self._run[:1] == run[:1]  # an edit leaves the past as it was
            self._run = run
            if not steered:
                self.points = self.points[:0]
        self.points = self.points[self.points[:, 0] <= snapshot.steps]
        live = snapshot.states is None and self.solver.accuracy
        if live:
            past = self.points[self.points[:, 0] < snapshot.steps]
            self.points = np.vstack([past[:: 1 + len(past) // _MAX_POINTS], (snapshot.steps, live.rms)])
        if self._replayed[0] == run and 0 <= snapshot.steps - self._replayed[1] <= bool(live):
            self._replayed = run, snapshot.steps
        elif not self.solver.playback.running:
            self._replay(snapshot)
        title = tr("RMS error by step")
        if len(self.points):
            title += f": {number(self.points[-1, 1], 3)}"
        self.plot.draw(title, self.points[:, 0], self.points[:, 1], theme.current().danger, level=0.0)

    def _identity(self, snapshot: Snapshot) -> tuple[object, ...]:
        settings = snapshot.settings
        start = (settings.algorithm, settings.seed, settings.initial_q, settings.representation)
        return self.solver.truth, snapshot.history.edits, start

    def _replay(self, snapshot: Snapshot) -> None:
        run = self._run
        truth = self.solver.truth

        def work(past: tuple[Branch, Checkpoint]) -> None:
            if truth is not None and run == self._run and past[1].world is snapshot.world:
                self._job = self.solver.session.attempt(partial(error_curve, *past, truth), take, stoppable=True)

        def take(points: Floats) -> None:
            if run == self._run:
                self.points = points
                self._replayed = (run, int(points[-1, 0]))
            self._throttle.schedule()

        if self.view_state.session.busy or self.solver.session.is_open(self._job):
            self._throttle.schedule()
        else:
            self.view_state.session.ask(_past_of, work)


def _past_of(simulation: Simulation) -> tuple[Branch, Checkpoint]:
    return simulation.timeline.branch.copy(), simulation.process.save()
