"""Playing with no learning and no exploring, which shows what an agent can do.

The episodes run the one loop, on a second learner with α = ε = 0 that holds a copy of the policy. So the run is never
touched, and a large table of Q is not held twice.
"""

import time
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from engine.core.layout import RETURN, SCORE, STEPS, TERMINATIONS
from engine.core.mdp import Floats, World
from engine.core.motion import Motion
from engine.core.policy_arrays import softmax
from engine.core.policy_table import PolicyTable
from engine.core.records import Evaluation, StepRecord
from engine.core.work import Progress, Work, finish, next_chunk
from engine.errors import InputError
from engine.i18n import count, tr, trn
from engine.learning.learner import Learner
from engine.learning.state import LogSize
from engine.process.base import Goal, Process
from engine.settings import SETTINGS, Settings
from engine.values.approximation import ApproximateValues
from engine.values.base import ValueFunction
from engine.values.representation import Representation
from engine.values.table import TabularValues
from engine.worlds.cat_and_mouse.rules import HUNTING
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

EPISODES = 100  # of an evaluation, when no number is given
LONGEST_GAME = 10_000  # steps, however late the world's own cut-off is, since a good mouse may never be caught
_LEAST_STEP_LIMIT = 1_000  # in a world that has no cut-off
_FIRST_CHUNK = 64  # steps
_RECORDED_TURNS = 200
_MAX_STATES_WITH_TABLES = 300_000  # past this, sparing the memory is worth compiling the loop once more


def step_limit(world: World) -> int:
    """The step at which an episode of an evaluation is cut off, since a greedy policy may go round for ever."""
    if world.max_steps is None:
        return max(_LEAST_STEP_LIMIT, 2 * world.size)
    return min(world.max_steps, LONGEST_GAME)


def evaluate(
    process: Process, episodes: int = EPISODES, max_steps: int | None = None, seed: int | None = None
) -> Evaluation:
    """Play so many episodes by a learner's or a planner's present policy. See `Evaluator`."""
    evaluator = Evaluator(process, max_steps, seed)
    finish(evaluator.work(episodes))
    return evaluator.result()


def cut_off_notes(evaluation: Evaluation, world: World) -> list[str]:
    """What the user should be told if episodes were cut off before the world's own rules would have ended them."""
    if not evaluation.may_be_endless(world):
        return []
    note = trn(
        "{count} episode was cut off after {steps} steps, and perhaps would never end. The means count those steps.",
        "{count} episodes were cut off after {steps} steps, and perhaps would never end. The means count those steps.",
        evaluation.cut_off,
        steps=count(evaluation.max_steps),
    )
    return [note]


class _BestActionsOnly(TabularValues):
    """With α = 0, Q stays all zeros and is never written, and so the best actions that it is given stand."""

    def _zeros(self, size: int, kind: type) -> NDArray[Any]:
        """In a large world, all entries are one number in memory."""
        if self.world.size <= _MAX_STATES_WITH_TABLES:
            return super()._zeros(size, kind)
        return as_strided(np.zeros(1, kind), (size,), (0,))

    def reset(self, initial_q: float | None, seed: int) -> None:
        """Count every available action as best, until the real best actions are copied in."""
        self.compiled.best_bits[:] = self.compiled.available_bits

    def learn_v(self, on_v: bool) -> None:
        """Note whether V is learned, and leave the best actions as they are."""
        self.on_v = on_v


def _representation_of(process: Process) -> Representation:
    """What a process's values are made of. A planner has a table."""
    return process.representation if isinstance(process, Learner) else Representation()


