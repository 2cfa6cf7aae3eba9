"""Features as an exam gives them: a row for each state and action, or for each state, and a column for each feature."""

import functools
import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.core.inputs import NamedFeatures
from engine.core.mdp import Floats, World
from engine.errors import InputError, located
from engine.i18n import N_, count, tr
from engine.parsing.cells import MAX_TITLE_ROWS, Row, check_width, no_rows, normalized, split_table
from engine.parsing.files import table_text
from engine.parsing.headings import Role, column_called
from engine.parsing.names import DASHES, name_key, plain_name
from engine.parsing.numbers import NumberReader, is_number
from engine.values.features import check_count, of_entries, of_states
from engine.values.given_weights import LARGEST_FILE, MAX_ROWS, WEIGHT_WORDS, weights_text

MAX_COLUMNS = 200
NUMBERED_FEATURE = re.compile(r"[fwxφϕ]_?\{?([0-9₀-₉]+)\}?(?:\(.*\))?", re.IGNORECASE)  # such as f1 or φ₂(s,a)

_PAIR_HEADING = re.compile(r"\(?\s*(?:s|state|stato)\s*[,;/]\s*(?:a|action|azione)\s*\)?|pair|coppia", re.IGNORECASE)
_PAIR = re.compile(r"[Qfφ]?\((.+)[,;]\s*(.+)\)|(.+)[,;/]\s*(.+)|(.+)\s+(\S+)")
_CORNER = re.compile(r"features?|caratteristic[ah]e?", re.IGNORECASE)  # of a table with a row for each feature
_NO_FEATURE = re.compile(r"Q|[QV]\s*\(.*\)|(?i:notes?|nota|comments?|commento|remarks?|totals?|totale)")
_OF_Q = {Role.STATE, Role.ACTION, Role.VALUE, Role.INDEX, Role.REMARK}  # the columns of a Q table by entry
_TOTALS = ("total", "totals", "totale", "sum", "somma")
_FLAGS = {"true": 1.0, "vero": 1.0, "yes": 1.0, "sì": 1.0, "false": 0.0, "falso": 0.0, "no": 0.0}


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
    weights: str  # as the setting has them, if a row gives them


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
        text = features_text(path)
        read_table(text)
    return text


def features_text(path: Path) -> str:
    """The text of a file of features, unchecked. A workbook may hold other tables on other sheets."""
    return table_text(path, LARGEST_FILE, _holds_features)


def is_file_of_features(path: Path) -> bool:
    """Whether a file can only be a table of features. One with no actions could as well be a Q table."""
    try:
        text = table_text(path, LARGEST_FILE, lambda sheet: True)
        return _holds_features(text) and read_table(text).has_actions
    except InputError:
        return False


def _holds_features(text: str) -> bool:
    """Whether a text has the headings of a table of features, and not those of steps or of Q."""
    rows = _upright(split_table(normalized(text), MAX_ROWS)[0])
    first = _headings_at(rows)
    if first is None:
        return False
    roles = {column_called(heading) for heading in rows[first].cells if heading}
    return roles.isdisjoint((Role.REWARD, Role.NEXT_STATE)) and not (Role.VALUE in roles and roles <= _OF_Q)


@functools.lru_cache(8)
def read_table(text: str) -> FeatureTable:
    """Read and check a table's text."""
    if len(text) > LARGEST_FILE:
        raise InputError(tr("A table of features may have up to {most} characters.", most=count(LARGEST_FILE)))
    rows, separator = split_table(normalized(text), MAX_ROWS)
    rows = _upright(rows)
    first = _headings_at(rows)
    if first is None:
        raise InputError(tr("The table needs headings: state, action, and then a name for each feature."))
    headings = rows[first].cells
    if Role.NEXT_STATE in map(column_called, headings):
        raise InputError(tr("This is a table of steps. One of features has a column for each feature."))
    body = [row for row in rows[first + 1 :] if not row.is_comment and row.cells != headings]
    keys = _key_columns(headings)
    columns = _feature_columns(headings, keys)
    names = _names(rows[first], columns)
    numbers = NumberReader(body, separator)
    found: list[FeatureRow] = []
    values = []
    weights = ""
    for row in body:
        check_width(row, len(headings), separator)
        cells = [*row.cells, *[""] * len(headings)]
        with located(row.place):
            state, action = _state_and_action(headings, cells, keys)
        if name_key(state) in _TOTALS and not action and row is body[-1]:
            continue
        features = [_feature(cells[column], numbers, f"{row.place}, {headings[column]}") for column in columns]
        if _names_the_weights(state, action, headings, keys):
            weights = weights_text(features)
        else:  # a merged cell names a state for several rows
            found.append(FeatureRow(row.place, state or (found[-1].state if found else ""), action))
            values.append(features)
    if not found:
        raise no_rows()
    return FeatureTable(names, found, np.array(values), _has_actions(headings, keys), weights)


