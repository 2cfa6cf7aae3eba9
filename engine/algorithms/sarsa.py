"""SARSA: bootstrap on the action that the agent really takes next."""

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.memory import NoMemory
from engine.algorithms.base.mistakes import (
    TAKES_ANOTHER_ACTION,
    TAKES_THE_ARGMAX,
    Mistakes,
    ShownRow,
    argmax_mistakes,
    next_values,
)
from engine.algorithms.base.td import TemporalDifference, update_q
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.i18n import N_
from engine.native.jit import inlined


@inlined
def sarsa(agent: Agent, memory: NoMemory, step: Step) -> OwnUpdate:
    """Q(s,a) ← Q(s,a) + α · [ r + γ · Q(s′,a′) − Q(s,a) ]"""
    next_value = agent.values.q(step.next_state, step.next_action)
    return update_q(agent, step, next_value)


class Sarsa(TemporalDifference):
    """On-policy TD control."""

    title = N_("SARSA")
    needs_next_action = True
    takes_features = True

    def rule(self, options: Options) -> Rule:
        return sarsa

    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        return "Q(s′,a′)"

    def next_value_sentence(self, step: StepRecord) -> str:
        return N_("In {state} the next action is {action}, so γ multiplies its Q, {value}.")

    def next_value_label(self, step: StepRecord) -> str:
        return "Q(s′,a′) ="

    def wrong_choices(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        values = next_values(step)
        as_q_learning = N_("This takes the max, as Q-learning does. SARSA uses the action that is really taken next.")
        yield as_q_learning, max(values)
        for value in values:
            yield TAKES_ANOTHER_ACTION, value

    def wrong_argmaxes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        for _, index in argmax_mistakes(step, shown):
            yield TAKES_THE_ARGMAX, index


ALGORITHM = Sarsa()
