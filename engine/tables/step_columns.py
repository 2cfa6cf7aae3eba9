"""Which column of a table of steps holds what. A column that might matter is understood, or refused by name."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from engine.errors import InputError
from engine.i18n import N_, listing, tr
from engine.parsing.cells import BLANKS, MAX_TITLE_ROWS, Row, check_width, joined_headings, no_rows, too_few_cells
from engine.parsing.headings import Role, column_called, columns_called
from engine.parsing.names import NULLS, is_index, name_key
from engine.parsing.nested import EPISODE_TITLE
from engine.parsing.numbers import is_flag, is_number, read_flag
from engine.tables.column_order import NEEDS_HEADINGS, are_numbers, roles_by_content

_LINE_LABEL = re.compile(r"(?:\d+[.)]|[-*•])\s+(?=\S)|[^:]*\d\s*:\s+(?=\S)")
_SKIPPED = (Role.INDEX, Role.VALUE, Role.REMARK, Role.WEIGHT)


@dataclass
class StepColumns:
    """The body of a table of steps, column by column."""

    rows: list[Row]  # all of the same width
    episode_starts: set[int]  # the rows that come after a title such as `Episode 2`
    known: dict[Role, list[str]] = field(default_factory=dict)
    unknown: dict[str, list[str]] = field(default_factory=dict)  # by heading
    notes: list[str] = field(default_factory=list)

    def cells(self, column: Role) -> list[str]:
        """A column's cells, which are all empty if the table lacks it."""
        return self.known.get(column) or [""] * len(self.rows)


def might_be(heading: str, column: Role) -> InputError:
    """The refusal of an unknown column that may hold something which the table otherwise lacks."""
    message = N_("The column '{heading}' is not understood. If it is '{name}', call it so; if not, delete it.")
    return InputError(tr(message, heading=heading, name=column.value))


def heading_row(rows: list[Row], separator: str) -> int | None:
    """The index of the row that names the state and the next state, if there is one."""
    for index, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        if separator == BLANKS:
            headings = joined_headings(row.cells)
        else:
            headings = row.cells
        columns = set(columns_called(headings[:200]))
        if {Role.STATE, Role.NEXT_STATE} <= columns and (Role.REWARD in columns or not _has_number(row)):
            return index
    return None


def step_columns(rows: list[Row], separator: str, has_world: bool) -> StepColumns:
    """Find the columns by their headings or, where there are none, by their order and content."""
    index = heading_row(rows, separator)
    if index is None:
        return _unheaded(rows, separator, has_world)
    header = rows[index]
    body, episode_starts = _body(rows[index + 1 :], header)
    headings = list(header.cells)
    if separator == BLANKS:
        headings = joined_headings(headings)
        if max(len(row.cells) for row in body) == len(headings) + 1 and all(is_index(row.cells[0]) for row in body):
            headings.insert(0, "")  # pandas prints no heading over its index
    while not headings[-1]:
        headings.pop()
    roles = columns_called(headings)
    for row in body:
        if len(row.cells) != len(headings):
            _fit(row, roles, len(header.cells), separator)
    table = StepColumns(body, episode_starts)
    _sort_columns(table, headings, roles)
    return table


def _fit(row: Row, roles: list[Role | None], written_width: int, separator: str) -> None:
    """Give a row one cell for each heading. Between blanks, only the last cell can be told to be the missing one."""
    width = len(roles)
    if any(row.cells[width:]) or len(row.cells) > written_width:
        check_width(row, width, separator)
    missing = roles[len(row.cells) :]
    if Role.NEXT_STATE in missing and Role.REWARD in missing:
        raise too_few_cells(row)
    if separator == BLANKS and missing and missing[0] not in (Role.NEXT_STATE, Role.NEXT_ACTION):
        raise too_few_cells(row)
    row.cells[:] = row.cells[:width] + [""] * len(missing)


def _has_number(row: Row) -> bool:
    return any(map(is_number, row.cells))


