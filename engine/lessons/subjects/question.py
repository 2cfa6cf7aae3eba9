"""A multiple-choice question. The caption asks it, and one more press of the clicker gives the answer."""

from dataclasses import dataclass
from typing import Self

from engine.core.work import Work
from engine.errors import InputError
from engine.i18n import tr
from engine.lessons.file import ChoiceTable
from engine.lessons.subjects.base import Situation, Subject
from engine.lessons.subjects.board import BoardView


@dataclass(frozen=True, eq=False)
class Question(Subject):
    """The choices; beside the board, if the step has a `view` or `ask`."""

    choices: tuple[ChoiceTable, ...]
    board: BoardView | None

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        step = situation.step
        if len(step.choices) < 2 or sum(choice.right for choice in step.choices) != 1:
            raise InputError("choices: " + tr("Give at least two, and mark exactly one with right = true."))
        board = None
        if step.view or step.ask:
            board = yield from BoardView.of(situation, situation.runs[0])
        return cls(tuple(step.choices), board)
