"""Worlds whose outcomes can all be listed, and three layouts of that list for the compiled loop.

A draw picks the last outcome whose threshold it exceeds.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.core.layout import RunFields
from engine.core.mdp import Dynamics, Floats, Ints, Outcomes, World
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.native.rng import CERTAIN, draw, gaussian

_UNROLLED = (1, 3, 4)  # numbers of outcomes that get a loop of their own: certain moves, and slips


@dataclass(eq=False, kw_only=True)
class TabularWorld(World):
    """A world that is given by the list of its outcomes."""

    table: Outcomes | None = None

    @property
    def outcomes(self) -> Outcomes:
        assert self.table is not None
        return self.table

    @cached_property
    def dynamics(self) -> Dynamics:
        return dynamics_of(self.outcomes)


@inlined
def _search(thresholds: Ints, low: Index, high: Index, run: RunFields) -> Index:
    """Draw one of the items from `low` up to `high`."""
    if high - low > 1:
        bits = draw(run)
        while high - low > 1:
            middle = (low + high) >> Index(1)
            if bits > thresholds[middle]:
                low = middle
            else:
                high = middle
    return low


@inlined
def _count_below(thresholds: Ints, first: Index, count: int, run: RunFields) -> Index:
    """Draw one of a few items from `first`. It counts, because a branch here could not be predicted."""
    drawn = Index(0)
    if count > 1:
        bits = draw(run)
        for other in range(1, count):
            drawn += Index(bits > thresholds[first + Index(other)])
    return drawn


class Starts(NamedTuple):
    """The start states."""

    states: Ints
    thresholds: Ints

    @inlined
    def draw(self, run: RunFields) -> Index:
        return Index(self.states[_search(self.thresholds, Index(0), Index(len(self.states)), run)])


class VariedOutcomes(NamedTuple):
    """Any number of outcomes for each entry, laid out as in `Outcomes`."""

    starts: Starts
    first: Ints
    thresholds: Ints
    next_states: Ints
    rewards: Floats
    reward_sd: Floats  # empty where there is no noise at all

    @inlined
    def start(self, run: RunFields) -> Index:
        return self.starts.draw(run)

    @inlined
    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        entry = position * n_actions + action
        item = _search(self.thresholds, Index(self.first[entry]), Index(self.first[entry + Index(1)]), run)
        noise = 0.0
        if len(self.reward_sd) and self.reward_sd[item]:
            noise = self.reward_sd[item] * gaussian(run)
        return Index(self.next_states[item]), self.rewards[item] + noise

    @inlined
    def observe(self, position: Index) -> Index:
        return position


class PaddedOutcomes(NamedTuple):
    """Room for the same few outcomes in each entry."""

    starts: Starts
    room: tuple[int, ...]  # as long as that room; the compiler knows a tuple's length, and unrolls the loop
    thresholds: Ints
    next_states: Ints
    rewards: Floats

    @inlined
    def start(self, run: RunFields) -> Index:
        return self.starts.draw(run)

    @inlined
    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        first = (position * n_actions + action) * Index(len(self.room))
        item = first + _count_below(self.thresholds, first, len(self.room), run)
        return Index(self.next_states[item]), self.rewards[item]

    @inlined
    def observe(self, position: Index) -> Index:
        return position


class SharedOutcomes(NamedTuple):
    """The same, where all entries have the same probabilities. Stored once, they never leave the processor's cache."""

    starts: Starts
    room: tuple[int, ...]
    thresholds: Ints
    next_states: Ints
    rewards: Floats
    reward_mask: Index  # of an entry's place in `rewards`: all ones, or 0 where one entry's stand for all

    @inlined
    def start(self, run: RunFields) -> Index:
        return self.starts.draw(run)

    @inlined
    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        first = (position * n_actions + action) * Index(len(self.room))
        drawn = _count_below(self.thresholds, Index(0), len(self.room), run)
        return Index(self.next_states[first + drawn]), self.rewards[(first & self.reward_mask) + drawn]

    @inlined
    def observe(self, position: Index) -> Index:
        return position


def dynamics_of(outcomes: Outcomes) -> Dynamics:
    """The fastest layout that fits these outcomes."""
    starts = _starts(outcomes)
    counts = np.diff(outcomes.first)
    if counts.max() > max(_UNROLLED) or outcomes.reward_sd is not None:
        return VariedOutcomes(
            starts=starts,
            first=outcomes.first.astype(np.uint32),
            thresholds=_thresholds(outcomes.probability, outcomes.first),
            next_states=outcomes.next_state.astype(np.uint32, copy=False),
            rewards=outcomes.reward.astype(np.float64, copy=False),
            reward_sd=np.empty(0) if outcomes.reward_sd is None else outcomes.reward_sd,
        )
    room = next(size for size in _UNROLLED if counts.max() <= size)

    def padded(items: NDArray[Any], kind: type, filler: int = 0) -> NDArray[Any]:
        rows: NDArray[Any] = np.full((len(counts), room), filler, kind)
        rows[np.arange(room) < counts[:, None]] = items
        return rows.ravel()

    all_full = room > 1 and len(outcomes.reward) == room * np.count_nonzero(counts)
    if not (all_full and _repeats(outcomes.probability, room)):
        return PaddedOutcomes(
            starts=starts,
            room=(0,) * room,
            thresholds=padded(_thresholds(outcomes.probability, outcomes.first), np.uint32, filler=CERTAIN - 1),
            next_states=padded(outcomes.next_state, np.uint32),
            rewards=padded(outcomes.reward, np.float64),
        )
    pays_alike = _repeats(outcomes.reward, room)
    return SharedOutcomes(
        starts=starts,
        room=(0,) * room,
        thresholds=_thresholds(outcomes.probability[:room], np.array([0, room])),
        next_states=padded(outcomes.next_state, np.uint32),
        rewards=outcomes.reward[:room].astype(np.float64) if pays_alike else padded(outcomes.reward, np.float64),
        reward_mask=Index(0) if pays_alike else ~Index(0),
    )


def one_outcome(world: World, state: int, action: int, next_state: int, reward: float) -> PaddedOutcomes:
    """Dynamics for a single step, from this state by this action. Episodes start as they do in the world."""
    entry = state * world.n_actions + action
    next_states = np.zeros(world.slots.size, np.uint32)
    next_states[entry] = next_state
    rewards = np.zeros(world.slots.size)
    rewards[entry] = reward
    return PaddedOutcomes(
        starts=_starts(world.outcomes),
        room=(0,),
        thresholds=np.zeros(1, np.uint32),
        next_states=next_states,
        rewards=rewards,
    )


def _starts(outcomes: Outcomes) -> Starts:
    return Starts(
        states=outcomes.starts.astype(np.uint32),
        thresholds=_thresholds(outcomes.start_probability, np.array([0, len(outcomes.starts)])),
    )


def _repeats(items: Floats, period: int) -> bool:
    return bool((items.reshape(-1, period) == items[:period]).all())


def _thresholds(probabilities: Floats, first: Ints) -> Ints:
    """For each item, the probability of those before it in its group, in 32 bits."""
    fine = np.rint(probabilities * 2.0**52).astype(np.uint64)  # whole numbers, whose sum may wrap but never rounds
    before = np.cumsum(fine)
    before -= fine
    del fine
    counts = np.diff(first)
    before -= np.repeat(before[first[:-1][counts > 0]], counts[counts > 0])
    before >>= np.uint64(20)
    return np.minimum(before, CERTAIN - 1, out=before).astype(np.uint32)
