"""Policy gradients: the policy is a softmax over preferences h, which move up the gradient of ln π(a|s).

    h(s,b) ← h(s,b) + α · γᵗ · signal · (1[b = a] − π(b|s))      for every action b of s

The methods differ in the signal. A critic or a baseline is a V, and is kept where prediction keeps its V.
"""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, Step
from engine.algorithms.base.algorithm import LearningAlgorithm, TargetPolicy, Working
from engine.algorithms.base.families import POLICY_GRADIENT
from engine.algorithms.base.memory import ENTRIES, Column, Rows, counter, padded
from engine.behaviours.base import FROM_PREFERENCES, Action, Behaviour
from engine.core.by_name import rows_by_name
from engine.core.layout import UNKNOWN, RunFields
from engine.core.mdp import Floats, Ints, World
from engine.core.policy_arrays import softmax, softmax_weight
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import require
from engine.core.setting import Options, Setting
from engine.formula.rounding import bracketed, product_figures
from engine.formula.symbols import action_word, entry_sign, probability_sign
from engine.formula.terms import Line, Role, Term, line
from engine.i18n import N_, tr
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.native.rng import pick_weighted
from engine.values.base import ValueFunction, Values
from engine.values.table import max_and_argmax

LEAST_PROBABILITY = 0.01  # for an action that the world's initial policy never takes, which could else never be learned
_CERTAIN = 1e-9  # an action that is this near to probability 1 has no gradient left to speak of
_FADED = 1e-4  # a γᵗ below this leaves an update too small to see

ALPHA_V = Setting(
    kind=float,
    label=N_("α for V"),
    help=N_("The learning rate of the critic or the baseline, V."),
    default=0.1,
    study_values=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5),
)


class PreferencePolicy(NamedTuple):
    """The softmax over preferences. See `engine.behaviours.base.Policy`."""

    preferences: Floats  # by entry; −∞ where there is no action
    weights: Floats  # by slot: room to work in

    @inlined
    def weigh(self, state: Index, n_actions: Index) -> float:
        """Put each action's weight into `weights`, and return their sum."""
        first = state * n_actions
        largest = max_and_argmax(self.preferences, first, n_actions)[0]
        total = 0.0
        for action in range(np.int64(n_actions)):
            self.weights[action] = softmax_weight(self.preferences[first + Index(action)] - largest, 1.0)
            total += self.weights[action]
        return total

    @inlined
    def choose(self, values: Values, run: RunFields, state: Index, bits: Index, drawn: Action) -> Action:
        total = self.weigh(state, values.n_actions)
        return Action(pick_weighted(self.weights, Index(0), values.n_actions, total, bits), FROM_PREFERENCES)

    def expected_q(self, values: Values, run: RunFields, state: Index) -> float:
        raise NotImplementedError("It learns no Q.")

    @inlined
    def probability(self, values: Values, run: RunFields, state: Index, action: Index) -> float:
        total = self.weigh(state, values.n_actions)
        return float(self.weights[action] / total)

    @inlined
    def follows_q(self) -> bool:
        return False


class Actor(NamedTuple):
    """The policy, and what it keeps of the episode under way."""

    policy: PreferencePolicy
    entries: Ints  # the steps that are kept
    numbers: Floats  # one for each
    length: Ints
    alpha_v: float

    def rows(self) -> Rows:
        """The steps that are kept, and then every preference that is not 0."""
        preferences = self.policy.preferences
        learned = np.flatnonzero(np.isfinite(preferences) & (preferences != 0))
        length = self.length[0]
        return {
            ENTRIES: np.concatenate([self.entries[:length], learned]),
            "is_step": padded(np.ones(length), length + len(learned), float),
            "numbers": np.concatenate([self.numbers[:length], preferences[learned]]),
        }


