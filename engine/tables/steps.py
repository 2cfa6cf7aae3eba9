"""A table of steps, as an exam sets it or a program logs it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

from engine.errors import InputError, located
from engine.i18n import tr
from engine.parsing.brackets import is_bracketed, parse_groups
from engine.parsing.cells import MAX_TITLE_ROWS, line_place, normalized, split_table, too_many_rows
from engine.parsing.headings import Role, columns_called
from engine.parsing.names import NULLS, check_name, name_key
from engine.parsing.nested import step_rows
from engine.parsing.numbers import NumberReader, read_flag
from engine.tables.step_columns import StepColumns, heading_row, might_be, step_columns

MAX_STEPS = 100_000
Content = TypeVar("Content")

_ANGLED_TUPLE = re.compile(r"<((?:[^<>,\n]*+,){2,}+[^<>,\n]*+)>")  # as in <s, a, r, s′>
_STARTS_WITH_ANGLE = re.compile(r"(?:^|[:.)] )<[^<>\n]+,[^<>\n]+>[,;.]?(?: *<.*)? *$", re.MULTILINE)
_LABEL = r"[^\W\d][\w '′]{0,30}+[=:]"
_LABELLED_LINE = re.compile(rf"^{_LABEL}[^\n=:]*, *{_LABEL}.*", re.MULTILINE)  # as in `s=0, a=1, r=0.5, s'=4`


class GivenStep(NamedTuple):
    """One step, with its names as they stand in the table."""

    line: int
    state: str
    action: str  # empty where the table has no actions
    reward: float | None
    next_state: str
    next_action: str
    terminated: bool | None  # None where the table does not say
    truncated: bool
    starts_episode: bool  # by its label, a title above it, or a step count that starts again
    alpha: float | None = None  # None where the table has no such column

    @property
    def place(self) -> str:
        """The row, as a message names it."""
        return line_place(self.line)


class Experience(NamedTuple):
    """A row, checked against a world. Actions are slots."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int | None = None
    goes_on: bool = False  # the next row belongs to the same episode, and starts where this one ends
    alpha: float | None = None  # its own step size, in place of the setting


@dataclass(frozen=True)
class StepTable:
    """The steps of a table, and what else in it may matter once the settings are known."""

    rows: list[GivenStep]
    notes: list[str]
    gammas: set[float]  # the values in the column `gamma`
    possible_next_action: str | None  # the heading of an unknown column that holds names of actions


def has_step_headings(text: str) -> bool:
    """Whether a sheet of a workbook starts as a table of steps does."""
    start = "\n".join(text.split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS])
    return heading_row(*split_table(start, MAX_STEPS)) is not None


def _has_labelled_cells(text: str) -> bool:
    """Whether each cell has its heading before it, as where a program prints `state: 0, action: 1, …`."""
    line = _LABELLED_LINE.search(text[:10_000])
    if line is None or re.search(r"[(\[{]", text[: line.start()]):
        return False
    labels = [label[:-1].strip() for label in re.findall(_LABEL, line[0])]
    return {Role.STATE, Role.NEXT_STATE} <= set(columns_called(labels))


def read_steps(text: str, has_world: bool = False) -> StepTable:
    """Read a table of steps in any accepted form. Raises InputError for a cell that may matter and is not clear."""
    text = normalized(text)
    if _STARTS_WITH_ANGLE.search(text[:10_000]):
        text = _ANGLED_TUPLE.sub(r"(\1)", text)
    if _has_labelled_cells(text):
        text = _LABELLED_LINE.sub(r"{\g<0>}", text)
    if is_bracketed(text):
        rows = step_rows(parse_groups(text, MAX_STEPS))
        separator = ","
    else:
        rows, separator = split_table(text, MAX_STEPS)
    table = step_columns(rows, separator, has_world)
    if len(table.rows) > MAX_STEPS:
        raise too_many_rows(MAX_STEPS)
    numbers = NumberReader(table.rows, separator)

    def read_reward(cell: str) -> float | None:
        if cell:
            return numbers.read(cell)
        return None

    def read_alpha(cell: str) -> float | None:
        if Role.ALPHA not in table.known:
            return None
        if not cell:
            raise InputError(tr("The column '{name}' is empty.", name=Role.ALPHA))
        with located(Role.ALPHA):
            alpha = numbers.read(cell)
            if not 0 <= alpha <= 1:
                raise InputError(tr("'{text}' is not a step size from 0 to 1.", text=cell[:60]))
        return alpha

    terminated, truncated = _endings(table)
    columns = zip(
        [row.line for row in table.rows],
        _names(table, Role.STATE),
        _names(table, Role.ACTION),
        _read_column(table, Role.REWARD, read_reward),
        _names(table, Role.NEXT_STATE),
        _names(table, Role.NEXT_ACTION),
        terminated,
        truncated,
        _episode_starts(table),
        _read_column(table, Role.ALPHA, read_alpha),
        strict=True,
    )
    steps = list(map(GivenStep._make, columns))
    _refuse_unknown_episodes(table, steps)
    gammas = set()
    if Role.GAMMA in table.known:
        gammas = set(_read_column(table, Role.GAMMA, numbers.read))
    return StepTable(rows=steps, notes=table.notes, gammas=gammas, possible_next_action=_possible_next_action(table))


