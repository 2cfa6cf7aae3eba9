"""The textbook's three methods on Q, one backup at a time. A step is a backup, and an episode is a sweep.

On V, a step backs up all the actions of one state. With a horizon, sweep k gives the values with k steps to go.
Policy iteration sweeps until Q has settled, then makes a pass of improvement, in which a step is one state.
"""

from functools import cached_property

import numpy as np

from engine.algorithms.registry import PLANNERS
from engine.core.layout import FOREVER
from engine.core.mdp import Bools, Floats, Ints, World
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
from engine.solver.solution import Solution

SETTLED = 1e-9  # the error that a settled sweep may leave; at γ = 1, a hundred times its change
StateSelection = slice | list[int] | Ints | Bools


def items_read(world: World, entry: int, on_v: bool) -> slice:
    """The outcomes that a backup of this entry reads. On V, they are those of all its state's actions."""
    first = world.outcomes.first
    if not on_v:
        return slice(first[entry], first[entry + 1])
    entry -= entry % world.n_actions
    return slice(first[entry], first[entry + world.n_actions])


class PlannerState(Process):
    """A planner's arrays and its sweeps: the part of `Planner` that edits and reports work on.

    With `epsilon`, the policy that is evaluated or sought is ε-greedy.
    """

    def __init__(self, world: World, settings: Settings, epsilon: float = 0.0) -> None:
        self.epsilon = epsilon
        self.model = Model(world)
        self.plan = np.zeros(1, PLAN)
        self.run = self.plan[0]
        self.restart(world, settings)

    def restart(self, world: World, settings: Settings) -> None:
        """Go to step 0 of a new run."""
        model = self.model
        if world is not model.world:
            model = Model(world)
        self.enter_world(model, settings)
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
        self.nonterminal_states = np.flatnonzero(~world.terminal)
        self.state_starts = np.append(0, world.available.sum(axis=1)[self.nonterminal_states].cumsum())  # in `entries`
        self.q = world.starting_q(0.0 if settings.horizon else settings.initial_q).ravel()
        self.visits = np.zeros(world.slots.size, bool)
        self.choice, self.mixtures = first_table(world)
        self.proposal = self.choice.copy()  # what the pass of improvement under way is writing
        self.switched = np.zeros(world.size, bool)  # by the latest improvement
        self.endless = np.zeros(world.size, bool)  # at γ = 1, the states from which the policy never ends
        self.latest_v = np.zeros(world.size + 1)  # V as it stands
        self.last_sweep_v = np.zeros(world.size + 1)  # V as the last sweep left it
        self.next_values = np.empty(0)  # the values that the last backup read

    @property
    def episodes(self) -> int:
        """The number of finished sweeps."""
        return int(self.run["sweeps"])

    @property
    def table(self) -> PolicyTable:
        """The policy table."""
        return PolicyTable(self.choice, self.mixtures)

    @property
    def greedy(self) -> bool:
        """Whether a backup takes the largest Q, as in value iteration."""
        return PLANNERS[self.settings.algorithm].maximises

    @property
    def iterates(self) -> bool:
        """Whether evaluation alternates with improvement, as in policy iteration."""
        return PLANNERS[self.settings.algorithm].improves

    @property
    def on_v(self) -> bool:
        """Whether a step backs up a whole state."""
        return self.settings.shows_v

    @property
    def may_diverge(self) -> bool:
        """Whether nothing bounds the return: neither a discount nor a horizon."""
        return self.settings.gamma == 1 and not self.settings.horizon

    @property
    def phase(self) -> str | None:
        """The phase of the next step in policy iteration; None under the other methods."""
        if not self.iterates:
            return None
        if self.run["improving"]:
            return IMPROVE
        return EVALUATE

    @property
    def q_rows(self) -> Floats:
        """Q by [state, slot], as a view of `q`."""
        return self.q.reshape(self.world.slots.shape)

    @cached_property
    def weights(self) -> tuple[Floats, float]:
        """The `probabilities` and `max_weight` in V(s) = Σ probability · Q + max_weight · max Q.

        That one formula covers all three methods.
        """
        available = self.world.available
        if self.greedy:
            probabilities = np.zeros(available.shape)
            max_weight = 1.0 - self.epsilon
        else:
            probabilities = self.table.probabilities(available)
            max_weight = 0.0
        return exploring(probabilities, available, self.epsilon), max_weight

    @property
    def sweep_size(self) -> int:
        """The number of steps in the sweep under way: states in an improvement or on V, and otherwise entries."""
        if self.run["improving"] or self.on_v:
            return len(self.nonterminal_states)
        return len(self.entries)

    def values(self, rows: StateSelection = slice(None)) -> Floats:
        """V of these states, computed from Q."""
        probabilities, max_weight = self.weights
        return mean_under(probabilities[rows], self.q_rows[rows]) + max_weight * max_q(self.q_rows[rows])

    def take_policy(self, rows: StateSelection = slice(None)) -> None:
        """Start evaluating the table as it now is; the values of these states are read afresh from Q."""
        self._clear_cached()
        run = self.run
        model = self.model
        if run["improving"]:
            run["improving"] = False
            run["cursor"] = 0
        values = self.values(rows)
        self.latest_v[:-1][rows] = values
        self.last_sweep_v[:-1][rows] = values
        self.endless[:] = False
        if self.may_diverge and not self.greedy:
            taken = self.weights[0] > 0
            self.endless = undiscounted.trapped_states(model, taken)
            quiet = undiscounted.quiet_states(model, taken)  # a free loop would hand any old value round for ever
            self.latest_v[quiet] = 0.0
            self.last_sweep_v[quiet] = 0.0
            if self.iterates and self.endless.any():
                run["improving"] = True
                run["cursor"] = 0
                run["change"] = 0.0

    def _clear_cached(self) -> None:
        for name in ("weights", "_divergence_check"):
            self.__dict__.pop(name, None)

    def advance(self, goal: Goal) -> None:
        """Back up entries, or improve states, until the goal is reached."""
        while not self.reached(goal):
            if goal.stable < FOREVER and self.may_diverge:
                self._look_for_divergence()
            run = self.run
            low = int(self.run["cursor"])
            size = self.sweep_size
            high = min(size, low + goal.steps - self.steps)
            if run["improving"]:
                self._improve(low, high)
            else:
                self._back_up(low, high)
            if run["was_improving"] and low == 0:
                run["round"] += 1
            run["steps"] += high - low
            run["cursor"] = high
            run["was_improving"] = run["improving"]
            if high == size:
                self._end_sweep()

    @cached_property
    def _divergence_check(self) -> Work[Solution]:
        return optimal_values(self.world, 1.0, self.epsilon)

    def _look_for_divergence(self) -> None:
        """Raise InputError if the values diverge. The exact solver finds that out, by one chunk for each call."""
        if not (self.greedy or self.iterates):
            return undiscounted.refuse(self.model, self.endless, undiscounted.POLICY_NEVER_ENDS)
        try:
            return next(self._divergence_check, None)
        except InputError:
            self._clear_cached()
            raise

    def _back_up(self, low: int, high: int) -> None:
        """Make the steps from `low` up to `high` of the sweep, and record the last."""
        run = self.run
        change = self._largest_change(low, high - 1)
        entry = int(self._entries_of(high - 1, high)[-1])
        run["entry"] = entry
        run["old"] = self.value(entry)
        run["gamma"] = self.settings.gamma
        run["improved_state"] = -1
        self.next_values = self._source[self.world.outcomes.next_state[items_read(self.world, entry, self.on_v)]]
        run["change"] = max(run["change"], change, self._largest_change(high - 1, high))
        run["new"] = self.value(entry)
        self.visits[self._entries_of(low, high)] = True

    def value(self, entry: int) -> float:
        """An entry's Q, or in sweeps on V its state's value."""
        if self.on_v:
            return float(self.latest_v[entry // self.world.n_actions])
        return float(self.q[entry])

    @property
    def _source(self) -> Floats:
        """The values that a backup reads."""
        if self.settings.options["in_place"] and not self.settings.horizon:
            return self.latest_v
        return self.last_sweep_v

    def _entries_of(self, low: int, high: int) -> Ints:
        """The entries that these steps of a sweep back up."""
        if self.on_v:
            return self.entries[self.state_starts[low] : self.state_starts[high]]
        return self.entries[low:high]

    def _largest_change(self, low: int, high: int) -> float:
        """Make these steps of a sweep, and return the largest change of Q, or on V of V."""
        probabilities, max_weight = self.weights
        states = self.nonterminal_states[low:high] if self.on_v else self.nonterminal_states[:0]
        before = self.latest_v[states]
        change = kernels.back_up(
            self.model.arrays,
            float(self.settings.gamma),
            self._entries_of(low, high),
            self._source,
            self.q,
            self.latest_v,
            probabilities.ravel(),
            max_weight,
        )
        if self.on_v:
            return float(np.abs(self.latest_v[states] - before).max(initial=0))
        return change

    def _improve(self, low: int, high: int) -> None:
        model = self.model
        run = self.run
        states = self.nonterminal_states[low:high]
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
        self.next_values = np.empty(0)
        self.__dict__.pop("weights", None)

    def _end_sweep(self) -> None:
        run = self.run
        gamma = self.settings.gamma
        change = float(run["change"])
        run["change"] = 0.0
        run["cursor"] = 0
        if run["improving"]:
            change = np.nan  # an improvement changes no value, and leaves a gap in the curve
        self._add_to_curve(change)
        run["sweeps"] += 1
        if run["improving"]:
            stable = not self.switched.any()
            run["was_improved"] = not self.endless.any()
            run["improving"] = False
            if not stable:
                self.take_policy()
        else:
            if not 0 < self.settings.horizon <= run["sweeps"]:  # from the horizon on, a sweep repeats the last
                self.last_sweep_v[:] = self.latest_v
            size = float(np.abs(self.latest_v).max())
            stable = change <= max(SETTLED * min(1.0, size) * (1 - gamma or 0.01), 4 * kernels.ROUNDING * size)
            stable = stable and not run["edited"]  # the backups before an edit did not see it
            if self.iterates:
                run["improving"] = stable  # the evaluation has converged
                stable = stable and run["stable_for"] > 0
        if stable:
            run["stable_for"] += 1
        else:
            run["stable_for"] = 0
        run["edited"] = False

    def _add_to_curve(self, change: float) -> None:
        run = self.run
        curve = self.curve
        if run["sweeps"] >> run["curve_shift"] == len(curve):
            curve[:] = np.append(np.fmax(curve[::2], curve[1::2]), np.full(len(curve) // 2, np.nan))
            run["curve_shift"] += 1
        point = run["sweeps"] >> run["curve_shift"]
        curve[point] = np.fmax(curve[point], change)
