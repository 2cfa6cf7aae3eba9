"""Working out the truth on a thread of its own, and judging each snapshot by it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer

from app.board.scene import Exact
from app.conductor import Conductor
from app.session import Session
from engine.errors import InputError
from engine.mdp import World
from engine.planning.judgement import Judgement, judge, reachable
from engine.planning.truth import Aim, Truth, aim_of, find_truth
from engine.records import Table
from engine.snapshot import Snapshot
from engine.words import tr
from engine.work import Work

MOST_UNASKED = 100_000  # entries of Q; a larger world's truth costs time and memory, so it waits to be asked for
MOST_AT_ONCE = 4000  # entries that the window's own thread judges in each frame
_REST_MS = 400  # between judgements of a larger table, while the run goes on
_CALM_MS, _CALM_RUNNING_MS = 60, 300  # for which the aim must hold still before work begins


class Oracle(QObject):
    def __init__(self, conductor: Conductor, parent: QObject) -> None:
        super().__init__(parent)
        self.conductor, self.showing, self.session = conductor, conductor.showing, Session(self)
        self.askers: list[Callable[[], bool]] = [lambda: self.showing.view in ("policy", "truth", "error")]
        self.truth: Truth | None = None  # only while it holds for the snapshot on show, and may be shown
        self.judgement: Judgement | None = None
        self._aim: Aim | None = None
        self._found: Truth | None = None  # the latest, which may lend its optimum to the next
        self._problem = ""
        self._ticket = self._judging = 0
        self._judged: Snapshot | None = None
        self._table: tuple[object, Table | None] = (None, None)  # Cat & Mouse's whole table, and what it depends on
        self._calm, self._rest = QTimer(self, singleShot=True), QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._catch_up)
        self._calm.timeout.connect(self._begin)
        self.session.crashed.connect(self.showing.session.crashed)
        self.showing.preparing.connect(self._prepare)

    @property
    def excuse(self) -> str:
        """Why there is no truth on show."""
        if self.showing.truth_hidden:
            return tr("This lesson keeps the truth hidden.")
        return self._problem or tr("Working out the exact values…")

    def refresh(self) -> None:
        self._problem = ""  # it was put in the language of its time
        self.showing.refresh()

    def _prepare(self, shown: Snapshot) -> None:
        snapshot = self.showing.snapshot or shown
        if (aim := self._aim_of(snapshot)) != self._aim:
            self._aim, self._problem, self._ticket = aim, "", 0
            self.session.stop()
            self._calm.stop()
            if self._found and self._found.aim.world is not snapshot.world:
                self._found = None
        known = self._found if self._found and self._found.aim == aim else None
        under_way = self._calm.isActive() or self.session.is_open(self._ticket)
        if aim and not (known or self._problem or under_way) and self._wanted(snapshot):
            self._calm.start(_CALM_RUNNING_MS if self.conductor.running else _CALM_MS)
        if (truth := None if self.showing.truth_hidden else known) is not self.truth:
            self.truth, self.judgement, self._judged = truth, None, None
        self.showing.truth = self._exact(shown, truth) if truth else None

    def _wanted(self, snapshot: Snapshot) -> bool:
        unasked = snapshot.episodes > 0 and snapshot.world.slots.size <= MOST_UNASKED
        return not self.showing.truth_hidden and (unasked or any(asks() for asks in self.askers))

    def _aim_of(self, snapshot: Snapshot) -> Aim | None:
        """None while the whole of a policy table is waited for."""
        try:
            return aim_of(snapshot.world, snapshot.settings, snapshot.table)
        except InputError:
            edits = [logged for logged in snapshot.history.edits if logged.step <= snapshot.steps]
            key = (snapshot.world, snapshot.switch, edits)
        if self._table[0] == key:
            return self._table[1] and aim_of(snapshot.world, snapshot.settings, self._table[1])
        if self._wanted(snapshot):
            self._table = key, None
            self.showing.session.ask(
                lambda run: run.snapshot(whole=True), partial(self._take_table, key, snapshot.world)
            )
        return None

    def _take_table(self, key: object, world: World, whole: Snapshot) -> None:
        if self._table[0] is key:
            self._table = (key, whole.table) if whole.world is world else (None, None)
            self.showing.refresh()

    def _begin(self) -> None:
        if self._aim is not None:
            finding = partial(_find, self._aim, self._found)
            self._ticket = self.session.attempt(finding, partial(self._arrive, self._aim), stoppable=True)

    def _arrive(self, aim: Aim, result: Truth | InputError) -> None:
        if aim == self._aim:
            if isinstance(result, InputError):
                self._problem = str(result)
            else:
                self._found = result
            self.showing.refresh()

    def _exact(self, shown: Snapshot, truth: Truth) -> Exact:
        if shown is not self._judged and shown.q.size <= MOST_AT_ONCE:
            self._judged, self.judgement = shown, judge(shown, truth)
        elif self._judged is not (snapshot := self.showing.snapshot) and shown.q.size > MOST_AT_ONCE:
            self._judge_aside(snapshot or shown, truth)
        return Exact.of(shown, truth, self.judgement)

    def _catch_up(self) -> None:
        if self.truth and self._judged is not self.showing.snapshot and not self.showing.session.busy:
            self.showing.refresh()

    def _judge_aside(self, snapshot: Snapshot, truth: Truth) -> None:
        """A large table's marks follow a moment behind it."""

        def take(judgement: Judgement) -> None:
            if truth is self.truth:
                self.judgement = judgement
                self.showing.refresh()

        if self.conductor.running and not any(asks() for asks in self.askers):
            self.judgement = None
        elif not (self.session.is_open(self._judging) or (self.conductor.running and self._rest.isActive())):
            self._rest.start()
            self._judged, self._judging = snapshot, self.session.attempt(partial(judge, snapshot, truth), take)


def _find(aim: Aim, earlier: Truth | None) -> Work[Truth]:
    truth = yield from find_truth(aim, earlier)
    reachable(aim.world, np.zeros(aim.world.slots.shape, bool))  # so that the window's thread never compiles it
    return truth
