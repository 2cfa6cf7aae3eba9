"""The one loop, to be read beside the slides. A step, a jump, a rewind, a replay and a comparison all run it.

`learn` is the algorithm's rule, from its file in `engine/algorithms`. The bookkeeping is in `episodes.py`.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

from engine.algorithms.base.agent import Agent, Schedules
from engine.algorithms.base.algorithm import Rule
from engine.algorithms.base.memory import Memory
from engine.behaviours.base import no_action
from engine.core.mdp import Dynamics
from engine.learning.episodes import (
    choose_action,
    clear_notes,
    enter_episode,
    is_last_step,
    is_reached,
    leave_episode,
    next_episode,
    start_state_and_action,
    step_of,
    switch_table,
    take_action,
    with_constants,
)
from engine.native.instructions import rarely
from engine.native.jit import compiled
from engine.process.base import Goal

Loop = Callable[[Agent, Memory, Dynamics, Goal], None]


class LoopOptions(NamedTuple):
    """The compile-time options of the loop."""

    needs_next_action: bool
    switches_table: bool
    schedules: Schedules
    n_actions: int  # 0 to read it at run time


@functools.cache
def loop_for(learn: Rule, options: LoopOptions) -> Loop:
    """The loop for one rule. numba compiles it once more for each kind of values, policy and world that it is given."""
    needs_next_action, switches_table, schedules, n_actions = options

    def loop(learner: Agent, memory: Memory, world: Dynamics, goal: Goal) -> None:
        agent = with_constants(learner, goal, n_actions, schedules)

        # For each episode:
        while True:
            # s ← a start state;  a ← the policy's action in s
            state, action = start_state_and_action(agent, world)
            if is_reached(agent, goal):
                return
            clear_notes(agent)
            # Reduce α, and mark the policy stable.
            episode = enter_episode(agent, goal)

            # For each step of the episode:
            while True:
                # Take a; observe r and s′.
                reward, next_state, episode = take_action(agent, world, episode, state, action)

                # SARSA: a′ ← the policy's action in s′
                next_action = no_action()
                if needs_next_action and not episode.terminated:
                    next_action = choose_action(agent, next_state, next_action)

                # Q-learning with a policy table: if an action beats π(s′), π(s′) ← that action
                if switches_table and not episode.terminated:
                    next_action = switch_table(agent, next_state, episode)

                # Q(s,a) ← Q(s,a) + α · [ r + γ · next value − Q(s,a) ]
                step = step_of(agent, episode, state, action, reward, next_state, next_action)
                update = learn(agent, memory, step)

                # Until s′ is terminal, or the user has asked for no more steps.
                if is_last_step(episode) or agent.has_blown_up():
                    break
                if rarely(episode.terminated):
                    if rarely(agent.may_return()):
                        break
                    # Nobody will look at this step, so go straight on to the next episode.
                    state, action, episode = next_episode(agent, world, goal, episode)
                    continue

                # s ← s′;  a ← a′, which all but SARSA choose only now
                if not needs_next_action:
                    next_action = choose_action(agent, next_state, next_action)
                state = next_state
                action = next_action

            leave_episode(agent, episode, step, action, update, next_action, needs_next_action)

    return compiled(loop, variant=f"{learn.__name__} {options}")
