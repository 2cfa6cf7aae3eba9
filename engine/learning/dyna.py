"""Dyna-Q: after each real step, more Q-learning on steps that the agent imagines from its model.

The model holds the last outcome seen for each entry that has been tried.
"""

from typing import Any, NamedTuple

import numpy as np

from engine.core.records import NONE, Index
from engine.learning.agent import Agent, Change, Step, echo, entry_of, max_q
from engine.learning.memory import Rows, length, room, scattered
from engine.learning.rules import update_q
from engine.native.jit import inlined
from engine.native.rng import below, draw, split


class Model(NamedTuple):
    entries: Any  # those tried, in order
    tried: Any
    known: Any  # by entry, as are the rest
    next_states: Any
    rewards: Any

    @classmethod
    def of(cls, agent: Agent, rows: Rows | None) -> "Model":
        size = len(agent.q)
        return cls(
            room(size, np.uint32, rows, "entries"),
            length(rows),
            scattered(size, np.bool_, rows, True),
            scattered(size, np.uint32, rows, "next_states"),
            scattered(size, float, rows, "rewards"),
        )

    def rows(self) -> Rows:
        entries = self.entries[: self.tried[0]].copy()
        return {"entries": entries, "next_states": self.next_states[entries], "rewards": self.rewards[entries]}


@inlined
def memorise(model: Model, entry: Any, step: Step) -> None:
    if not model.known[entry]:
        model.known[entry] = True
        model.entries[model.tried[0]] = entry
        model.tried[0] += 1
    model.next_states[entry] = step.next_state
    model.rewards[entry] = step.reward


@inlined
def imagine(agent: Agent, model: Model, entry: Any) -> None:
    next_state = Index(model.next_states[entry])
    step = Step(entry // agent.n_actions, entry % agent.n_actions, model.rewards[entry], next_state, NONE, False)
    change = update_q(agent, step, max_q(agent, next_state))
    echo(agent, entry, model.next_states[entry], change.old, change.target, change.new, change.alpha)


@inlined
def dyna_q(agent: Agent, model: Model, step: Step) -> Change:
    change = update_q(agent, step, max_q(agent, step.next_state))
    agent.run.echoes = 0
    memorise(model, entry_of(agent, step.state, step.action), step)
    for _ in range(agent.run.planning_steps):
        imagine(agent, model, Index(model.entries[below(model.tried[0], split(draw(agent.run))[0])]))
    return change
