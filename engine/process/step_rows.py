"""Steps as a table shows them: an update that came later stands on the row of the visit that it learned from."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.algorithms.registry import LEARNERS
from engine.core.records import StepRecord, Update


class StepRow(NamedTuple):
    """A step, and the update of its entry."""

    step: StepRecord
    update: Update | None  # None if there was none, as for a later visit under Monte Carlo
    made_at: int  # the index of the step that made it
    others: tuple[Update, ...]  # the visit's further updates; or those that this step made, and that belong to no visit

    @property
    def updates(self) -> tuple[Update, ...]:
        """The entry's update, if there was one, and the others."""
        if self.update is None:
            return self.others
        return self.update, *self.others

    @property
    def old(self) -> float:
        """The entry's value before the update."""
        if self.update is None:
            return self.step.old
        return self.update.old

    @property
    def new(self) -> float:
        """The entry's value after the update; the old one if there was none. A network's moves with every batch."""
        if self.update is None:
            has_network = LEARNERS[self.step.algorithm].n_hidden_units(self.step.options)
            return self.step.new if has_network else self.step.old
        return self.update.new


def step_rows(steps: Sequence[StepRecord]) -> list[StepRow]:
    """A row for each of these steps, which follow one another."""
    rows: list[StepRow] = []
    for index, step in enumerate(steps):
        algorithm = LEARNERS[step.algorithm]
        if not algorithm.delays_updates:
            rows.append(StepRow(step, step.update, index, step.updates[1:]))
            continue
        rows.append(StepRow(step, None, index, ()))
        for visit, update in algorithm.visits_updated(steps, index):
            row = rows[visit]
            if row.update is None:
                rows[visit] = row._replace(update=update, made_at=index)
            else:
                rows[visit] = row._replace(others=(*row.others, update))
    return rows
