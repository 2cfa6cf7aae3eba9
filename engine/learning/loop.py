"""The one loop. A step, a jump, play, a rewind, a replay and a comparison all run it.

It is compiled once for each `Variant`, which fixes everything that a step would otherwise have to test.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from engine.algorithms import ALGORITHMS
from engine.jit import compiled, rarely
from engine.learning import double, dyna, monte_carlo, rules, sweeping, traces
from engine.learning.agent import TABLE, Agent, Step, entry_of, is_terminal
from engine.learning.episodes import Log, begin_episode, end_episode, note_fan, note_move, note_update
from engine.learning.memory import Memory, NoMemory
from engine.learning.policies import choose, switch_table
from engine.records import NONE, Index

RULES: dict[str, tuple[Callable[..., Any], type[Memory]]] = {
    "q-learning": (rules.q_learning, NoMemory),
    "sarsa": (rules.sarsa, NoMemory),
    "expected-sarsa": (rules.expected_sarsa, NoMemory),
    "double-q": (double.double_q, double.TwoTables),
    "sarsa-lambda": (traces.sarsa_lambda, traces.Traces),
    "q-lambda": (traces.q_lambda, traces.Traces),
    "monte-carlo": (monte_carlo.monte_carlo, monte_carlo.FirstVisits),
    "dyna-q": (dyna.dyna_q, dyna.Model),
    "prioritized-sweeping": (sweeping.prioritized_sweeping, sweeping.Sweeper),
    "td0": (rules.td0, NoMemory),
    "monte-carlo-v": (monte_carlo.monte_carlo_v, monte_carlo.FirstVisits),
}


class Variant(NamedTuple):
    algorithm: str
    behaviour: int
    soft_max: bool
    by_count: bool
    width: int  # slots in a state; 0 to read it at run time
    world: str
    spread: int


@functools.cache
def loop_for(variant: Variant, start: Any, move: Any, observe: Any) -> Callable[..., None]:
    algorithm, behaviour, soft_max, by_count, width, _, spread = variant
    learn = RULES[algorithm][0]
    draws_first = ALGORITHMS[algorithm].needs_next_action
    switches = ALGORITHMS[algorithm].off_policy and behaviour == TABLE

    def loop(given: Agent, memory: Any, world: Any, log: Log, last_step: int, last_episode: int, stable: int) -> None:
        """Run until that step, that episode, or that many stable episodes in a row."""
        fixed = (Index(width) if width else given.width, behaviour, soft_max, by_count)
        agent = Agent(*(given[:-4] + fixed))
        run = agent.run
        while True:  # for each episode, or the part of one that is asked for
            if run.position == NONE:
                run.position = start(world, run)
            position, state = run.position, observe(world, run.position)
            if run.action == NONE:
                run.action, run.reason = choose(agent, state, NONE)
            if run.steps >= last_step or run.episodes >= last_episode or run.stable_for >= stable or run.diverged:
                return
            if run.episode_steps == 0:
                begin_episode(run)
            action, reason, steps, gained = run.action, run.reason, run.steps, run.episode_return
            cut_off = steps + run.max_steps - run.episode_steps
            pause = min(cut_off, last_step)

            while True:  # for each step
                next_position, reward = move(world, run, position, action, agent.width, Index(spread))
                next_state = observe(world, next_position)
                steps, gained = steps + 1, gained + reward
                note_move(agent, log, entry_of(agent, state, action), steps)
                terminal = rarely(is_terminal(agent, next_state))
                if rarely(steps == pause):
                    note_fan(agent, log, next_state)

                next_action, next_reason, from_table = Index(0), 0, NONE
                if draws_first and not terminal:
                    next_action, next_reason = choose(agent, next_state, NONE)
                if switches and not terminal:
                    from_table = switch_table(agent, next_state, steps)
                step = Step(state, action, reward, next_state, next_action, terminal or steps == cut_off)
                change = learn(agent, memory, step)
                if rarely(terminal or steps == pause):
                    break
                if not draws_first:
                    next_action, next_reason = choose(agent, next_state, from_table)
                position, state, action, reason = next_position, next_state, next_action, next_reason

            run.episode_steps, run.steps, run.episode_return = run.episode_steps + steps - run.steps, steps, gained
            note_update(run, log, step, change, position, next_position, reason, terminal)
            if step.ends:
                end_episode(agent, log, terminal)
            else:
                if not draws_first:
                    next_action, next_reason = choose(agent, next_state, from_table)
                run.position, run.action, run.reason = next_position, next_action, next_reason

    return compiled(loop, "_".join(map(str, variant)))
