"""The curves of several set-ups over many seeds, by episode or in a study."""

from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar, Self

import numpy as np

from engine.compare.plan import Plan
from engine.compare.pool import compare
from engine.compare.results import Comparison
from engine.core.work import Work
from engine.lessons.subjects.base import Needs, Situation, Subject
from engine.lessons.subjects.pairs import LabelledBoard, labelled_boards


@dataclass(frozen=True, eq=False)
class Curves(Subject):
    """A comparison. Where the step gives `episodes`, the boards of its first and last set-ups are above it."""

    needs: ClassVar[Needs] = Needs.COMPARISON

    plan: Plan
    comparison: Comparison
    boards: tuple[LabelledBoard, ...]

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        plan = situation.plan
        assert plan is not None
        if plan not in situation.comparisons:
            experiment = yield from plan.prepare()
            for comparison in compare(experiment):
                if comparison.finished:
                    situation.comparisons[plan] = comparison
                yield
        boards: tuple[LabelledBoard, ...] = ()
        if situation.step.episodes:
            boards = yield from labelled_boards(situation)
        return cls(plan, situation.comparisons[plan], boards)

    def numbers(self) -> dict[str, float]:
        """For each set-up, its mean over all the episodes and over the last tenth, and its extremes."""
        numbers: dict[str, float] = {"seeds": self.plan.seeds}
        if self.plan.studied:
            return numbers
        measure = self.plan.measure
        for letter, runs in zip(ascii_lowercase, self.comparison.runs, strict=False):
            curve = runs.curve(measure).mean
            numbers[f"{letter}.mean"] = runs.overall(measure).mean
            numbers[f"{letter}.late"] = runs.late(measure).mean
            numbers[f"{letter}.highest"] = float(np.max(curve))
            numbers[f"{letter}.lowest"] = float(np.min(curve))
        return numbers
