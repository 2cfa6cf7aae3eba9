"""Games of Cat & Mouse with learning off: an exam, or a match against a cat that a player steers.

They run the one loop, on a second learner with α = ε = 0 that holds only a copy of the policy. So the run is never
touched, and a large board's Q is not held twice.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from engine.core.mdp import Floats, World
from engine.core.records import RETURN, SCORE, TERMINATIONS, Update
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.learner import Learner
from engine.process.base import Goal, Process
from engine.settings import SETTINGS, Settings
from engine.worlds.cat_and_mouse.rules import HUNTING
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld, Places

GAMES = 100
LONGEST_GAME = 10_000  # steps, whatever the world's cut-off, since a good mouse may never be caught
_MAX_STATES_WITH_TABLES = 300_000  # past this, sparing the memory is worth compiling the loop once more


class Marks(NamedTuple):
    """An exam's results, by game."""

    cheeses: Floats
    captures: Floats  # 1 or 0
    returns: Floats


class Examinee(Learner):
    """The mouse as it is now: it follows its policy table if it has one, and otherwise takes its best actions."""

    world: CatAndMouseWorld

    def __init__(self, process: Process) -> None:
        if not isinstance(process.world, CatAndMouseWorld):
            raise InputError(tr("Only Cat & Mouse has an exam."))
        if isinstance(process, Learner):
            best = process.agent.best
            table = process.agent.table if process.settings.acts_by == "table" else None
        else:
            plan = process.snapshot()
            best = plan.best
            table = None if plan.table is None else plan.table.choice
        # Another seed than the run's, or the exam would deal the very games that were practised.
        seed = (process.settings.seed + 1) % (int(SETTINGS["seed"].high) + 1)
        self._steer = np.array([HUNTING])
        super().__init__(
            process.world, Settings("q-learning" if table is None else "td0", alpha=0, epsilon=0, seed=seed)
        )
        self.agent.best[: len(best)] = best
        if table is not None:
            self.agent.table[: len(table)] = table
        self.rewind()

    def blank(self, size: int, kind: type) -> Any:
        """Nothing that it would write there is of use, so on a large board all entries are one number in memory."""
        if self.world.size <= _MAX_STATES_WITH_TABLES:
            return super().blank(size, kind)
        return as_strided(np.zeros(1, kind), (size,), (0,))

    def restart(self, world: World, settings: Settings) -> None:
        """With α = 0, Q stays all zeros and is never written, and so the best actions stand."""
        self.agent.best[:] = self.agent.available
        self.stepped_with = settings
        self.adopt(settings, None)

    def tune(self, settings: Settings) -> None:
        super().tune(settings)
        self.run["max_steps"] = min(self.run["max_steps"], LONGEST_GAME)
        self.dynamics = self.dynamics._replace(steer=self._steer)

    def rewind(self) -> None:
        """Go back to before the first game. The same games then come again."""
        self.forget_history()
        self.tune(self.settings)
        self.deal()

    def sit(self, games: int = GAMES) -> Marks:
        """Play so many games at full speed, and rewind so that they can be watched."""
        self.rewind()
        results = np.zeros((games, 4))
        for game in results:
            last = self.finish_game()
            game[[SCORE, TERMINATIONS, RETURN]] = last.score, last.terminal, last.episode_return
        self.rewind()
        return Marks(results[:, SCORE], results[:, TERMINATIONS], results[:, RETURN])

    @property
    def places(self) -> Places:
        return Places.of(self.position)

    @property
    def next_action(self) -> int:
        return int(self.run["action"])

    def turn(self, cat_move: str | None = None) -> Update:
        """The mouse moves, and then the cat: by itself, or as told. It may always be told to stay."""
        moves = [*self.world.cat_moves, "stay"]
        if cat_move is not None and cat_move not in moves:
            raise InputError(tr("The cat has no such move."))
        self._steer[0] = HUNTING if cat_move is None else moves.index(cat_move)
        return self._play(Goal(steps=self.steps + 1))

    def finish_game(self) -> Update:
        self._steer[0] = HUNTING
        return self._play(Goal(episodes=self.episodes + 1))

    def _play(self, goal: Goal) -> Update:
        self.advance(goal)
        update = self.last_update()
        assert update is not None
        return update
