"""The numbers and the true-or-false flags in a table's cells."""

import re
from collections.abc import Sequence
from functools import cached_property

from engine.core.given_numbers import check_value
from engine.errors import InputError, ambiguous
from engine.i18n import read_number, tr
from engine.parsing.cells import Row
from engine.parsing.names import NULLS, name_key, unwrapped
from engine.parsing.spreadsheet import DECIMAL_MARKS

_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"[-+−]?\d*([.,])\d+")
_NUMBER = re.compile(r"[-+−–]? ?[.,]?\d[\d.,' \u00a0\u202f]*(?:[eE][-+]?\d+|/\d+)?")
_MINUS = re.compile(r"^[-−–] ?")
_TRUE = ("true", "t", "yes", "y", "vero", "v", "sì", "si", "x", "✓", "✔", "np.true_", "done", "terminal", "end", "1")
_FALSE = ("false", "f", "no", "n", "falso", "np.false_", "0")
_FLAGS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)


def is_number(cell: str) -> bool:
    """Whether a cell is written as a number, in any of the accepted ways."""
    return _NUMBER.fullmatch(unwrapped(cell)) is not None


def is_flag(cell: str) -> bool:
    """Whether a cell says yes or no."""
    return name_key(cell) in _FLAGS


def read_flag(cell: str) -> bool | None:
    """`True`, `1.0`, `yes`, `VERO` and their opposites; None for a cell that says nothing."""
    key = name_key(cell)
    if key in _FLAGS:
        return _FLAGS[key]
    if not key or key in NULLS:
        return None
    raise InputError(tr("'{text}' is neither true nor false.", text=cell[:60]))


class NumberReader:
    """Reads the numbers of one table, whose separator and other numbers tell whether `1.000` is a thousand."""

    def __init__(self, rows: Sequence[Row], separator: str) -> None:
        self._rows = rows
        self._separator = separator

    def read(self, cell: str) -> float:
        """The number in a cell. Raises InputError for anything else."""
        text = unwrapped(cell)
        if text.startswith(("–", "- ", "− ")):
            text = _MINUS.sub("-", text)
        try:
            value = read_number(self._ungrouped(text))
        except InputError:
            raise
        except ValueError:
            raise InputError(tr("'{text}' is not a number.", text=cell[:60])) from None
        check_value(value)
        return value

    def _ungrouped(self, cell: str) -> str:
        """A number without the marks between its thousands."""
        grouped = _GROUPED.fullmatch(cell)
        if not grouped:
            return cell
        mark = grouped[1]
        if mark not in ".," or len(re.findall("[.,]", cell)) > 1:
            return cell.replace(mark, "")
        if mark == DECIMAL_MARKS.get(self._separator) or mark in self._decimal_marks:
            return cell
        raise ambiguous(cell, cell.replace(mark, ""))

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that some number of the table plainly uses for its decimals."""
        cells = (cell for row in self._rows for cell in row.cells if not _GROUPED.fullmatch(cell))
        return {decimal[1] for cell in cells if (decimal := _DECIMAL.fullmatch(cell))}
