"""Tables out: the Q table and the log of updates, as CSV and as LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from engine.algorithms import ALGORITHMS
from engine.errors import InputError
from engine.files.atomic import write_atomically
from engine.files.latex import latex_text
from engine.files.q_table import action_title, q_rows
from engine.files.spreadsheet import Cell, csv_text
from engine.mdp import World
from engine.records import Update
from engine.results import update_by_name
from engine.update_log import with_returns
from engine.words import tr

__all__ = ["SUFFIXES", "csv_text", "latex_text", "q_rows", "update_rows", "write_table"]
SUFFIXES = (".csv", ".tex")


def update_rows(updates: Sequence[Update], world: World) -> Iterator[list[Cell]]:
    """The headings, then a row for each update. It is a table of steps too, so `qboard replay` reads it."""
    has_next_action = any(ALGORITHMS[update.algorithm].needs_next_action for update in updates)
    given = [tr("step"), tr("episode"), tr("state"), tr("action"), tr("reward"), tr("next state")]
    yield [*given, *[tr("next action")] * has_next_action, tr("old"), tr("target"), tr("new")]
    for update in with_returns(updates):
        state, action, *outcome, old, target, new = update_by_name(update, world).values()
        taken = None if update.used_action is None else world.action_name(update.next_state, update.used_action)
        step = [state, action_title(world, action), *outcome, *[taken and action_title(world, taken)] * has_next_action]
        yield [update.step, update.episode, *step, old, target, new]


def write_table(path: Path, rows: Iterable[Sequence[Cell]], language: str | None = None) -> None:
    """Write CSV or a LaTeX document, by the suffix. `language` picks the separators; by default, the one in use."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: " + tr("A table is written as .csv or .tex."))
    if suffix == ".csv":
        content = csv_text(rows, language).encode("utf-8-sig")  # without the mark, Excel does not take it for UTF-8
    else:
        content = latex_text(rows, language, document=True).encode("utf-8")
    write_atomically(path, content)
