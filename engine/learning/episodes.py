"""The loop's bookkeeping: counters, pauses, the two ends of an episode, and the notes that the window reads.

The loop leaves an episode when it ends, and also at a *pause*: the last step that it was asked for. A pause chooses
the next action, so that the window can show it, and the next call enters the episode again. So the result does not
depend on where the pauses fall.
"""

from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, OwnUpdate, Schedules, Step
from engine.behaviours.base import Action, choose, no_action
from engine.behaviours.table import TablePolicy
from engine.core.layout import (
    CUT_OFF,
    NONE,
    RETURN,
    SCORE,
    STEPS,
    TERMINATED,
    TERMINATIONS,
    TRAIL_LENGTH,
    VANISHED,
)
from engine.core.mdp import Dynamics, Floats
from engine.native.instructions import Index, rarely
from engine.native.jit import inlined, outlined, pasted
from engine.native.rng import threshold
from engine.process.base import Goal


class Episode(NamedTuple):
    """How far the episode under way has got. It stays in the processor's registers until the loop leaves it."""

    position: Index  # where things really stand; a state is what the agent sees of that
    last_position: Index
    terminated: bool
    steps: int  # of the whole run, as is the step after which the loop has to leave it
    total_reward: float
    leave_at: int  # a pause, or the cut-off


@pasted
def with_constants(agent: Agent, goal: Goal, n_actions: int, schedules: Schedules) -> Agent:
    """The agent with this call's goal, and with numbers that the compiler knows in place of some that it would read."""
    values = agent.values.with_n_actions(Index(n_actions) if n_actions else agent.values.n_actions)
    return Agent(agent.run, values, agent.policy, agent.log, schedules, goal.episodes, goal.stable)


@inlined
def start_state_and_action(agent: Agent, world: Dynamics) -> tuple[Index, Action]:
    """Where the next step starts, and its action. Both are drawn unless a pause or the user has left them."""
    run = agent.run
    if run.position == NONE:
        run.position = world.start(run)
    state = agent.values.observe(world.observe(run.position), run.position)
    if run.action == NONE:
        run.action, run.reason = choose_action(agent, state, no_action())
    return state, Action(run.action, run.reason)


@inlined
def is_reached(agent: Agent, goal: Goal) -> bool:
    """Whether the run has got as far as it was asked to, or can go no further."""
    run = agent.run
    return (
        run.steps >= goal.steps or run.episodes >= goal.episodes or run.stable_for >= goal.stable or run.diverged != 0
    )


@inlined
def clear_notes(agent: Agent) -> None:
    """Forget what the last recorded step wrote down."""
    run = agent.run
    run.n_updates = 0
    run.n_path = 0
    run.n_details = 0
    if agent.values.has_weights():
        run.n_weight_updates = 0


@inlined
def enter_episode(agent: Agent, goal: Goal) -> Episode:
    """Begin an episode as the lecture does, or go on with one that was paused."""
    run = agent.run
    steps_left = run.max_steps
    if run.episode_steps == 0:
        if rarely(run.alpha_decay != 1):
            run.alpha = run.alpha * run.alpha_decay if run.alpha > VANISHED else 0.0
        run.stable = True
        run.new_path = True
    else:
        steps_left = max(1, steps_left - run.episode_steps)
    leave_at = min(run.steps + steps_left, goal.steps)
    return Episode(run.position, run.position, False, run.steps, run.episode_return, leave_at)


@inlined
def next_episode(agent: Agent, world: Dynamics, goal: Goal, episode: Episode) -> tuple[Index, Action, Episode]:
    """From a terminal state straight to the next start. It leaves no notes, since nobody will look at this step."""
    _end_episode(agent, episode, True)
    state, action = start_state_and_action(agent, world)
    return state, action, enter_episode(agent, goal)


@inlined
def take_action(
    agent: Agent, world: Dynamics, episode: Episode, state: Index, action: Action
) -> tuple[float, Index, Episode]:
    """The reward, the next state, and the episode one step on."""
    values = agent.values
    position, reward = world.move(agent.run, episode.position, action.slot, values.n_actions)
    next_state = values.observe(world.observe(position), position)
    steps = episode.steps + 1
    if agent.schedules.by_step:
        agent.run.alpha = 1 / steps
    values.count_visit(state, action.slot)
    agent.log.trail[Index(steps) % Index(TRAIL_LENGTH)] = agent.entry(state, action.slot)
    if rarely(steps == episode.leave_at):
        _record_next_q(agent, next_state)
    terminated = rarely(values.is_terminal(next_state))
    total_reward = episode.total_reward + reward
    later = Episode(position, episode.position, terminated, steps, total_reward, episode.leave_at)
    return reward, next_state, later


