"""What Cat & Mouse asks of the worker's thread: training at a pace that can be watched, and copies of the mouse."""

import secrets
import time
from collections.abc import Generator
from typing import NamedTuple

from engine.commands import Advance
from engine.core.work import Stopping, Work, paced
from engine.evaluation import EPISODES, Evaluator, GameResults, MouseEvaluator, RecordedGames, record_games
from engine.learning.learner import Learner
from engine.process.base import Goal
from engine.settings import Settings
from engine.simulation import Simulation
from engine.values.representation import MOUSE
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

TRAINING_SECONDS = 2.5  # at least
_SLICES = 100
_NAP_SECONDS = 0.005


class TwoMice(NamedTuple):
    """The games of an untrained mouse, and those of the run's."""

    before: RecordedGames
    after: RecordedGames
    planned: bool


def train(simulation: Simulation) -> Generator[float | None, None, TwoMice]:
    """Learn for the world's usual number of games, or plan until the values settle. The pace changes no number."""
    _stop_unless_a_mouse(simulation)
    if simulation.settings.rule.plans:
        yield from simulation.work(Advance(stable=1))
        return (yield from two_mice(simulation))
    games = simulation.settings.usual_episodes(simulation.world)
    assert games is not None
    began = time.perf_counter()
    done = 0
    for part in range(1, _SLICES + 1):
        share = part / _SLICES
        due = round(games * share**3)  # slowly at first, where the mouse improves the most
        if due > done:
            for _ in simulation.work(Advance(episodes=due - done)):
                yield share
        done = due
        while time.perf_counter() < began + share * TRAINING_SECONDS:
            time.sleep(_NAP_SECONDS)
            yield share
    return (yield from two_mice(simulation))


def two_mice(simulation: Simulation) -> Work[TwoMice]:
    """Record the games of a mouse that has learned nothing, and those of the run's mouse as it is."""
    _stop_unless_a_mouse(simulation)
    settings = Settings(seed=simulation.settings.seed)
    if not simulation.settings.representation.is_table:  # the board may be too large for one
        settings = settings.changed({"features": MOUSE})
    untrained = Learner(simulation.world, settings)
    planned = simulation.settings.rule.plans
    after = yield from paced(record_games(simulation.process))
    before = yield from paced(record_games(untrained))
    return TwoMice(before, after, planned)


def examined_mouse(simulation: Simulation) -> Work[tuple[MouseEvaluator, GameResults]]:
    """A copy of the mouse, and the results of its exam."""
    _stop_unless_a_mouse(simulation)
    mouse = MouseEvaluator(simulation.process)
    return mouse, (yield from paced(mouse.play_in_chunks()))


def opponent(simulation: Simulation) -> Work[tuple[MouseEvaluator, float]]:
    """A copy of the mouse whose games a player cannot have learned by heart, and its cheeses a game."""
    _stop_unless_a_mouse(simulation)
    mouse = MouseEvaluator(simulation.process, seed=secrets.randbits(32))
    evaluator = Evaluator(simulation.process)
    yield from paced(evaluator.play_until(Goal(episodes=EPISODES)))
    return mouse, evaluator.result().mean_score


def _stop_unless_a_mouse(simulation: Simulation) -> None:
    """A button can be pressed after another world has been opened, and before that world is on show."""
    if not isinstance(simulation.world, CatAndMouseWorld):
        raise Stopping
