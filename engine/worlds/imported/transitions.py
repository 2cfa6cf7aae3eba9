"""A table of transitions: a row for each outcome of each action, with its probability."""

import math
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from engine.core.mdp import MAX_ACTIONS
from engine.errors import InputError, located
from engine.i18n import N_, listing, tr
from engine.parsing.brackets import Group, Node, text_of
from engine.parsing.cells import (
    BLANKS,
    MAX_TITLE_ROWS,
    Row,
    check_width,
    joined_headings,
    no_rows,
    too_few_cells,
    too_many_rows,
)
from engine.parsing.headings import Role, columns_called
from engine.parsing.names import NULLS, check_name, is_index, name_key, spellings
from engine.parsing.numbers import NumberReader, is_flag, is_number, read_flag
from engine.worlds.common import check_sum
from engine.worlds.imported.conversion import Conversion, graph_file

MAX_TRANSITIONS = 100_000

_PROBABILITY = re.compile(
    r"(?:trans\w*[ _]?)?(?:p|pr|prob\w*|chance|likelihood)(?: ?[(\[].*| ?%| di \w+)?|t ?\(.*,.*\)"
)
_ROUNDED = re.compile(r"0?[.,](\d{2,})")
_USED = (Role.STATE, Role.ACTION, Role.NEXT_STATE, Role.REWARD, Role.WEIGHT, Role.DONE)
_EDGE_HEADINGS = {  # in a table of steps, `target` is the TD target
    **dict.fromkeys(("source", "src", "origin"), Role.STATE),
    **dict.fromkeys(("target", "destination", "dest", "dst"), Role.NEXT_STATE),
}
_END = ""  # as the key of a next state, the episode is over


class _Outcome(NamedTuple):
    """One row. Its names are keys, which all the spellings of a name share."""

    row: Row
    state: str
    action: str
    next_state: str
    probability: float
    rounding: float  # how far the probability may be from the one that was meant
    reward: float
    ends: bool


class Headings(NamedTuple):
    """The row of headings of a table of steps or of transitions."""

    position: int
    names: list[str]
    roles: list[Role | None]  # `WEIGHT` is the probability, and `DONE` any column that ends the episode

    @property
    def has_probability(self) -> bool:
        """Whether the rows are outcomes. A log that counts steps or episodes may record probabilities too."""
        return Role.WEIGHT in self.roles and not {Role.STEP, Role.EPISODE, Role.TRUNCATED} & set(self.roles)


def find_headings(rows: list[Row], separator: str) -> Headings | None:
    """The first row that names a state and a next state, if there is one."""
    for position, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        names = row.cells[:200]
        if separator == BLANKS:
            names = joined_headings(names)
        roles = [_role(name, role) for name, role in zip(names, columns_called(names), strict=True)]
        if Role.WEIGHT in roles:
            for index, name in enumerate(names):
                if (end := _EDGE_HEADINGS.get(name.casefold())) and end not in roles:
                    roles[index] = end
        if {Role.STATE, Role.NEXT_STATE} <= set(roles) and not any(map(is_number, names)):
            return Headings(position, names, roles)
    return None


def rows_of_model(groups: list[Group]) -> list[Row]:
    """Gymnasium's `P` as a table: `{state: {action: [(probability, next state, reward, done)]}}`. Else no rows."""
    if len(groups) != 1:
        return []
    rows = [Row(groups[0].line, ["from", "action", "probability", "to", "reward", "done"])]
    try:
        for state, by_action in _by_key(groups[0]):
            for action, outcomes in _by_key(by_action):
                if not isinstance(outcomes, Group) or outcomes.keys:
                    return []
                for outcome in outcomes.items:
                    if not isinstance(outcome, Group) or outcome.keys or len(outcome.items) != 4:
                        return []
                    rows.append(Row(outcome.line, [state, action, *map(text_of, outcome.items)]))
    except ValueError:
        return []
    return rows if len(rows) > 1 else []


def _by_key(node: Node) -> list[tuple[str, Node]]:
    """The items of a dict. Raises ValueError for anything else."""
    if isinstance(node, str):
        raise ValueError(node)
    return list(zip(node.keys, node.items, strict=True))


def _role(heading: str, role: Role | None) -> Role | None:
    if _PROBABILITY.fullmatch(heading.casefold()):
        return Role.WEIGHT
    if role is Role.WEIGHT:  # a count, which is no probability
        return None
    if role is Role.TERMINATED:
        return Role.DONE
    return role


