"""A map with no world file around it: a maze, or one of Gymnasium's lakes."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping
from typing import Any

from engine.core.moves import cell_name
from engine.core.reading import read_toml
from engine.core.toml_writing import assignment, written
from engine.errors import InputError
from engine.i18n import N_, listing, number, tr
from engine.worlds.imported.conversion import Conversion, Keys, grid_file
from engine.worlds.imported.drawing import WALLS, Drawing, find_drawing
from engine.worlds.maps import FLOOR, MAX_CELLS, START, WALL, read_rows

GOAL = "G"
MAX_UNKNOWN = 12  # characters that are asked about; a text with more is no map
MEANINGS: dict[str, Keys] = {
    "floor": {},
    "wall": {"wall": True},
    "start": {"start": True},
    "goal": {"terminal": True},
    "pit": {"terminal": True, "reward": -100},
    "cliff": {"reward": -100, "send_to": START},
}
_USUAL_MEANINGS = {
    **dict.fromkeys("1xwW=+-|█■▓⬛🧱", "wall"),
    **dict.fromkeys("sPA@R🐭🤖", "start"),
    **dict.fromkeys("gEBX$*🧀🏁⭐", "goal"),
    **dict.fromkeys("HhTCL!🔥", "pit"),
}
_LAKE_MOVES = ["west", "south", "east", "north"]  # in the order of Gymnasium's numbers
_LAKE_CUT_OFFS = {16: 100, 64: 200}  # by the number of cells, as in FrozenLake-v1 and FrozenLake8x8-v1
_FOUR_BY_THREE = ["...+", ".#.-", "...."]
_CELLS_SECTION = re.compile(r"^[ \t]*\[ *cells *\]", re.MULTILINE | re.IGNORECASE)
_BLANK = "\ue000"  # a cell of floor that was drawn as a blank
_DOT = "\ue001"
_OTHER_DOTS = "·•∙◦"  # one of them replaces a dot that is not floor


class BareMap:
    """A map, and what the `[cells]` section under it and the `answers` say of its characters.

    Attributes:
        rows: A character for each cell.
        unknown: The characters that have no meaning yet, each with the most likely of `MEANINGS`.
    """

    def __init__(self, text: str, answers: Mapping[str, str] | None = None) -> None:
        text, self._cells = _split_off_cells(text)
        self._cells |= {symbol: MEANINGS[meaning] for symbol, meaning in (answers or {}).items()}
        self._drawing = find_drawing(text)
        paying = {symbol: {"terminal": True, "reward": reward} for symbol, reward in self._drawing.rewards.items()}
        self._has_cells_section = bool(self._cells)
        self._cells = paying | self._cells
        self._is_padded = False
        try:
            self.rows = _rows_of(self._drawing)
        except InputError as error:
            try:
                self.rows = _rows_of(self._drawing._replace(lines=_padded(self._drawing.lines)))
            except InputError:
                raise error from None
            self._is_padded = True
        self._symbols = dict.fromkeys("".join(self.rows))
        self.unknown = self._unknown()

    @property
    def is_lake(self) -> bool:
        """Whether it is made of Gymnasium's letters, and not of `S` and `G` alone."""
        symbols = set(self._symbols) - (set(self._cells) - set("HG"))
        return symbols <= set("SFHG") and bool(symbols & set("FH")) and "F" not in self._cells

    @property
    def is_plain(self) -> bool:
        """Whether it is plainly a map, and no table or prose that happens to be a rectangle."""
        if len(self.unknown) > MAX_UNKNOWN:
            return False
        cells = "".join(self.rows)
        if 2 * sum(map(cells.count, self.unknown)) < len(cells):
            return True
        if all(unicodedata.category(symbol) == "So" for symbol in self.unknown):  # emoji and blocks
            return True
        if len(self.rows) > 1 and cells.count(START) == cells.count(GOAL) == 1:
            return True
        return len(self.rows) > 1 and len(self._symbols) <= 5 and len(cells) >= 2 * len(self._symbols)

    @property
    def meanings(self) -> list[str]:
        """Those of `MEANINGS` that a character may have. A cliff needs one S to send back to."""
        has_one_start = "".join(self.rows).count(START) == 1
        return [meaning for meaning in MEANINGS if meaning != "cliff" or has_one_start]

    @property
    def shown_rows(self) -> list[str]:
        """The rows, to show to the user."""
        return [row.replace(_BLANK, " ") for row in self.rows]

    def conversion(self) -> Conversion:
        """The grid's file. Raises InputError, with the lines to add, if a character has no meaning."""
        if self.unknown:
            raise self._refusal()
        assumptions = [
            tr("'{text}' is not taken as part of the map.", text=line[:60]) for line in self._drawing.skipped
        ]
        if self._is_padded:
            assumptions.append(tr("Short rows are filled with floor on the right."))
        if self.is_lake:
            return self._lake(assumptions)
        return self._maze(assumptions)

    def _unknown(self) -> dict[str, str]:
        if self.is_lake:
            return {}
        symbols = self._symbols
        known = {*WALLS, FLOOR, _BLANK, START, GOAL}
        likely = dict(_USUAL_MEANINGS)
        if "cliff" in self.meanings:
            likely["C"] = "cliff"
        if [sum(row.count(sign) for row in self.rows) for sign in "+-"] == [1, 1]:  # too few for walls
            likely |= {"+": "goal", "-": "pit"}
        if "X" in symbols and GOAL not in symbols and ("#" in symbols or "%" in symbols):  # X may mark the spot
            known.remove("X")
            likely["O"] = "start"
        if "%" in symbols and "P" in symbols and START not in symbols:  # Pacman's dots are food, and G is a ghost
            known -= {FLOOR, GOAL}
            likely[GOAL] = "pit"
            if "".join(self.rows).count(FLOOR) == 1:
                likely[FLOOR] = "goal"
        unknown = [symbol for symbol in symbols if symbol not in known and symbol not in self._cells]
        return {symbol: likely.get(symbol, "floor") for symbol in unknown}

    def _refusal(self) -> InputError:
        symbol = next(iter(self.unknown))
        row = next(index for index, cells in enumerate(self.rows) if symbol in cells)
        place = cell_name(row, self.rows[row].index(symbol))
        sentences = [
            tr("In the map, {cell} is '{symbol}', which has no meaning here.", cell=place, symbol=symbol),
            tr("Write these lines under the map, and change any guess that is wrong:"),
        ]
        guesses = list(self.unknown.items())[:MAX_UNKNOWN]
        lines = [assignment(symbol, MEANINGS[meaning]) for symbol, meaning in guesses]
        if not self._has_cells_section:
            lines.insert(0, "[cells]")
        message = N_("Floor is {floor}, a wall {wall}, a start {start}, a goal {goal} and a pit {pit}.")
        choices = {name: written(keys) for name, keys in MEANINGS.items()}
        return InputError("\n".join([" ".join(sentences), *lines, tr(message, **choices)]))

    def _lake(self, assumptions: list[str]) -> Conversion:
        assumptions.append(
            tr(
                "This is read as Gymnasium's slippery lake: a move goes forward, left or right, each a third of the "
                "time. H and G end the episode."
            )
        )
        if GOAL not in self._cells:
            assumptions.append(tr("G pays 1."))
        keys: dict[str, object] = {"actions": _LAKE_MOVES, "slip": dict.fromkeys(("forward", "left", "right"), "1/3")}
        if cut_off := _LAKE_CUT_OFFS.get(len(self.rows) * len(self.rows[0])):
            keys["max_steps"] = cut_off
            assumptions.append(tr("An episode is cut off after {steps} steps.", steps=cut_off))
        cells: dict[str, Keys] = {"H": {"terminal": True}, GOAL: {"terminal": True, "reward": 1}}
        cells |= self._cells
        rows = [row.replace("F", FLOOR) for row in self.rows]
        return grid_file(rows, cells, keys, assumptions + self._start_note(cells))

    def _maze(self, assumptions: list[str]) -> Conversion:
        cells = dict(self._cells)
        if GOAL in self._symbols:
            cells.setdefault(GOAL, MEANINGS["goal"])
        walls = [symbol for symbol in WALLS if symbol in self._symbols and symbol not in cells]
        assumptions += self._reading()
        if walls:
            assumptions.append(tr("Walls: {symbols}.", symbols=listing(walls)))
        replacements = {_BLANK: FLOOR, **dict.fromkeys(walls, WALL)}
        for symbol, keys in list(cells.items()):
            if keys in (MEANINGS["floor"], MEANINGS["wall"]) and symbol != START and not self._is_named(symbol):
                replacements[symbol] = WALL if cells.pop(symbol) else FLOOR
        if FLOOR in cells and _BLANK in self._symbols:
            replacements[FLOOR] = next(dot for dot in _OTHER_DOTS + _DOT if dot not in self._symbols)
            cells[replacements[FLOOR]] = cells.pop(FLOOR)
        if GOAL in self._symbols and GOAL not in self._cells:
            assumptions.append(tr("G ends the episode."))
        elif not any(_has_key(cells, key) for key in ("terminal", "exit_reward")):
            assumptions.append(tr("There is no G, so no episode ends."))
        table = str.maketrans(replacements)
        rows = [row.translate(table) for row in self.rows]
        return grid_file(rows, cells, {"step_reward": self._step_reward}, assumptions + self._start_note(cells))

    @property
    def _step_reward(self) -> int:
        """0 if the map's own numbers are what there is to win: at −1 a step, a `-1` nearby beats a `+1` far away."""
        has_prize = any(reward > 0 for reward in self._drawing.rewards.values())
        return 0 if has_prize and GOAL not in self._symbols else -1

    def _reading(self) -> list[str]:
        """What is assumed of a maze's moves and rewards."""
        size = {"rows": len(self.rows), "columns": len(self.rows[0])}
        rewards = self._drawing.rewards
        if not rewards:
            message = N_("This is read as a maze of {rows} × {columns}, in which every step pays −1 and no move slips.")
            return [tr(message, **size)]
        message = N_(
            "This is read as a grid of {rows} × {columns}, in which no move slips. "
            "A step onto a number pays it and ends the episode, and any other pays {reward}."
        )
        sentences = [tr(message, reward=number(self._step_reward), **size)]
        floor_and_walls = str.maketrans(_BLANK + START + WALLS, FLOOR * 2 + WALL * len(WALLS))
        if rewards == {"+": 1, "-": -1} and [row.translate(floor_and_walls) for row in self.rows] == _FOUR_BY_THREE:
            sentences.append(tr("Russell and Norvig's, which slips and pays −0.04 a step, is built in: four-by-three."))
        return sentences

    def _is_named(self, symbol: str) -> bool:
        """Whether another cell leads to this character, which must then stay on the map."""
        return any(symbol in keys.values() for keys in self._cells.values())

    def _start_note(self, cells: Mapping[str, Keys]) -> list[str]:
        if START in self._symbols or _has_key(cells, "start"):
            return []
        return [tr("There is no S, so an episode starts anywhere.")]


