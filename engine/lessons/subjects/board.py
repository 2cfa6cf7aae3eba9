"""The board of a run, by itself or with its last step; most other subjects have one beside them."""

from dataclasses import dataclass, replace
from typing import Self

from engine.compare.paths import GreedyPath, greedy_path
from engine.core.work import Work
from engine.formula.pseudo_code import Stage
from engine.lessons.file import STAGES, missing
from engine.lessons.runs import Entry, Moment, Run
from engine.lessons.subjects.base import Situation, Subject
from engine.planning.truth import Truth


@dataclass(frozen=True, eq=False, kw_only=True)
class BoardView:
    """A moment of a run, and how its board is looked at."""

    moment: Moment
    view: str
    stage: Stage = Stage.UPDATE
    selected: Entry | None = None
    truth: Truth | None = None
    path: GreedyPath | None = None

    @classmethod
    def of(cls, situation: Situation, run: Run, view: str = "q", *, path: bool = False) -> Work[Self]:
        """A run's board as the step asks for it. `view` is for a step that names none."""
        step = situation.step
        snapshot = run.moment.snapshot
        stage = STAGES[step.stage]
        if step.ask:
            stage = Stage.MOVE
        if stage != Stage.UPDATE:
            situation.require_update()
        view = step.view or view
        path = path or step.path
        truth = None
        if view != "policy" or not path:  # a path's page is about the path, and not about each arrow
            truth = yield from situation.truth_for_view(run, view)
        return cls(
            moment=run.moment,
            view=view,
            stage=stage,
            selected=situation.selected(snapshot.world),
            truth=truth,
            path=greedy_path(snapshot) if path else None,
        )

    def at(self, stage: Stage) -> Self:
        """The same board at another stage of its last step."""
        return replace(self, stage=stage)


@dataclass(frozen=True, eq=False)
class Board(Subject):
    """The board alone, with the agent where it will act next."""

    board: BoardView

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        return cls((yield from BoardView.of(situation, situation.runs[0])))

    def numbers(self) -> dict[str, float]:
        if self.board.path is None:
            return {}
        return {"path": self.board.path.steps}


@dataclass(frozen=True, eq=False)
class Update(Board):
    """The last step on the board, and its update as a sum, as far as the step's `stage`."""


@dataclass(frozen=True, eq=False)
class OfLearnersStep(Board):
    """The base of the subjects that need a learner's last step."""

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        situation.require_update()
        return (yield from super().play(situation))


@dataclass(frozen=True, eq=False)
class Ask(OfLearnersStep):
    """The last step with its result hidden, for the class to work out."""


@dataclass(frozen=True, eq=False)
class Backup(OfLearnersStep):
    """The backup diagram of the last update."""


@dataclass(frozen=True, eq=False)
class Loop(OfLearnersStep):
    """The agent and the environment, passing the last step's s, a, r and s′ between them."""


@dataclass(frozen=True, eq=False)
class Table(Board):
    """The lesson's table, with a row for each episode, beside the board."""

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        if not situation.moment.columns:
            raise missing("table")
        return (yield from super().play(situation))
