"""The textbook's three methods on Q, one backup at a time. A step is a backup, and an episode is a sweep.

Policy iteration sweeps until Q has settled, then makes a pass of improvement, in which a step is one state.
"""

from functools import cached_property
from typing import Any

import numpy as np

from engine.algorithms.registry import PLANNERS
from engine.core.layout import FOREVER
from engine.core.mdp import Floats, Ints, World
from engine.core.policy_arrays import exploring, max_q, mean_under
from engine.core.policy_table import PolicyTable
from engine.core.work import Work
from engine.errors import InputError
from engine.process.base import Goal, Process
from engine.process.planning_progress import EVALUATE, IMPROVE, MAX_POINTS, PLAN
from engine.settings import Settings
from engine.solver import kernels, undiscounted
from engine.solver.exact import optimal_values
from engine.solver.improvement import first_table, improved, repaired
from engine.solver.model import Model

SETTLED = 1e-9  # the error that a settled sweep may leave; at γ = 1, a hundred times its change


class PlannerState(Process):
    """The part of `Planner` that edits and reports work on.

    With `epsilon`, the policy that is evaluated or sought explores so often.
    """

    def __init__(self, world: World, settings: Settings, epsilon: float = 0.0) -> None:
        self.epsilon = epsilon
        self.model = Model(world)
        self.plan = np.zeros(1, PLAN)
        self.run = self.plan[0]
        self.restart(world, settings)

    def restart(self, world: World, settings: Settings) -> None:
        self.enter_world(self.model if world is self.model.world else Model(world), settings)
        self.plan[:] = np.zeros(1, PLAN)
        self.curve = np.full(MAX_POINTS, np.nan)
        self.run["round"] = 1
        self.run["entry"] = -1
        self.run["improved_state"] = -1
        self.take_policy()

    def enter_world(self, model: Model, settings: Settings) -> None:
        """Take a world's starting Q and policy."""
        self.model = model
        self.world = model.world
        self.settings = settings
        world = model.world
        self.entries = np.flatnonzero(world.available).astype(np.uint64)
        self.acting = np.flatnonzero(~world.terminal)
        self.q = world.starting_q(settings.initial_q).ravel()
        self.visits = np.zeros(world.slots.size, bool)
        self.choice, self.mixtures = first_table(world)
        self.proposal = self.choice.copy()  # what the pass of improvement under way is writing
        self.switched, self.endless = np.zeros((2, world.size), bool)
        self.newest, self.swept = np.zeros((2, world.size + 1))  # V as it stands, and as the last sweep left it
        self.read = np.empty(0)  # the values that the last backup read

    @property
    def episodes(self) -> int:
        return int(self.run["sweeps"])

    @property
    def table(self) -> PolicyTable:
        return PolicyTable(self.choice, self.mixtures)

    @property
    def greedy(self) -> bool:
        return PLANNERS[self.settings.algorithm].maximises

    @property
    def iterates(self) -> bool:
        return PLANNERS[self.settings.algorithm].improves

    @property
    def phase(self) -> str | None:
        return (IMPROVE if self.run["improving"] else EVALUATE) if self.iterates else None

    @property
    def q_rows(self) -> Floats:
        return self.q.reshape(self.world.slots.shape)

    @cached_property
    def weights(self) -> tuple[Floats, float]:
        """V(s) = Σ chance · Q + greed · max Q, which covers all three methods. Returns the chances and the greed."""
        available = self.world.available
        probabilities = np.zeros(available.shape) if self.greedy else self.table.probabilities(available)
        return exploring(probabilities, available, self.epsilon), self.greedy * (1.0 - self.epsilon)

    def values(self, rows: Any = slice(None)) -> Floats:
        probabilities, greed = self.weights
        return mean_under(probabilities[rows], self.q_rows[rows]) + greed * max_q(self.q_rows[rows])

    def take_policy(self, rows: Any = slice(None)) -> None:
        """Start evaluating the table as it now is; the values of these states are read afresh from Q."""
        self._forget()
        run = self.run
        model = self.model
        if run["improving"]:
            run["improving"] = False
            run["cursor"] = 0
        self.newest[:-1][rows] = self.swept[:-1][rows] = self.values(rows)
        self.endless[:] = False
        if self.settings.gamma == 1 and not self.greedy:
            taken = self.weights[0] > 0
            self.endless = undiscounted.trapped_states(model, taken)
            quiet = undiscounted.quiet_states(model, taken)  # a free loop would hand any old value round for ever
            self.newest[quiet] = self.swept[quiet] = 0.0
            if self.iterates and self.endless.any():
                run["improving"] = True
                run["cursor"] = 0
                run["change"] = 0.0

    def _forget(self) -> None:
        for name in ("weights", "_finiteness"):
            self.__dict__.pop(name, None)

    def advance(self, goal: Goal) -> None:
        while not self.reached(goal):
            if goal.stable < FOREVER and self.settings.gamma == 1:
                self._look_for_divergence()
            run = self.run
            low = int(self.run["cursor"])
            size = len(self.acting if run["improving"] else self.entries)
            high = min(size, low + goal.steps - self.steps)
            (self._improve if run["improving"] else self._back_up)(low, high)
            run["round"] += bool(run["was_improving"]) and low == 0
            run["steps"], run["cursor"], run["was_improving"] = self.steps + high - low, high, run["improving"]
            if high == size:
                self._end_sweep()

    @cached_property
    def _finiteness(self) -> Work[Any]:
        return optimal_values(self.world, 1.0, self.epsilon)

    def _look_for_divergence(self) -> None:
        """Sweeps that diverge never settle, so the exact solver works beside them, a chunk to each, to say so."""
        if not (self.greedy or self.iterates):
            return undiscounted.refuse(self.model, self.endless, undiscounted.POLICY_NEVER_ENDS)
        try:
            return next(self._finiteness, None)
        except InputError:
            self._forget()
            raise

    def _back_up(self, low: int, high: int) -> None:
        run = self.run
        outcomes = self.world.outcomes
        (probabilities, greed) = self.weights
        source = self.newest if self.settings.options["in_place"] else self.swept
        last = int(self.entries[high - 1])

        def back_up(entries: Ints) -> float:
            arrays = self.model.arrays
            gamma = float(self.settings.gamma)
            return kernels.back_up(arrays, gamma, entries, source, self.q, self.newest, probabilities.ravel(), greed)

        change = back_up(self.entries[low : high - 1])
        run["entry"] = last
        run["old"] = self.q[last]
        run["gamma"] = self.settings.gamma
        run["improved_state"] = -1
        self.read = source[outcomes.next_state[outcomes.first[last] : outcomes.first[last + 1]]]
        run["change"] = max(run["change"], change, back_up(self.entries[high - 1 : high]))
        run["new"] = self.q[last]
        self.visits[self.entries[low:high]] = True

    def _improve(self, low: int, high: int) -> None:
        model = self.model
        run = self.run
        states = self.acting[low:high]
        if low == 0:
            if not self.endless.any():
                self.proposal[:] = improved(model, self.settings.gamma, self.epsilon, self.table, self.q_rows)
            else:
                undiscounted.refuse(model, self.endless & bool(run["was_improved"]), undiscounted.ENDLESS_GAIN)
                self.proposal[:] = repaired(model, self.epsilon, self.table, self.endless)
            self.switched[:] = False
        self.switched[states] = self.choice[states] != self.proposal[states]
        self.choice[states] = self.proposal[states]
        run["entry"] = -1
        run["improved_state"] = states[-1]
        self.read = np.empty(0)
        self.__dict__.pop("weights", None)

    def _end_sweep(self) -> None:
        run = self.run
        gamma = self.settings.gamma
        change = float(run["change"])
        run["change"] = 0.0
        run["cursor"] = 0
        self._plot(np.nan if run["improving"] else change)
        run["sweeps"] += 1
        if run["improving"]:
            stable = not self.switched.any()
            run["was_improved"] = not self.endless.any()
            run["improving"] = False
            if not stable:
                self.take_policy()
        else:
            self.swept[:] = self.newest
            size = float(np.abs(self.newest).max())
            stable = change <= max(SETTLED * min(1.0, size) * (1 - gamma or 0.01), 4 * kernels.ROUNDING * size)
            stable = stable and not run["edited"]  # the backups before an edit did not see it
            if self.iterates:
                run["improving"], stable = stable, stable and run["stable_for"] > 0
        run["stable_for"] = (run["stable_for"] + 1) * stable
        run["edited"] = False

    def _plot(self, change: float) -> None:
        run = self.run
        curve = self.curve
        if run["sweeps"] >> run["curve_shift"] == len(curve):
            curve[:] = np.append(np.fmax(curve[::2], curve[1::2]), np.full(len(curve) // 2, np.nan))
            run["curve_shift"] += 1
        point = run["sweeps"] >> run["curve_shift"]
        curve[point] = np.fmax(curve[point], change)
