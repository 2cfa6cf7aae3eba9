"""A curve of one run: the history of a value, or the learning curve."""

from dataclasses import dataclass, replace
from typing import Self

from engine import commands
from engine.core.work import Work
from engine.lessons.runs import perform
from engine.lessons.subjects.base import Situation, Subject
from engine.lessons.subjects.board import BoardView
from engine.process.snapshot import WatchedEntry


@dataclass(frozen=True, eq=False)
class Curve(Subject):
    """The history of the value that the step selects; with no `select`, the run's learning curve."""

    board: BoardView
    history: WatchedEntry | None

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        run = situation.runs[0]
        board = yield from BoardView.of(situation, run)
        if board.selected is None:
            return cls(board, None)
        simulation = run.simulation
        world = simulation.world
        state, action = board.selected
        if action is None or simulation.settings.rule.learns_v:
            actions = list(world.actions_of(state).values())
            if not actions:
                return cls(board, None)
            action = actions[0]
            if not simulation.settings.rule.learns_v:
                action = simulation.snapshot(whole=True).best_actions(state)[0]
        yield from perform(simulation, commands.Watch(state * world.n_actions + action))
        history = simulation.snapshot().history.watched
        simulation.do(commands.Watch(None))
        return cls(replace(board, truth=board.truth or (yield from situation.truth(run))), history)
