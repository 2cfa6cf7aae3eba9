"""The gambler's problem of Sutton and Barto's Example 4.3."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from engine.core.mdp import MAX_ACTIONS, World
from engine.core.schemas import Probability, Schema
from engine.errors import InputError
from engine.i18n import tr
from engine.worlds.common import WorldFile
from engine.worlds.graph import Arc, tabulate
from engine.worlds.tabular import TabularWorld


class Gambler(Schema):
    """The keys under `[gambler]`."""

    p: Probability = 0.4  # of winning a toss
    goal: Annotated[int, Field(ge=2, le=2 * MAX_ACTIONS)] = 100
    start: Annotated[int, Field(ge=1)] | None = None  # with none, any capital short of the goal


class GamblerFile(WorldFile):
    """The file of a gambler's problem."""

    gamma: Probability = 1.0
    gambler: Gambler

    def build(self) -> World:
        """The world, with a state for each capital and an action for each stake."""
        p = self.gambler.p
        goal = self.gambler.goal
        arcs = []
        for capital in range(1, goal):
            for stake in range(1, min(capital, goal - capital) + 1):
                reward = float(capital + stake == goal)
                arcs.append(Arc(capital, str(stake), capital + stake, probability=p, reward=reward))
                arcs.append(Arc(capital, str(stake), capital - stake, probability=1 - p))
        states = [str(capital) for capital in range(goal + 1)]
        actions, slots, table = tabulate(states, arcs, self._starts())
        return GamblerWorld(states=states, actions=actions, slots=slots, table=table, file=self)

    def _starts(self) -> dict[int, float]:
        start = self.gambler.start
        goal = self.gambler.goal
        if start is None:
            return dict.fromkeys(range(1, goal), 1.0)
        if start >= goal:
            raise InputError("gambler, start: " + tr("This must be less than the goal, {goal}.", goal=goal))
        return {start: 1.0}


@dataclass(eq=False, kw_only=True)
class GamblerWorld(TabularWorld):
    """A state's number is the capital, and slot k holds the stake k + 1."""

    file: GamblerFile

    @property
    def usual_episodes(self) -> int:
        """Enough for a learner's values to take the shape of the true ones."""
        return 100_000
