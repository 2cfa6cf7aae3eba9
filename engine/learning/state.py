"""A learner's arrays, and running the loop on them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.agent import Agent, Log, Schedules
from engine.algorithms.base.algorithm import LearningAlgorithm
from engine.algorithms.base.memory import Rows
from engine.algorithms.registry import LEARNERS
from engine.behaviours.base import PolicyInputs
from engine.commands import FixOutcome
from engine.core.layout import (
    DETAIL,
    FOREVER,
    LAST_STEP,
    MAX_PATH,
    NONE,
    PATH,
    RUN,
    TRAIL_LENGTH,
    UPDATE,
    WEIGHT_UPDATE,
)
from engine.core.mdp import Floats, Ints, World
from engine.core.motion import Motion
from engine.core.policy_table import PolicyTable
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.loop import LoopOptions, loop_for
from engine.native.jit import call_uncompiled
from engine.native.rng import CERTAIN, seeded, threshold
from engine.process.base import Goal, Process
from engine.process.values import fit_values, value_function_for
from engine.settings import BY_COUNT, BY_COUNT_FROM_TWO, BY_STEP, Settings
from engine.values.base import ValueFunction
from engine.worlds.tabular import one_outcome

NO_CUT_OFF = FOREVER // 2
_UNROLLED = (4, 8)  # numbers of actions that get a loop of their own, as any does in a world of real numbers


class LogSize(NamedTuple):
    """How much a learner writes down."""

    buckets: int = 1024  # points of the learning curve; an even number
    updates: int = 63  # of one step, beside that of its own entry
    path: int = MAX_PATH
    weights: int = 1000  # that the updates of one step moved


USUAL_LOG = LogSize()


class LearnerState(Process):
    """The part of `Learner` that edits and reports work on."""

    def __init__(self, world: World, settings: Settings, log_size: LogSize = USUAL_LOG) -> None:
        self._log_size = log_size
        self.run_array = np.zeros(1, RUN)
        self.last_step_array = np.zeros(1, LAST_STEP)
        self.run = self.run_array[0]
        self._curve = np.zeros((log_size.buckets, 4))
        self.enter_world(world, settings)
        self.restart(world, settings)

    def new_values(self, world: World, settings: Settings, motion: Motion) -> ValueFunction:
        """The value function that the settings ask for."""
        return value_function_for(world, settings, motion)

    def enter_world(self, world: World, settings: Settings) -> None:
        """Make room for a world's values and policy table, and leave them to be filled. A refusal changes nothing."""
        motion = Motion.empty(len(world.axes))
        self.values = self.new_values(world, settings, motion)
        self.representation = settings.representation
        self.motion = motion
        self.world = world
        self.first_table = PolicyTable.of(world.initial_policy, world.size + 1, world.n_actions)
        self.table = PolicyTable(self.first_table.choice.copy(), self.first_table.mixtures)
        self.log = Log(
            last_step=self.last_step_array[0],
            next_q=np.zeros(world.n_actions),
            updates=np.zeros(self._log_size.updates, UPDATE),
            path=np.zeros(self._log_size.path, PATH),
            details=np.zeros(self._log_size.path, DETAIL),
            weight_updates=np.zeros(self._log_size.weights if self.values.has_weights else 0, WEIGHT_UPDATE),
            trail=np.zeros(TRAIL_LENGTH, np.uint32),
            curve=self._curve,
        )

    def prepare(self, world: World, settings: Settings) -> None:
        """Have values that suit the world and the settings. A refusal changes nothing."""
        if world is self.world and settings.representation == self.representation:
            fit_values(self.values, settings)
        else:
            self.enter_world(world, settings)

    def restart(self, world: World, settings: Settings) -> None:
        LEARNERS[settings.algorithm].check_world(world)
        self.prepare(world, settings)
        self.clear_history()
        self.run["alpha"] = settings.alpha
        self.run["epsilon"] = settings.epsilon
        self.table.choice[:] = self.first_table.choice
        self.values.reset(settings.initial_q, settings.seed)
        self.stepped_with = settings
        self.adopt(settings)
        self.draw_first_step()

    def clear_history(self) -> None:
        """Clear the counters, the log and the curve."""
        for array in (self.run_array, self.last_step_array, self.log.trail, self.log.next_q, self._curve):
            array.view(np.uint8).fill(0)
        for part in self.motion:
            part.fill(0)
        self.run["forced_action"] = NONE

    def draw_first_step(self) -> None:
        """Draw the first start and the first action from the seed."""
        self.run["rng_state"] = seeded(self.settings.seed)
        self.run["position"] = NONE
        self.run["action"] = NONE
        self.draw_missing()

    def draw_missing(self) -> None:
        """Draw the next step's start and its action, if either is missing. It does not wait for the compiler."""
        call_uncompiled(self.loop, self.agent, self.memory, self.dynamics, Goal(steps=0))

    def load_loop(self) -> None:
        self._run_loop(Goal(steps=0))

    def adopt(self, settings: Settings, rows: Rows | None = None) -> None:
        """Take on settings, with a memory for their algorithm that holds these rows, or none."""
        algorithm = LEARNERS[settings.algorithm]
        self.values.learn_v(algorithm.learns_v)
        self.memory = algorithm.memory(rows or algorithm.first_rows(self.world), self.values, settings.options)
        self.tune(settings)

    def tune(self, settings: Settings) -> None:
        """Take on settings that leave the algorithm's memory as it is. α and ε stay as they have decayed."""
        self.settings = settings
        run = self.run
        explores = settings.uses("epsilon")
        schedules = Schedules(
            by_count=settings.alpha_schedule in (BY_COUNT, BY_COUNT_FROM_TWO),
            offset=int(settings.alpha_schedule == BY_COUNT_FROM_TWO),
            by_step=settings.alpha_schedule == BY_STEP,
            by_episode=explores and settings.epsilon_schedule is not None,
        )
        if schedules.by_episode:
            run["epsilon"] = 1 / (self.episodes + 1)
        run["gamma"] = settings.gamma
        run["temperature"] = settings.temperature
        run["alpha_decay"] = settings.alpha_decay
        run["epsilon_decay"] = settings.epsilon_decay if explores else 1.0
        run["explore_below"] = threshold(run["epsilon"]) if explores else 0
        run["max_steps"] = settings.max_steps(self.world) or NO_CUT_OFF
        policy = settings.acting.policy(PolicyInputs(self.table, settings.c, self.memory))
        self.agent = Agent(run, self.values.compiled, policy, self.log, schedules)
        self.dynamics = self.world.dynamics_with(self.motion)
        self.fixed_outcome: FixOutcome | None = None  # no checkpoint has it: the timeline gives it as its step begins
        options = LoopOptions(
            needs_next_action=settings.rule.needs_next_action,
            switches_table=settings.switches_table,
            schedules=schedules,
            n_actions=self.world.n_actions if self.world.n_actions in _UNROLLED or self.world.axes else 0,
        )
        self.loop = loop_for(self.algorithm.rule(settings.options), options)

    @property
    def algorithm(self) -> LearningAlgorithm:
        return LEARNERS[self.settings.algorithm]

    @property
    def episodes(self) -> int:
        return int(self.run["episodes"])

    @property
    def position(self) -> int:
        return int(self.run["position"])

    @property
    def state(self) -> int:
        """What the agent sees from its position."""
        return self.world.state_seen(self.position)

    @property
    def current_settings(self) -> Settings:
        """The settings, with α and ε as they have decayed."""
        return replace(self.settings, alpha=float(self.run["alpha"]), epsilon=float(self.run["epsilon"]))

    @property
    def bound_to_action(self) -> bool:
        """Whether the last update has already counted on the next action, as SARSA's does."""
        walked_here = self.run["episode_steps"] > 0 and self.run["trail_from"] < self.steps
        return bool(walked_here) and self.stepped_with.rule.needs_next_action

    def preferences(self, states: Ints | None = None) -> Floats | None:
        """The policy's preferences in these states, or in all, if the algorithm learns any."""
        return self.algorithm.preferences(self.memory, self.world, states)

    def curve_sums(self) -> Floats:
        """The curve's buckets that are in use: [bucket, RETURN | STEPS | TERMINATIONS | SCORE]."""
        return self._curve[: buckets_in_use(self.episodes, int(self.run["curve_shift"]))]

    def advance(self, goal: Goal) -> None:
        if self.reached(goal):
            return
        if not self.run["diverged"]:
            self.stepped_with = self.settings
        if self.fixed_outcome is not None:
            self._take_fixed_step(self.fixed_outcome)
        elif self.run["forced_action"] != NONE:
            self._take_forced_step()
        if not self.reached(goal):
            self._run_loop(goal)
        if self.run["diverged"] and not self.reached(goal):
            raise InputError(f"{self.stop_message} {tr('Reset, or go back.')}")

    @property
    def stop_message(self) -> str:
        """Why a run that has diverged cannot go on."""
        if self.settings.uses_features:
            return tr(
                "The weights have blown up: each update overshoots, or chases a target that it moves itself. "
                "Try a smaller α, or an on-policy algorithm."
            )
        return tr(self.algorithm.stop_message)

    @property
    def checkpoint_bytes(self) -> int:
        return self.values.n_bytes + self.algorithm.memory_bytes(self.memory)

    def _take_fixed_step(self, outcome: FixOutcome) -> None:
        """One step, with dynamics that have no other outcome."""
        run = self.run
        max_steps = run["max_steps"]
        if outcome.cut_off:
            run["max_steps"] = run["episode_steps"] + 1
        dynamics = one_outcome(self.world, self.state, int(run["action"]), outcome.next_state, outcome.reward)
        if outcome.next_start >= 0:
            dynamics.starts.states[:] = outcome.next_start
        self.dynamics = dynamics
        if run["forced_action"] != NONE:
            self._take_forced_step()
        else:
            self._run_loop(Goal(steps=self.steps + 1))
        self.dynamics = self.world.dynamics
        self.fixed_outcome = None
        run["max_steps"] = max_steps

    def _take_forced_step(self) -> None:
        """The loop looks for a forced action only when it explores, so this step has to."""
        run = self.run
        run["explore_below"] = CERTAIN
        self._run_loop(Goal(steps=self.steps + 1))
        run["forced_action"] = NONE
        run["explore_below"] = threshold(run["epsilon"]) if self.settings.uses("epsilon") else 0

    def _run_loop(self, goal: Goal) -> None:
        self.loop(self.agent, self.memory, self.dynamics, goal)


def buckets_in_use(episodes: int, curve_shift: int) -> int:
    """How many points of the learning curve so many episodes fill, or have begun."""
    return -(-episodes >> curve_shift)
