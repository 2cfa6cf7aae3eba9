"""The optimal values, the best ε-greedy values, and any policy's values.

Sweeps in place are the fastest where they converge soon. Elsewhere policy iteration takes over, with a linear solve
in each round. Each function is `Work`, which `engine.core.work.finish` runs to its end.
"""

import numpy as np

from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.policy_arrays import certainly, evenly, exploring, max_q, mean_under, ties
from engine.core.work import Work, paced
from engine.solver import kernels, undiscounted
from engine.solver.kernels import ROUNDING
from engine.solver.linear import MAX_ELIMINATED, Evaluation, evaluate
from engine.solver.model import Model
from engine.solver.solution import Solution

TOLERANCE = 1e-8
_TIE = 1e-9  # values nearer than this, and than their own error, are equal
_FIRST_SWEEPS = 600  # before policy iteration takes over
_SWEEPS_A_ROUND = 150  # they carry an improvement across the world, which spares most rounds


def optimal_values(world: World, gamma: float, epsilon: float = 0.0) -> Work[Solution]:
    """Q*; or with ε, the values of the best policy that explores so often."""
    return paced(_optimal_values(world, float(gamma), float(epsilon)))


def policy_values(world: World, gamma: float, probabilities: Floats) -> Work[Solution]:
    """The values of the policy with these π(a|s), by [state, slot]."""
    return paced(_policy_values(world, float(gamma), np.ascontiguousarray(probabilities, float)))


def _policy_values(world: World, gamma: float, probabilities: Floats) -> Work[Solution]:
    model = Model(world)
    acting = probabilities
    yield
    if gamma == 1:
        undiscounted.refuse(
            model, undiscounted.trapped_states(model, probabilities > 0), undiscounted.POLICY_NEVER_ENDS
        )
        yield
        acting = probabilities * ~undiscounted.quiet_states(model, probabilities > 0)[:-1, None]
    found = yield from evaluate(model, gamma, acting, np.zeros(model.size + 1), TOLERANCE * _reward_scale(model) / 10)
    q = yield from model.q_from(gamma, found.values)
    margin = _tie_margin(model, q, found.error, model.size <= MAX_ELIMINATED)
    tied = ties(q, margin)
    best = tied
    if gamma == 1:
        yield
        best = undiscounted.arriving(model, tied, np.abs(max_q(q)) <= margin)
    return Solution(
        q=np.where(model.available, q, np.nan),
        values=mean_under(probabilities, q),
        probabilities=probabilities,
        tied=tied,
        best=best,
        bound=found.error,
    )


def _optimal_values(world: World, gamma: float, epsilon: float) -> Work[Solution]:
    model = Model(world)
    yield
    optimiser = _Optimiser(model, gamma, epsilon)
    small = model.size <= MAX_ELIMINATED
    first_sweeps = _FIRST_SWEEPS
    good_enough = optimiser.tolerance
    if small:  # then policy iteration is cheap, and gives the last digit
        first_sweeps = _SWEEPS_A_ROUND
        good_enough = 0.0
    # From below, every backup is an improvement, and good news crosses the world in one sweep.
    values = np.where(model.terminal, 0.0, min(0.0, model.reward.min()) / (1 - gamma or 1))
    bound = np.inf
    if gamma < 1:
        bound = yield from optimiser.sweep(values, first_sweeps)
    swept = bound <= good_enough
    if not swept:
        evaluation, bound = yield from optimiser.iterate(values)
        values = evaluation.values
    q = yield from model.q_from(gamma, values)
    margin = _tie_margin(model, q, bound, swept or small)
    tied = ties(q, margin)
    best = tied
    cancelling = None
    yield
    if gamma == 1 and not epsilon:
        looping = undiscounted.looping_actions(model, tied)
        cancelling = undiscounted.cancelling_state(model, looping)
        yield
        best = undiscounted.arriving(model, tied, np.abs(max_q(q)) <= margin, looping)
    probabilities = exploring(evenly(best), model.available, epsilon)
    values = max_q(q)
    if epsilon:
        values = mean_under(probabilities, q)
    return Solution(
        q=np.where(model.available, q, np.nan),
        values=values,
        probabilities=probabilities,
        tied=tied,
        best=best,
        bound=bound,
        cancelling=cancelling,
    )


def _reward_scale(model: Model) -> float:
    """Tolerances shrink with the rewards, where those are all small."""
    return min(1.0, float(np.abs(model.reward).max())) or 1.0


def _tie_margin(model: Model, q: Floats, error: float, keeps_small_values: bool) -> Floats:
    """How far below the best an action may be, and still tie. With no costs to cancel, even tiny values are exact."""
    size = np.abs(max_q(q))
    unit = _reward_scale(model)
    share = np.ones_like(size)
    if keeps_small_values and model.reward.min() >= 0:
        share = np.minimum(size / unit, 1.0)
    return (2 * min(error, 1e-6) + _TIE * unit) * share + 64 * ROUNDING * size


