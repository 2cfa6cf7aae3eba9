"""Features in Python's own objects, written out as the table that a file would hold."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from engine.api.given_tables import DataFrame
from engine.core.mdp import World
from engine.errors import InputError, located
from engine.parsing.spreadsheet import Cell, csv_text
from engine.settings import with_files_read
from engine.values.given_weights import MAX_ROWS

_Row = tuple[list[str], dict[str, Any]]  # a state, perhaps with an action; and its features by name


def with_features_written(settings: Mapping[str, Any], world: World | None) -> dict[str, Any]:
    """The settings, with a text in place of a file, a dict, an array or a DataFrame of features."""
    features = settings.get("features", "")
    if isinstance(features, str | PathLike):
        return with_files_read(settings)
    with located("features"):
        return with_files_read({**settings, "features": _table_text(features, world)})


def _table_text(features: Any, world: World | None) -> str:
    if features is None:
        return "none"
    if isinstance(features, DataFrame):
        return features.to_csv()
    rows = list(_rows_of_dict(features, world) if isinstance(features, Mapping) else _rows_of_array(features, world))
    if not rows:
        raise InputError("The table is empty.")
    widths = {len(keys) for keys, _ in rows}
    if len(widths) > 1:
        raise InputError("Give features for each state, or for each state and action, but not both.")
    names = list(dict.fromkeys(name for _, values in rows for name in values))
    # The empty column keeps a feature called `a` from being read as the action.
    table: list[list[Cell]] = [[*("state", "action")[: widths.pop()], None, *names]]
    table += ([*keys, None, *(_number(values.get(name, 0)) for name in names)] for keys, values in rows)
    return csv_text(table, "en").replace("\r\n", "\n")


def _rows_of_dict(features: Mapping[Any, Any], world: World | None) -> Iterator[_Row]:
    """A key is a state or a (state, action). Under a state may come its actions, each with its features."""
    lengths = set()
    for key, given in features.items():
        entries = [([str(key)], given)]
        if isinstance(given, Mapping) and any(_is_several(value) for value in given.values()):
            entries = [([str(key), str(action)], values) for action, values in given.items()]
        elif _is_entry(key, world):
            entries = [([str(part) for part in key], given)]
        for keys, values in entries:
            if not isinstance(values, Mapping):
                lengths.add(np.size(values))
            yield keys, _by_name(values)
    if len(lengths) > 1:
        raise InputError("The lists of features differ in length.")


def _is_entry(key: object, world: World | None) -> bool:
    """Whether a key is a (state, action). With no world to ask, a pair of numbers is a state, such as a cell."""
    if not (isinstance(key, tuple) and len(key) == 2):
        return False
    if world is not None:
        return str(key) not in world.state_numbers
    return not all(isinstance(part, int | np.integer) for part in key)


def _rows_of_array(features: Any, world: World | None) -> Iterator[_Row]:
    """By [state, feature] or [state, slot, feature]. With no world, states and actions are named by their numbers."""
    try:
        array = np.asarray(features, float)
    except (TypeError, ValueError):
        array = np.zeros(0)
    if array.ndim not in (2, 3):
        raise InputError("Give a name, a file, a dict, or an array by [state, feature] or [state, action, feature].")
    if np.prod(array.shape[:-1]) > MAX_ROWS:
        raise InputError(f"The array has more than the limit of {MAX_ROWS:,} rows of features.")
    if world is not None:
        needed = (world.size, world.n_actions)[: array.ndim - 1]
        if array.shape[:-1] != needed:
            raise InputError(f"This world needs the shape {(*needed, array.shape[-1])}, not {array.shape}.")
    for place in np.ndindex(array.shape[:-1]):
        if world is None:
            yield [str(number) for number in place], _by_name(array[place])
        elif world.available[place].any():
            actions = [world.action_name(place[0], slot) for slot in place[1:]]
            yield [world.states[place[0]], *actions], _by_name(array[place])


def _is_several(value: object) -> bool:
    return isinstance(value, Mapping | Sequence | np.ndarray) and not isinstance(value, str)


def _by_name(values: Any) -> dict[str, Any]:
    """Features that have no names are f1, f2 and so on."""
    if isinstance(values, Mapping):
        return {str(name): value for name, value in values.items()}
    return {f"f{number}": value for number, value in enumerate(np.ravel(np.array(values, object)), 1)}


def _number(value: Any) -> Cell:
    """What is no number is left for the table's reader to refuse, with its place."""
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value)
