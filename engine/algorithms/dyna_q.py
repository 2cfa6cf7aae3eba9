"""Dyna-Q: after each real step, more Q-learning on steps that the agent imagines from its model."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Marks, Rule, Working
from engine.algorithms.base.families import MODEL_BASED
from engine.algorithms.base.memory import ENTRIES, Column, Memory, Rows, by_entry, counter, padded
from engine.algorithms.base.td import update_q
from engine.algorithms.q_learning import BootstrapsOnMax
from engine.core.layout import UNKNOWN
from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.records import StepRecord, Update
from engine.core.setting import Options, Setting
from engine.formula.updates import toward_line
from engine.i18n import N_, count, tr
from engine.native.instructions import Index, signed
from engine.native.jit import inlined
from engine.native.rng import draw, uniform_below
from engine.values.base import ValueFunction

PLANNING_STEPS = Setting(
    kind=int,
    label=N_("Planning steps"),
    help=N_("Imagined updates from the learned model after each real step."),
    default=5,
    high=1000,
    study_values=(0, 1, 2, 5, 10, 20, 50),
)


class LearnedModel(NamedTuple):
    """The last outcome seen for each entry that has been tried."""

    entries: Ints  # those tried, in order
    length: Ints
    known: Bools  # by entry, as are the next two
    next_states: Ints
    rewards: Floats
    planning_steps: int

    @classmethod
    def of(cls, rows: Rows, size: int, planning_steps: int) -> "LearnedModel":
        entries = rows[ENTRIES]
        return cls(
            entries=padded(entries, size, np.uint32),
            length=counter(len(entries)),
            known=by_entry(entries, True, size, np.bool_),
            next_states=by_entry(entries, rows["next_states"], size, np.uint32),
            rewards=by_entry(entries, rows["rewards"], size, float),
            planning_steps=planning_steps,
        )

    def rows(self) -> Rows:
        entries = self.entries[: self.length[0]].copy()
        return {ENTRIES: entries, "next_states": self.next_states[entries], "rewards": self.rewards[entries]}

    @inlined
    def remember(self, entry: Index, step: Step) -> None:
        if not self.known[entry]:
            self.known[entry] = True
            self.entries[self.length[0]] = entry
            self.length[0] += 1
        self.next_states[entry] = step.next_state
        self.rewards[entry] = step.reward


@inlined
def dyna_q(agent: Agent, model: LearnedModel, step: Step) -> OwnUpdate:
    """Q-learning on the real step, and then on so many that are drawn from those tried."""
    update = update_q(agent, step, agent.values.max_q(step.next_state))
    model.remember(agent.entry(step.state, step.action), step)
    for _ in range(model.planning_steps):
        entry = model.entries[uniform_below(model.length[0], draw(agent.run))]
        imagine(agent, model, step, Index(entry))
    return update


@inlined
def imagine(agent: Agent, model: LearnedModel, real_step: Step, entry: Index) -> None:
    """Q-learning on the step that the model holds for an entry."""
    state, action = agent.state_and_action(entry)
    next_state = Index(model.next_states[entry])
    step = Step(state, action, model.rewards[entry], next_state, Index(0), False, False)
    made = update_q(agent, step, agent.values.max_q(next_state))
    agent.record_update(real_step, entry, made.old, made.target, made.new, made.alpha, 1.0, UNKNOWN, signed(next_state))


class DynaQ(BootstrapsOnMax):
    """Sutton's Dyna, with Q-learning."""

    title = N_("Dyna-Q")
    family = MODEL_BASED
    settings = MappingProxyType({"planning_steps": PLANNING_STEPS})
    by_hand = False
    memory_columns = MappingProxyType({"next_states": Column(holds_states=True), "rewards": Column()})

    def rule(self, options: Options) -> Rule:
        return dyna_q

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Memory:
        return LearnedModel.of(rows, values.world.slots.size, options["planning_steps"])

    def updates_per_step(self, options: Options) -> int:
        return 1 + options["planning_steps"]

    def update_code(self) -> list[str]:
        return [*super().update_code(), self.planning_code()]

    def planning_code(self) -> str:
        """The line of pseudo-code for the imagined steps."""
        return tr("n times: the same on a remembered step")

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        if update.next_state is None:
            return self.explain_step(step, world)
        state = world.state_label(update.next_state)
        reason = tr("An imagined step, which the model says leads to {state}.", state=state)
        return Working(toward_line(step, update, world), (), reason)

    def other_updates(self, step: StepRecord) -> str:
        return tr("Imagined steps, drawn at random from the model: {count}.", count=count(step.n_updates - 1))

    def remark(self, step: StepRecord, update: Update | None) -> str:
        return "imagined" if update and update.next_state is not None else ""

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        return Marks.of_updates(tr("┅ imagined"), step.updates[1:], world) if step else None


ALGORITHM = DynaQ()
