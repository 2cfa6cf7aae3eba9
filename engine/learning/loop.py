"""The one loop, to be read beside the slides. A step, a jump, a rewind, a replay and a comparison all run it.

The comments are the pseudo-code. A step ends by choosing the next action, so that the window can show it. The loop
leaves an episode that it was not asked to finish at the step `pause`, as it does after every single Step.

A position is where things really stand, and the state is what the agent sees of that; only in Cat & Mouse do the two
differ. `note_…` writes down what the window shows. `rarely` and `n_outcomes` are hints to the compiler.
"""

import functools
from collections.abc import Callable
from typing import Any

from engine.algorithms.registry import ALGORITHMS
from engine.core.records import NONE, Index
from engine.learning.agent import TABLE, Agent, Step, is_terminal, specialised
from engine.learning.episodes import Log, begin_episode, end_episode, is_done, note_move, note_update
from engine.learning.policies import choose, switch_table
from engine.learning.variants import RULES, Variant
from engine.native.jit import compiled, rarely


@functools.cache
def loop_for(variant: Variant, start: Any, move: Any, observe: Any) -> Callable[..., None]:
    algorithm, behaviour, soft_max, by_count, n_actions, _, n_outcomes = variant
    learn = RULES[algorithm][0]
    draws_first = ALGORITHMS[algorithm].needs_next_action
    switches = ALGORITHMS[algorithm].off_policy and behaviour == TABLE

    def loop(given: Agent, memory: Any, world: Any, log: Log, last_step: int, last_episode: int, enough: int) -> None:
        agent = specialised(given, n_actions, behaviour, soft_max, by_count)
        run = agent.run
        # For each episode:
        while True:
            # s ← a start;  a ← the policy's action in s
            if run.position == NONE:
                run.position = start(world, run)
            position = run.position
            state = observe(world, run.position)
            if run.action == NONE:
                run.action, run.reason = choose(agent, state, NONE)
            if is_done(run, last_step, last_episode, enough):
                return
            # reduce α, and mark the policy stable
            if run.episode_steps == 0:
                begin_episode(run)
            action = run.action
            reason = run.reason
            steps = run.steps
            gained = run.episode_return
            cut_off = steps + run.max_steps - run.episode_steps
            pause = min(cut_off, last_step)

            # Until it ends:
            while True:
                # take a; observe r and s′
                next_position, reward = move(world, run, position, action, agent.n_actions, Index(n_outcomes))
                next_state = observe(world, next_position)
                steps = steps + 1
                gained = gained + reward
                note_move(agent, log, state, action, next_state, steps, pause)
                terminal = rarely(is_terminal(agent, next_state))
                next_action = Index(0)
                next_reason = 0
                from_table = NONE
                # under SARSA: a′ ← the policy's action in s′
                if draws_first and not terminal:
                    next_action, next_reason = choose(agent, next_state, NONE)
                # off-policy, with a table: if an action beats π(s′), π(s′) ← it
                if switches and not terminal:
                    from_table = switch_table(agent, next_state, steps)
                # Q(s,a) += α [ r + γ ahead − Q(s,a) ]
                step = Step(state, action, reward, next_state, next_action, terminal or steps == cut_off)
                change = learn(agent, memory, step)
                if rarely(terminal or steps == pause):
                    break
                # s ← s′;  a ← a′, which all but SARSA choose only now
                if not draws_first:
                    next_action, next_reason = choose(agent, next_state, from_table)
                position = next_position
                state = next_state
                action = next_action
                reason = next_reason

            note_update(run, log, step, change, position, next_position, reason, terminal, steps, gained)
            if step.ends:
                end_episode(agent, log, terminal)
            else:  # a pause: the same s ← s′ and a ← a′, kept in the record for the next call
                if not draws_first:
                    next_action, next_reason = choose(agent, next_state, from_table)
                run.position = next_position
                run.action = next_action
                run.reason = next_reason

    return compiled(loop, "_".join(map(str, variant)))
