"""Tables by [state, slot], as dicts by the names of states and actions."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.mdp import Bools, Floats, World

_BLOCK = 256  # rows


def rows_by_name(world: World, table: Bools | Floats) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each state that has actions, with their cells of the table by name."""
    names = np.array([*world.actions, None], object)[world.slots]
    for state, actions, cells in zip(world.states, listed(names), listed(table), strict=True):
        row = dict(zip(actions, cells, strict=True))
        row.pop(None, None)  # the empty slots
        if row:
            yield state, row


def listed(array: NDArray[np.generic]) -> Iterator[Any]:
    """Its rows in Python's own types, made a few at a time."""
    return chain.from_iterable(array[first : first + _BLOCK].tolist() for first in range(0, len(array), _BLOCK))
