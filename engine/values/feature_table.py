"""Features as an exam gives them: a row for each state and action, or for each state, and a column for each feature."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.core.inputs import NamedFeatures
from engine.core.mdp import Floats, World
from engine.errors import InputError, located
from engine.i18n import N_, count, tr
from engine.parsing.cells import MAX_TITLE_ROWS, Row, check_width, split_table
from engine.parsing.files import table_text
from engine.parsing.headings import Role, column_called
from engine.parsing.names import name_key, plain_name
from engine.parsing.numbers import NumberReader, is_number
from engine.values.features import check_count, of_entries, of_states

LARGEST_FILE = 2**20  # bytes; a saved run holds the text with each of its settings
MAX_ROWS = 20_000
MAX_COLUMNS = 200


class FeatureRow(NamedTuple):
    """What one row is about."""

    place: str
    state: str
    action: str  # empty in a table of states


class FeatureTable(NamedTuple):
    """A table that has been read, and not yet matched with a world."""

    names: list[str]
    rows: list[FeatureRow]
    values: Floats  # [row, feature]
    has_actions: bool


def is_table(features: str) -> bool:
    """Whether the setting `features` holds a table's text, and not a name."""
    return "\n" in features.strip()


def as_table_text(given: object) -> str | None:
    """The value of the setting `features` if it is a table's text, which is then checked; otherwise None."""
    if not (isinstance(given, str) and is_table(given)):
        return None
    with located("features"):
        read_table(given)
    return given


def read_file(path: Path) -> str:
    """The text of a file of features, once it is known to be one."""
    with located(path):
        text = table_text(path, LARGEST_FILE, lambda sheet: _headings_at(split_table(sheet, MAX_ROWS)[0]) is not None)
        read_table(text)
    return text


@functools.lru_cache(8)
def read_table(text: str) -> FeatureTable:
    """Read and check a table's text."""
    if len(text) > LARGEST_FILE:
        raise InputError(tr("A table of features may have up to {most} characters.", most=count(LARGEST_FILE)))
    rows, separator = split_table(text, MAX_ROWS)
    first = _headings_at(rows)
    if first is None:
        raise InputError(tr("The table needs headings: state, action, and then a name for each feature."))
    headings = rows[first].cells
    keys = _key_columns(headings)
    columns = [column for column, name in enumerate(headings) if column > max(keys) and name]
    names = _names(rows[first], columns)
    body = [row for row in rows[first + 1 :] if not row.is_comment]
    if not body:
        raise InputError(tr("The table has no rows under its headings."))
    numbers = NumberReader(body, separator)
    values = np.zeros((len(body), len(columns)))
    found = []
    state = ""
    for index, row in enumerate(body):
        check_width(row, columns[-1] + 1, separator)
        cells = [*row.cells, *[""] * len(headings)]
        state = plain_name(cells[keys[0]]) or state  # a merged cell names a state for several rows
        found.append(FeatureRow(row.place, state, plain_name(cells[keys[1]]) if len(keys) > 1 else ""))
        for feature, column in enumerate(columns):
            with located(f"{row.place}, {headings[column]}"):
                if not cells[column]:
                    raise InputError(tr("The cell is empty. Write 0 for a feature that is off."))
                values[index, feature] = numbers.read(cells[column])
    return FeatureTable(names, found, values, has_actions=len(keys) > 1)


def _headings_at(rows: list[Row]) -> int | None:
    for index, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        keys = _key_columns(row.cells)
        is_above_numbers = any(map(is_number, rows[index + 1].cells)) if index + 1 < len(rows) else True
        if keys and any(row.cells[max(keys) + 1 :]) and is_above_numbers:
            return index
    return None


def _key_columns(headings: list[str]) -> list[int]:
    """The columns of the state and of the action, if any. They stand together, so a later `a` may be a feature."""
    roles = [column_called(heading) for heading in headings[:4]]
    if Role.STATE not in roles:
        return []
    state = roles.index(Role.STATE)
    beside = [column for column in (state + 1, state - 1) if 0 <= column < len(roles) and roles[column] == Role.ACTION]
    return [state, *beside[:1]]


def _names(headings: Row, columns: list[int]) -> list[str]:
    if len(columns) > MAX_COLUMNS:
        message = N_("The table has {size} features; the limit is {most}.")
        raise InputError(tr(message, size=count(len(columns)), most=count(MAX_COLUMNS)))
    names = [headings.cells[column] for column in columns]
    seen = set()
    for name in names:
        if name_key(name) in seen:
            raise InputError(f"{headings.place}: " + tr("'{word}' is given twice.", word=name))
        seen.add(name_key(name))
    return names


def features_in(table: FeatureTable, world: World, on_v: bool) -> NamedFeatures:
    """A table's features in a world. Every state that can be met needs its rows."""
    if table.has_actions and on_v and world.has_actions:
        raise InputError(tr("This algorithm learns V, so it needs a row for each state, with no action."))
    by_action = table.has_actions and world.has_actions
    width = world.n_actions if by_action else 1
    check_count(len(table.names), world.size * width * len(table.names))
    values = np.zeros((world.size, width, len(table.names)))
    given = np.zeros((world.size, width), bool)
    spellings = {name_key(name): name for name in world.states}
    for row, features in zip(table.rows, table.values, strict=True):
        with located(row.place):
            known = row.state in world.state_numbers
            state = world.find_state(row.state if known else spellings.get(name_key(row.state), row.state))
            if world.terminal[state]:  # its value is 0, whatever its features are
                continue
            action = world.find_action(state, row.action) if by_action else 0
            if given[state, action]:
                raise InputError(tr("'{word}' is given twice.", word=f"{row.state} {row.action}".strip()))
        given[state, action] = True
        values[state, action] = features
    _check_complete(world, given, by_action)
    rows = values.reshape(-1, len(table.names))
    indices = np.tile(np.arange(len(table.names)), (len(rows), 1))
    if by_action:
        return of_entries(world, indices, rows, table.names)
    return of_states(world, indices, rows, table.names, on_v)


def _check_complete(world: World, given: np.ndarray, by_action: bool) -> None:
    needed = world.available if by_action else ~world.terminal[:, None]
    missing = np.argwhere(needed & ~given & world.may_be_met[:, None])
    if len(missing):
        state, action = missing[0].tolist()
        name = world.states[state]
        if by_action:
            name += f", {world.action_name(state, action)}"
        raise InputError(tr("There is no row for {name}.", name=name))
