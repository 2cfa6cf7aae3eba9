"""First-visit Monte Carlo: when the episode ends, each entry moves toward the return that followed its first visit.

An episode may be endless, so its steps are not kept. Each first visit keeps only the discounted rewards up to the
next first visit, and the discount over that stretch. At a cut-off, the estimate stands in for the rest of the return.
"""

from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent
from engine.algorithms.base.algorithm import LearningAlgorithm, Marks, SampleBackup, Working
from engine.algorithms.base.memory import ENTRIES, Column, Memory, Rows, by_entry, counter, padded
from engine.core.layout import VANISHED
from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.records import StepRecord, Update
from engine.core.setting import Options
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.rounding import equals_sign, figures_of_step
from engine.formula.symbols import entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, plain
from engine.formula.updates import discounted_sum, given_line, return_formula, return_parts, toward_line
from engine.i18n import N_, count, number, tr
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.values.base import ValueFunction


class FirstVisits(NamedTuple):
    """This episode's first visits, in order. Where V is learned, a state goes by its first slot."""

    path: Ints
    rewards: Floats  # along the path
    discounts: Floats
    length: Ints
    on_path: Bools  # by entry
    counts: Floats  # by entry: the returns that it has learned from, for α = 1/n

    def rows(self) -> Rows:
        """The path in its order, then the other entries that have had a return."""
        length = self.length[0]
        others = np.flatnonzero((self.counts > 0) & ~self.on_path)
        entries = np.concatenate([self.path[:length], others])
        return {
            ENTRIES: entries,
            "returns": self.counts[entries],
            "on_path": padded(np.ones(length), len(entries), float),
            "rewards": padded(self.rewards[:length], len(entries), float),
            "discounts": padded(self.discounts[:length], len(entries), float),
            "in_episode": np.zeros(len(entries)),
            "probabilities": np.zeros(len(entries)),
        }

    @inlined
    def remember(self, agent: Agent, entry: Index, reward: float) -> None:
        """Add a step to the episode."""
        if agent.run.new_path:
            for index in range(self.length[0]):
                self.on_path[self.path[index]] = False
            self.length[0] = 0
            agent.run.new_path = False
        if not self.on_path[entry]:
            index = self.length[0]
            self.on_path[entry] = True
            self.path[index] = entry
            self.rewards[index] = 0.0
            self.discounts[index] = 1.0
            self.length[0] += 1
        last = self.length[0] - 1
        self.rewards[last] += self.discounts[last] * reward
        self.discounts[last] *= agent.run.gamma if self.discounts[last] > VANISHED else 0.0

    @inlined
    def return_from(self, index: int, later_return: float) -> float:
        """The return from one first visit, given that from the next."""
        return self.rewards[index] + self.discounts[index] * later_return

    @inlined
    def count_return(self, entry: Index) -> float:
        """One more return for an entry. Returns how many it has had."""
        self.counts[entry] += 1
        return self.counts[entry]


class FirstVisitMonteCarlo(LearningAlgorithm):
    """What Monte Carlo on Q and on V share."""

    delays_updates = True
    waits_for_episode_end = True
    target_heading = "G"
    memory_columns = MappingProxyType(
        {
            "returns": Column(0),
            "on_path": Column(0, 1),
            "rewards": Column(),
            "discounts": Column(0, 1),
            "in_episode": Column(0, 1),  # this and the next are for `whole_episodes.py`
            "probabilities": Column(0, 2),  # rounding may take one a little past 1
        }
    )

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Memory:
        size = values.world.slots.size
        on_path = rows["on_path"] != 0
        path = rows[ENTRIES][on_path]
        return FirstVisits(
            path=padded(path, size, np.uint32),
            rewards=padded(rows["rewards"][on_path], size, float),
            discounts=padded(rows["discounts"][on_path], size, float),
            length=counter(len(path)),
            on_path=by_entry(path, True, size, np.bool_),
            counts=by_entry(rows[ENTRIES], np.ceil(rows["returns"]), size, float),
        )

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        return return_formula(self._value)

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        return [
            CodeLine(tr("keep r for the return G"), Stage.LOOK_AHEAD),
            CodeLine(tr("at the end, for each first visit:"), Stage.UPDATE),
            CodeLine(f"{self._value} += α [G − {self._value}]", Stage.UPDATE),
        ]

    def question(self, step: StepRecord, world: World) -> Line:
        shown = figures_of_step(step)
        name = Term(entry_sign(world, step.state, step.action, on_v=self.learns_v), Role.OLD)
        return given_line(name, shown, rewards=shown.reward)

    def can_ask(self, step: StepRecord) -> bool:
        return False

    def explain_step(self, step: StepRecord, world: World) -> Working:
        if step.update is None:
            waiting = Term(tr("No update until the episode ends."))
            return Working((waiting,), (), tr("The reward is kept for the return G."))
        reason = tr("The episode is over.")
        if step.cut_off:
            reason = tr(
                "The episode was cut off, so the estimate for {state}, {value}, stands for the rest of the return.",
                state=state_sign(world, step.next_state, "s′"),
                value=figures_of_step(step).next_value,
            )
        total = toward_line(step, step.update, world, on_v=self.learns_v)
        return Working(total, return_parts(step, step.update), reason)

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        total = toward_line(step, update, world, on_v=self.learns_v)
        return Working(total, return_parts(step, update), _written_return(update.target, since))

    def backup(self, step: StepRecord) -> SampleBackup:
        return SampleBackup(step.state, step.action, step.old, step.new, (step.reward,), label="", next_actions=())

    def other_updates(self, step: StepRecord) -> str:
        return tr("Other first visits updated toward their own returns: {count}.", count=count(step.n_updates - 1))

    def why_no_update(self) -> str:
        return tr("No update: this is not a first visit.")

    def remark(self, step: StepRecord, update: Update | None) -> str:
        return "" if update else "not a first visit"

    def visits_updated(self, steps: Sequence[StepRecord], index: int) -> Iterator[tuple[int, Update]]:
        """The loop does not know when a first visit was made, so it is looked for, if the whole episode is there."""
        if not steps[index].updates:
            return
        first_visits = {}
        for earlier in range(index, -1, -1):
            step = steps[earlier]
            if step.algorithm != steps[index].algorithm:
                return
            first_visits[step.state, 0 if self.learns_v else step.action] = earlier
            if step.episode_steps == 1 or (earlier and step.state != steps[earlier - 1].next_state):
                break
        else:
            return
        for update in steps[index].updates:
            if (update.state, update.action) in first_visits:
                yield first_visits[update.state, update.action], update

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        return Marks.of_updates(tr("┅ updated"), step.updates, world) if step else None

    def given_settings(self, options: Options) -> Sequence[str]:
        return ()

    def instructions(self, options: Options) -> Sequence[str]:
        return [N_("G is the discounted return from the first visit in the episode. A later visit changes nothing.")]

    @property
    def _value(self) -> str:
        return "V(s)" if self.learns_v else "Q(s,a)"


def _written_return(total: float, since: Sequence[StepRecord]) -> str:
    """The return as a sum, as far as the steps since the visit show it."""
    last = since[-1]
    rewards = [step.reward for step in since]
    rest = last.next_value if last.cut_off else None
    text = "G = " + plain(discounted_sum(rewards, last.gamma, rest))
    if not last.ends:
        text += " + …"
    if len(rewards) > 1 or last.cut_off:
        text += f" {equals_sign(total, *rewards, rest or 0)} {number(total)}"
    text += "."
    if last.cut_off:
        text += " " + tr("The steps break off, so the last term is the present estimate.")
    return text
