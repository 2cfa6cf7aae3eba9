"""The moves on a board, and the names that people give to moves and to cells."""

from engine.i18n import N_, tr

MOVES = {  # name → (rows down, columns across)
    N_("north"): (-1, 0),
    N_("east"): (0, 1),
    N_("south"): (1, 0),
    N_("west"): (0, -1),
    N_("north-east"): (-1, 1),
    N_("south-east"): (1, 1),
    N_("south-west"): (1, -1),
    N_("north-west"): (-1, -1),
    N_("stay"): (0, 0),
}
FOUR_MOVES = tuple(MOVES)[:4]
EXIT = N_("exit")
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
    """The move that a word names, such as `up`, `N` or `su`; None if it names none."""
    return _MOVE_CALLED.get(word.casefold().translate(str.maketrans("", "", " -_")))


def move_title(name: str) -> str:
    """A move's name in the user's language, which `move_called` reads back. Any other name stays as it is."""
    return tr(name) if name in MOVES or name == EXIT else name


def cell_name(row: int, column: int) -> str:
    """As in a spreadsheet: (0, 0) is A1, and (0, 26) is AA1."""
    return column_name(column) + str(row + 1)


def column_name(column: int) -> str:
    """A column's letters, as in a spreadsheet: 0 is A, and 26 is AA."""
    letter = chr(ord("A") + column % 26)
    if column < 26:
        return letter
    return column_name(column // 26 - 1) + letter
