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
from engine.behaviours.ucb import bonuses
from engine.core.mdp import Floats, World
from engine.core.policy_arrays import as_flags, evenly, exploring, mean_under, softmax, ties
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
    """The values and the policy that an equation reads, with a row for every state of the world."""

    q: Floats | None  # None under a rule that learns only V
    v: Floats
    probabilities: Floats  # π(a|s)

    @classmethod
    def of_solution(cls, solution: Solution) -> "Values":
        """The exact values of a solution, under its own policy."""
        return cls(solution.q, solution.values, solution.probabilities)

    @classmethod
    def of_snapshot(cls, snapshot: Snapshot, kind: str = "target") -> "Values":
        """A run's estimate. Where Q is learned, V is its mean under the policy.

        Args:
            snapshot: A moment of the run, with all the states.
            kind: Which policy, as for `probabilities_of`.

        Raises:
            InputError: The snapshot holds only some of the states, or its values depend on more than the state.
        """
        if snapshot.states is not None:
            raise InputError(tr("The equations need the values of all the states."))
        snapshot.check_by_state()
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
        """What this action adds to the sum: π(a|s) · value."""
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
        """R + γ · value."""
        return self.reward + self.gamma * self.value

    @property
    def share(self) -> float:
        """What this outcome adds to the sum: P(s′|s,a) · target."""
        return self.probability * self.target


@dataclass(frozen=True)
class Equation:
    """A Bellman equation for one state or action: the stored value on the left, and the terms of the right side."""

    form: str
    state: int
    action: int | None  # None in the two forms for V
    gamma: float
    left: float
    terms: tuple[ActionTerm, ...] | tuple[OutcomeTerm, ...]  # none for a terminal state

    @property
    def right(self) -> float:
        """The right side: the sum of the terms' shares."""
        return _total(self.terms)

    @property
    def gap(self) -> float:
        """The right side minus the left, which is what a backup would add."""
        return self.right - self.left


def forms_for(values: Values, of_action: bool) -> tuple[str, ...]:
    """The forms that these values can fill: those for Q if `of_action`, and otherwise those for V."""
    if values.q is None and of_action:
        return ()
    if values.q is None:
        return (V_FROM_V,)
    if of_action:
        return (Q_FROM_V, Q_FROM_Q)
    return (V_FROM_Q, V_FROM_V)


def equation(form: str, world: World, gamma: float, values: Values, state: int, action: int | None = None) -> Equation:
    """One Bellman equation, with the numbers of these values.

    Args:
        form: A key of `FORMS`.
        world: The world whose outcomes are summed over.
        gamma: The discount.
        values: The Q, V and policy that both sides read.
        state: The state's number.
        action: The action's slot, in the two forms for Q. The forms for V ignore it.

    Returns:
        The left side, and the right side as a tree of terms.

    Raises:
        InputError: The form needs Q and the values have none, the state or the action does not exist, or the
            world cannot list its outcomes.
    """
    of_action = form in (Q_FROM_V, Q_FROM_Q)
    tree = _Tree(world, gamma, values)
    if form not in forms_for(values, of_action):
        raise InputError(tr("This rule learns no Q, so only V from V′ applies."))
    if not 0 <= state < world.size or (of_action and action not in world.actions_of(state).values()):
        raise InputError(tr("That action is not available in that state."))
    if not (world.has_actions or of_action or world.terminal[state]):
        outcomes = tree.outcomes(state, 0, expand=False)
        return Equation(form, state, action=None, gamma=gamma, left=float(values.v[state]), terms=outcomes)
    if action is None or not of_action:
        actions = tree.actions(state, expand=form == V_FROM_V)
        return Equation(form, state, action=None, gamma=gamma, left=float(values.v[state]), terms=actions)
    outcomes = tree.outcomes(state, action, expand=form == Q_FROM_Q)
    return Equation(form, state, action=action, gamma=gamma, left=tree.q(state, action), terms=outcomes)


class _Tree(NamedTuple):
    """Builds the terms of an equation's right side."""

    world: World
    gamma: float
    values: Values

    def q(self, state: int, action: int) -> float:
        """Q(state, action)."""
        return float(np.asarray(self.values.q)[state, action])

    def actions(self, state: int, expand: bool) -> tuple[ActionTerm, ...]:
        """A term for each of a state's actions. With `expand`, each is the sum of its outcomes."""
        terms = []
        for action in self.world.actions_of(state).values():
            outcomes: tuple[OutcomeTerm, ...] = ()
            if expand:
                outcomes = self.outcomes(state, action, expand=False)
                value = _total(outcomes)
            else:
                value = self.q(state, action)
            probability = float(self.values.probabilities[state, action])
            terms.append(ActionTerm(state, action, chance=probability, value=value, outcomes=outcomes))
        return tuple(terms)

    def outcomes(self, state: int, action: int, expand: bool) -> tuple[OutcomeTerm, ...]:
        """A term for each of an action's outcomes. With `expand`, each is the sum of the next state's actions."""
        world = self.world
        terms = []
        for probability, next_state, reward in world.outcomes.of(state * world.n_actions + action):
            terminal = next_state == world.end or bool(world.terminal[next_state])
            actions: tuple[ActionTerm, ...] = ()
            if expand:
                actions = self.actions(next_state, expand=False)
                value = _total(actions)
            elif terminal:
                value = 0.0
            else:
                value = float(self.values.v[next_state])
            terms.append(
                OutcomeTerm(
                    next_state=next_state,
                    probability=probability,
                    reward=reward,
                    gamma=self.gamma,
                    value=value,
                    terminal=terminal,
                    actions=actions,
                )
            )
        return tuple(terms)


def _total(terms: tuple[ActionTerm, ...] | tuple[OutcomeTerm, ...]) -> float:
    return math.fsum(term.share for term in terms)


def probabilities_of(snapshot: Snapshot, kind: str = "behaviour") -> Floats:
    """A policy's probabilities, π(a|s).

    Args:
        snapshot: A moment of a run.
        kind: `"behaviour"` for the policy that acts, exploration included; `"greedy"`; or `"target"` for the
            policy whose values the algorithm learns.

    Returns:
        An array by [row of the snapshot, slot].
    """
    settings = snapshot.settings
    available = rows_of(snapshot.states, snapshot.world.available, False)
    if snapshot.preferences is not None and kind != "greedy":
        return softmax(snapshot.preferences)
    if kind == "target" and settings.target_policy == TargetPolicy.SOFTMAX:
        return softmax(snapshot.q, settings.temperature)
    greedy = evenly(as_flags(snapshot.best, snapshot.world.n_actions) & available)
    heads_for_greedy = settings.target_policy == TargetPolicy.GREEDY and not settings.rule.plans
    if kind == "greedy" or (kind == "target" and heads_for_greedy):
        return greedy
    if settings.acts_by == "softmax" and not settings.rule.plans:
        return softmax(snapshot.q, settings.temperature)
    if settings.acts_by == "ucb" and not settings.rule.plans:
        bounds = snapshot.q + bonuses(snapshot.visits, available, settings.c)
        return evenly(ties(np.minimum(bounds, np.finfo(float).max)))
    intended = greedy
    if snapshot.table is not None:
        intended = snapshot.table.probabilities(available)
    if settings.rule.plans or (kind == "target" and settings.target_policy == TargetPolicy.TABLE):
        return intended
    return exploring(intended, available, settings.epsilon)
