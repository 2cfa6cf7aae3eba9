"""Expected SARSA: bootstrap on the mean of the next state's Q under the behaviour, exploring included."""

from collections.abc import Sequence

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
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
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.i18n import N_
from engine.native.jit import inlined


@inlined
def expected_sarsa(agent: Agent, memory: NoMemory, step: Step) -> OwnUpdate:
    """Q(s,a) ← Q(s,a) + α · [ r + γ · Σ π(a′|s′) Q(s′,a′) − Q(s,a) ]"""
    next_value = agent.policy.expected_q(agent.values, agent.run, step.next_state)
    return update_q(agent, step, next_value)


class ExpectedSarsa(TemporalDifference):
    """SARSA without the variance that comes of drawing a′."""

    title = N_("Expected SARSA")
    takes_features = True

    def rule(self, options: Options) -> Rule:
        return expected_sarsa

    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        return "Σ π(a′|s′) Q(s′,a′)"

    def next_value_sentence(self, step: StepRecord) -> str:
        return N_("γ multiplies the mean of Q in {state} ({values}), weighted by the policy: {value}.")

    def next_value_label(self, step: StepRecord) -> str:
        return "Σ π Q ="

    def wrong_choices(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        yield from weighted_mean_mistakes(step)
        values = next_values(step)
        if step.behaviour != "epsilon-greedy" or len(values) == 1:
            return
        best = max(values)
        worst = min(values)
        mean_of_others = (sum(values) - best) / (len(values) - 1)
        mean_of_all_slots = sum(values) / len(step.next_q)
        mistake = N_("Exploring picks among all the available actions, the best included.")
        yield mistake, best + step.epsilon * (mean_of_others - best)
        yield mistake, best + step.epsilon * (mean_of_all_slots - best)
        too_light = N_("The probabilities do not add up to 1: the best action has 1 − ε, and its share of ε too.")
        yield too_light, (1 - step.epsilon) * best + step.epsilon * (sum(values) - best) / len(values)
        yield TAKES_THE_MIN, worst + step.epsilon * (sum(values) / len(values) - worst)

    def wrong_argmaxes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        for row, index in argmax_mistakes(step, shown):
            yield TAKES_THE_ARGMAX, index
            yield TAKES_THE_ARGMAX, (1 - step.epsilon) * index + step.epsilon * sum(row) / len(row)

    def given_settings(self, options: Options) -> Sequence[str]:
        return ("behaviour", "epsilon", "temperature", "epsilon_decay")


ALGORITHM = ExpectedSarsa()
