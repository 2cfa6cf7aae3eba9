"""The textbook's three methods on Q, one backup at a time. A step is a backup, and an episode is a sweep.

Policy iteration sweeps until Q has settled, then makes a pass of improvement, in which a step is one state.
"""

from functools import cached_property
from typing import Any

import numpy as np

from engine.chances import exploring, mean_under, top
from engine.commands import Edit
from engine.errors import InputError
from engine.mdp import Floats, Ints, World
from engine.planning import edits, kernels, loops, reports
from engine.planning.exact import optimal_values
from engine.planning.improvement import first_table, improved, repaired
from engine.planning.model import Model
from engine.planning.progress import EVALUATE, IMPROVE, MOST_POINTS, PLAN
from engine.process import Checkpoint, Goal, Process
from engine.records import FOREVER, Table
from engine.settings import Settings
from engine.snapshot import Snapshot
from engine.work import Work

SETTLED = 1e-9  # the error that a settled sweep may leave; at γ = 1, a hundred times its change
_SAVED = ("q", "visits", "choice", "proposal", "switched", "endless", "newest", "swept", "read", "curve")


class Planner(Process):
    """With `epsilon`, the policy that is evaluated or sought explores so often."""

    def __init__(self, world: World, settings: Settings, epsilon: float = 0.0) -> None:
        self.epsilon, self.model = epsilon, Model(world)
        self.plan = np.zeros(1, PLAN)
        self.run = self.plan[0]
        self.restart(world, settings)

    def restart(self, world: World, settings: Settings) -> None:
        self.move_in(self.model if world is self.model.world else Model(world), settings)
        self.plan[:], self.curve = np.zeros(1, PLAN), np.full(MOST_POINTS, np.nan)
        self.run["round"], self.run["entry"], self.run["judged"] = 1, -1, -1
        self.take_policy()

    def move_in(self, model: Model, settings: Settings) -> None:
        """Take a world's starting Q and policy."""
        self.model, self.world, self.settings, world = model, model.world, settings, model.world
        self.entries = np.flatnonzero(world.available).astype(np.uint64)
        self.acting = np.flatnonzero(~world.terminal)
        self.q, self.visits = world.starting_q(settings.initial_q).ravel(), np.zeros(world.slots.size, bool)
        self.choice, self.mixtures = first_table(world)
        self.proposal = self.choice.copy()  # what the pass of improvement under way is writing
        self.switched, self.endless = np.zeros((2, world.size), bool)
        self.newest, self.swept = np.zeros((2, world.size + 1))  # V as it stands, and as the last sweep left it
        self.read = np.empty(0)  # the values that the last backup read

    @property
    def episodes(self) -> int:
        return int(self.run["sweeps"])

    @property
    def table(self) -> Table:
        return Table(self.choice, self.mixtures)

    @property
    def greedy(self) -> bool:
        return self.settings.algorithm == "value-iteration"

    @property
    def iterates(self) -> bool:
        return self.settings.algorithm == "policy-iteration"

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
        chances = np.zeros(available.shape) if self.greedy else self.table.chances(available)
        return exploring(chances, available, self.epsilon), self.greedy * (1.0 - self.epsilon)

    def values(self, rows: Any = slice(None)) -> Floats:
        chances, greed = self.weights
        return mean_under(chances[rows], self.q_rows[rows]) + greed * top(self.q_rows[rows])

    def take_policy(self, rows: Any = slice(None)) -> None:
        """Start evaluating the table as it now is; the values of these states are read afresh from Q."""
        self._forget()
        run, model = self.run, self.model
        if run["improving"]:
            run["improving"], run["cursor"] = False, 0
        self.newest[:-1][rows] = self.swept[:-1][rows] = self.values(rows)
        self.endless[:] = False
        if self.settings.gamma == 1 and not self.greedy:
            taken = self.weights[0] > 0
            self.endless = loops.trapped_states(model, taken)
            quiet = loops.quiet_states(model, taken)  # a free loop would hand any old value round for ever
            self.newest[quiet] = self.swept[quiet] = 0.0
            if self.iterates and self.endless.any():
                run["improving"], run["cursor"], run["change"] = True, 0, 0.0

    def _forget(self) -> None:
        for name in ("weights", "_finiteness"):
            self.__dict__.pop(name, None)

    def advance(self, goal: Goal) -> None:
        while not self.reached(goal):
            if goal.stable < FOREVER and self.settings.gamma == 1:
                self._look_for_divergence()
            run, low = self.run, int(self.run["cursor"])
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
            return loops.refuse(self.model, self.endless, loops.POLICY_NEVER_ENDS)
        try:
            return next(self._finiteness, None)
        except InputError:
            self._forget()
            raise

    def _back_up(self, low: int, high: int) -> None:
        run, outcomes, (chances, greed) = self.run, self.world.outcomes, self.weights
        source, last = self.newest if self.settings.in_place else self.swept, int(self.entries[high - 1])

        def back_up(entries: Ints) -> float:
            arrays, gamma = self.model.arrays, float(self.settings.gamma)
            return kernels.back_up(arrays, gamma, entries, source, self.q, self.newest, chances.ravel(), greed)

        change = back_up(self.entries[low : high - 1])
        run["entry"], run["old"], run["gamma"], run["judged"] = last, self.q[last], self.settings.gamma, -1
        self.read = source[outcomes.next_state[outcomes.first[last] : outcomes.first[last + 1]]]
        run["change"] = max(run["change"], change, back_up(self.entries[high - 1 : high]))
        run["new"] = self.q[last]
        self.visits[self.entries[low:high]] = True

    def _improve(self, low: int, high: int) -> None:
        model, run, states = self.model, self.run, self.acting[low:high]
        if low == 0:
            if not self.endless.any():
                self.proposal[:] = improved(model, self.settings.gamma, self.epsilon, self.table, self.q_rows)
            else:
                loops.refuse(model, self.endless & bool(run["was_improved"]), loops.ENDLESS_GAIN)
                self.proposal[:] = repaired(model, self.epsilon, self.table, self.endless)
            self.switched[:] = False
        self.switched[states] = self.choice[states] != self.proposal[states]
        self.choice[states] = self.proposal[states]
        run["entry"], run["judged"], self.read = -1, states[-1], np.empty(0)
        self.__dict__.pop("weights", None)

    def _end_sweep(self) -> None:
        run, gamma = self.run, self.settings.gamma
        change, run["change"], run["cursor"] = float(run["change"]), 0.0, 0
        self._plot(np.nan if run["improving"] else change)
        run["sweeps"] += 1
        if run["improving"]:
            stable, run["was_improved"] = not self.switched.any(), not self.endless.any()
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
        run["stable_for"], run["edited"] = (run["stable_for"] + 1) * stable, False

    def _plot(self, change: float) -> None:
        run, curve = self.run, self.curve
        if run["sweeps"] >> run["curve_shift"] == len(curve):
            curve[:] = np.append(np.fmax(curve[::2], curve[1::2]), np.full(len(curve) // 2, np.nan))
            run["curve_shift"] += 1
        point = run["sweeps"] >> run["curve_shift"]
        curve[point] = np.fmax(curve[point], change)

    def edit(self, edit: Edit) -> None:
        edits.apply(edit, self)

    def value(self, entry: int) -> float:
        return float(self.q[entry])

    def snapshot(self, states: Ints | None = None) -> Snapshot:
        return reports.snapshot(self, states)

    def save(self) -> Checkpoint:
        arrays = {name: getattr(self, name).copy() for name in ("plan", *_SAVED)}
        return Checkpoint(self.steps, self.world, self.settings, self.settings, arrays)

    def load(self, checkpoint: Checkpoint) -> None:
        if checkpoint.world is not self.world:
            self.move_in(Model(checkpoint.world), checkpoint.settings)
        self.settings, self.plan[:] = checkpoint.settings, checkpoint.arrays["plan"]
        for name in _SAVED:
            setattr(self, name, checkpoint.arrays[name].copy())
        self._forget()
