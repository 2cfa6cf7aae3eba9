"""Q as a table.

Each state's largest Q and its best actions are kept up to date on writing, so that reading them is one load. An
algorithm that learns V keeps it where the others keep the largest Q.
"""

import functools
import mmap
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.core.mdp import Floats, Ints, World
from engine.core.policy_arrays import as_bits
from engine.core.saved_arrays import Arrays, all_within, array_of, require
from engine.native.instructions import Index, rarely
from engine.native.jit import inlined
from engine.native.lanes import aligned_zeros
from engine.values.base import Sample, ValueFunction

_SMALL_TABLE = 12_000  # states


@inlined
def max_and_argmax(values: Floats, first: Index, count: Index) -> tuple[float, Index]:
    """The largest of `count` values from `first`, and the places that have it, as bits."""
    largest = values[first]
    for place in range(1, np.int64(count)):
        value = values[first + Index(place)]
        largest = value if value > largest else largest
    places = Index(0)
    for place in range(np.int64(count)):
        places |= Index(values[first + Index(place)] >= largest) << Index(place)
    return largest, places


class QTable(NamedTuple):
    """The table as compiled code sees it. `engine.values.base.Values` describes the methods."""

    action_values: Floats  # by entry
    visit_counts: Ints  # by entry
    state_values: Floats
    best_bits: Ints  # by state; none in a terminal state
    available_bits: Ints  # by state
    n_actions: Index

    @inlined
    def with_n_actions(self, n_actions: Index) -> "QTable":
        return QTable(
            self.action_values, self.visit_counts, self.state_values, self.best_bits, self.available_bits, n_actions
        )

    @inlined
    def observe(self, state: Index, position: Index) -> Index:
        return state

    @inlined
    def state_of(self, observation: Index) -> Index:
        return observation

    @inlined
    def observation_of(self, state: Index) -> Index:
        return state

    @inlined
    def entry(self, state: Index, action: Index) -> Index:
        return state * self.n_actions + action

    @inlined
    def available(self, state: Index) -> Index:
        return Index(self.available_bits[state])

    @inlined
    def is_terminal(self, state: Index) -> bool:
        return self.best_bits[state] == 0

    @inlined
    def q(self, state: Index, action: Index) -> float:
        return self.action_values[self.entry(state, action)]

    @inlined
    def max_q(self, state: Index) -> float:
        return self.state_values[state]

    @inlined
    def best_actions(self, state: Index) -> Index:
        return Index(self.best_bits[state])

    @inlined
    def v(self, state: Index) -> float:
        return self.state_values[state]

    @inlined
    def add_to_q(self, state: Index, action: Index, amount: float) -> bool:
        return self.set_q(state, action, self.q(state, action) + amount)

    @inlined
    def set_q(self, state: Index, action: Index, value: float) -> bool:
        """Write one entry. Returns whether the state's best actions changed."""
        first = state * self.n_actions
        if value != self.action_values[first + action]:
            self.action_values[first + action] = value
            self.state_values[state], best = max_and_argmax(self.action_values, first, self.n_actions)
            if rarely(best != self.best_bits[state]):
                self.best_bits[state] = best
                return True
        return False

    @inlined
    def add_to_v(self, state: Index, amount: float) -> None:
        self.state_values[state] += amount

    @inlined
    def count_visit(self, state: Index, action: Index) -> None:
        self.visit_counts[self.entry(state, action)] += 1

    @inlined
    def visits(self, state: Index, action: Index) -> int:
        return self.visit_counts[self.entry(state, action)]

    @inlined
    def has_weights(self) -> bool:
        return False

    @inlined
    def n_active(self) -> int:
        return 0

    @inlined
    def active(self, state: Index, action: Index, rank: int) -> tuple[Index, float]:
        return Index(0), 0.0

    @inlined
    def weight(self, index: Index) -> float:
        return 0.0

    @inlined
    def draw_weights(self, rng_state: Index) -> None:
        """A table has none."""


