"""ε-greedy: one of the best actions, with ties broken at random."""

from typing import NamedTuple

from engine.behaviours.base import BEST, TIE, Action, Behaviour, average_q, share_of, with_exploring
from engine.core.layout import RunFields
from engine.i18n import N_
from engine.native.instructions import Index, lowest_bit, rarely
from engine.native.jit import inlined
from engine.native.rng import pick
from engine.values.base import Values


@inlined
def break_tie(best: Index, bits: Index) -> Action:
    """One of the best actions, which are given as bits."""
    are_several = best & (best - Index(1)) != 0
    if rarely(are_several):
        return Action(pick(best, bits), TIE)
    return Action(lowest_bit(best), BEST)


class EpsilonGreedyPolicy(NamedTuple):
    """See `engine.behaviours.base.Policy`."""

    unused: int = 0  # numba needs a field

    @inlined
    def choose(self, values: Values, run: RunFields, state: Index, bits: Index, drawn: Action) -> Action:
        return break_tie(values.best_actions(state), bits)

    @inlined
    def expected_q(self, values: Values, run: RunFields, state: Index) -> float:
        max_q = values.max_q(state)
        return max_q + run.epsilon * (average_q(values, state) - max_q)

    @inlined
    def probability(self, values: Values, run: RunFields, state: Index, action: Index) -> float:
        return with_exploring(share_of(values.best_actions(state), action), values, run, state)

    @inlined
    def follows_q(self) -> bool:
        return True


EPSILON_GREEDY = Behaviour(
    name="epsilon-greedy",
    title=N_("ε-greedy"),
    settings=("epsilon", "epsilon_decay"),
    pseudo_code=N_("{a} ← best in {s}; at random with chance ε"),
    policy=lambda given: EpsilonGreedyPolicy(),
)
