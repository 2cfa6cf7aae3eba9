"""One policy's values: the solution of (I − γP)·V = R, in a time that hardly depends on γ."""

from typing import NamedTuple

import numpy as np

from engine.core.mdp import Floats
from engine.core.work import Work
from engine.errors import InputError
from engine.i18n import tr
from engine.solver import kernels
from engine.solver.model import Model

MAX_ELIMINATED = 400  # states; elimination takes their square in memory, so larger worlds are solved by iteration
_MAX_REFINEMENTS = 40
_PATIENCE = 300  # iterations without a smaller residual, before starting afresh


class Evaluation(NamedTuple):
    """A policy's values, with a bound on their error."""

    values: Floats
    error: float  # no value is further than this from the truth, rounding apart
    horizon: float  # no state has more discounted steps ahead of it, on average


def evaluate(model: Model, gamma: float, probabilities: Floats, guess: Floats, tolerance: float) -> Work[Evaluation]:
    """A state in which no action has a chance is worth 0. At γ = 1 the policy must reach such a state."""
    rewards = np.append((probabilities * model.reward).sum(axis=1), 0.0)
    acts = np.append(probabilities.any(axis=1), False)
    if model.size <= MAX_ELIMINATED:
        solution = yield from _eliminate(model, gamma, probabilities, np.stack([rewards, acts], axis=1))
        values, steps = solution.T
        found = Evaluation(values.copy(), 0.0, float(steps.max()))
    else:
        found = yield from _System(model, gamma, probabilities).solve(rewards, acts * 1.0, guess * acts, tolerance)
    if not np.isfinite(found.values).all():
        raise InputError(tr("The values diverge: they are too large to work out. Use a smaller γ."))
    return found


def _eliminate(model: Model, gamma: float, probabilities: Floats, sides: Floats) -> Work[Floats]:
    """Grassmann, Taksar and Heyman's elimination: each pivot is a sum of chances, so no digits cancel."""
    size = model.size
    outcomes = model.world.outcomes
    entries = model.item_entries
    flow = np.zeros((size, size + 1))  # the last column is the chance of stopping, by an end or by the discount
    weights = gamma * probabilities.ravel()[entries] * outcomes.probability
    np.add.at(flow, (entries // model.world.n_actions, outcomes.next_state), weights)
    flow[:, size] += np.where(probabilities.any(axis=1), 1 - gamma, 1.0)
    table = np.hstack([flow, sides[:-1]])
    solution = np.zeros_like(sides)
    for state in range(size):
        with np.errstate(all="ignore"):
            rest = table[state, state + 1 :]
            below = state + 1 + np.flatnonzero(table[state + 1 :, state])
            rest /= rest[: size - state].sum()
            table[below, state + 1 :] += table[below, state, None] * rest
        yield
    with np.errstate(all="ignore"):
        for state in reversed(range(size)):
            solution[state] = table[state, size + 1 :] + table[state, state + 1 : size] @ solution[state + 1 : size]
    return solution


class _System:
    """I − γP, never written out."""

    def __init__(self, model: Model, gamma: float, probabilities: Floats) -> None:
        self.model = model
        self.gamma = gamma
        self.probabilities = probabilities.ravel()
        order = np.empty(model.size, np.uint32)
        kernels.order_upstream(model.arrays, self.probabilities, np.zeros(model.size, bool), order)
        self.orders = order, order[::-1].copy()

    def solve(self, rewards: Floats, acts: Floats, values: Floats, tolerance: float) -> Work[Evaluation]:
        """Refine the values until horizon × residual, which bounds their error, is within the tolerance."""
        horizon = yield from self._horizon(acts)
        error = np.inf
        for _ in range(_MAX_REFINEMENTS):
            residual = rewards - (yield from self._times(values))
            correction = yield from self._bicgstab(residual, max(tolerance / horizon / 2, 1e-9 * _max_norm(residual)))
            left = _max_norm(residual - (yield from self._times(correction)))
            values = values + correction
            error = 0.0
            if left:  # the horizon may be infinite
                error = horizon * left
            if error <= max(tolerance, kernels.ROUNDING * _max_norm(values)):
                break
        return Evaluation(values, error, horizon)

    def _horizon(self, acts: Floats) -> Work[float]:
        """If (I − γP)·t ≥ c everywhere, no state has more than t / c steps ahead of it."""
        if self.gamma < 1:
            return 1 / (1 - self.gamma)
        steps = np.zeros_like(acts)
        left = acts
        for _ in range(_MAX_REFINEMENTS):
            steps += yield from self._bicgstab(left, 0.25)
            left = acts - (yield from self._times(steps))
            if _max_norm(left) <= 0.5:
                return max(1.0, 2 * _max_norm(steps))
        return np.inf

    def _times(self, x: Floats) -> Work[Floats]:
        product = np.zeros_like(x)
        yield from self.model.run(kernels.multiply, self.gamma, self.probabilities, x, product)
        return product

    def _precondition(self, right_side: Floats) -> Work[tuple[Floats, Floats]]:
        """A rough solution, by a pass each way, and its product."""
        x = np.zeros_like(right_side)
        for order in self.orders:
            yield from self.model.run(kernels.relax, self.gamma, self.probabilities, order, x, right_side)
        return x, (yield from self._times(x))

    def _bicgstab(self, right_side: Floats, goal: float) -> Work[Floats]:
        """Van der Vorst's BiCGSTAB. Returns the best solution that it met, should it break down before the goal."""
        x = np.zeros_like(right_side)
        best = x
        residual = right_side
        direction = right_side
        shadow = np.random.default_rng(0).standard_normal(len(right_side))  # the residual itself breaks down on a path
        rho = _dot(shadow, residual)
        least = _max_norm(right_side)
        waited = 0
        while least > goal and waited < _PATIENCE + np.sqrt(len(right_side)):
            step, moved = yield from self._precondition(direction)
            alpha = _ratio(rho, _dot(shadow, moved))
            x = x + alpha * step
            residual = residual - alpha * moved
            step, smoothed = yield from self._precondition(residual)
            omega = _ratio(_dot(smoothed, residual), _dot(smoothed, smoothed))
            x = x + omega * step
            residual = residual - omega * smoothed
            size = _max_norm(residual)
            waited = waited + 1
            if size < least:
                best = x
                least = size
                waited = 0
            if not (alpha and omega and size < 1e100):
                break
            before = rho
            rho = _dot(shadow, residual)
            direction = residual + _ratio(rho * alpha, before * omega) * (direction - omega * moved)
        return best


def _max_norm(vector: Floats) -> float:
    return float(np.abs(vector).max())


def _dot(one: Floats, other: Floats) -> float:
    return float(np.einsum("i,i", one, other))  # BLAS would start threads, and its sums vary with their number


def _ratio(numerator: float, denominator: float) -> float:
    if not denominator:
        return 0.0
    return numerator / denominator
