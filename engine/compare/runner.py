"""A learner that runs one seed after another without coming back to Python.

A seed on a small world takes less time than Python needs to restart a learner, and Python holds the GIL meanwhile.
So the restart is done once, and compiled code copies its result back before each seed.
"""

import functools
import math
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.algorithms.base.agent import Agent
from engine.compare.experiment import Experiment
from engine.compare.results import ALL, FIRST, GAPS, LATE, SQUARES, Measure, late_episodes
from engine.compare.true_figures import TrueFigures, true_figures
from engine.core.layout import FOREVER, NONE
from engine.core.mdp import Dynamics, Floats
from engine.i18n import N_, count, tr
from engine.learning.episodes import start_state_and_action
from engine.learning.learner import Learner
from engine.learning.loop import Loop
from engine.learning.state import LogSize
from engine.native import IS_COMPILED
from engine.native.instructions import Index
from engine.native.jit import compiled, inlined
from engine.native.rng import seeded
from engine.process.base import Goal

RETURN = int(Measure.RETURN)
STEPS = int(Measure.STEPS)
ERROR = int(Measure.ERROR)
OPTIMAL = int(Measure.OPTIMAL)
REGRET = int(Measure.REGRET)
Bytes = NDArray[np.uint8]
PREPARING = threading.Lock()  # two threads that ask for a new loop at once would each compile their own


