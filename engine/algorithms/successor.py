"""The successor representation: learn where an action leads apart from what each place pays. Q is their product.

M(s,a,·) ← M(s,a,·) + α · [ 1(s′) + γ · M(s′,a*,·) − M(s,a,·) ]
w(s′) ← the mean reward for reaching s′
Q(s,a) = Σ M(s,a,x) · w(x)

a* is the best action of s′; where several tie, their rows are averaged. The product is never summed again: M's update
moves it as Q-learning would with w(s′) for r, and a change in w(s′) moves every entry by M(·,·,s′) times that change.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Marks, Rule, StateMap, Working
from engine.algorithms.base.families import MODEL_BASED
from engine.algorithms.base.memory import ENTRIES, ITEM, ROW, Column, Rows, by_entry, counter, padded
from engine.algorithms.base.mistakes import Mistakes, ShownRow, toward
from engine.algorithms.q_learning import BootstrapsOnMax
from engine.core.layout import UNKNOWN, VANISHED
from engine.core.mdp import MAX_ACTIONS, Bools, Floats, Ints, World
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import MAX_COUNT, require
from engine.core.setting import Options
from engine.errors import InputError
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.rounding import bracketed, equals_sign
from engine.formula.symbols import entry_sign, state_sign
from engine.formula.terms import Line, Role, Term, line, plain
from engine.i18n import N_, count, number, tr
from engine.native.instructions import Index, count_bits, signed
from engine.native.jit import inlined
from engine.values.base import ValueFunction

MAX_STATES = 2500
MAX_ENTRIES = 20_000
_MAX_ENDINGS = 1000  # that are sure of a column
_MAX_SHOWN = 250_000  # numbers of M in a snapshot


class Successors(NamedTuple):
    """M and w. A column is given to a state when it is first reached, and likewise to an entry's ending."""

    visits: Floats  # M, by [entry, column]
    taken: Bools  # by entry
    states: Ints  # by column, as are the next four
    endings: Floats  # 0, or 1 + the action by which an episode ends from that state at no state at all
    rewards: Floats  # w
    counts: Floats  # of the rewards in w
    target: Floats  # room to work in
    width: Ints  # the columns in use
    columns: Ints  # by [ending, state], counted from 1

    def rows(self) -> Rows:
        return self.rows_of(np.flatnonzero(self.taken))

    def rows_of(self, entries: Ints) -> Rows:
        """The rows of these entries only."""
        width = self.width[0]
        return {
            ENTRIES: entries,
            "visits": self.visits[entries, :width],
            "states": self.states[:width].copy(),
            "endings": self.endings[:width].copy(),
            "rewards": self.rewards[:width].copy(),
            "counts": self.counts[:width].copy(),
        }

    @inlined
    def column_of(self, agent: Agent, step: Step) -> int:
        """The column of what the step reached. The run stops if there is no room for it."""
        ending = 0
        state = step.next_state
        if signed(state) == self.columns.shape[1] - 1:
            ending = 1 + signed(step.action)
            state = step.state
        if self.columns[ending, state] == 0:
            if self.width[0] == len(self.states):
                agent.run.diverged = True
                return 0
            self.states[self.width[0]] = state
            self.endings[self.width[0]] = ending
            self.width[0] += 1
            self.columns[ending, state] = self.width[0]
        return signed(self.columns[ending, state]) - 1

    @inlined
    def average_best_rows(self, agent: Agent, state: Index) -> None:
        """Put M(s,a*,·) into `target`. It is 0 in a terminal state."""
        width = self.width[0]
        best = agent.values.best_actions(state)
        for column in range(width):
            self.target[column] = 0.0
        for action in range(np.int64(agent.values.n_actions)):
            if best >> Index(action) & Index(1):
                entry = agent.entry(state, Index(action))
                share = 1 / count_bits(best)
                for column in range(width):
                    self.target[column] += share * self.visits[entry, column]


