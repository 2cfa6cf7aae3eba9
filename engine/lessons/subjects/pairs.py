"""Runs side by side: their boards, their estimates against the exact values, or their mice playing."""

from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar, NamedTuple, Self

from engine.core.mdp import World
from engine.core.work import Work
from engine.errors import InputError
from engine.evaluation import RecordedGames, record_games
from engine.i18n import tr
from engine.lessons.runs import Entry, Run, value_in
from engine.lessons.subjects.base import Needs, Situation, Subject
from engine.lessons.subjects.board import BoardView
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

MAX_BARS = 21


class LabelledBoard(NamedTuple):
    """A board under the name of its run."""

    label: Callable[[], str]
    board: BoardView


def labelled_boards(situation: Situation) -> Work[tuple[LabelledBoard, ...]]:
    """The board of each run. In the policy view, it has its greedy path."""
    path = situation.step.view in (None, "policy")
    boards = []
    for run in situation.runs:
        board = yield from BoardView.of(situation, run, "policy", path=path)
        boards.append(LabelledBoard(run.label, board))
    return tuple(boards)


@dataclass(frozen=True, eq=False)
class Boards(Subject):
    """The boards of two runs."""

    needs: ClassVar[Needs] = Needs.RUNS

    boards: tuple[LabelledBoard, ...]

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        return cls((yield from labelled_boards(situation)))

    def numbers(self) -> dict[str, float]:
        lettered = zip(ascii_lowercase, self.boards, strict=False)
        return {f"{letter}.path": board.path.steps for letter, (_, board) in lettered if board.path and board.path.ends}


class Bars(NamedTuple):
    """One run's estimates of some entries, and their exact values if they are known."""

    label: Callable[[], str]
    world: World
    entries: tuple[Entry, ...]
    estimates: tuple[float, ...]
    exact: tuple[float, ...] | None


@dataclass(frozen=True, eq=False)
class Estimates(Subject):
    """V of every state or, with `select`, Q of each action of one state, as bars against the exact values."""

    needs: ClassVar[Needs] = Needs.RUNS

    runs: tuple[Bars, ...]

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        runs = []
        for run in situation.runs:
            runs.append((yield from _bars(situation, run)))
        return cls(tuple(runs))


def _bars(situation: Situation, run: Run) -> Work[Bars]:
    world = run.simulation.world
    entries: list[Entry]
    if selected := situation.selected(world):
        entries = [(selected[0], action) for action in world.actions_of(selected[0]).values()]
    else:
        entries = [(state, None) for state in range(min(world.size, 10 * MAX_BARS)) if not world.terminal[state]]
    if not 1 <= len(entries) <= MAX_BARS:
        raise InputError(tr("A page has room for 1 to {count} estimates.", count=MAX_BARS))
    snapshot = run.simulation.snapshot(whole=True)
    estimates = tuple(value_in(snapshot, *entry) for entry in entries)
    exact = None
    if truth := (yield from situation.truth(run)):
        values = truth.values_under(snapshot.settings)
        exact = tuple(float(values[s] if a is None else truth.target.q[s, a]) for s, a in entries)
    return Bars(run.label, world, tuple(entries), estimates, exact)


@dataclass(frozen=True, eq=False)
class Games(Subject):
    """The mouse of each run, evaluated with learning and exploring off, and playing some of those games."""

    needs: ClassVar[Needs] = Needs.RUNS

    mice: tuple[tuple[Callable[[], str], RecordedGames], ...]  # each after its label

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        mice = []
        for run in situation.runs:
            if not isinstance(run.simulation.world, CatAndMouseWorld):
                raise InputError(tr("Only Cat & Mouse has games to show."))
            mice.append((run.label, (yield from record_games(run.simulation.process))))
        return cls(tuple(mice))

    def numbers(self) -> dict[str, float]:
        """The cheeses are the mean for a game, rounded as the page writes them."""
        numbers: dict[str, float] = {}
        evaluations = [games.evaluation for _, games in self.mice]
        for prefix, evaluation in (("", evaluations[0]), *zip(("a.", "b."), evaluations, strict=False)):
            numbers["games"] = evaluation.episodes
            numbers[f"{prefix}cheeses"] = round(evaluation.mean_score, 1 if evaluation.mean_score >= 1 else 2)
            numbers[f"{prefix}captures"] = evaluation.episodes - evaluation.cut_off
        return numbers
