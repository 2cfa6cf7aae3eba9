"""What the behaviours share: their interface, and exploring with probability ε."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from engine.core.layout import NONE, RunFields
from engine.core.policy_table import PolicyTable
from engine.core.records import Reason
from engine.native.instructions import Index, count_bits, rarely
from engine.native.jit import inlined
from engine.native.rng import draw_two, pick, uniform_below
from engine.values.base import Values

BEST, TIE, EXPLORED, FROM_TABLE, FROM_SOFTMAX, MANUAL, UNTRIED, UPPER_BOUND, FROM_PREFERENCES = map(int, Reason)
UNDECIDED = -1  # the reason of an action that has not been chosen yet


class Action(NamedTuple):
    """An action's slot, and the reason that it was chosen."""

    slot: Index
    reason: int


class Policy(Protocol):
    """A behaviour in compiled code: a NamedTuple with these methods, each `inlined`."""

    def choose(self, values: Values, run: RunFields, state: Index, bits: Index, drawn: Action) -> Action:
        """The action when not exploring. It has 32 random bits, and what `switch` has already drawn."""

    def expected_q(self, values: Values, run: RunFields, state: Index) -> float:
        """Σ π(a|s) · Q(s,a), exploring included."""

    def probability(self, values: Values, run: RunFields, state: Index, action: Index) -> float:
        """π(a|s), exploring included, for an action that has just been taken."""

    def follows_q(self) -> bool:
        """Whether the policy changes when a state's best actions do."""


class PolicyInputs(NamedTuple):
    """What a learner has, from which a behaviour makes its `Policy`."""

    table: PolicyTable
    c: float
    memory: Any  # the algorithm's


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    """What Python knows of a behaviour."""

    name: str
    title: str
    settings: tuple[str, ...]  # those that it uses
    pseudo_code: str  # the line that chooses {a} in {s}
    policy: Callable[[PolicyInputs], Policy]
    has_table: bool = False  # it acts by the policy table, and has a method `switch` for off-policy algorithms


@inlined
def no_action() -> Action:
    """Stands for an action that has not been chosen yet."""
    return Action(Index(0), UNDECIDED)


@inlined
def choose(policy: Policy, values: Values, run: RunFields, state: Index, drawn: Action) -> Action:
    """With probability ε any available action, and otherwise the policy's."""
    for_exploring, for_action = draw_two(run)
    if rarely(for_exploring < run.explore_below):
        # To force an a′, the learner makes this step explore, which spares all other steps the test.
        if rarely(run.forced_action != NONE) and values.available(state) >> run.forced_action & Index(1):
            return Action(run.forced_action, MANUAL)
        return Action(random_action(values, state, for_action), EXPLORED)
    return policy.choose(values, run, state, for_action, drawn)


@inlined
def random_action(values: Values, state: Index, bits: Index) -> Index:
    """Any available action, uniformly."""
    if rarely(count_bits(values.available(state)) != values.n_actions):
        return pick(values.available(state), bits)
    return uniform_below(values.n_actions, bits)


@inlined
def share_of(actions: Index, action: Index) -> float:
    """The probability of an action when one of a set, given as bits, is drawn uniformly."""
    if actions >> action & Index(1):
        return 1 / count_bits(actions)
    return 0.0


@inlined
def with_exploring(probability: float, values: Values, run: RunFields, state: Index) -> float:
    """An available action's probability, once ε has had its share."""
    return (1 - run.epsilon) * probability + run.epsilon / count_bits(values.available(state))


@inlined
def average_q(values: Values, state: Index) -> float:
    """The mean of Q over the available actions. Mostly they all are, and then the compiler knows the divisor."""
    total = 0.0
    n_available = count_bits(values.available(state))
    if rarely(n_available != values.n_actions):
        for action in range(np.int64(values.n_actions)):
            value = values.q(state, Index(action))
            total += value if value > -math.inf else 0.0
        return total / max(int(n_available), 1)
    for action in range(np.int64(values.n_actions)):
        total += values.q(state, Index(action))
    return total / int(values.n_actions)
