"""The optimal values, the best ε-greedy values, and any policy's values.

Sweeps in place are the fastest where they converge soon. Elsewhere policy iteration takes over, with a linear solve
in each round. Each function is `Work`, which `engine.planning.work.finish` runs to its end.
"""

import numpy as np

from engine.mdp import Bools, Floats, Ints, World
from engine.planning import kernels, loops
from engine.planning.kernels import ROUNDING
from engine.planning.linear import MOST_ELIMINATED, Evaluation, evaluate
from engine.planning.model import Model
from engine.planning.policies import certainly, evenly, exploring, mean_under, ties, top
from engine.planning.solution import Solution
from engine.planning.work import Work, paced

TOLERANCE = 1e-8
_TIE = 1e-9  # values nearer than this, and than their own error, are equal
_FIRST_SWEEPS = 600  # before policy iteration takes over
_SWEEPS_A_ROUND = 150  # they carry an improvement across the world, which spares most rounds


def optimal_values(world: World, gamma: float, epsilon: float = 0.0) -> Work[Solution]:
    """Q*; or with ε, the values of the best policy that explores so often."""
    return paced(_optimal_values(world, float(gamma), float(epsilon)))


def policy_values(world: World, gamma: float, chances: Floats) -> Work[Solution]:
    """The values of the policy with these π(a|s), by [state, slot]."""
    return paced(_policy_values(world, float(gamma), np.ascontiguousarray(chances, float)))


def _policy_values(world: World, gamma: float, chances: Floats) -> Work[Solution]:
    model, acting = Model(world), chances
    yield
    if gamma == 1:
        loops.refuse(model, loops.trapped_states(model, chances > 0), loops.POLICY_NEVER_ENDS)
        yield
        acting = chances * ~loops.quiet_states(model, chances > 0)[:-1, None]
    found = yield from evaluate(model, gamma, acting, np.zeros(model.size + 1), TOLERANCE * _unit(model) / 10)
    q = yield from model.q_from(gamma, found.values)
    tied = ties(q, _slack(model, q, found.error, model.size <= MOST_ELIMINATED))
    return Solution(np.where(model.available, q, np.nan), mean_under(chances, q), chances, tied, tied, found.error)


def _optimal_values(world: World, gamma: float, epsilon: float) -> Work[Solution]:
    model = Model(world)
    yield
    search, small = _Search(model, gamma, epsilon), model.size <= MOST_ELIMINATED
    # From below, every backup is an improvement, and good news crosses the world in one sweep.
    values, error = np.where(model.terminal, 0.0, min(0.0, model.reward.min()) / (1 - gamma or 1)), np.inf
    if gamma < 1:
        error = yield from search.sweep(values, _SWEEPS_A_ROUND if small else _FIRST_SWEEPS)
    bound, swept = error, error <= (0 if small else search.tolerance)
    if not swept:
        (values, error, _), bound = yield from search.iterate(values)
    q = yield from model.q_from(gamma, values)
    slack = _slack(model, q, error, swept or small)
    best = tied = ties(q, slack)
    yield
    if gamma == 1 and not epsilon:
        best = loops.arriving(model, tied, np.abs(top(q)) <= slack)
    chances = exploring(evenly(best), model.available, epsilon)
    values = mean_under(chances, q) if epsilon else top(q)
    return Solution(np.where(model.available, q, np.nan), values, chances, tied, best, bound)


def _unit(model: Model) -> float:
    """Tolerances shrink with the rewards, where those are all small."""
    return min(1.0, float(np.abs(model.reward).max())) or 1.0


def _slack(model: Model, q: Floats, error: float, keeps_small_values: bool) -> Floats:
    """How far below the best an action may be, and still tie. With no costs to cancel, even tiny values are exact."""
    size, unit = np.abs(top(q)), _unit(model)
    share = np.minimum(size / unit, 1.0) if keeps_small_values and model.reward.min() >= 0 else 1.0
    return (2 * min(error, 1e-6) + _TIE * unit) * share + 64 * ROUNDING * size