@inlined
def successor(agent: Agent, memory: Successors, step: Step) -> OwnUpdate:
    """Update M(s,a,·) and then w(s′), and keep Q their product."""
    entry = agent.entry(step.state, step.action)
    reached = memory.column_of(agent, step)
    gamma = agent.run.gamma
    alpha = agent.alpha(agent.values.visits(step.state, step.action))

    memory.taken[entry] = True
    memory.average_best_rows(agent, step.next_state)
    old_visits = memory.visits[entry, reached]
    next_visits = memory.target[reached]
    for column in range(memory.width[0]):
        visits = memory.visits[entry, column]
        visits += alpha * (gamma * memory.target[column] - visits)
        memory.visits[entry, column] = visits if visits > VANISHED else 0.0
    memory.visits[entry, reached] += alpha

    old = agent.values.q(step.state, step.action)
    old_reward = memory.rewards[reached]
    next_value = agent.values.max_q(step.next_state)
    target = old_reward + gamma * next_value
    agent.add_to_q(step.state, step.action, alpha * (target - old))

    memory.counts[reached] += 1
    change = (step.reward - old_reward) / memory.counts[reached]
    memory.rewards[reached] = step.reward if memory.counts[reached] == 1 else old_reward + change
    if change != 0:
        follow_reward(agent, memory, step, reached, change)

    state = signed(memory.states[reached])
    agent.record_detail(step, state, old_visits, next_visits, memory.visits[entry, reached])
    agent.record_detail(step, state, old_reward, memory.rewards[reached], memory.counts[reached])
    new = agent.values.q(step.state, step.action)
    return OwnUpdate(old, next_value, target, alpha, new, 1.0, step.next_action, 0)


@inlined
def follow_reward(agent: Agent, memory: Successors, step: Step, column: int, change: float) -> None:
    """Q(x) ← Q(x) + M(x,s′) · the change in w(s′), for every entry x"""
    for index in range(len(memory.taken)):
        entry = Index(index)
        if memory.taken[entry] and memory.visits[entry, column] != 0:
            visits = memory.visits[entry, column]
            state, action = agent.state_and_action(entry)
            old = agent.values.q(state, action)
            new = agent.add_to_q(state, action, visits * change)
            if entry != agent.entry(step.state, step.action):
                agent.record_update(step, entry, old, new, new, 1.0, visits, UNKNOWN, UNKNOWN)


class _Numbers(NamedTuple):
    """A step's two details: M(s,a,s′) with what it bootstrapped on, and w(s′)."""

    old_visits: float = 0.0
    next_visits: float = 0.0
    new_visits: float = 0.0
    old_reward: float = 0.0
    new_reward: float = 0.0
    n_rewards: float = 0.0

    @classmethod
    def of(cls, step: StepRecord) -> "_Numbers":
        return cls(*(value for detail in step.details[:2] for value in detail.numbers))

    @property
    def change(self) -> str:
        """The change in w(s′), written as a difference."""
        return f"({number(self.new_reward)} − {bracketed(number(self.old_reward))})"


