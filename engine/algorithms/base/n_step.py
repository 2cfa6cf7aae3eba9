"""n-step methods: a visit waits for n rewards, and then bootstraps on where the agent has got to.

When the episode ends, the visits that still wait are updated too, oldest first, each with the rewards that it has.
"""

from abc import abstractmethod
from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step, no_own_update
from engine.algorithms.base.algorithm import Marks, SampleBackup, Working
from engine.algorithms.base.estimates import estimate, key_of, visits_to
from engine.algorithms.base.families import MULTI_STEP
from engine.algorithms.base.memory import ENTRIES, Column, Rows, counter, padded
from engine.algorithms.base.mistakes import NOT_DISCOUNTED, Mistakes, ShownRow, arithmetic_mistakes, toward
from engine.algorithms.base.td import TemporalDifference
from engine.core.layout import MAX_PATH, UNKNOWN
from engine.core.mdp import Floats, Ints, World
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import require
from engine.core.setting import Options, Setting
from engine.formula.rounding import equals_sign, figures_toward, short_list
from engine.formula.symbols import entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, plain
from engine.formula.updates import (
    MAX_REWARDS,
    discounted_sum,
    given_line,
    power_of,
    return_formula,
    return_parts,
    toward_line,
)
from engine.i18n import N_, count, number, tr, trn
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.values.base import ValueFunction

N = Setting(
    kind=int,
    label="n",
    help=N_("How many rewards a target adds up before it bootstraps. With 1, this is SARSA or TD(0)."),
    default=4,
    low=1,
    high=MAX_PATH,
    study_values=(1, 2, 4, 8, 16, 32, 64),
)


class WaitingSteps(NamedTuple):
    """The steps whose estimates have not been updated yet, oldest first."""

    entries: Ints
    rewards: Floats
    length: Ints
    n: int

    def rows(self) -> Rows:
        return {ENTRIES: self.entries[: self.length[0]].copy(), "rewards": self.rewards[: self.length[0]].copy()}

    @inlined
    def append(self, entry: Index, reward: float) -> None:
        self.entries[self.length[0]] = entry
        self.rewards[self.length[0]] = reward
        self.length[0] += 1

    @inlined
    def drop_oldest(self, how_many: int) -> None:
        self.length[0] -= how_many
        for index in range(self.length[0]):
            self.entries[index] = self.entries[index + how_many]
            self.rewards[index] = self.rewards[index + how_many]

    @inlined
    def return_from(self, first: int, gamma: float, next_value: float) -> float:
        """The discounted rewards from one of the steps on, and then the next value."""
        total = next_value
        for index in range(self.length[0] - 1, first - 1, -1):
            total = self.rewards[index] + gamma * total
        return total

    @inlined
    def later_visits(self, agent: Agent, on_v: bool, first: int) -> int:
        """How many of the later steps visit the same estimate. They do not count yet for α = 1/n."""
        key = key_of(agent, on_v, self.entries[first])
        visits = 0
        for index in range(first + 1, self.length[0]):
            visits += key_of(agent, on_v, self.entries[index]) == key
        return visits


@inlined
def update_waiting(agent: Agent, waiting: WaitingSteps, step: Step, on_v: bool) -> OwnUpdate:
    """Update the visit that has its n rewards; or, as the episode ends, all that wait."""
    if agent.run.new_path:
        waiting.length[0] = 0
        agent.run.new_path = False
    waiting.append(agent.entry(step.state, step.action), step.reward)
    length = waiting.length[0]
    n_due = length if step.ends else max(0, length - waiting.n + 1)
    before = estimate(agent, on_v, step.state, step.action)
    next_value = estimate(agent, on_v, step.next_state, step.next_action)
    for index in range(n_due):
        entry = Index(waiting.entries[index])
        state, action = agent.state_and_action(entry)
        old = estimate(agent, on_v, state, action)
        target = waiting.return_from(index, agent.run.gamma, next_value)
        td_error = target - old
        alpha = agent.alpha(visits_to(agent, on_v, state, action) - waiting.later_visits(agent, on_v, index))
        new = agent.move_estimate(step, on_v, state, action, alpha * td_error)
        agent.record_update(step, entry, old, target, new, alpha, 1.0, length - 1 - index, UNKNOWN)
    for index in range(length):
        agent.record_path(step, Index(waiting.entries[index]), waiting.rewards[index])
    waiting.drop_oldest(n_due)
    return no_own_update(agent, step, before, estimate(agent, on_v, step.state, step.action), next_value)


