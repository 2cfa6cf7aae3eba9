"""REINFORCE: when the episode ends, each action in turn becomes more or less likely by the return that followed it.

    h(s,b) ← h(s,b) + α · γᵗ · G · (1[b = a] − π(b|s))

With a baseline, G − V(s) takes the place of G, and V(s) moves toward G.
"""

import math
from collections.abc import Sequence
from types import MappingProxyType

from engine.algorithms.base.agent import Agent, OwnUpdate, Step, no_own_update
from engine.algorithms.base.algorithm import Rule, SampleBackup, Working
from engine.algorithms.base.mistakes import OLD_NOT_ADDED, UNCHANGED, Mistakes, ShownRow
from engine.algorithms.base.preferences import (
    ALPHA_V,
    Actor,
    PolicyGradient,
    ascend,
    preference_formula,
    preference_term,
)
from engine.algorithms.monte_carlo import CUT_OFF
from engine.core.layout import UNKNOWN, VANISHED
from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.core.setting import Options, Setting
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.rounding import bracketed, equals_sign
from engine.formula.symbols import entry_sign
from engine.formula.terms import Line, Role, Term, plain
from engine.formula.updates import discounted_sum, return_parts, toward_line
from engine.i18n import N_, count, number, tr
from engine.native.instructions import Index
from engine.native.jit import inlined

LONGEST_EPISODE = 50_000  # steps, all of which have to be kept
BASELINE = Setting(
    kind=bool,
    label=N_("Baseline"),
    help=N_("Subtract a learned V from each return. The updates then vary less, and go the same way on average."),
    default=False,
)


@inlined
def learn_at_the_end(agent: Agent, actor: Actor, step: Step, with_baseline: bool) -> OwnUpdate:
    """Keep the step and its reward. At the end, turn the rewards into returns, and go through the episode in order."""
    if agent.run.new_path or actor.length[0] == len(actor.entries):
        actor.length[0] = 0
        agent.run.new_path = False
    length = actor.length[0] + 1
    actor.entries[length - 1] = agent.entry(step.state, step.action)
    actor.numbers[length - 1] = step.reward
    actor.length[0] = length
    before = agent.values.v(step.state)
    if step.ends or length == len(actor.entries):
        if length <= len(agent.log.path):
            for time in range(length):
                agent.record_path(step, Index(actor.entries[time]), actor.numbers[time])
        returns = actor.numbers
        for time in range(length - 2, -1, -1):
            returns[time] += agent.run.gamma * returns[time + 1]
        discount = 1.0
        for time in range(length):
            entry = Index(actor.entries[time])
            state = agent.state_and_action(entry)[0]
            delay = length - 1 - time
            baseline = agent.values.v(state) if with_baseline else 0.0
            error = returns[time] - baseline
            ascend(agent, actor, step, entry, error, discount, delay)
            if with_baseline:
                agent.values.add_to_v(state, actor.alpha_v * error)
                new = agent.values.v(state)
                agent.record_update(step, entry, baseline, returns[time], new, actor.alpha_v, 1.0, delay, UNKNOWN)
            discount *= agent.run.gamma if discount > VANISHED else 0.0
        actor.length[0] = 0
    return no_own_update(agent, step, before, agent.values.v(step.state), 0.0)


@inlined
def reinforce(agent: Agent, actor: Actor, step: Step) -> OwnUpdate:
    """The signal is G."""
    return learn_at_the_end(agent, actor, step, False)


@inlined
def reinforce_with_baseline(agent: Agent, actor: Actor, step: Step) -> OwnUpdate:
    """The signal is G − V(s)."""
    return learn_at_the_end(agent, actor, step, True)


