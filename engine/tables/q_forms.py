"""A starting Q in any of the forms in which people save one, as a list of entries."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.core.mdp import MAX_STATES
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.parsing.brackets import is_bracketed, parse_groups
from engine.parsing.cells import Row, line_place, normalized, split_table
from engine.parsing.headings import Role, column_called
from engine.parsing.names import check_name, is_index, name_key
from engine.parsing.nested import Shape, q_rows_in
from engine.parsing.numbers import NumberReader, is_number
from engine.tables.q_layout import TWO_READINGS, QLayout, Vocabulary, is_mark, is_value
from engine.tables.steps import has_step_headings

LARGEST_Q_FILE = 128 * 2**20
NO_ACTION = -math.inf  # the value of an action that does not exist

_EQUATION = re.compile(r"\b([QV])\s*[(\[]((?:[^()\[\]\n]|\([^()\n]*\))+)[)\]]\s*=\s*(\S+?)(?=[,;]?(?:\s|$))")
_NUMBERED_DICT = re.compile(r"""\s*\{\s*(?P<quote>["']?)\d+["']?(?P<colon>:\s*)(?P<inner>[{\[])""")
_Q_OF_ACTION = re.compile(r"Q\s*[(\[](?:\s*(?:s|·|state)\s*,)?\s*([^,]+?)\s*[)\]]|Q[_ ](.+)", re.IGNORECASE)
_TWO_READINGS_OF_DICT = N_(
    "The starting Q can be read in two ways: its outer keys may be states, or actions as pandas writes them. "
    "Save a DataFrame with to_csv(index_label='state'), or a dict with keys (state, action)."
)
_LOST_INDEX = N_(
    "The starting Q names its actions but not its states, so it does not say whether they count from 0 or from 1. "
    "Save a DataFrame with to_csv(index_label='state'), which keeps its index."
)
_SUMMARY = re.compile(
    r"(?:totals?|tot|totale|totali|sum|somma|mean|average|avg|media|max|maximum|massimo|min|minimo|max[_ ]?q.*|v|v\(s\)"
    r"|value|valore|best|best[_ ]action|greedy|argmax|policy|politica|π|π\(s\)|notes?|nota|comments?|remarks?|visits):?"
)


class QEntry(NamedTuple):
    """One cell of a starting Q."""

    line: int
    state: str
    action: str  # empty for a value of the whole state
    value: float | None  # None where the cell is empty, and NO_ACTION where it has a dash or a like mark


@dataclass
class StartingQ:
    """The entries of a starting Q, and what had to be assumed to read it."""

    entries: list[QEntry] = field(default_factory=list)
    numbers_states: bool = False  # the table has no names for its states, so they are 0, 1, 2…
    numbers_actions: bool = False
    notes: list[str] = field(default_factory=list)


def may_be_q(text: str) -> bool:
    """Whether a sheet of a workbook may hold a starting Q."""
    return not has_step_headings(text)


def read_q(text: str, vocabulary: Vocabulary) -> StartingQ:
    """Read a starting Q. Raises InputError where the table can be read in two ways."""
    text = normalized(text)
    separator = ","
    shape = Shape.UNKNOWN
    if _EQUATION.match(text.lstrip()):
        rows = list(_equation_rows(text))
        shape = Shape.HEADED
    elif is_bracketed(text):
        rows, shape = q_rows_in(parse_groups(text, MAX_STATES))
    else:
        rows, separator = split_table(text, MAX_STATES)
    layout = QLayout(rows, separator, shape, vocabulary)
    return _QReader(layout, text).read()


def _equation_rows(text: str) -> Iterator[Row]:
    """Lines such as `Q(A, go) = 5` and `V(A) = 5`, as a table with a row for each entry."""
    yield Row(0, ["state", "action", "value"])
    for number, line in enumerate(text.split("\n"), start=1):
        if rest := _EQUATION.sub("", line).strip(",; \t"):
            raise InputError(f"{line_place(number)}: " + tr("'{text}' is not understood here.", text=rest[:60]))
        for symbol, inside, value in _EQUATION.findall(line):
            if symbol == "Q":
                state, action = _split_pair(inside)
            else:
                state, action = (inside.strip(), "")
            yield Row(number, [state, action, value])


def _split_pair(pair: str) -> tuple[str, str]:
    """The state and the action in `A, go` or `A|go`. The state is empty if there is no such mark."""
    state, _, action = pair.replace("|", ",").rpartition(",")
    return state.strip(" '\""), action.strip(" '\"")


class _QReader:
    """Works out the form of one table, and fills `q`."""

    def __init__(self, layout: QLayout, text: str) -> None:
        self.layout = layout
        self.rows = layout.rows
        self.vocabulary = layout.vocabulary
        self.numbers = NumberReader(layout.rows, layout.separator)
        self.numbered_dict = _NUMBERED_DICT.match(text)  # how the text starts, if it is a dict with numbers as keys
        self.is_defaultdict = text.lstrip().startswith("defaultdict(")
        self.q = StartingQ()

    @property
    def headings(self) -> list[str]:
        return self.layout.headings

    def read(self) -> StartingQ:
        """Read all the rows."""
        columns = self._long_form_columns([column_called(heading) for heading in self.headings])
        if columns is not None:
            self._read_long_form(*columns)
        else:
            self._read_wide_form(self.layout.label_column())
        return self.q

    def _long_form_columns(self, roles: list[Role | None]) -> tuple[int, int, int] | None:
        """Where the state, the action and the value are, if the table has a row for each entry."""
        if len(roles) == 3 and not any(self.headings[:2]):  # as pandas' `stack` leaves it
            return 0, 1, 2
        if roles.count(Role.STATE) != 1 or roles.count(Role.ACTION) != 1:
            return None
        state = roles.index(Role.STATE)
        action = roles.index(Role.ACTION)
        others = [
            position
            for position, role in enumerate(roles)
            if self.headings[position] and role not in (Role.STATE, Role.ACTION, Role.INDEX, Role.REMARK)
        ]
        values = [position for position in others if roles[position] is Role.VALUE]
        if len(self.headings[action]) == 1:  # `a` may be the name of an action, and `S` and `A` of states
            is_long = len(values) == len(others) == 1 and is_value(self.rows[0].cells[values[0]])
            if is_long:
                return (state, action, values[0])
            return None
        if len(values or others) != 1:
            raise InputError(tr("The table has a row for each entry, so exactly one column must be called 'value'."))
        return state, action, (values or others)[0]

    def _read_long_form(self, state: int, action: int, value: int) -> None:
        for row in self.rows:
            self._add(row, row.cells[state], row.cells[action], row.cells[value])

    def _read_wide_form(self, label: int) -> None:
        corner = self.headings[label]
        labels = self.layout.column(label)
        positions = [position for position in range(len(self.headings)) if position != label]
        if label > 0 and (not self.headings[0] or column_called(self.headings[0]) is Role.INDEX):
            positions.remove(0)  # pandas' index
        if len(positions) == 1 and self._is_value_heading(self.headings[positions[0]]):
            self.q.numbers_states = self.layout.numbers_rows
            self._read_values(labels, positions[0])
            return
        names = {position: _action_in(self.headings[position]) for position in positions}
        is_across = self._has_states_across(corner, labels, list(names.values()))
        if is_across:
            self.q.numbers_states = self.layout.numbers_columns
            self.q.numbers_actions = self.layout.numbers_rows
        else:
            self.q.numbers_states = self.layout.numbers_rows
            self.q.numbers_actions = self.layout.numbers_columns
        may_have_lost_index = self.q.numbers_states and not self.q.numbers_actions
        if may_have_lost_index and not self._states_count_from_zero(len(names if is_across else labels)):
            raise InputError(tr(_LOST_INDEX))
        if is_across and len(self.rows) == 1 and self._is_value_heading(labels[0]):
            for position, name in names.items():
                self._add(self.rows[0], name, "", self.rows[0].cells[position])
            return
        has_arrows = "^" in names.values()
        for position, name in list(names.items()):
            if not name:
                raise InputError(tr("Column {number} has no heading.", number=position + 1))
            if not has_arrows and not self._is_own_extreme(name, position, positions) and self._is_summary(name):
                del names[position]
        for row, row_name in zip(self.rows, labels, strict=True):
            if row is self.rows[-1] and "^" not in labels and self._is_summary(row_name):
                continue
            for position, name in names.items():
                if is_across:
                    self._add(row, name, row_name, row.cells[position])
                else:
                    self._add(row, row_name, name, row.cells[position])

    def _states_count_from_zero(self, n_states: int) -> bool:
        """Whether the world or the steps show that places in the table are the states. pandas may drop its index."""
        if self.vocabulary.is_complete:
            return self.vocabulary.is_state("0") and not self.vocabulary.is_state(str(n_states))
        return "0" in self.vocabulary.states

    def _is_value_heading(self, heading: str) -> bool:
        return column_called(heading) is Role.VALUE and not self.vocabulary.is_action(heading)

    def _is_own_extreme(self, name: str, position: int, positions: list[int]) -> bool:
        """Whether a column called `max` or `min` has values of its own, as the two ends of a throttle would."""
        if name.casefold() not in ("max", "min", "maximum", "massimo", "minimo"):
            return False
        for row in self.rows:
            values = [self.numbers.read(row.cells[at]) for at in positions if is_number(row.cells[at])]
            if is_number(row.cells[position]) and values.count(self.numbers.read(row.cells[position])) == 1:
                return True
        return False

    def _is_summary(self, name: str) -> bool:
        """Whether a row or a column, such as `Total`, only sums up the others. A note then says that it is skipped."""
        if not _SUMMARY.fullmatch(name.casefold()) or self.vocabulary.is_action(name) or self.vocabulary.is_state(name):
            return False
        self.q.notes.append(tr("'{name}' in the starting Q is skipped, as it only sums up the others.", name=name))
        return True

    def _read_values(self, labels: list[str], position: int) -> None:
        """One value for each label: V by state, or Q by (state, action)."""
        pairs = [_split_pair(label[1:-1] if label.startswith(("(", "[")) else label) for label in labels]
        by_pair = not any(map(self.vocabulary.is_state, labels)) and all(state for state, _ in pairs)
        by_pair = by_pair and any(self.vocabulary.is_state(state) for state, _ in pairs)
        for row, label, (state, action) in zip(self.rows, labels, pairs, strict=True):
            if by_pair:
                self._add(row, state, action, row.cells[position])
            elif row is not self.rows[-1] or not self._is_summary(label):
                self._add(row, label, "", row.cells[position])

    def _has_states_across(self, corner: str, down: list[str], across: list[str]) -> bool:
        """Whether the columns are the states and the rows the actions."""
        vocabulary = self.vocabulary
        side = column_called(re.split(r"[\\/]", corner)[0])
        if all(map(is_index, down)) and all(map(is_index, across)) and side not in (Role.STATE, Role.ACTION):
            return self._has_numbered_states_across(set(map(name_key, down)), set(map(name_key, across)))
        for_rows = any(map(vocabulary.is_state, down)) + any(map(vocabulary.is_action, across))
        for_columns = any(map(vocabulary.is_state, across)) + any(map(vocabulary.is_action, down))
        if side is Role.STATE:
            return for_rows == 0 and for_columns > 0
        if side is Role.ACTION:
            return for_columns > 0 or for_rows == 0
        if for_rows == for_columns == 0:
            raise InputError(tr("No row or column of the starting Q is named as a state or an action of the steps."))
        if for_rows == for_columns:
            for_rows = sum(map(vocabulary.is_state, down)) + sum(map(vocabulary.is_action, across))
            for_columns = sum(map(vocabulary.is_state, across)) + sum(map(vocabulary.is_action, down))
        if for_rows == for_columns:
            raise InputError(tr(TWO_READINGS))
        return for_columns > for_rows

    def _has_numbered_states_across(self, down: set[str], across: set[str]) -> bool:
        """With numbers on both sides, the steps decide if they fit only one way. Otherwise the rows are the states."""
        vocabulary = self.vocabulary
        actions = vocabulary.actions - {""}
        rows_fit = vocabulary.states <= down and actions <= across
        columns_fit = vocabulary.states <= across and actions <= down
        are_actions_down = all(map(vocabulary.is_action, down))
        if vocabulary.is_complete and are_actions_down != all(map(vocabulary.is_action, across)):
            return are_actions_down
        if self.is_defaultdict and not rows_fit:  # a loop's table lacks the states that it has not met
            return False
        if self._may_be_lists_from_one(down, n_inner=len(across), rows_fit=rows_fit):
            raise InputError(tr(_TWO_READINGS_OF_DICT))
        if not columns_fit or self._is_symmetric():
            return False
        if not rows_fit:
            if self.layout.numbers_rows and self.layout.numbers_columns:  # an array always has a row for each state
                raise InputError(tr(TWO_READINGS))
            return True
        if self._may_be_by_columns(n_outer=len(down), n_inner=len(across)):
            raise InputError(tr(_TWO_READINGS_OF_DICT))
        if self.numbered_dict:
            self.q.notes.append(tr("The outer keys of the starting Q are taken as states, and the inner as actions."))
        elif not self.layout.numbers_columns and not self.layout.numbers_rows:
            self.q.notes.append(tr("The rows of the starting Q are taken as states, and the columns as actions."))
        return False

    def _may_be_lists_from_one(self, outer: set[str], n_inner: int, rows_fit: bool) -> bool:
        """Whether a dict of lists may be the columns of a DataFrame whose index counted from 1."""
        if self.numbered_dict is None or not self.layout.is_dict_of_lists:
            return False
        actions = self.vocabulary.actions - {""}
        if not actions <= outer or not all(is_index(s) and 1 <= int(s) <= n_inner for s in self.vocabulary.states):
            return False
        return not rows_fit or len(outer) < n_inner or "0" not in outer

    def _may_be_by_columns(self, n_outer: int, n_inner: int) -> bool:
        """Whether a dict may be a DataFrame's, which pandas writes column by column, with the actions outside."""
        start = self.numbered_dict
        if start is None or not all(cell for row in self.rows for cell in row.cells):
            return False
        if start["inner"] == "[":
            return n_outer < n_inner
        if start["colon"] == ":":  # to_json; json.dump puts a blank after the colon
            return True
        if start["quote"]:  # a square table in JSON is by state, as the manual has it
            return n_outer < n_inner
        return n_outer <= n_inner

    def _is_symmetric(self) -> bool:
        cells = [self.headings, *(row.cells for row in self.rows)]
        return cells == [list(column) for column in zip(*cells, strict=True)]

    def _add(self, row: Row, state: str, action: str, cell: str) -> None:
        if not state:
            raise InputError(f"{row.place}: " + tr("The column '{name}' is empty.", name="state"))
        check_name(state, [row], [state])
        try:
            value = self._value(cell)
        except InputError as error:
            raise InputError(f"{row.place}, {action or tr('value')}: {error}") from None
        self.q.entries.append(QEntry(row.line, state, action, value))

    def _value(self, cell: str) -> float | None:
        if not cell:
            return None
        if not cell[-1].isdigit() and is_mark(cell):
            return NO_ACTION
        return self.numbers.read(cell)


def _action_in(heading: str) -> str:
    """The action in a heading such as `Q(s, left)`; any other heading is a name as it stands."""
    match = _Q_OF_ACTION.fullmatch(heading)
    if match:
        return match[1] or match[2]
    return heading
