"""The moves on a board, and the names that people give to moves and to cells."""

from engine.words import phrase

MOVES = {  # name → (rows down, columns across)
    phrase("north"): (-1, 0),
    phrase("east"): (0, 1),
    phrase("south"): (1, 0),
    phrase("west"): (0, -1),
    phrase("north-east"): (-1, 1),
    phrase("south-east"): (1, 1),
    phrase("south-west"): (1, -1),
    phrase("north-west"): (-1, -1),
    phrase("stay"): (0, 0),
}
FOUR_MOVES = tuple(MOVES)[:4]
EXIT = phrase("exit")
ARROWS = dict(zip(MOVES, "↑→↓←↗↘↙↖•", strict=True))

_OTHER_NAMES = {
    "north": "n up u su sopra alto nord ^",
    "east": "e right r dx destra est >",
    "south": "s down d giù giu giu' sotto basso sud v",
    "west": "w left l sx sinistra ovest o <",
    "north-east": "ne upright nordest",
    "south-east": "se downright sudest",
    "south-west": "sw downleft sudovest so",
    "north-west": "nw upleft nordovest no",
    "stay": "wait resta fermo",
    "exit": "esci uscita",
}
_MOVE_CALLED = {
    word: move
    for move, others in _OTHER_NAMES.items()
    for word in (move.replace("-", ""), ARROWS.get(move, move), *others.split())
}


def move_called(word: str) -> str | None:
    return _MOVE_CALLED.get(word.casefold().translate(str.maketrans("", "", " -_")))


def cell_name(row: int, column: int) -> str:
    """As in a spreadsheet: (0, 0) is A1, and (0, 26) is AA1."""
    return column_name(column) + str(row + 1)


def column_name(column: int) -> str:
    return ("" if column < 26 else column_name(column // 26 - 1)) + chr(ord("A") + column % 26)
