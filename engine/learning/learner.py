"""The learner, as the timeline meets it."""

import numpy as np

from engine.algorithms.base.memory import Rows
from engine.commands import Edit
from engine.core.layout import TERMINATED
from engine.core.mdp import Floats, Ints
from engine.core.records import StepRecord
from engine.core.saved_arrays import Arrays
from engine.learning import edits, reports
from engine.learning.checks import MEMORY, MOTION
from engine.learning.state import LearnerState
from engine.process.base import Checkpoint
from engine.process.snapshot import Snapshot


class Learner(LearnerState):
    """An agent in a world, which can be stepped, edited, looked at, saved and loaded."""

    def edit(self, edit: Edit) -> None:
        edits.apply(edit, self)

    def value(self, entry: int) -> float:
        return self.values.value(*divmod(entry, self.world.n_actions))

    def last_step(self) -> StepRecord | None:
        """None before the first step, and after a change of world."""
        return reports.last_step(self)

    def snapshot(self, states: Ints | None = None, positions: Ints | Floats | None = None) -> Snapshot:
        return reports.snapshot(self, states, positions)

    def save(self) -> Checkpoint:
        log = self.log
        terminated = log.last_step["ending"] == TERMINATED
        arrays = {
            "run": self.run_array.copy(),
            "last_step": self.last_step_array.copy(),
            "next_q": np.zeros_like(log.next_q) if terminated else log.next_q.copy(),
            "updates": log.updates[: self.run["n_updates"]].copy(),
            "path": log.path[: self.run["n_path"]].copy(),
            "details": log.details[: self.run["n_details"]].copy(),
            "weight_updates": log.weight_updates[: self.run["n_weight_updates"]].copy(),
            "trail": log.trail.copy(),
            "curve": self.curve_sums().copy(),
            "table": self.table.choice.astype(np.int32 if len(self.table.mixtures) else np.int8),
            **{name: part.copy() for name, part in self._motion_by_name().items()},
            **self.values.save(),
            **{MEMORY + name: column for name, column in self.memory.rows().items()},
        }
        return Checkpoint(self.steps, self.world, self.settings, self.stepped_with, arrays)

    def load(self, checkpoint: Checkpoint) -> None:
        self.prepare(checkpoint.world, checkpoint.settings)
        saved = checkpoint.arrays
        log = self.log
        log.curve.fill(0)
        homes = {
            "run": self.run_array,
            "last_step": self.last_step_array,
            "next_q": log.next_q,
            "updates": log.updates,
            "path": log.path,
            "details": log.details,
            "weight_updates": log.weight_updates,
            "trail": log.trail,
            "curve": log.curve,
            "table": self.table.choice,
            **self._motion_by_name(),
        }
        for name, home in homes.items():
            home[: len(saved[name])] = saved[name]
        self.values.load(saved, on_v=checkpoint.settings.rule.learns_v)
        self.stepped_with = checkpoint.stepped_with
        self.adopt(checkpoint.settings, memory_rows(checkpoint))

    def _motion_by_name(self) -> Arrays:
        """Nothing, unless the world is one of real numbers."""
        if not self.world.axes:
            return {}
        return dict(zip(MOTION, self.motion, strict=True))


def memory_rows(checkpoint: Checkpoint) -> Rows:
    """The algorithm's own memory in a learner's checkpoint."""
    return {name.removeprefix(MEMORY): column for name, column in checkpoint.arrays.items() if name.startswith(MEMORY)}
