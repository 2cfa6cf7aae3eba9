"""Telling which form a world's text has, and handing it to that form's reader."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise

from engine.errors import InputError
from engine.i18n import N_, tr
from engine.parsing.brackets import Group, is_bracketed, parse_groups, text_of
from engine.parsing.cells import MAX_TITLE_ROWS, Row, normalized, split_table
from engine.parsing.headings import Role
from engine.parsing.nested import step_rows
from engine.parsing.numbers import is_number
from engine.worlds.imported.bare_map import BareMap
from engine.worlds.imported.reward_matrix import MAX_ROOMS, RewardMatrix, find_reward_matrix
from engine.worlds.imported.transitions import MAX_TRANSITIONS, TransitionTable, find_headings, rows_of_model

Reader = BareMap | TransitionTable | RewardMatrix

_COMMENT = re.compile(r"(?<![^\s])#[^\n]*")
_MATRIX = re.compile(r"\[\s*\[[^\[\]]*+\](?:[\s,]*+\[[^\[\]]*+\])++[\s,]*\]")
_MATLAB_MATRIX = re.compile(r"\[([^\[\];]++;[^\[\]]++)\]")
_MAP_CHARACTERS = "#%X.SGFH"
_NO_WORLD = N_(
    "This is no world. A world is a TOML file, a map with a character for each cell, a table with the headings "
    "from, action, to, probability and reward, or a square matrix of rewards with −1 for no door."
)
_NO_ROOMS = N_(
    "This square of numbers is no reward matrix of rooms. In one, −1 means no door, every door into a goal pays the "
    "highest reward, and no other room has a door into itself. For a grid, draw a map with a character for each cell."
)
_STEPS = N_(
    "This is a table of steps, but a world is needed here. A table of transitions has a column 'probability', "
    "and none that counts steps or episodes."
)


class NoWorldError(InputError):
    """The text is in none of the forms of a world, so it may be another kind of table."""


def reader_of(text: str, answers: Mapping[str, str] | None = None) -> Reader:
    """The reader of a text that is not TOML. `answers` gives the meanings of a map's unknown characters.

    Raises:
        NoWorldError: The text is in none of the forms.
        InputError: It is a map or a table of transitions, but a faulty one.
    """
    text = normalized(text)
    if not text.strip():
        raise NoWorldError(tr("There is nothing in it to read."))
    start = "\n".join(text[:100_000].split("\n")[: 2 * MAX_TITLE_ROWS])
    rows: list[Row] = []
    separator = ","
    if is_bracketed(text):
        with suppress(InputError):
            groups = parse_groups(text, MAX_TRANSITIONS)
            rows = rows_of_model(groups) or step_rows(groups)
    elif _transition_table(*_first_rows(start)):  # so that a long table of steps is not split here
        rows, separator = split_table(text, MAX_TRANSITIONS)
    if table := _transition_table(rows, separator):
        return table
    is_square = False
    with suppress(InputError):
        rows, separator = _matrix_rows(text)
        if matrix := find_reward_matrix(rows, separator):
            return matrix
        is_square = _is_square_of_rewards(rows)
    if is_square:
        raise NoWorldError(tr(_NO_ROOMS))
    try:
        bare_map = BareMap(text, answers)
    except InputError:
        if _looks_drawn(start):
            raise
    else:
        if bare_map.is_plain:
            return bare_map
    raise NoWorldError(tr(_NO_WORLD))


def holds_world(text: str) -> bool:
    """Whether a text is meant as a world, if perhaps a faulty one, and not as steps or a Q table."""
    try:
        reader = reader_of(text)
    except NoWorldError:
        return False
    except InputError:
        return True
    if isinstance(reader, BareMap):
        return not _may_be_steps(reader.rows)
    if isinstance(reader, TransitionTable) and reader.may_be_a_log:
        try:
            reader.conversion()
        except InputError:
            return False
    return True


def _may_be_steps(rows: list[str]) -> bool:
    """Whether rows of digits are steps with no headings: most of them start in the state where the last ended."""
    symbols = set("".join(rows))
    if not all(map(str.isdigit, symbols)) or len(symbols) < 3 or len(rows[0]) not in (4, 5):
        return False
    chained = (sum(row[column] == following[0] for row, following in pairwise(rows)) for column in (2, 3))
    return 2 * max(chained) >= len(rows)


def _first_rows(start: str) -> tuple[list[Row], str]:
    """The rows at the start of a table, up to any that cannot be read."""
    try:
        return split_table(start, MAX_TRANSITIONS)
    except InputError:
        return _first_rows(start.rpartition("\n")[0])


def _transition_table(rows: list[Row], separator: str) -> TransitionTable | None:
    headings = find_headings(rows, separator)
    if headings is None:
        return None
    if headings.has_probability:
        return TransitionTable(rows, separator, headings)
    if Role.ACTION in headings.roles or Role.REWARD in headings.roles or len(headings.roles) == 2:
        raise NoWorldError(tr(_STEPS))
    return None  # a matrix may have rooms called `s1` and `s2`


def _matrix_rows(text: str) -> tuple[list[Row], str]:
    """The rows of a table; or of the first list of lists in some code, which is only read."""
    if found := _MATRIX.search(_COMMENT.sub("", text)):
        rows = [row for row in parse_groups(found[0], MAX_ROOMS)[0].items if isinstance(row, Group)]
        return [Row(row.line, [text_of(item) for item in row.items]) for row in rows], ","
    if found := _MATLAB_MATRIX.search(text):
        return split_table(found[1].replace(";", "\n").replace(",", " "), MAX_ROOMS)
    return split_table(text, MAX_ROOMS)


def _is_square_of_rewards(rows: list[Row]) -> bool:
    """Whether it is a square of numbers, some of them negative, which no map's characters are."""
    if len(rows) < 2 or any(len(row.cells) != len(rows) for row in rows):
        return False
    cells = [cell for row in rows for cell in row.cells]
    return all(map(is_number, cells)) and any(cell.startswith(("-", "−")) for cell in cells)


def _looks_drawn(start: str) -> bool:
    """Whether most of a text's characters are those of a map."""
    drawing = re.split(r"\[ *cells *\]", start, flags=re.IGNORECASE)[0]
    if re.search(r"(?<!\S)\. \.(?!\S)", drawing) and re.search(r"(?<!\S)[SG](?!\S)", drawing):
        return True  # spaced floor, though other cells may be long
    lines = [re.sub(r"""[\s,;|'"\[\]]""", "", line) for line in drawing.split("\n")]
    lines = [line for line in lines if line]
    drawn = [line for line in lines if 2 * sum(map(line.count, _MAP_CHARACTERS)) > len(line) or set(line) <= set("01")]
    return 2 * len(drawn) > len(lines) or (drawing != start and bool(lines))