@inlined
def choose_action(agent: Agent, state: Index, drawn: Action) -> Action:
    """The policy's action, or an exploring one. `drawn` is the table's, if `switch_table` has drawn it already."""
    return choose(agent.policy, agent.values, agent.run, state, drawn)


@inlined
def switch_table(agent: Agent, state: Index, episode: Episode) -> Action:
    """Improve one row of the policy table, and return its action."""
    table: TablePolicy = agent.policy  # type: ignore[assignment]
    return table.switch(agent.values, agent.run, state, episode.steps)


@inlined
def step_of(
    agent: Agent, episode: Episode, state: Index, action: Action, reward: float, next_state: Index, next_action: Action
) -> Step:
    """The step as a rule sees it."""
    is_last = episode.steps == episode.leave_at
    ends = episode.terminated or (is_last and _length(agent, episode) >= agent.run.max_steps)
    return Step(state, action.slot, reward, next_state, next_action.slot, ends, is_last)


@inlined
def is_last_step(episode: Episode) -> bool:
    """Whether the step just taken is the last that was asked for, or the last before the cut-off."""
    return rarely(episode.steps == episode.leave_at)


@inlined
def leave_episode(
    agent: Agent, episode: Episode, step: Step, action: Action, update: OwnUpdate, next_action: Action, chosen: bool
) -> None:
    """Record the last step. Then end the episode, or keep s′ and a′ for the next call. a′ may be `chosen` already."""
    run = agent.run
    terminated = agent.values.is_terminal(step.next_state)  # asked again, which spares the loop two registers
    ends = terminated or _length(agent, episode) >= run.max_steps
    if agent.has_blown_up():  # then the step has moved nothing
        _record_next_q(agent, step.next_state)
    _record_step(agent, episode, step, action, update)
    agent.log.last_step.ending = TERMINATED if terminated else CUT_OFF if ends else 0
    if ends:
        _end_episode(agent, episode, terminated)
        return
    run.episode_steps = _length(agent, episode)
    run.steps = episode.steps
    run.episode_return = episode.total_reward
    if not chosen:
        next_action = choose_action(agent, step.next_state, next_action)
    run.position = episode.position
    run.action, run.reason = next_action


@inlined
def _length(agent: Agent, episode: Episode) -> int:
    """The episode's steps so far. The run's own counts stand where the loop entered it."""
    return agent.run.episode_steps + episode.steps - agent.run.steps


@inlined
def _record_next_q(agent: Agent, next_state: Index) -> None:
    for slot in range(np.int64(agent.values.n_actions)):
        agent.log.next_q[slot] = agent.values.q(next_state, Index(slot))


@inlined
def _record_step(agent: Agent, episode: Episode, step: Step, action: Action, update: OwnUpdate) -> None:
    run = agent.run
    last = agent.log.last_step
    last.position = episode.last_position
    last.next_position = episode.position
    last.state = agent.values.state_of(step.state)
    last.action = step.action
    last.reason = action.reason
    last.reward = step.reward
    last.next_state = agent.values.state_of(step.next_state)
    last.old, last.next_value, last.target, last.alpha, last.new, last.trace, last.next_action, last.table = update
    last.gamma = run.gamma
    last.epsilon = run.epsilon
    last.temperature = run.temperature
    last.episode_steps = _length(agent, episode)
    last.episode_return = episode.total_reward
    last.score = run.score


@inlined
def _end_episode(agent: Agent, episode: Episode, terminated: bool) -> None:
    run = agent.run
    curve = agent.log.curve
    if rarely(run.episodes >> run.curve_shift == len(curve)):
        _merge_buckets(curve)
        run.curve_shift += 1
    bucket = Index(run.episodes >> run.curve_shift)
    curve[bucket, RETURN] += episode.total_reward
    curve[bucket, STEPS] += _length(agent, episode)
    curve[bucket, TERMINATIONS] += terminated
    if run.score:
        curve[bucket, SCORE] += run.score
    run.episodes += 1
    run.stable_for = (run.stable_for + 1) * run.stable
    if agent.schedules.by_episode:
        run.epsilon = 1 / (run.episodes + 1)
        run.explore_below = threshold(run.epsilon)
    elif rarely(run.epsilon_decay != 1):
        run.epsilon = run.epsilon * run.epsilon_decay if run.epsilon > VANISHED else 0.0
        run.explore_below = threshold(run.epsilon)
    run.position = NONE
    run.action = NONE
    run.steps = episode.steps
    run.episode_steps = 0
    run.episode_return = 0.0
    run.score = 0


@outlined
def _merge_buckets(curve: Floats) -> None:
    """Merge the curve's buckets in pairs, which frees its second half."""
    for bucket in range(len(curve)):
        for column in range(curve.shape[1]):
            if 2 * bucket < len(curve):
                curve[bucket, column] = curve[2 * bucket, column] + curve[2 * bucket + 1, column]
            else:
                curve[bucket, column] = 0.0
