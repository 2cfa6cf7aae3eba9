"""Recording a loop as it runs. An update is whatever happens to the table between two calls of `step`.

Each step reads only the rows of s and s′. The rest of the table is scanned as often as a fixed share of the time
allows, and at once when an update seems to have gone elsewhere.
"""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.mdp import Bools, Floats
from engine.homework.watch.steps import UNKNOWN_ACTION, Recording, Steps, StrayChange, running_counts
from engine.homework.watch.tables import MISSING, Change, Row, State, Table, changes_in

MAX_STEPS = 200_000
_MAX_VALUES = 1_600_000  # in the rows of s, so an environment with many actions gets fewer steps
_MAX_STRAYS = 500
_FIRST_CREDIT = 50_000  # rows that may be scanned before any is earned
_CREDIT_PER_STEP = 2
_EXTRA_SCANS = 30  # after steps that left their own entry as it was
_ROUNDING_ERRORS = 8  # that may add up in one update


class Transition(NamedTuple):
    """One call of `step`."""

    state: State
    action: int  # the slot
    reward: float
    next_state: State
    terminated: bool
    truncated: bool
    next_mask: Sequence[int] | None


class _Pending(NamedTuple):
    """A step whose update is still to come, with the rows of s and s′ as it found them."""

    transition: Transition
    row: Row
    next_row: Row


