"""The loop and the one-step rules know Q only through `Values`, so another value function needs no edit of theirs."""

from typing import NamedTuple

import numpy as np
import pytest

from engine.core.policy_arrays import as_bits, max_q, ties
from engine.learning.learner import Learner
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.process.base import Goal
from engine.settings import settings_for
from engine.values.base import Sample, ValueFunction
from tests.engine.histories import ROOM


class Weights(NamedTuple):
    """Q(s,a) = Σ wᵢ fᵢ(s,a), in a world where a state has all the actions or none."""

    weights: np.ndarray
    features: np.ndarray  # [state, action, feature]
    acting: np.ndarray
    n_actions: Index

    @inlined
    def with_n_actions(self, n_actions):
        return Weights(self.weights, self.features, self.acting, n_actions)

    @inlined
    def available(self, state):
        return (Index(1) << self.n_actions) - Index(1) if self.acting[state] else Index(0)

    @inlined
    def is_terminal(self, state):
        return not self.acting[state]

    @inlined
    def q(self, state, action):
        total = 0.0
        for feature in range(len(self.weights)):
            total += self.weights[feature] * self.features[state, action, feature]
        return total

    @inlined
    def max_q(self, state):
        largest = -np.inf
        for action in range(self.n_actions):
            largest = max(largest, self.q(state, Index(action)))
        return largest

    @inlined
    def v(self, state):
        return self.max_q(state)

    @inlined
    def add_to_v(self, state, amount):
        pass

    @inlined
    def best_actions(self, state):
        best = Index(0)
        for action in range(self.n_actions):
            best |= Index(self.q(state, Index(action)) == self.max_q(state)) << Index(action)
        return best

    @inlined
    def add_to_q(self, state, action, amount):
        for feature in range(len(self.weights)):
            self.weights[feature] += amount * self.features[state, action, feature]
        return True

    @inlined
    def count_visit(self, state, action):
        pass

    @inlined
    def visits(self, state, action):
        return 1


class OneHot(ValueFunction):
    def __init__(self, world):
        super().__init__(world)
        acting = np.append(~world.terminal, False)
        features = np.eye(len(acting) * world.n_actions).reshape(len(acting), world.n_actions, -1)
        features[~acting] = 0
        self.compiled = Weights(np.zeros(features.shape[2]), features, acting, Index(world.n_actions))

    def reset(self, initial_q):
        self.compiled.weights.fill(0)

    def sample(self, states, steps):
        q = np.where(self.world.available, (self.compiled.features @ self.compiled.weights)[:-1], np.nan)
        return Sample(q, max_q(q), as_bits(ties(q)), np.zeros(q.shape, int))

    def save(self):
        return {"weights": self.compiled.weights.copy()}

    def load(self, arrays, on_v):
        self.compiled.weights[:] = arrays["weights"]

    def learn_v(self, on_v):
        assert not on_v

    value = set_value = states_visited = carry_over = check = None  # not needed here


@pytest.mark.parametrize("algorithm", ["q-learning", "n-step-sarsa"])
def test_one_hot_features_give_the_tables_run(algorithm, tmp_path, monkeypatch):
    monkeypatch.setenv("QBOARD_CACHE", str(tmp_path))  # the cache's hash does not cover this file
    settings = settings_for(ROOM, {"algorithm": algorithm})
    linear = Learner(ROOM, settings, value_function=OneHot)
    linear.advance(Goal(steps=200))
    checkpoint = linear.save()
    linear.advance(Goal(steps=300))
    linear.load(checkpoint)
    linear.advance(Goal(steps=500))
    monkeypatch.undo()
    table = Learner(ROOM, settings)
    table.advance(Goal(steps=500))
    np.testing.assert_array_equal(linear.snapshot().q, table.snapshot().q)
    assert linear.last_step().updates == table.last_step().updates