class _Search:
    """A policy here is a slot for each state, or −1 for stopping there with the value 0."""

    def __init__(self, model: Model, gamma: float, epsilon: float) -> None:
        self.model, self.gamma, self.epsilon = model, gamma, epsilon
        self.tolerance = TOLERANCE * _unit(model)
        self.may_loop = gamma == 1 and not epsilon

    def sweep(self, values: Floats, most: int) -> Work[float]:
        """Sweep to and fro. A sweep is a contraction by γ, so the error is at most change · γ / (1 − γ)."""
        gamma, relative, error = self.gamma, bool(self.model.reward.min() >= 0), np.inf
        for number in range(most):
            change = yield from self.model.run(kernels.sweep, gamma, self.epsilon, values, number % 2 == 0, relative)
            error = change * gamma / (1 - gamma) if gamma < 1 else np.inf
            if error <= self.tolerance or not change:
                break
        # A sweep that changes nothing may only have run out of digits.
        lost = ROUNDING * float(np.abs(values).max()) * gamma / (1 - gamma or 1)
        return error if lost <= self.tolerance else error + lost

    def iterate(self, values: Floats) -> Work[tuple[Evaluation, float]]:
        """Policy iteration. Returns the last evaluation, and how far from the optimum it can be."""
        model, seen = self.model, set[int]()
        if self.gamma == 1:
            choice, values = loops.way_out(model, self.epsilon > 0), np.zeros_like(values)
        else:
            choice = np.where(model.terminal[:-1], -1, (yield from model.q_from(self.gamma, values)).argmax(axis=1))
        while True:
            before, chances = values, self._chances(choice)
            found = yield from evaluate(model, self.gamma, chances, values, self.tolerance / 1000)
            values = found.values
            stalled = bool(seen) and (values - before <= 2 * found.error + 4 * ROUNDING * np.abs(values)).all()
            seen.add(hash(choice.tobytes()))
            better, gain = yield from self._improve(choice, values, found.error, True)
            if stalled or hash(better.tobytes()) in seen:
                horizon = found.horizon if self.gamma == 1 else 1 / (1 - self.gamma)
                return found, found.error + (gain * horizon if gain else 0.0)
            further = values.copy()
            yield from self.sweep(further, _SWEEPS_A_ROUND)
            leap, _ = yield from self._improve(better, further, found.error, False)
            choice = better if hash(leap.tobytes()) in seen else leap

    def _chances(self, choice: Ints) -> Floats:
        available = self.model.available & (choice[:, None] >= 0)
        return exploring(certainly(choice, self.model.world.width), available, self.epsilon)

    def _improve(self, choice: Ints, values: Floats, error: float, exact: bool) -> Work[tuple[Ints, float]]:
        """Switch where another action is strictly better. Also returns the largest gain that is not mere rounding.

        If the values are the `exact` ones of the policy, a clear improvement that never ends is a loop that pays.
        """
        q = yield from self.model.q_from(self.gamma, values)
        gain = top(q) - np.where(choice >= 0, q[np.arange(len(q)), choice], 0.0)
        noise = (16 if self.may_loop else 1) * ROUNDING * np.abs(values[:-1]) + (2 * error if self.may_loop else 0.0)
        better = np.where(gain > noise, q.argmax(axis=1), choice)
        yield
        if self.may_loop and (trapped := self._trapped(better)).any():
            scale = np.abs(values).max() + np.abs(q[np.arange(len(q)), better][trapped]).max()
            clear = np.where(gain > noise + 1e-12 * scale, better, choice)
            endless = self._trapped(clear)
            loops.refuse(self.model, endless & exact, loops.ENDLESS_GAIN)
            better = clear if (clear != choice).any() and not endless.any() else np.where(trapped, choice, better)
        return better, float(gain[gain > 16 * ROUNDING * np.abs(values).max() + 2 * error].max(initial=0.0))

    def _trapped(self, choice: Ints) -> Bools:
        return self.model.distances(self._chances(choice) > 0, np.append(choice < 0, True))[:-1] < 0
