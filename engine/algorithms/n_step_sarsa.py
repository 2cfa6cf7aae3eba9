"""n-step SARSA: a pair waits for n rewards, and then bootstraps on the pair that the agent has reached.

G = r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ Q(s′,a′)
Q(s,a) ← Q(s,a) + α · [ G − Q(s,a) ]
"""

from collections.abc import Sequence

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.n_step import WaitingSteps, WithNSteps, update_waiting, value_return_sentence
from engine.algorithms.sarsa import Sarsa
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.core.setting import Options
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.symbols import action_word, state_sign
from engine.i18n import N_, count, tr, trn
from engine.native.jit import inlined


@inlined
def n_step_sarsa(agent: Agent, waiting: WaitingSteps, step: Step) -> OwnUpdate:
    """The n-step update on Q."""
    return update_waiting(agent, waiting, step, False)


class NStepSarsa(WithNSteps, Sarsa):
    """Sutton and Barto's section 7.2."""

    title = N_("n-step SARSA")
    takes_features = False

    def rule(self, options: Options) -> Rule:
        return n_step_sarsa

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        return [
            CodeLine(tr("G ← the last n rewards + γⁿ Q(s′,a′)"), Stage.LOOK_AHEAD),
            CodeLine(tr("their first step: Q += α [G − Q]"), Stage.UPDATE),
            CodeLine(tr("at the end: the same for the steps left"), Stage.UPDATE),
        ]

    def return_sentence(self, step: StepRecord, n_rewards: int, world: World) -> str:
        if not world.has_actions:
            return value_return_sentence(step, n_rewards, world)
        return trn(
            "G has {count} reward, and then Q of the pair reached: {action} in {state}.",
            "G has {count} rewards, and then Q of the pair reached: {action} in {state}.",
            n_rewards,
            action=action_word(world, step.next_state, step.next_action or 0),
            state=state_sign(world, step.next_state, "s′"),
        )

    def other_updates(self, step: StepRecord) -> str:
        return tr("Later pairs, updated toward their own shorter returns: {count}.", count=count(step.n_updates - 1))

    def why_no_update(self) -> str:
        return tr("No update yet: the steps stop before this pair has its n rewards.")

    def instructions(self, options: Options) -> Sequence[str]:
        return [
            N_("A pair is updated once it has n rewards, with the s′ and a′ reached by then."),
            N_("When an episode ends, the pairs left are updated in order, each with the rewards that it has."),
        ]


ALGORITHM = NStepSarsa()
