"""Tables in Python's own objects, written out for the one reader that files go through."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from engine.errors import InputError
from engine.parsing.headings import Role, columns_called

_MAX_DEPTH = 8


@runtime_checkable
class DataFrame(Protocol):
    """A table of pandas, which qboard does not need and so cannot name."""

    def to_csv(self) -> str:
        """The table as text."""


Table = str | PathLike[str] | DataFrame | Iterable[Any]


def table_source(name: str, table: Table) -> str | Path:
    """A table's text, or its file. A `str` is text if it has several lines or stands in brackets."""
    if isinstance(table, str) and ("\n" in table or table.rstrip().endswith((")", "]", "}"))):
        return table
    if isinstance(table, str | PathLike):
        return Path(table)
    if isinstance(table, DataFrame):
        return table.to_csv()
    if not isinstance(table, Iterable) or isinstance(table, set | frozenset | bytes):
        raise InputError(f"{name}: Give a file's name, a text, a list, a dict, an array or a DataFrame.")
    if not isinstance(table, Mapping) and not hasattr(table, "tolist"):
        table = list(table)
    text = _written(name, table, depth=0)
    if text in ("[]", "{}", "array([])"):
        raise InputError(f"{name}: The table is empty.")
    if isinstance(table, defaultdict):  # the reader then knows that pandas did not write it
        return f"defaultdict(None, {text})"
    return text


def _written(name: str, value: Any, depth: int) -> str:
    """A value as Python prints it, but whole: NumPy would round its numbers and leave out rows."""
    if isinstance(value, Enum) and not isinstance(value, int | str):
        value = value.name
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, bytes):  # as in FrozenLake's `desc`
        return _written(name, value.decode(errors="replace"), depth)
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, Number) and not isinstance(value, np.generic):
        return str(value)
    if depth > _MAX_DEPTH:
        raise InputError(f"{name}: The table is nested too deeply.")
    if hasattr(value, "to_dict"):  # a Series, whose list would lose its index
        value = value.to_dict()
    if fields := _fields(value):
        value = fields
    if isinstance(value, Mapping):
        pairs = (f"{_written(name, key, depth + 1)}: {_written(name, item, depth + 1)}" for key, item in value.items())
        return _in_brackets("{}", pairs, depth)
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = list(value)
    if hasattr(value, "tolist"):  # NumPy's or PyTorch's
        text = _written(name, value.tolist(), depth + 1)
        return f"array({text})" if text.startswith("[") else text
    if isinstance(value, tuple | list):
        items = (_written(name, item, depth + 1) for item in value)
        return _in_brackets("()" if isinstance(value, tuple) else "[]", items, depth)
    raise InputError(f"{name}: A table holds names, numbers and tuples of them, not `{type(value).__name__}`.")


def _fields(value: Any) -> dict[str, Any]:
    """A step's fields by name, if it is a record. Any other named tuple, such as `Point(x, y)`, stays a tuple."""
    names: Iterable[str] = getattr(value, "_fields", ())
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    if isinstance(value, np.void):
        return {name: value[name] for name in value.dtype.names or ()}
    if Role.STATE not in columns_called(list(names)):
        return {}
    return {name: getattr(value, name) for name in names}


def _in_brackets(brackets: str, items: Iterable[str], depth: int) -> str:
    """The outermost items have a line each, so that a message's line number counts them."""
    separator = ", " if depth else ",\n"
    return brackets[0] + separator.join(items) + brackets[1]
