"""Which value function some settings ask for."""

from collections.abc import Mapping
from typing import NamedTuple

from engine.core.mdp import World
from engine.core.motion import Motion
from engine.errors import InputError, located, of_setting
from engine.i18n import N_, tr
from engine.values import features
from engine.values.base import ValueFunction
from engine.values.feature_table import features_in, is_table, read_table
from engine.values.linear import LinearValues, OneHotValues
from engine.values.network import NetworkValues
from engine.values.table import TabularValues
from engine.values.tiles import TiledValues

NO_FEATURES = "none"
ONE_HOT = "one-hot"
COORDINATES = "coordinates"
BLOCKS = "blocks"
TILES = "tiles"
MOUSE = "mouse"
FEATURES = {
    NO_FEATURES: N_("None: a table"),
    ONE_HOT: N_("One-hot"),
    COORDINATES: N_("Coordinates"),
    BLOCKS: N_("Blocks"),
    TILES: N_("Tiles"),
    MOUSE: N_("Facts about a move"),
}
_USUAL_RATES = {COORDINATES: {"alpha": 0.02}, MOUSE: {"alpha": 0.02}}  # several features are near 1 at once


class Representation(NamedTuple):
    """The settings that shape a value function. Those that it does not use are left out, so that equal means alike."""

    features: str = NO_FEATURES  # a name, or a table's text
    on_v: bool = False
    weights: str = ""
    n_tilings: int = 0
    n_tiles: int = 0
    block_size: int = 0
    n_hidden: int = 0  # units in each hidden layer of a network

    @property
    def is_table(self) -> bool:
        """Whether there is a number for each entry, and no weights."""
        return self.features == NO_FEATURES and not self.n_hidden

    @property
    def usual_rates(self) -> Mapping[str, float]:
        """The settings that these features need, where a table's would not do."""
        return _USUAL_RATES.get(self.features, {})

    def check_starting_table(self) -> None:
        """Raise InputError unless the values can start from a table of Q."""
        if self.n_hidden:
            raise InputError(tr("A network starts from random weights, and not from a table."))
        if self.features not in (NO_FEATURES, ONE_HOT):
            raise InputError(tr("With features there is no table to start from. Give the starting weights instead."))

    def __call__(self, world: World, motion: Motion) -> ValueFunction:
        """Make the value function. Raises InputError if it does not suit the world, or is too large."""
        if self.is_table:
            world.check_table()
            return TabularValues(world)
        if self.n_hidden:
            return NetworkValues(world, motion, self.n_hidden)
        if self.features == TILES and world.axes:
            return TiledValues(world, motion, self.on_v, self.weights, self.n_tilings, self.n_tiles)
        return self._linear(world, motion)

    def _linear(self, world: World, motion: Motion) -> LinearValues:
        kind = OneHotValues if self.features == ONE_HOT else LinearValues
        n_tilings = None
        weights = self.weights
        with of_setting("features"), located("features"):
            if is_table(self.features):
                table = read_table(self.features)
                named = features_in(table, world, self.on_v)
                weights = weights or table.weights
            elif self.features == ONE_HOT:
                world.check_table()
                named = features.one_hot(world, self.on_v)
            elif self.features == COORDINATES:
                named = features.coordinates(world, self.on_v)
            elif self.features == BLOCKS:
                named = features.blocks(world, self.on_v, self.block_size)
                n_tilings = 1
            elif self.features == TILES:
                named = features.tiles_of_cells(world, self.on_v, self.n_tilings, self.n_tiles)
                n_tilings = self.n_tilings
            else:
                named = world.move_features(self.on_v)
        values = kind(world, motion, named, self.on_v, weights, n_tilings)
        values.reads_positions = self.features == MOUSE
        return values
