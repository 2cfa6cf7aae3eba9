"""Checking arrays that came from a file. Compiled code tests no index, so every one is tested before it gets there."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.mdp import World

Arrays = Mapping[str, NDArray[Any]]
LARGEST = 1e150  # beyond what a diverging run reaches, and far enough from overflow
MAX_COUNT = 2**53


class UnsoundError(ValueError):
    """No run could have written these arrays. The message is the name of the array or the field."""


def require(part: str, holds: object) -> None:
    """Raise UnsoundError for this part unless the condition holds."""
    if not holds:
        raise UnsoundError(part)


def all_within(values: NDArray[Any], low: float = -LARGEST, high: float = LARGEST) -> bool:
    """Whether every value lies in the range. NaN lies in none."""
    if not values.size:
        return True
    return bool(low <= values.min().item() and values.max().item() <= high)


def array_of(arrays: Arrays, name: str, kinds: str, *shape: int | None, float_bytes: int = 8) -> NDArray[Any]:
    """The array so called, if it has one of these numpy kinds and this shape, in which None is any length."""
    array = arrays.get(name)
    if array is None or array.dtype.kind not in kinds or array.ndim != len(shape):
        raise UnsoundError(name)
    require(name, all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)))
    require(name, array.dtype.kind != "f" or array.dtype.itemsize == float_bytes)
    return array


def are_entries(world: World, entries: NDArray[Any]) -> bool:
    """Whether each is an available action of a state."""
    return all_within(entries, 0, world.slots.size - 1) and bool(world.available.flat[entries.astype(np.int64)].all())


def are_in_acting_states(world: World, entries: NDArray[Any]) -> bool:
    """Whether each is a slot of a state that is not terminal. That is how an entry names a state's V."""
    return all_within(entries, 0, world.slots.size - 1) and not world.terminal[entries // world.n_actions].any()
