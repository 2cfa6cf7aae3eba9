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
        ("steps", "i8"),
        ("sweeps", "i8"),
        ("cursor", "i8"),  # steps done in the sweep under way
        ("stable_for", "i8"),  # sweeps
        ("round", "i8"),  # of policy iteration, from 1
        ("curve_shift", "i8"),  # a point of the curve stands for 2 ** curve_shift sweeps
        ("entry", "i8"),  # that the last step backed up, or −1
        ("improved_state", "i8"),  # that the last step improved, or −1
        ("improving", "i8"),  # whether the next step is one of improvement
        ("was_improving", "i8"),  # whether the last step was
        ("was_improved", "i8"),  # whether the table comes from a greedy improvement
        ("edited", "i8"),  # whether there was an edit during the sweep under way
        ("change", "f8"),  # the largest so far in the sweep under way
        ("old", "f8"),  # Q, or in sweeps on V the state's value, before the last backup
        ("new", "f8"),  # and after it
        ("gamma", "f8"),  # of the last backup
    ]
)


class BackupTerm(NamedTuple):
    """One term of a backup: probability · (reward + γ · value)."""

    probability: float
    next_state: int
    reward: float
    value: float  # as the backup read it: the max of Q(s′,·), or its mean under the table


class ActionSum(NamedTuple):
    """One action's part in the backup of a state."""

    action: int
    probability: float  # π(a|s); 0 where the backup takes the max
    total: float
    terms: tuple[BackupTerm, ...]


@dataclass(frozen=True)
class Backup:
    """One expected update of an entry of Q, or of a state's V. The latter has no `action`, and has `sums`."""

    entry: int
    state: int
    action: int | None
    old: float
    new: float
    gamma: float
    terms: tuple[BackupTerm, ...]  # all that it read
    sums: tuple[ActionSum, ...] = ()
    maximises: bool = False  # V is the largest of the sums, and not their mean


@dataclass(frozen=True, eq=False)
class Planning:
    """Where a planner is in its sweeps, and what its last step did."""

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
        """The state that the last step backed up or improved."""
        if self.backup:
            return self.backup.state
        return self.improved_state
