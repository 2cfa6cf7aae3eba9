"""A recorded loop as arrays, with an item for each step."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.core.mdp import Bools, Floats, Ints
from engine.homework.watch.tables import Change, State

UNKNOWN_ACTION = -1


class StrayChange(NamedTuple):
    """A change to another entry than the step's own."""

    step: int  # the index of the step after which it was noticed
    is_exact: bool  # False if an earlier step may have made it
    change: Change


@dataclass(frozen=True, eq=False, kw_only=True)
class Steps:
    """Steps, with the table's rows as each step found them. States are numbered in the order that they were met."""

    episode: Ints  # from 1
    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    next_action: Ints  # that was taken, or UNKNOWN_ACTION as an episode ends
    terminated: Bools
    cut_off: Bools  # by the environment or by the loop
    row: Floats  # [step, action]: Q(s,·)
    next_row: Floats  # Q(s′,·)
    next_mask: Bools  # the environment's `action_mask` in s′; all True if it gives none
    old: Floats
    new: Floats
    tolerance: Floats  # of `new`, for rounding
    is_guessed: Bools  # whether the table lacked a value, whose default is not known
    learns: Bools  # False in an episode that changed nothing, as when a policy is only evaluated
    number: Ints  # counting from 1
    visits: Ints  # of the state and action, with this one
    state_visits: Ints

    def __len__(self) -> int:
        return len(self.state)

    def select(self, which: Ints) -> "Steps":
        """Some of the steps."""
        return replace(self, **{field.name: getattr(self, field.name)[which] for field in fields(self)})

    @property
    def entry(self) -> Ints:
        """A number for the state and action."""
        return self.state * self.row.shape[1] + self.action

    @cached_property
    def change(self) -> Floats:
        """What the step added to its own entry."""
        return self.new - self.old

    @cached_property
    def changed(self) -> Bools:
        """Whether the step's own entry has a new value."""
        return np.asarray((self.new != self.old) & ~np.isnan(self.old))

    @cached_property
    def is_usable(self) -> Bools:
        """Whether a right value can be worked out: the table has not overflowed, and s′ has a value."""
        has_next_value = np.isfinite(self.next_row).any(axis=1) & ~np.isposinf(self.next_row).any(axis=1)
        return np.asarray(np.isfinite(self.tolerance) & np.isfinite(self.old) & (self.terminated | has_next_value))

    @cached_property
    def tells_rates(self) -> Bools:
        """The steps to infer rates from. Where there are enough others, those that loops often get wrong stay out."""
        tells = self.changed & self.is_usable & np.isfinite(self.new)
        is_pitfall = self.cut_off | (self.terminated & np.nan_to_num(self.next_row).any(axis=1))
        for doubtful in (self.is_guessed, is_pitfall):
            if np.count_nonzero(tells & ~doubtful) >= 10:
                tells &= ~doubtful
        return np.asarray(tells)

    def sample(self, size: int, n_blocks: int = 6) -> Ints:
        """At most so many of the steps that tell rates, in blocks of neighbours from all along the run."""
        telling = np.flatnonzero(self.tells_rates)
        if len(telling) <= size:
            return telling
        length = size // n_blocks
        starts = np.linspace(0, len(telling) - length, n_blocks).astype(int)
        return np.concatenate([telling[start : start + length] for start in starts])


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording:
    """All that was seen of a loop."""

    steps: Steps
    states: list[State]  # the observations, by number
    first_action: int  # what the environment calls slot 0
    strays: list[StrayChange]  # the first few
    holds_integers: bool
    shares_rows: bool  # whether several states have the very same list or array
    has_other_keys: bool  # whether the table has entries, but never that of a step
    is_full: bool  # whether later steps were left out

    @cached_property
    def strays_by_step(self) -> dict[int, list[Change]]:
        """The stray changes, by the index of their step."""
        by_step: dict[int, list[Change]] = {}
        for stray in self.strays:
            by_step.setdefault(stray.step, []).append(stray.change)
        return by_step


def running_counts(keys: Ints) -> Ints:
    """For each item, how many so far have its key, itself included."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(1, len(keys) + 1) - np.searchsorted(keys[order], keys[order])
    return counts
