"""How the agent picks an action: ε-greedy, softmax, or the lecture's policy table.

A set of actions is a number's bits, and `rarely` only tells the compiler which branch to make fast.
"""

import math
from typing import Any

import numpy as np

from engine.core.records import NONE, UNIFORM, Index, Reason
from engine.learning.agent import EPSILON_GREEDY, SOFTMAX, Agent, are_several, is_best, max_q, mixture_at, q_of
from engine.native.jit import count_bits, inlined, lowest_bit, rarely
from engine.native.rng import below, draw, pick, split, weighted

BEST, TIE, EXPLORED, FROM_TABLE, FROM_SOFTMAX, MANUAL = map(int, Reason)


@inlined
def choose(agent: Agent, state: Any, from_table: Any) -> Any:
    """An action and the reason for it. `from_table` is the table's action if it has been drawn already."""
    for_exploring, for_action = split(draw(agent.run))
    if rarely(for_exploring < agent.run.explore_below):  # with chance ε
        # To force an a′, the learner makes this step explore, which spares all other steps the test.
        if rarely(agent.run.forced != NONE) and agent.available[state] >> agent.run.forced & 1:
            return agent.run.forced, MANUAL
        return any_action(agent, state, for_action), EXPLORED
    if agent.behaviour == EPSILON_GREEDY:
        best = Index(agent.best[state])
        if rarely(are_several(best)):
            return pick(best, for_action), TIE
        return lowest_bit(best), BEST
    if agent.behaviour == SOFTMAX:
        return weighted(agent.weights, Index(0), agent.n_actions, weigh(agent, state), for_action), FROM_SOFTMAX
    return table_action(agent, state) if from_table == NONE else from_table, FROM_TABLE


@inlined
def any_action(agent: Agent, state: Any, half: Any) -> Any:
    if rarely(count_bits(Index(agent.available[state])) != agent.n_actions):
        return pick(agent.available[state], half)
    return below(agent.n_actions, half)


@inlined
def table_action(agent: Agent, state: Any) -> Any:
    choice = agent.table[state]
    if not rarely(choice < 0):
        return Index(choice)
    half = split(draw(agent.run))[0]
    if choice == UNIFORM:
        return any_action(agent, state, half)
    return weighted(agent.mixtures, mixture_at(agent, state), agent.n_actions, 1.0, half)


@inlined
def switch_table(agent: Agent, state: Any, steps: int) -> Any:
    """If some action beats the table's, the table takes it for good. A tie changes nothing."""
    action = table_action(agent, state)
    if rarely(not is_best(agent, state, action)):
        run = agent.run
        best = lowest_bit(Index(agent.best[state]))
        run.switch_step = steps
        run.switch_state = state
        run.switch_from = action
        run.switch_to = best
        agent.table[state] = best
        run.stable = False
        return best
    return action


@inlined
def weigh(agent: Agent, state: Any) -> float:
    """Give each action the weight exp(Q / temperature), scaled so that the best has 1. Returns their sum."""
    total = 0.0
    coldness = 1 / agent.run.temperature if agent.run.temperature > 1e-300 else math.inf
    for action in range(np.int64(agent.n_actions)):
        gap = q_of(agent, state, action) - max_q(agent, state)
        agent.weights[action] = 1.0 if gap == 0 else math.exp(gap * coldness)
        total += agent.weights[action]
    return total


@inlined
def mean_q(agent: Agent, state: Any, weights: Any, first: Any) -> float:
    """Σ weight · Q(state, ·), in which an action of weight 0 plays no part."""
    total = 0.0
    for action in range(np.int64(agent.n_actions)):
        weight = weights[first + Index(action)]
        total += weight * q_of(agent, state, action) if weight > 0 else 0.0
    return total


@inlined
def soft_max_q(agent: Agent, state: Any) -> float:
    total = weigh(agent, state)
    return mean_q(agent, state, agent.weights, Index(0)) / total


@inlined
def average_q(agent: Agent, state: Any) -> float:
    """Over the available actions. Mostly they all are, and then the divisor is known when the loop is compiled."""
    total = 0.0
    actions = count_bits(Index(agent.available[state]))
    if rarely(actions != agent.n_actions):
        for action in range(np.int64(agent.n_actions)):
            value = q_of(agent, state, action)
            total += value if value > -math.inf else 0.0
        return total / max(int(actions), 1)
    for action in range(np.int64(agent.n_actions)):
        total += q_of(agent, state, action)
    return total / int(agent.n_actions)


@inlined
def expected_q(agent: Agent, state: Any) -> float:
    """Σ π(a|s) · Q(s,a), where π is the behaviour with its exploring."""
    if agent.behaviour == SOFTMAX:
        return soft_max_q(agent, state)
    average = average_q(agent, state)
    if agent.behaviour == EPSILON_GREEDY:
        intended = max_q(agent, state)
    elif agent.table[state] >= 0:
        intended = q_of(agent, state, agent.table[state])
    elif agent.table[state] == UNIFORM:
        intended = average
    else:
        intended = mean_q(agent, state, agent.mixtures, mixture_at(agent, state))
    return intended + agent.run.epsilon * (average - intended)