class _Optimiser:
    """Value iteration and policy iteration.

    A policy here is a slot for each state, or −1 for stopping there with the value 0.
    """

    def __init__(self, model: Model, gamma: float, epsilon: float) -> None:
        self.model = model
        self.gamma = gamma
        self.epsilon = epsilon
        self.tolerance = TOLERANCE * _reward_scale(model)
        self.may_loop = gamma == 1 and not epsilon

    def sweep(self, values: Floats, max_sweeps: int) -> Work[float]:
        """Sweep to and fro. A sweep is a contraction by γ, so the error is at most change · γ / (1 − γ)."""
        gamma = self.gamma
        relative = bool(self.model.reward.min() >= 0)
        error = np.inf
        for number in range(max_sweeps):
            backward = number % 2 == 0
            change = yield from self.model.run(kernels.sweep, gamma, self.epsilon, values, backward, relative)
            if gamma < 1:
                error = change * gamma / (1 - gamma)
            if error <= self.tolerance or not change:
                break
        # A sweep that changes nothing may only have run out of digits.
        lost = ROUNDING * float(np.abs(values).max()) * gamma / (1 - gamma or 1)
        if lost > self.tolerance:
            error += lost
        return error

    def iterate(self, values: Floats) -> Work[tuple[Evaluation, float]]:
        """Policy iteration. Returns the last evaluation, and how far from the optimum it can be."""
        model = self.model
        seen = set[int]()
        sweeps_help = True
        if self.gamma == 1:
            choice, values = yield from self._first_policy(undiscounted.way_out(model, self.epsilon > 0))
        else:
            q = yield from model.q_from(self.gamma, values)
            choice = np.where(model.terminal[:-1], -1, q.argmax(axis=1))
        while True:
            found = yield from evaluate(model, self.gamma, self._chances(choice), values, self.tolerance / 1000)
            before = values
            values = found.values
            stalled = bool(seen) and (values - before <= 2 * found.error + 4 * ROUNDING * np.abs(values)).all()
            seen.add(hash(choice.tobytes()))
            better, gain = yield from self._improve(choice, values, found.error)
            shortfall = self._shortfall(gain, found)
            # A small world goes on to the last digit, which costs little and tells its tiny values apart.
            enough = model.size > MAX_ELIMINATED and shortfall <= self.tolerance
            if enough or (stalled and not sweeps_help) or hash(better.tobytes()) in seen:
                return found, found.error + shortfall
            sweeps_help = sweeps_help and not stalled and gain > self.tolerance  # they miss the last digits
            choice = better
            if sweeps_help:
                swept_choice = yield from self._greedy_after_sweeps(better, values.copy())
                if hash(swept_choice.tobytes()) not in seen:
                    choice = swept_choice

    def _shortfall(self, gain: float, evaluation: Evaluation) -> float:
        """How far below the optimum a policy can be, if no switch of one action gains more than this."""
        if not gain:
            return 0.0
        if self.gamma == 1:
            return gain * evaluation.horizon
        return gain * (1 / (1 - self.gamma))

    def _first_policy(self, way_out: Ints) -> Work[tuple[Ints, Floats]]:
        """A first policy at γ = 1, and a guess at its values.

        Where no action is free, sweeps from far below often settle for less than one linear solve costs. They prove
        nothing, but the policy that they leave needs only one round.
        """
        model = self.model
        if model.size > MAX_ELIMINATED and model.reward[model.available].all():
            values = np.where(model.terminal, 0.0, min(0.0, model.reward.min()) * model.size)
            yield from self.sweep(values, _FIRST_SWEEPS)
            before = values.copy()
            yield from self.sweep(values, 1)
            q = yield from model.q_from(1.0, values)
            greedy = np.where(way_out >= 0, q.argmax(axis=1), -1)
            if np.abs(values - before).max() <= self.tolerance and not self._trapped(greedy).any():
                return greedy, values
        return way_out, np.zeros(model.size + 1)

    def _chances(self, choice: Ints) -> Floats:
        available = self.model.available & (choice[:, None] >= 0)
        return exploring(certainly(choice, self.model.world.n_actions), available, self.epsilon)

    def _improve(self, choice: Ints, values: Floats, error: float) -> Work[tuple[Ints, float]]:
        """Switch where another action is strictly better. Also returns the largest gain that is not mere rounding."""
        q = yield from self.model.q_from(self.gamma, values)
        states = np.arange(len(choice))
        gain = max_q(q) - np.where(choice >= 0, q[states, choice], 0.0)
        noise = ROUNDING * np.abs(values[:-1])
        if self.may_loop:
            noise = 16 * noise + 2 * error
        better = np.where(gain > noise, q.argmax(axis=1), choice)
        yield
        if self.may_loop and (trapped := self._trapped(better)).any():
            # A clear improvement that never ends is a loop that pays. One within rounding is a loop that does not.
            scale = np.abs(values).max() + np.abs(q[states, better][trapped]).max()
            clear = np.where(gain > noise + 1e-12 * scale, better, choice)
            undiscounted.refuse(self.model, self._trapped(clear), undiscounted.ENDLESS_GAIN)
            better = np.where(trapped, choice, better)
            if (clear != choice).any():
                better = clear
        real_gains = gain[gain > 16 * ROUNDING * np.abs(values).max() + 2 * error]
        return better, float(real_gains.max(initial=0.0))

    def _greedy_after_sweeps(self, choice: Ints, values: Floats) -> Work[Ints]:
        """Sweep on from a policy's values, and be greedy about the result. At γ = 1, stay with a policy that ends."""
        yield from self.sweep(values, _SWEEPS_A_ROUND)
        q = yield from self.model.q_from(self.gamma, values)
        if not self.may_loop:
            return np.where(choice >= 0, q.argmax(axis=1), choice)
        goals = np.append(choice < 0, True) & (values <= 0)
        toward = undiscounted.toward(self.model, ties(q, 4 * _SWEEPS_A_ROUND * ROUNDING * np.abs(values[:-1])), goals)
        return np.where(toward >= 0, toward, choice)

    def _trapped(self, choice: Ints) -> Bools:
        return self.model.distances(self._chances(choice) > 0, np.append(choice < 0, True))[:-1] < 0
