"""A table's text as rows of cells. The separator is a comma, a semicolon, a tab, a bar or a run of blanks."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from engine.errors import InputError
from engine.i18n import count, tr
from engine.parsing.headings import column_called
from engine.parsing.spreadsheet import is_guarded

BLANKS = " "  # as a separator
MAX_TITLE_ROWS = 50

_SEPARATORS = ("\t", ";", ",", "|")
_SAMPLE_LENGTH = 100_000  # characters, from which the separator is told
_LONGEST_CELL = 100_000
_BARS = str.maketrans("│┃║", "|||")
_DECORATION = re.compile(
    r"[\s|+:]*(?:--|==|:-|-:)[-=\s|+:]*"  # a rule, as in Markdown
    r"|[\s\u2500-\u257f]+|```.*|\"?sep=.\"?|\[\d+ rows x \d+ columns\]"
)
_EMPTY_LINES = re.compile(r"(?:\n[ \t,;]*+(?=\n))++")
_COMMENT = re.compile(r"#+ +(?=[^,;|\s])")
_NEEDS_CARE = re.compile(r"""["“”„‘«'(\[{]""")
_BRACKETS = r"\((?:[^()\n]|\([^()\n]*\))*+\)|\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*+\]|\{[^{}\n]*\}"
_QUOTED = r'"((?:[^"]|"")*+)"|[“„”]([^“”\n]*)[”“]|‘([^\n’]*)’|«([^\n»]*)»'
_EMPHASIS = re.compile(r"(\*\*|`|\$)(.+)\1")


class Row(NamedTuple):
    """The cells on one line of a table."""

    line: int
    cells: list[str]
    is_comment: bool = False  # it started with `# `, as the headings of `np.savetxt` do

    @property
    def place(self) -> str:
        """The row, as a message names it."""
        return line_place(self.line)


def line_place(line: int) -> str:
    """A line of the table, as a message names it."""
    return tr("line {number}", number=line)


def too_many_rows(max_rows: int) -> InputError:
    """The refusal of a table past its limit."""
    return InputError(tr("The table has more than the limit of {most} rows.", most=count(max_rows)))


def no_rows() -> InputError:
    """The refusal of a table that has only headings."""
    return InputError(tr("The table has no rows under its headings."))


def too_few_cells(row: Row) -> InputError:
    """The refusal of a row that ends early."""
    return InputError(f"{row.place}: " + tr("This row has fewer cells than the others."))


def open_quote(line: int) -> InputError:
    """The refusal of a quote that has no partner."""
    return InputError(f"{line_place(line)}: " + tr("A quote is left open. Close it, or delete it."))


def split_table(text: str, max_rows: int) -> tuple[list[Row], str]:
    """The rows that are not empty, and their separator. There is room for titles and headings beyond `max_rows`."""
    separator = _separator_of(text[:_SAMPLE_LENGTH])
    room = 2 * max_rows + MAX_TITLE_ROWS  # each row may have a line such as `Episode 2` above it
    rows = list(islice(_rows(text, separator), room + 1))
    if len(rows) > room:
        raise too_many_rows(max_rows)
    return rows, separator


def _separator_of(sample: str) -> str:
    """Of the separators that split most lines, the one that shows most headings."""
    scores = {}
    for separator in _SEPARATORS:
        rows = list(islice(_rows(sample, separator, strict=False), 2 * MAX_TITLE_ROWS))
        rows = [row for row in rows if not row.is_comment] or rows
        split = [row.cells for row in rows if len(row.cells) > 1]
        if split and (2 * len(split) >= len(rows) or len(rows[-1].cells) > 1):
            scores[separator] = max(len(set(map(column_called, cells[:100])) - {None}) for cells in split)
    return max(scores, key=scores.__getitem__, default=BLANKS)


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    """With `strict`, a quote that is left open is refused."""
    if separator == "|":
        text = text.translate(_BARS)
    start = 0
    line_number = 0
    while start < len(text):
        line_number += 1
        end = text.find("\n", start)
        if end < 0:
            end = len(text)
        line = text[start:end]
        if _DECORATION.fullmatch(line):
            start = end + 1
            continue
        if comment := _COMMENT.match(line):
            start += comment.end()
            line = line[comment.end() :]
        first_line = line_number
        if _NEEDS_CARE.search(line):
            cells, end = _careful_cells(text, start, separator, line=line_number, strict=strict and not comment)
            line_number += text.count("\n", start, end)
        elif separator == BLANKS:
            cells = line.split()
        else:
            cells = [cell.strip() for cell in line.split(separator)]
        if separator == "|":
            cells = _markdown_cells(line, cells)
        if any(cells):
            yield Row(first_line, cells, comment is not None)
        elif empty_lines := _EMPTY_LINES.match(text, end):
            line_number += empty_lines[0].count("\n")
            end = empty_lines.end()
        start = end + 1


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    """Matches one cell and what ends it. The groups are four kinds of quoted cell, a bare cell, and the end."""
    if separator == BLANKS:
        return re.compile(rf"[^\S\n]*+(?:{_QUOTED}|((?:{_BRACKETS}|\S)*+))(?:[^\S\n]*+(\n|\Z)|[^\S\n]++)")
    mark = re.escape(separator)
    blanks = rf"[^\S\n{mark}]*+"
    if separator == ",":
        bare = rf"(?:{_BRACKETS}|[^\n,])*+"
    else:
        bare = rf"[^\n{mark}]*+"
    return re.compile(rf"{blanks}(?:(?:{_QUOTED}){blanks}|({bare}))(?:{mark}|(\n|\Z))")


