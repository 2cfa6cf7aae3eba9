"""Worlds whose state is a *point*: a few real numbers, such as a car's position and velocity.

The space is also cut into cells, which are the world's states and positions. A table has a row for each cell, while
tiles and networks read the point itself, from the learner's `Motion`.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.native.instructions import Index, rarely
from engine.native.jit import inlined

PATH_LENGTH = 512  # moves remembered for the picture
Point = tuple[float, ...]


class Axis(NamedTuple):
    """One of a point's numbers."""

    name: str  # marked by `N_`
    symbol: str
    low: float  # cells and tiles cover this range, and the outermost take what lies beyond it
    high: float
    scale: float  # a network's input is the distance from the middle of the range, over this


class Motion(NamedTuple):
    """Where one learner is in such a world, and where it has been. In any other world a point has no numbers."""

    now: NDArray[np.float64]  # where the next step starts
    reached: NDArray[np.float64]  # where the last step ended, though a new episode may have begun since
    path: NDArray[np.float64]  # [move, axis]: where each move started, in a ring
    moves: NDArray[np.uint64]  # [0]: how many there have been

    @classmethod
    def empty(cls, n_axes: int) -> Self:
        """Before the first start."""
        return cls(np.zeros(n_axes), np.zeros(n_axes), np.zeros((PATH_LENGTH, n_axes)), np.zeros(1, np.uint64))

    @inlined
    def place(self, point: Point) -> None:
        """Begin at a point."""
        for axis in range(len(point)):
            self.now[axis] = point[axis]

    @inlined
    def move_to(self, point: Point) -> None:
        """Make a step."""
        move = self.moves[0]
        for axis in range(len(point)):
            self.path[move % Index(PATH_LENGTH), axis] = self.now[axis]
            self.now[axis] = point[axis]
            self.reached[axis] = point[axis]
        self.moves[0] = move + Index(1)

    def last_points(self, n_moves: int) -> NDArray[np.float64]:
        """By [point, axis], where the last so many moves started, and then where the last one ended."""
        end = int(self.moves[0])
        moves = np.arange(end - min(n_moves, PATH_LENGTH), end)
        return np.vstack([self.path[moves % PATH_LENGTH], self.reached])


@inlined
def interval_of(value: float, low: float, per_unit: float, n_intervals: int) -> Index:
    """Which of some equal intervals from `low` holds a value. The outermost also hold what lies beyond them."""
    interval = int((value - low) * per_unit)
    if rarely(not 0 <= interval < n_intervals):
        return Index(0 if interval < 0 else n_intervals - 1)
    return Index(interval)
