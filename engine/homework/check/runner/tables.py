"""The forms in which students keep Q."""

from collections import defaultdict
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

import numpy as np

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
    """A table's layout, and what its states and actions are."""

    layout: Layout
    states: States
    actions: tuple[object, ...] = ()  # the student's own, such as "up" and "down"; with none, they are numbers

    def action(self, number: int) -> Any:
        """The action with this number."""
        if self.actions:
            return self.actions[number]
        return number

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
                items[state] = WatchedDict({self.action(index): value for index, value in enumerate(row)}, missed)
            else:
                items |= {(state, self.action(index)): value for index, value in enumerate(row)}
        return WatchedDict(items, missed)

    def read(self, table: Any, number: int, action: int) -> Any:
        """One entry of a table."""
        if self.layout == Layout.PAIRS:
            return table[self.state(number), self.action(action)]
        return table[self.state(number)][self.action(action)]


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


def forms_with_actions(own_table: object, actions: tuple[object, ...]) -> list[Form]:
    """Those of `forms_like` in which an action need not be a number, with these actions."""
    forms = forms_like(own_table)
    return [form._replace(actions=actions) for form in forms if form.layout in (Layout.DICTS, Layout.PAIRS)]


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