def _careful_cells(text: str, start: int, separator: str, line: int, strict: bool) -> tuple[list[str], int]:
    """The cells of a row with quotes or brackets, and where it ends."""
    cells = []
    for match in _cell_pattern(separator).finditer(text, start):
        *quoted, bare, row_end = match.groups()
        if bare is None:
            cell = next(inside for inside in quoted if inside is not None).replace('""', '"')
            is_open = cell.partition("\n")[2].count(separator) > 1  # it has swallowed a row
        else:
            cell = bare.strip()
            if is_guarded(bare) and not cell.endswith("'"):
                cell = bare  # the apostrophe also keeps a name's blanks
            is_open = cell.startswith(('"', "“", "„")) and sum(map(cell.count, '"“”„')) % 2 == 1
        if strict and len(cell) > _LONGEST_CELL:
            raise InputError(tr("Line {line} has a cell that is too long. Is a quote left open?", line=line))
        if strict and is_open:
            raise open_quote(line)
        cells.append(_without_apostrophes(cell))
        if row_end is not None:
            return cells, match.start(6)
    return cells, len(text)


def _without_apostrophes(cell: str) -> str:
    """Without Python's quotes, or the apostrophe that keeps a spreadsheet from computing a name."""
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == "'"
    if is_quoted and not cell[1:-1].startswith(("=", "@", "'")):
        return cell[1:-1]
    if is_guarded(cell):
        return cell[1:]
    return cell.strip()


def _markdown_cells(line: str, cells: list[str]) -> list[str]:
    """Without the bars at the two ends, and without emphasis."""
    if line.lstrip().startswith("|"):
        if line.rstrip().endswith("|"):
            cells = cells[1:-1]
        else:
            cells = cells[1:]
    return [match[2] if (match := _EMPHASIS.fullmatch(cell)) else cell for cell in cells]


def joined_headings(words: list[str]) -> list[str]:
    """Headings that were split at blanks, with those such as `next state` and `Reward (r)` put together again."""
    headings: list[str] = []
    for word in words:
        together = f"{headings[-1]} {word}" if headings else ""
        is_symbol_alone = len(word) == 1 and word.isalpha()
        if column_called(together) and not is_symbol_alone and not _starts_own_heading(headings[-1], word):
            headings[-1] = together
        else:
            headings.append(word)
    return headings


def _starts_own_heading(before: str, word: str) -> bool:
    """`action next state` and `episode reward` are two headings, though `action next` could be one."""
    if word.casefold() in ("next", "new", "prossimo", "prossima"):
        return True
    if before.casefold() in ("next", "new"):
        return False
    return word[0].isalpha() and column_called(before) is not None and column_called(word) is not None


def check_width(row: Row, width: int, separator: str) -> None:
    """Refuse a row with more cells than the table has columns."""
    cells = row.cells
    if len(cells) > width and (any(cells[width:]) or (separator == "," and _has_split_number(cells))):
        message = tr("There are more cells than headings. With commas between cells, write decimals with a point.")
        raise InputError(f"{row.place}: {message}")


def _has_split_number(cells: list[str]) -> bool:
    """Whether a decimal comma may have cut a number in two."""
    return any(whole.lstrip("+-−").isdigit() and part.isdigit() for whole, part in pairwise(cells))


def normalized(text: str) -> str:
    """A text with one way to write a line end and an accent, or one name typed in two ways would be two."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
