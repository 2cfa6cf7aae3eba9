"""The learner: it owns the agent's arrays, and hands them to the loop."""

import functools
import mmap
from dataclasses import replace
from typing import Any

import numpy as np

from engine.commands import Edit
from engine.core.mdp import Floats, Ints, World
from engine.core.policy_arrays import as_bits
from engine.core.records import ECHO, FOREVER, LAST, NONE, RUN, TERMINATED, TRAIL, Index, Table, Update
from engine.errors import InputError
from engine.i18n import tr
from engine.learning import edits, reports
from engine.learning.agent import Agent
from engine.learning.episodes import Log
from engine.learning.loop import loop_for
from engine.learning.memory import Rows
from engine.learning.variants import RULES, Variant
from engine.native.rng import CERTAIN, seeded
from engine.process.base import Checkpoint, Goal, Process
from engine.process.snapshot import Snapshot
from engine.settings import Settings

BUCKETS = 1024
ECHOES = 64
MEMORY = "memory."  # begins the names of a rule's own arrays in a checkpoint


class Learner(Process):
    """An agent in a world. `buckets` is the size of its curve, and `echoes` that of its notes on indirect updates."""

    def __init__(self, world: World, settings: Settings, buckets: int = BUCKETS, echoes: int = ECHOES) -> None:
        self.records = (np.zeros(1, RUN), np.zeros(1, LAST))
        self._echoes = np.zeros(echoes, ECHO)
        self.run = self.records[0][0]
        self._curve = np.zeros((buckets + buckets % 2, 4))
        self.move_in(world)
        self.restart(world, settings)

    def move_in(self, world: World) -> None:
        """Make room for a world's tables, and leave them to be filled."""
        self.world = world
        rows = world.size + 1
        n_actions = world.n_actions
        self.first_table = Table.of(world.initial_policy, rows, n_actions)
        self.allowed = np.concatenate([world.available, np.zeros((1, n_actions), bool)])  # with a row for the end
        available = as_bits(self.allowed)
        self.agent = Agent(
            self.run,
            self.blank(rows * n_actions, float),
            self.blank(rows * n_actions, np.int64),
            self.blank(rows, float),
            np.zeros_like(available),
            available,
            self.first_table.choice.copy(),
            self.first_table.mixtures.ravel(),
            np.zeros(n_actions),
            self._echoes,
            Index(n_actions),
            0,
            False,
            False,
        )
        self.q, self.visits = self.agent.q.reshape(rows, n_actions), self.agent.visits.reshape(rows, n_actions)
        self.log = Log(self.records[1][0], np.zeros(n_actions), np.zeros(TRAIL, np.uint32), self._curve)

    def blank(self, size: int, kind: type) -> Any:
        """Room for Q, the visits or the values."""
        return np.zeros(size, kind)

    def restart(self, world: World, settings: Settings) -> None:
        if world is not self.world:
            self.move_in(world)
        self.agent.visits.fill(0)
        self.forget_history()
        self.run["alpha"] = settings.alpha
        self.run["epsilon"] = settings.epsilon
        self.agent.table[:] = self.first_table.choice
        world.starting_q(settings.initial_q, out=self.q[:-1])
        self.stepped_with = settings
        self.refresh()
        self.adopt(settings, None)
        self.deal()

    def forget_history(self) -> None:
        """Clear the counters, the notes and the curve."""
        for array in (*self.records, self.log.trail, self.log.fan, self._curve):
            array.view(np.uint8).fill(0)
        self.run["forced"] = NONE

    def deal(self) -> None:
        """Draw the first start and the first action from the seed."""
        self.run["luck"] = seeded(self.settings.seed)
        self.run["position"] = NONE
        self.run["action"] = NONE
        self.decide()

    def decide(self) -> None:
        """Draw the start and the action if either is missing."""
        self._run_loop(Goal(steps=0))

    def refresh(self, rows: Any = slice(None)) -> None:
        """After Python has written to Q: restore what `engine.learning.agent` keeps up to date."""
        q = self.q[rows]
        allowed = self.allowed[rows]
        acting = self.agent.available[rows] != 0
        np.copyto(q, np.where(acting, -np.inf, 0.0)[:, None], where=~allowed)
        self.agent.top[rows] = top = functools.reduce(np.maximum, q.T)
        self.agent.best[rows] = as_bits((q == top[:, None]) & allowed)

    def adopt(self, settings: Settings, memory: Rows | None) -> None:
        """Take on settings, and a memory for their rule. The decayed α and ε stay as they are."""
        self.memory = RULES[settings.algorithm][1].of(self.agent, memory)
        self.tune(settings)

    def tune(self, settings: Settings) -> None:
        self.settings, run, dynamics = settings, self.run, self.world.dynamics
        run["gamma"] = settings.gamma
        run["temperature"] = settings.temperature
        run["trace_decay"] = settings.lambda_
        run["alpha_decay"] = settings.alpha_decay
        run["epsilon_decay"] = settings.epsilon_decay
        run["accumulate"] = settings.traces == "accumulating"
        run["planning_steps"] = settings.planning_steps
        run["max_steps"] = self.world.max_steps or FOREVER // 2
        run["explore_below"] = 0 if settings.acts_by == "softmax" else int(run["epsilon"] * CERTAIN + 0.5)
        self.dynamics = dynamics.data
        self.loop = loop_for(Variant.of(self.world, settings), dynamics.start, dynamics.move, dynamics.observe)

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
        return replace(self.settings, alpha=float(self.run["alpha"]), epsilon=float(self.run["epsilon"]))

    @property
    def bound_to_action(self) -> bool:
        """Whether the last update has already counted on the next action, as SARSA's does."""
        walked_here = self.run["episode_steps"] > 0 and self.run["trail_from"] < self.steps
        return bool(walked_here) and self.stepped_with.rule.needs_next_action

    def advance(self, goal: Goal) -> None:
        if self.reached(goal):
            return
        if not self.run["diverged"]:
            self.stepped_with = self.settings
        if self.run["forced"] != NONE:  # the loop looks for a forced action only when it explores
            self.run["explore_below"] = CERTAIN
            self._run_loop(Goal(steps=self.steps + 1))
            self.run["forced"] = NONE
            self.tune(self.settings)
        self._run_loop(goal)
        if self.run["diverged"] and not self.reached(goal):
            raise InputError(tr("The values diverge. Reset, and try replacing traces or a smaller α or λ."))

    def _run_loop(self, goal: Goal) -> None:
        self.loop(self.agent, self.memory, self.dynamics, self.log, *goal)

    def edit(self, edit: Edit) -> None:
        edits.apply(edit, self)

    def value(self, entry: int) -> float:
        return float(
            self.agent.top[entry // self.world.n_actions] if self.settings.rule.predicts else self.agent.q[entry]
        )

    def last_update(self) -> Update | None:
        return reports.last_update(self)

    def curve_sums(self) -> Floats:
        """The curve's buckets that are in use: [bucket, RETURN | STEPS | TERMINATIONS | SCORE]."""
        return self._curve[: -(-self.episodes >> int(self.run["curve_shift"]))]

    def snapshot(self, states: Ints | None = None) -> Snapshot:
        return reports.snapshot(self, states)

    def save(self) -> Checkpoint:
        agent = self.agent
        log = self.log
        arrays = {
            "run": self.records[0],
            "last": self.records[1],
            "q": agent.q,
            "trail": log.trail,
            "fan": np.zeros_like(log.fan) if log.last["ended"] == TERMINATED else log.fan,
            "curve": self.curve_sums(),
            "echoes": self._echoes[: self.run["echoes"]],
            "values": agent.top[: None if self.settings.rule.predicts else 0],
        }
        arrays = {name: _copy(array) for name, array in arrays.items()}
        arrays["visits"] = agent.visits.astype(np.min_scalar_type(agent.visits.max()))
        arrays["table"] = agent.table.astype(np.int32 if len(agent.mixtures) else np.int8)
        arrays |= {MEMORY + name: column for name, column in self.memory.rows().items()}
        return Checkpoint(self.steps, self.world, self.settings, self.stepped_with, arrays)

    def load(self, checkpoint: Checkpoint) -> None:
        if checkpoint.world is not self.world:
            self.move_in(checkpoint.world)
        arrays = checkpoint.arrays
        agent = self.agent
        log = self.log
        self._curve.fill(0)
        for name, array in {
            "run": self.records[0],
            "last": self.records[1],
            "q": agent.q,
            "visits": agent.visits,
            "table": agent.table,
            "trail": log.trail,
            "fan": log.fan,
            "curve": self._curve,
            "echoes": self._echoes,
        }.items():
            array[: len(arrays[name])] = arrays[name]
        self.refresh()
        agent.top[: len(arrays["values"])] = arrays["values"]
        self.stepped_with = checkpoint.stepped_with
        memory = {name.removeprefix(MEMORY): column for name, column in arrays.items() if name.startswith(MEMORY)}
        self.adopt(checkpoint.settings, memory)


def _copy(array: Any) -> Any:
    """A large copy gets pages of its own, which go back to the system with it; the heap would keep them."""
    if array.nbytes < 2**23:
        return array.copy()
    copy = np.frombuffer(mmap.mmap(-1, array.nbytes), array.dtype).reshape(array.shape)
    copy[:] = array
    return copy
