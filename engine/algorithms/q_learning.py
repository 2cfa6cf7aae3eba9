"""Q-learning: bootstrap on the best action of the next state, whatever the agent then does."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule, TargetPolicy
from engine.algorithms.base.memory import NoMemory
from engine.algorithms.base.mistakes import (
    TAKES_THE_ARGMAX,
    TAKES_THE_MIN,
    Mistakes,
    ShownRow,
    argmax_mistakes,
    next_values,
    weighted_mean_mistakes,
)
from engine.algorithms.base.td import TemporalDifference, update_q
from engine.behaviours.softmax import soft_max_q
from engine.core.mdp import Floats
from engine.core.policy_arrays import softmax
from engine.core.records import StepRecord
from engine.core.setting import Options, Setting
from engine.formula.rounding import short_list
from engine.i18n import N_, number, tr
from engine.native.jit import inlined

SOFT_MAX = Setting(
    kind=bool,
    label=N_("Soft max"),
    help=N_("Look ahead to a mean of Q weighted by exp(Q / temperature), not to its max."),
    default=False,
)


@inlined
def q_learning(agent: Agent, memory: NoMemory, step: Step) -> OwnUpdate:
    """Q(s,a) ← Q(s,a) + α · [ r + γ · max Q(s′,·) − Q(s,a) ]"""
    next_value = agent.values.max_q(step.next_state)
    return update_q(agent, step, next_value)


@inlined
def soft_q_learning(agent: Agent, memory: NoMemory, step: Step) -> OwnUpdate:
    """The same with a soft max."""
    next_value = soft_max_q(agent.values, step.next_state, agent.run.temperature)
    return update_q(agent, step, next_value)


class BootstrapsOnMax(TemporalDifference):
    """What the algorithms that bootstrap on max Q(s′,·) share."""

    off_policy = True

    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        return "max Q(s′,·)"

    def next_value_sentence(self, step: StepRecord) -> str:
        return N_("γ multiplies the best Q in {state}: max({values}) = {value}.")

    def next_value_label(self, step: StepRecord) -> str:
        return "max ="

    def next_actions(self, step: StepRecord) -> Sequence[int]:
        return np.flatnonzero(step.next_q == step.next_value).tolist()

    def wrong_choices(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        values = next_values(step)
        worst = min(values)
        if max(values) < 0:
            yield N_("The max has counted a 0: an action that is not available, or a search that starts at 0."), 0.0
        as_sarsa = N_("This looks ahead to one action's value, as SARSA does. Q-learning takes the max.")
        if shown is None:
            # One typed answer tells the min from any other action only if it stands out among several.
            if len(values) > 2 and values.count(worst) == 1:
                yield TAKES_THE_MIN, worst
            for value in values:
                yield as_sarsa, value
        else:
            if shown.taken is not None:
                yield as_sarsa, shown.taken
            yield TAKES_THE_MIN, worst
            yield TAKES_THE_MIN, min(shown.values)
            for value in values:
                yield N_("This looks ahead to an action that is not the best. Q-learning takes the max."), value
        yield N_("This takes the mean of the next values, not their max."), sum(values) / len(values)

    def wrong_argmaxes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        for _, index in argmax_mistakes(step, shown):
            yield TAKES_THE_ARGMAX, index


class QLearning(BootstrapsOnMax):
    """Watkins's Q-learning, with the lecture's choice of a hard or a soft max."""

    title = N_("Q-learning")
    takes_features = True
    settings = MappingProxyType({"soft_max": SOFT_MAX})

    def is_lectures_rule(self, options: Options) -> bool:
        return not options["soft_max"]

    def rule(self, options: Options) -> Rule:
        return soft_q_learning if options["soft_max"] else q_learning

    def target_policy(self, options: Options) -> TargetPolicy:
        return TargetPolicy.SOFTMAX if options["soft_max"] else TargetPolicy.GREEDY

    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        return "soft max Q(s′,·)" if options["soft_max"] else super().next_value_symbol(options, step)

    def next_value_sentence(self, step: StepRecord) -> str:
        if not step.options["soft_max"]:
            return super().next_value_sentence(step)
        return N_("γ multiplies the soft max of Q in {state} ({values}), weighted by exp(Q / temperature): {value}.")

    def next_value_details(self, step: StepRecord) -> list[str]:
        if not step.options["soft_max"]:
            return []
        weights = _soft_weights(step)[~np.isnan(step.next_q)].round(3).tolist()
        return [tr("The weights are {weights}.", weights=short_list([number(weight, 2) for weight in weights]))]

    def next_value_label(self, step: StepRecord) -> str:
        return "soft =" if step.options["soft_max"] else super().next_value_label(step)

    def next_actions(self, step: StepRecord) -> Sequence[int]:
        if not step.options["soft_max"]:
            return super().next_actions(step)
        return np.flatnonzero(_soft_weights(step) >= 0.0005).tolist()

    def wrong_choices(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        return weighted_mean_mistakes(step) if step.options["soft_max"] else super().wrong_choices(step, shown)

    def given_settings(self, options: Options) -> Sequence[str]:
        return ("soft_max", "temperature") if options["soft_max"] else ()


def _soft_weights(step: StepRecord) -> Floats:
    return softmax(step.next_q[None], step.temperature)[0]


ALGORITHM = QLearning()
