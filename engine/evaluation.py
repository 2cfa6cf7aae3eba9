"""Games of Cat & Mouse with learning off: an evaluation, or a match against a cat that a player steers.

They run the one loop, on a second learner with α = ε = 0 that holds only a copy of the policy. So the run is never
touched, and a large board's Q is not held twice.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from engine.core.layout import RETURN, SCORE, TERMINATIONS
from engine.core.mdp import Floats, Ints
from engine.core.policy_table import PolicyTable
from engine.core.records import StepRecord
from engine.errors import InputError
from engine.i18n import tr
from engine.learning.learner import Learner
from engine.process.base import Goal, Process
from engine.settings import SETTINGS, Settings
from engine.values.table import TabularValues
from engine.worlds.cat_and_mouse.rules import HUNTING
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

GAMES = 100
LONGEST_GAME = 10_000  # steps, whatever the world's cut-off, since a good mouse may never be caught
_MAX_STATES_WITH_TABLES = 300_000  # past this, sparing the memory is worth compiling the loop once more


class GameResults(NamedTuple):
    """How an evaluation went, by game."""

    cheeses: Floats
    captures: Floats  # 1 or 0
    returns: Floats


class _BestActionsOnly(TabularValues):
    """With α = 0, Q stays all zeros and is never written, and so the best actions that it is given stand."""

    def _zeros(self, size: int, kind: type) -> NDArray[Any]:
        """On a large board, all entries are one number in memory."""
        if self.world.size <= _MAX_STATES_WITH_TABLES:
            return super()._zeros(size, kind)
        return as_strided(np.zeros(1, kind), (size,), (0,))

    def reset(self, initial_q: float | None) -> None:
        """Count every available action as best, until the real best actions are copied in."""
        self.compiled.best_bits[:] = self.compiled.available_bits

    def learn_v(self, on_v: bool) -> None:
        """Note whether V is learned, and leave the best actions as they are."""
        self.on_v = on_v


class Evaluator(Learner):
    """The mouse as it is now: it follows its policy table if it has one, and otherwise takes its best actions."""

    world: CatAndMouseWorld
    values: _BestActionsOnly

    def __init__(self, process: Process) -> None:
        if not isinstance(process.world, CatAndMouseWorld):
            raise InputError(tr("Only Cat & Mouse has an exam."))
        best, table = _policy_of(process)
        # Another seed than the run's, or it would play the very games that were practised.
        seed = (process.settings.seed + 1) % (int(SETTINGS["seed"].high) + 1)
        algorithm = "q-learning"  # which takes the best actions
        if table is not None:
            algorithm = "td0"  # which follows a table
        settings = Settings(algorithm, alpha=0, epsilon=0, seed=seed)
        self._steer = np.array([HUNTING])
        super().__init__(process.world, settings, value_function=_BestActionsOnly)
        self.values.compiled.best_bits[: len(best)] = best
        if table is not None:
            self.table.choice[: len(table.choice)] = table.choice
        self.rewind()

    def tune(self, settings: Settings) -> None:
        """Apply the settings, with a limit on a game's length and a cat that can be steered."""
        super().tune(settings)
        self.run["max_steps"] = min(self.run["max_steps"], LONGEST_GAME)
        self.dynamics = self.world.dynamics._replace(steer=self._steer)

    def rewind(self) -> None:
        """Go back to before the first game. The same games then come again."""
        self.clear_history()
        self.tune(self.settings)
        self.draw_first_step()

    def play(self, games: int = GAMES) -> GameResults:
        """Play so many games at full speed, and rewind so that they can be watched."""
        self.rewind()
        results = np.zeros((games, 4))
        for game in results:
            last = self.finish_game()
            game[[SCORE, TERMINATIONS, RETURN]] = last.score, last.terminal, last.episode_return
        self.rewind()
        return GameResults(results[:, SCORE], results[:, TERMINATIONS], results[:, RETURN])

    @property
    def places(self) -> Places:
        """Where the mouse, the cat and the cheese are."""
        return Places.of(self.position)

    @property
    def next_action(self) -> int:
        """The slot of the mouse's next move."""
        return int(self.run["action"])

    def turn(self, cat_move: str | None = None) -> StepRecord:
        """The mouse moves, and then the cat: by itself, or as told. It may always be told to stay."""
        moves = [*self.world.cat_moves, "stay"]
        if cat_move is not None and cat_move not in moves:
            raise InputError(tr("The cat has no such move."))
        if cat_move is None:
            self._steer[0] = HUNTING
        else:
            self._steer[0] = moves.index(cat_move)
        return self._play(Goal(steps=self.steps + 1))

    def finish_game(self) -> StepRecord:
        """Play to the end of the game, with the cat moving by itself, and return the last step."""
        self._steer[0] = HUNTING
        return self._play(Goal(episodes=self.episodes + 1))

    def _play(self, goal: Goal) -> StepRecord:
        self.advance(goal)
        step = self.last_step()
        assert step is not None
        return step


def _policy_of(process: Process) -> tuple[Ints, PolicyTable | None]:
    """The best actions, and the policy table if that is what counts. A learner's Q is not copied for it."""
    if isinstance(process, Learner) and isinstance(process.values, TabularValues):
        table = None
        if process.settings.acting.has_table:
            table = process.table
        return process.values.compiled.best_bits, table
    snapshot = process.snapshot()
    return snapshot.best, snapshot.table
