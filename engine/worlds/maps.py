"""A map drawn in characters, as grids and Cat & Mouse both have."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.core.mdp import Bools, Ints
from engine.core.moves import MOVES, cell_name, move_called
from engine.errors import InputError, hint
from engine.i18n import N_, count, tr, trn

Symbols = NDArray[np.str_]
FLOOR = "."
WALL = "#"
START = "S"
MAX_CELLS = 250_000


def read_map(text: str, known: Collection[str]) -> Symbols:
    """The map's characters by [row, column]."""
    rows = read_rows(text)
    for index, row in enumerate(rows):
        if unknown := set(row).difference(known):
            column = min(map(row.index, unknown))
            message = N_("In the map, {cell} is '{symbol}', which has no meaning here.")
            raise InputError(tr(message, cell=cell_name(index, column), symbol=row[column]) + " " + hint("", known))
    return symbols_of(rows)


def read_rows(text: str, walls: str = WALL) -> list[str]:
    """The map's rows, a character to a cell. Blanks are spacing or floor, and are refused where they may be either."""
    check_cells(sum(map(len, text.split())))
    lines = text.splitlines()
    drawn = [line for line in lines if line.strip()]
    if not drawn:
        raise InputError(tr("The map is empty."))
    rows = rows_without_blanks(text)
    same_length = len(set(map(len, rows))) == 1
    if FLOOR in text:  # then floor has its own character, and no blank stands for it
        uneven = _first_stray(drawn)
    else:
        uneven = _first_uneven(lines, drawn)
        if (uneven or not same_length) and (with_floor := _rows_with_floor(lines, drawn, walls)):
            return with_floor
    if uneven:
        message = N_(
            "In the map, the blanks in row {row} ('{text}') may be floor or only spacing. "
            "Write . for each cell of floor, and space the cells evenly."
        )
        row = [line for line in lines if line.strip() or line == uneven].index(uneven) + 1
        raise InputError(tr(message, row=row, text=uneven[:60]))
    for index, cells in enumerate(map(len, rows)):
        if cells != len(rows[0]):
            refusal = trn(
                "In the map, row {row} has {count} cell, but row 1 has {first}.",
                "In the map, row {row} has {count} cells, but row 1 has {first}.",
                cells,
                row=index + 1,
                first=count(len(rows[0])),
            )
            if FLOOR not in text:
                refusal += " " + tr("If blanks are meant as floor, write . for each.")
            raise InputError(refusal)
    return rows


def rows_without_blanks(text: str) -> list[str]:
    """The map's rows if every blank is spacing."""
    return [row for line in text.splitlines() if (row := "".join(line.split()))]


def check_cells(cells: int) -> None:
    """Refuse a map that has too many cells."""
    if cells > MAX_CELLS:
        message = tr("The map has {size} cells; the limit is {most}.", size=count(cells), most=count(MAX_CELLS))
        raise InputError(message)


def _gap(line: str) -> str | None:
    """The blanks that stand between each cell of a line and the next. None if they are not the same throughout."""
    gaps = set(re.split(r"\S", line.strip())[1:-1])
    gaps = {" " if gap.count("\t") == 1 else re.sub(r"[^\t]", " ", gap) for gap in gaps}  # a tab is one blank
    if len(gaps) > 1:
        return None
    return gaps.pop() if gaps else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _first_stray(drawn: list[str]) -> str | None:
    """In a map that has its own floor, the first line with blanks that look like missing cells."""
    boxed = len(set(map(len, drawn))) == 1
    for line in drawn:
        gap = _gap(line)
        shifted = _indent(line) != _indent(drawn[0])
        if gap is None or (shifted and boxed):
            return line
    return None


def _first_uneven(lines: list[str], drawn: list[str]) -> str | None:
    """The first line whose blanks do more than space the cells as in the other lines."""
    first = drawn[0]
    gap = _gap(first)
    if gap is None:
        return first
    if len(gap) > 1 and len(first.split()) == 2:  # one wide gap does not show that it is spacing
        return first
    for line in lines[lines.index(first) :]:
        if not line.strip():
            if not gap and len(line) == len(first.rstrip()):  # a whole row of blanks
                return line
        elif _gap(line) != gap or _indent(line) != _indent(first):
            return line
    return None


def _rows_with_floor(lines: list[str], drawn: list[str], walls: str) -> list[str] | None:
    """The rows with each blank as a cell of floor. None if that reading is in doubt, or gives no rectangle."""
    left = min(map(_indent, drawn))
    right = max(len(line.rstrip()) for line in drawn)
    filled = [index for index, line in enumerate(lines) if len(line) >= right or line.strip()]
    lines = lines[filled[0] : filled[-1] + 1]
    if any(len(line) < right or "\t" in line[left:right] for line in lines):
        return None
    rows = [re.sub(r"\s", FLOOR, line[left:right]) for line in lines]
    if all(set(row[1::2]) <= {FLOOR} for row in rows):
        # Every other column is blank, as in a spaced map. Only a wall along the top and the bottom proves it one.
        if len(rows) > 2 and set(rows[0][::2] + rows[-1][::2]) <= set(walls):
            rows = [row[::2] for row in rows]
        elif any(re.search(r"\S\s\S", line) for line in drawn):
            return None
    check_cells(len(rows) * len(rows[0]))
    return rows


def symbols_of(rows: Sequence[str]) -> Symbols:
    """The rows' characters as an array by [row, column]."""
    return np.array(rows).view("U1").reshape(len(rows), -1)


def read_moves(words: Sequence[str]) -> list[str]:
    """The moves that a file's `actions` name. Raises InputError for an unknown or a repeated one."""
    moves: list[str] = []
    for word in words:
        move = move_called(word)
        if move is None or move not in MOVES:
            raise InputError("actions: " + tr("'{word}' is unknown.", word=word) + " " + hint(word, MOVES))
        if move in moves:
            raise InputError("actions: " + tr("'{word}' is given twice.", word=word))
        moves.append(move)
    if not moves:
        raise InputError("actions: " + tr("The list is empty."))
    return moves


def moved(walls: Bools, cells: Ints, down: int, across: int) -> tuple[Ints, Bools]:
    """Where a move takes each of the cells (numbered in reading order), and whether it was blocked."""
    n_rows, n_columns = walls.shape
    row = cells // n_columns + down
    column = cells % n_columns + across
    inside = (row >= 0) & (row < n_rows) & (column >= 0) & (column < n_columns)
    target = np.where(inside, row * n_columns + column, cells)
    blocked = ~inside | walls.ravel()[target]
    return np.where(blocked, cells, target), blocked


def wind_mismatch(n_numbers: int, n_columns: int) -> str:
    """The message for a wind that has not one number for each column."""
    columns = trn("{count} column", "{count} columns", n_columns)
    return trn(
        "There is {count} number, but the map has {columns}.",
        "There are {count} numbers, but the map has {columns}.",
        n_numbers,
        columns=columns,
    )
