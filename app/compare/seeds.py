"""Running a plan's seeds in the background."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from app.control.session import Session
from engine.compare.plan import Plan
from engine.compare.pool import compare
from engine.compare.results import Comparison

GRACE_MS = 250  # after a change, the old curves stay this long; then Stop is offered


class PlanResult(NamedTuple):
    """A plan, with its results so far."""

    plan: Plan
    comparison: Comparison


class SeedRunner(QObject):
    """Runs one plan at a time on a worker thread. `shown` holds the results to draw."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.session = Session(self)
        self.shown: PlanResult | None = None
        self.plan: Plan | None = None  # the last that was asked for
        self._latest: PlanResult | None = None  # the worker writes this
        self._ticket = 0
        self._grace_timer = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace_timer.timeout.connect(self._publish)
        self.session.busy_changed.connect(self._publish)

    @property
    def working(self) -> bool:
        """Whether seeds are being run."""
        return self.session.is_open(self._ticket)

    @property
    def working_long(self) -> bool:
        """Whether they have been running for longer than `GRACE_MS`."""
        return self.working and not self._grace_timer.isActive()

    @property
    def comparison(self) -> Comparison | None:
        """The results so far of the current plan, if there are any."""
        if self.shown and self.shown.plan == self.plan:
            return self.shown.comparison
        return None

    @property
    def finished(self) -> bool:
        """Whether every seed of the current plan is done."""
        return self.comparison is not None and self.comparison.finished

    def run(self, plan: Plan) -> None:
        """Start a plan, and cancel the one that is running."""
        self.stop()
        self.plan = plan
        self._grace_timer.start()
        self._ticket = self.session.run(partial(self._work, plan), stoppable=True)
        self.changed.emit()

    def stop(self) -> None:
        """Cancel the seeds that are not done."""
        self.session.stop()

    def _work(self, plan: Plan) -> Iterator[None]:
        experiment = yield from plan.prepare()
        for comparison in compare(experiment):
            self._latest = PlanResult(plan, comparison)
            yield

    def _publish(self) -> None:
        """Update `shown`. An earlier plan's curves stay during the grace period, so a slider does not blank them."""
        latest = self._latest
        if self._grace_timer.isActive():
            if latest and all(runs.seeds or runs.problem for runs in latest.comparison.runs):
                self.shown = latest
        elif latest and latest.plan == self.plan:
            self.shown = latest
        else:
            self.shown = None
        self.changed.emit()
