"""Finding a rate, α or ε, that may decay. Each update allows it a narrow range, and a schedule must fit them all."""

from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.core.mdp import Bools, Floats, Ints
from engine.homework.watch.rules import Bounds
from engine.homework.watch.steps import Steps
from engine.settings import BY_COUNT, BY_COUNT_FROM_TWO, BY_STEP

FORMULAS = (BY_COUNT, BY_COUNT_FROM_TWO, BY_STEP)
_NEIGHBOURS = 7  # on each side, whose median bounds a rate that falls from step to step
_FALLING_COST = 0.1  # the share of the updates that such a rate is taken to fit by its freedom alone
_FREE_COST = 0.3  # the same, for a rate that may be another for each entry or step
_MIN_FOR_FALLING = 10  # updates


class Schedule(Enum):
    """What a rate depends on."""

    CONSTANT = "constant"
    EPISODE = "episode"
    VISITS = "visits"
    STATE_VISITS = "state visits"
    FALLING = "falling"  # with time, in any way
    FREE = "free"  # anything from 0 to 1


class Rate(NamedTuple):
    """A rate at each step. `cost` is how many updates it could fit by chance, through the numbers that were chosen."""

    schedule: Schedule
    bounds: Bounds
    cost: float = 0.0
    formula: str | None = None  # such as 1/n

    @classmethod
    def constant(cls, value: float, steps: Steps) -> "Rate":
        """The same at every step."""
        return cls(Schedule.CONSTANT, Bounds.exactly(np.full(len(steps), float(value))))

    @classmethod
    def roughly(cls, value: float, steps: Steps) -> "Rate":
        """The same at every step, and within a quarter of an estimate."""
        bounds = Bounds(np.full(len(steps), 0.75 * value), np.full(len(steps), min(1.0, 1.25 * value)))
        return cls(Schedule.CONSTANT, bounds, cost=_FREE_COST * len(steps))

    @classmethod
    def free(cls, steps: Steps, most: float = 1.0) -> "Rate":
        """Not known at any step."""
        return cls(Schedule.FREE, Bounds(np.zeros(len(steps)), np.full(len(steps), most)), cost=_FREE_COST * len(steps))

    @classmethod
    def given(cls, value: float | str, steps: Steps) -> "Rate":
        """A number, or one of the engine's schedules for α."""
        if not isinstance(value, str):
            return cls.constant(value, steps)
        counts = {BY_COUNT: steps.visits, BY_COUNT_FROM_TWO: steps.visits + 1, BY_STEP: steps.number}[value]
        schedule = Schedule.FALLING if value == BY_STEP else Schedule.VISITS
        return cls(schedule, Bounds.exactly(1 / counts), formula=value)

    @property
    def value(self) -> float | None:
        """The number, if it is constant."""
        return self.at(0) if self.schedule is Schedule.CONSTANT else None

    @property
    def is_known(self) -> Bools:
        """By step, whether it is known closely enough to be shown."""
        low, high = self.bounds
        return np.asarray(high - low <= 0.05 * high)

    def at(self, step: int) -> float:
        """The roundest number that it may be at a step."""
        return roundest(float(self.bounds.low[step]), float(self.bounds.high[step]))


def roundest(low: float, high: float) -> float:
    """The number with the fewest decimals between two others."""
    middle = (low + high) / 2
    for decimals in range(16):
        if low <= round(middle, decimals) <= high and round(middle, decimals) > 0:
            return round(middle, decimals)
    return middle


def agrees(rate: Rate, slope: Bounds, change: Floats, tolerance: Floats) -> Bools:
    """By step, whether rate · slope can be the change."""
    low, high = rate.bounds.times(slope)
    return np.asarray((low - tolerance <= change) & (change <= high + tolerance))


