"""What the rest of qboard asks of a value function: `Values` in compiled code, and `ValueFunction` in Python."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol, Self

from engine.core.mdp import Floats, Ints, World
from engine.core.saved_arrays import Arrays
from engine.native.instructions import Index


class Values(Protocol):
    """A NamedTuple of arrays with these methods, each `inlined`. A set of actions is a number's bits."""

    @property
    def n_actions(self) -> Index: ...

    def with_n_actions(self, n_actions: Index) -> Self:
        """The same, with a number that the compiler knows, so that loops over the actions are unrolled."""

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

    def __init__(self, world: World) -> None:
        self.world = world

    @abstractmethod
    def reset(self, initial_q: float | None) -> None:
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
    def sample(self, states: Ints | None, steps: int) -> Sample:
        """The estimates of these states, or of all. No entry has been visited more than `steps` times."""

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

    @classmethod
    @abstractmethod
    def check(cls, arrays: Arrays, world: World, steps: int, on_v: bool) -> None:
        """Raise UnsoundError unless `load` may safely be given these arrays, which came from a file."""