def _read_column(table: StepColumns, column: Role, read: Callable[[str], Content]) -> list[Content]:
    """A column's content. Each distinct cell is read once."""
    cells = table.cells(column)
    content = {}
    for cell in dict.fromkeys(cells):
        try:
            content[cell] = read(cell)
        except InputError as error:
            raise InputError(f"{table.rows[cells.index(cell)].place}: {error}") from None
    return [content[cell] for cell in cells]


def _names(table: StepColumns, column: Role) -> list[str]:
    cells = table.cells(column)
    is_needed = column in (Role.STATE, Role.ACTION) and column in table.known
    for name in dict.fromkeys(cells):
        if is_needed and not name:
            raise InputError(
                f"{table.rows[cells.index(name)].place}: " + tr("The column '{name}' is empty.", name=column)
            )
        if name:
            check_name(name, table.rows, cells)
    return cells


def _endings(table: StepColumns) -> tuple[list[bool | None], list[bool]]:
    """For each row, whether it ends its episode, and whether it cuts it off."""
    done = _read_column(table, Role.DONE, read_flag)
    terminated = _read_column(table, Role.TERMINATED, read_flag)
    truncated = list(map(bool, _read_column(table, Role.TRUNCATED, read_flag)))
    if Role.TERMINATED in table.known:
        return terminated, [is_cut or bool(is_done) for is_cut, is_done in zip(truncated, done, strict=True)]
    done_when_truncated = [is_done for is_done, is_cut in zip(done, truncated, strict=True) if is_cut]
    if done_when_truncated and all(done_when_truncated):  # the log has `done = terminated or truncated`
        table.notes.append(tr("A row that is both done and truncated is taken as cut off, and still looks ahead."))
        return [False if is_cut else is_done for is_done, is_cut in zip(done, truncated, strict=True)], truncated
    return done, truncated


def _episode_starts(table: StepColumns) -> list[bool]:
    starts = [False] * len(table.rows)
    for index in table.episode_starts & set(range(len(starts))):
        starts[index] = True
    if Role.EPISODE in table.known:
        for index in _label_changes(table.known[Role.EPISODE]):
            starts[index] = True
    elif Role.STEP in table.known:
        counts = [int(name_key(cell)) for cell in table.known[Role.STEP]]
        for index, (before, now) in enumerate(pairwise(counts), start=1):
            if now <= min(before, 1):
                starts[index] = True
    return starts


def _label_changes(labels: list[str]) -> list[int]:
    """The rows with a new label. An empty cell keeps the label above, since people write it only once."""
    changes = []
    current = ""
    for index, label in enumerate(labels):
        key = name_key(label)
        if key and key != current and key not in NULLS:
            changes.append(index)
            current = key
    return changes


def _refuse_unknown_episodes(table: StepColumns, steps: list[GivenStep]) -> None:
    """Refuse an unknown column that labels runs of rows, if those runs would part steps that otherwise go on."""
    if Role.EPISODE in table.known:
        return
    for name, labels in table.unknown.items():
        changes = _label_changes(labels)
        in_runs = len({labels[index] for index in changes}) == len(changes)
        counts_up = all(re.fullmatch(r"\D{0,12}\d{1,9}", labels[index]) for index in changes)
        if not (labels[0] and in_runs and (counts_up or len(changes) < len(labels))):
            continue
        parted = sum(goes_on(steps[index - 1], steps[index]) for index in changes if index)
        only_counts_steps = len(changes) == len(labels) and parted > 1
        if parted and not only_counts_steps:
            raise might_be(name, Role.EPISODE)


def goes_on(step: GivenStep, following: GivenStep) -> bool:
    """Whether a row continues the episode of the row above it."""
    if step.terminated or step.truncated or following.starts_episode:
        return False
    return name_key(step.next_state) == name_key(following.state)


def _possible_next_action(table: StepColumns) -> str | None:
    if Role.NEXT_ACTION in table.known:
        return None
    actions = set(map(name_key, set(table.cells(Role.ACTION)))) - {""}
    return next((name for name, cells in table.unknown.items() if actions & set(map(name_key, cells))), None)
