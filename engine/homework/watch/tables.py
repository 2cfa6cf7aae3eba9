"""Reading a student's Q table in the forms that tutorials give it. Reading never adds a key to a defaultdict."""

import math
from collections.abc import Hashable, Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.core.mdp import MAX_ENTRIES
from engine.errors import InputError
from engine.homework.check.runner.tables import is_frame
from engine.i18n import N_, tr

State = Hashable  # an observation: a number, or a tuple of numbers
Row = list[float]  # by action
MISSING = math.nan  # an entry that the table does not have. It is always this object, so equal rows compare equal
_FRAME_ROW_COST = 20  # rows of a list that take as long to read as one of a DataFrame
_ENTRIES_PER_ROW = 500  # that numpy compares in the time that Python takes to read one row


class Spaces(NamedTuple):
    """What a table needs to know of an environment."""

    observations: tuple[range, ...]  # a range for each number in an observation
    actions: range


class Change(NamedTuple):
    """An entry whose value has changed."""

    state: State
    action: int
    old: float
    new: float


def changes_in(state: State, before: Row, after: Row) -> list[Change]:
    """The entries that differ between two readings of a row. The old value of one that was added is MISSING."""
    return [
        Change(state, action, old, new)
        for action, (old, new) in enumerate(zip(before, after, strict=True))
        if old != new and new is not MISSING and (old is MISSING or not math.isnan(old))
    ]


class Table:
    """A table of lists or dicts, and its rows as they were last seen.

    It may be indexed `[state][action]`, `[state, action]`, or with a tuple's numbers one by one.
    """

    def __init__(self, source: Any, spaces: Spaces) -> None:
        self.source = source
        self.spaces = spaces
        self._seen: dict[State, Row] = {}
        self._uneven: State | None = None  # the last state that was remembered with different values in its row

    @property
    def precision(self) -> float:
        """The relative rounding error of a value. It is never less than that of 32 bits, which a loop may use."""
        return float(np.finfo(np.float32).eps)

    @property
    def holds_integers(self) -> bool:
        """Whether the table drops the fraction of what is written to it."""
        rows = (_item(self.source, state) for state in self._seen)
        return any(isinstance(row, np.ndarray) and row.dtype.kind in "iub" for row in rows)

    @property
    def shares_rows(self) -> bool:
        """Whether two states have one and the same row."""
        rows = [row for state in self._seen if (row := _item(self.source, state)) is not None]
        return len(set(map(id, rows))) < len(rows)

    @property
    def grows(self) -> bool:
        """Whether an entry that it lacks stands for a default value, until the loop adds it."""
        return isinstance(self.source, dict)

    @property
    def scan_cost(self) -> int:
        """The work of one `scan`, in rows."""
        return len(self._seen)

    def can_read(self, source: Any) -> bool:
        """Whether another object has the same form, and so may take the place of `source`."""
        return type(source) is type(self.source)

    def row(self, state: State) -> Row:
        """The values of a state's actions, as they are now."""
        source = self.source
        actions = self.spaces.actions
        row = _item(source, state)
        if row is None and isinstance(state, tuple):
            row = source
            for part in state:
                row = _item(row, part)
        if isinstance(row, np.ndarray):
            row = row.tolist()
        if isinstance(row, list | tuple) and len(row) == len(actions):
            return _numbers(row)
        if isinstance(row, Mapping):
            return _numbers([row.get(action) for action in actions])
        if not isinstance(source, Mapping):
            return [MISSING] * len(actions)
        values = [source.get((state, action)) for action in actions]
        if isinstance(state, tuple) and all(value is None for value in values):
            values = [source.get((*state, action)) for action in actions]
        return _numbers(values)

    def last_seen(self, state: State) -> Row | None:
        """A row as it was last remembered or scanned."""
        return self._seen.get(state)

    def remember(self, state: State, row: Row) -> None:
        """Take a row's present values as known, so that `scan` does not report them."""
        self._seen[state] = row
        if row.count(row[0]) < len(row):
            self._uneven = state

    def scan(self, most: int) -> list[Change]:
        """The entries, up to so many, that have changed since they were last seen."""
        changes = []
        for state, before in self._seen.items():
            after = self.row(state)
            if after != before:
                changes += changes_in(state, before, after)
                self._seen[state] = after
        return changes[:most]

    def has_changed_rows(self, count: int) -> bool:
        """Whether at least so many rows differ from when they were last seen."""
        changed = (state for state, before in self._seen.items() if self.row(state) != before)
        return len(list(islice(changed, count))) == count

    def was_cleared(self) -> bool:
        """Whether what had been learned is gone. It reads one row, unless that one is gone."""
        if self._uneven is None or len(set(self._seen[self._uneven])) == 1:
            return False
        if len(set(self.row(self._uneven))) > 1:
            return False
        return len({value for state in self._seen for value in self.row(state) if math.isfinite(value)}) <= 1


