"""What the timeline needs of a learner or a planner."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from engine.commands import Edit
from engine.mdp import Ints, World
from engine.records import FOREVER
from engine.settings import Settings
from engine.snapshot import Snapshot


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


class Process(Protocol):
    world: World
    settings: Settings  # as they were set, before any decay

    @property
    def steps(self) -> int: ...

    @property
    def episodes(self) -> int: ...

    def restart(self, world: World, settings: Settings) -> None: ...

    def advance(self, goal: Goal) -> None:
        """Go on to the goal. The result must not depend on how the way there is cut into calls."""

    def reached(self, goal: Goal) -> bool: ...

    def edit(self, edit: Edit) -> None:
        """Apply an edit whole, or raise InputError and change nothing."""

    def save(self) -> Checkpoint: ...

    def load(self, checkpoint: Checkpoint) -> None: ...

    def value(self, entry: int) -> float: ...

    def snapshot(self, states: Ints | None = None) -> Snapshot: ...


def new_process(world: World, settings: Settings) -> Process:
    if settings.rule.plans:
        from engine.planning.planner import Planner

        return Planner(world, settings)
    from engine.learning.learner import Learner

    return Learner(world, settings)