class Successor(BootstrapsOnMax):
    """Dayan's successor representation, for the greedy policy."""

    title = N_("Successor representation")
    family = MODEL_BASED
    by_hand = False
    result_names = ("successors", "rewards")
    stop_message = N_(
        "Too many actions can end an episode for M to have a column for each. Give the world a terminal state."
    )
    memory_columns = MappingProxyType(
        {
            "visits": Column(0, axes=(ROW, ITEM)),
            "states": Column(holds_states=True, axes=(ITEM,)),
            "endings": Column(0, MAX_ACTIONS, axes=(ITEM,)),
            "rewards": Column(axes=(ITEM,)),
            "counts": Column(0, MAX_COUNT, axes=(ITEM,)),
        }
    )

    def rule(self, options: Options) -> Rule:
        return successor

    def check_world(self, world: World) -> None:
        for size, most, message in (
            (world.size, MAX_STATES, N_("This world has {size} states; the successor representation takes {most}.")),
            (
                world.slots.size,
                MAX_ENTRIES,
                N_("Q has {size} entries here; the successor representation takes {most}."),
            ),
        ):
            if size > most:
                raise InputError(tr(message, size=count(size), most=count(most)))

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> Successors:
        world = values.world
        width = len(rows["states"])
        room = max(world.size + min(world.slots.size, _MAX_ENDINGS), width)
        memory = Successors(
            visits=np.zeros((world.slots.size, room)),
            taken=by_entry(rows[ENTRIES], True, world.slots.size, np.bool_),
            states=padded(rows["states"], room, np.uint32),
            endings=padded(rows["endings"], room, float),
            rewards=padded(rows["rewards"], room, float),
            counts=padded(rows["counts"], room, float),
            target=np.zeros(room),
            width=counter(width),
            columns=np.zeros((1 + MAX_ACTIONS, world.size + 1), np.int32),
        )
        memory.visits[rows[ENTRIES], :width] = rows["visits"]
        memory.columns[rows["endings"].astype(int), rows["states"]] = np.arange(1, width + 1)
        return memory

    def check_rows(self, rows: Rows) -> None:
        super().check_rows(rows)
        require("states", len(rows["states"]) <= MAX_STATES + _MAX_ENDINGS)

    def world_was_changed(self, memory: Successors, values: ValueFunction) -> None:
        """The agent is told the new rewards, and Q follows at once. Where one varies, its mean starts again."""
        width = memory.width[0]
        told = _sure_rewards(values.world)[memory.endings[:width].astype(int), memory.states[:width]]
        is_new = ~np.isnan(told) & (told != memory.rewards[:width])
        memory.counts.fill(0)
        if not is_new.any():
            return
        memory.rewards[:width][is_new] = told[is_new]
        for entry in np.flatnonzero(memory.taken).tolist():
            product = (memory.visits[entry, :width] * memory.rewards[:width]).sum()
            values.set_value(*divmod(entry, values.world.n_actions), float(product))

    def rows_to_show(self, memory: Successors, selected: int | None) -> Rows:
        if np.count_nonzero(memory.taken) * memory.width[0] <= _MAX_SHOWN:
            return memory.rows()
        return memory.rows_of(np.array([] if selected is None else [selected], int))

    def updates_per_step(self, options: Options) -> int:
        return 50

    def results(self, rows: Rows, world: World) -> Mapping[str, object]:
        columns = zip(rows["states"].tolist(), rows["endings"].astype(int).tolist(), strict=True)
        names = [_column_name(world, state, ending) for state, ending in columns]
        successors: dict[str, dict[str, dict[str, float]]] = {}
        for entry, visits in zip(rows[ENTRIES].tolist(), rows["visits"], strict=True):
            state, action = divmod(entry, world.n_actions)
            row = {names[column]: float(visits[column]) for column in np.flatnonzero(visits >= 1e-9).tolist()}
            successors.setdefault(world.states[state], {})[world.action_name(state, action)] = row
        return {"successors": successors, "rewards": dict(zip(names, rows["rewards"].tolist(), strict=True))}

    def state_map(self, rows: Rows, entry: int, world: World) -> StateMap | None:
        if len(rows[ENTRIES]) <= 1 and entry not in rows[ENTRIES]:  # of a large M, only another row may have come
            return None
        visits = np.zeros(world.size + 1)
        reached = rows["endings"] == 0
        for row in rows["visits"][rows[ENTRIES] == entry]:
            visits[rows["states"][reached]] = row[reached]
        name = _visits_sign(world, *divmod(entry, world.n_actions), "·")
        return StateMap(name, tr("discounted visits to come"), visits[:-1])

    def formula(self, options: Options, step: StepRecord | None = None) -> Line:
        return line(
            "<old> ← <old> + α · [ <one> + γ · <next> − <old> ]     Q = M · <w>",
            old=Term("M(s,a,·)", Role.OLD),
            one="1(s′)",
            next=Term("M(s′,a*,·)", Role.NEXT_VALUE),
            w=Term("w", Role.REWARD),
        )

    def pseudo_code(self, options: Options) -> list[CodeLine]:
        return [
            CodeLine("target ← 1(s′) + γ M(s′,a*,·)", Stage.LOOK_AHEAD),
            CodeLine("M(s,a,·) += α [target − M(s,a,·)]", Stage.UPDATE),
            CodeLine(tr("w(s′) ← its mean reward; Q ← M · w"), Stage.UPDATE),
        ]

    def question(self, step: StepRecord, world: World) -> Line:
        given = super().question(_as_q_learning(step), world)
        reward = Term(f"w(s′) = {number(_Numbers.of(step).old_reward)}", Role.REWARD)
        return tuple(reward if term.role == Role.REWARD else term for term in given)

    def can_ask(self, step: StepRecord) -> bool:
        numbers = _Numbers.of(step)
        return numbers.old_reward == numbers.new_reward

    def explain_step(self, step: StepRecord, world: World) -> Working:
        numbers = _Numbers.of(step)
        total = super().explain_step(_as_q_learning(step), world).sum
        fields = {"state": state_sign(world, step.next_state, "s′"), "reward": number(numbers.new_reward)}
        if self.can_ask(step):
            reason = tr("w({state}) stays {reward}, so Q moves as M does.", **fields)
        else:
            future = "" if step.terminal else f" + {number(step.gamma)} · <next>"
            total = line(
                f"<name> ← <old> + {number(step.alpha)} · [ <w>{future} − <again> ] + <visits> · <change> <sign> <new>",
                name=total[0],
                old=Term(number(step.old), Role.OLD),
                w=Term(number(numbers.old_reward), Role.REWARD),
                next=Term(bracketed(number(step.next_value)), Role.NEXT_VALUE),
                again=Term(bracketed(number(step.old)), Role.OLD),
                visits=number(numbers.new_visits),
                change=Term(numbers.change, Role.REWARD),
                sign=equals_sign(step.old, step.next_value, step.new, *numbers),
                new=Term(number(step.new), Role.OLD),
            )
            reason = tr("w({state}) becomes {reward}, and every Q moves by its M times that change.", **fields)
            if numbers.n_rewards > 1:
                reason += " " + tr("The rewards for reaching it differ, and w keeps only their mean.")
        return Working(total, _visits_sum(step, numbers, world), reason)

    def explain_update(self, step: StepRecord, update: Update, world: World, since: Sequence[StepRecord]) -> Working:
        if update.delay == 0:
            working = self.explain_step(step, world)
            return working._replace(reason=f"{plain(working.parts)}. {working.reason}")
        numbers = _Numbers.of(step)
        total = line(
            f"<name> ← <old> + {number(update.trace)} · <change> <sign> <new>",
            name=Term(entry_sign(world, update.state, update.action), Role.OLD),
            old=Term(number(update.old), Role.OLD),
            change=Term(numbers.change, Role.REWARD),
            sign=equals_sign(update.old, update.trace, update.new, numbers.old_reward, numbers.new_reward),
            new=Term(number(update.new), Role.OLD),
        )
        return Working(total, (), tr("It follows the new reward: its M for that state, times the change in w."))

    def other_updates(self, step: StepRecord) -> str:
        return tr("Other values that followed the new reward at once: {count}.", count=count(step.n_updates - 1))

    def remark(self, step: StepRecord, update: Update | None) -> str:
        return f"M {update.trace:.6g}" if update and update.delay is None else ""

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        return Marks.of_updates(tr("┅ updated"), step.updates[1:], world) if step else None

    def mistakes(self, step: StepRecord, shown: ShownRow | None) -> Mistakes:
        update = step.updates[0]
        future = step.gamma * step.next_value
        yield N_("The 1 is a visit, not a reward: in Q it is worth w(s′)."), toward(update, 1 + future)
        yield from super().mistakes(_as_q_learning(step), shown)


