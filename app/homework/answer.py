"""Working a question out, and putting the answer into text. These run off the window's thread, in chunks."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from app.homework.draft import Draft
from engine.core.mdp import World
from engine.errors import located
from engine.explain.batch import BatchSolution
from engine.explain.updates import rule_line
from engine.explain.worked import WorkedSolution
from engine.formula.terms import Line, plain
from engine.i18n import number, tr
from engine.parsing.spreadsheet import Cell, csv_text
from engine.tables.q_table import q_rows
from engine.tables.weights import weight_rows
from engine.values.feature_table import read_table

Item = TypeVar("Item")
Chunked = Generator[float | None, None, Item]
_CHUNK = 20  # items
_FIGURES = 8


@dataclass(frozen=True)
class Answer:
    """All that the window shows of a worked question."""

    rule: Line
    solution: WorkedSolution | BatchSolution
    q: list[list[Cell]]  # the headings first
    weights: list[list[Cell]]  # likewise; empty without features
    notes: Sequence[str]


def work_out(draft: Draft, world: World | None) -> Chunked[Answer]:
    """Replay the question's steps, in `world` if there is one."""
    from engine.homework.batch import BatchReplay
    from engine.homework.replay import Replay

    kind = BatchReplay if draft.batch else Replay
    changes = dict(draft.changes)
    if features := draft.features.source:
        changes["features"] = features
    if isinstance(features, str):
        with located(tr("Features")):
            read_table(features)  # the setting would take a single line for a name
    replay = kind.of(draft.steps.source or "", world=world, changes=changes, q=draft.q.source, actions=draft.actions)
    yield from replay.work()
    snapshot = replay.snapshot()
    q = yield from _gathered(q_rows(snapshot), 2000)
    weights = yield from _gathered(weight_rows(snapshot) if snapshot.parameters else (), 2000)
    records = yield from _gathered(iter(replay.records), 200)
    if isinstance(replay, BatchReplay):
        solution = BatchSolution(replay.settled, records, replay.world)
        return Answer(solution.rule, solution, q, weights, replay.notes)
    rule = rule_line(replay.settings, replay.world)
    return Answer(rule, WorkedSolution(records, replay.world), q, weights, replay.notes)


def cell_text(cell: Cell) -> str:
    """A cell of the final table, as it is shown."""
    if isinstance(cell, float):
        return number(cell, _FIGURES)
    return "" if cell is None else str(cell)


def table_text(table: list[list[Cell]], language: str | None = None) -> Chunked[str]:
    """Rounded as on show, and with tabs, so that it pastes into a spreadsheet as cells."""
    rows = ([float(f"{cell:.{_FIGURES}g}") if isinstance(cell, float) else cell for cell in row] for row in table)
    lines = (csv_text([row], language, tabs=True).rstrip("\r\n") for row in rows)
    return "\n".join((yield from _gathered(lines, _CHUNK)))


def solution_text(answer: Answer) -> Chunked[str]:
    """The rule, the notes, every sum, the final table and the weights, as plain text."""
    solution = answer.solution
    workings = yield from _gathered((solution[row].text() for row in range(len(solution))), _CHUNK)
    lines = [plain(answer.rule), *answer.notes, "", *workings, ""]
    for title, table in ((tr("Final table"), answer.q), (tr("Weights"), answer.weights)):
        if table:
            lines += [title, (yield from table_text(table)), ""]
    return "\n".join(lines)


def _gathered(items: Iterable[Item], chunk: int) -> Chunked[list[Item]]:
    gathered = []
    for index, item in enumerate(items, 1):
        gathered.append(item)
        if index % chunk == 0:
            yield None
    return gathered
