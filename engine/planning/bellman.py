"""The four Bellman equations for one state or action, as a tree of terms with the real numbers.

V from Q     V(s)   = Σ_a π(a|s) Q(s,a)
V from V′    V(s)   = Σ_a Σ_s′ [ R + γ V(s′) ] P(s′|s,a) π(a|s)
Q from V′    Q(s,a) = Σ_s′ [ R + γ V(s′) ] P(s′|s,a)
Q from Q′    Q(s,a) = Σ_s′ Σ_a′ [ R + γ Q(s′,a′) ] π(a′|s′) P(s′|s,a)
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.algorithm import TargetPolicy
from engine.core.mdp import Floats, World
from engine.core.policy_arrays import as_flags, evenly, exploring, mean_under, softmax
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.process.snapshot import Snapshot, rows_of
from engine.solver.solution import Solution

V_FROM_Q = "v-from-q"
V_FROM_V = "v-from-v"
Q_FROM_V = "q-from-v"
Q_FROM_Q = "q-from-q"
FORMS = {
    V_FROM_Q: N_("V from Q"),
    V_FROM_V: N_("V from V′"),
    Q_FROM_V: N_("Q from V′"),
    Q_FROM_Q: N_("Q from Q′"),
}


class Values(NamedTuple):
    """What an equation reads, with a row for every state of the world."""

    q: Floats | None  # None under a rule that learns only V
    v: Floats
    probabilities: Floats  # π(a|s)

    @classmethod
    def of_solution(cls, solution: Solution) -> "Values":
        return cls(solution.q, solution.values, solution.probabilities)

    @classmethod
    def of_snapshot(cls, snapshot: Snapshot, kind: str = "target") -> "Values":
        """The estimate under the policy `kind` of `probabilities_of`. V is the mean of Q, where Q is learned."""
        if snapshot.states is not None:
            raise InputError(tr("The equations need the values of all the states."))
        probabilities = probabilities_of(snapshot, kind)
        if snapshot.settings.rule.learns_v:
            return cls(None, snapshot.values, probabilities)
        return cls(snapshot.q, mean_under(probabilities, snapshot.q), probabilities)


@dataclass(frozen=True)
class ActionTerm:
    """A branch of the policy. Its value is Q as it was read, or the sum of its outcomes where it has any."""

    state: int
    action: int
    chance: float  # π(a|s); an action that is never taken is listed too, with 0
    value: float
    outcomes: tuple["OutcomeTerm", ...] = ()

    @property
    def share(self) -> float:
        return self.chance * self.value


@dataclass(frozen=True)
class OutcomeTerm:
    """A branch of the world. Its value is V(s′) as it was read, or the sum of its actions where it has any."""

    next_state: int
    probability: float  # P(s′|s,a)
    reward: float
    gamma: float
    value: float
    terminal: bool
    actions: tuple[ActionTerm, ...] = ()

    @property
    def target(self) -> float:
        return self.reward + self.gamma * self.value

    @property
    def share(self) -> float:
        return self.probability * self.target


@dataclass(frozen=True)
class Equation:
    form: str
    state: int
    action: int | None  # None in the two forms for V
    gamma: float
    left: float
    terms: tuple[ActionTerm, ...] | tuple[OutcomeTerm, ...]  # none for a terminal state

    @property
    def right(self) -> float:
        return _total(self.terms)

    @property
    def gap(self) -> float:
        """Right less left: what a backup would add."""
        return self.right - self.left


def forms_for(values: Values, of_action: bool) -> tuple[str, ...]:
    """The forms that these values can fill, for an action or for a state."""
    if values.q is None:
        return () if of_action else (V_FROM_V,)
    return (Q_FROM_V, Q_FROM_Q) if of_action else (V_FROM_Q, V_FROM_V)


def equation(form: str, world: World, gamma: float, values: Values, state: int, action: int | None = None) -> Equation:
    of_action = form in (Q_FROM_V, Q_FROM_Q)
    tree = _Tree(world, gamma, values)
    if form not in forms_for(values, of_action):
        raise InputError(tr("This rule learns no Q, so only V from V′ applies."))
    if not 0 <= state < world.size or (of_action and action not in world.actions_of(state).values()):
        raise InputError(tr("That action is not available in that state."))
    if action is None or not of_action:
        return Equation(form, state, None, gamma, float(values.v[state]), tree.actions(state, form == V_FROM_V))
    return Equation(form, state, action, gamma, tree.q(state, action), tree.outcomes(state, action, form == Q_FROM_Q))


class _Tree(NamedTuple):
    world: World
    gamma: float
    values: Values

    def q(self, state: int, action: int) -> float:
        return float(np.asarray(self.values.q)[state, action])

    def actions(self, state: int, deeper: bool) -> tuple[ActionTerm, ...]:
        terms = []
        for action in self.world.actions_of(state).values():
            outcomes = self.outcomes(state, action, False) if deeper else ()
            value = _total(outcomes) if deeper else self.q(state, action)
            terms.append(ActionTerm(state, action, float(self.values.probabilities[state, action]), value, outcomes))
        return tuple(terms)

    def outcomes(self, state: int, action: int, deeper: bool) -> tuple[OutcomeTerm, ...]:
        world = self.world
        terms = []
        for probability, next_state, reward in world.outcomes.of(state * world.n_actions + action):
            terminal = next_state == world.end or bool(world.terminal[next_state])
            actions = self.actions(next_state, False) if deeper else ()
            value = _total(actions) if deeper or terminal else float(self.values.v[next_state])
            terms.append(OutcomeTerm(next_state, probability, reward, self.gamma, value, terminal, actions))
        return tuple(terms)


def _total(terms: tuple[ActionTerm, ...] | tuple[OutcomeTerm, ...]) -> float:
    return math.fsum(term.share for term in terms)


def probabilities_of(snapshot: Snapshot, kind: str = "behaviour") -> Floats:
    """π(a|s) for a snapshot's rows: its `behaviour` with the exploring, the `greedy` policy, or its `target`,
    which is the policy whose values its rule learns."""
    settings = snapshot.settings
    available = rows_of(snapshot.states, snapshot.world.available, False)
    if kind == "target" and settings.target_policy == TargetPolicy.SOFTMAX:
        return softmax(snapshot.q, settings.temperature)
    greedy = evenly(as_flags(snapshot.best, snapshot.world.n_actions) & available)
    if kind == "greedy" or (kind == "target" and settings.rule.off_policy):
        return greedy
    if settings.acts_by == "softmax" and not settings.rule.plans:
        return softmax(snapshot.q, settings.temperature)
    intended = greedy if snapshot.table is None else snapshot.table.probabilities(available)
    return exploring(intended, available, 0.0 if settings.rule.plans else settings.epsilon)