def _sure_rewards(world: World) -> Floats:
    """By [ending, state], as a column is found: the reward for reaching it, or NaN if there is no single one."""
    low = np.full((1 + MAX_ACTIONS, world.size + 1), np.inf)
    high = -low
    with suppress(InputError):  # its outcomes cannot be listed
        outcomes = world.outcomes
        entries = np.repeat(np.arange(len(outcomes.first) - 1), np.diff(outcomes.first))
        states, actions = np.divmod(entries, world.n_actions)
        ends = outcomes.next_state == world.end
        columns = (np.where(ends, 1 + actions, 0), np.where(ends, states, outcomes.next_state))
        noise = 0 if outcomes.reward_sd is None else outcomes.reward_sd
        np.minimum.at(low, columns, outcomes.reward - noise)
        np.maximum.at(high, columns, outcomes.reward + noise)
        out_of_reach = low > high
        low[out_of_reach] = 0
        high[out_of_reach] = 0
    return np.where(low == high, low, np.nan)


def _column_name(world: World, state: int, ending: int) -> str:
    """A state's name, or such as `D3 exit → end`."""
    if ending and world.can_take(state, ending - 1):
        return f"{world.states[state]} {world.action_name(state, ending - 1)} → end"
    if ending:  # by an action that an edit has taken away
        return f"{world.state_name(state)} {ending} → end"
    return world.state_name(state)


def _as_q_learning(step: StepRecord) -> StepRecord:
    """The step as far as M's update, which moves Q as Q-learning would with w(s′) for r."""
    update = step.updates[0]
    new = toward(update, update.target)
    return replace(step, reward=_Numbers.of(step).old_reward, new=new, updates=(update._replace(new=new),))


def _visits_sign(world: World, state: int, action: int, reached: str) -> str:
    """Such as `M(s1,→,s2)`."""
    return f"M{entry_sign(world, state, action)[1:-1]},{reached})"


def _visits_sum(step: StepRecord, numbers: _Numbers, world: World) -> Line:
    """The update of M for the state that was reached."""
    future = "" if step.terminal else f" + {number(step.gamma)} · <next>"
    sign = equals_sign(step.alpha, *numbers[:3])
    return line(
        f"<name> ← <old> + {number(step.alpha)} · [ 1{future} − <old> ] {sign} <new>",
        name=Term(_visits_sign(world, step.state, step.action, state_sign(world, step.next_state, "s′")), Role.OLD),
        old=Term(number(numbers.old_visits), Role.OLD),
        next=Term(number(numbers.next_visits), Role.NEXT_VALUE),
        new=Term(number(numbers.new_visits), Role.OLD),
    )


ALGORITHM = Successor()
