"""Writing CSV as spreadsheets open it, in English (commas, 0.5) and in Italian (semicolons, 0,5)."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from engine import i18n

Cell = str | int | float | None
DECIMAL_MARKS = {",": ".", ";": ","}  # by separator; a table pasted with tabs may have either

_NOT_TEXT = re.compile(r"[-=+@'\s].*|.*\s|(?!(0|[1-9]\d{0,14})$)[\d.,(][\d.,:/%eE() +-]*", re.DOTALL)


def csv_text(rows: Iterable[Sequence[Cell]], language: str | None = None, tabs: bool = False) -> str:
    """For a spreadsheet in that language, by default the one in use; with `tabs`, to paste. Every digit is kept."""
    separator = i18n.list_separator(language)

    def written(cell: Cell) -> object:
        if isinstance(cell, float):
            return repr(float(cell) + 0.0).removesuffix(".0").replace(".", DECIMAL_MARKS[separator])
        if isinstance(cell, str):
            return _guarded(cell)
        return cell

    text = io.StringIO()
    csv.writer(text, delimiter="\t" if tabs else separator).writerows(map(written, row) for row in rows)
    return text.getvalue()


def _guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date."""
    if _NOT_TEXT.fullmatch(text):
        return "'" + text
    return text


def csv_bytes(rows: Iterable[Sequence[Cell]], language: str | None = None) -> bytes:
    """The content of a CSV file. It starts with a byte order mark, without which Excel misreads α and accents."""
    return csv_text(rows, language).encode("utf-8-sig")


def is_guarded(cell: str) -> bool:
    """Whether a cell starts with the apostrophe that `csv_text` puts before some names."""
    return cell.startswith("'") and _NOT_TEXT.fullmatch(cell, 1) is not None
