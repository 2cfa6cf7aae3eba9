"""The forms in which students keep Q, and the stand-in for their environment."""

from collections import defaultdict
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

import numpy as np

from engine.homework.check.runner.faults import Uncheckable
from engine.homework.check.runner.names import Role, role_of

N_STATES = 4  # of which a step uses 1 and 2, since code often takes the first or the last for the goal
State = int | tuple[int, int] | str


class Layout(StrEnum):
    """How a table holds its values."""

    ARRAY = "a numpy array"
    ARRAYS = "a dict of numpy arrays"
    LISTS = "a list for each state"
    DICTS = "a dict of dicts"
    PAIRS = "a dict by (state, action)"


class States(Enum):
    """What a table's states are."""

    NUMBERS = auto()
    GRID = auto()  # (row, column)
    TEXT = auto()  # for code that looks up str(state)


class WatchedDict(dict[Any, Any]):
    """A dict that notes the keys that are looked up in vain."""

    def __init__(self, items: dict[Any, Any], missed: list[object]) -> None:
        super().__init__(items)
        self.missed = missed

    def __contains__(self, key: object) -> bool:
        found = super().__contains__(key)
        if not found:
            self.missed.append(key)
        return found

    def __missing__(self, key: object) -> Any:
        self.missed.append(key)
        raise KeyError(key)

    def get(self, key: object, default: object = None, /) -> Any:
        if key in self:
            return self[key]
        return default

    def setdefault(self, key: object, default: object = None, /) -> Any:
        if key not in self:
            self[key] = default
        return self[key]


class Form(NamedTuple):
    """A table's layout, and what its states are."""

    layout: Layout
    states: States

    def state(self, number: int) -> State:
        """The state with this number."""
        if self.states == States.GRID:
            return (number, number)
        if self.states == States.TEXT:
            return str(number)
        return number

    def build(self, rows: list[list[float]], missed: list[object]) -> Any:
        """A table with these rows. Keys that it lacks are added to `missed` when they are looked up."""
        if self.layout == Layout.ARRAY and self.states == States.GRID:
            grid = np.zeros((len(rows), len(rows), len(rows[0])))
            grid[np.diag_indices(len(rows))] = rows
            return grid
        if self.layout == Layout.ARRAY:
            return np.array(rows)
        items: dict[Any, Any] = {}
        for number, row in enumerate(rows):
            state = self.state(number)
            if self.layout == Layout.ARRAYS:
                items[state] = np.array(row)
            elif self.layout == Layout.LISTS:
                items[state] = list(row)
            elif self.layout == Layout.DICTS:
                items[state] = WatchedDict(dict(enumerate(row)), missed)
            else:
                items |= {(state, action): value for action, value in enumerate(row)}
        return WatchedDict(items, missed)

    def read(self, table: Any, number: int, action: int) -> Any:
        """One entry of a table."""
        if self.layout == Layout.PAIRS:
            return table[self.state(number), action]
        return table[self.state(number)][action]


def is_table(thing: object) -> bool:
    """Whether something could be a table of Q."""
    if isinstance(thing, np.ndarray):
        return thing.ndim > 1
    if isinstance(thing, list):
        return bool(thing) and isinstance(thing[0], list)
    return isinstance(thing, dict)


def forms_like(own_table: object) -> list[Form]:
    """The forms to try, the likeliest first. A table of the student's own rules out the others."""
    forms = [Form(layout, states) for states in States for layout in _layouts(own_table)]
    return [form for form in forms if form != Form(Layout.ARRAY, States.TEXT)]


def _layouts(table: object) -> list[Layout]:
    if not is_table(table):
        return list(Layout)
    if isinstance(table, np.ndarray):
        return [Layout.ARRAY]
    if isinstance(table, list):
        if table[0] and isinstance(table[0][0], list):  # q[row][column][action], which an array also allows
            return [Layout.ARRAY]
        return [Layout.LISTS]
    assert isinstance(table, dict)
    item = next(iter(table.values()), None)
    if isinstance(table, defaultdict) and table.default_factory:
        try:
            item = table.default_factory()
        except Exception:  # it may need a variable that only the training sets
            item = None
    for kind, layout in ((np.ndarray, Layout.ARRAYS), (list, Layout.LISTS), (dict, Layout.DICTS)):
        if isinstance(item, kind):
            return [layout]
    if isinstance(item, int | float):
        return [Layout.PAIRS]
    return [layout for layout in Layout if layout != Layout.ARRAY]


class Space(list[int]):
    """The numbers from 0, as a list and as Gymnasium's `Discrete`."""

    def __init__(self, n: int) -> None:
        super().__init__(range(n))
        self.n = n

    def sample(self) -> int:
        """Any one of the numbers."""
        return 0


class UnknownToEnvironment(Uncheckable, AttributeError):
    """The code asks its environment for more than its sizes."""


class Environment:
    """Stands in for a student's environment. It knows only how many states and actions there are."""

    def __init__(self, n_actions: int) -> None:
        self.action_space = Space(n_actions)
        self.observation_space = Space(N_STATES)
        self.unwrapped = self

    def __getattr__(self, name: str) -> object:
        role = role_of(name)
        if role == Role.N_ACTIONS:
            return self.action_space.n
        if role == Role.N_STATES or name == "nS":
            return N_STATES
        if role == Role.ACTIONS:
            return self.action_space
        raise UnknownToEnvironment(f"uses env.{name}, but the steps come from qboard's world. Pass it as an argument")
