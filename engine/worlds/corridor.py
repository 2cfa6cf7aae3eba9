"""The short corridor of Sutton and Barto's Example 13.1: cells that look alike, in some of which the actions swap."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from engine.core.layout import RunFields
from engine.core.mdp import Floats, Ints, Outcomes, World
from engine.core.schemas import Probability, Schema, Value
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.worlds.common import WorldFile

LEFT = 0
RIGHT = 1
MAX_CELLS = 8


class Corridor(Schema):
    """The keys under `[corridor]`."""

    cells: Annotated[int, Field(ge=1, le=MAX_CELLS)] = 3
    reversed: list[int] = Field(default_factory=lambda: [2])  # counting from 1
    step_reward: Value = -1.0


class CorridorFile(WorldFile):
    """The file of a corridor."""

    gamma: Probability = 1.0
    corridor: Corridor

    def build(self) -> World:
        """The world, whose one state stands for every cell."""
        for cell in self.corridor.reversed:
            if not 1 <= cell <= self.corridor.cells:
                message = N_("There is no cell {cell}; the cells are 1 to {last}.")
                raise InputError("corridor, reversed: " + tr(message, cell=cell, last=self.corridor.cells))
        return CorridorWorld(states=["s"], actions=["left", "right"], slots=np.array([[LEFT, RIGHT]]), file=self)


class CorridorRules(NamedTuple):
    """The world's `Dynamics`."""

    leads_to: Ints  # [cell, action] → cell; the goal comes after the last
    step_reward: float

    @inlined
    def start(self, run: RunFields) -> Index:
        """The leftmost cell."""
        return Index(0)

    @inlined
    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        """One cell along, or nowhere against the wall."""
        return Index(self.leads_to[position, action]), self.step_reward

    @inlined
    def observe(self, position: Index) -> Index:
        """The one state, or at the goal the end."""
        return Index(position == Index(len(self.leads_to)))


@dataclass(eq=False, kw_only=True)
class CorridorWorld(World):
    """A position is a cell, counting from 0. The agent sees the same state in all of them."""

    file: CorridorFile

    @property
    def goal(self) -> int:
        """The position that ends an episode."""
        return self.file.corridor.cells

    def is_reversed(self, cell: int) -> bool:
        """Whether `left` goes right in this cell, and `right` goes left."""
        return cell + 1 in self.file.corridor.reversed

    @cached_property
    def dynamics(self) -> CorridorRules:
        """Where each action leads from each cell."""
        leads_to = np.array([(max(0, cell - 1), cell + 1) for cell in range(self.goal)], np.uint32)
        for cell in filter(self.is_reversed, range(self.goal)):
            leads_to[cell] = leads_to[cell, [RIGHT, LEFT]]
        return CorridorRules(leads_to=leads_to, step_reward=self.file.corridor.step_reward)

    @property
    def outcomes(self) -> Outcomes:
        """Raises InputError, since what an action does depends on more than the state."""
        raise InputError(tr("The corridor's cells look alike to the agent, so it has no exact values by state."))

    @cached_property
    def can_end(self) -> bool:
        """Always true: one action or the other leads on from every cell."""
        return True

    def is_position(self, position: int) -> bool:
        """Whether it is a cell or the goal."""
        return 0 <= position <= self.goal

    def state_seen(self, position: int) -> int:
        """The one state in every cell, and `end` elsewhere."""
        if 0 <= position < self.goal:
            return 0
        return self.end

    def start_values(self, p_right: Floats, gamma: float) -> Floats:
        """The expected return from the start, for each probability of `right` strictly between 0 and 1."""
        onto = np.eye(self.goal + 1)[self.dynamics.leads_to][..., :-1]  # [cell, action, next cell]
        right = p_right[:, None, None]
        moves = (1 - right) * onto[:, LEFT] + right * onto[:, RIGHT]
        rewards = np.full(self.goal, self.file.corridor.step_reward)
        return np.linalg.solve(np.eye(self.goal) - gamma * moves, rewards)[:, 0]
