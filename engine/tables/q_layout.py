"""The layout of a Q table's cells: which rows are titles, which holds the headings, and what is numbered."""

import re
from collections.abc import Callable
from typing import NamedTuple

from engine.core.moves import move_called
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.parsing.cells import BLANKS, MAX_TITLE_ROWS, Row, check_width, no_rows, too_few_cells
from engine.parsing.headings import Role, column_called
from engine.parsing.names import NULLS, is_index, unwrapped
from engine.parsing.nested import Shape
from engine.parsing.numbers import is_number

_NO_ACTION_MARKS = NULLS | {"x", "×", "✗", "-inf", "-infinity", "-∞", "-np.inf"}
_NUMBERED_STATE = re.compile(r"(?:state|s)[ _]?(\d+)", re.IGNORECASE)
_NUMBERED_ACTION = re.compile(r"(?:action|a)[ _]?(\d+)", re.IGNORECASE)
TWO_READINGS = N_("The starting Q can be read in two ways. Give it the headings 'state' and the actions' names.")


class Vocabulary(NamedTuple):
    """The names that the steps and the world use, by which a table's rows are told from its columns."""

    states: set[str]  # the keys of the states in which steps start
    actions: set[str]  # the keys of the actions that steps take
    is_state: Callable[[str], bool]  # in the steps or in the world
    is_action: Callable[[str], bool]
    is_complete: bool = False  # there is a world, so no other names exist


