"""Off-policy TD(0): learn the policy table's V from steps that also explore, each weighed by its importance ratio."""

from engine.algorithms.base.agent import RUNAWAY, Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule, TargetPolicy
from engine.algorithms.base.estimates import visits_to
from engine.algorithms.base.memory import NoMemory
from engine.algorithms.td0 import BootstrapsOnV
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.formula.rounding import Figures
from engine.formula.terms import Line, Term
from engine.i18n import N_, number, tr
from engine.native.jit import inlined


@inlined
def off_policy_td(agent: Agent, memory: NoMemory, step: Step) -> OwnUpdate:
    """V(s) ← V(s) + α · [ r + γ · V(s′) − V(s) ] · ρ, where ρ = π(a|s) / b(a|s)"""
    old = agent.values.v(step.state)
    next_value = agent.values.v(step.next_state)
    target = step.reward + agent.run.gamma * next_value
    alpha = agent.alpha(visits_to(agent, True, step.state, step.action))
    ratio = agent.policy.own_probability(agent.values, step.state, step.action)  # type: ignore[attr-defined]
    if ratio > 0:
        ratio /= agent.policy.probability(agent.values, agent.run, step.state, step.action)
    amount = alpha * (target - old) * ratio
    if not abs(amount) <= RUNAWAY:  # α · ρ may be above 1, so even a table can diverge
        agent.run.diverged = True
        amount = 0.0
    new = agent.move_estimate(step, True, step.state, step.action, amount)
    return OwnUpdate(old, next_value, target, alpha, new, ratio, step.next_action, 0)


class OffPolicyTd(BootstrapsOnV):
    """Sutton and Barto's equation 11.2. With ε = 0 it is TD(0)."""

    title = N_("Off-policy TD(0)")
    takes_features = True
    weighs_error = True
    by_hand = False
    stop_message = N_("The values diverge. Try a smaller α or ε.")

    def target_policy(self, options: Options) -> TargetPolicy:
        return TargetPolicy.TABLE

    def rule(self, options: Options) -> Rule:
        return off_policy_td

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        return (*super().formula(options, step), Term(" · ρ"))

    def update_code(self) -> list[str]:
        return ["ρ ← π(a|s) / b(a|s)", "V(s) += α [target − V(s)] ρ"]

    def factor(self, shown: Figures) -> str:
        return f" · {shown.trace}"

    def can_ask(self, step: StepRecord) -> bool:
        return False

    def next_value_details(self, step: StepRecord) -> list[str]:
        ratio = step.updates[0].trace
        if ratio == 0:
            return [tr("The policy never does this, so ρ = 0 and nothing is learned.")]
        return [tr("The policy does this ρ = {ratio} times as often as the agent.", ratio=number(ratio, 3))]


ALGORITHM = OffPolicyTd()
