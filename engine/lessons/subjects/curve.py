"""A curve of one run: the history of a value, or the learning curve."""

from dataclasses import dataclass, replace
from typing import Self

from engine.core.work import Work
from engine.lessons.subjects.base import Situation, Subject
from engine.lessons.subjects.board import BoardView
from engine.process.snapshot import WatchedEntry
from engine.timeline.history import history_of

_REPLAY_SECONDS = 1.0  # far more than the window allows itself, since a page is played once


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
        plots_v = simulation.settings.shows_v and simulation.settings.learns_values
        if action is None or plots_v:
            actions = list(world.actions_of(state).values())
            if not actions:
                return cls(board, None)
            action = actions[0]
            if not plots_v:
                snapshot = simulation.snapshot(whole=True)
                snapshot.check_by_state()
                action = snapshot.best_actions(state)[0]
        history = history_of(simulation.timeline, state * world.n_actions + action, _REPLAY_SECONDS)
        return cls(replace(board, truth=board.truth or (yield from situation.truth(run))), history)