def is_mark(cell: str) -> bool:
    """Whether a cell says that an action does not exist."""
    return unwrapped(cell).casefold().replace("−", "-").replace("–", "-") in _NO_ACTION_MARKS


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a mark or empty, and so no name."""
    return not cell or is_number(cell) or is_mark(cell)


def _counts_from_zero(cells: list[str]) -> bool:
    return all(cell == str(index) for index, cell in enumerate(cells))


def _as_numbers(names: list[str], pattern: re.Pattern[str], is_known: Callable[[str], bool]) -> list[str]:
    """Labels such as `State 0`, `State 1`… as 0, 1…, unless they are real names. Any others are as they were."""
    matches = [pattern.fullmatch(name) for name in names]
    numbers = [match[1] for match in matches if match]
    if len(numbers) < 2 or not _counts_from_zero(numbers) or any(is_known(match[0]) for match in matches if match):
        return names
    return [match[1] if match else name for name, match in zip(names, matches, strict=True)]


class QLayout:
    """A Q table as headings over rows of one width. Where the table has no headings, they are supplied."""

    def __init__(self, rows: list[Row], separator: str, shape: Shape, vocabulary: Vocabulary) -> None:
        self.rows = list(rows)
        self.separator = separator
        self.vocabulary = vocabulary
        self.headings: list[str] = []
        self.numbers_rows = False  # the rows had no names, so they are 0, 1, 2…
        self.numbers_columns = False
        self.is_dict_of_lists = shape is Shape.LABELLED
        self._drop_words_before_numbers()
        if shape is Shape.UNKNOWN:
            self._find_headings()
        elif shape is Shape.HEADED:
            self.headings = self.rows.pop(0).cells
        if not self.rows:
            raise no_rows()
        self._square_up()
        if not self.headings:
            self._name_columns(shape)

    def column(self, position: int) -> list[str]:
        """The cells of a column."""
        return [row.cells[position] for row in self.rows]

    def _drop_words_before_numbers(self) -> None:
        rows = [row for row in self.rows if row.cells]
        for row in rows[:MAX_TITLE_ROWS]:
            row.cells[:] = _as_numbers(row.cells, _NUMBERED_ACTION, self.vocabulary.is_action)
        labels = _as_numbers([row.cells[0] for row in rows], _NUMBERED_STATE, self.vocabulary.is_state)
        for row, label in zip(rows, labels, strict=True):
            row.cells[0] = label

    def _find_headings(self) -> None:
        """Drop the titles and comments, and take the headings from the rows."""
        first = self._first_row_of_values()
        if first is None:
            raise InputError(tr("The starting Q has no row of numbers. Write a row for each state, under headings."))
        above = self.rows[:first]
        self.rows = [row for row in self.rows[first:] if not row.is_comment]
        cells = self.rows[0].cells
        if len(self.rows) > 1 and self._numbers_the_columns(cells, above):
            self.headings = self.rows.pop(0).cells
            if len(self.rows) > 1 and len(self.rows[0].cells) == 1 < len(self.headings) and self.separator == BLANKS:
                self._take_index_name(self.rows.pop(0).cells[0])
        elif self.separator == BLANKS and len(above) > 1 and len(above[-1].cells) == 1 < len(cells):
            self._take_headings(above[:-1], cells)
            self._take_index_name(above[-1].cells[0])
        else:
            self._take_headings(above, cells)
        self.rows = [row for row in self.rows if row.cells != self.headings or is_value(row.cells[0])]

    def _first_row_of_values(self) -> int | None:
        for index, row in enumerate(self.rows[: MAX_TITLE_ROWS + 2]):
            if self._holds_values(row) or (index and self._is_under_headings(row, self.rows[index - 1])):
                return index
        return None

    def _is_under_headings(self, row: Row, above: Row) -> bool:
        """Whether a row ends in a value, even an empty one, and the row above it plainly holds headings."""
        if row.is_comment or len(row.cells) < max(2, len(above.cells)) or not is_value(row.cells[-1]):
            return False
        roles = set(map(column_called, above.cells))
        if self.separator == BLANKS:
            return {Role.STATE, Role.ACTION} <= roles
        has_corner = Role.STATE in roles or not above.cells[0]
        return has_corner and sum(map(bool, above.cells)) > 1 and any(row.cells[:2]) and bool(above.cells[-1])

    def _take_index_name(self, name: str) -> None:
        """pandas prints the name of its index on a line of its own, under the other headings."""
        if len(self.headings) == len(self.rows[0].cells):
            self.headings[0] = name

    def _holds_values(self, row: Row) -> bool:
        cells = [cell for cell in row.cells if cell]
        if row.is_comment or (column_called(row.cells[0]) is Role.STATE and len(row.cells[0]) > 2):
            return False
        if len(cells) == 1:
            return is_number(cells[0]) or self.vocabulary.is_state(cells[0])
        if self.separator == BLANKS and not all(map(is_value, cells[2:])):
            return False
        marks = [cell for cell in cells[1:] if is_mark(cell) and not self.vocabulary.is_action(cell)]
        return any(map(is_number, cells[1:])) or len(marks) == len(cells) - 1

    def _numbers_the_columns(self, cells: list[str], above: list[Row]) -> bool:
        """Whether a first row of numbers holds headings: the actions or the states, called by their numbers."""
        corner = cells[0]
        if not corner or "\\" in corner or (len(cells) > 2 and "/" in corner and not is_number(corner)):
            return True
        if above and self._has_names(above[-1]) and len(above[-1].cells) in (len(cells), len(cells) - 1):
            return False
        if not is_value(corner):
            if self.vocabulary.is_action(corner) or len(set(cells)) < len(cells):
                return False
            is_known = column_called(corner) in (Role.STATE, Role.ACTION, Role.VALUE, Role.INDEX)
            over_numbers = is_index(self.rows[1].cells[0]) and all(map(is_index, cells[1:]))
            return not self.vocabulary.is_state(corner) and (is_known or over_numbers)
        if self.separator == BLANKS and len(cells) == len(self.rows[-1].cells) - 1:
            return True
        if not _counts_from_zero(cells) or len(cells) < 2:
            return False
        if all(cell.lstrip("-").isdigit() for row in self.rows[1:] for cell in row.cells):
            raise InputError(f"{self.rows[0].place}: " + tr(TWO_READINGS))
        return True

    def _take_headings(self, above: list[Row], first_cells: list[str]) -> None:
        """The last row above the values holds the headings, unless it is a title or a comment."""
        if not above:
            return
        row = above[-1]
        is_title = sum(map(bool, row.cells)) == 1 and row.cells[0] != "" and len(first_cells) > 1
        if self._has_names(row) or not (row.is_comment or is_title):
            self.headings = row.cells

    def _has_names(self, row: Row) -> bool:
        """Whether a row has the name of a state or an action, or the heading `state`."""
        return any(
            self.vocabulary.is_action(cell) or self.vocabulary.is_state(cell) or column_called(cell) is Role.STATE
            for cell in row.cells
        )

    def _square_up(self) -> None:
        """Give every row one cell for each column, and drop the columns that are wholly empty."""
        width = len(self.headings) or len(self.rows[0].cells)
        if self.headings and all(len(row.cells) == width + 1 and row.cells[-1] for row in self.rows):
            lacks_corner = column_called(self.headings[0]) is not Role.STATE or len(self.headings[0]) == 1
            if self.separator == BLANKS or (lacks_corner and not is_value(self.rows[0].cells[0])):
                self.headings = ["", *self.headings]
                width += 1
        for row in self.rows:
            if len(row.cells) != width:
                check_width(row, width, self.separator)
                if len(row.cells) < width and (self.separator == BLANKS or not self.headings):
                    raise too_few_cells(row)
                row.cells[:] = (row.cells + [""] * width)[:width]
        for position in reversed(range(width)):
            if not any(self.headings[position : position + 1]) and not any(row.cells[position] for row in self.rows):
                for cells in (self.headings, *(row.cells for row in self.rows)):
                    del cells[position : position + 1]
        if not self.rows[0].cells:
            raise no_rows()

    def _name_columns(self, shape: Shape) -> None:
        """Headings for a table that has none."""
        width = len(self.rows[0].cells)
        first = self.column(0)
        has_labels = shape is Shape.LABELLED or not all(map(is_value, first))
        if width == 3 and not any(map(is_value, self.column(1))):
            self.headings = ["state", "action", "value"]
            return
        may_have_labels = shape is Shape.UNKNOWN and width > 1 and len(first) > 1 and _counts_from_zero(first)
        if not has_labels and (may_have_labels or (width == 3 and self._lists_every_pair())):
            raise InputError(tr(TWO_READINGS))
        if not has_labels:
            self._number_rows()
            width += 1
        if width == 2:
            self.headings = ["state", "value"]
        else:
            self.headings = ["", *map(str, range(width - 1))]
            self.numbers_columns = True

    def _lists_every_pair(self) -> bool:
        """Whether three columns of numbers could be a state, an action and a value."""
        states = set(self.column(0))
        actions = set(self.column(1))
        pairs = {(row.cells[0], row.cells[1]) for row in self.rows}
        is_product = len(pairs) == len(self.rows) == len(states) * len(actions)
        return is_product and len(states) > 1 and len(actions) > 1 and all(map(is_index, states | actions))

    def _number_rows(self) -> None:
        for index, row in enumerate(self.rows):
            row.cells.insert(0, str(index))
        self.numbers_rows = True

    def label_column(self) -> int:
        """The position of the column that names the rows. If there is none, the rows are numbered."""
        while len(self.headings) > 2 and self.headings[1].startswith("Unnamed: 0"):  # saved twice by pandas
            for cells in (self.headings, *(row.cells for row in self.rows)):
                del cells[0]
        roles = [column_called(heading) for heading in self.headings]
        for position, heading in enumerate(self.headings):
            is_letter = len(heading) == 1 and (position > 0 or self.vocabulary.is_action(heading))
            if roles[position] is Role.STATE and not is_letter:
                return position
        corner = self.headings[0]
        cells = self.column(0)
        if not corner or not all(map(is_value, cells)) or re.search(r"[\\/]", corner):
            return 0
        is_name = self.vocabulary.is_action(corner) or self.vocabulary.is_state(corner) or is_index(corner)
        if not is_name and len(roles) > 1 and all(map(is_index, cells)):
            if roles[0] in (Role.INDEX, Role.VALUE, Role.ACTION) or all(map(is_index, self.headings[1:])):
                return 0
            if len(set(cells)) == len(cells) and not move_called(corner):
                raise InputError(tr(TWO_READINGS))
        self._number_rows()
        self.headings = ["", *self.headings]
        return 0
