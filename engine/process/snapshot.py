"""A moment of a run, as the window draws it. Its arrays are copies, so it never changes."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from engine.commands import Edit, FixOutcome
from engine.core.mdp import Floats, Ints, World
from engine.core.motion import Point
from engine.core.policy_table import PolicyTable
from engine.core.records import Curve, Evaluation, Reason, StepRecord, Switch
from engine.core.saved_arrays import Arrays
from engine.errors import InputError
from engine.i18n import tr
from engine.process.planning_progress import Planning
from engine.settings import Settings
from engine.values.base import Parameters, Sample

Array = TypeVar("Array", bound=NDArray[np.generic])


class LoggedEdit(NamedTuple):
    """An edit, and when it was made."""

    step: int
    episodes: int
    edit: Edit


class WatchedEntry(NamedTuple):
    """One entry's value at some of the run's steps."""

    entry: int
    steps: Floats
    values: Floats
    of_policy: bool = False  # they are π(a|s), since the algorithm learns no values


class SkillPoint(NamedTuple):
    """An evaluation of the agent, and when it was made."""

    step: int
    episodes: int
    evaluation: Evaluation


class History(NamedTuple):
    """What a snapshot says of the timeline around it."""

    end: int = 0  # the furthest step of this branch
    edits: tuple[LoggedEdit, ...] = ()
    left: int | None = None  # the furthest step of the branch that was left, if there is one
    watched: WatchedEntry | None = None
    skill: tuple[SkillPoint, ...] = ()  # up to the snapshot's step; empty unless the run measures it

    def is_recorded(self, number: int) -> bool:
        """Whether the step of this number, counted from 1, was given its outcome by a recording."""
        first = bisect_left(self.edits, number - 1, key=attrgetter("step"))
        end = bisect_left(self.edits, number, key=attrgetter("step"))
        return any(isinstance(logged.edit, FixOutcome) for logged in self.edits[first:end])


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """A moment of a run. The arrays have a row for each state, or in Cat & Mouse for each of `states`."""

    world: World
    settings: Settings  # with α and ε as they have decayed
    steps: int = 0  # or backups, when planning
    episodes: int = 0  # finished; or sweeps
    episode: int = 0  # that of the last step, from 1
    stable_for: int = 0
    q: Floats  # [row, slot], NaN where there is no action
    values: Floats  # the largest Q, or V
    best: Ints  # the actions with the largest Q, or the largest preference, as bits
    preferences: Floats | None = None  # [row, slot], where the policy is a softmax over them
    visits: Ints  # [row, slot]
    table: PolicyTable | None = None  # where the policy is one
    states: Ints | None = None
    focus: tuple[int, int] | None = None  # the cat and the cheese that `states` are for, if not the real ones
    position: int | None = None  # where the next step starts; a planner has none
    state: int | None = None  # the next step's, or the next backup's
    action: int | None = None
    reason: Reason | None = None
    last_step: StepRecord | None = None
    switch: Switch | None = None  # the latest
    trail: tuple[int, ...] = ()  # the entries of the episode's last moves, oldest first
    curve: Curve | None = None
    memory: Arrays = field(default_factory=dict)  # see engine.algorithms.base.memory
    seen: int = 0  # states that the agent has acted in
    parameters: Parameters | None = None  # where the estimates come of weights
    before: Sample | None = None  # then, these rows as they were before the last step, unless that is too much to tell
    is_by_state: bool = True  # False if the estimates depend on more than the state, so that they cannot be listed
    point: Point = ()  # where the next step starts, in a world of real numbers
    path: Floats | None = None  # there, by [point, axis]: the last step's episode, or its last moves
    tiles: Floats | None = None  # by [tiling, axis, low | high]: those that the last step updated
    planning: Planning | None = None
    history: History = field(default_factory=History)

    def rows_for(self, state: int) -> list[int]:
        """The rows that show a state. In Cat & Mouse there may be several, or none."""
        if self.states is None:
            return [state]
        return np.flatnonzero(self.states == state).tolist()

    def row_of(self, state: int) -> int | None:
        """The first row that shows a state; None if it is not on show."""
        return next(iter(self.rows_for(state)), None)

    def best_actions(self, row: int) -> list[int]:
        """The slots of a row's greedy actions."""
        return [slot for slot in range(self.world.n_actions) if int(self.best[row]) >> slot & 1]

    def check_by_state(self) -> None:
        """Raise InputError if a state has no values. In a world of real numbers it has those of its cell's middle."""
        if not (self.is_by_state or self.world.axes):
            raise InputError(tr("These values depend on more than the state, so only the weights hold them."))

    def policy_actions(self, row: int) -> list[int]:
        """The table's actions where there is a table, and otherwise the best."""
        if self.table is None:
            return self.best_actions(row)
        state = row if self.states is None else self.states[row]
        one_row = PolicyTable(self.table.choice[[row]], self.table.mixtures)
        return np.flatnonzero(one_row.probabilities(self.world.available[state][None])).tolist()


def rows_of(states: Ints | None, array: Array, filler: float) -> Array:
    """The rows of an array for a snapshot's `states`. Those that stand for the end get the filler."""
    if states is None:
        return array
    rows = array[np.minimum(states, len(array) - 1)]
    rows[states >= len(array)] = filler
    return cast(Array, rows)


def on_show(snapshot: Snapshot) -> Snapshot:
    """A snapshot with only the rows that its world's picture shows."""
    states = snapshot.world.states_on_show(snapshot.position, None)
    if states is None or snapshot.states is not None:
        return snapshot
    table = snapshot.table
    preferences = snapshot.preferences
    return replace(
        snapshot,
        states=states,
        q=rows_of(states, snapshot.q, np.nan),
        values=rows_of(states, snapshot.values, 0),
        best=rows_of(states, snapshot.best, 0),
        visits=rows_of(states, snapshot.visits, 0),
        preferences=None if preferences is None else rows_of(states, preferences, np.nan),
        table=None if table is None else PolicyTable(rows_of(states, table.choice, 0), table.mixtures),
        before=None,
    )
