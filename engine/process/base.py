"""What the timeline needs of a learner or a planner."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.commands import Edit
from engine.core.layout import FOREVER
from engine.core.mdp import Floats, Ints, World
from engine.core.policy_arrays import max_q
from engine.core.saved_arrays import Arrays
from engine.process.snapshot import Snapshot
from engine.process.values import value_function_for
from engine.settings import Settings
from engine.values.base import ValueFunction


class Goal(NamedTuple):
    """The counts at which an advance stops, whichever comes first."""

    steps: int = FOREVER
    episodes: int = FOREVER
    stable: int = FOREVER


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that a process needs to go on from a step, bit for bit."""

    step: int
    world: World
    settings: Settings
    stepped_with: Settings  # those of the last step, which an edit may have changed since
    arrays: Arrays

    def value(self, entry: int) -> float:
        """An entry's Q, or its state's V where that is what is learned."""
        if values := self._approximation():
            return values.value(*divmod(entry, self.world.n_actions))
        if self.settings.rule.plans and self.settings.shows_v:
            return float(self.arrays["latest_v"][entry // self.world.n_actions])
        if self.settings.rule.learns_v:
            return float(self.arrays["values"][entry // self.world.n_actions])
        return float(self.arrays["q"][entry])

    def q(self) -> Floats:
        """Q by [state, slot], with NaN where there is no action."""
        if values := self._approximation():
            return values.sample(None, self.step).q
        available = self.world.available
        return np.where(available, self.arrays["q"][: available.size].reshape(available.shape), np.nan)

    def values(self) -> Floats:
        """By state: V where that is what is learned, and otherwise the largest Q."""
        if self.settings.rule.learns_v and self.settings.representation.is_table:
            return self.arrays["values"][: self.world.size]
        return max_q(self.q())

    def _approximation(self) -> ValueFunction | None:
        """The value function with these weights; None for a table, whose arrays can be read as they are."""
        if self.settings.representation.is_table:
            return None
        values = value_function_for(self.world, self.settings)
        values.load(self.arrays, on_v=self.settings.rule.learns_v)
        return values

    @cached_property
    def size(self) -> int:
        """The bytes that its arrays take."""
        return sum(array.nbytes for array in self.arrays.values())


class Process(ABC):
    """A learner or a planner."""

    world: World
    settings: Settings  # as they were set, before any decay
    run: Any  # a record of its scalars, with `steps` and `stable_for` among them

    @property
    def steps(self) -> int:
        """The number of steps taken, or of backups when planning."""
        return int(self.run["steps"])

    @property
    @abstractmethod
    def episodes(self) -> int:
        """The number of finished episodes, or of sweeps when planning."""

    @property
    def position(self) -> int | None:
        """Where the agent stands. A planner has none."""
        return None

    @property
    def phase(self) -> str | None:
        """The phase of the next step. Only policy iteration has phases."""
        return None

    @property
    def checkpoint_bytes(self) -> int:
        """The rough size of a checkpoint."""
        return 12 * self.world.slots.size

    def reached(self, goal: Goal) -> bool:
        """Whether any of the goal's counts has been reached."""
        return self.steps >= goal.steps or self.episodes >= goal.episodes or self.run["stable_for"] >= goal.stable

    def load_loop(self) -> None:  # noqa: B027
        """Compile what a step runs, or read it from the cache, unless that has been done. The run stays as it is."""

    @abstractmethod
    def restart(self, world: World, settings: Settings) -> None:
        """Go to step 0 of a new run."""

    @abstractmethod
    def advance(self, goal: Goal) -> None:
        """Go on to the goal. The result must not depend on how the way there is cut into calls."""

    @abstractmethod
    def edit(self, edit: Edit) -> None:
        """Apply an edit whole, or raise InputError and change nothing."""

    @abstractmethod
    def save(self) -> Checkpoint:
        """A copy of all that the process needs to go on from here."""

    @abstractmethod
    def load(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint. One that comes from a file must pass its kind's `checks` first."""

    @abstractmethod
    def value(self, entry: int) -> float:
        """An entry's Q, or its state's V where that is what is learned."""

    @abstractmethod
    def snapshot(self, states: Ints | None = None, positions: Ints | Floats | None = None) -> Snapshot:
        """The process as it stands, for these states or for all. See `World.positions_on_show`."""

    def snapshot_on_show(self, position: int | None, focus: tuple[int, int] | None = None) -> Snapshot:
        """The same for the states that the world's picture shows."""
        return self.snapshot(self.world.states_on_show(position, focus), self.world.positions_on_show(position, focus))
