"""Eligibility traces: each TD error also updates the entries visited just before, less and less by γλ a step."""

from typing import Any, NamedTuple

import numpy as np

from engine.core.records import Index
from engine.learning.agent import Agent, Change, Step, echo, entry_of, is_best, max_q, q_of, rate, write_q
from engine.learning.memory import Rows, length, room
from engine.learning.rules import toward
from engine.native.jit import inlined

FAINTEST = 1e-9  # a trace below this is dropped, so that a step's cost follows the live traces
RUNAWAY = 1e100  # accumulating traces can diverge; an error this large stops the run before anything overflows


class Traces(NamedTuple):
    """The live traces, oldest first."""

    entries: Any
    weights: Any
    live: Any

    @classmethod
    def of(cls, agent: Agent, rows: Rows | None) -> "Traces":
        size = len(agent.q)
        return cls(room(size, np.uint32, rows, "entries"), room(size, float, rows, "traces"), length(rows))

    def rows(self) -> Rows:
        return {"entries": self.entries[: self.live[0]].copy(), "traces": self.weights[: self.live[0]].copy()}


@inlined
def fade_and_mark(agent: Agent, traces: Traces, entry: Any) -> None:
    """Fade every trace by γλ, then mark the entry just visited."""
    kept = 0
    mark = 1.0
    fade = agent.run.gamma * agent.run.trace_decay
    for index in range(0 if agent.run.fresh else traces.live[0]):
        weight = traces.weights[index] * fade
        if traces.entries[index] == entry:
            mark += weight * agent.run.accumulate
        elif weight >= FAINTEST:
            traces.entries[kept] = traces.entries[index]
            traces.weights[kept] = weight
            kept += 1
    traces.entries[kept] = entry
    traces.weights[kept] = mark
    traces.live[0] = kept + 1
    agent.run.fresh = False


@inlined
def update_traced(agent: Agent, traces: Traces, step: Step, ahead: float) -> Change:
    """Q(x) ← Q(x) + α · δ · e(x) for every entry x with a trace"""
    own = entry_of(agent, step.state, step.action)
    change = toward(agent.q[own], rate(agent, own), step.reward, agent.run.gamma, ahead)
    td_error = change.target - change.old
    agent.run.echoes = 0
    if abs(td_error) > RUNAWAY:
        agent.run.diverged = True
        td_error = 0.0
    fade_and_mark(agent, traces, own)
    for index in range(traces.live[0] - 1, -1, -1):
        entry = Index(traces.entries[index])
        trace = traces.weights[index]
        old = agent.q[entry]
        write_q(agent, entry // agent.n_actions, entry % agent.n_actions, old + rate(agent, entry) * td_error * trace)
        echo(agent, entry, -1, old, change.target, agent.q[entry], trace)
    return Change(change.old, ahead, change.target, change.alpha, agent.q[own])


@inlined
def sarsa_lambda(agent: Agent, traces: Traces, step: Step) -> Change:
    return update_traced(agent, traces, step, q_of(agent, step.next_state, step.next_action))


@inlined
def q_lambda(agent: Agent, traces: Traces, step: Step) -> Change:
    """Watkins's rule: an action that is not the best cuts the traces, as what follows says nothing of the best."""
    if not is_best(agent, step.state, step.action):
        agent.run.fresh = True
    return update_traced(agent, traces, step, max_q(agent, step.next_state))
