"""Tile coding over a world's points, as in Sutton and Barto's Section 9.5.4.

Several tilings cover the space, each shifted by a fraction of a tile. A point lies in one tile of each, and Q is the
sum of those tiles' weights. The tilings share α, so an update moves Q at that point by α · δ, as a table's would.
"""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from engine.core.mdp import Floats, Ints, World
from engine.core.motion import Motion, Point, interval_of
from engine.native.instructions import Index
from engine.native.jit import inlined
from engine.native.lanes import LANES, aligned_zeros, load, padded_to, store
from engine.values.approximation import ApproximateValues
from engine.values.base import Parameters
from engine.values.features import Names, check_count, tile_along, tile_names, tile_shifts
from engine.values.given_weights import starting_weights

USUAL_TILINGS = 8  # which get a loop of their own
_SLOTS = LANES["float64"]  # a tile's weights are one vector, with a lane for each action
_AT_ONCE = LANES["uint32"]  # tilings


class Tiles(NamedTuple):
    """See `engine.values.approximation.Approximator`.

    The tiles of the last two points are kept. An observation is twice the point's cell, plus which of the two it is.
    """

    now: Floats  # the learner's point
    lows: Point
    intervals_per_unit: Point
    n_intervals: int  # along each axis
    terms: Ints  # [axis, interval, tiling], flat: their sum over the axes is where a tile's weights begin
    kept: Ints  # [point, tiling], flat
    latest: Ints  # [0]: which of the two was observed last
    unit_vectors: Floats  # [action, lane], flat
    row: Floats  # room for one vector
    n_tilings: int
    usual: tuple[int, ...]  # as long as there are tilings, so that the compiler knows the number; or else empty

    @inlined
    def n_active(self) -> int:
        return len(self.usual) if len(self.usual) else self.n_tilings

    @inlined
    def stride(self) -> int:
        """The number of tilings, filled up to whole vectors."""
        return (self.n_active() + _AT_ONCE - 1) // _AT_ONCE * _AT_ONCE

    @inlined
    def observe(self, state: Index, position: Index) -> Index:
        which = self.latest[0] ^ Index(1)
        self.latest[0] = which
        for first in range(0, self.stride(), _AT_ONCE):
            tiles = load(self.terms, self.terms_along(0) + Index(first))
            for axis in range(1, len(self.lows)):
                tiles += load(self.terms, self.terms_along(axis) + Index(first))
            store(self.kept, which * Index(self.stride()) + Index(first), tiles)
        return state << Index(1) | which

    @inlined
    def terms_along(self, axis: int) -> Index:
        """Where the point's terms for one axis begin."""
        interval = interval_of(self.now[axis], self.lows[axis], self.intervals_per_unit[axis], self.n_intervals)
        return (Index(axis * self.n_intervals) + interval) * Index(self.stride())

    @inlined
    def tile(self, observation: Index, tiling: int) -> Index:
        """Where the weights of an observation's tile in one tiling begin."""
        return Index(self.kept[(observation & Index(1)) * Index(self.stride()) + Index(tiling)])

    @inlined
    def state_of(self, observation: Index) -> Index:
        return observation >> Index(1)

    @inlined
    def position_of(self, state: Index) -> Index:
        return state

    @inlined
    def q(self, weights: Floats, observation: Index, action: Index) -> float:
        """All the actions are summed, so that the processor can add up before it knows which was chosen."""
        self.write_q(weights, observation, Index(_SLOTS), self.row)
        return self.row[action]

    @inlined
    def write_q(self, weights: Floats, observation: Index, n_actions: Index, row: Floats) -> None:
        total = load(weights, self.tile(observation, 0))
        for tiling in range(1, self.n_active()):
            total += load(weights, self.tile(observation, tiling))
        store(row, Index(0), total)

    @inlined
    def add(self, weights: Floats, observation: Index, action: Index, amount: float) -> None:
        change = load(self.unit_vectors, action * Index(_SLOTS)) * (amount / self.n_active())
        for tiling in range(self.n_active()):
            tile = self.tile(observation, tiling)
            store(weights, tile, load(weights, tile) + change)

    @inlined
    def are_separate(self) -> bool:
        return False

    @inlined
    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]:
        return self.tile(observation, rank) + action, 1.0

    @inlined
    def draw_weights(self, weights: Floats, rng_state: Index) -> None:
        """The starting weights are given."""


