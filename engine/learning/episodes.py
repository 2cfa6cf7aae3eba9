"""The loop's bookkeeping: the two ends of an episode, and the notes that the window reads."""

from typing import Any, NamedTuple

import numpy as np

from engine.core.records import CUT_OFF, NONE, RETURN, SCORE, STEPS, TERMINATED, TERMINATIONS, TRAIL, Index
from engine.learning.agent import SOFTMAX, Agent, Change, Step, entry_of, q_of
from engine.native.jit import inlined, rarely
from engine.native.rng import threshold

VANISHED = 1e-100  # a decayed rate below this is 0; left alone it would reach numbers that processors are slow with


class Log(NamedTuple):
    last: Any  # a LAST record
    fan: Any  # Q(s′,·) before the last update
    trail: Any  # the last entries, in a ring by step
    curve: Any  # [bucket, column]: sums over the bucket's episodes


@inlined
def is_done(run: Any, last_step: int, last_episode: int, enough: int) -> bool:
    """Whether the run has reached that step, that episode, or enough stable episodes in a row."""
    return run.steps >= last_step or run.episodes >= last_episode or run.stable_for >= enough or run.diverged != 0


@inlined
def begin_episode(run: Any) -> None:
    """As the lecture has it: reduce α, and mark the policy stable."""
    run.alpha = run.alpha * run.alpha_decay if run.alpha > VANISHED else 0.0
    run.stable = run.fresh = True


@inlined
def end_episode(agent: Agent, log: Log, terminal: bool) -> None:
    run = agent.run
    curve = log.curve
    if rarely(run.episodes >> run.curve_shift == len(curve)):
        halve(curve)
        run.curve_shift += 1
    bucket = Index(run.episodes >> run.curve_shift)
    curve[bucket, RETURN] += run.episode_return
    curve[bucket, STEPS] += run.episode_steps
    curve[bucket, TERMINATIONS] += terminal
    curve[bucket, SCORE] += run.score
    run.episodes += 1
    run.stable_for = (run.stable_for + 1) * run.stable
    if rarely(run.epsilon_decay != 1) and agent.behaviour != SOFTMAX:
        run.epsilon = run.epsilon * run.epsilon_decay if run.epsilon > VANISHED else 0.0
        run.explore_below = threshold(run.epsilon)
    run.position = run.action = NONE
    run.episode_steps = 0
    run.episode_return = 0.0
    run.score = 0


@inlined
def halve(curve: Any) -> None:
    """Merge the curve's buckets in pairs, which frees its second half."""
    for bucket in range(len(curve)):
        for column in range(curve.shape[1]):
            merged = 2 * bucket < len(curve)
            curve[bucket, column] = curve[2 * bucket, column] + curve[2 * bucket + 1, column] if merged else 0.0


@inlined
def note_move(agent: Agent, log: Log, state: Any, action: Any, next_state: Any, step: int, pause: int) -> None:
    """Only the step before a pause is ever looked at, so only its fan is kept."""
    entry = entry_of(agent, state, action)
    agent.visits[entry] += 1
    log.trail[Index(step) % Index(TRAIL)] = entry
    if rarely(step == pause):
        for slot in range(np.int64(agent.n_actions)):
            log.fan[slot] = q_of(agent, next_state, slot)


@inlined
def note_update(
    run: Any,
    log: Log,
    step: Step,
    change: Change,
    position: Any,
    next_position: Any,
    reason: int,
    terminal: bool,
    steps: int,
    gained: float,
) -> None:
    last = log.last
    run.episode_steps = run.episode_steps + steps - run.steps
    run.steps = steps
    run.episode_return = gained
    last.state, last.action, last.reward, last.next_state, last.next_action, _ = step
    last.old, last.ahead, last.target, last.alpha, last.new = change
    last.position = position
    last.next_position = next_position
    last.reason = reason
    last.gamma = run.gamma
    last.epsilon = run.epsilon
    last.temperature = run.temperature
    last.episode_steps = run.episode_steps
    last.episode_return = run.episode_return
    last.score = run.score
    last.ended = TERMINATED if terminal else CUT_OFF if step.ends else 0