class TabularValues(ValueFunction):
    """A number for each entry. The arrays have one more row than the world has states, for the end."""

    compiled: QTable

    def __init__(self, world: World) -> None:
        super().__init__(world)
        shape = (world.size + 1, world.n_actions)
        self.available = np.concatenate([world.available, np.zeros((1, world.n_actions), bool)])
        available_bits = as_bits(self.available)
        self.compiled = QTable(
            action_values=self._zeros(self.available.size, np.float64),
            visit_counts=self._zeros(self.available.size, np.int64),
            state_values=self._zeros(len(self.available), np.float64),
            best_bits=np.zeros_like(available_bits),
            available_bits=available_bits,
            n_actions=Index(world.n_actions),
        )
        self.q = self.compiled.action_values.reshape(shape)
        self.visits = self.compiled.visit_counts.reshape(shape)

    def _zeros(self, size: int, kind: type) -> NDArray[Any]:
        return aligned_zeros(size, kind)

    def reset(self, initial_q: float | None, seed: int) -> None:
        self.visits.fill(0)
        self.world.starting_q(initial_q, out=self.q[:-1])
        self._refresh()

    def learn_v(self, on_v: bool) -> None:
        if on_v != self.on_v:
            self._refresh()
        self.on_v = on_v

    def value(self, state: int, action: int) -> float:
        if self.on_v:
            return float(self.compiled.state_values[state])
        return float(self.q[state, action])

    def set_value(self, state: int, action: int, value: float) -> None:
        if self.on_v:
            self.compiled.state_values[state] = value
        else:
            self.q[state, action] = value
            self._refresh(slice(state, state + 1))

    def sample(self, states: Ints | None, steps: int, positions: Ints | Floats | None = None) -> Sample:
        rows = slice(self.world.size) if states is None else states
        return Sample(
            q=np.where(self.available[rows], self.q[rows], np.nan),
            values=self.compiled.state_values[rows].copy(),
            best=self.compiled.best_bits[rows].copy(),
            visits=_narrow_copy(self.visits[rows], steps),
        )

    def states_visited(self) -> int:
        tried = self.visits != 0
        if self.world.n_actions in (4, 8):  # a row is then one number, which is several times faster
            return int(np.count_nonzero(tried.view(f"u{self.world.n_actions}")))
        return int(np.count_nonzero(tried.any(axis=1)))

    def carry_over(self, old: Self, states: Ints, entries: Ints) -> None:
        table = self.compiled
        kept = entries >= 0
        table.action_values[entries[kept]] = old.compiled.action_values[kept]
        table.visit_counts[entries[kept]] = old.compiled.visit_counts[kept]
        self._refresh()
        self.on_v = old.on_v
        if self.on_v:
            acting = (states >= 0) & (old.compiled.available_bits != 0) & (table.available_bits[states] != 0)
            table.state_values[states[acting]] = old.compiled.state_values[acting]

    def save(self) -> Arrays:
        table = self.compiled
        return {
            "q": _releasable_copy(table.action_values),
            "values": _releasable_copy(table.state_values) if self.on_v else np.empty(0),
            "visits": table.visit_counts.astype(np.min_scalar_type(table.visit_counts.max())),
        }

    def load(self, arrays: Arrays, on_v: bool) -> None:
        self.compiled.action_values[:] = arrays["q"]
        self.compiled.visit_counts[:] = arrays["visits"]
        self._refresh()
        self.on_v = on_v
        if on_v:
            self.compiled.state_values[:] = arrays["values"]

    @classmethod
    def check(cls, arrays: Arrays, world: World, steps: int, on_v: bool) -> None:
        """Raise UnsoundError unless `load` may safely be given these arrays, which came from a file."""
        n_entries = (world.size + 1) * world.n_actions
        q = array_of(arrays, "q", "f", n_entries)
        require("q", all_within(q[: world.slots.size][world.available.ravel()]))  # loading fills in the rest
        require("visits", all_within(array_of(arrays, "visits", "iu", n_entries), 0, steps))
        values = array_of(arrays, "values", "f", world.size + 1 if on_v else 0)
        require("values", all_within(values))
        require("values", not (on_v and values[np.append(world.terminal, True)].any()))

    def _refresh(self, rows: slice = slice(None)) -> None:
        """Restore what `QTable` keeps up to date, after Python has written to Q."""
        q = self.q[rows]
        available = self.available[rows]
        filler = np.where(self.compiled.available_bits[rows] != 0, -np.inf, 0.0)
        np.copyto(q, filler[:, None], where=~available)
        max_q = functools.reduce(np.maximum, q.T)
        self.compiled.state_values[rows] = max_q
        self.compiled.best_bits[rows] = as_bits((q == max_q[:, None]) & available)


def _narrow_copy(visits: Ints, steps: int) -> Ints:
    """A copy. That of a large table takes half the memory, for as long as no state's sum could overflow."""
    if len(visits) > _SMALL_TABLE and (steps < 2**31 or visits.max() < 2**31 // visits.shape[1]):
        return visits.astype(np.int32)
    return visits.astype(np.int64)


def _releasable_copy(array: Floats) -> Floats:
    """A large copy gets pages of its own, which go back to the system with it; the heap would keep them."""
    if array.nbytes < 2**23:
        return array.copy()
    copy = np.frombuffer(mmap.mmap(-1, array.nbytes), array.dtype)
    copy[:] = array
    return copy
