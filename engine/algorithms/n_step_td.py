"""n-step TD: a state waits for n rewards, and then bootstraps on the state that the agent has reached.

G = r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ V(s′)
V(s) ← V(s) + α · [ G − V(s) ]
"""

from collections.abc import Sequence

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.n_step import WaitingSteps, WithNSteps, update_waiting, value_return_sentence
from engine.algorithms.td0 import BootstrapsOnV
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.terms import Line
from engine.formula.updates import given_next_value
from engine.i18n import N_, count, tr
from engine.native.jit import inlined


@inlined
def n_step_td(agent: Agent, waiting: WaitingSteps, step: Step) -> OwnUpdate:
    """The n-step update on V."""
    return update_waiting(agent, waiting, step, True)


class NStepTd(WithNSteps, BootstrapsOnV):
    """Sutton and Barto's section 7.1."""

    title = N_("n-step TD on V")

    def rule(self, options: Options) -> Rule:
        return n_step_td

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        return [
            CodeLine(tr("G ← the last n rewards + γⁿ V(s′)"), Stage.LOOK_AHEAD),
            CodeLine(tr("their first state: V += α [G − V]"), Stage.UPDATE),
            CodeLine(tr("at the end: the same for the states left"), Stage.UPDATE),
        ]

    def question(self, step: StepRecord, world: World) -> Line:
        if step.update is None:
            return super().question(step, world)
        return (*super().question(step, world), *given_next_value(step, world))

    def return_sentence(self, step: StepRecord, n_rewards: int, world: World) -> str:
        return value_return_sentence(step, n_rewards, world)

    def other_updates(self, step: StepRecord) -> str:
        return tr("Later states, updated toward their own shorter returns: {count}.", count=count(step.n_updates - 1))

    def why_no_update(self) -> str:
        return tr("No update yet: the steps stop before this state has its n rewards.")

    def instructions(self, options: Options) -> Sequence[str]:
        return [
            N_("A state is updated once it has n rewards, with the s′ reached by then."),
            N_("When an episode ends, the states left are updated in order, each with the rewards that it has."),
        ]


ALGORITHM = NStepTd()
