"""Reading Q(s,a) or V(s) alike, for a rule that has a form on each.

`on_v` is a constant in every rule, so the compiler drops the other branch.
"""

import numpy as np

from engine.algorithms.base.agent import Agent
from engine.native.instructions import Index
from engine.native.jit import inlined


@inlined
def estimate(agent: Agent, on_v: bool, state: Index, action: Index) -> float:
    """V(s) or Q(s,a)."""
    if on_v:
        return agent.values.v(state)
    return agent.values.q(state, action)


@inlined
def visits_to(agent: Agent, on_v: bool, state: Index, action: Index) -> int:
    """How often the agent has acted in the state, or taken the action there."""
    if not on_v:
        return agent.values.visits(state, action)
    visits = 0
    for slot in range(np.int64(agent.values.n_actions)):
        visits += agent.values.visits(state, Index(slot))
    return visits


@inlined
def key_of(agent: Agent, on_v: bool, entry: Index) -> Index:
    """A number that two entries share if they name the same estimate. For V it is the state's first slot."""
    if on_v:
        return Index(entry) - Index(entry) % agent.values.n_actions
    return Index(entry)
