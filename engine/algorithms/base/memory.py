"""What an algorithm remembers beyond Q.

Each lays its memory out for speed, as a NamedTuple of arrays, and gives it to the rest of qboard as *rows*: columns of
equal length, of which `entries` names the entry that each row is about. So checkpoints, saved runs, edits of the world
and the board treat every algorithm alike.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.core.mdp import Ints
from engine.core.saved_arrays import LARGEST, Arrays

Rows = Arrays
ENTRIES = "entries"
ROW = "row"
ITEM = "item"  # a second axis, for a memory that is a matrix


class Memory(Protocol):
    """A NamedTuple that a compiled rule reads and writes. It may hold the algorithm's settings too."""

    def rows(self) -> Rows:
        """Copies of all that is needed to build it again."""


class Column(NamedTuple):
    """What one column of the rows may hold. Its name is part of the saved format."""

    low: float = -LARGEST
    high: float = LARGEST
    holds_states: bool = False  # then it holds whole numbers, which follow the states when the world is edited
    axes: tuple[str, ...] = (ROW,)  # or with others, such as ITEM. One that holds states has one axis
    single: bool = False  # it holds 32-bit floats

    @property
    def kind(self) -> type:
        """The type of its items."""
        if self.holds_states:
            return int
        return np.float32 if self.single else float


class NoMemory(NamedTuple):
    """The memory of a one-step rule."""

    unused: int = 0  # numba needs a field

    def rows(self) -> Rows:
        return {ENTRIES: np.empty(0, np.int64)}


def padded(column: NDArray[Any], size: int, kind: type) -> NDArray[Any]:
    """An array that begins with the column. The zeros after it take no memory until they are written."""
    array: NDArray[Any] = np.zeros(size, kind)
    array[: len(column)] = column
    return array


def by_entry(entries: Ints, values: ArrayLike, size: int, kind: type) -> NDArray[Any]:
    """An array that holds the values at these entries, and 0 elsewhere."""
    array: NDArray[Any] = np.zeros(size, kind)
    array[entries] = values
    return array


def counter(value: int) -> Ints:
    """A number in an array, so that compiled code can change it."""
    return np.array([value], np.int64)
