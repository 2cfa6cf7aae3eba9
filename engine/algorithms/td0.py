"""TD(0): learn the policy table's V from one step."""

from collections.abc import Sequence

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.memory import NoMemory
from engine.algorithms.base.td import TemporalDifference
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.i18n import N_
from engine.native.instructions import Index
from engine.native.jit import inlined


@inlined
def td0(agent: Agent, memory: NoMemory, step: Step) -> OwnUpdate:
    """V(s) ← V(s) + α · [ r + γ · V(s′) − V(s) ]"""
    old = agent.values.v(step.state)
    next_value = agent.values.v(step.next_state)
    target = step.reward + agent.run.gamma * next_value
    td_error = target - old
    alpha = agent.alpha(state_visits(agent, step.state))
    agent.values.add_to_v(step.state, alpha * td_error)
    return OwnUpdate(old, next_value, target, alpha, agent.values.v(step.state), 1.0, step.next_action, 0)


@inlined
def state_visits(agent: Agent, state: Index) -> int:
    """How often the agent has acted in a state."""
    visits = 0
    for action in range(np.int64(agent.values.n_actions)):
        visits += agent.values.visits(state, Index(action))
    return visits


class TdZero(TemporalDifference):
    """One-step TD prediction."""

    title = N_("TD(0) on V")
    learns_v = True

    def rule(self, options: Options) -> Rule:
        return td0

    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        return "V(s′)"

    def next_value_sentence(self, step: StepRecord) -> str:
        return N_("γ multiplies what {state} is thought to be worth, {value}.")

    def next_value_label(self, step: StepRecord) -> str:
        return "V ="

    def next_actions(self, step: StepRecord) -> Sequence[int]:
        return ()


ALGORITHM = TdZero()
