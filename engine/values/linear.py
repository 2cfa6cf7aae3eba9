"""Q as a weighted sum of features.

Q(s,a) = Σᵢ wᵢ fᵢ(s,a)        wᵢ += α δ fᵢ(s,a)
"""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np

from engine.core.inputs import Features, NamedFeatures
from engine.core.mdp import Floats, World
from engine.core.motion import Motion
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.values.approximation import ApproximateValues
from engine.values.base import Parameters
from engine.values.feature_names import feature_numbers
from engine.values.given_weights import starting_weights


class Linear(NamedTuple):
    """See `engine.values.approximation.Approximator`."""

    features: Features
    in_use: Floats  # by feature: 1, or 0 while it is switched off
    share: float  # of α that each active feature gets: 1, or one over the number of tilings
    separate: bool

    @inlined
    def observe(self, state: Index, position: Index) -> Index:
        return self.features.observe(state, position)

    @inlined
    def state_of(self, observation: Index) -> Index:
        return self.features.state_of(observation)

    @inlined
    def position_of(self, state: Index) -> Index:
        return self.features.position_of(state)

    @inlined
    def q(self, weights: Floats, observation: Index, action: Index) -> float:
        total = 0.0
        for rank in range(self.n_active()):
            index, feature = self.active(observation, action, rank)
            total += weights[index] * feature
        return total

    @inlined
    def write_q(self, weights: Floats, observation: Index, n_actions: Index, row: Floats) -> None:
        for action in range(np.int64(n_actions)):
            row[action] = self.q(weights, observation, Index(action))

    @inlined
    def add(self, weights: Floats, observation: Index, action: Index, amount: float) -> None:
        for rank in range(self.n_active()):
            index, feature = self.active(observation, action, rank)
            weights[index] += amount * self.share * feature

    @inlined
    def are_separate(self) -> bool:
        return self.separate

    @inlined
    def n_active(self) -> int:
        return self.features.n_active()

    @inlined
    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]:
        index, feature = self.features.active(observation, action, rank)
        return index, feature * self.in_use[index]

    @inlined
    def draw_weights(self, weights: Floats, rng_state: Index) -> None:
        """The starting weights are given."""


class LinearValues(ApproximateValues):
    """A weight for each feature.

    Args:
        given: The starting weights as the user typed them, or nothing.
        n_tilings: How many features are 1 at once, if all the others are 0. Then a starting Q can be shared out.
    """

    def __init__(
        self, world: World, motion: Motion, features: NamedFeatures, on_v: bool, given: str, n_tilings: int | None
    ) -> None:
        self.features = features
        self.names = features.names
        self.n_tilings = n_tilings or 1
        self.takes_starting_q = n_tilings is not None
        self.in_use = np.ones(len(self.names))
        self.given = starting_weights(given, self.names, features.n_copies) if given else None
        linear = Linear(features.compiled, self.in_use, 1 / self.n_tilings, features.are_separate)
        super().__init__(world, motion, linear, np.zeros(len(self.names)), on_v)

    def reset_weights(self, initial_q: float | None, seed: int) -> None:
        self.weights.fill(0)
        if self.given is not None:
            self.weights[:] = self.given
        elif self.takes_starting_q:
            self.weights.fill(self.world.uniform_starting_q(initial_q) / self.n_tilings)

    def switch_off(self, names: Collection[str]) -> None:
        off = feature_numbers(names, self.names)
        self.in_use.fill(1)
        self.in_use[off] = 0

    def copy_estimates(self, other: Self) -> None:
        super().copy_estimates(other)
        self.in_use[:] = other.in_use

    def carry_weights(self, old: Self) -> None:
        known = dict(zip(old.names, old.weights.tolist(), strict=True))
        self.weights[:] = [known.get(name, weight) for name, weight in zip(self.names, self.weights, strict=True)]

    def parameters(self, state: int, position: int) -> Parameters:
        return Parameters(names=self.names, weights=self.weights.copy(), in_use=self.in_use != 0)


class OneHotValues(LinearValues):
    """The table again: a feature for each entry, or for each state. So it starts as the table does."""

    def reset_weights(self, initial_q: float | None, seed: int) -> None:
        super().reset_weights(initial_q, seed)
        if self.given is None:
            self.weights[:] = one_hot_weights(self.world.starting_q(initial_q), self.world, self.on_v)


def one_hot_weights(q: Floats, world: World, on_v: bool) -> Floats:
    """The weights that give this Q. V is then the largest Q."""
    if on_v:
        return np.asarray(np.nanmax(q[~world.terminal], axis=1))
    return q[world.available]
