"""All of a run's randomness: one counter, scrambled as in Wang Yi's wyrand."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from engine.native.instructions import Index, count_bits, folded_product, rarely
from engine.native.jit import inlined

STREAM_VERSION = 1  # raise it whenever a seed would give another run than before; saved runs hold it
CERTAIN = 2**32  # the threshold that any 32 random bits are below

_INCREMENT = 0xA0761D6478BD642F
_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_NTH_SET_BIT = np.argsort(~_BITS_OF_BYTES, stable=True).astype(np.uint8).ravel()  # by 8 · byte + n
_TICKETS = 12  # which are shared evenly among 1, 2, 3 or 4 options
_WINNERS = np.array(  # by 16 · options + ticket
    [
        _NTH_SET_BIT[8 * options + ticket * options.bit_count() // _TICKETS]
        for options in range(16)
        for ticket in range(16)
    ]
)


class Generator(Protocol):
    """A record that holds the counter."""

    rng_state: Index


def seeded(seed: int) -> int:
    """The counter's start. Scrambling it keeps the streams of neighbouring seeds far apart."""
    mixed = (seed + 1) * 0xD1342543DE82EF95 % 2**64
    return (mixed ^ mixed >> 32) * 0xDABA0B6EB09322E3 % 2**64


@inlined
def draw_two(rng: Generator) -> tuple[Index, Index]:
    """Twice 32 random bits, each good for one decision."""
    rng.rng_state += Index(_INCREMENT)
    bits = _scrambled(rng.rng_state)
    return bits >> Index(32), bits & Index(CERTAIN - 1)


@inlined
def nth_draw(rng_state: Index, n: Index) -> Index:
    """The 32 random bits that a counter would give so many draws later."""
    return _scrambled(rng_state + n * Index(_INCREMENT)) >> Index(32)


@inlined
def _scrambled(counter: Index) -> Index:
    return folded_product(counter, counter ^ Index(0xE7037ED1A0B428DB))


@inlined
def draw(rng: Generator) -> Index:
    """32 random bits."""
    return draw_two(rng)[0]


@inlined
def threshold(probability: float) -> Index:
    """32 random bits are below this with the given probability."""
    return Index(np.int64(probability * CERTAIN + 0.5))


@inlined
def uniform_below(bound: Index | int, bits: Index) -> Index:
    """A uniform whole number from 0 up to the bound, made of 32 random bits."""
    return bits * Index(bound) >> Index(32)


@inlined
def pick(options: Index, bits: Index) -> Index:
    """The place of one of the set bits of `options`, uniformly."""
    options = Index(options)
    if options < Index(16):  # the same as below, but the multiplying need not wait for the options
        return Index(_WINNERS[options * Index(16) + uniform_below(_TICKETS, bits)])
    place = Index(0)
    rank = uniform_below(count_bits(options), bits)
    while rarely(rank >= count_bits(options & Index(255))):
        rank -= count_bits(options & Index(255))
        options >>= Index(8)
        place += Index(8)
    return place + Index(_NTH_SET_BIT[(options & Index(255)) * Index(8) + rank])


@inlined
def pick_weighted(weights: NDArray[np.float64], first: Index, count: Index, total: float, bits: Index) -> Index:
    """One of `count` places from `first`, in proportion to its weight, and never one of weight 0."""
    mark = (np.int64(bits) + 0.5) / CERTAIN * total
    passed = 0.0
    place = Index(0)
    for option in range(count - Index(1)):
        passed += weights[first + Index(option)]
        place += Index(passed <= mark)
    return place


@inlined
def gaussian(rng: Generator) -> float:
    """A standard normal number, by Box and Muller."""
    radius, angle = draw_two(rng)
    return math.sqrt(-2 * math.log((radius + 0.5) / CERTAIN)) * math.cos(2 * math.pi * angle / CERTAIN)
