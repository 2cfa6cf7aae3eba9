"""Double Q-learning: one table picks the best next action, and the other says what it is worth.

The agent acts by the mean of the two, which is the Q that the board shows.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from engine.core.policy_arrays import as_bits
from engine.core.records import Index
from engine.learning.agent import Agent, Change, Step, are_several, entry_of, largest, write_q
from engine.learning.memory import Rows
from engine.learning.rules import toward
from engine.native.jit import inlined, lowest_bit, rarely
from engine.native.rng import draw, pick, split


class TwoTables(NamedTuple):
    q: Any  # [table, entry]
    updates: Any  # [table, entry], for α = 1/n
    best: Any  # [table, state]: the actions with that table's largest Q, as bits, kept up to date on writing

    @classmethod
    def of(cls, agent: Agent, rows: Rows | None) -> "TwoTables":
        tables = cls(np.stack([agent.q, agent.q]), np.zeros((2, len(agent.q))), np.stack([agent.best, agent.best]))
        if rows:
            tables.q[:, rows["entries"]] = rows["first"], rows["second"]
            tables.updates[:, rows["entries"]] = rows["first_updates"], rows["second_updates"]
        tables.refresh()
        return tables

    def refresh(self, states: slice = slice(None)) -> None:
        """After Python has written to the tables."""
        for q, best in zip(self.q.reshape(*self.best.shape, -1)[:, states], self.best[:, states], strict=True):
            best[:] = as_bits(q == functools.reduce(np.maximum, q.T)[:, None])

    def rows(self) -> Rows:
        entries = np.flatnonzero(self.updates.any(axis=0))  # elsewhere, both tables equal Q
        columns = zip(("first", "second", "first_updates", "second_updates"), (*self.q, *self.updates), strict=True)
        return {"entries": entries} | {name: column[entries] for name, column in columns}


@inlined
def double_q(agent: Agent, tables: TwoTables, step: Step) -> Change:
    """ahead = Q₂(s′, argmax Q₁(s′,·)) to update Q₁, or the other way round, as a coin falls"""
    coin, for_ties = split(draw(agent.run))
    one = coin & Index(1)
    other = ~coin & Index(1)
    best = Index(tables.best[one, step.next_state])
    next_action = pick(best, for_ties) if rarely(are_several(best)) else lowest_bit(best)
    entry = entry_of(agent, step.state, step.action)
    tables.updates[one, entry] += 1
    alpha = 1 / tables.updates[one, entry] if agent.by_count else agent.run.alpha
    ahead = tables.q[other, entry_of(agent, step.next_state, next_action)]
    change = toward(tables.q[one, entry], alpha, step.reward, agent.run.gamma, ahead)
    tables.q[one, entry] = change.new
    if change.new != change.old:
        tables.best[one, step.state] = largest(tables.q[one], entry_of(agent, step.state, 0), agent.n_actions)[1]
    write_q(agent, step.state, step.action, (change.new + tables.q[other, entry]) / 2)
    agent.run.used_table = one
    agent.run.used_action = next_action
    return change
