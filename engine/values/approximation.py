"""What features, tiles and networks share: Q is worked out from weights, which many states have in common."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.core.mdp import Floats, Ints, World
from engine.core.motion import Motion, Point
from engine.core.policy_arrays import as_bits, max_q, ties
from engine.core.saved_arrays import Arrays, all_within, array_of, require
from engine.errors import InputError
from engine.i18n import tr
from engine.native.instructions import Index, rarely
from engine.native.jit import compiled, inlined
from engine.values.base import Sample, ValueFunction
from engine.values.table import max_and_argmax

Weights = NDArray[Any]
_SPARE_COLUMNS = 3  # so that a row of Q has room for four


class Approximator(Protocol):
    """Q as a function of weights, in compiled code: a NamedTuple with these methods, each `inlined`.

    Those that are not described here are as in `engine.values.base.Values`, for a state that is not terminal.
    """

    def observe(self, state: Index, position: Index) -> Index: ...

    def state_of(self, observation: Index) -> Index: ...

    def position_of(self, state: Index) -> Index: ...

    def q(self, weights: Weights, observation: Index, action: Index) -> float: ...

    def write_q(self, weights: Weights, observation: Index, n_actions: Index, row: Floats) -> None:
        """Write every slot's Q into the row, which has room for four at least."""

    def add(self, weights: Weights, observation: Index, action: Index, amount: float) -> None:
        """wᵢ += amount · fᵢ(s,a), where the amount is α · δ."""

    def are_separate(self) -> bool:
        """Whether an update moves no other state."""

    def n_active(self) -> int: ...

    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]: ...

    def draw_weights(self, weights: Weights, rng_state: Index) -> None: ...


class Approximation(NamedTuple):
    """An approximator with its weights. `engine.values.base.Values` describes the methods."""

    approximator: Approximator
    weights: Weights
    visit_counts: Ints  # by entry
    available_bits: Ints  # by state
    row: Floats  # room for one state's Q
    on_v: bool  # V is then what the approximator gives for the first slot
    n_actions: Index

    @inlined
    def with_n_actions(self, n_actions: Index) -> "Approximation":
        return Approximation(
            self.approximator, self.weights, self.visit_counts, self.available_bits, self.row, self.on_v, n_actions
        )

    @inlined
    def has_weights(self) -> bool:
        return True

    @inlined
    def observe(self, state: Index, position: Index) -> Index:
        return self.approximator.observe(state, position)

    @inlined
    def state_of(self, observation: Index) -> Index:
        return self.approximator.state_of(observation)

    @inlined
    def observation_of(self, state: Index) -> Index:
        return self.approximator.observe(state, self.approximator.position_of(state))

    @inlined
    def available(self, state: Index) -> Index:
        return Index(self.available_bits[self.state_of(state)])

    @inlined
    def is_terminal(self, state: Index) -> bool:
        return self.available(state) == 0

    @inlined
    def q(self, state: Index, action: Index) -> float:
        if rarely(self.available(state) >> action & Index(1) == 0):
            return 0.0 if self.is_terminal(state) else -math.inf
        return self.approximator.q(self.weights, state, action)

    @inlined
    def max_q(self, state: Index) -> float:
        if rarely(self.is_terminal(state)):
            return 0.0
        return self.max_and_best(state)[0]

    @inlined
    def best_actions(self, state: Index) -> Index:
        return self.max_and_best(state)[1]

    @inlined
    def max_and_best(self, state: Index) -> tuple[float, Index]:
        """The largest Q of a state that is not terminal, and the actions that have it."""
        self.approximator.write_q(self.weights, state, self.n_actions, self.row)
        available = self.available(state)
        if rarely(available != Index(2**64 - 1) >> (Index(64) - self.n_actions)):
            for action in range(np.int64(self.n_actions)):
                if available >> Index(action) & Index(1) == 0:
                    self.row[action] = -math.inf
        return max_and_argmax(self.row, Index(0), self.n_actions)

    @inlined
    def v(self, state: Index) -> float:
        if self.on_v and not self.is_terminal(state):
            return self.approximator.q(self.weights, state, Index(0))
        return self.max_q(state)

    @inlined
    def add_to_q(self, state: Index, action: Index, amount: float) -> bool:
        if not self.approximator.are_separate():  # the best actions of any other state may change
            self.approximator.add(self.weights, state, action, amount)
            return True
        best = self.best_actions(state)
        self.approximator.add(self.weights, state, action, amount)
        return self.best_actions(state) != best

    @inlined
    def add_to_v(self, state: Index, amount: float) -> None:
        self.approximator.add(self.weights, state, Index(0), amount)

    @inlined
    def count_visit(self, state: Index, action: Index) -> None:
        self.visit_counts[self.state_of(state) * self.n_actions + action] += 1

    @inlined
    def visits(self, state: Index, action: Index) -> int:
        return self.visit_counts[self.state_of(state) * self.n_actions + action]

    @inlined
    def n_active(self) -> int:
        return self.approximator.n_active()

    @inlined
    def active(self, state: Index, action: Index, rank: int) -> tuple[Index, float]:
        return self.approximator.active(state, action, rank)

    @inlined
    def weight(self, index: Index) -> float:
        return float(self.weights[index])

    @inlined
    def draw_weights(self, rng_state: Index) -> None:
        self.approximator.draw_weights(self.weights, rng_state)


