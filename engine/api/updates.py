"""A step's update, as a dict that can also show its working."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from engine.core.mdp import World
from engine.core.pictures import Picture, Pictured
from engine.core.records import StepRecord
from engine.explain.subjects import Sum, Sums
from engine.explain.updates import explain
from engine.formula.terms import plain


class Update(Pictured, dict[str, Any]):
    """A step's `state`, `action`, `reward` and `next_state`, and its update's `old`, `target` and `new`."""

    def __init__(self, fields: Mapping[str, Any], sums: Callable[[], Sequence[Sum]]) -> None:
        super().__init__(fields)
        self._sums = sums  # put into words only when they are wanted

    @property
    def working(self) -> str:
        """The worked sum, as plain text."""
        texts = [text for line in self._sums() for text in (plain(line.terms), line.reason) if text]
        return "\n".join(texts).replace("\u00a0", " ")

    def picture(self) -> Picture:
        """The worked sum, set as mathematics."""
        return Picture(Sums(tuple(self._sums())), f"{self!r}\n{self.working}")

    def __reduce__(self) -> tuple[type[dict[str, Any]], tuple[dict[str, Any]]]:
        """A copy or a pickle is a plain dict, which does not drag the world along."""
        return dict, (dict(self),)


def step_sums(step: StepRecord, world: World) -> list[Sum]:
    """The rule, and the same with a step's numbers."""
    explanation = explain(step, world)
    return [Sum(explanation.rule), Sum(explanation.sum, " ".join(explanation.sentences()))]