@inlined
def ascend(agent: Agent, actor: Actor, step: Step, entry: Index, signal: float, discount: float, delay: int) -> None:
    """Move the preferences of one state, given the entry that was taken there. That entry is recorded first."""
    state, taken = agent.state_and_action(entry)
    n_actions = agent.values.n_actions
    preferences = actor.policy.preferences
    best_before = max_and_argmax(preferences, state * n_actions, n_actions)[1]
    total = actor.policy.weigh(state, n_actions)
    alpha = agent.alpha(agent.values.visits(state, taken))
    for rank in range(np.int64(n_actions)):
        action = taken if rank == 0 else Index(rank) - Index(Index(rank) <= taken)
        if agent.values.available(state) >> action & Index(1):
            probability = actor.policy.weights[action] / total
            gradient = 1 - probability if action == taken else -probability  # so even a 0 has a sign that tells which
            other = agent.entry(state, action)
            old = preferences[other]
            preferences[other] = old + alpha * discount * signal * gradient
            agent.record_update(step, other, old, signal, preferences[other], alpha, discount, delay, UNKNOWN)
            agent.record_gradient(step, gradient)
    if max_and_argmax(preferences, state * n_actions, n_actions)[1] != best_before:
        agent.run.stable = False


BY_PREFERENCES = Behaviour(
    name="preferences",
    title=N_("Softmax"),
    settings=(),
    pseudo_code=N_("{a} ← drawn from π(·|{s}), the softmax of h"),
    policy=lambda given: given.memory.policy,
)


