"""A world as the compiled loop meets it: where to start, how to move, and what the agent sees."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from engine.core.mdp import Floats, Ints, Outcomes
from engine.core.records import Index
from engine.native.jit import inlined
from engine.native.rng import CERTAIN, draw, gaussian, split

_UNROLLED = (1, 3, 4)  # numbers of outcomes that get a loop of their own: certain moves, and slips


class Dynamics(NamedTuple):
    name: str
    n_outcomes: int  # every entry has room for this many outcomes; 0 if their number varies
    start: Callable[..., Any]  # (data, run) → position
    move: Callable[..., Any]  # (data, run, position, action, n_actions, n_outcomes) → next position, reward
    observe: Callable[..., Any]  # (data, position) → state
    data: Any


class Listed(NamedTuple):
    """Outcomes ready to be drawn: a draw picks the last whose threshold it reaches."""

    first: Any
    thresholds: Any
    next_states: Any
    rewards: Any
    noise: Any  # empty where there is none
    starts: Any
    start_thresholds: Any
    reward_mask: Any  # of an entry's place in `rewards`: all ones, or 0 where one entry's stand for all


@inlined
def search(thresholds: Any, low: Any, high: Any, run: Any) -> Any:
    """Draw one of the items from `low` up to `high`."""
    if high - low > 1:
        half = split(draw(run))[0]
        while high - low > 1:
            middle = (low + high) >> Index(1)
            low, high = (middle, high) if half > thresholds[middle] else (low, middle)
    return low


@inlined
def start(world: Listed, run: Any) -> Any:
    return Index(world.starts[search(world.start_thresholds, Index(0), Index(len(world.starts)), run)])


@inlined
def move(world: Listed, run: Any, state: Any, action: Any, n_actions: Any, n_outcomes: Any) -> Any:
    entry = state * n_actions + action
    if n_outcomes == 0:
        item = search(world.thresholds, Index(world.first[entry]), Index(world.first[entry + Index(1)]), run)
        noise = world.noise[item] if len(world.noise) else 0.0
        return Index(world.next_states[item]), world.rewards[item] + (noise * gaussian(run) if noise else 0.0)
    item = first = entry * n_outcomes
    if n_outcomes > 1:
        half = split(draw(run))[0]
        for other in range(1, np.int64(n_outcomes)):  # counted, because a branch here could not be predicted
            item += Index(half > world.thresholds[first + Index(other)])
    return Index(world.next_states[item]), world.rewards[item]


@inlined
def move_alike(world: Listed, run: Any, state: Any, action: Any, n_actions: Any, n_outcomes: Any) -> Any:
    """`move`, where all entries have the same chances. Stored once, they never leave the processor's cache."""
    first = (state * n_actions + action) * n_outcomes
    half = split(draw(run))[0]
    drawn = Index(0)
    for other in range(1, np.int64(n_outcomes)):
        drawn += Index(half > world.thresholds[other])
    return Index(world.next_states[first + drawn]), world.rewards[(first & world.reward_mask) + drawn]


@inlined
def observe(world: Listed, position: Any) -> Any:
    return position


def table_dynamics(outcomes: Outcomes) -> Dynamics:
    counts = np.diff(outcomes.first)
    n_outcomes = next((size for size in _UNROLLED if counts.max() <= size and outcomes.reward_sd is None), 0)

    def laid_out(items: Any, kind: type, filler: int = 0) -> Any:
        if not n_outcomes:
            return items.astype(kind, copy=False)
        padded: Any = np.full((len(counts), n_outcomes), filler, kind)
        padded[np.arange(n_outcomes) < counts[:, None]] = items
        return padded.ravel()

    full = n_outcomes > 1 and len(outcomes.reward) == n_outcomes * np.count_nonzero(counts)
    slips_alike = full and _repeats(outcomes.probability, n_outcomes)
    pays_alike = slips_alike and _repeats(outcomes.reward, n_outcomes)
    if slips_alike:
        thresholds = _thresholds(outcomes.probability[:n_outcomes], np.array([0, n_outcomes]))
    else:
        thresholds = laid_out(_thresholds(outcomes.probability, outcomes.first), np.uint32, CERTAIN - 1)
    data = Listed(
        outcomes.first[: 0 if n_outcomes else None].astype(np.uint32),
        thresholds,
        laid_out(outcomes.next_state, np.uint32),
        outcomes.reward[:n_outcomes].astype(np.float64) if pays_alike else laid_out(outcomes.reward, np.float64),
        np.empty(0) if outcomes.reward_sd is None else outcomes.reward_sd,
        outcomes.starts.astype(np.uint32),
        _thresholds(outcomes.start_probability, np.array([0, len(outcomes.starts)])),
        Index(0) if pays_alike else ~Index(0),
    )
    if slips_alike:
        return Dynamics("alike", n_outcomes, start, move_alike, observe, data)
    return Dynamics("table", n_outcomes, start, move, observe, data)


def _repeats(items: Floats, period: int) -> bool:
    return bool((items.reshape(-1, period) == items[:period]).all())


def _thresholds(chances: Floats, first: Ints) -> Ints:
    """For each item, the chance of those before it in its group, in 32 bits."""
    fine = np.rint(chances * 2.0**52).astype(np.uint64)  # whole numbers, whose running sum may wrap but never rounds
    before = np.cumsum(fine)
    counts = np.diff(first)
    before -= fine
    del fine
    before -= np.repeat(before[first[:-1][counts > 0]], counts[counts > 0])
    before >>= np.uint64(20)
    return np.minimum(before, CERTAIN - 1, out=before).astype(np.uint32)