def _upright(rows: list[Row]) -> list[Row]:
    """The table with a column for each feature, and headings over its states and actions."""
    for first, top in enumerate(rows[:MAX_TITLE_ROWS]):
        if _key_columns(top.cells):
            break
        body = [row for row in rows[first + 1 :] if not row.is_comment]
        if top.is_comment or not any(top.cells[1:]) or not body:
            continue
        corner = top.cells[0]
        if _CORNER.fullmatch(corner) or (not corner and NUMBERED_FEATURE.fullmatch(body[0].cells[0])):
            headings = [_heading_over(top.cells[1:]), *top.cells[1:]]
            turned = zip_longest(headings, *(row.cells for row in body), fillvalue="")
            return [Row(top.line, list(cells)) for cells in turned if any(cells)]
        if not corner and body[0].cells[0]:  # as pandas writes an index that has no name
            keys = [_heading_over([row.cells[0] for row in body])] if top.cells[1] else ["state", "action"]
            return [Row(top.line, [*keys, *top.cells[len(keys) :]]), *body]
    return rows


def _heading_over(labels: list[str]) -> str:
    """Labels such as `(S, go)` are pairs. A cell such as `(1, 2)` is a state, and so is `room 2`."""
    for label in labels:
        is_cell = all(map(is_number, name_key(label).strip("()").split(",")))
        if label and name_key(label) not in ("w", *WEIGHT_WORDS) and (is_cell or not re.search("[,;/]", label)):
            return "state"
    return "pair"


def _headings_at(rows: list[Row]) -> int | None:
    for index, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        keys = _key_columns(row.cells)
        names = [row.cells[column] for column in _feature_columns(row.cells, keys)] if keys else []
        if not names or (len(row.cells[keys[0]]) == 1 and any(map(is_number, names))):  # a row of the state `S`
            continue
        below = [cell for later in rows[index + 1 : index + 3] for cell in later.cells]
        if not below or any(is_number(cell) or name_key(cell) in _FLAGS for cell in below):
            return index
    return None


def _feature_columns(headings: list[str], keys: list[int]) -> list[int]:
    """All the others, but for results, remarks, and a count of the rows at the left."""
    named = [column for column, name in enumerate(headings) if name and not _NO_FEATURE.fullmatch(name)]
    counts = [column for column in range(min(keys)) if column_called(headings[column]) is Role.INDEX]
    return [column for column in named if column not in keys + counts]


def _has_actions(headings: list[str], keys: list[int]) -> bool:
    return len(keys) > 1 or _PAIR_HEADING.fullmatch(headings[keys[0]]) is not None


def _state_and_action(headings: list[str], cells: list[str], keys: list[int]) -> tuple[str, str]:
    """From two columns, or from one that holds such as `(S, go)`. A dash is no action."""
    state = cells[keys[0]]
    action = cells[keys[1]] if len(keys) > 1 else ""
    if len(keys) == 1 and _has_actions(headings, keys) and name_key(state) not in ("w", *WEIGHT_WORDS, *_TOTALS):
        pair = _PAIR.fullmatch(state)
        if pair is None:
            raise InputError(tr("'{text}' is not a state and an action, such as (S, go).", text=state[:60]))
        state, action = (part.strip() for part in pair.groups() if part)
    return plain_name(state), "" if action in DASHES else plain_name(action)


def _names_the_weights(state: str, action: str, headings: list[str], keys: list[int]) -> bool:
    """Whether a row gives the starting weights. In a table of states, `w` may be a state."""
    words = ("w", *WEIGHT_WORDS) if _has_actions(headings, keys) else WEIGHT_WORDS
    return not action and name_key(state) in words


def _feature(cell: str, numbers: NumberReader, place: str) -> float:
    with located(place):
        if not cell:
            raise InputError(tr("The cell is empty. Write 0 for a feature that is off."))
        if name_key(cell) in _FLAGS:
            return _FLAGS[name_key(cell)]
        return numbers.read(cell)


def _key_columns(headings: list[str]) -> list[int]:
    """The columns of the state and of the action, if any. An `a` that is not beside the state is a feature."""
    headings = headings[: 2 * MAX_COLUMNS]
    for column, heading in enumerate(headings):
        if _PAIR_HEADING.fullmatch(heading):
            return [column]
    roles = [column_called(heading) for heading in headings]
    if Role.STATE not in roles:
        return []
    state = roles.index(Role.STATE)
    actions = [
        at for at, role in enumerate(roles) if role is Role.ACTION and (abs(at - state) == 1 or len(headings[at]) > 1)
    ]
    return [state, *sorted(actions, key=lambda at: abs(at - state))[:1]]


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
