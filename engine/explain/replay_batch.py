"""The batch that a network has just learned from, as the texts of a table."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.dqn import batch_rows
from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import entry_sign
from engine.i18n import count, number, tr


class ReplayRow(NamedTuple):
    """One remembered step. A number that a later stage brings is a question mark."""

    name: str
    age: str  # in steps
    before: str
    target: str
    error: str
    after: str
    moved_away: bool  # from its target


def replay_rows(step: StepRecord, world: World, stage: Stage, most: int) -> list[ReplayRow]:
    """The first rows of a step's batch, as far as a stage."""
    has_target = stage >= Stage.LOOK_AHEAD
    has_moved = stage >= Stage.UPDATE
    return [
        ReplayRow(
            name=entry_sign(world, update.state, update.action),
            age=count(age),
            before=_text(update.old),
            target=_text(update.target) if has_target else "?",
            error=_text(update.td_error, 3) if has_target else "?",
            after=_text(update.new) if has_moved else "?",
            moved_away=has_moved and _has_moved_away(update),
        )
        for update, _, _, age in batch_rows(step)[:most]
    ]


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


def _has_moved_away(update: Update) -> bool:
    return abs(update.target - update.new) > abs(update.target - update.old)


def _text(value: float, figures: int = 4) -> str:
    return number(round(value, 4), figures)
