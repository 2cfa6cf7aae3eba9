"""Exact values with a finite horizon, by backward induction."""

import numpy as np

from engine.core.mdp import Floats, World
from engine.core.policy_arrays import evenly, exploring, max_q, mean_under
from engine.core.work import Work
from engine.solver.improvement import near_best
from engine.solver.model import Model
from engine.solver.solution import Solution


def horizon_values(
    world: World, gamma: float, horizon: int, *, policy: Floats | None = None, epsilon: float = 0.0
) -> Work[Solution]:
    """The values with `horizon` steps to go, where no steps are worth 0.

    They are those of `policy`, or with none of the best policy. Either explores with probability `epsilon`.
    """
    model = Model(world)
    available = world.available
    max_weight = 0.0
    intended = policy
    if intended is None:
        intended = np.zeros(available.shape)
        max_weight = 1 - epsilon
    weights = exploring(intended, available, epsilon)
    values = np.zeros(world.size + 1)
    for _ in range(horizon):
        q = np.where(available, (yield from model.q_from(gamma, values)), np.nan)
        earlier = values
        values = np.append(mean_under(weights, q) + max_weight * max_q(q), 0.0)
        if np.array_equal(values, earlier):
            break
    best = near_best(q)
    probabilities = weights + max_weight * evenly(best)
    return Solution(q=q, values=values[:-1], probabilities=probabilities, tied=best, best=best, bound=0.0)