def _body(rows: list[Row], header: Row | None) -> tuple[list[Row], set[int]]:
    """The rows of steps, without comments, repeated headings and episodes' titles; and where those titles were."""
    body: list[Row] = []
    episode_starts = set()
    headings = header.cells if header else None
    for row in rows:
        cells = row.cells
        if not any(cells[2:]) and EPISODE_TITLE.fullmatch(" ".join(cells)):
            episode_starts.add(len(body))
        elif not row.is_comment and cells != headings:
            body.append(row)
    if not body:
        raise no_rows() if header else InputError(tr(NEEDS_HEADINGS))
    return body, episode_starts


def _sort_columns(table: StepColumns, headings: list[str], roles: list[Role | None]) -> None:
    skipped = {}
    for position, (heading, role) in enumerate(zip(headings, roles, strict=True)):
        cells = [row.cells[position] for row in table.rows]
        name = heading or tr("column {number}", number=position + 1)
        if role is Role.STEP and not all(map(is_index, set(cells))):
            role = None
        if role is Role.STEP and role in table.known:
            table.known[role] = min(table.known[role], cells, key=lambda counts: len(set(counts)))
            continue  # of two counts, the one that starts again tells the episodes
        if role in table.known:
            raise InputError(tr("The column '{name}' is given twice.", name=role))
        if role is not None and role not in _SKIPPED:
            table.known[role] = cells
        elif not any(cells) or ((role is Role.INDEX or not heading) and _counts_rows(cells)):
            continue
        elif role is Role.WEIGHT:
            _check_weights(name, cells, roles)
        elif role in (Role.VALUE, Role.REMARK):
            skipped[name] = cells
        else:
            table.unknown[name] = cells
    for name, cells in (table.unknown | skipped).items():
        if Role.REWARD not in table.known and any(map(is_number, cells)):
            raise might_be(name, Role.REWARD)
        if Role.TRUNCATED not in table.known and any("truncated': True" in cell for cell in cells):
            raise might_be(name, Role.TRUNCATED)  # the `info` of the old Gym
    for name, cells in table.unknown.items():
        if Role.ACTION not in table.known:
            raise might_be(name, Role.ACTION)
        if (_are_flags(cells) or _names_endings(cells)) and not (Role.TRUNCATED in table.known and _has_ending(table)):
            raise might_be(name, Role.TRUNCATED if _has_ending(table) else Role.DONE)


def _has_ending(table: StepColumns) -> bool:
    return Role.DONE in table.known or Role.TERMINATED in table.known


def _counts_rows(cells: list[str]) -> bool:
    return all(cell.isdigit() or is_number(cell) for cell in cells) and all(a != b for a, b in pairwise(cells))


def _are_flags(cells: list[str]) -> bool:
    """Whether a column says yes or no, and says yes somewhere."""
    said = {cell for cell in cells if cell and cell.casefold() not in NULLS}
    return all(map(is_flag, said)) and any(map(read_flag, said))


def _names_endings(cells: list[str]) -> bool:
    """Whether a column, such as a status, says somewhere that an episode is over."""
    words = {cell for cell in cells if cell[:1].isalpha()}
    return any(column_called(cell) in (Role.DONE, Role.TERMINATED, Role.TRUNCATED) for cell in words)


def _check_weights(name: str, cells: list[str], roles: list[Role | None]) -> None:
    """A log may record each step's probability. Anywhere else, such a column makes a row more or less than a step."""
    is_log = {Role.STEP, Role.EPISODE, Role.DONE, Role.TERMINATED}.intersection(roles)
    if set(map(name_key, cells)) != {"1"} and not (is_log and name.casefold().startswith("p")):
        message = N_("The column '{name}' cannot be used: each row is one step that happened once.")
        raise InputError(tr(message, name=name))


