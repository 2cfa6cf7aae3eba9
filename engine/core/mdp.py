"""A world as data: its states, each state's actions, and what every action can lead to.

States are numbered from 0, in reading order. One more, numbered `world.end`, is where an episode goes when it ends
at no state in particular. A state's actions sit in `world.n_actions` slots, some of which may be empty; a state with no
actions is terminal. An *entry* is one (state, action) pair, numbered `state * n_actions + action`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.core.inputs import NamedFeatures, NamedSensor, Reading, StateSensor
from engine.core.layout import RunFields
from engine.core.motion import Axis, Motion, Point
from engine.core.moves import move_called
from engine.core.pictures import Picture, Pictured
from engine.errors import InputError, hint
from engine.i18n import N_, count, counted, in_language, language, listing, tr
from engine.native.instructions import Index

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

MAX_STATES = 2_000_000
MAX_ACTIONS = 64  # in one state
MAX_ENTRIES = 16_000_000
ONLY_ACTION = "go"  # what JSON and Python call the one slot of a world that has no actions


def check_size(states: int, n_actions: int) -> None:
    """Refuse a world that is too large, before anything is allocated for it."""
    for size, most, message in (
        (states, MAX_STATES, N_("This world has {size} states; the limit is {most}.")),
        (n_actions, MAX_ACTIONS, N_("A state has {size} actions; the limit is {most}.")),
        (states * n_actions, MAX_ENTRIES, N_("This world's Q table has {size} entries; the limit is {most}.")),
    ):
        if size > most:
            raise InputError(tr(message, size=count(size), most=count(most)))


class Outcome(NamedTuple):
    """One thing that an action can lead to."""

    probability: float
    next_state: int
    reward: float


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Everything that can happen. Entry e's outcomes are the items `first[e]` up to `first[e + 1]`."""

    first: Ints
    probability: Floats
    next_state: Ints
    reward: Floats
    reward_sd: Floats | None  # Gaussian noise on each reward; None where there is none at all
    starts: Ints
    start_probability: Floats

    def of(self, entry: int) -> list[Outcome]:
        """An entry's outcomes, with those that are alike merged."""
        merged: dict[tuple[int, float], float] = {}
        for item in range(self.first[entry], self.first[entry + 1]):
            key = int(self.next_state[item]), float(self.reward[item])
            merged[key] = merged.get(key, 0.0) + float(self.probability[item])
        return [Outcome(probability, *key) for key, probability in merged.items()]


class Dynamics(Protocol):
    """A world in compiled code: a NamedTuple of arrays with these methods, each `inlined`. `run` has the generator."""

    def start(self, run: RunFields) -> Index:
        """Draw the position where an episode begins."""

    def move(self, run: RunFields, position: Index, action: Index, n_actions: Index) -> tuple[Index, float]:
        """Draw the next position and the reward. It may add to `run.score`."""

    def observe(self, position: Index) -> Index:
        """The state that the agent sees."""


class SuccessMeasure(NamedTuple):
    """One of the curves that show how well the agent does in a kind of world."""

    column: str  # a field of `engine.core.records.Curve`
    title: str
    axis_includes: tuple[float, ...] = ()  # whatever the data