class PolicyGradient(LearningAlgorithm):
    """What REINFORCE and actor-critic share."""

    family = POLICY_GRADIENT
    learns_v = True
    behaviour = BY_PREFERENCES
    has_preferences = True
    by_hand = False
    result_names = ("preferences", "probabilities")
    memory_columns = MappingProxyType({"is_step": Column(0, 1), "numbers": Column()})
    max_steps_kept = 1

    def target_policy(self, options: Options) -> TargetPolicy:
        return TargetPolicy.GREEDY

    def first_rows(self, world: World) -> Rows:
        """Preferences whose softmax is the world's initial policy."""
        preferences = np.zeros(world.slots.shape)
        for state, probabilities in world.initial_policy.items():
            available = world.available[state]
            preferences[state, available] = _preferences_for(probabilities[available])
        entries = np.flatnonzero(preferences)
        return {ENTRIES: entries, "is_step": np.zeros(len(entries)), "numbers": preferences.flat[entries]}

    def rows_taken_over(self, previous: LearningAlgorithm, memory: Actor) -> Rows | None:
        """The policy of another policy gradient, without its episode so far."""
        if not previous.has_preferences:
            return None
        rows = memory.rows()
        return {name: column[rows["is_step"] == 0] for name, column in rows.items()}

    def policy_was_set(self, memory: Actor, world: World, state: int, action: int) -> None:
        available = world.available[state]
        is_chosen = np.arange(world.n_actions) == action
        preferences = memory.policy.preferences.reshape(world.slots.shape)
        preferences[state, available] = _preferences_for(is_chosen[available].astype(float))

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Actor:
        world = values.world
        is_step = rows["is_step"] != 0
        preferences = np.nan_to_num(_preferences(rows, world), nan=-np.inf).ravel()
        return Actor(
            policy=PreferencePolicy(preferences, np.zeros(world.n_actions)),
            entries=padded(rows[ENTRIES][is_step], self.max_steps_kept, np.uint32),
            numbers=padded(rows["numbers"][is_step], self.max_steps_kept, float),
            length=counter(int(is_step.sum())),
            alpha_v=options["alpha_v"],
        )

    def check_rows(self, rows: Rows) -> None:
        require("is_step", np.count_nonzero(rows["is_step"]) <= self.max_steps_kept)

    def updates_per_visit(self, n_actions: int) -> int:
        return n_actions + 1

    def preferences(self, memory: Actor, world: World, states: Ints | None) -> Floats:
        rows = memory.policy.preferences.reshape(world.slots.shape)
        if states is not None:
            rows = np.where((states < world.size)[:, None], rows[np.minimum(states, world.size - 1)], -np.inf)
        return np.where(np.isfinite(rows), rows, np.nan)

    def probability(self, rows: Rows, world: World, entry: int) -> float:
        state, action = divmod(entry, world.n_actions)
        in_state = (rows[ENTRIES] // world.n_actions == state) & (rows["is_step"] == 0)
        preferences = np.where(world.available[state], 0.0, np.nan)
        preferences[rows[ENTRIES][in_state].astype(np.int64) % world.n_actions] = rows["numbers"][in_state]
        return float(softmax(preferences[None])[0, action])

    def results(self, rows: Rows, world: World) -> Mapping[str, object]:
        preferences = _preferences(rows, world)
        return {
            "preferences": dict(rows_by_name(world, preferences + 0.0)),
            "probabilities": dict(rows_by_name(world, softmax(preferences))),
        }

    def explain_preference(self, step: StepRecord, update: Update, world: World, signal: str) -> Working:
        """The sum for one preference. `signal` is what the formula calls the number that scales the gradient."""
        assert update.gradient is not None
        if not world.has_actions:
            return Working((Term(tr("There is no action to choose here, so there is no policy to learn.")),), (), "")
        was_taken = math.copysign(1, update.gradient) > 0
        probability = was_taken - update.gradient
        (old, alpha, discount, scale, share), new, sign = product_figures(
            (update.old, update.alpha, update.trace, update.target, probability),
            update.new,
            lambda old, alpha, discount, scale, share: old + alpha * discount * scale * (was_taken - share),
        )
        factors = alpha if world.is_bandit else f"{alpha} · {discount}"
        total = line(
            f"<name> ← <old> + {factors} · <scale> · ({was_taken:d} − <share>) {sign} <new>",
            name=preference_term(world, update),
            old=Term(old, Role.OLD),
            scale=Term(bracketed(scale), Role.REWARD),
            share=Term(share, Role.POLICY),
            new=Term(new, Role.OLD),
        )
        parts = line(
            f"{signal} = <scale>      γᵗ = {discount}      <pi>",
            scale=Term(scale, Role.REWARD),
            pi=Term(f"{probability_sign(world, update.state, update.action)} = {share}", Role.POLICY),
        )
        return Working(total, parts, _direction(update, world, was_taken))

    def remark(self, step: StepRecord, update: Update | None) -> str:
        if update is None:
            return ""
        return "V" if update.gradient is None else "preference"


def preference_formula(signal: Line) -> Line:
    """The rule for a preference, in symbols."""
    name = Term("h(s,b)", Role.OLD)
    gradient = (Term(" · (1[b = a] − "), Term("π(b|s)", Role.POLICY), Term(")"))
    return name, Term(" ← "), name, Term(" + α · γᵗ · "), *signal, *gradient


def preference_term(world: World, update: Update) -> Term:
    """Such as `h(s1,→)`."""
    return Term(entry_sign(world, update.state, update.action, letter="h"), Role.OLD)


def _direction(update: Update, world: World, was_taken: bool) -> str:
    has_choice = len(world.actions_of(update.state)) > 1
    if was_taken and has_choice and abs(update.gradient or 0) < _CERTAIN:
        message = N_("The policy is already certain of {action}, so it can hardly change. A smaller α avoids that.")
    elif update.trace < _FADED:
        message = N_("γᵗ is tiny this late in the episode, so the preference for {action} hardly moves.")
    elif update.new == update.old:
        message = N_("Nothing speaks for or against {action}, so its preference stays.")
    elif not was_taken:
        message = N_("{action} was not taken, so it moves the other way, by its probability.")
    elif update.target > 0:
        message = N_("The signal is positive, so {action} becomes more likely.")
    else:
        message = N_("The signal is negative, so {action} becomes less likely.")
    return tr(message, action=action_word(world, update.state, update.action))


def _preferences_for(probabilities: Floats) -> Floats:
    """Preferences with a mean of 0, whose softmax is this policy but for a small chance of every action."""
    logs = np.log(np.where(probabilities > 0, probabilities, LEAST_PROBABILITY))
    centred: Floats = logs - logs.mean()
    return centred


def _preferences(rows: Rows, world: World) -> Floats:
    """By [state, slot], with NaN where there is no action."""
    preferences = np.zeros(world.slots.shape)
    learned = rows["is_step"] == 0
    preferences.flat[rows[ENTRIES][learned].astype(np.int64)] = rows["numbers"][learned]
    return np.where(world.available, preferences, np.nan)