def _weight_name(tiles: Names, actions: list[str], index: int) -> str:
    return f"{tiles[index // len(actions)]} {actions[index % len(actions)]}".strip()


class TiledValues(ApproximateValues):
    """`n_tiles` tiles span each axis, and a tiling has one more, since it is shifted."""

    reads_positions = True

    def __init__(self, world: World, motion: Motion, on_v: bool, given: str, n_tilings: int, n_tiles: int) -> None:
        self.n_tilings = n_tilings
        self.n_intervals = n_tiles * n_tilings
        self.shape = (n_tilings, *(n_tiles + 1,) * len(world.axes))
        self.n_used = 1 if on_v else world.n_actions  # of the lanes
        tiles = tile_names(self.shape)
        check_count(len(tiles) * _SLOTS)
        actions = [""] if on_v else world.slot_names()
        self.names = Names(len(tiles) * self.n_used, partial(_weight_name, tiles, actions))
        self.given = starting_weights(given, self.names) if given else None
        stride = padded_to(_AT_ONCE, n_tilings)
        approximator = Tiles(
            now=motion.now,
            lows=tuple(axis.low for axis in world.axes),
            intervals_per_unit=tuple(self.n_intervals / (axis.high - axis.low) for axis in world.axes),
            n_intervals=self.n_intervals,
            terms=self._terms(stride),
            kept=np.zeros(2 * stride, np.uint32),
            latest=np.zeros(1, np.uint64),
            unit_vectors=np.eye(_SLOTS).ravel(),
            row=aligned_zeros(_SLOTS, np.float64),
            n_tilings=n_tilings,
            usual=(0,) * n_tilings if n_tilings == USUAL_TILINGS else (),
        )
        super().__init__(world, motion, approximator, aligned_zeros(len(tiles) * _SLOTS, np.float64), on_v)
        self._used = self.weights.reshape(-1, _SLOTS)[:, : self.n_used]

    def _terms(self, stride: int) -> Ints:
        n_axes = len(self.shape) - 1
        steps = np.empty(self.shape, np.uint8).strides  # from one tiling to the next, and from one tile
        terms = np.zeros((n_axes, self.n_intervals, stride), np.int64)
        terms[0, :, : self.n_tilings] = np.arange(self.n_tilings) * steps[0]
        for axis in range(n_axes):
            tiles = tile_along(axis, np.arange(self.n_intervals), self.n_tilings)
            terms[axis, :, : self.n_tilings] += tiles * steps[axis + 1]
        return (terms * _SLOTS).astype(np.uint32).ravel()

    def weight_number(self, index: int) -> int:
        return index // _SLOTS * self.n_used + index % _SLOTS

    def reset_weights(self, initial_q: float | None, seed: int) -> None:
        if self.given is None:
            self._used.fill(self.world.uniform_starting_q(initial_q) / self.n_tilings)
        else:
            self._used[:] = self.given.reshape(self._used.shape)

    def carry_weights(self, old: Self) -> None:
        if isinstance(old, TiledValues) and old.world.axes == self.world.axes:
            self.weights[:] = old.weights

    def parameters(self, state: int, position: int) -> Parameters:
        return Parameters(names=self.names, weights=self._used.flatten())

    def tiles_at(self, point: Point) -> Floats:
        edges = np.zeros((self.n_tilings, len(point), 2))
        for index, axis in enumerate(self.world.axes):
            per_unit = self.n_intervals / (axis.high - axis.low)
            interval = np.array([int(interval_of(point[index], axis.low, per_unit, self.n_intervals))])
            first = tile_along(index, interval, self.n_tilings)[0] * self.n_tilings - tile_shifts(index, self.n_tilings)
            edges[:, index] = axis.low + (first[:, None] + [0, self.n_tilings]) / per_unit
        return edges
