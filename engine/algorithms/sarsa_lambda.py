"""SARSA(λ): SARSA whose TD error reaches back along the path."""

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.families import MULTI_STEP
from engine.algorithms.base.traces import Traces, WithTraces, update_traced
from engine.algorithms.sarsa import Sarsa
from engine.core.setting import Options
from engine.i18n import N_, tr
from engine.native.jit import inlined


@inlined
def sarsa_lambda(agent: Agent, traces: Traces, step: Step) -> OwnUpdate:
    """δ = r + γ · Q(s′,a′) − Q(s,a)"""
    next_value = agent.values.q(step.next_state, step.next_action)
    return update_traced(agent, traces, step, next_value, False)


class SarsaLambda(WithTraces, Sarsa):
    """On-policy control with eligibility traces."""

    title = N_("SARSA(λ)")
    family = MULTI_STEP
    takes_features = False

    def rule(self, options: Options) -> Rule:
        return sarsa_lambda

    def update_code(self) -> list[str]:
        return [tr("e ← γλ e; mark e(s,a)"), "Q += α [target − Q(s,a)] e"]


ALGORITHM = SarsaLambda()