@dataclass(eq=False, kw_only=True)
class World(Pictured):
    """What all worlds share, and all that the rest of qboard asks of a kind of world. It does not change once read.

    A *position* is where things really stand, and a state is what the agent sees of that. Mostly the two are one.
    """

    family: ClassVar[str] = "gridworld"  # worlds of one family share one run in the window
    usual_view: ClassVar[str] = "q"  # of the board, unless the user has chosen another
    is_bandit: ClassVar[bool] = False  # one state, and an episode is one action: formulas then have no s, s′ or γ
    score_name: ClassVar[str] = ""  # what `run.score` counts here, if anything, as the command line calls it
    axes: ClassVar[tuple[Axis, ...]] = ()  # if its states are the cells of a space of real numbers
    usual_steps: ClassVar[int | None] = None  # how long to learn for, where that is not a number of episodes
    measures: ClassVar[tuple[SuccessMeasure, ...]] = (
        SuccessMeasure("returns", N_("Return by episode")),
        SuccessMeasure("steps", N_("Steps by episode")),
    )

    states: Sequence[str]
    actions: Sequence[str]  # every action's name
    slots: Ints  # [state, slot] → an index into `actions`, or −1 where there is no action
    name: str = "world"  # what it was opened as: a built-in name, a file's stem or `gym:…`
    text: str = ""  # the file that builds it again; empty for a `gym:` world
    assumptions: Sequence[str] = ()  # what was assumed to read it from a bare map or a table
    titles: str | Mapping[str, str] = ""
    descriptions: str | Mapping[str, str] = ""
    labels: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)  # a name → what the window shows
    gamma: float = 0.9
    max_steps: int | None = None
    learning: Mapping[str, Any] = field(default_factory=dict)
    initial_q: float | Mapping[int, float] = 0.0  # one number for all, or by entry with the rest 0
    has_actions: bool = True  # a Markov reward process has none: each state's one slot is never named to people
    initial_policy: Mapping[int, Floats] = field(default_factory=dict)  # state → π by slot; the rest uniform

    @property
    def outcomes(self) -> Outcomes:
        """The whole model. Raises InputError where a world has none, or is too large to list it."""
        raise NotImplementedError

    @cached_property
    def dynamics(self) -> Dynamics:
        """How the compiled loop starts and moves in this world."""
        raise NotImplementedError

    def dynamics_with(self, motion: Motion) -> Dynamics:
        """The dynamics for one learner, whose point they move if the world has `axes`."""
        return self.dynamics

    def pushed(self, point: Point, direction: int) -> Point:
        """A point after a push by hand, to the right for 1 and to the left for −1."""
        raise InputError(tr("Nothing can be pushed in this world."))

    def can_start_at(self, point: Point) -> bool:
        """Whether a step can start at a point, if the world has `axes`."""
        raise NotImplementedError

    def cell_of_point(self, point: Point) -> int:
        """The state that holds a point, if the world has `axes`."""
        raise NotImplementedError

    # For value functions

    def check_table(self) -> None:
        """Raise InputError if a table cannot tell its states apart."""

    def coordinates(self) -> Ints | None:
        """By [state, axis], where each state lies on a board, counting from 0; None if there is no board."""
        return None

    @property
    def coordinate_names(self) -> tuple[str, ...]:
        """The names of those axes."""
        return ("x", "y")

    def move_features(self, on_v: bool) -> NamedFeatures:
        """The features `mouse`."""
        raise InputError(tr("'mouse' describes the moves of Cat & Mouse, and this is another kind of world."))

    def sensor(self, motion: Motion) -> NamedSensor:
        """What a network is told: the place along each axis of a board, or else which state it is."""
        table = self.coordinates()
        names = self.coordinate_names
        if table is None:
            table = np.arange(self.size)[:, None]
            names = (N_("state"),)
        readings = [Reading(name, int(column.max()) + 1) for name, column in zip(names, table.T, strict=False)]
        return NamedSensor(StateSensor(np.vstack([table, table[:1]]).astype(np.float32)), readings)

    def reading_label(self, index: int, value: int) -> str:
        """How a value of one of the sensor's one-hot readings is written."""
        return count(value + 1)

    @property
    def may_be_met(self) -> Bools:
        """By state, whether a learner may need its value."""
        return np.ones(self.size, bool)

    def uniform_starting_q(self, everywhere: float | None) -> float:
        """The one Q that all entries start with; 0 if the file gives them their own."""
        given = self.initial_q if everywhere is None else everywhere
        return 0.0 if isinstance(given, Mapping) else float(given)

    def slot_names(self) -> list[str]:
        """A name for each slot: that of its action in most states."""
        counts = [np.bincount(slots[slots >= 0], minlength=1) for slots in self.slots.T]
        return [self.actions[int(count.argmax())] for count in counts]

    @property
    def usual_episodes(self) -> int | None:
        """How many episodes an agent needs here, if that is far more than on a small grid."""
        return None

    @property
    def title(self) -> str:
        """The title in the user's language, or else the name."""
        return in_language(self.titles) or self.name

    @property
    def description(self) -> str:
        """The description in the user's language."""
        return in_language(self.descriptions)

    @property
    def size(self) -> int:
        """The number of states, not counting `end`."""
        return len(self.states)

    @property
    def end(self) -> int:
        """The number of the extra state where an episode goes when it ends at no state in particular."""
        return len(self.states)

    @property
    def n_actions(self) -> int:
        """The number of slots, which is the most actions that any state has."""
        return self.slots.shape[1]

    @cached_property
    def available(self) -> Bools:
        """By [state, slot], whether there is an action."""
        return self.slots >= 0

    @cached_property
    def terminal(self) -> Bools:
        """By state, whether it has no actions."""
        return np.asarray(~self.available.any(axis=1))

    @cached_property
    def can_end(self) -> bool:
        """False when it is plain that no episode ever ends: no cut-off, and no outcome that is terminal."""
        return self.max_steps is not None or bool(np.append(self.terminal, True)[self.outcomes.next_state].any())

    def picture(self) -> Picture:
        """The board before any learning, for a notebook."""
        return Picture(self, f"<World {self.name!r}: {counted(self.size, 'state')}, gamma={self.gamma}>")

    def starting_q(self, everywhere: float | None = None, out: Floats | None = None) -> Floats:
        """Q at the start, by [state, slot], with NaN where there is no action."""
        given = self.initial_q if everywhere is None else everywhere
        q = np.empty(self.slots.shape) if out is None else out
        q.fill(np.nan)
        if isinstance(given, Mapping):
            np.copyto(q, 0.0, where=self.available)
            q.flat[list(given)] = list(given.values())
        else:
            np.copyto(q, float(given), where=self.available)
        return q

    def for_seed(self, seed: int) -> "World":
        """The world as a run with this seed meets it. Most are the same for all, but a bandit's arms are drawn."""
        return self

    def rewards_for_seeds(self, seeds: Sequence[int]) -> Floats | None:
        """By [seed, entry], each entry's one mean reward, if the seed draws them. Then every episode is one step."""
        return None

    def is_position(self, position: int) -> bool:
        """Whether things can stand so, if only as an episode ends."""
        return 0 <= position <= self.end

    def state_seen(self, position: int) -> int:
        """The state that the agent sees at a position, or `end` if it cannot be there."""
        if 0 <= position < self.size:
            return position
        return self.end

    def states_on_show(self, position: int | None, focus: tuple[int, int] | None) -> Ints | None:
        """The states that the picture shows, or None for all. A planner has no position.

        `focus` is what the user has asked to see in place of the position's surroundings, if the world `has_focus`.
        """
        return None

    def positions_on_show(self, position: int | None, focus: tuple[int, int] | None) -> Ints | Floats | None:
        """Where things stand in each of the `states_on_show`, unless `positions_of` says that. A point is a row."""
        return None

    def positions_of(self, states: Ints) -> Ints | Floats | None:
        """A position, or a point, for each state; None if none can stand for it."""
        return states

    def is_position_known(self) -> bool:
        """Whether a state says all that features or a network can read of a position."""
        return True

    def has_focus(self, focus: tuple[int, int]) -> bool:
        """Whether the picture can show this focus. See `states_on_show`."""
        return False

    def position_of(self, state: int) -> int:
        """Where the agent has to be to see that state."""
        return state

    def can_act(self, position: int) -> bool:
        """Whether the agent has an action at a position."""
        state = self.state_seen(position)
        return state != self.end and not self.terminal[state]

    def can_take(self, state: int, action: int) -> bool:
        """Whether the state exists and has an action in this slot."""
        return 0 <= state < self.size and 0 <= action < self.n_actions and bool(self.available[state, action])

    def check_entry(self, state: int, action: int) -> None:
        """Raise InputError unless the state has an action in this slot."""
        if not self.can_take(state, action):
            raise InputError(tr("That action is not available in that state."))

    def state_name(self, state: int) -> str:
        """A state's name, as files and commands use it."""
        if state == self.end:
            return tr("end")
        return self.states[state]

    def label(self, name: str) -> str:
        """What the window shows for a state's or an action's name. Files and commands use the name itself."""
        label = self.labels.get(name, name)
        if isinstance(label, str):
            return label
        return label.get(language(), name)

    def state_label(self, state: int) -> str:
        """What the window calls a state."""
        return self.label(self.state_name(state))

    def action_name(self, state: int, action: int) -> str:
        """The name of the action in a state's slot."""
        return self.actions[self.slots[state, action]]

    def move_name(self, state: int, action: int) -> str:
        """The compass move that an action makes, if it goes by another name; otherwise its name."""
        return self.action_name(state, action)

    def action_title(self, name: str) -> str:
        """An action's name in a table that is written, which reads back as the same action."""
        return name

    def actions_of(self, state: int) -> dict[str, int]:
        """A state's actions: name → slot."""
        if state == self.end:
            return {}
        slots = self.slots[state].tolist()
        return {self.actions[index]: slot for slot, index in enumerate(slots) if index >= 0}

    @cached_property
    def state_numbers(self) -> dict[str, int]:
        """Each state's number, by its name."""
        return {name: state for state, name in enumerate(self.states)}

    @cached_property
    def _caseless_numbers(self) -> dict[str, int]:
        return _caseless(self.state_numbers)

    def find_state(self, name: str) -> int:
        """The state so called; letter case matters only between names that differ in nothing else."""
        state = self.state_numbers.get(name)
        if state is None:
            state = self._caseless_numbers.get(name.strip().casefold())
        if state is None:
            raise InputError(tr("There is no state '{name}'.", name=name) + " " + hint(name, self.states))
        return state

    def find_action(self, state: int, name: str) -> int:
        """The slot of a state's action; `up`, `N`, `su` and their like name the compass moves too."""
        actions = self.actions_of(state)
        if name in actions:
            return actions[name]
        caseless = _caseless(actions)
        for word in (name.strip().casefold(), move_called(name)):
            if word in caseless:
                return caseless[word]
        for slot in actions.values():  # Gymnasium's moves have numbers as their names
            if self._is_move_called(state, slot, name):
                return slot
        where = self.state_name(state)
        if not actions:
            raise InputError(tr("{state} is terminal, so it has no action '{name}'.", state=where, name=name))
        message = N_("'{name}' is not available in {state}, whose actions are: {actions}.")
        raise InputError(tr(message, name=name, state=where, actions=listing(actions)))

    def _is_move_called(self, state: int, action: int, name: str) -> bool:
        move = self.move_name(state, action)
        return move != self.action_name(state, action) and _letters(move) == _letters(move_called(name) or name)


def _letters(name: str) -> str:
    return name.casefold().translate(str.maketrans("", "", " -_"))


def _caseless(numbers: Mapping[str, int]) -> dict[str, int]:
    found: dict[str, int] = {}
    for name, index in numbers.items():
        if name.casefold() in found:
            found[name.casefold()] = -1  # two names differ only in letter case
        else:
            found[name.casefold()] = index
    return {name: index for name, index in found.items() if index >= 0}
