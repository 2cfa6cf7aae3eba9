"""The forms in which students keep Q."""

import importlib
import sys
from collections import defaultdict
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

import numpy as np

N_STATES = 4  # of which a step uses 1 and 2, since code often takes the first or the last for the goal
END = "terminal"  # the name of a terminal state, in code that asks for it
FRAME_INDEXERS = {"loc", "iloc", "at", "iat"}
_NEXT_STATE = 2
State = int | tuple[int, int] | str


class Layout(StrEnum):
    """How a table holds its values."""

    ARRAY = "a numpy array"
    ARRAYS = "a dict of numpy arrays"
    LISTS = "a list for each state"
    DICTS = "a dict of dicts"
    PAIRS = "a dict by (state, action)"
    FRAME = "a pandas DataFrame"


_DICTS = (Layout.ARRAYS, Layout.LISTS, Layout.DICTS, Layout.PAIRS)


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
    """A table's layout, and what its states and actions are."""

    layout: Layout
    states: States
    actions: tuple[object, ...] = ()  # the student's own, such as "up" and "down"; with none, they are numbers
    names_the_end: bool = False  # whether the next state is called END
    action_first: bool = False  # whether an entry is Q[a, s]

    def swapped(self) -> "Form":
        """The same with the action first, if the layout can be so."""
        is_matrix = self.layout == Layout.ARRAY and self.states != States.GRID
        return self._replace(action_first=is_matrix or self.layout in (Layout.PAIRS, Layout.FRAME))

    def key(self, number: int, action: int) -> tuple[Any, Any]:
        """The pair that an entry is found by."""
        if self.action_first:
            return self.action(action), self.state(number)
        return self.state(number), self.action(action)

    def action(self, number: int) -> Any:
        """The action with this number."""
        if self.actions:
            return self.actions[number]
        return number

    def state(self, number: int) -> State:
        """The state with this number."""
        if self.names_the_end and number == _NEXT_STATE:
            return END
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
            return np.array(rows).T if self.action_first else np.array(rows)
        if self.layout == Layout.FRAME:
            pandas = importlib.import_module("pandas")  # the student's own: qboard does not need it
            states = pandas.Index([self.state(number) for number in range(len(rows))])
            frame = pandas.DataFrame(rows, index=states, columns=[self.action(index) for index in range(len(rows[0]))])
            return frame.T.copy() if self.action_first else frame
        items: dict[Any, Any] = {}
        for number, row in enumerate(rows):
            state = self.state(number)
            if self.layout == Layout.ARRAYS:
                items[state] = np.array(row)
            elif self.layout == Layout.LISTS:
                items[state] = list(row)
            elif self.layout == Layout.DICTS:
                items[state] = WatchedDict({self.action(index): value for index, value in enumerate(row)}, missed)
            else:
                items |= {self.key(number, index): value for index, value in enumerate(row)}
        return WatchedDict(items, missed)

    def read(self, table: Any, number: int, action: int) -> Any:
        """One entry of a table."""
        if self.layout == Layout.FRAME:
            return table.at[self.key(number, action)]
        if self.layout == Layout.PAIRS or self.action_first:
            return table[self.key(number, action)]
        return table[self.state(number)][self.action(action)]

    def added_keys(self, table: Any, n_actions: int) -> list[object]:
        """The rows and columns that a DataFrame has gained, since it was asked for some that it lacked."""
        if not is_frame(table):
            return []
        states, actions = table.axes[::-1] if self.action_first else table.axes
        return [*states[N_STATES:], *actions[n_actions:]]


def is_frame(thing: object) -> bool:
    """Whether something is a pandas DataFrame."""
    return isinstance(thing, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_table(thing: object) -> bool:
    """Whether something could be a table of Q."""
    if isinstance(thing, np.ndarray):
        return thing.ndim > 1
    if isinstance(thing, list):
        return bool(thing) and isinstance(thing[0], list)
    return isinstance(thing, dict) or is_frame(thing)


def forms_like(own_table: object, may_be_frame: bool = False) -> list[Form]:
    """The forms to try, the likeliest first. A table of the student's own rules out the others."""
    layouts = _layouts(own_table)
    if may_be_frame and own_table is None:
        layouts.append(Layout.FRAME)
    forms = [Form(layout, states) for states in States for layout in layouts]
    return [form for form in forms if form != Form(Layout.ARRAY, States.TEXT)]


def forms_with_actions(forms: list[Form], actions: tuple[object, ...]) -> list[Form]:
    """Those of the forms in which an action need not be a number, with these actions."""
    by_name = (Layout.DICTS, Layout.PAIRS, Layout.FRAME)
    return [form._replace(actions=actions) for form in forms if form.layout in by_name]


def _layouts(table: object) -> list[Layout]:
    if not is_table(table):
        return [Layout.ARRAY, *_DICTS]
    if is_frame(table):
        return [Layout.FRAME]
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
    return list(_DICTS)
