"""Baird's counterexample, as in Sutton and Barto's Figure 11.1."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.core.mdp import Ints, World
from engine.core.schemas import Probability, Schema
from engine.worlds.common import WorldFile
from engine.worlds.graph import Arc, tabulate
from engine.worlds.tabular import TabularWorld

MAX_UPPER = 7
SOLID = "solid"


class Baird(Schema):
    """The keys under `[baird]`."""

    upper_states: Annotated[int, Field(ge=2, le=MAX_UPPER)] = 6


class BairdFile(WorldFile):
    """The file of Baird's counterexample."""

    gamma: Probability = 0.99
    baird: Baird

    def build(self) -> World:
        """The world, with an action that leads to each state. The policy takes the solid one, to the lower state.

        The book's one dashed action leads to any upper state. Here each has its own, so that ε = 1 is the book's
        behaviour.
        """
        lower = self.baird.upper_states
        states = [f"s{state + 1}" for state in range(lower + 1)]
        names = [*(f"dashed {state + 1}" for state in range(lower)), SOLID]
        arcs = [Arc(state, name, target) for state in range(lower + 1) for target, name in enumerate(names)]
        actions, slots, table = tabulate(states, arcs, starts=dict.fromkeys(range(lower + 1), 1.0))
        policy = dict.fromkeys(range(lower + 1), np.eye(lower + 1)[lower])
        return BairdWorld(states=states, actions=actions, slots=slots, table=table, initial_policy=policy, file=self)

    def _implied_settings(self, world: World) -> dict[str, object]:
        """The book's features and starting weights."""
        assert isinstance(world, BairdWorld)
        features = world.features.tolist()
        rows = [["state", *(f"w{index + 1}" for index in range(world.size + 1))]]
        rows += [[state, *map(str, row)] for state, row in zip(world.states, features, strict=True)]
        return {
            "algorithm": "off-policy-td",
            "alpha": 0.01,
            "epsilon": 1.0,
            "features": "".join(",".join(row) + "\n" for row in rows),
            "weights": "1 " * world.lower + "10 1",
        }


@dataclass(eq=False, kw_only=True)
class BairdWorld(TabularWorld):
    """Every reward is 0, and no episode ends. The slot of an action is the state that it leads to."""

    usual_view = "v"
    usual_steps = 1000

    file: BairdFile

    @property
    def lower(self) -> int:
        """The lower state, which is the last."""
        return self.size - 1

    @property
    def features(self) -> Ints:
        """By [state, feature]: each state has a weight of its own, and they all share the last."""
        features = np.column_stack([2 * np.eye(self.size, dtype=int), np.ones(self.size, int)])
        features[self.lower, -2:] = 1, 2
        return features
