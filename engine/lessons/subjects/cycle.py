"""The three phases that learning goes round."""

from dataclasses import dataclass
from typing import Self

from engine.core.work import Work
from engine.errors import one_of
from engine.i18n import N_
from engine.lessons.subjects.base import Situation, Subject
from engine.lessons.subjects.board import BoardView

PHASES = {"act": N_("Act by the policy"), "estimate": N_("Estimate its Q"), "improve": N_("Improve the policy")}


@dataclass(frozen=True, eq=False)
class Cycle(Subject):
    """The cycle beside the board, with one `phase` lit, or all."""

    board: BoardView
    phase: str | None

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        phase = situation.step.phase
        if phase is not None:
            phase = one_of("phase", phase, PHASES)
        return cls((yield from BoardView.of(situation, situation.runs[0])), phase)
