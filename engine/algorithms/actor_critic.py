"""One-step actor-critic: the critic learns V by TD(0), and its TD error is the actor's signal.

δ = r + γ V(s′) − V(s)
V(s) ← V(s) + α_v · δ
h(s,b) ← h(s,b) + α · γᵗ · δ · (1[b = a] − π(b|s))
"""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule, Working
from engine.algorithms.base.preferences import ALPHA_V, Actor, PolicyGradient, ascend, preference_formula
from engine.algorithms.td0 import BootstrapsOnV
from engine.core.layout import VANISHED
from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.core.setting import Options
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.terms import Line, Role, Term, line
from engine.i18n import N_, tr
from engine.native.jit import inlined


@inlined
def actor_critic(agent: Agent, actor: Actor, step: Step) -> OwnUpdate:
    """The one step that the actor keeps is the last, with γᵗ for the next."""
    discount = 1.0 if agent.run.new_path or actor.length[0] == 0 else actor.numbers[0]
    entry = agent.entry(step.state, step.action)
    agent.run.new_path = False
    actor.length[0] = 1
    actor.entries[0] = entry
    actor.numbers[0] = discount * agent.run.gamma if discount > VANISHED else 0.0

    old = agent.values.v(step.state)
    next_value = agent.values.v(step.next_state)
    target = step.reward + agent.run.gamma * next_value
    td_error = target - old
    agent.values.add_to_v(step.state, actor.alpha_v * td_error)
    ascend(agent, actor, step, entry, td_error, discount, 0)
    return OwnUpdate(old, next_value, target, actor.alpha_v, agent.values.v(step.state), 1.0, step.next_action, 0)


class ActorCritic(PolicyGradient, BootstrapsOnV):
    """Sutton and Barto's section 13.5. The update on show is the critic's, with the actor's under it."""

    title = N_("Actor-critic")
    settings = MappingProxyType({"alpha_v": ALPHA_V})

    def rule(self, options: Options) -> Rule:
        return actor_critic

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        critic = line("<v> ← <v> + αᵥ · δ      ", v=Term("V(s)", Role.OLD))
        return *critic, *preference_formula((Term("δ", Role.REWARD),))

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        return [
            CodeLine("δ ← r + γ V(s′) − V(s)", Stage.LOOK_AHEAD),
            CodeLine("V(s) += αᵥ δ", Stage.UPDATE),
            CodeLine("h(s,b) += α γᵗ δ (1[b = a] − π(b|s))", Stage.UPDATE, needs_actions=True),
        ]

    def question(self, step: StepRecord, world: World) -> Line:
        given = super().question(_of_the_critic(step), world)
        return tuple(term._replace(text=term.text.replace("α = ", "αᵥ = ")) for term in given)

    def explain_step(self, step: StepRecord, world: World) -> Working:
        critic = super().explain_step(_of_the_critic(step), world)
        if not world.has_actions:
            return critic
        for update in step.updates[1:2]:
            actor = self.explain_preference(step, update, world, "δ")
            td_error = tr("The bracket is the TD error δ, which is also the actor's signal.")
            return Working(critic.sum, actor.sum, f"{td_error} {actor.reason}")
        return critic

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        if update.gradient is None:
            return super().explain_step(_of_the_critic(step), world)
        return self.explain_preference(step, update, world, "δ")


def _of_the_critic(step: StepRecord) -> StepRecord:
    """αᵥ follows no schedule, so it is never written as 1/n."""
    return replace(step, by_count=False)


ALGORITHM = ActorCritic()