class Reinforce(PolicyGradient):
    """Williams's Monte Carlo policy gradient. The update on show is that of the episode's first action."""

    title = N_("REINFORCE")
    settings = MappingProxyType({"baseline": BASELINE, "alpha_v": ALPHA_V, "cut_off": CUT_OFF})
    delays_updates = True
    waits_for_episode_end = True
    max_steps_kept = LONGEST_EPISODE

    def uses(self, name: str, options: Options) -> bool:
        return name != "alpha_v" or options["baseline"]

    def learns_values(self, options: Options) -> bool:
        return bool(options["baseline"])

    def rule(self, options: Options) -> Rule:
        return reinforce_with_baseline if options["baseline"] else reinforce

    def max_steps(self, options: Options, world: World) -> int:
        return min(world.max_steps or options["cut_off"] or LONGEST_EPISODE, LONGEST_EPISODE)

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        return preference_formula((Term("(G − V(s))" if options["baseline"] else "G", Role.REWARD),))

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        lines = [
            CodeLine(tr("keep this step and its r"), Stage.LOOK_AHEAD),
            CodeLine(tr("at the end, for each step t in order:"), Stage.UPDATE),
        ]
        signal = "G"
        if options["baseline"]:
            signal = "δ"
            lines.append(CodeLine("δ ← G − V(s);  V(s) += αᵥ δ", Stage.UPDATE))
        return [*lines, CodeLine(f"h(s,b) += α γᵗ {signal} (1[b = a] − π(b|s))", Stage.UPDATE, needs_actions=True)]

    def question(self, step: StepRecord, world: World) -> Line:
        update = step.update
        if update is None:
            name = entry_sign(world, step.state, step.action, letter="h")
            return Term(name, Role.OLD), Term("     "), Term(f"r = {number(step.reward)}", Role.REWARD)
        given = self.explain_preference(step, update, world, _signal(step)).parts
        old = Term(number(update.old), Role.OLD)
        return preference_term(world, update), Term(" = "), old, Term(f"      α = {number(update.alpha)}      "), *given

    def explain_step(self, step: StepRecord, world: World) -> Working:
        if step.update is None:
            waiting = Term(tr("No update until the episode ends."))
            return Working((waiting,), (), tr("The reward is kept for the return G."))
        working = self.explain_preference(step, step.update, world, _signal(step))
        if world.is_bandit:
            return working
        first = tr("The episode is over, and this is its first action.")
        return working._replace(reason=f"{first} {working.reason}")

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        if update.gradient is None:
            total = toward_line(step, update, world, on_v=True)
            return Working(total, return_parts(step, update), tr("The baseline moves toward the return."))
        working = self.explain_preference(step, update, world, _signal(step))
        if not since:
            return working
        return working._replace(reason=f"{_written_signal(step, update, since)} {working.reason}")

    def backup(self, step: StepRecord) -> SampleBackup:
        update = step.update
        if update is None or not step.path:
            return SampleBackup(step.state, step.action, math.nan, math.nan, (step.reward,), "", (), symbol="h")
        rewards = tuple(earlier.reward for earlier in step.path)
        return SampleBackup(update.state, update.action, update.old, update.new, rewards, "", (), symbol="h")

    def other_updates(self, step: StepRecord) -> str:
        later = step.updates[0].delay or 0
        return tr("Later steps, each with its own return: {count}.", count=count(later)) if later else ""

    def mistakes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        update = step.updates[0]
        gradient = update.gradient or 0.0
        scale = update.alpha * update.trace * update.target
        yield N_("The factor 1 − π is missing: an action that is already likely gains less."), update.old + scale
        yield N_("For the action that was taken, the factor is 1 − π, not π."), update.old + scale * (1 - gradient)
        yield N_("This goes down the gradient. The return is to be made larger."), update.old - scale * gradient
        yield N_("α is missing."), update.old + update.trace * update.target * gradient
        yield OLD_NOT_ADDED, scale * gradient
        yield N_("This is the signal. It only scales the step that the preference takes."), update.target
        yield UNCHANGED, update.old


def _signal(step: StepRecord) -> str:
    return "G − V(s)" if step.options["baseline"] else "G"


def _written_signal(step: StepRecord, update: Update, since: Sequence[StepRecord]) -> str:
    """The return as a sum, as far as the steps since the visit show it, less the baseline."""
    rewards = [later.reward for later in since]
    text = plain(discounted_sum(rewards, step.gamma, None))
    if since[-1] is not step:
        text += " + …"
    for other in step.updates:
        if other.gradient is None and other.delay == update.delay:
            text += f" − {bracketed(number(other.old))}"
    if text != number(update.target):
        text += f" {equals_sign(update.target, *rewards)} {number(update.target)}"
    return f"{_signal(step)} = {text}."


ALGORITHM = Reinforce()
