"""Watkins's Q(λ): Q-learning with traces, which an action that is not the best cuts."""

from collections.abc import Sequence

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.families import MULTI_STEP
from engine.algorithms.base.traces import Traces, WithTraces, update_traced
from engine.algorithms.q_learning import BootstrapsOnMax
from engine.core.setting import Options
from engine.i18n import N_, tr
from engine.native.instructions import Index
from engine.native.jit import inlined


@inlined
def q_lambda(agent: Agent, traces: Traces, step: Step) -> OwnUpdate:
    """δ = r + γ · max Q(s′,·) − Q(s,a)"""
    was_best = agent.values.best_actions(step.state) >> step.action & Index(1)
    if not was_best:  # what follows then says nothing of the greedy policy's earlier steps
        agent.run.new_path = True
    next_value = agent.values.max_q(step.next_state)
    return update_traced(agent, traces, step, next_value, False)


class QLambda(WithTraces, BootstrapsOnMax):
    """Off-policy control with eligibility traces."""

    title = N_("Watkins's Q(λ)")
    family = MULTI_STEP

    def rule(self, options: Options) -> Rule:
        return q_lambda

    def update_code(self) -> list[str]:
        return [tr("e ← γλ e, or 0 if a was not best"), tr("mark e(s,a)"), "Q += α [target − Q(s,a)] e"]

    def instructions(self, options: Options) -> Sequence[str]:
        cut = N_("An action that is not the best in its state first sets all the traces to 0.")
        return [*super().instructions(options), cut]


ALGORITHM = QLambda()
