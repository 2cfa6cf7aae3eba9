"""What a rule remembers beyond Q.

Each rule lays its memory out for speed, and gives it to the rest of qboard in one common form: *rows*, a table with
one line for each entry that it has something to say about. So checkpoints, saved runs, edits to the world and the
board all treat every rule alike. The column `entries` is always there; `next_states` holds states; the rest, numbers.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.learning.agent import Agent

Rows = Mapping[str, NDArray[Any]]


class Memory(Protocol):
    @classmethod
    def of(cls, agent: Agent, rows: Rows | None) -> "Memory":
        """The memory that holds these rows; with none, the one that a learner starts with."""

    def rows(self) -> Rows: ...


class NoMemory(NamedTuple):
    nothing: int = 0

    @classmethod
    def of(cls, agent: Agent, rows: Rows | None) -> "NoMemory":
        return cls()

    def rows(self) -> Rows:
        return {"entries": np.empty(0, np.int64)}


def room(size: int, kind: type, rows: Rows | None, column: str) -> NDArray[Any]:
    """An array that begins with a column of the rows. The zeros after it take no memory until they are written."""
    array: NDArray[Any] = np.zeros(size, kind)
    if rows:
        array[: len(rows[column])] = rows[column]
    return array


def scattered(size: int, kind: type, rows: Rows | None, values: Any) -> NDArray[Any]:
    """An array by entry, which holds a column of the rows (or the values given) and is 0 elsewhere."""
    array: NDArray[Any] = np.zeros(size, kind)
    if rows:
        array[rows["entries"]] = rows[values] if isinstance(values, str) else values
    return array


def length(rows: Rows | None) -> NDArray[np.int64]:
    """The number of rows, in an array so that compiled code can change it."""
    return np.array([len(rows["entries"]) if rows else 0], np.int64)