class Runner(Learner):
    """One thread's learner in a comparison."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        with PREPARING:
            super().__init__(experiment.world, experiment.setups[0], LogSize(buckets=2, updates=0, path=0, weights=0))

    def run_seeds(self, setup: int, seeds: range, stop: Bytes, begun: Bytes) -> tuple[Floats, str]:
        """The seeds' measures by [seed, episode | ALL | LATE, measure], and the problem that ended them, if any.

        Another thread may set `stop[0]`, after which the result means nothing. `begun[0]` is set once the
        loop has been compiled and runs.
        """
        experiment = self.experiment
        settings = self.experiment.setups[setup]
        with PREPARING:
            self.restart(self.world, settings)
            run_batch = _batch_for(self.loop)
        changing = _arrays((self.run_array, self.values.changing(), self.agent.policy, self.log, self.memory))
        arrays = tuple(array.reshape(-1).view(np.uint8) for array in changing)
        rng_states = np.array([seeded(settings.seed + seed) for seed in seeds], np.uint64)
        measures = np.zeros((len(seeds), experiment.episodes + 2, experiment.n_measures))
        stride = 64  # steps between two looks at `stop`
        if IS_COMPILED and self.algorithm.updates_per_step(settings.options) == 1:
            stride = 4096
        truth = true_figures(experiment, setup, range(settings.seed + seeds.start, settings.seed + seeds.stop))
        dynamics: Any = self.dynamics
        rewards = np.empty(truth.rewards.shape[1])
        if len(rewards):  # each thread fills in its own
            dynamics = dynamics._replace(rewards=rewards)
        done = run_batch(
            self.agent,
            self.memory,
            dynamics,
            rewards,
            arrays,
            np.concatenate(arrays),
            rng_states,
            truth,
            min(experiment.longest_episode, FOREVER),
            stride,
            stop,
            begun,
            measures,
        )
        if done < len(seeds):
            return measures, self._problem(settings.seed + seeds[done])
        return measures, ""

    def _problem(self, seed: int) -> str:
        if self.run["diverged"]:
            return tr("With seed {seed}: {problem}", seed=seed, problem=self.stop_message)
        message = N_("With seed {seed}, episode {episode} had not ended after {steps} steps.")
        return tr(message, seed=seed, episode=count(self.episodes + 1), steps=count(self.experiment.longest_episode))


def _arrays(parts: tuple[object, ...]) -> Iterator[NDArray[np.generic]]:
    for part in parts:
        if isinstance(part, tuple):
            yield from _arrays(part)
        elif isinstance(part, np.ndarray):
            yield part


@functools.cache
def _batch_for(loop: Loop) -> Callable[..., int]:
    def batch(
        agent: Agent,
        memory: Any,
        world: Dynamics,
        rewards: Floats,
        arrays: tuple[Bytes, ...],
        at_start: Bytes,
        rng_states: NDArray[np.uint64],
        truth: TrueFigures,
        longest: int,
        stride: int,
        stop: Bytes,
        begun: Bytes,
        measures: Floats,
    ) -> int:
        """Returns how many seeds it finished."""
        run = agent.run
        begun[0] = 1
        for seed in range(len(rng_states)):
            restore(arrays, at_start)
            agent.values.draw_weights(rng_states[seed])
            run.rng_state = rng_states[seed]
            run.position = NONE
            run.action = NONE
            for entry in range(len(rewards)):
                rewards[entry] = truth.rewards[seed, entry]
            true_values = truth.values[min(seed, len(truth.values) - 1)]
            gaps = truth.action_gaps[min(seed, len(truth.action_gaps) - 1)]
            start_state_and_action(agent, world)
            for episode in range(measures.shape[1] - 2):
                if measures.shape[2] > OPTIMAL:
                    measures[seed, episode, OPTIMAL] = gaps[first_entry(agent, world)] == 0
                while run.episodes == episode:
                    pause = run.steps + min(stride, longest - run.episode_steps)
                    if stop[0] or run.diverged or pause <= run.steps:
                        return seed
                    loop(agent, memory, world, Goal(pause, episode + 1, FOREVER))
                measures[seed, episode, RETURN] = agent.log.last_step.episode_return
                measures[seed, episode, STEPS] = agent.log.last_step.episode_steps
                measures[seed, episode, ERROR] = rms_error(agent, true_values) if len(true_values) else 0.0
                if measures.shape[2] > REGRET:
                    measures[seed, episode, REGRET] = regret(agent, gaps)
        return len(rng_states)

    return compiled(batch, loop.__qualname__)


@inlined
def restore(arrays: tuple[Bytes, ...], at_start: Bytes) -> None:
    """Copy the bytes that the arrays had at the start back into them."""
    offset = 0
    for index in range(len(arrays)):
        array = arrays[index]
        source = at_start[offset:]
        for place in range(len(array)):
            array[place] = source[place]
        offset += len(array)


@inlined
def first_entry(agent: Agent, world: Dynamics) -> Index:
    """The state and the action with which the next step starts."""
    return world.observe(agent.run.position) * agent.values.n_actions + agent.run.action


@inlined
def rms_error(agent: Agent, truth: Floats) -> float:
    """The RMS error of V, over the states that are not terminal."""
    total = 0.0
    states = 0
    for state in range(len(truth)):
        observation = agent.values.observation_of(Index(state))
        if not agent.values.is_terminal(observation):
            total += (agent.values.v(observation) - truth[state]) ** 2
            states += 1
    return math.sqrt(total / states)


@inlined
def regret(agent: Agent, gaps: Floats) -> float:
    """The sum of V*(s) − Q*(s,a) over all the steps so far."""
    total = 0.0
    n_actions = np.int64(agent.values.n_actions)
    for state in range(len(gaps) // n_actions):
        observation = agent.values.observation_of(Index(state))
        for action in range(n_actions):
            total += gaps[state * n_actions + action] * agent.values.visits(observation, Index(action))
    return total


def add_up(sums: Floats, seeds: int, measures: Floats) -> None:
    """Add a batch to the sums of the `seeds` before it. Seed by seed, so that where batches were cut cannot show."""
    _add_up(sums, seeds, measures, late_episodes(measures.shape[1] - 2))


@compiled
def _add_up(sums: Floats, seeds: int, measures: Floats, late: int) -> None:
    episodes = measures.shape[1] - 2
    first = sums[FIRST].reshape(-1)
    gaps = sums[GAPS].reshape(-1)
    squares = sums[SQUARES].reshape(-1)
    for seed in range(len(measures)):
        for measure in range(measures.shape[2]):
            whole = 0.0
            for episode in range(episodes):
                whole += measures[seed, episode, measure]
            end = 0.0
            for episode in range(episodes - late, episodes):
                end += measures[seed, episode, measure]
            measures[seed, ALL, measure] = whole / episodes
            measures[seed, LATE, measure] = end / late
        figures = measures[seed].reshape(-1)
        if seeds + seed == 0:
            for place in range(len(figures)):
                first[place] = figures[place]
        for place in range(len(figures)):
            gap = figures[place] - first[place]
            gaps[place] += gap
            squares[place] += gap * gap
