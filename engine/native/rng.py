"""All of a run's randomness: one counter in the run's record, scrambled as in Wang Yi's wyrand."""

import math
from typing import Any

import numpy as np

from engine.core.records import Index
from engine.native.jit import count_bits, folded_product, inlined, rarely

STREAM_VERSION = 1  # raise it whenever a seed would give another run than before; saved runs hold it
CERTAIN = 2**32  # the threshold that every half of a draw is below
_SET_BITS = np.argsort(~np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], 1, bitorder="little"), stable=True)
_NTH_BIT = _SET_BITS.astype(np.uint8).ravel()


def seeded(seed: int) -> int:
    """The counter's start. Scrambling it keeps the streams of neighbouring seeds far apart."""
    mixed = (seed + 1) * 0xD1342543DE82EF95 % 2**64
    return (mixed ^ mixed >> 32) * 0xDABA0B6EB09322E3 % 2**64


@inlined
def draw(run: Any) -> Any:
    """64 random bits."""
    run.luck += Index(0xA0761D6478BD642F)
    return folded_product(run.luck, run.luck ^ Index(0xE7037ED1A0B428DB))


@inlined
def split(bits: Any) -> Any:
    """Two halves of 32 bits, each good for one decision."""
    return bits >> Index(32), bits & Index(CERTAIN - 1)


@inlined
def threshold(chance: float) -> Any:
    """A half is below this with the given chance."""
    return Index(np.int64(chance * CERTAIN + 0.5))


@inlined
def below(bound: Any, half: Any) -> Any:
    """A uniform whole number from 0 up to the bound."""
    return half * Index(bound) >> Index(32)


@inlined
def pick(options: Any, half: Any) -> Any:
    """The place of one of the set bits, uniformly."""
    bits = Index(options)
    place = Index(0)
    rank = below(count_bits(bits), half)
    while rarely(rank >= count_bits(bits & Index(255))):
        rank = rank - count_bits(bits & Index(255))
        bits = bits >> Index(8)
        place = place + Index(8)
    return place + Index(_NTH_BIT[(bits & Index(255)) * Index(8) + rank])


@inlined
def weighted(weights: Any, first: Any, count: Any, total: float, half: Any) -> Any:
    """One of `count` places from `first`, in proportion to its weight, and never one of weight 0."""
    mark = (np.int64(half) + 0.5) / CERTAIN * total
    passed = 0.0
    place = Index(0)
    for option in range(count - Index(1)):
        passed += weights[first + Index(option)]
        place += Index(passed <= mark)
    return place


@inlined
def gaussian(run: Any) -> float:
    """A standard normal number, by Box and Muller."""
    radius, angle = split(draw(run))
    return math.sqrt(-2 * math.log((radius + 0.5) / CERTAIN)) * math.cos(2 * math.pi * angle / CERTAIN)