def _unheaded(rows: list[Row], separator: str, has_world: bool) -> StepColumns:
    body, episode_starts = _body(rows, None)
    titles = next((index for index, row in enumerate(body) if not _is_title(row, separator)), len(body))
    _refuse_partial_headings(body[: titles + 1])
    if titles > MAX_TITLE_ROWS or titles == len(body):
        raise InputError(tr(NEEDS_HEADINGS))
    numbering = [cell for cell in body[titles].cells if cell]
    if numbering == list(map(str, range(len(numbering)))) and len(body) > titles + 1:
        titles += 1  # pandas numbers the columns that have no names
        first = body[titles].cells
        if not body[titles - 1].cells[0] or len(first) > len(body[titles - 1].cells):
            body = [row._replace(cells=row.cells[1:]) for row in body]
        elif all(map(is_index, first[:2])):
            raise InputError(f"{body[titles - 1].place}: " + tr(NEEDS_HEADINGS))
    table = StepColumns(body[titles:], {start - titles for start in episode_starts})
    _drop_line_labels(table)
    if separator == BLANKS and _may_start_with_a_title(table.rows):
        raise InputError(tr(NEEDS_HEADINGS))
    width = max(len(row.cells) for row in table.rows)
    while width > 4 and not any(row.cells[width - 1 :] not in ([], [""]) for row in table.rows):
        width -= 1
    for row in table.rows:
        if len(row.cells) < width and (width != 4 or len(row.cells) < 3):
            raise too_few_cells(row)
        row.cells[:] = [*row.cells, ""][:width]
    columns = [[row.cells[position] for row in table.rows] for position in range(width)]
    roles = roles_by_content(columns, has_world)
    table.known = {role: cells for role, cells in zip(roles, columns, strict=True) if role is not Role.REMARK}
    if Role.REWARD in roles and are_numbers(table.known[Role.NEXT_STATE]):
        message = N_("The table has no headings, so its columns are read as: {columns}. Add headings if that is wrong.")
        table.notes.append(tr(message, columns=listing(roles)))
    return table


def _drop_line_labels(table: StepColumns) -> None:
    """Take a label such as `1.` or `Episode 2:` off the front of each row, where it would pass for part of a state."""
    episode = ""
    for index, row in enumerate(table.rows):
        label = _LINE_LABEL.match(row.cells[0])
        if label is None:
            continue
        row.cells[0] = row.cells[0][label.end() :]
        if EPISODE_TITLE.fullmatch(label[0]) and label[0] != episode:
            episode = label[0]
            table.episode_starts.add(index)


def _may_start_with_a_title(rows: list[Row]) -> bool:
    """Between blanks, `Steps of exercise 3` has the shape of a step, but shares no word with the real ones."""
    words = {cell for cell in rows[0].cells if not is_number(cell)}
    return len(rows) > 1 and len(words) > 1 and all(words.isdisjoint(row.cells) for row in rows[1:])


def _is_title(row: Row, separator: str) -> bool:
    if separator == BLANKS:
        return len(row.cells) < 3 or row.cells[-1].endswith(":")
    return len(row.cells) < 3 or not any(row.cells[1:])


def _refuse_partial_headings(rows: list[Row]) -> None:
    """Refuse a row that is plainly one of headings, but lacks the state or the next state."""
    for row in rows:
        roles = columns_called(row.cells[:200])
        named = [cell for cell, role in zip(row.cells, roles, strict=False) if role]
        is_plain = len(named) > 2 or any(len(cell) > 4 for cell in named)
        if len(named) < 2 or not is_plain or _has_number(row):
            continue
        if Role.STATE in roles:
            missing = Role.NEXT_STATE
        else:
            missing = Role.STATE
        message = N_("The table needs a row of headings with {required}. No column is called '{name}'.")
        text = tr(message, required="state, action, reward, next_state", name=missing)
        if unknown := [cell for cell, role in zip(row.cells, roles, strict=False) if cell and not role]:
            text += " " + tr("These headings are not understood: {headings}.", headings=listing(unknown))
        raise InputError(text)