class Recorder:
    """The steps made with one table, up to a limit."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.n_actions = len(table.spaces.actions)
        self.n_steps = 0  # whose update has been seen
        self._limit = min(MAX_STEPS, _MAX_VALUES // self.n_actions)
        self._episode = 0
        self._pending: _Pending | None = None
        self._numbers: dict[State, int] = {}  # in the order that the states were met
        self._integers = array("i")  # by step: the episode, s, a, s′, terminated and truncated
        self._floats = array("d")  # by step: the reward, the new value, and the rows of s and s′
        self._masks = bytearray()
        self._no_mask = bytes([1] * self.n_actions)
        self._defaults: set[float] = set()  # that new entries of a dict were given; two are enough to know of
        self._terminals: set[State] = set()
        self._strays: list[StrayChange] = []
        self._lacks_own_entry = False  # whether the last step's entry is still not in the dict
        self._had_own_entry = False  # whether any step's was
        self._credit = _FIRST_CREDIT
        self._extra_scans = _EXTRA_SCANS
        self._scanned_at = 0

    @property
    def is_full(self) -> bool:
        """Whether it records no more."""
        return self.n_steps >= self._limit

    def follow(self, source: object, begins_episode: bool) -> bool:
        """Read the table from this object from now on. Returns False if it is not the one that was being learned."""
        table = self.table
        is_new_object = source is not table.source
        if is_new_object and not table.can_read(source):
            return False
        table.source = source
        if not begins_episode:
            return True
        if is_new_object and not self.is_full and table.has_changed_rows(2):  # the last update explains one
            return False
        return not table.was_cleared()

    def add(self, transition: Transition, begins_episode: bool) -> None:
        """Record a step, whose update is still to come. The one before must have been settled."""
        if begins_episode or not self._episode:
            self._episode += 1
        row = self.table.row(transition.state)
        self._pending = _Pending(transition, row, self.table.row(transition.next_state))

    def settle(self) -> None:
        """Record what the loop has done to the table since the last step."""
        if self._pending is None:
            return
        transition, row, _ = self._pending
        has_changed = self._record_update(self._pending)
        self._credit += _CREDIT_PER_STEP
        if len(self._strays) >= _MAX_STRAYS:
            return
        if self._credit >= self.table.scan_cost:
            self._credit -= self.table.scan_cost
            self._scan()
        elif self._extra_scans and not has_changed and transition.reward != row[transition.action]:
            self._extra_scans -= 1
            self._scan()

    def finish(self, source: object) -> None:
        """Settle the last step, unless its update may be still to come, or the table was reworked after the loop."""
        if self._pending is None or not self.follow(source, begins_episode=False):
            return
        transition, row, _ = self._pending
        new = self.table.row(transition.state)[transition.action]
        is_updated = new is not MISSING and new != row[transition.action]
        if (is_updated or transition.terminated or transition.truncated) and not self.table.has_changed_rows(3):
            self._record_update(self._pending)
            self._scan()

    def _record_update(self, pending: _Pending) -> bool:
        """Write down the pending step. Returns whether its own entry has changed."""
        (state, action, reward, next_state, terminated, truncated, mask), row, next_row = pending
        self._pending = None
        self.n_steps += 1
        if terminated:
            self._terminals.add(next_state)
        after = self.table.row(state)
        new = after[action]
        self._lacks_own_entry = new is MISSING
        if self._lacks_own_entry:
            new = row[action]
        else:
            self._had_own_entry = True
        has_changed = new is not row[action] and new != row[action]
        row = self._compare(state, row, after, own_action=action)
        if next_state == state:
            next_row = row
        else:
            next_row = self._compare(next_state, next_row, self.table.row(next_state))
        number = self._numbers.setdefault(state, len(self._numbers))
        next_number = self._numbers.setdefault(next_state, len(self._numbers))
        self._integers.extend((self._episode, number, action, next_number, terminated, truncated))
        self._floats.extend((reward, new, *row, *next_row))
        self._masks.extend(self._no_mask if mask is None else mask)
        return has_changed

    def _compare(self, state: State, before: Row, after: Row, own_action: int | None = None) -> Row:
        """Note a row's stray changes. Returns it as it was, with the entries that the loop has added since."""
        seen = self.table.last_seen(state)
        if after != seen:
            self.table.remember(state, after)
        if seen is not None and seen != before:
            self._note_strays(changes_in(state, seen, before), is_exact=False)
        others = after.copy()
        if own_action is not None:
            others[own_action] = before[own_action]
        if others == before:
            return before
        self._note_strays(changes_in(state, before, others), is_exact=True)
        for action, value in enumerate(before):
            if value is not MISSING:
                others[action] = value
            elif others[action] is not MISSING and not self._lacks_own_entry and len(self._defaults) < 2:
                self._defaults.add(others[action])
        return others

    def _scan(self) -> None:
        self._note_strays(self.table.scan(_MAX_STRAYS), is_exact=self._scanned_at == self.n_steps - 1)
        self._scanned_at = self.n_steps

    def _note_strays(self, changes: list[Change], is_exact: bool) -> None:
        """An entry that is added counts only if it seems to be in place of the step's own."""
        for change in changes:
            if change.old is MISSING:
                if not (is_exact and self._lacks_own_entry and change.new != 0):
                    continue
                change = change._replace(old=0.0)
            clears_terminal = change.new == 0 and change.state in self._terminals
            if not clears_terminal and len(self._strays) < _MAX_STRAYS:
                self._strays.append(StrayChange(self.n_steps - 1, is_exact, change))

    def recording(self) -> Recording:
        """A copy of what has been settled. There must be a step."""
        integers = np.array(self._integers, np.int64).reshape(self.n_steps, -1)
        episode, state, action, next_state = integers[:, :4].T
        terminated, truncated = integers[:, 4:].T.astype(bool)
        floats = np.array(self._floats).reshape(self.n_steps, -1)
        reward = floats[:, 0]
        new = floats[:, 1]
        row, next_row = np.hsplit(floats[:, 2:], 2)
        own = (np.arange(self.n_steps), action)
        is_guessed = self._needs_guess(row[own], next_row, terminated)
        if self.table.grows:
            floats[np.isnan(floats)] = self._default
        old = row[own]

        goes_on = np.append(episode[1:] == episode[:-1], False)
        breaks_off = ~goes_on  # the loop may have a limit of its own
        breaks_off[-1] = False
        has_changed = new != old
        has_changed[[stray.step for stray in self._strays]] = True
        steps = Steps(
            episode=episode,
            state=state,
            action=action,
            reward=reward,
            next_state=next_state,
            next_action=np.where(goes_on & ~terminated, np.roll(action, -1), UNKNOWN_ACTION),
            terminated=terminated,
            cut_off=~terminated & (truncated | breaks_off),
            row=row,
            next_row=next_row,
            next_mask=np.array(self._masks, bool).reshape(self.n_steps, -1),
            old=old,
            new=new,
            tolerance=self._tolerance(old, new, reward, next_row),
            is_guessed=is_guessed,
            learns=np.isin(episode, episode[has_changed]),
            number=np.arange(1, self.n_steps + 1),
            visits=running_counts(state * self.n_actions + action),
            state_visits=running_counts(state),
        )
        return Recording(
            steps=steps,
            states=list(self._numbers),
            first_action=self.table.spaces.actions.start,
            strays=list(self._strays),
            holds_integers=self.table.holds_integers,
            shares_rows=self.table.shares_rows,
            has_other_keys=len(self.table.source) > 0 and not self._had_own_entry,
            is_full=self.is_full,
        )

    @property
    def _default(self) -> float:
        """What a dict's missing entries are taken to be."""
        return next(iter(self._defaults)) if len(self._defaults) == 1 else 0.0

    def _needs_guess(self, old: Floats, next_row: Floats, terminated: Bools) -> Bools:
        """By step, whether it needs a missing entry of a dict whose default is not known."""
        if len(self._defaults) == 1 or not self.table.grows:
            return np.zeros(self.n_steps, bool)
        return np.asarray(np.isnan(old) | (np.isnan(next_row).any(axis=1) & ~terminated))

    def _tolerance(self, old: Floats, new: Floats, reward: Floats, next_row: Floats) -> Floats:
        sizes = np.abs(np.column_stack([old, reward, np.nan_to_num(next_row, neginf=0.0)])).max(axis=1)
        smallest = float(np.finfo(np.float32).tiny)
        if self.table.precision > np.finfo(np.float32).eps:
            smallest = float(np.finfo(np.float16).smallest_subnormal)
        tolerance = _ROUNDING_ERRORS * (self.table.precision * sizes + smallest) + _rounding(new[new != old])
        return np.where(sizes < math.sqrt(np.finfo(float).max), tolerance, np.inf)


def _rounding(values: Floats) -> float:
    """Half of the last decimal place, if the loop plainly rounds its values to a few."""
    if len(np.unique(values)) >= 50:
        for decimals in range(1, 9):
            if np.array_equal(values.round(decimals), values):
                return 0.5001 * 10.0**-decimals
    return 0.0
