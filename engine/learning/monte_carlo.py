"""First-visit Monte Carlo: when the episode ends, each entry moves toward the return that followed its first visit.

An episode may be endless, so its steps are not kept. Each first visit keeps only the discounted rewards up to the
next first visit, and the discount over that stretch. At a cut-off, the estimate stands in for the rest of the return.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.core.records import Index
from engine.learning.agent import Agent, Change, Step, echo, entry_of, v_of, write_q, write_v
from engine.learning.episodes import VANISHED
from engine.learning.memory import Rows, length, room, scattered
from engine.learning.policies import expected_q
from engine.native.jit import inlined


class FirstVisits(NamedTuple):
    path: Any  # this episode's first visits, in order; on V, a state goes by its first slot
    rewards: Any  # along the path
    discounts: Any
    walked: Any
    on_path: Any  # by entry
    returns: Any  # by entry: how many it has learned from, for α = 1/n

    @classmethod
    def of(cls, agent: Agent, rows: Rows | None) -> "FirstVisits":
        size = len(agent.q)
        path = {name: column[rows["on_path"] != 0] for name, column in rows.items()} if rows else None
        return cls(
            room(size, np.uint32, path, "entries"),
            room(size, float, path, "rewards"),
            room(size, float, path, "discounts"),
            length(path),
            scattered(size, np.bool_, path, True),
            scattered(size, float, rows, "returns"),
        )

    def rows(self) -> Rows:
        """The path in its order, then the other entries that have had a return."""
        walked = self.walked[0]
        rest = np.flatnonzero((self.returns > 0) & ~self.on_path)
        along = {"on_path": np.ones(walked), "rewards": self.rewards[:walked], "discounts": self.discounts[:walked]}
        entries = np.concatenate([self.path[:walked], rest])
        padded = {name: np.pad(column, (0, len(rest))) for name, column in along.items()}
        return {"entries": entries, "returns": self.returns[entries]} | padded


@inlined
def remember(agent: Agent, visits: FirstVisits, entry: Any, reward: float) -> None:
    if agent.run.fresh:
        for index in range(visits.walked[0]):
            visits.on_path[visits.path[index]] = False
        visits.walked[0] = 0
        agent.run.fresh = False
    if not visits.on_path[entry]:
        index = visits.walked[0]
        visits.on_path[entry] = True
        visits.path[index] = entry
        visits.rewards[index] = 0.0
        visits.discounts[index] = 1.0
        visits.walked[0] += 1
    index = visits.walked[0] - 1
    visits.rewards[index] += visits.discounts[index] * reward
    visits.discounts[index] *= agent.run.gamma if visits.discounts[index] > VANISHED else 0.0


@inlined
def learn_returns(agent: Agent, visits: FirstVisits, step: Step, on_v: bool) -> Change:
    """Q(s,a) ← Q(s,a) + α · [ G − Q(s,a) ] backward along the path, or the same on V(s)"""
    own = entry_of(agent, step.state, 0 if on_v else np.int64(step.action))
    before = v_of(agent, step.state) if on_v else agent.q[own]
    ahead = 0.0
    agent.run.echoes = 0
    remember(agent, visits, own, step.reward)
    if step.ends:
        ahead = gain = v_of(agent, step.next_state) if on_v else expected_q(agent, step.next_state)
        for index in range(visits.walked[0] - 1, -1, -1):
            entry = Index(visits.path[index])
            gain = visits.rewards[index] + visits.discounts[index] * gain
            state = entry // agent.n_actions
            visits.returns[entry] = visits.returns[entry] + 1
            alpha = 1 / visits.returns[entry] if agent.by_count else agent.run.alpha
            old = v_of(agent, state) if on_v else agent.q[entry]
            new = old + alpha * (gain - old)
            if on_v:
                write_v(agent, state, new)
            else:
                write_q(agent, state, entry % agent.n_actions, new)
            echo(agent, entry, -1, old, gain, new, alpha)
    return Change(before, ahead, math.nan, agent.run.alpha, v_of(agent, step.state) if on_v else agent.q[own])


@inlined
def monte_carlo(agent: Agent, visits: FirstVisits, step: Step) -> Change:
    return learn_returns(agent, visits, step, False)


@inlined
def monte_carlo_v(agent: Agent, visits: FirstVisits, step: Step) -> Change:
    return learn_returns(agent, visits, step, True)
