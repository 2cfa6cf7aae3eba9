"""Starting weights as a user gives them: `1 3`, `near=1 cost=3`, or a file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from engine.core.given_numbers import check_value, typed_number
from engine.core.mdp import Floats
from engine.errors import InputError, located, of_setting
from engine.i18n import N_, count, tr
from engine.parsing.cells import MAX_TITLE_ROWS, Row, check_width, no_rows, normalized, split_table
from engine.parsing.files import table_text
from engine.parsing.names import name_key
from engine.parsing.numbers import NumberReader, is_number
from engine.values.feature_names import feature_numbers

LARGEST_FILE = 2**20  # bytes; a saved run holds the text with each of its settings
MAX_ROWS = 20_000
WEIGHT_WORDS = ("weight", "weights", "peso", "pesi")
_NAMED_WEIGHT = re.compile(r"\s*([^=]+?)\s*=\s*([^\s;]+?)(?:[,;]?\s+|;|,(?=\D)|[,;]?$)")


def weights_text(given: object) -> str:
    """The setting's text, from a text, a number, a list, an array or a dict."""
    if hasattr(given, "to_dict") and np.ndim(cast(Any, given)) == 1:  # a Series of pandas
        given = given.to_dict()
    if given is None:
        return ""
    if isinstance(given, Mapping):
        separator = "\n" if any(re.search("[=;]", str(name)) for name in given) else "; "
        return separator.join(f"{name}={weight}" for name, weight in given.items())
    if isinstance(given, list | tuple | np.ndarray):
        return " ".join(str(weight) for weight in np.ravel(np.array(given, object)))
    return str(given).strip()


def read_weights(path: Path) -> str:
    """The setting's text, from a file: a row for each feature with its name and its weight, or the numbers alone."""
    with located(path):
        text = normalized(table_text(path, LARGEST_FILE, lambda sheet: True))
        rows, separator = split_table(text, MAX_ROWS)
        rows = [row for row in rows if not row.is_comment]
        top = next((row for row in rows[:MAX_TITLE_ROWS] if _weight_column(row) is not None), None)
        if top is not None:
            return _weights_in(top, rows[rows.index(top) + 1 :], separator)
        if (
            rows
            and len(rows[0].cells) == 2
            and not text.lstrip().startswith(("[", "("))
            and not is_number(rows[0].cells[0])
        ):
            return _weights_in(Row(0, ["feature", "weight"]), rows, separator)
        if not rows:
            raise no_rows()
        return " ".join(line.strip() for line in text.splitlines() if not line.startswith("#")).strip()


def _weight_column(row: Row) -> int | None:
    """Where a row has the heading of the weights, if it is a row of headings."""
    if any(map(is_number, row.cells)):
        return None
    keys = [name_key(cell) for cell in row.cells]
    return next((column for column, key in enumerate(keys) if key in ("w", "value", "valore", *WEIGHT_WORDS)), None)


def _weights_in(headings: Row, rows: list[Row], separator: str) -> str:
    """The names are under `feature`, or else in the first other column, if there is one."""
    if not rows:
        raise no_rows()
    of_weights = _weight_column(headings) or 0
    others = [column for column in range(len(headings.cells)) if column != of_weights]
    others.sort(key=lambda column: name_key(headings.cells[column]) != "feature")
    numbers = NumberReader(rows, separator)
    weights: dict[object, float] = {}
    for row in rows:
        check_width(row, len(headings.cells), separator)
        cells = [*row.cells, *[""] * len(headings.cells)]
        name = cells[others[0]] if others else row.line
        with located(row.place):
            if name in weights:
                raise InputError(tr("'{word}' is given twice.", word=name))
            weights[name] = numbers.read(cells[of_weights])
    return weights_text(weights if others else list(weights.values()))


def starting_weights(text: str, names: Sequence[str], n_copies: int = 1) -> Floats:
    """A weight for each feature; 0 for one that is not named. Each action may be given the same weights."""
    with of_setting("weights"), located("weights"):
        text = text.strip().removeprefix("[").removeprefix("(").removesuffix("]").removesuffix(")")
        if "=" in text:
            return _named_weights(text, names)
        weights = [_weight(word) for word in _words(text, len(names))]
        if len(weights) * n_copies == len(names):
            weights *= n_copies
        if len(weights) != len(names):
            message = N_("There are {features} features, and so as many weights are needed, not {given}.")
            raise InputError(tr(message, features=count(len(names)), given=count(len(weights))))
        return np.array(weights)


def _words(text: str, n_features: int) -> list[str]:
    """A comma between digits is a decimal comma, unless nothing else separates several weights."""
    words = re.split(r"\s*;\s*|,?\s+", text.strip(" ,;"))
    if len(words) == 1 and n_features > 1:
        return words[0].split(",")
    return words


def _named_weights(text: str, names: Sequence[str]) -> Floats:
    pairs = [line.rpartition("=")[::2] for line in text.splitlines()]  # a name may itself hold = or ;
    if not {name for name, _ in pairs} <= set(names):
        if left_over := _NAMED_WEIGHT.sub("", text).strip():
            raise InputError(tr("'{text}' is not of the form name=weight.", text=left_over[:60]))
        pairs = _NAMED_WEIGHT.findall(text)
    features = feature_numbers([name for name, _ in pairs], names)
    weights = np.zeros(len(names))
    seen = set()
    for feature, (name, word) in zip(features, pairs, strict=True):
        if feature in seen:
            raise InputError(tr("'{word}' is given twice.", word=name))
        seen.add(feature)
        weights[feature] = _weight(word)
    return weights


def _weight(word: str) -> float:
    weight = typed_number(word)
    if weight is None:
        raise InputError(tr("'{text}' is not a number.", text=word[:60]))
    check_value(weight)
    return float(weight)
