"""CSV as spreadsheets write and open it, in English (commas, 0.5) and in Italian (semicolons, 0,5)."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from engine import i18n
from engine.errors import InputError, ambiguous
from engine.i18n import N_, count, read_number, tr
from engine.settings import check_value

Cell = str | int | float | None
DASHES = ("-", "–", "—", "−", "/")  # how people write that there is nothing here

_SEPARATORS = ("\t", ";", ",", "|")
_DECIMAL_MARKS = {",": ".", ";": ","}  # by separator; a table pasted with tabs may have either
_MAX_TITLE_ROWS = 50
_HEADINGS = {
    "state": "state s st from stato",
    "action": "action a at azione",
    "reward": "reward r rt+1 ricompensa premio rinforzo",
    "next_state": "nextstate s' st+1 to statosuccessivo prossimostato",
    "next_action": "nextaction a' at+1 azionesuccessiva prossimaazione",
    "episode": "episode episodio",
    "value": "value q v valore",
}
_COLUMN_CALLED = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_PLAIN_HEADING = str.maketrans("′’", "''", " _-\u00a0{}")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"[-+−]?\d*([.,])\d+")
_NOT_TEXT = re.compile(r"[-=+@'\s].*|.*\s|(?!(0|[1-9]\d{0,14})$)[\d.,(][\d.,:/%eE() +-]*", re.DOTALL)


class Row(NamedTuple):
    line: int
    cells: list[str]  # one for each heading

    @property
    def place(self) -> str:
        return tr("line {number}", number=self.line)


@dataclass(frozen=True)
class Sheet:
    headings: list[str]
    rows: list[Row]
    separator: str

    def column(self, name: str) -> int | None:
        found = [index for index, heading in enumerate(self.headings) if column_called(heading) == name]
        if len(found) > 1:
            raise InputError(tr("The column '{name}' is given twice.", name=name))
        return found[0] if found else None

    def number(self, cell: str) -> float:
        try:
            value = read_number(self._ungrouped(cell))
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
        if mark in self._decimal_marks or mark == _DECIMAL_MARKS.get(self.separator):
            return cell
        raise ambiguous(cell, cell.replace(mark, ""))

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that some number of the table plainly uses for its decimals."""
        cells = (cell for row in self.rows for cell in row.cells if not _GROUPED.fullmatch(cell))
        return {decimal[1] for cell in cells if (decimal := _DECIMAL.fullmatch(cell))}


def column_called(heading: str) -> str | None:
    return _COLUMN_CALLED.get(heading.casefold().translate(_PLAIN_HEADING))


def read_sheet(text: str, required: Collection[str], most_rows: int) -> Sheet:
    """The table under the first row that has the required columns. That row also tells the separator."""
    text = text.removeprefix("\ufeff")
    separator, header = _find_header(text, required)
    used = [index for index, heading in enumerate(header.cells) if heading]
    rows: list[Row] = []
    for row in _rows(text, separator):
        cells = row.cells + [""] * (len(header.cells) - len(row.cells))
        if row.line <= header.line or cells == header.cells:
            continue
        if any(cells[used[-1] + 1 :]) or (separator == "," and len(cells) > len(header.cells) and _splits(cells)):
            message = tr("There are more cells than headings. With commas between cells, write decimals with a point.")
            raise InputError(f"{row.place}: {message}")
        if len(rows) == most_rows:
            raise InputError(tr("The table has more than the limit of {most} rows.", most=count(most_rows)))
        rows.append(Row(row.line, [cells[index] for index in used]))
    if not rows:
        raise InputError(tr("The table has no rows under its headings."))
    return Sheet([header.cells[index] for index in used], rows, separator)


def _splits(cells: list[str]) -> bool:
    """Whether a decimal comma may have cut a number in two."""
    return any(whole.lstrip("+-−").isdigit() and part.isdigit() for whole, part in pairwise(cells))


def _find_header(text: str, required: Collection[str]) -> tuple[str, Row]:
    missing = list(required)
    for separator in _SEPARATORS:
        for row in islice(_rows(text[: csv.field_size_limit()], separator), _MAX_TITLE_ROWS):
            found = set(map(column_called, row.cells))
            lacking = [name for name in required if name not in found]
            if not lacking and sum(map(bool, row.cells)) > 1:
                return separator, row
            missing = min(missing, lacking or missing, key=len)
    message = N_("The table needs a row of headings with {required}. No column is called '{name}'.")
    raise InputError(tr(message, required=", ".join(required), name=missing[0]))


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Row(reader.line_num, [_unguarded(cell) for cell in cells])
    except csv.Error:
        raise InputError(
            tr("Line {line} has a cell that is too long. Is a quote left open?", line=reader.line_num)
        ) from None


def csv_text(rows: Iterable[Sequence[Cell]], language: str | None = None, tabs: bool = False) -> str:
    """For a spreadsheet in that language, by default the one in use; with `tabs`, to paste. Every digit is kept."""
    separator = i18n.list_separator(language)

    def written(cell: Cell) -> object:
        if isinstance(cell, float):
            return repr(float(cell) + 0.0).removesuffix(".0").replace(".", _DECIMAL_MARKS[separator])
        return _guarded(cell) if isinstance(cell, str) else cell

    text = io.StringIO()
    csv.writer(text, delimiter="\t" if tabs else separator).writerows(map(written, row) for row in rows)
    return text.getvalue()


def _guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date."""
    return "'" + text if _NOT_TEXT.fullmatch(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.fullmatch(cell, 1) else cell.strip()
