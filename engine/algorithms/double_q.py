"""Double Q-learning: one table picks the best next action, and the other says what it is worth.

The agent acts by the mean of the two, which is the Q that the board shows.
"""

import functools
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
from engine.native.rng import draw_two
from engine.values.base import ValueFunction
from engine.values.table import QTable, TabularValues, max_and_argmax

_SUBSCRIPTS = "₁₂"
_MAX_STATES_MARKED = 2500  # in a larger world a cell has no room for two numbers


class TwoTables(NamedTuple):
    """Q₁ and Q₂."""

    q: Floats  # [table, entry]
    counts: Floats  # [table, entry]: updates so far, for α = 1/n
    best: Ints  # [table, state]: the actions with that table's largest Q, as bits, kept up to date on writing

    def refresh(self, states: slice = slice(None)) -> None:
        """Work out `best` after Python has written to the tables."""
        by_state = self.q.reshape(*self.best.shape, -1)
        for q, best in zip(by_state[:, states], self.best[:, states], strict=True):
            best[:] = as_bits(q == functools.reduce(np.maximum, q.T)[:, None])

    def rows(self) -> Rows:
        entries = np.flatnonzero(self.counts.any(axis=0))  # elsewhere, both tables equal Q
        return {
            ENTRIES: entries,
            "first": self.q[0, entries],
            "second": self.q[1, entries],
            "first_updates": self.counts[0, entries],
            "second_updates": self.counts[1, entries],
        }


@inlined
def double_q(agent: Agent, tables: TwoTables, step: Step) -> OwnUpdate:
    """Q₁(s,a) ← Q₁(s,a) + α · [ r + γ · Q₂(s′, argmax Q₁(s′,·)) − Q₁(s,a) ], or the other way round, by a coin"""
    coin, for_ties = draw_two(agent.run)
    one = coin & Index(1)
    other = one ^ Index(1)
    next_action = break_tie(Index(tables.best[one, step.next_state]), for_ties).slot
    next_value = tables.q[other, agent.entry(step.next_state, next_action)]

    entry = agent.entry(step.state, step.action)
    old = tables.q[one, entry]
    target = step.reward + agent.run.gamma * next_value
    td_error = target - old
    tables.counts[one, entry] += 1
    alpha = agent.alpha(tables.counts[one, entry])
    new = old + alpha * td_error
    tables.q[one, entry] = new

    if new != old:
        first = agent.entry(step.state, Index(0))
        tables.best[one, step.state] = max_and_argmax(tables.q[one], first, agent.values.n_actions)[1]
    mean: QTable = agent.values  # type: ignore[assignment]
    if rarely(mean.set_q(step.state, step.action, (new + tables.q[other, entry]) / 2)):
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
        tables = TwoTables(
            q=np.stack([mean.action_values] * 2),
            counts=np.zeros((2, len(mean.action_values))),
            best=np.stack([mean.best_bits] * 2),
        )
        tables.q[:, rows[ENTRIES]] = rows["first"], rows["second"]
        tables.counts[:, rows[ENTRIES]] = rows["first_updates"], rows["second_updates"]
        tables.refresh()
        return tables

    def value_was_set(self, memory: TwoTables, state: int, action: int, value: float) -> None:
        memory.q.reshape(*memory.best.shape, -1)[:, state, action] = value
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