def _has_key(cells: Mapping[str, Keys], key: str) -> bool:
    return any(key in map(str.lower, keys) for keys in cells.values())


def _split_off_cells(text: str) -> tuple[str, dict[str, Any]]:
    """The text above a `[cells]` section, and what the section holds."""
    heading = _CELLS_SECTION.search(text)
    if heading is None:
        return text, {}
    above = text[: heading.start()]
    table = read_toml("\n" * above.count("\n") + text[heading.start() :])  # so that an error has the file's own line
    cells = table.pop(next(iter(table)))
    if table or not all(isinstance(keys, dict) for keys in cells.values()):
        raise InputError(tr("Under a bare map, only [cells] may follow, with lines such as C = {{ reward = -10 }}."))
    return above, cells


def _padded(lines: list[str]) -> list[str]:
    """The lines with the blanks that an editor strips from their ends, if the floor is blank and has no wall around."""
    drawn = [line.rstrip() for line in lines if line.strip()]
    inner = textwrap.dedent("\n".join(drawn))
    has_blank_floor = " " in inner and FLOOR not in inner
    is_walled = all(line.lstrip()[0] in WALLS for line in drawn)
    width = max(map(len, drawn), default=0)
    if not has_blank_floor or is_walled or width * len(drawn) > MAX_CELLS:
        return lines
    return [line.ljust(width) for line in "\n".join(lines).strip("\n").split("\n")]


def _rows_of(drawing: Drawing) -> list[str]:
    """The rows, by the rules for the blanks in a world file's map; but dots and blanks may both be floor."""
    lines = drawing.lines
    if drawing.has_exact_cells:
        lines = [line.replace(" ", _BLANK) for line in lines]
    text = "\n".join(lines)
    if FLOOR in text:
        try:
            return read_rows(text, WALLS)
        except InputError as error:
            refusal: InputError | None = error
    else:
        refusal = None
    try:
        rows = read_rows(text.replace(FLOOR, _DOT), WALLS)
    except InputError as error:
        raise refusal or error from None
    return [row.replace(FLOOR, _BLANK).replace(_DOT, FLOOR) for row in rows]
