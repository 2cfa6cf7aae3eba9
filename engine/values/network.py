"""Q as a neural network, which takes a state's readings and gives a Q for each action. `layers` has its arithmetic."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.core.inputs import Reading, Sensor, Singles
from engine.core.mdp import Floats, Ints, World
from engine.core.motion import Motion
from engine.core.saved_arrays import Arrays, all_within, array_of, require
from engine.errors import InputError
from engine.i18n import N_, count, tr
from engine.native.instructions import Index
from engine.native.jit import compiled, inlined, outlined
from engine.native.lanes import aligned_zeros
from engine.native.rng import CERTAIN, nth_draw, seeded
from engine.values.approximation import ApproximateValues
from engine.values.base import Parameters
from engine.values.layers import Batch, Layers, forward, layers_for

MAX_INPUTS = 1024
LARGEST_WEIGHT = 1e9  # that a saved run may hold; Adam moves a weight by about α a step


class Encoding(NamedTuple):
    """How readings become inputs. Each array has an item for each `Reading`."""

    n_values: Ints
    middles: Singles
    scales: Singles

    @inlined
    def encode(self, readings: Singles, inputs: Singles, first: int) -> None:
        """Write one row of inputs, from the item `first` on."""
        for reading in range(len(self.n_values)):
            if self.n_values[reading] == 0:
                inputs[Index(first)] = (readings[reading] - self.middles[reading]) / self.scales[reading]
                first += 1
            for value in range(self.n_values[reading]):
                inputs[Index(first + value)] = np.float32(value) == readings[reading]
            first += self.n_values[reading]


class Network(NamedTuple):
    """See `engine.values.approximation.Approximator`. It learns by DQN's rule alone, and not by `add`.

    The readings of the last two states are kept. An observation is twice the state, plus which of the two it is.
    """

    sensor: Sensor
    encoding: Encoding
    layers: Layers
    readings: Singles  # [which, reading]
    latest: Ints  # [0]: which of the two was observed last
    known_q: Floats  # [which, slot]
    is_known: Ints  # by which: whether `known_q` is what the weights give
    one_row: Batch
    previous: Singles  # the weights before the last step

    @inlined
    def observe(self, state: Index, position: Index) -> Index:
        which = self.latest[0] ^ Index(1)
        self.latest[0] = which
        self.is_known[which] = 0
        self.sensor.read(state, position, self.readings[which])
        return state << Index(1) | which

    @inlined
    def which(self, observation: Index) -> Index:
        """Which of the two kept states it is."""
        return observation & Index(1)

    @inlined
    def forget_q(self) -> None:
        """The weights have changed."""
        self.is_known[0] = 0
        self.is_known[1] = 0

    @inlined
    def state_of(self, observation: Index) -> Index:
        return observation >> Index(1)

    @inlined
    def position_of(self, state: Index) -> Index:
        return self.sensor.position_of(state)

    @inlined
    def q(self, weights: Singles, observation: Index, action: Index) -> float:
        which = self.which(observation)
        if not self.is_known[which]:
            _evaluate(self.encoding, self.layers, weights, self.readings[which], self.one_row, self.known_q[which])
            self.is_known[which] = 1
        return self.known_q[which, action]

    @inlined
    def write_q(self, weights: Singles, observation: Index, n_actions: Index, row: Floats) -> None:
        for action in range(np.int64(n_actions)):
            row[action] = self.q(weights, observation, Index(action))

    @inlined
    def add(self, weights: Singles, observation: Index, action: Index, amount: float) -> None:
        """Only an evaluation comes here, with α = 0."""

    @inlined
    def are_separate(self) -> bool:
        return False

    @inlined
    def n_active(self) -> int:
        return 0

    @inlined
    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]:
        return Index(0), 0.0

    @inlined
    def draw_weights(self, weights: Singles, rng_state: Index) -> None:
        _draw_weights(self.layers, weights, rng_state)


@outlined
def _evaluate(encoding: Encoding, layers: Layers, weights: Singles, readings: Singles, row: Batch, q: Floats) -> None:
    encoding.encode(readings, row.inputs, 0)
    forward(layers, weights, row, 1)
    for action in range(len(q)):
        q[action] = row.outputs[action]


@compiled
def _draw_weights(layers: Layers, weights: Singles, rng_state: Index) -> None:
    """Each weight is uniform within ±1/√(its layer's inputs). The biases stay 0."""
    for layer in layers:
        bound = 1 / math.sqrt(layer.n_inputs)
        for source in range(layer.n_inputs):
            for unit in range(layer.n_units):
                index = layer.first + source * layer.n_columns + unit
                share = (np.int64(nth_draw(~rng_state, Index(index))) + 0.5) / CERTAIN
                weights[index] = (2 * share - 1) * bound


def n_inputs_of(readings: list[Reading]) -> int:
    """How many inputs some readings make."""
    return sum(reading.n_values or 1 for reading in readings)


class NetworkValues(ApproximateValues):
    """A network with two hidden layers of `n_hidden` units."""

    reads_positions = True

    def __init__(self, world: World, motion: Motion, n_hidden: int) -> None:
        sensor = world.sensor(motion)
        self.readings = list(sensor.readings)
        n_inputs = n_inputs_of(self.readings)
        if n_inputs > MAX_INPUTS:
            message = N_("A network would need {size} inputs in this world; the limit is {most}.")
            raise InputError(tr(message, size=count(n_inputs), most=count(MAX_INPUTS)))
        self.layers = layers_for(n_inputs, n_hidden, world.n_actions)
        size = self.layers[2].end()
        self.network = Network(
            sensor=sensor.compiled,
            encoding=Encoding(
                n_values=np.array([reading.n_values for reading in self.readings], np.int64),
                middles=np.array([reading.middle for reading in self.readings], np.float32),
                scales=np.array([reading.scale for reading in self.readings], np.float32),
            ),
            layers=self.layers,
            readings=np.zeros((2, len(self.readings)), np.float32),
            latest=np.zeros(1, np.uint64),
            known_q=np.zeros((2, world.n_actions)),
            is_known=np.zeros(2, np.int64),
            one_row=Batch.empty(self.layers, 1),
            previous=aligned_zeros(size, np.float32),
        )
        super().__init__(world, motion, self.network, aligned_zeros(size, np.float32), on_v=False)

    def reset_weights(self, initial_q: float | None, seed: int) -> None:
        self.weights.fill(0)
        _draw_weights(self.layers, self.weights, Index(seeded(seed)))
        self.network.previous[:] = self.weights

    def carry_weights(self, old: Self) -> None:
        if old.readings == self.readings and old.world.slot_names() == self.world.slot_names():
            self.weights[:] = old.weights
            self.network.previous[:] = old.weights

    def weights_before(self, updates: NDArray[np.void]) -> Singles:
        return self.network.previous

    def matrices(self) -> tuple[Floats, ...]:
        """Each layer's weights by [input, unit], with the biases as the last row."""
        blocks = (self.weights[layer.first : layer.end()].reshape(-1, layer.n_columns) for layer in self.layers)
        return tuple(block[:, : layer.n_units].astype(float) for block, layer in zip(blocks, self.layers, strict=True))

    def parameters(self, state: int, position: int) -> Parameters:
        network = self.network
        positions = self.motion.now[None] if self.world.axes else np.array([position])
        self._q_at(self.weights, np.array([state]), positions)  # which leaves the activations in `one_row`
        sizes = (self.layers[0].n_inputs, *(layer.n_units for layer in self.layers))
        activations = tuple(units[:size].astype(float) for units, size in zip(network.one_row, sizes, strict=True))
        return Parameters(readings=self.readings, layers=self.matrices(), activations=activations)

    def save(self) -> Arrays:
        return {**super().save(), "previous_weights": self.network.previous.astype(float)}

    def load(self, arrays: Arrays, on_v: bool) -> None:
        super().load(arrays, on_v)
        self.network.previous[:] = arrays["previous_weights"]

    def check(self, arrays: Arrays, steps: int) -> None:
        super().check(arrays, steps)
        for name in ("weights", "previous_weights"):
            require(name, all_within(array_of(arrays, name, "f", len(self.weights)), -LARGEST_WEIGHT, LARGEST_WEIGHT))
