"""Upper confidence bounds: the action with the largest Q + c · √(ln N(s) / N(s,a)), and an untried one before any."""

import math
from typing import NamedTuple

import numpy as np

from engine.behaviours.base import UNTRIED, UPPER_BOUND, Action, Behaviour
from engine.behaviours.epsilon_greedy import break_tie
from engine.core.layout import RunFields
from engine.core.mdp import Bools, Floats, Ints
from engine.i18n import N_
from engine.native.instructions import Index, count_bits
from engine.native.jit import inlined
from engine.values.base import Values


@inlined
def bonus(c: float, log_state_visits: float, visits: float) -> float:
    """c · √(ln N(s) / N(s,a)) for an action that has been tried. It takes arrays too."""
    return c * np.sqrt(log_state_visits / visits)


def bonuses(visits: Ints, available: Bools, c: float) -> Floats:
    """Each action's bonus at the next visit, by [state, slot]: ∞ if it is untried, and NaN where there is none."""
    log_state_visits = np.log(visits.sum(axis=1, keepdims=True) + 1)
    tried = bonus(c, log_state_visits, np.maximum(visits, 1))  # type: ignore[arg-type]
    return np.where(available, np.where(visits > 0, tried, np.inf), np.nan)


class UcbPolicy(NamedTuple):
    """See `engine.behaviours.base.Policy`."""

    c: float

    @inlined
    def choose(self, values: Values, run: RunFields, state: Index, bits: Index, drawn: Action) -> Action:
        best, reason = self.best_actions(values, state)
        return Action(break_tie(best, bits).slot, reason)

    @inlined
    def best_actions(self, values: Values, state: Index) -> tuple[Index, int]:
        """The actions that it draws from, as bits, and why."""
        state_visits = 1  # this one
        untried = Index(0)
        for action in range(np.int64(values.n_actions)):
            visits = values.visits(state, Index(action))
            state_visits += visits
            untried |= Index(visits == 0) << Index(action)
        untried &= values.available(state)
        if untried:
            return untried, UNTRIED
        log_state_visits = math.log(state_visits)
        largest = -math.inf
        best = Index(0)
        for action in range(np.int64(values.n_actions)):
            visits = max(values.visits(state, Index(action)), 1)
            bound = values.q(state, Index(action)) + bonus(self.c, log_state_visits, visits)
            if bound > largest:
                largest = bound
                best = Index(0)
            best |= Index(bound == largest) << Index(action)
        return best, UPPER_BOUND

    @inlined
    def expected_q(self, values: Values, run: RunFields, state: Index) -> float:
        best = self.best_actions(values, state)[0]
        total = 0.0
        for action in range(np.int64(values.n_actions)):
            if best >> Index(action) & Index(1):
                total += values.q(state, Index(action))
        return total / count_bits(best)

    @inlined
    def probability(self, values: Values, run: RunFields, state: Index, action: Index) -> float:
        return 1.0  # it is deterministic, but for ties

    @inlined
    def follows_q(self) -> bool:
        return True


UCB = Behaviour(
    name="ucb",
    title=N_("UCB"),
    settings=("c",),
    pseudo_code=N_("{a} ← the largest Q + bonus in {s}"),
    policy=lambda given: UcbPolicy(given.c),
)
