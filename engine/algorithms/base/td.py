"""Temporal-difference learning. Its methods differ only in the next value that they bootstrap on.

    Q(s,a) ← Q(s,a) + α · [ r + γ · next value − Q(s,a) ]

A terminal state's values are 0, which is what drops the γ term at the end of an episode.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import LearningAlgorithm, SampleBackup, Working
from engine.algorithms.base.mistakes import FROM_OWN_STATE, Mistakes, ShownRow, arithmetic_mistakes, next_values
from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.core.setting import Options
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.rounding import Figures, bracketed, figures_of_step, listed_figures
from engine.formula.symbols import action_word, entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, line
from engine.formula.updates import given_line, parts_line
from engine.i18n import N_, tr
from engine.native.jit import inlined

CUT_OFF_AS_TERMINAL = N_("A cut-off is not a terminal state: the next state still has its value.")


@inlined
def update_q(agent: Agent, step: Step, next_value: float) -> OwnUpdate:
    """Move Q(s,a) toward r + γ · next value."""
    old = agent.values.q(step.state, step.action)
    target = step.reward + agent.run.gamma * next_value
    td_error = target - old
    alpha = agent.alpha(agent.values.visits(step.state, step.action))
    new = agent.move_estimate(step, False, step.state, step.action, alpha * td_error)
    return OwnUpdate(old, next_value, target, alpha, new, 1.0, step.next_action, 0)


class TemporalDifference(LearningAlgorithm):
    """The explanation of a one-step update. A subclass says what its next value is."""

    @abstractmethod
    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        """What γ multiplies, such as `max Q(s′,·)`."""

    @abstractmethod
    def next_value_sentence(self, step: StepRecord) -> str:
        """The same in words, not yet translated. It may have the fields {state}, {action}, {values} and {value}."""

    @abstractmethod
    def next_value_label(self, step: StepRecord) -> str:
        """The same in the backup diagram, such as `max =`."""

    def next_actions(self, step: StepRecord) -> Sequence[int]:
        """The actions of s′ whose values make up the next value."""
        if step.next_action is not None:
            return [step.next_action]
        return np.flatnonzero(~np.isnan(step.next_q)).tolist()

    def wrong_choices(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        """What people take from Q(s′,·) in place of the next value."""
        return iter(())

    def wrong_argmaxes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        """What comes of an action's index in place of its value. These are the least likely."""
        return iter(())

    def table_subscript(self, step: StepRecord | None) -> str:
        """What follows Q in the name of the table that was updated."""
        return ""

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        value = "V(s)" if self.learns_v else f"Q{self.table_subscript(step)}(s,a)"
        return line(
            "<old> ← <old> + α · [ <r> + γ · <next> − <old> ]",
            old=Term(value, Role.OLD),
            r=Term("r", Role.REWARD),
            next=Term(self.next_value_symbol(options, step), Role.NEXT_VALUE),
        )

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        target = CodeLine(f"target ← r + γ {self.next_value_symbol(options, None)}", Stage.LOOK_AHEAD)
        return [target, *(CodeLine(text, Stage.UPDATE) for text in self.update_code())]

    def update_code(self) -> list[str]:
        """The pseudo-code that follows the target."""
        value = "V(s)" if self.learns_v else "Q(s,a)"
        return [f"{value} += α [target − {value}]"]

    def question(self, step: StepRecord, world: World) -> Line:
        shown = figures_of_step(step)
        return given_line(self._name(step, world), shown, rewards=shown.reward)

    def explain_step(self, step: StepRecord, world: World) -> Working:
        shown = figures_of_step(step)
        future = "" if step.terminal else f" + {shown.gamma} · <next>"
        total = line(
            f"<name> ← <old> + {shown.alpha} · [ <r>{future} − <again> ]{self.factor(shown)} {shown.sign} <new>",
            name=self._name(step, world),
            old=Term(shown.old, Role.OLD),
            r=Term(shown.reward, Role.REWARD),
            next=Term(bracketed(shown.next_value), Role.NEXT_VALUE),
            again=Term(bracketed(shown.old), Role.OLD),
            new=Term(shown.new, Role.OLD),
        )
        error = tr("error") if world.is_bandit else tr("TD error")
        parts = parts_line(tr("target"), Term(shown.target), error, shown)
        return Working(total, parts, self.bootstrap_reason(step, world, shown))

    def factor(self, shown: Figures) -> str:
        """What else multiplies the TD error in the sum."""
        return ""

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        return self.explain_step(step, world)

    def bootstrap_reason(self, step: StepRecord, world: World, shown: Figures) -> str:
        """What γ multiplies, or why there is no such term."""
        if world.is_bandit:
            return tr("The estimate moves toward the reward, by a share α of the gap.")
        state = state_sign(world, step.next_state, "s′")
        if step.terminal and step.next_state == world.end:
            return tr("The episode is over: nothing follows, so there is no γ term.")
        if step.terminal:
            return tr("{state} is terminal: nothing follows, so there is no γ term.", state=state)
        sentence = self.next_value_sentence(step)
        if not world.has_actions:
            sentence = N_("γ multiplies what {state} is thought to be worth, {value}.")
        reason = tr(
            sentence,
            state=state,
            action="" if step.next_action is None else action_word(world, step.next_state, step.next_action),
            values=listed_figures(next_values(step), step.next_value, shown),
            value=shown.next_value,
        )
        sentences = [reason, *self.next_value_details(step)]
        if step.cut_off and step.episode_steps > 1:  # in a world of single steps it would be said every time
            message = N_("The episode is cut off here, but {state} is not terminal, so the γ term stays.")
            sentences.append(tr(message, state=state))
        return " ".join(sentences)

    def next_value_details(self, step: StepRecord) -> list[str]:
        """More sentences on the next value."""
        return []

    def backup(self, step: StepRecord) -> SampleBackup:
        return SampleBackup(
            state=step.state,
            action=step.action,
            old=step.old,
            new=step.new,
            rewards=(step.reward,),
            label=self.next_value_label(step),
            next_actions=() if step.terminal else self.next_actions(step),
        )

    def mistakes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        return arithmetic_mistakes(
            step.updates[0],
            reward=step.reward,
            gamma=step.gamma,
            next_value=step.next_value,
            wrong_next_values=self.wrong_next_values(step, shown),
        )

    def wrong_next_values(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        """What people bootstrap on in place of the next value."""
        if step.terminal:
            past_the_end = N_("The next state is terminal, so nothing lies ahead: the target is the reward alone.")
            for value in (*next_values(step), step.old):
                yield past_the_end, value
            return
        if step.cut_off:
            yield CUT_OFF_AS_TERMINAL, 0.0
        yield from self.wrong_choices(step, shown)
        yield N_("Nothing is looked ahead to: the target needs the next state's value too."), 0.0
        yield FROM_OWN_STATE, step.old
        yield from self.wrong_argmaxes(step, shown)

    def _name(self, step: StepRecord, world: World) -> Term:
        name = entry_sign(world, step.state, step.action, on_v=self.learns_v, table=self.table_subscript(step))
        return Term(name, Role.OLD)
