"""What the timeline needs of a learner or a planner."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from numpy.typing import NDArray

from engine.commands import Edit
from engine.core.mdp import Ints, World
from engine.core.records import FOREVER
from engine.process.snapshot import Snapshot
from engine.settings import Settings


class Goal(NamedTuple):
    """Stop at the first of these counts."""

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
    arrays: Mapping[str, NDArray[Any]]  # `q` is among them, by entry

    @cached_property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())


class Process(ABC):
    world: World
    settings: Settings  # as they were set, before any decay
    run: Any  # a record of its scalars, with `steps` and `stable_for` among them

    @property
    def steps(self) -> int:
        return int(self.run["steps"])

    @property
    @abstractmethod
    def episodes(self) -> int: ...

    @property
    def phase(self) -> str | None:
        """Of the next step. Only policy iteration has any."""
        return None

    def reached(self, goal: Goal) -> bool:
        return self.steps >= goal.steps or self.episodes >= goal.episodes or self.run["stable_for"] >= goal.stable

    @abstractmethod
    def restart(self, world: World, settings: Settings) -> None: ...

    @abstractmethod
    def advance(self, goal: Goal) -> None:
        """Go on to the goal. The result must not depend on how the way there is cut into calls."""

    @abstractmethod
    def edit(self, edit: Edit) -> None:
        """Apply an edit whole, or raise InputError and change nothing."""

    @abstractmethod
    def save(self) -> Checkpoint: ...

    @abstractmethod
    def load(self, checkpoint: Checkpoint) -> None:
        """Go on from a checkpoint. One that comes from a file must pass its kind's `checks` first."""

    @abstractmethod
    def value(self, entry: int) -> float: ...

    @abstractmethod
    def snapshot(self, states: Ints | None = None) -> Snapshot: ...


class UnsoundError(ValueError):
    """No process could have written this checkpoint. The message is the name of the array or field."""


def need(part: str, holds: object) -> None:
    if not holds:
        raise UnsoundError(part)


def new_process(world: World, settings: Settings) -> Process:
    if settings.rule.plans:
        from engine.planning.planner import Planner

        return Planner(world, settings)
    from engine.learning.learner import Learner

    return Learner(world, settings)