class Evaluator(Learner):
    """An agent as it is now. It follows its policy table if it has one, and otherwise draws among its best actions.

    Args:
        process: The learner or the planner whose policy is copied.
        max_steps: The step at which an episode is cut off, in place of `step_limit`. The world's own cut-off holds.
        seed: Fixes the episodes, in place of the run's seed.
    """

    def __init__(self, process: Process, max_steps: int | None = None, seed: int | None = None) -> None:
        world = process.world
        self._seed = seed
        self._chunk = _FIRST_CHUNK
        self.max_steps = step_limit(world)
        if max_steps is not None:
            self.max_steps = min(max_steps, world.max_steps or max_steps)
        self._followed = _representation_of(process)
        super().__init__(world, Settings("q-learning", alpha=0, epsilon=0), LogSize(buckets=2, weights=0))
        self.follow(process)
        self.load_loop()  # now, since the window's own thread may play its turns

    def new_values(self, world: World, settings: Settings, motion: Motion) -> ValueFunction:
        """Of a table only the best actions are copied. Any other value function is copied whole."""
        if self._followed.is_table:
            return _BestActionsOnly(world)
        return self._followed(world, motion)

    def can_follow(self, process: Process) -> bool:
        """Whether the process has the same world, and the same kind of values."""
        return process.world is self.world and _representation_of(process) == self._followed

    def follow(self, process: Process) -> None:
        """Copy the present policy of a process that it `can_follow`, and rewind."""
        has_table = self._copy_policy(process)
        algorithm = "q-learning"  # which takes the best actions
        if has_table:
            algorithm = "td0"  # which follows a table
        seed = process.settings.seed
        if self._seed is not None:
            seed = self._seed
        # Never the run's own random numbers, or it would play the very episodes that were practised.
        seed = (seed + 1) % (int(SETTINGS["seed"].high) + 1)
        if (algorithm, seed) != (self.settings.algorithm, self.settings.seed):
            self.adopt(Settings(algorithm, alpha=0, epsilon=0, seed=seed))
        self.rewind()

    def _copy_policy(self, process: Process) -> bool:
        """Copy the best actions or the weights, and any policy table. Returns whether there is such a table."""
        if isinstance(process, Learner):
            if isinstance(self.values, _BestActionsOnly) and isinstance(process.values, TabularValues):
                self.values.compiled.best_bits[:] = process.values.compiled.best_bits
            else:
                assert isinstance(self.values, ApproximateValues) and isinstance(process.values, ApproximateValues)
                self.values.copy_estimates(process.values)
            table = None
            if process.settings.acting.has_table:
                table = process.table
            elif (preferences := process.preferences()) is not None:  # its randomness is part of what it learned
                self.table = PolicyTable.of_probabilities(softmax(preferences))
                return True
        else:
            assert isinstance(self.values, _BestActionsOnly)
            snapshot = process.snapshot()
            self.values.compiled.best_bits[: len(snapshot.best)] = snapshot.best
            table = snapshot.table
        if table is not None:
            self.table = PolicyTable(self.table.choice, table.mixtures)
            self.table.choice[: len(table.choice)] = table.choice
        return table is not None

    def tune(self, settings: Settings) -> None:
        """Apply the settings, with the limit on an episode's length."""
        super().tune(settings)
        self.run["max_steps"] = self.max_steps

    def rewind(self) -> None:
        """Go back to before the first episode. The same episodes then come again."""
        self.clear_history()
        self.tune(self.settings)
        self.draw_first_step()

    def work(self, episodes: int) -> Progress:
        """Play until so many episodes are over, in short chunks, yielding the share that is done."""
        for _ in self.play_until(Goal(episodes=episodes)):
            yield self.episodes / episodes

    def play_until(self, goal: Goal) -> Work[None]:
        """Play up to a goal, in chunks that are sized by the time that they take."""
        while not self.reached(goal):
            chunk_end = self.steps + self._chunk
            began = time.perf_counter()
            self.advance(goal._replace(steps=min(goal.steps, chunk_end)))
            if self.steps == chunk_end:
                self._chunk = next_chunk(self._chunk, time.perf_counter() - began)
            yield

    def result(self) -> Evaluation:
        """The means of the episodes that are over. There has to be one."""
        sums = self.curve_sums().sum(axis=0).tolist()
        return Evaluation(
            episodes=self.episodes,
            mean_return=sums[RETURN] / self.episodes,
            mean_steps=sums[STEPS] / self.episodes,
            mean_score=sums[SCORE] / self.episodes,
            cut_off=self.episodes - round(sums[TERMINATIONS]),
            max_steps=self.max_steps,
        )


class GameResults(NamedTuple):
    """How an evaluation of a mouse went, by game."""

    cheeses: Floats
    captures: Floats  # 1 or 0
    returns: Floats


class MouseEvaluator(Evaluator):
    """A mouse as it is now, whose games can be played turn by turn, and against a cat that a player steers."""

    world: CatAndMouseWorld

    def __init__(self, process: Process, seed: int | None = None) -> None:
        if not isinstance(process.world, CatAndMouseWorld):
            raise InputError(tr("Only Cat & Mouse has an exam."))
        self._steer = np.array([HUNTING])
        super().__init__(process, seed=seed)

    def tune(self, settings: Settings) -> None:
        """Apply the settings, with a cat that can be steered."""
        super().tune(settings)
        self.dynamics = self.world.dynamics._replace(steer=self._steer)

    def play(self, games: int = EPISODES) -> GameResults:
        """Play so many games at full speed, and rewind so that they can be watched."""
        return finish(self.play_in_chunks(games))

    def play_in_chunks(self, games: int = EPISODES) -> Work[GameResults]:
        """The same as `play`, with a chance to stop after each game."""
        self.rewind()
        endings = []
        for _ in range(games):
            endings.append(self.finish_game())
            yield
        self.rewind()
        return GameResults(
            cheeses=np.array([last.score for last in endings], float),
            captures=np.array([last.terminal for last in endings], float),
            returns=np.array([last.episode_return for last in endings], float),
        )

    def explore(self, epsilon: float) -> None:
        """Until the next rewind, move at random with this probability."""
        self.run["epsilon"] = epsilon
        self.tune(self.settings)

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


class RecordedGames(NamedTuple):
    """A mouse's evaluation, and some of its games turn by turn. It never changes, so any thread may paint it."""

    world: CatAndMouseWorld
    trained_for: int  # games, or a planner's sweeps
    evaluation: Evaluation
    turns: tuple[StepRecord, ...]  # of whole games, one after the other


def record_games(process: Process) -> Work[RecordedGames]:
    """Evaluate a mouse, and record typical games: those of the evaluation whose cheeses are nearest to the median.

    The policy is copied in the first chunk, and the process may change after that.
    """
    mouse = MouseEvaluator(process)
    trained_for = process.episodes
    cheeses = (yield from mouse.play_in_chunks()).cheeses
    yield from mouse.play_until(Goal(episodes=EPISODES))
    evaluation = mouse.result()
    turns: list[StepRecord] = []
    for game in np.argsort(np.abs(cheeses - np.median(cheeses)), kind="stable").tolist():
        if game < mouse.episodes:
            mouse.rewind()
        yield from mouse.play_until(Goal(episodes=game))
        while mouse.episodes == game:
            turns.append(mouse.turn())
        if len(turns) >= _RECORDED_TURNS:
            break
    return RecordedGames(mouse.world, trained_for, evaluation, tuple(turns))
