"""Tables out: the Q table and the log of updates, as CSV and as LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from engine.core.atomic import write_atomically
from engine.core.mdp import World
from engine.core.records import Update
from engine.core.suffixes import suffix_of
from engine.i18n import tr
from engine.process.results import update_by_name
from engine.tables.latex import latex_text
from engine.tables.q_table import action_title
from engine.tables.spreadsheet import Cell, csv_text
from engine.timeline.update_log import with_returns

SUFFIXES = (".csv", ".tex")


def update_rows(updates: Sequence[Update], world: World) -> Iterator[list[Cell]]:
    """The headings, then a row for each update. It is a table of steps too, so `qboard replay` reads it."""
    has_next_action = any(update.rule.needs_next_action for update in updates)
    given = [tr("step"), tr("episode"), tr("state"), tr("action"), tr("reward"), tr("next state")]
    yield [*given, *[tr("next action")] * has_next_action, tr("old"), tr("target"), tr("new")]
    for update in with_returns(updates):
        state, action, *outcome, old, target, new = update_by_name(update, world).values()
        taken = None if update.used_action is None else world.action_name(update.next_state, update.used_action)
        step = [state, action_title(world, action), *outcome, *[taken and action_title(world, taken)] * has_next_action]
        yield [update.step, update.episode, *step, old, target, new]


def write_table(path: Path, rows: Iterable[Sequence[Cell]], language: str | None = None) -> None:
    """Write CSV or a LaTeX document, by the suffix. `language` picks the separators; by default, the one in use."""
    if suffix_of(path, SUFFIXES) == ".csv":
        write_csv(path, rows, language)
    else:
        write_atomically(path, latex_text(rows, language, document=True).encode("utf-8"))


def write_csv(path: str | Path, rows: Iterable[Sequence[Cell]], language: str | None = None) -> None:
    write_atomically(path, csv_text(rows, language).encode("utf-8-sig"))  # without the mark, Excel misreads α
