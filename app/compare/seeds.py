"""Running a plan's seeds behind the window. A newer plan drops the one under way."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.control.session import Session
from engine.compare.plan import Plan
from engine.compare.results import Comparison

PATIENCE_MS = 250  # for which the last curves stay on show; work that takes longer becomes something to Stop


class Seeds(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.session = Session(self)
        self.shown: tuple[Plan, Comparison] | None = None
        self.plan: Plan | None = None  # the last that was asked for
        self._latest: tuple[Plan, Comparison] | None = None  # the worker writes this
        self._ticket = 0
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._follow)
        self.session.busy_changed.connect(self._follow)

    @property
    def working(self) -> bool:
        return self.session.is_open(self._ticket)

    @property
    def lasting(self) -> bool:
        return self.working and not self._patience.isActive()

    @property
    def comparison(self) -> Comparison | None:
        """What is known of the last plan."""
        return self.shown[1] if self.shown and self.shown[0] == self.plan else None

    @property
    def finished(self) -> bool:
        return self.comparison is not None and self.comparison.finished

    def run(self, plan: Plan) -> None:
        self.stop()
        self.plan = plan
        self._patience.start()
        self._ticket = self.session.run(partial(self._work, plan), stoppable=True)
        self.changed.emit()

    def stop(self) -> None:
        self.session.stop()

    def _work(self, plan: Plan) -> Iterator[None]:
        experiment = yield from plan.prepare()
        from engine.compare.pool import compare

        for comparison in compare(experiment):
            self._latest = plan, comparison
            yield

    def _follow(self) -> None:
        """While a slider moves, the curves of a moment ago are better than none."""
        latest = self._latest
        if latest and all(runs.seeds or runs.problem for runs in latest[1].runs) and self._patience.isActive():
            self.shown = latest
        elif not self._patience.isActive():
            self.shown = latest if latest and latest[0] == self.plan else None
        self.changed.emit()
