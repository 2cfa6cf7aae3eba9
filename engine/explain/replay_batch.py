"""The batch that a network has just learned from, as the texts of a table."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.deep.batch_rows import batch_rows
from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import entry_sign
from engine.i18n import count, number, tr

_FIGURES = 4


class ReplayRow(NamedTuple):
    """One remembered step. A number that a later stage brings is a question mark."""

    name: str
    age: str  # in steps
    before: str
    target: str
    error: str
    after: str
    moved_away: bool  # from its target, as far as these numbers show


def replay_rows(step: StepRecord, world: World, stage: Stage, most: int) -> list[ReplayRow]:
    """The first rows of a step's batch, as far as a stage."""
    return [_row(row.update, row.age, world, stage) for row in batch_rows(step)[:most]]


def _row(update: Update, age: int, world: World, stage: Stage) -> ReplayRow:
    """Its numbers all have the same places, so that one can be taken from another."""
    largest = max(abs(update.old), abs(update.target), abs(update.new))
    places = _FIGURES - len(f"{int(largest)}".lstrip("0"))
    before, target, after = (round(value, places) for value in (update.old, update.target, update.new))

    def text(value: float, known_from: Stage) -> str:
        return number(round(value, places), _FIGURES + 1) if stage >= known_from else "?"

    return ReplayRow(
        name=entry_sign(world, update.state, update.action),
        age=count(age),
        before=text(update.old, Stage.CHOOSE),
        target=text(update.target, Stage.LOOK_AHEAD),
        error=text(target - before, Stage.LOOK_AHEAD),
        after=text(update.new, Stage.UPDATE),
        moved_away=stage >= Stage.UPDATE and round(abs(target - after) - abs(target - before), places) > 0,
    )


def loss_line(step: StepRecord, stage: Stage) -> str:
    """The batch's mean squared error, and then what the update made of it. Empty unless every row is on record."""
    if stage < Stage.LOOK_AHEAD or len(step.updates) < step.n_updates:
        return ""
    before = np.mean([(update.target - update.old) ** 2 for update in step.updates])
    after = np.mean([(update.target - update.new) ** 2 for update in step.updates])
    text = f"{tr('loss')} {number(float(before), 3)}"
    if stage < Stage.UPDATE:
        return text
    return f"{text} → {number(float(after), 3)}"
