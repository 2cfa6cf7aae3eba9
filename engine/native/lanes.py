"""Vectors that stay in the processor's registers, with `+`, and `*` by a number. `lanes_compiler` makes them so.

Each lane is added and multiplied as a number by itself would be, so the bits are the same on every processor.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Lanes = NDArray[Any]
LANES = {"float32": 16, "float64": 4, "uint32": 8}  # how many a vector has, by its type


def load(array: NDArray[Any], first: Any) -> Lanes:
    """The vector that begins at this item."""
    return array[first : int(first) + LANES[array.dtype.name]].copy()


def store(array: NDArray[Any], first: Any, lanes: Lanes) -> None:
    """Write a vector from this item on."""
    array[first : int(first) + len(lanes)] = lanes


def padded_to(multiple: int, size: int) -> int:
    """The least multiple that is no smaller than the size."""
    return -(-size // multiple) * multiple


def aligned_zeros(size: int, kind: type) -> NDArray[Any]:
    """An array that begins on a line of the processor's cache, so that no vector of it lies across two."""
    spare: NDArray[Any] = np.zeros(size + 16, kind)
    first = -spare.ctypes.data % 64 // spare.itemsize
    return spare[first : first + size]
