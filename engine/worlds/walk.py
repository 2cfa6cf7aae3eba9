"""A random walk along a line of states, as in Sutton and Barto's Example 7.1."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.core.mdp import Ints, World
from engine.core.schemas import Probability, Schema, Value
from engine.worlds.common import WorldFile
from engine.worlds.graph import Arc, tabulate
from engine.worlds.tabular import TabularWorld

WEST = 0
EAST = 1
MAX_STATES = 1000


class Walk(Schema):
    """The keys under `[walk]`."""

    states: Annotated[int, Field(ge=2, le=MAX_STATES)] = 19
    west_reward: Value = -1.0
    east_reward: Value = 1.0


class WalkFile(WorldFile):
    """The file of a random walk."""

    gamma: Probability = 1.0
    walk: Walk

    def build(self) -> World:
        """The world, whose states are numbered from 1 in the west. An episode starts in the middle."""
        size = self.walk.states
        end = size
        arcs = [Arc(0, "west", end, reward=self.walk.west_reward)]
        arcs += [Arc(state, "west", state - 1) for state in range(1, size)]
        arcs += [Arc(state, "east", state + 1) for state in range(size - 1)]
        arcs += [Arc(size - 1, "east", end, reward=self.walk.east_reward)]
        states = [str(state + 1) for state in range(size)]
        actions, slots, table = tabulate(states, arcs, starts={(size - 1) // 2: 1.0})
        return WalkWorld(states=states, actions=actions, slots=slots, table=table, file=self)


@dataclass(eq=False, kw_only=True)
class WalkWorld(TabularWorld):
    """A line of states. Stepping off either end pays that end's reward and ends the episode."""

    file: WalkFile

    def coordinates(self) -> Ints:
        """Each state's place on the line."""
        return np.arange(self.size)[:, None]
