"""TD(0): learn the policy table's V from one step."""

from collections.abc import Sequence

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.estimates import visits_to
from engine.algorithms.base.memory import NoMemory
from engine.algorithms.base.td import TemporalDifference
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.i18n import N_
from engine.native.jit import inlined


@inlined
def td0(agent: Agent, memory: NoMemory, step: Step) -> OwnUpdate:
    """V(s) ← V(s) + α · [ r + γ · V(s′) − V(s) ]"""
    old = agent.values.v(step.state)
    next_value = agent.values.v(step.next_state)
    target = step.reward + agent.run.gamma * next_value
    td_error = target - old
    alpha = agent.alpha(visits_to(agent, True, step.state, step.action))
    new = agent.move_estimate(step, True, step.state, step.action, alpha * td_error)
    return OwnUpdate(old, next_value, target, alpha, new, 1.0, step.next_action, 0)


class BootstrapsOnV(TemporalDifference):
    """What the algorithms that bootstrap on V(s′) share."""

    learns_v = True

    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        return "V(s′)"

    def next_value_sentence(self, step: StepRecord) -> str:
        return N_("γ multiplies what {state} is thought to be worth, {value}.")

    def next_value_label(self, step: StepRecord) -> str:
        return "V ="

    def next_actions(self, step: StepRecord) -> Sequence[int]:
        return ()


class TdZero(BootstrapsOnV):
    """One-step TD prediction."""

    title = N_("TD(0) on V")
    takes_features = True
    batch_target = "r + γ · V(s′)"
    batch_sentence = N_("It settles on the exact values of the Markov process that the counts of these steps describe.")

    def has_batch_form(self, options: Options) -> bool:
        return True

    def rule(self, options: Options) -> Rule:
        return td0


ALGORITHM = TdZero()