class WithNSteps(TemporalDifference):
    """Makes an n-step method of the one-step algorithm that follows it among a class's bases."""

    family = MULTI_STEP
    settings = MappingProxyType({"n": N})
    delays_updates = True
    target_heading = "G"
    memory_columns = MappingProxyType({"rewards": Column()})

    @abstractmethod
    def return_sentence(self, step: StepRecord, n_rewards: int, world: World) -> str:
        """What a return that bootstraps is made of."""

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> WaitingSteps:
        length = len(rows[ENTRIES])
        room = max(options["n"], length + 1)  # more may be waiting, if n has just been lowered
        entries = padded(rows[ENTRIES], room, np.uint32)
        return WaitingSteps(entries, padded(rows["rewards"], room, float), counter(length), options["n"])

    def check_rows(self, rows: Rows) -> None:
        require(ENTRIES, len(rows[ENTRIES]) < MAX_PATH)

    def updates_per_step(self, options: Options) -> int:
        return 1 + options["n"] // 4

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        n = options["n"]
        rewards = {1: "r", 2: "r₁ + γ r₂", 3: "r₁ + γ r₂ + γ² r₃"}.get(n, "r₁ + γ r₂ + …")
        return (
            *return_formula("V(s)" if self.learns_v else "Q(s,a)"),
            Term("     G = "),
            Term(rewards, Role.REWARD),
            Term(f" + {power_of('γ', n)} "),
            Term(self.next_value_symbol(options, step), Role.NEXT_VALUE),
        )

    def question(self, step: StepRecord, world: World) -> Line:
        if step.update is None:
            return super().question(step, world)
        name = Term(entry_sign(world, step.update.state, step.update.action, self.learns_v), Role.OLD)
        rewards = short_list([number(reward) for reward in _rewards(step, step.update)])
        return given_line(name, figures_toward(step, step.update), rewards)

    def can_ask(self, step: StepRecord) -> bool:
        return step.update is not None and len(_rewards(step, step.update)) <= MAX_REWARDS

    def explain_step(self, step: StepRecord, world: World) -> Working:
        if step.update is None:
            waiting = tr("No update yet: {count} of {n} rewards.", count=count(len(step.path)), n=step.options["n"])
            return Working((Term(waiting),), (), tr("The reward is kept for the return G."))
        total = toward_line(step, step.update, world, self.learns_v)
        return Working(total, _written_return(step, step.update), self._reason(step, step.update, world))

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        reason = f"{self._reason(step, update, world)} {plain(_written_return(step, update))}."
        return Working(toward_line(step, update, world, self.learns_v), return_parts(step, update), reason)

    def backup(self, step: StepRecord) -> SampleBackup:
        one_step = super().backup(step)
        update = step.update
        if update is None:
            return one_step._replace(label="", next_actions=())
        rewards = _rewards(step, update)
        return one_step._replace(
            state=update.state, action=update.action, old=update.old, new=update.new, rewards=rewards
        )

    def remark(self, step: StepRecord, update: Update | None) -> str:
        if update is None:
            return "still waiting"
        return f"updated at step {step.number + update.delay}" if update.delay else ""

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        if not rows:
            return None
        return Marks("updated", tr("┅ waiting for its return"), dict.fromkeys(rows[ENTRIES].tolist()))

    def mistakes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        update = step.updates[0]
        rewards = _rewards(step, update)
        discounted = sum(step.gamma**power * reward for power, reward in enumerate(rewards))
        discount = step.gamma ** len(rewards)
        undiscounted = toward(update, sum(rewards) + discount * step.next_value)
        yield NOT_DISCOUNTED, undiscounted
        wrong_power = N_("γ has the wrong power: after n rewards, the next value is multiplied by γⁿ.")
        for power in (1, len(rewards) - 1, len(rewards) + 1):
            yield wrong_power, toward(update, discounted + step.gamma**power * step.next_value)
        for reward in (rewards[0], rewards[-1]):
            one_step = toward(update, reward + step.gamma * step.next_value)
            yield N_("This is a one-step target. G adds up all the rewards since the visit."), one_step
        yield from arithmetic_mistakes(
            update,
            reward=discounted,
            gamma=discount,
            next_value=step.next_value,
            wrong_next_values=self.wrong_next_values(step, shown),
        )

    def _reason(self, step: StepRecord, update: Update, world: World) -> str:
        n_rewards = len(_rewards(step, update))
        if not step.terminal:
            return self.return_sentence(step, n_rewards, world)
        return trn(
            "The episode is over, so G has {count} reward and no estimate.",
            "The episode is over, so G has {count} rewards and no estimate.",
            n_rewards,
        )


def _rewards(step: StepRecord, update: Update) -> tuple[float, ...]:
    """The rewards since the update's visit."""
    return tuple(earlier.reward for earlier in step.path[-1 - (update.delay or 0) :]) or (step.reward,)


def _written_return(step: StepRecord, update: Update) -> Line:
    rewards = _rewards(step, update)
    terms = discounted_sum(rewards, step.gamma, None if step.terminal else step.next_value)
    if len(terms) == 1:
        return Term("G = "), *terms
    total = figures_toward(step, update).target
    is_whole = total == number(update.target, 13)
    sign = equals_sign(*rewards, step.next_value) if is_whole else "≈"
    return Term("G = "), *terms, Term(f" {sign} "), Term(total, Role.REWARD)


def value_return_sentence(step: StepRecord, n_rewards: int, world: World) -> str:
    """What a return that bootstraps on V is made of."""
    return trn(
        "G has {count} reward, and then V of the state reached, {state}.",
        "G has {count} rewards, and then V of the state reached, {state}.",
        n_rewards,
        state=state_sign(world, step.next_state, "s′"),
    )
