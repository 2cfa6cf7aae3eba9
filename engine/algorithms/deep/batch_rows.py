"""The rows of the batch that a step learned from, read from its record."""

from typing import NamedTuple

import numpy as np

from engine.core.records import StepRecord, Update


class BatchRow(NamedTuple):
    """One row of the batch that a step learned from."""

    update: Update  # Q(s,a) before and after, and the target y
    reward: float
    next_value: float
    age: int  # in steps; the step itself has 0


def batch_rows(step: StepRecord) -> list[BatchRow]:
    """The first rows of a step's batch."""
    rows = []
    for update, detail in zip(step.updates, step.details[1:], strict=False):
        stored, next_value, age = detail.numbers
        reward = float(str(np.float32(stored)))  # the replay has single precision, in which −0.04 is −0.03999999911
        rows.append(BatchRow(update, reward, next_value, int(age)))
    return rows
