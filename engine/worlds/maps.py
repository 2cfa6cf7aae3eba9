"""A map drawn in characters, as grids and Cat & Mouse both have."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.mdp import Bools, Ints
from engine.core.moves import MOVES, cell_name, move_called
from engine.errors import InputError, hint
from engine.i18n import N_, count, tr

Symbols = NDArray[np.str_]
FLOOR = "."
WALL = "#"
START = "S"
MAX_CELLS = 250_000


def read_map(text: str, known: Collection[str]) -> Symbols:
    """The map's characters by [row, column]."""
    cells = sum(map(len, text.split()))
    if cells > MAX_CELLS:
        message = tr("The map has {size} cells; the limit is {most}.", size=count(cells), most=count(MAX_CELLS))
        raise InputError(message)
    rows = [row for line in text.splitlines() if (row := "".join(line.split()))]
    if not rows:
        raise InputError(tr("The map is empty."))
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = N_("In the map, row {row} has {cells} cells, but row 1 has {first}.")
            raise InputError(tr(message, row=index + 1, cells=len(row), first=len(rows[0])))
        if strangers := set(row).difference(known):
            column = min(map(row.index, strangers))
            message = N_("In the map, {cell} is '{symbol}', which has no meaning here.")
            raise InputError(tr(message, cell=cell_name(index, column), symbol=row[column]) + " " + hint("", known))
    return symbols_of(rows)


def symbols_of(rows: Sequence[str]) -> Symbols:
    return np.array(rows).view("U1").reshape(len(rows), -1)


def read_moves(words: Sequence[str]) -> list[str]:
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


def moved(walls: Bools, cells: Ints, down: Any, across: Any) -> tuple[Ints, Bools]:
    """Where a move takes each of the cells (numbered in reading order), and whether it was blocked."""
    height, width = walls.shape
    row = cells // width + down
    column = cells % width + across
    inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
    target = np.where(inside, row * width + column, cells)
    blocked = ~inside | walls.ravel()[target]
    return np.where(blocked, cells, target), blocked
