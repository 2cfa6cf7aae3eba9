"""Edits of a map: brushes, its size, the wind, slip, and mazes."""

import itertools
import math
import string
from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.core.mdp import World
from engine.core.moves import cell_name
from engine.editing.document import Document, editing, spelled
from engine.errors import InputError
from engine.i18n import N_, read_number, tr
from engine.worlds.grid.layout import CellType
from engine.worlds.grid.world import GridFile, GridWorld
from engine.worlds.maps import FLOOR, START, WALL, check_cells, wind_mismatch

Square = tuple[int, int]  # row, column
REWARDS = {"goal": 10.0, "pit": -10.0, "reward": 1.0, "cliff": -100.0, "teleport": 0.0}  # what each pays at first
_LETTERS = {"goal": "G", "pit": "P", "reward": "R", "cliff": "C", "teleport": "T"}


def kinds(document: Document) -> dict[str, CellType]:
    """The entries under [cells], by their character."""
    return getattr(document.file, "cells", {})


def painted(document: Document, squares: Iterable[Square], brush: str, reward: float = 0.0) -> Document:
    """Paint with "wall", "floor", "start", or one of REWARDS. A teleport takes two strokes: its entrance, its end."""
    squares = list(squares)
    before = document
    if brush == "wall":
        symbol = WALL
    elif brush == "floor":
        symbol = FLOOR
    elif brush == "start":
        symbol = START
        if START in _targets(document):  # a cliff needs one start, so it moves
            document = replace(document, rows=_swapped(document.rows, START, FLOOR))
            squares = squares[-1:]
    elif brush == "teleport" and (end := missing_end(document)):
        symbol = end
        squares = squares[:1]
    else:
        document, symbol = _symbol_for(_drawn(document, squares, FLOOR), brush, reward)
    return _pruned(_drawn(document, squares, symbol), before)


def missing_end(document: Document) -> str | None:
    """The symbol that a teleport leads to, if it is not on the map."""
    return min(_targets(document) - document.symbols - {START}, default=None)


def reward_of(document: Document, brush: str) -> float:
    """What the cells of this brush's kind pay here already, or else its usual reward."""
    step_reward = document.file.step_reward
    for kind in kinds(document).values():
        reward = step_reward if kind.reward is None else kind.reward
        if brush == _brush_of(kind, reward, step_reward):
            return reward
    return REWARDS[brush]


def _brush_of(kind: CellType, reward: float, step_reward: float) -> str | None:
    """The brush that paints cells of this kind, if it is one that has a reward."""
    if kind.terminal:
        return "pit" if reward < min(0, step_reward) else "goal"
    if kind.reward is None:
        return None
    return "cliff" if kind.send_to else "reward"


def line(start: Square, end: Square) -> list[Square]:
    """The squares between two, each sharing a side with the last, so that a quick stroke leaves no gap."""
    down = end[0] - start[0]
    across = end[1] - start[1]
    steps = abs(down) + abs(across)
    squares = [start]
    for step in range(1, steps + 1):
        rows = (2 * step * abs(down) + steps) // (2 * steps)
        row = start[0] + int(math.copysign(rows, down))
        column = start[1] + int(math.copysign(step - rows, across))
        squares.append((row, column))
    return squares


def resized(document: Document, height: int, width: int) -> Document:
    """Cut or extend the map at its south and east."""
    check_cells(height * width)
    rows = (*document.rows, *[""] * height)[:height]
    result = replace(document, rows=tuple(row[:width].ljust(width, FLOOR) for row in rows))
    if (wind := getattr(document.file, "wind", None)) is not None and len(wind) != width:
        result = result.with_value(("wind",), (wind + [0] * width)[:width])
    return _pruned(result, document)


def with_wind(document: Document, typed: str) -> Document:
    """The wind as people type it: a number for each column, with calm in those that are left out."""
    words = typed.strip("[] ").replace(",", " ").replace(";", " ").split()
    width = document.shape[1]
    try:
        wind = [read_number(word) for word in words]
    except ValueError:
        wind = [0.5]
    if not all(push.is_integer() for push in wind):
        raise InputError(tr("The wind is a whole number for each column, such as 0 0 1 2 1 0."))
    if len(wind) > width:
        raise InputError(wind_mismatch(len(wind), width))
    if not any(wind):
        return document.with_value(("wind",), None)
    return document.with_value(("wind",), (wind + [0] * width)[:width])


def with_slip(document: Document, way: str, chance: float) -> Document:
    """Set the probability of one way to slip. Unless that is `forward`, `forward` gets what the others leave."""
    changes = {("slip", way): chance or None}
    if way != "forward":
        others = dict(document.file.slip) | {way: chance, "forward": 0}
        changes = {("slip", "forward"): max(0.0, round(1 - sum(others.values()), 12))} | changes
    result = document.with_values(changes)
    still = dict(result.file.slip) == {"forward": 1, "left": 0, "right": 0, "back": 0}
    if still:
        return result.with_value(("slip",), None)
    return result


