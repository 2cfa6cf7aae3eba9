"""Features that are listed state by state: one-hot, and those made of a board's columns and rows."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.core.inputs import NamedFeatures
from engine.core.mdp import Floats, Ints, World
from engine.errors import InputError
from engine.i18n import N_, count, tr
from engine.native.instructions import Index
from engine.native.jit import inlined

MAX_LISTED = 16_000_000  # features that are not 0, over all the states
MAX_WEIGHTS = 4_000_000


class ListedFeatures(NamedTuple):
    """See `engine.core.inputs.Features`. An observation is the state itself."""

    indices: Ints  # [row, rank]
    values: Floats  # [row, rank]
    rows_per_state: Index  # the number of slots if each action has a row, and otherwise 1
    row_per_action: Index  # 1 or 0 likewise
    index_per_action: Index  # where each action has a copy of a state's features: how many those are

    @inlined
    def observe(self, state: Index, position: Index) -> Index:
        return state

    @inlined
    def state_of(self, observation: Index) -> Index:
        return observation

    @inlined
    def position_of(self, state: Index) -> Index:
        return state

    @inlined
    def n_active(self) -> int:
        return self.indices.shape[1]

    @inlined
    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]:
        row = observation * self.rows_per_state + action * self.row_per_action
        return Index(self.indices[row, rank]) + action * self.index_per_action, self.values[row, rank]


class Names(Sequence[str]):
    """Names that are spelled on demand, since there may be millions. A notebook pickles them, and so `spell`."""

    def __init__(self, size: int, spell: Callable[[int], str]) -> None:
        self._size = size
        self._spell = spell

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: Any) -> Any:
        indices = range(self._size)[index]
        if isinstance(indices, range):
            return [self._spell(each) for each in indices]
        return self._spell(indices)


def check_count(n_weights: int, n_listed: int = 0) -> None:
    """Refuse features that are too many, before anything is allocated for them."""
    if n_weights > MAX_WEIGHTS:
        message = N_("These features need {size} weights; the limit is {most}.")
        raise InputError(tr(message, size=count(n_weights), most=count(MAX_WEIGHTS)))
    if n_listed > MAX_LISTED:
        message = N_("These features come to {size} numbers over all the states; the limit is {most}.")
        raise InputError(tr(message, size=count(n_listed), most=count(MAX_LISTED)))


def of_entries(world: World, indices: Ints, values: Floats, names: Sequence[str]) -> NamedFeatures:
    """Features of a state and an action, given by [entry, rank]."""
    listed = ListedFeatures(indices.astype(np.uint32), values, Index(world.n_actions), Index(1), Index(0))
    return NamedFeatures(listed, names)


def of_states(world: World, indices: Ints, values: Floats, names: Sequence[str], on_v: bool) -> NamedFeatures:
    """Features of a state, given by [state, rank]. For Q each action has a copy of them, with its own weights."""
    indices = np.ascontiguousarray(indices, np.uint32)
    values = np.ascontiguousarray(values, float)
    if on_v or not world.has_actions:
        return NamedFeatures(ListedFeatures(indices, values, Index(1), Index(0), Index(0)), names)
    used, copy_at = np.unique(world.slots[world.available], return_inverse=True)
    actions = [world.actions[action] for action in used]
    check_count(len(names) * len(actions))
    copies = Names(len(names) * len(actions), partial(_copy_name, names, actions))
    if np.array_equal(copy_at, np.nonzero(world.available)[1]):  # each slot always holds the same action
        listed = ListedFeatures(indices, values, Index(1), Index(0), Index(len(names)))
        return NamedFeatures(listed, copies, n_copies=len(actions))
    check_count(len(copies), indices.size * world.n_actions)
    first_index = np.zeros(world.slots.shape, np.int64)
    first_index[world.available] = copy_at * len(names)
    by_entry = np.repeat(indices, world.n_actions, axis=0) + first_index.reshape(-1, 1)
    features = of_entries(world, by_entry, np.repeat(values, world.n_actions, axis=0), copies)
    return features._replace(n_copies=len(actions))


def _copy_name(names: Sequence[str], actions: Sequence[str], index: int) -> str:
    return f"{names[index % len(names)]} {actions[index // len(names)]}"


def one_hot(world: World, on_v: bool) -> NamedFeatures:
    """A feature for each entry, or for each state that is not terminal."""
    has_feature = ~world.terminal if on_v else world.available.ravel()
    rows = np.flatnonzero(has_feature)
    check_count(len(rows))
    indices = np.maximum(np.cumsum(has_feature) - 1, 0)[:, None]
    values = has_feature.astype(float)[:, None]
    names = Names(len(rows), partial(_one_hot_name, world, on_v, rows))
    features = of_states(world, indices, values, names, on_v) if on_v else of_entries(world, indices, values, names)
    return features._replace(are_separate=True)


def _one_hot_name(world: World, on_v: bool, rows: Ints, index: int) -> str:
    if on_v:
        return world.states[rows[index]]
    state, action = divmod(int(rows[index]), world.n_actions)
    return f"{world.states[state]} {world.action_name(state, action)}"


def coordinates(world: World, on_v: bool) -> NamedFeatures:
    """A bias, which is always 1; and x and y, from 0 at the left and the bottom to 1 at the right and the top."""
    cells = _cells(world, "coordinates")
    shares = cells / np.maximum(cells.max(axis=0), 1)
    values = np.column_stack([np.ones(len(cells)), shares])
    names = ["bias", *(world.coordinate_names[: cells.shape[1]])]
    return of_states(world, np.broadcast_to(np.arange(len(names)), values.shape), values, names, on_v)


def blocks(world: World, on_v: bool, side: int) -> NamedFeatures:
    """State aggregation: a feature for each square of `side` cells a side, which is 1 inside it."""
    corners, indices = np.unique(_cells(world, "blocks") // side, axis=0, return_inverse=True)
    names = Names(len(corners), partial(_block_name, corners))
    return of_states(world, indices.reshape(-1, 1), np.ones((world.size, 1)), names, on_v)


def _block_name(corners: Ints, index: int) -> str:
    return f"block {tile_name(corners[index])}"


def tiles_of_cells(world: World, on_v: bool, n_tilings: int, n_tiles: int) -> NamedFeatures:
    """Tile coding over a board, by the middle of each cell. See `engine.values.tiles`."""
    cells = _cells(world, "tiles")
    shape = (n_tilings, *(n_tiles + 1,) * cells.shape[1])
    check_count(int(np.prod(shape)), world.size * n_tilings)
    intervals = ((cells + 0.5) / (cells.max(axis=0) + 1) * n_tiles * n_tilings).astype(np.int64)
    tiles = [tile_along(axis, intervals[:, axis], n_tilings) for axis in range(cells.shape[1])]
    indices = np.ravel_multi_index((np.arange(n_tilings), *tiles), shape)
    return of_states(world, indices, np.ones(indices.shape), tile_names(shape), on_v)


def tile_shifts(axis: int, n_tilings: int) -> Ints:
    """How many intervals each tiling is shifted along an axis.

    The axes take in turn the steps that give every tiling a shift of its own: with 8 tilings, 1, 3, 5 and 7.
    """
    steps = [step for step in range(1, n_tilings + 1) if math.gcd(step, n_tilings) == 1]
    return steps[axis % len(steps)] * np.arange(n_tilings) % n_tilings


def tile_along(axis: int, intervals: Ints, n_tilings: int) -> Ints:
    """By [interval, tiling], the tile that holds it. A tile is as many intervals wide as there are tilings."""
    return (intervals[:, None] + tile_shifts(axis, n_tilings)) // n_tilings


def tile_names(shape: tuple[int, ...]) -> Names:
    """The names of the tiles of an array by [tiling, tile along each axis]."""
    return Names(int(np.prod(shape)), partial(_name_in_tilings, shape))


def _name_in_tilings(shape: tuple[int, ...], index: int) -> str:
    tiling, *tile = np.unravel_index(index, shape)
    return f"tiling {tiling + 1} tile {tile_name(np.array(tile))}"


def tile_name(place: Ints) -> str:
    """Such as `3:5`, counting from 1."""
    return ":".join(str(number + 1) for number in place.tolist())


def _cells(world: World, features: str) -> Ints:
    cells = world.coordinates()
    if cells is None:
        message = N_("'{features}' needs a world whose states lie on a board. Use one-hot, or a file of features.")
        raise InputError(tr(message, features=features))
    return cells
