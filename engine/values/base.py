"""What the rest of qboard asks of a value function: `Values` in compiled code, and `ValueFunction` in Python."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

from engine.core.inputs import Reading
from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.saved_arrays import Arrays
from engine.errors import InputError
from engine.i18n import tr
from engine.native.instructions import Index


class Values(Protocol):
    """A NamedTuple of arrays with these methods, each `inlined`. A set of actions is a number's bits.

    The methods, and so the rules and the behaviours, know a state by its *observation*: the number that `observe` gives
    for it. A table's is the state itself. Another may say more, and may be good only until two more have been made.
    """

    @property
    def n_actions(self) -> Index: ...

    def with_n_actions(self, n_actions: Index) -> Self:
        """The same, with a number that the compiler knows, so that loops over the actions are unrolled."""

    def observe(self, state: Index, position: Index) -> Index:
        """The observation of where things now stand."""

    def state_of(self, observation: Index) -> Index: ...

    def observation_of(self, state: Index) -> Index:
        """The reverse, in a world where the state says all that is observed."""

    def available(self, state: Index) -> Index:
        """The actions of a state."""

    def is_terminal(self, state: Index) -> bool: ...

    def q(self, state: Index, action: Index) -> float:
        """−∞ for an action that is not available, so that no max needs a mask; 0 in a terminal state."""

    def max_q(self, state: Index) -> float: ...

    def best_actions(self, state: Index) -> Index:
        """The actions that have the largest Q."""

    def v(self, state: Index) -> float: ...

    def add_to_q(self, state: Index, action: Index, amount: float) -> bool:
        """Move Q(s,a) by α · TD error. Returns whether the state's best actions changed."""

    def add_to_v(self, state: Index, amount: float) -> None: ...

    def count_visit(self, state: Index, action: Index) -> None: ...

    def visits(self, state: Index, action: Index) -> int: ...

    def has_weights(self) -> bool:
        """Whether the estimates are worked out from weights. Only then are the methods below of any use."""

    def n_active(self) -> int:
        """How many features, at most, are not 0 for one state and action."""

    def active(self, state: Index, action: Index, rank: int) -> tuple[Index, float]:
        """The index of the weight of one of those, and the feature's value."""

    def weight(self, index: Index) -> float: ...

    def draw_weights(self, rng_state: Index) -> None:
        """Draw the starting weights for the seed that gives this state of the generator, if they are random."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Parameters:
    """Copies of the weights, for a picture. Features have the first three fields, and a network the others."""

    names: Sequence[str] = ()
    weights: Floats | None = None
    in_use: Bools | None = None  # None where no feature can be switched off
    readings: Sequence[Reading] = ()
    layers: tuple[Floats, ...] = ()  # by [input, unit], with the biases as the last row
    activations: tuple[Floats, ...] = ()  # where the agent stands: of the inputs, each hidden layer, and the outputs

    @property
    def input_names(self) -> list[str]:
        """A network's inputs. A one-hot reading has one for each of its values, counted from 1."""
        names = []
        for reading in self.readings:
            names += [f"{reading.name} {value + 1}" for value in range(reading.n_values)] or [reading.name]
        return names


class Sample(NamedTuple):
    """Copies of the estimates for some states, a row for each."""

    q: Floats  # [row, slot], NaN where there is no action
    values: Floats  # the largest Q, or V
    best: Ints  # the actions with the largest Q, as bits
    visits: Ints  # [row, slot]


class ValueFunction(ABC):
    """The estimates of one learner in one world."""

    compiled: Values
    on_v = False  # whether V is learned by itself, and not read from Q
    has_weights = False
    reads_positions = False  # whether it sees more of where things stand than the state says

    def __init__(self, world: World) -> None:
        self.world = world

    @property
    def n_bytes(self) -> int:
        """The rough size of what `save` gives."""
        return 12 * self.world.slots.size

    def changing(self) -> tuple[object, ...]:
        """The arrays that learning changes, perhaps in tuples."""
        return (self.compiled,)

    def switch_off(self, names: Collection[str]) -> None:
        """Count these features, and no others, as 0. Raises InputError, and changes nothing, for an unknown one."""
        if names:
            raise InputError(tr("These values have no features that can be switched off."))

    def parameters(self, state: int, position: int) -> Parameters | None:
        """The weights, if there are any. The agent stands in this state, at this position."""
        return None

    @abstractmethod
    def reset(self, initial_q: float | None, seed: int) -> None:
        """Go back to the world's starting values, or to this one everywhere, with nothing visited."""

    @abstractmethod
    def learn_v(self, on_v: bool) -> None:
        """Change between learning Q and learning V. V starts as the largest Q."""

    @abstractmethod
    def value(self, state: int, action: int) -> float:
        """Q(state, action), or V(state) while V is learned."""

    @abstractmethod
    def set_value(self, state: int, action: int, value: float) -> None:
        """Set Q(state, action), or V(state) while V is learned."""

    @abstractmethod
    def sample(self, states: Ints | None, steps: int, positions: Ints | Floats | None = None) -> Sample:
        """The estimates of these states, or of all. No entry has been visited more than `steps` times.

        `positions` are as `World.positions_on_show` gives them.
        """

    @abstractmethod
    def states_visited(self) -> int:
        """How many states the agent has acted in."""

    @abstractmethod
    def carry_over(self, old: Self, states: Ints, entries: Ints) -> None:
        """Take what was learned in another world. For each of its states and entries: the one here, or −1."""

    @abstractmethod
    def save(self) -> Arrays:
        """Copies of all that `load` needs."""

    @abstractmethod
    def load(self, arrays: Arrays, on_v: bool) -> None: ...
