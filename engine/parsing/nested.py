"""Nested tuples, lists and dicts as rows of cells."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain

from engine.errors import InputError
from engine.i18n import tr
from engine.parsing.brackets import Group, Node, not_understood, text_of
from engine.parsing.cells import Row, line_place
from engine.parsing.headings import Role, column_called, columns_called
from engine.parsing.numbers import is_number

EPISODE_TITLE = re.compile(r"\W*(?:episode|episodio|ep\.?|trial|trajectory)[\s_#]*(?:n[.°]\s*)?\d+\W*", re.IGNORECASE)
_FILLER = re.compile(r"[\s,;:.→>*•`-]*(?:(?:(?:step|passo|t)\s*=?\s*)?\d+\s*[.):]?\s*)?", re.IGNORECASE)
_ANY_EPISODE_TITLE = re.compile(r"(?:episode|episodio|ep\.?|trial|trajectory)[\s_#]*(?:n[.°]\s*)?\d+", re.IGNORECASE)
_TABLE_KEYS = ("steps", "transitions", "data", "q", "q_table", "qtable", "q_values")
_EPISODE_BREAK = "episode 0"


def step_rows(groups: list[Group]) -> list[Row]:
    """A row for each step, after a row of headings if they are given, and a title before each new episode."""
    rows = _title_rows(groups[0])
    steps: list[Group | None] = []  # None between episodes
    for index, group in enumerate(groups):
        if len(_ANY_EPISODE_TITLE.findall(group.label)) > 1:  # episodes side by side
            raise not_understood(group.line, group.label)
        if index and _ANY_EPISODE_TITLE.search(group.label):
            steps.append(None)
            label = _ANY_EPISODE_TITLE.sub("", group.label).replace(":", "").replace("#", "")
        else:
            label = group.label
        if index and not _FILLER.fullmatch(label):
            raise not_understood(group.line, group.label)
        group = _content(group)
        if len(groups) == 1 and (table := _pandas_rows(group, holds_steps=True)):
            return table
        steps += _steps_in(group)
    records = [step for step in steps if step is not None and step.keys]
    headings = list(dict.fromkeys(chain.from_iterable(record.keys for record in records)))
    if headings:
        rows = [Row(records[0].line, headings)]
    for step in steps:
        if step is None:
            rows.append(Row(0, [_EPISODE_BREAK]))
        elif headings:
            rows.append(Row(step.line, _cells_under(headings, step)))
        else:
            rows.append(Row(step.line, [_cell(item) for item in step.items]))
    return rows


def _title_rows(first: Group) -> list[Row]:
    """Headings that stand before the first bracket, as in `s, a, s', r`. Any other text there is a title."""
    for line in first.label.split("\n"):
        cells = [cell.strip() for cell in re.split(r"[,;\t]", line.rpartition(":")[2] or line.rstrip(": "))]
        if {Role.STATE, Role.NEXT_STATE} <= set(columns_called(cells)):
            return [Row(first.line, cells)]
        if len(cells) > 3 and any(map(is_number, cells)):  # a step that has lost its brackets
            raise not_understood(1, line)
    return []


def _steps_in(group: Group) -> Iterator[Group | None]:
    """The steps in a group, which is one step, a list of steps, or a list or dict of episodes."""
    inner = [item for item in group.items if isinstance(item, Group)]
    if len(inner) < len(group.items) or Role.STATE in columns_called(group.keys):
        yield group
        return
    yield None
    for item in inner:
        yield from _steps_in(item)
    yield None


def _content(group: Group) -> Group:
    """The table in a dict that has nothing else, such as `{"steps": [...]}`."""
    if len(group.keys) == 1 and group.keys[0].casefold() in _TABLE_KEYS and isinstance(group.items[0], Group):
        return group.items[0]
    return group


def _cell(node: Node) -> str:
    """A list of one number, as PyTorch logs have, is that number."""
    while isinstance(node, Group) and node.opener == "[" and len(node.items) == 1:
        node = node.items[0]
    if isinstance(node, Group) and "\n" in node.text:  # a state such as (12, 3, 0) in indented JSON
        return " ".join(node.text.split())
    return text_of(node)


def _cells_under(headings: list[str], record: Group) -> list[str]:
    by_key = _by_key(record)
    return [_cell(by_key.get(heading, "")) for heading in headings]


def _by_key(record: Group) -> dict[str, Node]:
    if len(record.keys) != len(record.items):
        raise not_understood(record.line, record.text)
    by_key = dict(zip(record.keys, record.items, strict=True))
    if len(by_key) < len(record.keys):
        twice = next(key for index, key in enumerate(record.keys) if key in record.keys[:index])
        raise InputError(f"{line_place(record.line)}: " + tr("The key '{key}' is given twice.", key=twice))
    return by_key


def _groups(node: Node, line: int) -> list[Group]:
    """The items of a node, which must all be groups."""
    if isinstance(node, str):
        raise not_understood(line, node)
    for item in node.items:
        if isinstance(item, str):
            raise not_understood(node.line, item)
    return [item for item in node.items if isinstance(item, Group)]


def _pandas_rows(group: Group, holds_steps: bool) -> list[Row]:
    """The rows of a dict that holds a table by columns, or as pandas' `split` and `table` forms do; else none."""
    if not group.keys or any(isinstance(item, str) for item in group.items):
        return []
    parts = dict(zip(_by_key(group), _groups(group, group.line), strict=True))
    if set(parts) == {"schema", "data"}:
        return _record_rows(_groups(parts["data"], group.line))
    if set(parts) - {"index"} == {"columns", "data"}:
        rows = [parts["columns"], *_groups(parts["data"], group.line)]
        table = [Row(row.line, [_cell(item) for item in row.items]) for row in rows]
        if "index" in parts:
            for row, label in zip(table, ["", *parts["index"].items], strict=False):
                row.cells.insert(0, _cell(label))
        return table
    kinds = columns_called(group.keys)
    if Role.STATE not in kinds:
        return []
    heading = group.keys[kinds.index(Role.STATE)]
    if (len(heading) < 3 or heading[-1].isdigit()) and not (holds_steps and Role.NEXT_STATE in kinds):
        return []  # `S`, `s1` or `State 0` may well be the name of a state
    columns = list(parts.values())
    if any(len(column.items) != len(columns[0].items) or column.keys != columns[0].keys for column in columns):
        raise InputError(tr("The columns do not all have the same rows."))
    by_row = zip(*(column.items for column in columns), strict=True)
    return [Row(group.line, group.keys), *(Row(group.line, [_cell(item) for item in row]) for row in by_row)]