@compiled
def _write_rows(
    approximator: Approximator, weights: Weights, states: Ints, positions: Ints, points: Floats, now: Floats, q: Floats
) -> None:
    """Work out Q for each row. The approximator reads a point from `now`."""
    for row in range(len(states)):
        for axis in range(len(now)):
            now[axis] = points[row, axis]
        observation = approximator.observe(Index(states[row]), Index(positions[row]))
        approximator.write_q(weights, observation, Index(q.shape[1] - _SPARE_COLUMNS), q[row])


class ApproximateValues(ValueFunction):
    """The weights of an approximator, and how often each entry has been visited."""

    compiled: Approximation
    has_weights = True
    names: Sequence[str] = ()  # of the weights, where they mean something by themselves
    n_tilings = 1  # that share α

    def __init__(self, world: World, motion: Motion, approximator: Approximator, weights: Weights, on_v: bool) -> None:
        super().__init__(world)
        self.motion = motion
        self.weights = weights
        self.on_v = on_v
        self.available = np.concatenate([world.available, np.zeros((1, world.n_actions), bool)])
        self.visits = np.zeros(self.available.shape, np.int64)
        self.compiled = Approximation(
            approximator=approximator,
            weights=weights,
            visit_counts=self.visits.ravel(),
            available_bits=as_bits(self.available),
            row=np.zeros(world.n_actions + _SPARE_COLUMNS),
            on_v=on_v,
            n_actions=Index(world.n_actions),
        )

    @abstractmethod
    def reset_weights(self, initial_q: float | None, seed: int) -> None:
        """Go back to the starting weights."""

    @abstractmethod
    def carry_weights(self, old: Self) -> None:
        """Take those weights of another world's approximator that mean the same here."""

    def changing(self) -> tuple[object, ...]:
        return self.weights, self.visits

    def weight_number(self, index: int) -> int:
        """Which of the `names` belongs to an item of the weights."""
        return index

    def weights_before(self, updates: NDArray[np.void]) -> Weights:
        """The weights as they were before the last step, given all its WEIGHT_UPDATE records."""
        weights = self.weights.copy()
        indices, earliest = np.unique(updates["index"], return_index=True)
        weights[indices] = updates["old"][earliest]
        return weights

    def tiles_at(self, point: Point) -> Floats | None:
        """By [tiling, axis, low | high], the edges of the tiles that hold a point, if there are such tiles."""
        return None

    @property
    def n_bytes(self) -> int:
        return self.weights.nbytes + 4 * self.visits.size

    def reset(self, initial_q: float | None, seed: int) -> None:
        self.visits.fill(0)
        self.reset_weights(initial_q, seed)

    def learn_v(self, on_v: bool) -> None:
        """Nothing changes: the weights are made for Q or for V, and the other begins a new run."""

    def copy_estimates(self, other: Self) -> None:
        """Give the same Q as another of the same kind in the same world."""
        self.weights[:] = other.weights

    def value(self, state: int, action: int) -> float:
        sample = self.sample(np.array([state]), steps=0)
        return float(sample.values[0] if self.on_v else sample.q[0, action])

    def set_value(self, state: int, action: int, value: float) -> None:
        raise InputError(tr("These values come from weights, so one of them cannot be set by itself."))

    def sample(self, states: Ints | None, steps: int, positions: Ints | Floats | None = None) -> Sample:
        return self.sample_with(self.weights, states, positions)

    def sample_with(self, weights: Weights, states: Ints | None, positions: Ints | Floats | None) -> Sample:
        """`sample`, as it would be with these weights."""
        if states is None:
            states = np.arange(self.world.size)
        if positions is None:
            positions = self.world.positions_of(states) if self.reads_positions else states
        available = self.available[states]
        q = np.full(available.shape, np.nan)
        if positions is not None:
            acting = available.any(axis=1)
            q[acting] = self._q_at(weights, states[acting], positions[acting])
        if self.on_v:
            q[:] = q[:, :1]
        q[~available] = np.nan
        return Sample(q=q, values=max_q(q), best=as_bits(ties(q)), visits=self.visits[states])

    def _q_at(self, weights: Weights, states: Ints, positions: Ints | Floats) -> Floats:
        now = self.motion.now
        points = np.zeros((len(states), len(now)))
        if positions.ndim == 2:
            points[:] = positions
            positions = states
        q = np.zeros((len(states), self.world.n_actions + _SPARE_COLUMNS))
        kept = now.copy()
        approximator = self.compiled.approximator
        _write_rows(approximator, weights, states.astype(np.int64), positions.astype(np.int64), points, now, q)
        now[:] = kept
        return q[:, :-_SPARE_COLUMNS]

    def states_visited(self) -> int:
        return int(np.count_nonzero(self.visits.any(axis=1)))

    def carry_over(self, old: Self, states: Ints, entries: Ints) -> None:
        kept = entries >= 0
        self.visits.flat[entries[kept]] = old.visits.ravel()[kept]
        self.carry_weights(old)

    def save(self) -> Arrays:
        visits = self.compiled.visit_counts
        return {"weights": self.weights.astype(float), "visits": visits.astype(np.min_scalar_type(visits.max()))}

    def load(self, arrays: Arrays, on_v: bool) -> None:
        self.weights[:] = arrays["weights"]
        self.compiled.visit_counts[:] = arrays["visits"]

    def check(self, arrays: Arrays, steps: int) -> None:
        """Raise UnsoundError unless `load` may safely be given these arrays, which came from a file."""
        require("weights", all_within(array_of(arrays, "weights", "f", len(self.weights)), -1e130, 1e130))
        require("visits", all_within(array_of(arrays, "visits", "iu", self.visits.size), 0, steps))
