"""The model that a run has counted, with one entry's counts beside the truth."""

from dataclasses import dataclass
from typing import Self

from engine.algorithms.base.algorithm import Counts
from engine.core.mdp import World
from engine.core.work import Work
from engine.errors import InputError
from engine.explain.model import ModelRow, counts_of, entry_on_show, model_rows
from engine.i18n import tr
from engine.lessons.file import missing
from engine.lessons.subjects.base import Situation, Subject


@dataclass(frozen=True, eq=False)
class Model(Subject):
    """The whole model, and the outcomes of the selected entry or else of the last step's."""

    world: World
    counts: Counts
    entry: tuple[int, int]
    rows: list[ModelRow]

    @classmethod
    def play(cls, situation: Situation) -> Work[Self]:
        yield
        snapshot = situation.snapshot
        counts = counts_of(snapshot)
        if counts is None:
            raise InputError(tr("{rule} keeps no counts to show.", rule=tr(snapshot.settings.rule.title)))
        entry = entry_on_show(snapshot, situation.selected(snapshot.world))
        if entry is None:
            raise missing("select")
        return cls(snapshot.world, counts, entry, model_rows(snapshot, counts, *entry, truth=situation.shows_truth))

    def numbers(self) -> dict[str, float]:
        return {"tries": sum(row.times for row in self.rows)}
