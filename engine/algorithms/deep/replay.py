"""DQN's replay memory: the latest steps, in a ring."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.algorithms.base.memory import ENTRIES, Rows, counter
from engine.core.inputs import Singles
from engine.core.mdp import Ints
from engine.native.instructions import Index
from engine.native.jit import inlined

COLUMNS = (ENTRIES, "rewards", "next_states", "readings", "next_readings")


class Replay(NamedTuple):
    """A step's *age rank* counts from the oldest, so a draw does not depend on where the ring begins."""

    entries: Ints
    rewards: Singles
    next_states: Ints
    readings: Singles  # [row, reading]
    next_readings: Singles
    length: Ints
    oldest: Ints

    @classmethod
    def of(cls, rows: Rows, capacity: int, n_readings: int) -> Self:
        """The newest of these steps that fit. Those of a world with other readings are of no use."""
        replay = cls(
            entries=np.zeros(capacity, np.uint32),
            rewards=np.zeros(capacity, np.float32),
            next_states=np.zeros(capacity, np.uint32),
            readings=np.zeros((capacity, n_readings), np.float32),
            next_readings=np.zeros((capacity, n_readings), np.float32),
            length=counter(0),
            oldest=counter(0),
        )
        if rows["readings"].shape[1] == n_readings:
            replay.length[0] = length = min(capacity, len(rows[ENTRIES]))
            for name, column in zip(COLUMNS, replay, strict=False):
                column[:length] = rows[name][len(rows[name]) - length :]
        return replay

    def rows(self) -> dict[str, NDArray[Any]]:
        """Copies of the steps, oldest first."""
        length = self.length[0]
        columns = zip(COLUMNS, self, strict=False)
        return {name: np.roll(column[:length], -self.oldest[0], axis=0) for name, column in columns}

    @inlined
    def row_of(self, rank: int) -> Index:
        """Where the step of this age rank is."""
        row = self.oldest[0] + rank
        return Index(row - len(self.entries) if row >= len(self.entries) else row)

    @inlined
    def remember(
        self, entry: Index, reward: float, next_state: Index, readings: Singles, next_readings: Singles
    ) -> None:
        """Add a step. Once the ring is full, it takes the place of the oldest."""
        row = self.row_of(self.length[0])
        if self.length[0] < len(self.entries):
            self.length[0] += 1
        else:
            self.oldest[0] = self.row_of(1)
        self.entries[row] = entry
        self.rewards[row] = reward
        self.next_states[row] = next_state
        for reading in range(len(readings)):
            self.readings[row, reading] = readings[reading]
            self.next_readings[row, reading] = next_readings[reading]
