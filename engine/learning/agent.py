"""The agent's tables as compiled code sees them, and the functions through which it reads and writes Q.

The speed tricks live here, behind plain names. Q is one flat array. An unavailable action holds −∞, so that no max
needs a mask; a terminal state holds 0. Each state's largest Q and its best actions (as bits) are kept up to date on
writing, so that reading them is one load.
"""

from typing import Any, NamedTuple

import numpy as np

from engine.core.records import Index
from engine.native.jit import inlined, pasted, rarely

EPSILON_GREEDY, SOFTMAX, TABLE = range(3)


class Agent(NamedTuple):
    run: Any  # a RUN record
    q: Any  # by entry
    visits: Any  # by entry
    top: Any  # by state: the largest Q, or V for the rules that learn no Q
    best: Any  # by state: the actions that have it, as bits; none in a terminal state
    available: Any  # by state, as bits
    table: Any  # by state: the policy table's choice
    mixtures: Any  # its stochastic rows, flat
    weights: Any  # by slot: room for softmax to work in
    echoes: Any  # ECHO records
    # The loop fixes these when it is compiled, so that a test of one costs nothing.
    n_actions: Any
    behaviour: int
    soft_max: bool
    by_count: bool


class Step(NamedTuple):
    """One piece of experience: s, a, r, s′ and, for the rules that need it, a′."""

    state: Any
    action: Any
    reward: float
    next_state: Any
    next_action: Any
    ends: bool  # the episode does, at a terminal state or at the cut-off


class Change(NamedTuple):
    """One update: new = old + α · (target − old), where target = r + γ · ahead."""

    old: float
    ahead: float
    target: float
    alpha: float
    new: float


@pasted
def specialised(agent: Agent, n_actions: int, behaviour: int, soft_max: bool, by_count: bool) -> Agent:
    """The agent with a variant's constants in its last four fields."""
    fixed = (Index(n_actions) if n_actions else agent.n_actions, behaviour, soft_max, by_count)
    return Agent(*(agent[:-4] + fixed))


@inlined
def entry_of(agent: Agent, state: Any, action: Any) -> Any:
    return state * agent.n_actions + Index(action)


@inlined
def q_of(agent: Agent, state: Any, action: Any) -> float:
    return agent.q[entry_of(agent, state, action)]


@inlined
def max_q(agent: Agent, state: Any) -> float:
    return agent.top[state]


@inlined
def v_of(agent: Agent, state: Any) -> float:
    """A rule that learns no Q keeps V where the others keep max Q."""
    return agent.top[state]


@inlined
def write_v(agent: Agent, state: Any, value: float) -> None:
    agent.top[state] = value


@inlined
def is_terminal(agent: Agent, state: Any) -> bool:
    return agent.best[state] == 0


@inlined
def is_best(agent: Agent, state: Any, action: Any) -> bool:
    return Index(agent.best[state]) >> Index(action) & Index(1) == 1


@inlined
def are_several(actions: Any) -> bool:
    """Of actions given as bits."""
    return actions & (actions - Index(1)) != 0


@inlined
def mixture_at(agent: Agent, state: Any) -> Any:
    """Where a stochastic row of the policy table begins in `mixtures`; see `engine.core.records.Table`."""
    return Index(-2 - agent.table[state]) * agent.n_actions


@inlined
def rate(agent: Agent, entry: Any) -> float:
    """α for this entry."""
    return 1 / max(agent.visits[entry], 1) if agent.by_count else agent.run.alpha


@inlined
def largest(values: Any, first: Any, n_actions: Any) -> Any:
    """The largest of `n_actions` values from `first`, and the places that have it, as bits."""
    top = values[first]
    best = Index(0)
    for place in range(1, np.int64(n_actions)):
        top = values[first + Index(place)] if values[first + Index(place)] > top else top
    for place in range(np.int64(n_actions)):
        best |= Index(values[first + Index(place)] >= top) << Index(place)
    return top, best


@inlined
def write_q(agent: Agent, state: Any, action: Any, value: float) -> None:
    first = state * agent.n_actions
    if value != agent.q[first + action]:
        agent.q[first + action] = value
        agent.top[state], best = largest(agent.q, first, agent.n_actions)
        if rarely(best != agent.best[state]):
            agent.best[state] = best
            agent.run.stable &= agent.behaviour == TABLE  # under a table, only a switch unsettles the policy


@inlined
def echo(agent: Agent, entry: Any, next_state: int, old: float, target: float, new: float, weight: float) -> None:
    """Note an update to some entry beyond the step's own, for the window to show."""
    if agent.run.echoes < len(agent.echoes):
        note = agent.echoes[agent.run.echoes]
        note.entry = entry
        note.next_state = next_state
        note.weight = weight
        note.old = old
        note.target = target
        note.new = new
    agent.run.echoes += 1
