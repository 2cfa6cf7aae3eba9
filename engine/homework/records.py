"""The records of a replay's steps. Each is made only when it is asked for, so a long table costs little."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import overload

import numpy as np

from engine.core.mdp import Floats, Ints
from engine.core.records import StepRecord
from engine.homework.script import StepLog
from engine.learning.learner import Learner


class StepRecords(Sequence[StepRecord]):
    """A `StepRecord` for each step in some logs."""

    def __init__(self, reader: Learner) -> None:
        """`reader` is a spare learner like the one that steps. A step's log is put back into it to be read."""
        self._reader = reader
        self._logs: list[StepLog] = []
        self._starts: list[int] = []
        self._records: list[StepRecord | None] = []

    def add(self, log: StepLog) -> None:
        """Append the steps of a log."""
        self._logs.append(log)
        self._starts.append(len(self))
        self._records += [None] * len(log.runs)

    def numbers(self) -> Floats:
        """The old value, the target and the new value of every update that stands on a step's row."""
        tables = [log.last_steps for log in self._logs]
        if self._reader.algorithm.delays_updates:
            tables += [log.updates for log in self._logs]
        return np.concatenate([table[name] for name in ("old", "target", "new") for table in tables])

    def targets(self) -> tuple[Ints, Floats, Ints]:
        """Of every update: its state, its target, and the state that the step which made it led to."""
        steps = np.concatenate([log.last_steps for log in self._logs])
        next_states = steps["next_state"].astype(np.int64)
        if not self._reader.algorithm.delays_updates:
            return steps["state"].astype(np.int64), steps["target"], next_states
        updates = np.concatenate([log.updates for log in self._logs])
        by_step = np.concatenate([np.diff(log.first_update) for log in self._logs])
        states = updates["entry"].astype(np.int64) // self._reader.world.n_actions
        return states, updates["target"], np.repeat(next_states, by_step)

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> StepRecord: ...

    @overload
    def __getitem__(self, index: slice) -> list[StepRecord]: ...

    def __getitem__(self, index: int | slice) -> StepRecord | list[StepRecord]:
        if isinstance(index, slice):
            return [self[step] for step in range(len(self))[index]]
        record = self._records[index]
        if record is None:
            record = self._read(index % len(self))
            self._records[index] = record
        return record

    def _read(self, index: int) -> StepRecord:
        part = bisect_right(self._starts, index) - 1
        log = self._logs[part]
        row = index - self._starts[part]
        reader = self._reader
        reader.run_array[0] = log.runs[row]
        reader.last_step_array[0] = log.last_steps[row]
        reader.log.next_q[:] = log.next_q[row]
        if reader.run["n_updates"]:
            updates = log.updates[log.first_update[row] : log.first_update[row + 1]]
            reader.log.updates[: len(updates)] = updates
        if reader.run["n_path"]:
            path = log.path[log.first_path_step[row] : log.first_path_step[row + 1]]
            reader.log.path[: len(path)] = path
        if reader.run["n_details"]:
            details = log.details[log.first_detail[row] : log.first_detail[row + 1]]
            reader.log.details[: len(details)] = details
        if reader.run["n_weight_updates"]:
            weights = log.weight_updates[log.first_weight_update[row] : log.first_weight_update[row + 1]]
            reader.log.weight_updates[: len(weights)] = weights
        record = reader.last_step()
        assert record is not None
        return record
