"""Computing the true values on a background thread, and comparing each snapshot with them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer

from app.board.scene import TrueValues
from app.control.playback import Playback
from app.control.session import Session
from engine.core.mdp import World
from engine.core.policy_table import PolicyTable
from engine.core.work import Work
from engine.errors import InputError
from engine.i18n import tr
from engine.native import IS_COMPILED
from engine.planning.accuracy import Accuracy, measure_accuracy, reachable
from engine.planning.truth import Truth, TruthQuery, find_truth, truth_query
from engine.process.snapshot import Snapshot

# entries of Q; a larger world's truth costs time and memory, so it waits to be asked for
MAX_UNASKED = 100_000 if IS_COMPILED else 1000
MAX_AT_ONCE = 4000  # entries that the window's own thread judges in each frame
_COOLDOWN_MS = 400  # between judgements of a larger table, while the run goes on
# how long the query must stay the same before work begins
_DEBOUNCE_MS = 60
_DEBOUNCE_RUNNING_MS = 300


class TruthSolver(QObject):
    """Keeps `truth` and `accuracy` up to date for the snapshot on show."""

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self.playback = playback
        self.view_state = playback.view_state
        self.session = Session(self)
        self.demands: list[Callable[[], bool]] = [lambda: self.view_state.view in ("policy", "truth", "error")]
        self.truth: Truth | None = None  # only while it holds for the snapshot on show, and may be shown
        self.accuracy: Accuracy | None = None
        self._query: TruthQuery | None = None
        self._found: Truth | None = None  # the latest solution, whose optimal values the next may reuse
        self._problem = ""
        self._job = 0
        self._accuracy_job = 0
        self._measured: Snapshot | None = None
        # what Cat & Mouse's whole policy table depends on, and the table
        self._table: tuple[object, PolicyTable | None] = (None, None)
        self._debounce = QTimer(self, singleShot=True)
        self._cooldown = QTimer(self, singleShot=True, interval=_COOLDOWN_MS)
        self._cooldown.timeout.connect(self._catch_up)
        self._debounce.timeout.connect(self._begin)
        self.session.crashed.connect(self.view_state.session.crashed)
        self.view_state.preparing.connect(self._prepare)

    @property
    def message(self) -> str:
        """Why there is no truth on show."""
        if self.view_state.truth_hidden:
            return tr("This lesson keeps the truth hidden.")
        return self._problem or tr("Working out the exact values…")

    def refresh(self) -> None:
        """Forget the last error message, which may be in another language, and try again."""
        self._problem = ""
        self.view_state.refresh()

    def offer(self, truth: Truth) -> None:
        """Take a solution that was found elsewhere, if it is the one that is wanted."""
        if truth.query == self._query:
            self._debounce.stop()
            self._receive(truth.query, truth)

    def _prepare(self, shown: Snapshot) -> None:
        snapshot = self.view_state.snapshot or shown
        if (query := self._truth_query(snapshot)) != self._query:
            self._query = query
            self._problem = ""
            self._job = 0
            self.session.stop()
            self._debounce.stop()
            if self._found and self._found.query.world is not snapshot.world:
                self._found = None
        known = None
        if self._found and self._found.query == query:
            known = self._found
        under_way = self._debounce.isActive() or self.session.is_open(self._job)
        if query and not (known or self._problem or under_way) and self._wanted(snapshot):
            self._debounce.start(_DEBOUNCE_RUNNING_MS if self.playback.running else _DEBOUNCE_MS)
        truth = known
        if self.view_state.truth_hidden:
            truth = None
        if truth is not self.truth:
            self.truth = truth
            self.accuracy = None
            self._measured = None
        self.view_state.truth = None
        if truth:
            self.view_state.truth = self._true_values(shown, truth)

    def _wanted(self, snapshot: Snapshot) -> bool:
        unasked = snapshot.episodes > 0 and snapshot.world.slots.size <= MAX_UNASKED
        return not self.view_state.truth_hidden and (unasked or any(demand() for demand in self.demands))

    def _truth_query(self, snapshot: Snapshot) -> TruthQuery | None:
        """None while the whole of a policy table is waited for."""
        try:
            return truth_query(snapshot.world, snapshot.settings, snapshot.table)
        except InputError:
            edits = [logged for logged in snapshot.history.edits if logged.step <= snapshot.steps]
            key = (snapshot.world, snapshot.switch, edits)
        if self._table[0] == key:
            return self._table[1] and truth_query(snapshot.world, snapshot.settings, self._table[1])
        if self._wanted(snapshot):
            self._table = key, None
            self.view_state.session.ask(
                lambda run: run.snapshot(whole=True), partial(self._take_table, key, snapshot.world)
            )
        return None

    def _take_table(self, key: object, world: World, whole: Snapshot) -> None:
        if self._table[0] is key:
            if whole.world is world:
                self._table = (key, whole.table)
            else:
                self._table = (None, None)
            self.view_state.refresh()

    def _begin(self) -> None:
        if self._query is not None:
            finding = partial(_find, self._query, self._found)
            self._job = self.session.attempt(finding, partial(self._receive, self._query), stoppable=True)

    def _receive(self, query: TruthQuery, result: Truth | InputError) -> None:
        if query == self._query:
            if isinstance(result, InputError):
                self._problem = str(result)
            else:
                self._found = result
            self.view_state.refresh()

    def _true_values(self, shown: Snapshot, truth: Truth) -> TrueValues:
        if shown is not self._measured and shown.q.size <= MAX_AT_ONCE:
            self._measured = shown
            self.accuracy = measure_accuracy(shown, truth)
        elif self._measured is not (snapshot := self.view_state.snapshot) and shown.q.size > MAX_AT_ONCE:
            self._measure_in_background(snapshot or shown, truth)
        return TrueValues.of(shown, truth, self.accuracy)

    def _catch_up(self) -> None:
        if self.truth and self._measured is not self.view_state.snapshot and not self.view_state.session.busy:
            self.view_state.refresh()

    def _measure_in_background(self, snapshot: Snapshot, truth: Truth) -> None:
        """Measure the accuracy of a large table in the background, so that its marks appear a moment later."""

        def take(accuracy: Accuracy) -> None:
            if truth is self.truth:
                self.accuracy = accuracy
                self.view_state.refresh()

        if self.playback.running and not any(demand() for demand in self.demands):
            self.accuracy = None
        elif not (self.session.is_open(self._accuracy_job) or (self.playback.running and self._cooldown.isActive())):
            self._cooldown.start()
            self._measured = snapshot
            self._accuracy_job = self.session.attempt(partial(measure_accuracy, snapshot, truth), take)


def _find(query: TruthQuery, earlier: Truth | None) -> Work[Truth]:
    truth = yield from find_truth(query, earlier)
    reachable(query.world, np.zeros(query.world.slots.shape, bool))  # so that the window's thread never compiles it
    return truth
