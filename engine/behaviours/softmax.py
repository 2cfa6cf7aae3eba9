"""Softmax: each action in proportion to exp(Q / temperature)."""

from typing import NamedTuple

import numpy as np

from engine.behaviours.base import FROM_SOFTMAX, Action, Behaviour
from engine.core.layout import RunFields
from engine.core.mdp import Floats
from engine.core.policy_arrays import softmax_weight
from engine.i18n import N_
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.native.rng import pick_weighted
from engine.values.base import Values


@inlined
def soft_max_q(values: Values, state: Index, temperature: float) -> float:
    """The mean of Q(s,·) under the weights exp(Q / temperature)."""
    max_q = values.max_q(state)
    total_weight = 0.0
    total = 0.0
    for action in range(np.int64(values.n_actions)):
        value = values.q(state, Index(action))
        weight = softmax_weight(value - max_q, temperature)
        total_weight += weight
        total += weight * value if weight > 0 else 0.0
    return total / total_weight


class SoftmaxPolicy(NamedTuple):
    """See `engine.behaviours.base.Policy`."""

    weights: Floats  # by slot: room to work in

    @inlined
    def choose(self, values: Values, run: RunFields, state: Index, bits: Index, drawn: Action) -> Action:
        max_q = values.max_q(state)
        temperature = run.temperature
        total = 0.0
        for action in range(np.int64(values.n_actions)):
            self.weights[action] = softmax_weight(values.q(state, Index(action)) - max_q, temperature)
            total += self.weights[action]
        return Action(pick_weighted(self.weights, Index(0), values.n_actions, total, bits), FROM_SOFTMAX)

    @inlined
    def expected_q(self, values: Values, run: RunFields, state: Index) -> float:
        return soft_max_q(values, state, run.temperature)

    @inlined
    def probability(self, values: Values, run: RunFields, state: Index, action: Index) -> float:
        max_q = values.max_q(state)
        total = 0.0
        for other in range(np.int64(values.n_actions)):
            total += softmax_weight(values.q(state, Index(other)) - max_q, run.temperature)
        return softmax_weight(values.q(state, action) - max_q, run.temperature) / total

    @inlined
    def follows_q(self) -> bool:
        return True


SOFTMAX = Behaviour(
    name="softmax",
    title=N_("Softmax"),
    settings=("temperature",),
    pseudo_code=N_("{a} ← drawn by softmax in {s}"),
    policy=lambda given: SoftmaxPolicy(np.zeros(given.table.mixtures.shape[1])),
)
