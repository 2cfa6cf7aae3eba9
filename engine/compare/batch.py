"""A comparison under batch updating: after each episode, all the episodes so far are repeated until V settles."""

import functools
from collections.abc import Callable

import numpy as np

from engine.algorithms.base.agent import Agent
from engine.algorithms.base.memory import Memory
from engine.compare.experiment import Experiment
from engine.compare.results import Measure
from engine.compare.runner import PREPARING, RETURN, STEPS, Bytes
from engine.core.layout import FOREVER, TERMINATED
from engine.core.mdp import Dynamics, Floats, Ints
from engine.i18n import N_, count, tr
from engine.learning.batch import Targets, held_still, values_by_episode
from engine.learning.learner import Learner
from engine.learning.loop import Loop
from engine.learning.state import LogSize
from engine.native.jit import compiled
from engine.process.base import Goal
from engine.settings import Settings

MAX_STEPS = 100_000  # of one seed
_EPISODE, _STATE, _NEXT_STATE = range(3)


class BatchRunner(Learner):
    """One thread's learner in such a comparison."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._places = np.zeros((MAX_STEPS, 3), np.int64)
        with PREPARING:
            log_size = LogSize(buckets=2, updates=MAX_STEPS, path=0)
            super().__init__(experiment.world, held_still(experiment.setups[0]), log_size)

    def run_seeds(self, setup: int, seeds: range, stop: Bytes, begun: Bytes) -> tuple[Floats, str]:
        """As `Runner.run_seeds`."""
        experiment = self.experiment
        world = self.world
        still = held_still(experiment.setups[setup])
        truth = experiment.truth_of(setup)
        acts = world.available.any(axis=1)
        measures = np.zeros((len(seeds), experiment.episodes + 2, experiment.n_measures))
        for seed, own in zip(seeds, measures, strict=True):
            if stop[0]:
                break
            settings = still.changed({"seed": still.seed + seed})
            rewards = self._targets(settings.changed({"initial_q": 0}), own)
            begun[0] = 1
            if self.episodes < experiment.episodes:
                message = N_("A batch needs episodes that end in a terminal state, within {steps} steps in all.")
                return measures, tr(message, steps=count(MAX_STEPS))
            if len(truth):
                discounts = self._targets(settings.changed({"initial_q": 1}), own) - rewards
                episodes, states, next_states = self._places[: len(rewards)].T
                self.restart(world, settings)
                start = np.append(self.values.sample(None, 0).values, 0.0)
                values = values_by_episode(Targets(states, rewards, discounts, next_states), episodes, start)
                errors = (values[:, :-1] - truth)[:, acts]
                own[: experiment.episodes, Measure.ERROR] = np.sqrt(np.mean(errors**2, axis=1))
        return measures, ""

    def _targets(self, settings: Settings, measures: Floats) -> Floats:
        """The target of each update of one seed. The policy is a table, so the steps do not depend on V."""
        with PREPARING:
            self.restart(self.world, settings)
            collect = _collector_for(self.loop, self.algorithm.delays_updates)
        targets = np.zeros(MAX_STEPS)
        found = collect(self.agent, self.memory, self.dynamics, self._places, targets, measures)
        return targets[:found]


@functools.cache
def _collector_for(loop: Loop, delays_updates: bool) -> Callable[..., int]:
    def collect(agent: Agent, memory: Memory, world: Dynamics, places: Ints, targets: Floats, measures: Floats) -> int:
        """Take one step at a time, and write down each update. Returns how many there were."""
        run = agent.run
        last = agent.log.last_step
        found = 0
        while run.episodes < len(measures) - 2 and run.steps < len(targets):
            episode = run.episodes
            loop(agent, memory, world, Goal(run.steps + 1, FOREVER, FOREVER))
            if run.episodes > episode and last.ending != TERMINATED:
                run.episodes = episode
                break
            for index in range(run.n_updates if delays_updates else 1):
                places[found, _EPISODE] = episode
                places[found, _STATE] = last.state
                places[found, _NEXT_STATE] = last.next_state
                targets[found] = last.target
                if delays_updates:
                    places[found, _STATE] = agent.state_and_action(agent.log.updates[index].entry)[0]
                    targets[found] = agent.log.updates[index].target
                found += 1
            measures[episode, RETURN] = last.episode_return
            measures[episode, STEPS] = last.episode_steps
        return found

    return compiled(collect, loop.__qualname__)
