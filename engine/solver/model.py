"""A world's outcomes, ready for the compiled loops."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.work import Work
from engine.native import IS_COMPILED
from engine.native.instructions import Index
from engine.solver import kernels

_PART = 1_000_000 if IS_COMPILED else 4_000  # outcomes between chances to stop


class Model:
    """A world's transition model, with the searches that the solvers make in it.

    Arrays by state have one more item, for the end. Arrays by entry are [state, slot], without it.
    """

    def __init__(self, world: World) -> None:
        outcomes = world.outcomes
        self.world = world
        self.size = world.size
        self.available = world.available
        self.terminal = np.append(world.terminal, True)
        self.arrays = kernels.Arrays(
            np.ascontiguousarray(outcomes.first, np.int64).view(np.uint64),
            outcomes.probability,
            np.ascontiguousarray(outcomes.next_state, np.int32).view(np.uint32),
            np.where(self.available.ravel(), 0.0, -np.inf),
            Index(world.n_actions),
        )
        kernels.expect_rewards(self.arrays, outcomes.reward)
        self.reward = np.where(self.available, self.arrays.reward.reshape(self.available.shape), 0.0)
        cuts = np.searchsorted(outcomes.first[:: world.n_actions], range(_PART, len(outcomes.reward), _PART))
        self._parts = list(pairwise([0, *cuts.tolist(), self.size]))

    def run(self, kernel: Callable[..., float | None], *arguments: object) -> Work[float]:
        """One pass of a kernel over the states. Returns the largest of its results."""
        largest = 0.0
        for low, high in self._parts:
            largest = max(largest, kernel(self.arrays, *arguments, low, high) or 0.0)
            yield
        return largest

    def q_from(self, gamma: float, values: Floats) -> Work[Floats]:
        """Q by [state, slot], with −∞ where there is no action."""
        q = np.empty(self.available.shape)
        yield from self.run(kernels.look_ahead, gamma, values, q.ravel())
        return q

    @cached_property
    def item_entries(self) -> Ints:
        """The entry that each outcome belongs to."""
        return np.repeat(np.arange(self.available.size, dtype=np.int32), np.diff(self.world.outcomes.first))

    @cached_property
    def moves(self) -> Bools:
        """The actions that may lead to another state. Any other is a self-loop."""
        entries = self.item_entries
        moves = np.zeros(self.available.shape, bool)
        moves.flat[entries[self.world.outcomes.next_state != entries // self.world.n_actions]] = True
        return moves

    @cached_property
    def _sources(self) -> tuple[Ints, Ints]:
        places = np.cumsum(np.bincount(self.world.outcomes.next_state, minlength=self.size + 2))
        sources = np.empty(places[-1], np.int32)
        kernels.list_sources(self.arrays, places, sources)
        return places, sources

    def distances(self, allowed: Bools, goals: Bools) -> Ints:
        """The fewest allowed steps that may, with luck, take each state to a goal; −1 where none do."""
        return self._spread(allowed.copy(), np.ones(self.size, np.int64), goals)

    def lasting(self, allowed: Bools, shunned: Bools) -> Bools:
        """The allowed actions by which the agent can keep clear of the shunned states for ever."""
        left = allowed & ~shunned[:-1, None]
        stuck = np.append(~left.any(axis=1), True) & ~self.terminal
        self._spread(left, left.sum(axis=1, dtype=np.int64), shunned | stuck)
        return left

    def _spread(self, allowed: Bools, needed: Ints, seeds: Bools) -> Ints:
        rank = np.where(seeds, 0, -1)
        queue = np.empty(self.size + 1, np.int64)
        size = int(seeds.sum())
        queue[:size] = np.flatnonzero(seeds)
        kernels.spread(*self._sources, self.world.n_actions, allowed.reshape(-1), needed, rank, queue, size)
        return rank
