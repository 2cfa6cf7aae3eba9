"""Functions that compiled code replaces by one machine instruction, or by a hint. `compiler` makes the replacement."""

from collections.abc import Callable
from typing import SupportsInt, TypeVar, cast

import numpy as np

Index = np.uint64  # the type of states and actions in compiled code, where a signed index costs a test for its sign
signed = cast(Callable[[SupportsInt], int], np.int64)  # compiled code's `int` would leave an Index unsigned
Integer = TypeVar("Integer", int, np.uint64, np.uint16)
Condition = TypeVar("Condition", bool, np.bool_)


def lowest_bit(value: Integer) -> Integer:
    """The place of the lowest bit that is set. There must be one."""
    return type(value)((int(value) & -int(value)).bit_length() - 1)


def count_bits(value: Integer) -> Integer:
    """How many bits are set."""
    return type(value)(int(value).bit_count())


def rarely(value: Condition) -> Condition:
    """The condition itself, with a hint to lay out the code for the case that it is false."""
    return value


def folded_product(one: Index, other: Index) -> Index:
    """The high half of a 128-bit product, exclusive-or its low half."""
    product = int(one) * int(other)
    return Index((product >> 64 ^ product) % 2**64)
