"""The curves of several set-ups over many seeds, by episode or in a study."""

from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar, Self

import numpy as np

from engine.compare.plan import Plan
from engine.compare.pool import compare
from engine.compare.results import Comparison
from engine.core.mdp import Floats
from engine.core.work import Work
from engine.lessons.file import AxisTable
from engine.lessons.subjects.base import Needs, Situation, Subject
from engine.lessons.subjects.pairs import LabelledBoard, labelled_boards


@dataclass(frozen=True, eq=False)
class Curves(Subject):
    """A comparison. Where the step gives `episodes`, the boards of its first and last set-ups are above it."""

    needs: ClassVar[Needs] = Needs.COMPARISON

    plan: Plan
    comparison: Comparison
    boards: tuple[LabelledBoard, ...]
    axis: AxisTable | None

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
        return cls(plan, situation.comparisons[plan], boards, situation.step.axis)

    def on_axis(self, values: Floats) -> Floats:
        """Values of the measure as the page plots them."""
        if self.axis is None:
            return values
        return (values - self.axis.zero) * self.axis.factor

    def numbers(self) -> dict[str, float]:
        """For each set-up, its mean over all the episodes and over the last tenth, and its extremes."""
        numbers: dict[str, float] = {"seeds": self.plan.seeds}
        if self.plan.studied:
            return numbers
        measure = self.plan.measure
        for letter, runs in zip(ascii_lowercase, self.comparison.runs, strict=False):
            curve = runs.curve(measure).mean
            figures = np.array([runs.overall(measure).mean, runs.late(measure).mean, curve.max(), curve.min()])
            for name, value in zip(("mean", "late", "highest", "lowest"), self.on_axis(figures).tolist(), strict=True):
                numbers[f"{letter}.{name}"] = value
        return numbers
