"""What a world may offer to a value function that is not a table: features of its own, and a network's inputs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.native.instructions import Index
from engine.native.jit import inlined

Singles = NDArray[np.float32]


class Features(Protocol):
    """Features in compiled code: a NamedTuple with these methods, each `inlined`.

    An *observation* is one number that stands for all that the features depend on. See `engine.values.base.Values`.
    """

    def observe(self, state: Index, position: Index) -> Index: ...

    def state_of(self, observation: Index) -> Index: ...

    def position_of(self, state: Index) -> Index:
        """Where a state is seen. It is asked for only if that is one place."""

    def n_active(self) -> int:
        """How many features, at most, are not 0 for one state and action."""

    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]:
        """The index and the value of one of those."""


class ByState(NamedTuple):
    """Features of a position, for given steps, whose positions are their states."""

    features: Features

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
        return self.features.n_active()

    @inlined
    def active(self, observation: Index, action: Index, rank: int) -> tuple[Index, float]:
        position = self.features.position_of(observation)
        return self.features.active(self.features.observe(observation, position), action, rank)


class NamedFeatures(NamedTuple):
    """Features, with what Python needs to know of them."""

    compiled: Features
    names: Sequence[str]
    are_separate: bool = False  # no two states share a feature, so an update moves no other state
    n_copies: int = 1  # features of a state alone have a copy of their weights for each action


class Sensor(Protocol):
    """What a network is told of a world, in compiled code: a NamedTuple with these methods, each `inlined`."""

    def read(self, state: Index, position: Index, readings: Singles) -> None:
        """Write a few numbers that say how things stand."""

    def position_of(self, state: Index) -> Index:
        """Where a state is seen. It is asked for only if that is one place."""


class Reading(NamedTuple):
    """One of a sensor's numbers. One with `n_values` counts from 0, and is given to the network one-hot."""

    name: str  # marked by `N_`
    n_values: int = 0
    middle: float = 0.0  # otherwise its one input is (reading − middle) / scale
    scale: float = 1.0


class NamedSensor(NamedTuple):
    """A sensor, with what its numbers are."""

    compiled: Sensor
    readings: Sequence[Reading]


class StateSensor(NamedTuple):
    """A sensor whose readings are listed by state."""

    table: Singles  # [state, reading]

    @inlined
    def read(self, state: Index, position: Index, readings: Singles) -> None:
        for reading in range(self.table.shape[1]):
            readings[reading] = self.table[state, reading]

    @inlined
    def position_of(self, state: Index) -> Index:
        return state


class PointSensor(NamedTuple):
    """A sensor that reads the learner's point."""

    now: NDArray[np.float64]

    @inlined
    def read(self, state: Index, position: Index, readings: Singles) -> None:
        for axis in range(len(self.now)):
            readings[axis] = self.now[axis]

    @inlined
    def position_of(self, state: Index) -> Index:
        return state