def with_maze(document: Document, maze: tuple[str, ...]) -> Document:
    """Take a maze as the map. A grid gets a start at its top left, and a goal at its bottom right."""
    result = replace(resized(document, len(maze), len(maze[0])), rows=maze)
    if isinstance(document.file, GridFile):
        corner = (len(maze) - 1, maze[-1].rindex(FLOOR))
        result = painted(_drawn(result, [(0, 0)], START), [corner], "goal", reward_of(document, "goal"))
    return _pruned(result, document)


def with_wall(world: World, square: Square, wall: bool) -> World:
    """The same world with one wall more or fewer. Only plain floor may become a wall."""
    document = Document.of(world.text)
    symbol = document.rows[square[0]][square[1]]
    if symbol not in (FLOOR, WALL) and not kinds(document).get(symbol, CellType()).wall:
        message = N_("{cell} is not plain floor. Change it in the editor.")
        raise InputError(tr(message, cell=cell_name(*square)))
    return _drawn(document, [square], WALL if wall else FLOOR).world(world.name)


def goal_symbol(world: World) -> str | None:
    """The symbol of a grid's goal: the cell that pays most, if it is the only one of its kind and not a start."""
    if not isinstance(world, GridWorld) or not world.text:
        return None
    cells = world.file.cells
    paying = {symbol: kind.exit_reward or kind.reward or 0 for symbol, kind in cells.items()}
    for symbol in sorted(paying, key=lambda symbol: -paying[symbol]):
        is_goal = paying[symbol] > 0 or (cells[symbol].terminal and paying[symbol] >= world.file.step_reward)
        if is_goal and symbol != START and (world.symbols == symbol).sum() == 1:
            return symbol
    return None


def with_goal(world: World, square: Square) -> World:
    """The same world with its goal moved to a square of plain floor."""
    document = Document.of(world.text)
    symbol = goal_symbol(world)
    if symbol is None or document.rows[square[0]][square[1]] != FLOOR:
        message = N_("{cell} is not plain floor. Change it in the editor.")
        raise InputError(tr(message, cell=cell_name(*square)))
    cleared = replace(document, rows=_swapped(document.rows, symbol, FLOOR))
    return _drawn(cleared, [square], symbol).world(world.name)


def _drawn(document: Document, squares: Iterable[Square], symbol: str) -> Document:
    rows = list(document.rows)
    for row, column in squares:
        rows[row] = rows[row][:column] + symbol + rows[row][column + 1 :]
    return replace(document, rows=tuple(rows))


def _swapped(rows: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    return tuple(row.replace(old, new) for row in rows)


def _targets(document: Document) -> set[str]:
    used = (kind for symbol, kind in kinds(document).items() if symbol in document.symbols)
    return {target for kind in used if (target := kind.jump_to or kind.send_to) and len(target) == 1}


def _free_symbols(document: Document, wanted: str) -> Iterator[str]:
    """The letters that are not in use, `wanted` first. Only that one may replace an unused entry under [cells]."""
    taken = document.symbols | _targets(document) | {START}
    letters = itertools.chain(wanted, string.ascii_uppercase, string.ascii_lowercase, map(chr, range(0x100, 0x500)))
    free = (letter for letter in letters if letter.isalpha() and letter not in taken)
    return (letter for letter in free if letter == wanted or letter not in kinds(document))


def _symbol_for(document: Document, brush: str, reward: float) -> tuple[Document, str]:
    """A symbol that means what the brush paints, with a new entry under [cells] if there is none."""
    symbol = next(_free_symbols(document, _LETTERS[brush]), None)
    end = symbol and next((each for each in _free_symbols(document, symbol.lower()) if each != symbol), None)
    if symbol is None or end is None:
        raise InputError(tr("The map has too many kinds of cell."))
    if brush == "teleport":
        entrance: dict[str, object] = {"jump_to": end}
        if reward:
            entrance["step_reward"] = reward
        return document.with_values({("cells", symbol): entrance, ("cells", end): {}}), symbol
    start = next((each for each, kind in kinds(document).items() if kind.start and each in document.symbols), START)
    entry: dict[str, object] = {"terminal": True, "reward": reward}
    if brush == "cliff":
        entry = {"reward": reward, "send_to": start}
    elif brush == "reward":
        entry = {"reward": reward}
    for known, kind in kinds(document).items():
        pays = kind.reward
        if pays is None and kind.terminal:
            pays = document.file.step_reward
        if kind.model_copy(update={"reward": pays}).model_dump(exclude_defaults=True) == entry and known != START:
            return document, known
    return document.with_value(("cells", symbol), entry), symbol


def _pruned(document: Document, before: Document) -> Document:
    """Drop the entries that an edit has left unused. One with a comment stays, without the name that needs a cell."""
    gone = ((before.symbols | _targets(before)) - document.symbols - _targets(document)) & kinds(document).keys()
    if not gone - {FLOOR, START} and not any(kinds(document)[symbol].name for symbol in gone):
        return document
    with editing(document) as tree:
        cells = tree[spelled(tree, "cells")]
        commented = {symbol for symbol in gone if getattr(getattr(cells[symbol], "trivia", None), "comment", "")}
    kept = commented | {FLOOR, START}
    places = [("cells", symbol, "name") for symbol in gone & kept] + [("cells", symbol) for symbol in gone - kept]
    return document.with_values(dict.fromkeys(places))
