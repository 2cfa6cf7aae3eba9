"""The one-step rules, to be read beside the slides. They differ only in what they look ahead to.

    Q(s,a) ← Q(s,a) + α · [ r + γ · ahead − Q(s,a) ]

A terminal state's values are 0, which is what drops the γ term at the end of an episode.
"""

from typing import Any

import numpy as np

from engine.learning.agent import Agent, Change, Step, entry_of, max_q, q_of, rate, v_of, write_q, write_v
from engine.learning.policies import expected_q, soft_max_q
from engine.native.jit import inlined


@inlined
def toward(old: float, alpha: float, reward: float, gamma: float, ahead: float) -> Change:
    target = reward + gamma * ahead
    return Change(old, ahead, target, alpha, old + alpha * (target - old))


@inlined
def update_q(agent: Agent, step: Step, ahead: float) -> Change:
    alpha = rate(agent, entry_of(agent, step.state, step.action))
    change = toward(q_of(agent, step.state, step.action), alpha, step.reward, agent.run.gamma, ahead)
    write_q(agent, step.state, step.action, change.new)
    return change


@inlined
def q_learning(agent: Agent, memory: Any, step: Step) -> Change:
    """ahead = max Q(s′,·), hard or soft"""
    ahead = soft_max_q(agent, step.next_state) if agent.soft_max else max_q(agent, step.next_state)
    return update_q(agent, step, ahead)


@inlined
def sarsa(agent: Agent, memory: Any, step: Step) -> Change:
    """ahead = Q(s′,a′), where a′ is the action that will really be taken"""
    return update_q(agent, step, q_of(agent, step.next_state, step.next_action))


@inlined
def expected_sarsa(agent: Agent, memory: Any, step: Step) -> Change:
    """ahead = Σ π(a′|s′) · Q(s′,a′)"""
    return update_q(agent, step, expected_q(agent, step.next_state))


@inlined
def td0(agent: Agent, memory: Any, step: Step) -> Change:
    """V(s) ← V(s) + α · [ r + γ · V(s′) − V(s) ]"""
    alpha = agent.run.alpha
    if agent.by_count:
        visits = 0
        for action in range(np.int64(agent.n_actions)):
            visits += agent.visits[entry_of(agent, step.state, action)]
        alpha = 1 / visits
    change = toward(v_of(agent, step.state), alpha, step.reward, agent.run.gamma, v_of(agent, step.next_state))
    write_v(agent, step.state, change.new)
    return change
