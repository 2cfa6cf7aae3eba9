"""What a planner's snapshot holds in `planning`, and the record that a planner keeps it in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.core.mdp import Floats, Ints

EVALUATE = "evaluate"
IMPROVE = "improve"
MAX_POINTS = 1024  # of the curve of changes
PLAN = np.dtype(
    [
        (name, "i8")
        for name in ("steps", "sweeps", "cursor", "stable_for", "round", "curve_shift", "entry", "improved_state")
    ]
    + [(name, "i8") for name in ("improving", "was_improving", "was_improved", "edited")]
    + [(name, "f8") for name in ("change", "old", "new", "gamma")]
)


class BackupTerm(NamedTuple):
    """One term of a backup: probability · (reward + γ · value)."""

    probability: float
    next_state: int
    reward: float
    value: float  # as the backup read it: the max of Q(s′,·), or its mean under the table


@dataclass(frozen=True)
class Backup:
    entry: int
    state: int
    action: int
    old: float
    new: float
    gamma: float
    terms: tuple[BackupTerm, ...]


@dataclass(frozen=True, eq=False)
class Planning:
    backup: Backup | None  # the last step, if it was a backup
    improved_state: int | None  # the state of the last step, if it was one of improvement
    phase: str | None  # of the last step in policy iteration: EVALUATE or IMPROVE
    next_phase: str | None
    round: int  # of the last step in policy iteration, from 1
    switched: Ints  # the states that the latest improvement has switched
    endless: int | None  # at γ = 1, a state from which the table never ends
    done: int  # steps of the sweep under way
    sweep_size: int  # and how many it has
    change: float  # the largest so far in the sweep under way
    bucket: int  # sweeps to a point of the curve
    sweeps: Floats  # the first sweep of each point, from 1
    changes: Floats  # the largest change of Q in each point's sweeps; NaN where they only improved the policy

    @property
    def last_state(self) -> int | None:
        return self.backup.state if self.backup else self.improved_state