def _record_rows(records: list[Group]) -> list[Row]:
    headings = list(dict.fromkeys(chain.from_iterable(record.keys for record in records)))
    return [Row(1, headings), *(Row(record.line, _cells_under(headings, record)) for record in records)]


class Shape(Enum):
    """What is known of a Q table's rows before their cells are looked at."""

    UNKNOWN = auto()  # cells between separators
    HEADED = auto()  # the first row holds headings
    LABELLED = auto()  # there are no headings, and each row starts with its name
    ARRAY = auto()  # there are no headings


def q_rows_in(groups: list[Group]) -> tuple[list[Row], Shape]:
    """The rows of a Q table that is written as lists or dicts."""
    table = _content(groups[0])
    if len(groups) > 1:
        table = _one_group(groups)
    if {"q", "values", "policy"} <= set(table.keys):  # what `--json` prints
        parts = _by_key(table)
        if text_of(parts["q"]) == "{}":
            content = parts["values"]
        else:
            content = parts["q"]
        if isinstance(content, Group):
            table = content
    if rows := _pandas_rows(table, holds_steps=False):
        return rows, Shape.HEADED
    if all(isinstance(item, str) for item in table.items):
        if table.keys:
            labels = list(_by_key(table))
        else:
            labels = list(map(str, range(len(table.items))))
        values = (Row(table.line, [label, _cell(item)]) for label, item in zip(labels, table.items, strict=True))
        return [Row(table.line, ["state", "value"]), *values], Shape.HEADED
    inner = _groups(table, table.line)
    if any(row.keys for row in inner):
        rows = _record_rows(inner)
        if table.keys:
            for row, label in zip(rows, ["", *_by_key(table)], strict=True):
                row.cells.insert(0, label)
        return rows, Shape.HEADED
    if table.keys:
        labels = list(_by_key(table))
        rows = [Row(row.line, [label, *map(_cell, row.items)]) for label, row in zip(labels, inner, strict=True)]
        return rows, Shape.LABELLED
    if inner[0].items and all(isinstance(item, Group) for item in inner[0].items):
        return list(_array_rows(table, ())), Shape.LABELLED
    rows = [Row(row.line, [_cell(item) for item in row.items]) for row in inner]
    if any(column_called(cell) is Role.STATE and len(cell) > 2 for cell in rows[0].cells):
        return rows, Shape.HEADED
    return rows, Shape.ARRAY


def _one_group(groups: list[Group]) -> Group:
    """Lines such as `A: [1, 2]` as a dict, and lines such as `[1, 2]` as a list."""
    labels = [group.label.strip(",; \t\n").rpartition("\n")[2].rstrip(":= ") for group in groups]
    for group, label in zip(groups[1:], labels[1:], strict=True):
        if bool(label) != bool(labels[1]) or "\n" in group.label.strip(",; \t\n"):
            raise not_understood(group.line, group.label or group.text)
    return Group(groups[0].line, "[", list(groups), keys=labels if labels[1] else [])


def _array_rows(array: Group, position: tuple[int, ...]) -> Iterator[Row]:
    """An array such as Q[row, column, action]: the last axis is the action, and the others name the state."""
    if all(isinstance(item, str) for item in array.items):
        yield Row(array.line, [str(position), *map(_cell, array.items)])
        return
    for index, part in enumerate(_groups(array, array.line)):
        yield from _array_rows(part, (*position, index))