def fit_rate(steps: Steps, slope: Bounds, change: Floats, tolerance: Floats) -> Rate:
    """The simplest schedule under which rate · slope is the change at every step, or else the one that fits best."""
    telling = np.flatnonzero(steps.tells_rates & (slope.low * slope.high > 0))
    if not len(telling):
        return Rate.free(steps)
    allowed = Bounds(change - tolerance, change + tolerance).times(Bounds(1 / slope.low, 1 / slope.high))
    possible = telling[(allowed.low[telling] <= 1) & (allowed.high[telling] >= 0)]
    if not len(possible):
        return Rate.free(steps)
    low = allowed.low[possible].clip(0, 1)
    high = allowed.high[possible].clip(0, 1)

    def fitted(rate: Rate) -> int:
        return int(np.count_nonzero((rate.bounds.low[possible] <= high) & (low <= rate.bounds.high[possible])))

    _, common = _most_agreed(np.zeros(len(possible), np.int64), low, high)
    constant = Rate.constant(roundest(common.low[0], common.high[0]), steps)
    if fitted(constant) == len(telling):
        return constant
    rates = [constant, *(Rate.given(formula, steps) for formula in FORMULAS)]
    clocks = {Schedule.EPISODE: steps.episode, Schedule.VISITS: steps.visits, Schedule.STATE_VISITS: steps.state_visits}
    for schedule, clock in clocks.items():
        times, values = _most_agreed(clock[possible], low, high)
        if 2 * len(times) <= len(possible):
            rates.append(Rate(schedule, _at_all_times(clock, times, values), cost=len(times)))
    if len(possible) >= _MIN_FOR_FALLING:
        falling = _falling(len(steps), possible, low, high)
        rates.append(Rate(Schedule.FALLING, falling, cost=_FALLING_COST * len(possible)))
    perfect = [rate for rate in rates if fitted(rate) == len(telling)]
    if perfect:
        return perfect[0]
    best = max(rates, key=lambda rate: fitted(rate) - rate.cost)
    if len(possible) == len(telling) >= _MIN_FOR_FALLING and best is not constant:
        return _falling_by_entry(steps, possible, low, high) or best
    return best


def _most_agreed(groups: Ints, low: Floats, high: Floats) -> tuple[Ints, Bounds]:
    """The groups in order, and for each the range that lies within the most of its members' ranges."""
    ends = np.concatenate([low, high])
    owners = np.concatenate([groups, groups])
    order = np.lexsort((ends, owners))
    ends = ends[order]
    owners = owners[order]
    depth = np.cumsum(np.where(order < len(low), 1, -1))
    names, first, members = np.unique(owners, return_index=True, return_inverse=True)
    deepest = np.flatnonzero(depth == np.maximum.reduceat(depth, first)[members])
    best = deepest[np.unique(members[deepest], return_index=True)[1]]
    return names, Bounds(ends[best], ends[best + 1])


def _at_all_times(clock: Ints, times: Ints, values: Bounds) -> Bounds:
    """A rate that is known at some times. Between two it lies between their values, and past the ends it falls."""
    before = np.searchsorted(times, clock, side="right")
    after = np.searchsorted(times, clock, side="left") + 1
    low, high = (np.concatenate([[1.0], bound, [0.0]]) for bound in values)
    return Bounds(np.minimum(low[before], low[after]), np.maximum(high[before], high[after]))


def _falling(n_steps: int, known: Ints, low: Floats, high: Floats) -> Bounds:
    """A rate that never rises. If the updates contradict that, each is held to the medians of those around it."""
    ceiling = np.minimum.accumulate(high)
    floor = np.maximum.accumulate(low[::-1])[::-1]
    every_step = np.arange(n_steps)
    if (floor <= ceiling).all():
        return Bounds(
            np.append(floor, 0.0)[np.searchsorted(known, every_step, side="left")],
            np.append(1.0, ceiling)[np.searchsorted(known, every_step, side="right")],
        )
    earlier = np.median(sliding_window_view(np.pad(high, (_NEIGHBOURS, 0), constant_values=1), _NEIGHBOURS), axis=1)
    later = np.median(sliding_window_view(np.pad(low, (0, _NEIGHBOURS)), _NEIGHBOURS), axis=1)
    ceiling = earlier[np.searchsorted(known, every_step, side="left")]
    floor = later[np.searchsorted(known, every_step, side="right")]
    return Bounds(np.minimum(floor, ceiling), ceiling)


def _falling_by_entry(steps: Steps, known: Ints, low: Floats, high: Floats) -> Rate | None:
    """A rate that never rises for any one entry, however the loop counts its visits. None if there is none."""
    entries = np.unique(steps.entry, return_inverse=True)[1]
    if 3 * len(np.unique(entries[known])) > len(known):  # too few visits to tell
        return None
    order = np.argsort(entries, kind="stable")
    floor = np.zeros(len(steps))
    floor[known] = low
    ceiling = np.ones(len(steps))
    ceiling[known] = high
    shift = 2.0 * entries[order]  # which puts each entry's rates below all those before them
    ceiling[order] = np.minimum.accumulate(ceiling[order] - shift) + shift
    floor[order] = np.maximum.accumulate((floor[order] - shift)[::-1])[::-1] + shift
    if (floor > ceiling).any():
        return None
    return Rate(Schedule.VISITS, Bounds(floor, ceiling), cost=_FREE_COST * len(known))
