"""Double Q-learning: one table picks the best next action, and the other says what it is worth.

The agent acts by the mean of the two, which is the Q that the board shows.
"""

import functools
import math
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Step
from engine.algorithms.base.algorithm import Marks, Rule
from engine.algorithms.base.memory import ENTRIES, Column, Rows
from engine.algorithms.base.td import TemporalDifference
from engine.behaviours.epsilon_greedy import break_tie
from engine.core.mdp import Floats, Ints, World
from engine.core.policy_arrays import as_bits
from engine.core.records import StepRecord, Update
from engine.core.saved_arrays import MAX_COUNT
from engine.core.setting import Options
from engine.i18n import N_, tr
from engine.native.instructions import Index, rarely, signed
from engine.native.jit import inlined
from engine.native.lanes import aligned_zeros
from engine.native.rng import draw_two
from engine.values.base import ValueFunction
from engine.values.table import QTable, TabularValues, max_and_argmax

_SUBSCRIPTS = "₁₂"
_NAMES = ("first", "second")  # of the tables, in the rows
_FULL_BYTE = 255
_MAX_STATES_MARKED = 2500  # in a larger world a cell has no room for two numbers


class TwoTables(NamedTuple):
    """Q₁ and Q₂, side by side, so that a state's values in both share a line of the processor's cache.

    Updates are counted in one byte, which is emptied into `earlier_counts` when it is full. In a large world, eight
    bytes for each count would push the tables out of that cache.
    """

    q: Floats  # [entry, table]
    recent_counts: Ints  # [entry, table]
    earlier_counts: Floats  # [entry, table]
    best: Ints  # [state, table]: the actions with that table's largest Q, as bits, kept up to date on writing

    @inlined
    def count_update(self, entry: Index, table: Index) -> float:
        """Count one more update of a value, and return how many it has had, for α = 1/n."""
        if rarely(self.recent_counts[entry, table] == _FULL_BYTE):
            self.earlier_counts[entry, table] += _FULL_BYTE
            self.recent_counts[entry, table] = 0
        self.recent_counts[entry, table] += 1
        return self.earlier_counts[entry, table] + self.recent_counts[entry, table]

    def refresh(self, states: slice = slice(None)) -> None:
        """Work out `best` after Python has written to the tables."""
        by_state = self.q.reshape(len(self.best), -1, 2)
        for table in range(2):
            q = by_state[states, :, table]
            self.best[states, table] = as_bits(q == functools.reduce(np.maximum, q.T)[:, None])

    def rows(self) -> Rows:
        updated = (self.earlier_counts != 0) | (self.recent_counts != 0)
        entries = np.flatnonzero(updated[:, 0] | updated[:, 1])  # elsewhere, both tables equal Q
        rows: dict[str, Ints | Floats] = {ENTRIES: entries}
        for table, name in enumerate(_NAMES):
            rows[name] = self.q[:, table][entries]
            rows[f"{name}_updates"] = self.earlier_counts[:, table][entries] + self.recent_counts[:, table][entries]
        return rows


@inlined
def double_q(agent: Agent, tables: TwoTables, step: Step) -> OwnUpdate:
    """Q₁(s,a) ← Q₁(s,a) + α · [ r + γ · Q₂(s′, argmax Q₁(s′,·)) − Q₁(s,a) ], or the other way round, by a coin"""
    coin, for_ties = draw_two(agent.run)
    one = coin & Index(1)
    other = one ^ Index(1)
    next_action = break_tie(Index(tables.best[step.next_state, one]), for_ties).slot
    next_value = tables.q[agent.entry(step.next_state, next_action), other]

    entry = agent.entry(step.state, step.action)
    old = tables.q[entry, one]
    target = step.reward + agent.run.gamma * next_value
    td_error = target - old
    alpha = agent.alpha(tables.count_update(entry, one))
    new = old + alpha * td_error
    tables.q[entry, one] = new

    if new != old:
        first = agent.entry(step.state, Index(0))
        tables.best[step.state, one] = max_and_argmax(tables.q[:, one], first, agent.values.n_actions)[1]
    mean: QTable = agent.values  # type: ignore[assignment]
    if rarely(mean.set_q(step.state, step.action, (new + tables.q[entry, other]) / 2)):
        agent.note_new_best_action()
    return OwnUpdate(old, next_value, target, alpha, new, 1.0, next_action, signed(one))


class DoubleQ(TemporalDifference):
    """Van Hasselt's cure for maximization bias."""

    title = N_("Double Q-learning")
    off_policy = True
    by_hand = False
    memory_columns = MappingProxyType(
        {
            "first": Column(),
            "second": Column(),
            "first_updates": Column(0, MAX_COUNT),
            "second_updates": Column(0, MAX_COUNT),
        }
    )

    @property
    def bootstraps_on_one_action(self) -> bool:
        return True

    def rule(self, options: Options) -> Rule:
        return double_q

    def memory(self, rows: Rows, values: ValueFunction, options: Options) -> TwoTables:
        assert isinstance(values, TabularValues)
        mean = values.compiled
        shape = (len(mean.action_values), 2)
        tables = TwoTables(
            q=aligned_zeros(math.prod(shape), np.float64).reshape(shape),
            recent_counts=np.zeros(shape, np.uint8),
            earlier_counts=np.zeros(shape),
            best=np.column_stack([mean.best_bits] * 2),
        )
        for table, name in enumerate(_NAMES):
            tables.q[:, table] = mean.action_values
            tables.q[rows[ENTRIES], table] = rows[name]
            tables.earlier_counts[rows[ENTRIES], table] = rows[f"{name}_updates"]
        tables.refresh()
        return tables

    def value_was_set(self, memory: TwoTables, state: int, action: int, value: float) -> None:
        memory.q.reshape(len(memory.best), -1, 2)[state, action] = value
        memory.refresh(slice(state, state + 1))

    def table_subscript(self, step: StepRecord | None) -> str:
        return _SUBSCRIPTS[step.table if step else 0]

    def next_value_symbol(self, options: Options, step: StepRecord | None) -> str:
        if step and step.table:
            return "Q₁(s′, argmax Q₂(s′,·))"
        return "Q₂(s′, argmax Q₁(s′,·))"

    def next_value_sentence(self, step: StepRecord) -> str:
        return N_("In {state} the table being updated picks {action}; γ multiplies the other's value for it, {value}.")

    def next_value_label(self, step: StepRecord) -> str:
        return "Q(s′,a′) ="

    def update_code(self) -> list[str]:
        return [tr("Q₁(s,a) += α [target − Q₁(s,a)]"), tr("(a coin swaps Q₁ and Q₂)")]

    def remark(self, step: StepRecord, update: Update | None) -> str:
        return f"table {step.table + 1}"

    def marks(self, rows: Rows, step: StepRecord | None, world: World) -> Marks | None:
        if not rows or world.size > _MAX_STATES_MARKED:
            return None
        pairs = zip(rows["first"].tolist(), rows["second"].tolist(), strict=True)
        return Marks("tables", tr("two numbers: Q₁, Q₂"), dict(zip(rows[ENTRIES].tolist(), pairs, strict=True)))

    def q_before(self, update: Update, q: float) -> float:
        return q + (update.old - update.new) / 2


ALGORITHM = DoubleQ()