class TransitionTable:
    """Reads the rows under a table's headings as a graph."""

    def __init__(self, rows: list[Row], separator: str, headings: Headings) -> None:
        heading_cells = rows[headings.position].cells
        self._rows = [row for row in rows[headings.position + 1 :] if _is_data(row, heading_cells)]
        self._separator = separator
        self._headings = headings
        self._numbers = NumberReader(self._rows, separator)
        self._assumptions: list[str] = []
        self._columns: dict[Role, list[str]] = {}

    @property
    def may_be_a_log(self) -> bool:
        """Whether it has a column `done`, as a log of Gymnasium's steps with their `prob` has."""
        return Role.DONE in self._headings.roles

    def conversion(self) -> Conversion:
        """The graph's file. Raises InputError for a cell or a column that is not clear."""
        if not self._rows:
            raise no_rows()
        if len(self._rows) > MAX_TRANSITIONS:
            raise too_many_rows(MAX_TRANSITIONS)
        self._assumptions = [tr("This is read as a table of transitions.")]
        self._sort_columns()
        self._fill_down()
        outcomes = self._normalised([self._outcome(index) for index in range(len(self._rows))])
        names = spellings([*self._columns[Role.STATE], *self._columns[Role.NEXT_STATE]])
        acting = {outcome.state for outcome in outcomes if outcome.next_state != outcome.state or outcome.reward}
        kept = [_with_its_ending(outcome, acting) for outcome in outcomes if outcome.state in acting]
        used = {outcome.state for outcome in outcomes} | {outcome.next_state for outcome in kept}
        names = {key: name for key, name in names.items() if key in used}
        if all(map(is_index, names)):
            names = dict(sorted(names.items(), key=lambda pair: int(pair[0])))
        if terminal := [name for key, name in names.items() if key not in acting]:
            message = N_("These states have no way out and pay nothing, so they are terminal: {states}.")
            self._assumptions.append(tr(message, states=listing(terminal)))
        if _END in used:
            names[_END] = "end"
            while name_key(names[_END]) in names:
                names[_END] += "_"
        self._assumptions.append(tr("An episode starts in any state that is not terminal."))
        states = {name: {} if key in acting else {"terminal": True} for key, name in names.items()}
        actions = spellings(self._columns.get(Role.ACTION, []))
        transitions = (_transition(outcome, names, actions) for outcome in kept)
        keys = {}
        if actions and len(actions) <= MAX_ACTIONS and all(map(is_index, actions)):
            keys["actions"] = [actions[key] for key in sorted(actions, key=int)]
        return graph_file(transitions, states, keys, self._assumptions)

    def _sort_columns(self) -> None:
        names = list(self._headings.names)
        roles = list(self._headings.roles)
        if self._separator == BLANKS and all(len(row.cells) == len(names) + 1 for row in self._rows):
            names.insert(0, "")  # pandas prints no heading over its index
            roles.insert(0, None)
        for row in self._rows:
            check_width(row, len(names), self._separator)
            if any(role in _USED for role in roles[len(row.cells) :]):
                raise too_few_cells(row)
        for position, (name, role) in enumerate(zip(names, roles, strict=True)):
            cells = ["".join(row.cells[position : position + 1]) for row in self._rows]
            if role in self._columns:
                raise InputError(tr("The column '{name}' is given twice.", name=name))
            if role is not None and role in _USED:
                self._columns[role] = cells
            elif any(cells) and role not in (Role.INDEX, Role.REMARK) and (name or position):
                self._skip_column(name or tr("column {number}", number=position + 1), cells)
        if Role.REWARD not in self._columns:
            self._assumptions.append(tr("There is no column 'reward', so nothing is paid."))
        for role in (Role.STATE, Role.ACTION, Role.NEXT_STATE):
            for name in dict.fromkeys(self._columns.get(role, [])):
                check_name(name, self._rows, self._columns[role])

    def _fill_down(self) -> None:
        """A printed table, or a CSV of merged cells, names a state or an action only in the first of its rows."""
        states = self._columns[Role.STATE]
        actions = self._columns.get(Role.ACTION)
        filled = [
            index for index, to in enumerate(self._columns[Role.NEXT_STATE]) if index and to and not states[index]
        ]
        for index in filled:
            states[index] = states[index - 1]
            if actions and not actions[index]:
                actions[index] = actions[index - 1]
        if filled:
            message = N_("A row with no state goes on from the row above, first at {place}.")
            self._assumptions.append(tr(message, place=self._rows[filled[0]].place))

    def _skip_column(self, name: str, cells: list[str]) -> None:
        """Refuse an unknown column, unless the table has all that it might hold."""
        said = [cell for cell in cells if cell]
        needed = [Role.ACTION]
        if all(map(is_flag, said)):
            needed.insert(0, Role.DONE)
        if any(map(is_number, said)):
            needed.insert(0, Role.REWARD)
        for role in needed:
            if role not in self._headings.roles:
                message = N_(
                    "The column '{heading}' is not understood. If it is '{name}', call it so; if not, delete it."
                )
                raise InputError(tr(message, heading=name, name=role.value))
        self._assumptions.append(tr("The column '{name}' is not used.", name=name))

    def _outcome(self, index: int) -> _Outcome:
        cells = {role: column[index] for role, column in self._columns.items()}
        row = self._rows[index]
        with located(row.place):
            for role, name in ((Role.STATE, "from"), (Role.ACTION, "action"), (Role.WEIGHT, "probability")):
                if role in cells and not name_key(cells[role]):
                    raise InputError(tr("The column '{name}' is empty.", name=name))
            probability = self._probability(cells[Role.WEIGHT])
            reward = cells.get(Role.REWARD) or "0"
            if not probability and reward.casefold() in NULLS:  # what cannot happen has no reward
                reward = "0"
            rounded = _ROUNDED.fullmatch(cells[Role.WEIGHT])
            return _Outcome(
                row=row,
                state=name_key(cells[Role.STATE]),
                action=name_key(cells.get(Role.ACTION, "")),
                next_state=name_key(cells[Role.NEXT_STATE]),
                probability=probability,
                rounding=0.5 * 10 ** -len(rounded[1]) if rounded else 0.0,
                reward=self._numbers.read(reward),
                ends=bool(read_flag(cells.get(Role.DONE, ""))),
            )

    @cached_property
    def _is_in_percent(self) -> bool:
        return "%" in self._headings.names[self._headings.roles.index(Role.WEIGHT)]

    def _probability(self, cell: str) -> float:
        probability = self._numbers.read(cell.removesuffix("%").strip())
        if cell.endswith("%") or self._is_in_percent:
            probability /= 100
        if not 0 <= probability <= 1:
            raise InputError(tr("'{text}' is not a probability from 0 to 1.", text=cell[:60]))
        return probability

    def _normalised(self, outcomes: list[_Outcome]) -> list[_Outcome]:
        """The outcomes that can happen, with probabilities such as 0.33, 0.33 and 0.33 scaled to add up to 1."""
        by_entry = defaultdict(list)
        for outcome in outcomes:
            if outcome.probability:
                by_entry[outcome.state, outcome.action].append(outcome)
        if never := next((each for each in outcomes if (each.state, each.action) not in by_entry), None):
            message = N_("An action whose probabilities are all 0 is not available, first at {place}.")
            self._assumptions.append(tr(message, place=never.row.place))
        normalised = []
        scaled = []
        for group in by_entry.values():
            total = math.fsum(outcome.probability for outcome in group)
            if 1e-6 < abs(total - 1) < math.fsum(outcome.rounding for outcome in group) - 1e-12:
                group = [outcome._replace(probability=outcome.probability / total) for outcome in group]
                scaled.append(group[0].row)
            with located(self._place_of(group[0].row)):
                check_sum(outcome.probability for outcome in group)
            normalised += group
        if scaled:
            message = N_("Rounded probabilities are scaled to add up to 1, first at {place}.")
            self._assumptions.append(tr(message, place=scaled[0].place))
        return normalised

    def _place_of(self, row: Row) -> str:
        """A row's line, state and action."""
        roles = self._headings.roles
        shift = int(self._separator == BLANKS and len(row.cells) > len(roles))
        names = [row.cells[roles.index(role) + shift] for role in (Role.STATE, Role.ACTION) if role in roles]
        return ", ".join([row.place, *names])


def _is_data(row: Row, headings: list[str]) -> bool:
    """False for a comment, for repeated headings, and for the mark on no line that `step_rows` puts between lists."""
    return row.line > 0 and not row.is_comment and row.cells != headings


def _with_its_ending(outcome: _Outcome, acting: set[str]) -> _Outcome:
    """An outcome leads to the end if it says so, unless it reaches a terminal state anyway."""
    if outcome.next_state in acting:
        ends = outcome.ends
    else:
        ends = outcome.next_state in NULLS or outcome.next_state == "end"
    if ends:
        return outcome._replace(next_state=_END)
    return outcome


def _transition(outcome: _Outcome, states: dict[str, str], actions: dict[str, str]) -> dict[str, object]:
    transition: dict[str, object] = {"from": states[outcome.state]}
    if actions:
        transition["action"] = actions[outcome.action]
    transition["to"] = states[outcome.next_state]
    if outcome.probability != 1:
        transition["probability"] = outcome.probability
    if outcome.reward:
        transition["reward"] = outcome.reward
    return transition
