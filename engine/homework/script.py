"""Feeding given steps to the one loop, one call for each, and copying out what it writes down.

A long table runs this compiled, since a call from Python costs far more than the step does.
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.algorithms.base.agent import Agent
from engine.algorithms.base.memory import Memory
from engine.core.layout import DETAIL, FOREVER, LAST_STEP, NONE, PATH, RUN, UPDATE, WEIGHT_UPDATE
from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.records import Reason
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.learner import Learner
from engine.learning.loop import Loop
from engine.learning.state import NO_CUT_OFF
from engine.native.jit import compiled
from engine.native.rng import CERTAIN, threshold
from engine.process.base import Goal
from engine.tables.steps import Experience
from engine.worlds.tabular import PaddedOutcomes

_NOT_GIVEN = -1
_MANUAL = int(Reason.MANUAL)
_SPARE_ROOM = 20_000  # updates in a log, beyond those that one step may need


class Script(NamedTuple):
    """Given steps as arrays, with an item for each step."""

    states: Ints
    actions: Ints
    rewards: Floats
    next_states: Ints
    next_actions: Ints
    alphas: Floats  # negative where the settings decide
    breaks_off: Bools
    max_steps: int  # of an episode that does not break off
    until_stable: int
    explores: bool

    @classmethod
    def of(cls, steps: Sequence[Experience], world: World, learner: Learner) -> "Script":
        """The steps for this learner. Every index is checked here, before compiled code can meet it."""
        settings = learner.settings
        next_actions = np.full(len(steps), _NOT_GIVEN)
        if settings.rule.needs_next_action:
            next_actions[:] = [_NOT_GIVEN if step.next_action is None else step.next_action for step in steps]
        breaks_off = np.array([not step.goes_on for step in steps])
        # The last row leaves its episode unfinished, but Monte Carlo would then learn nothing from that episode.
        breaks_off[-1] &= learner.algorithm.waits_for_episode_end
        script = cls(
            states=np.array([step.state for step in steps], np.int64),
            actions=np.array([step.action for step in steps], np.int64),
            rewards=np.array([step.reward for step in steps], np.float64),
            next_states=np.array([step.next_state for step in steps], np.int64),
            next_actions=next_actions,
            alphas=np.array([_NOT_GIVEN if step.alpha is None else step.alpha for step in steps], np.float64),
            breaks_off=breaks_off,
            max_steps=world.max_steps or NO_CUT_OFF,
            until_stable=settings.until_stable or FOREVER,
            explores=settings.uses("epsilon"),
        )
        if not world.available[script.states, script.actions].all() or next_actions.max() >= world.n_actions:
            raise InputError(tr("There is no such action."))
        return script


class StepLog(NamedTuple):
    """What the loop wrote down in some steps that follow one another."""

    runs: NDArray[np.void]  # a RUN record for each step
    last_steps: NDArray[np.void]
    next_q: Floats  # [step, slot]
    updates: NDArray[np.void]  # of all the steps, joined
    first_update: Ints  # by step, and one more for the end
    path: NDArray[np.void]
    first_path_step: Ints
    details: NDArray[np.void]
    first_detail: Ints
    weight_updates: NDArray[np.void]
    first_weight_update: Ints

    @classmethod
    def empty(cls, learner: Learner, n_steps: int) -> "StepLog":
        """Room for at most so many steps of this learner."""
        return cls(
            runs=np.zeros(n_steps, RUN),
            last_steps=np.zeros(n_steps, LAST_STEP),
            next_q=np.zeros((n_steps, learner.world.n_actions)),
            updates=np.zeros(len(learner.log.updates) + _SPARE_ROOM, UPDATE),
            first_update=np.zeros(n_steps + 1, np.int64),
            path=np.zeros(len(learner.log.path) + _SPARE_ROOM, PATH),
            first_path_step=np.zeros(n_steps + 1, np.int64),
            details=np.zeros(len(learner.log.details) + _SPARE_ROOM, DETAIL),
            first_detail=np.zeros(n_steps + 1, np.int64),
            weight_updates=np.zeros(len(learner.log.weight_updates) + _SPARE_ROOM, WEIGHT_UPDATE),
            first_weight_update=np.zeros(n_steps + 1, np.int64),
        )

    def head(self, n_steps: int) -> "StepLog":
        """A copy of the first steps."""
        return StepLog(
            runs=self.runs[:n_steps].copy(),
            last_steps=self.last_steps[:n_steps].copy(),
            next_q=self.next_q[:n_steps].copy(),
            updates=self.updates[: self.first_update[n_steps]].copy(),
            first_update=self.first_update[: n_steps + 1].copy(),
            path=self.path[: self.first_path_step[n_steps]].copy(),
            first_path_step=self.first_path_step[: n_steps + 1].copy(),
            details=self.details[: self.first_detail[n_steps]].copy(),
            first_detail=self.first_detail[: n_steps + 1].copy(),
            weight_updates=self.weight_updates[: self.first_weight_update[n_steps]].copy(),
            first_weight_update=self.first_weight_update[: n_steps + 1].copy(),
        )


Feeder = Callable[[Agent, Memory, PaddedOutcomes, Script, StepLog], int]


@functools.cache
def feeder_for(loop: Loop, is_compiled: bool) -> Feeder:
    """A function that takes the script's next steps until its log is full, and returns how many it took."""

    def feed(agent: Agent, memory: Memory, world: PaddedOutcomes, script: Script, log: StepLog) -> int:
        run = agent.run
        taken = 0
        while taken < len(log.runs) and run["steps"] < len(script.states):
            n_updates = log.first_update[taken]
            n_path = log.first_path_step[taken]
            if n_updates + len(agent.log.updates) > len(log.updates) or n_path + len(agent.log.path) > len(log.path):
                break
            n_details = log.first_detail[taken]
            if n_details + len(agent.log.details) > len(log.details):
                break
            n_weights = log.first_weight_update[taken]
            if n_weights + len(agent.log.weight_updates) > len(log.weight_updates):
                break
            if run["stable_for"] >= script.until_stable or run["diverged"]:
                break

            # The world will do as this row says.
            index = run["steps"]
            entry = script.states[index] * len(agent.log.next_q) + script.actions[index]
            world.next_states[entry] = script.next_states[index]
            world.rewards[entry] = script.rewards[index]
            run["max_steps"] = script.max_steps
            if script.breaks_off[index]:
                run["max_steps"] = run["episode_steps"] + 1

            # So will the agent, as under the edits Place, Choose and ChooseAfter.
            if run["episode_steps"] == 0:
                run["position"] = script.states[index]
                run["action"] = NONE
                run["trail_from"] = index
                loop(agent, memory, world, Goal(0, FOREVER, FOREVER))
            run["action"] = script.actions[index]
            run["reason"] = _MANUAL
            run["moved_by_hand"] = 1
            if script.alphas[index] != _NOT_GIVEN:
                run["alpha"] = script.alphas[index]
            is_forced = script.next_actions[index] != _NOT_GIVEN
            if is_forced:
                run["forced_action"] = script.next_actions[index]
                run["explore_below"] = CERTAIN
            loop(agent, memory, world, Goal(int(index) + 1, FOREVER, FOREVER))
            if is_forced:
                run["forced_action"] = NONE
                run["explore_below"] = 0
                if script.explores:
                    run["explore_below"] = threshold(run["epsilon"])

            log.runs[taken] = run
            log.last_steps[taken] = agent.log.last_step
            for slot in range(len(agent.log.next_q)):
                log.next_q[taken, slot] = agent.log.next_q[slot]
            for update in range(min(run["n_updates"], len(agent.log.updates))):
                log.updates[n_updates] = agent.log.updates[update]
                n_updates += 1
            for path_step in range(run["n_path"]):
                log.path[n_path] = agent.log.path[path_step]
                n_path += 1
            for detail in range(run["n_details"]):
                log.details[n_details] = agent.log.details[detail]
                n_details += 1
            for weight in range(min(run["n_weight_updates"], len(agent.log.weight_updates))):
                log.weight_updates[n_weights] = agent.log.weight_updates[weight]
                n_weights += 1
            taken += 1
            log.first_weight_update[taken] = n_weights
            log.first_update[taken] = n_updates
            log.first_path_step[taken] = n_path
            log.first_detail[taken] = n_details
        return taken

    if is_compiled:
        return compiled(feed, variant=loop.__qualname__)
    return feed
