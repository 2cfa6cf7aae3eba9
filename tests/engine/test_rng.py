"""Drawing one of some options, which are given as bits."""

import pytest

from engine.native.instructions import Index
from engine.native.rng import CERTAIN, pick

EDGES = [twelfth * CERTAIN // 12 + step for twelfth in range(1, 12) for step in (-1, 0, 1)]


@pytest.mark.parametrize("options", [*range(1, 18), 0b1010_0000_0110, 2**63 + 1])
def test_each_option_gets_an_equal_share_of_the_random_bits_in_order(options):
    places = [place for place in range(64) if options >> place & 1]
    for bits in (0, *EDGES, CERTAIN - 1):
        assert pick(Index(options), Index(bits)) == places[bits * len(places) // CERTAIN]