class ArrayTable(Table):
    """A numpy array. A scan compares all of it with one copy, unless it is too large to be copied."""

    def __init__(self, source: NDArray[Any], spaces: Spaces) -> None:
        super().__init__(source, spaces)
        n_actions = len(spaces.actions)
        n_parts = len(spaces.observations)
        self._action_axis = -1
        if source.ndim >= 2 and source.shape[-1] != n_actions:
            self._action_axis = 0
        if source.ndim < 2 or source.shape[self._action_axis] != n_actions or n_parts not in (1, source.ndim - 1):
            raise _wrong_shape(source.shape, (*map(len, spaces.observations), n_actions))
        self._shape = self._by_state().shape[:-1]
        self._is_unfolded = n_parts < len(self._shape)  # Q[row, column, action], where the observation is one number
        self._starts = [0] * len(self._shape)
        if self._shape == tuple(map(len, spaces.observations)):
            self._starts = [part.start for part in spaces.observations]
        self._indices: dict[State, tuple[int, ...] | None] = {}
        self._copy = self._by_state().copy() if source.size <= MAX_ENTRIES else None

    @property
    def precision(self) -> float:
        if self.source.dtype == np.float16:
            return float(np.finfo(np.float16).eps)
        return super().precision

    @property
    def holds_integers(self) -> bool:
        return self.source.dtype.kind in "iub"

    @property
    def scan_cost(self) -> int:
        if self._copy is None:
            return super().scan_cost
        return 4 + self._copy.size // _ENTRIES_PER_ROW

    def can_read(self, source: Any) -> bool:
        return super().can_read(source) and (source.shape, source.dtype) == (self.source.shape, self.source.dtype)

    def row(self, state: State) -> Row:
        index = self._index(state)
        if index is None:
            return [MISSING] * len(self.spaces.actions)
        row: Row = self._by_state()[index].tolist()
        return row

    def remember(self, state: State, row: Row) -> None:
        super().remember(state, row)
        index = self._index(state)
        if self._copy is not None and index is not None:
            self._copy[index] = row

    def scan(self, most: int) -> list[Change]:
        if self._copy is None:
            return super().scan(most)
        now = self._by_state()
        differs = now != self._copy
        if not differs.any():
            return []
        changes = []
        for *index, action in np.argwhere(differs & ~np.isnan(self._copy))[:most].tolist():
            entry = (*index, action)
            changes.append(Change(self._state(index), action, float(self._copy[entry]), float(now[entry])))
        np.copyto(self._copy, now, casting="unsafe")
        self._seen |= {change.state: self.row(change.state) for change in changes}
        return changes

    def _by_state(self) -> NDArray[Any]:
        """The table, with the actions along its last axis."""
        source: NDArray[Any] = self.source
        if self._action_axis == 0:
            return source.transpose(*range(1, source.ndim), 0)
        return source

    def _index(self, state: State) -> tuple[int, ...] | None:
        """Where a state's row is, or None if the array does not reach that far."""
        if state not in self._indices:
            self._indices[state] = self._find_index(flattened(state))
        return self._indices[state]

    def _find_index(self, parts: list[int]) -> tuple[int, ...] | None:
        if self._is_unfolded:
            if not 0 <= parts[0] < math.prod(self._shape):
                return None
            return tuple(map(int, np.unravel_index(parts[0], self._shape)))
        index = tuple(part - start for part, start in zip(parts, self._starts, strict=True))
        if not all(-size <= part < size for part, size in zip(index, self._shape, strict=True)):
            return None
        return index

    def _state(self, index: list[int]) -> State:
        if self._is_unfolded:
            return int(np.ravel_multi_index(tuple(index), self._shape))
        parts = tuple(part + start for part, start in zip(index, self._starts, strict=True))
        return parts if len(parts) > 1 else parts[0]


class FrameTable(Table):
    """A pandas DataFrame, with a column for each action in their order. A row's label is a state, or that as text."""

    def __init__(self, source: Any, spaces: Spaces) -> None:
        super().__init__(source, spaces)
        if source.shape[1] != len(spaces.actions):
            raise _wrong_shape(source.shape, (math.prod(map(len, spaces.observations)), len(spaces.actions)))

    def can_read(self, source: Any) -> bool:
        return super().can_read(source) and source.shape[1] == self.source.shape[1]

    @property
    def grows(self) -> bool:
        return True

    @property
    def scan_cost(self) -> int:
        return _FRAME_ROW_COST * super().scan_cost

    def row(self, state: State) -> Row:
        frame = self.source
        for label in (state, str(state)):
            if label in frame.index and isinstance(position := frame.index.get_loc(label), int | np.integer):
                return _numbers(frame.iloc[position].tolist())
        return [MISSING] * len(self.spaces.actions)


def table_for(source: object, spaces: Spaces) -> Table:
    """The reader for a table. Raises InputError if there is none."""
    if isinstance(source, np.ndarray) and source.dtype.kind in "fiub":
        return ArrayTable(source, spaces)
    if is_frame(source):
        return FrameTable(source, spaces)
    if not isinstance(source, Mapping | list):
        message = N_("The table must be a numpy array, a list, a dict or a DataFrame. Its type is {kind}.")
        raise InputError(tr(message, kind=type(source).__name__))
    return Table(source, spaces)


def flattened(state: Any) -> list[int]:
    """The numbers in an observation."""
    if isinstance(state, tuple):
        return [number for part in state for number in flattened(part)]
    return [state]


def _wrong_shape(found: tuple[int, ...], needed: tuple[int, ...]) -> InputError:
    message = N_("The table has the shape {found}, but this environment needs {needed}.")
    return InputError(tr(message, found=found, needed=needed))


def _item(container: object, key: Any) -> Any:
    """`container[key]`, or None."""
    if isinstance(container, dict):
        return container.get(key)
    if isinstance(container, list | np.ndarray):
        return container[key] if isinstance(key, int) and 0 <= key < len(container) else None
    if isinstance(container, Mapping) and key in container:
        return container[key]
    return None


def _numbers(values: list[Any] | tuple[Any, ...]) -> Row:
    try:
        return [MISSING if value is None else float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        return [MISSING] * len(values)
