"""Tables out: the Q table and the log of updates, as CSV and as LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from engine.algorithms.registry import LEARNERS
from engine.core.atomic import write_atomically
from engine.core.mdp import World
from engine.core.records import StepRecord, Update
from engine.core.suffixes import suffix_of
from engine.formula.symbols import feature_label
from engine.i18n import tr
from engine.parsing.spreadsheet import Cell, csv_bytes
from engine.process.results import row_by_name
from engine.process.step_rows import StepRow, step_rows
from engine.tables.latex import latex_text
from engine.tables.names import Labelled, action_cell, labelled, state_cell

SUFFIXES = (".csv", ".tex")
_ACTION_COLUMN = 3
_MAX_WEIGHT_COLUMNS = 12


def update_rows(steps: Sequence[StepRecord], world: World) -> Iterator[list[Cell]]:
    """The headings, then a row for each step's update. It is a table of steps too, so `qboard replay` reads it.

    After the update's numbers come the new weights, and the point where the step starts, if there are such.
    """
    for row in _update_rows(steps, world):
        if not world.has_actions:
            del row[_ACTION_COLUMN]
        yield row


def _update_rows(steps: Sequence[StepRecord], world: World) -> Iterator[list[Cell]]:
    has_next_action = world.has_actions and any(LEARNERS[step.algorithm].needs_next_action for step in steps)
    headings: list[Cell] = [tr("step"), tr("episode"), tr("state"), tr("action"), tr("reward"), tr("next state")]
    if has_next_action:
        headings.append(tr("next action"))
    has_values = any(LEARNERS[step.algorithm].learns_values(step.options) for step in steps) or not steps
    has_preferences = world.has_actions and any(LEARNERS[step.algorithm].has_preferences for step in steps)
    if has_values:
        headings += [tr("old"), tr("target"), tr("new")]
    if has_preferences:
        headings += [tr("old h"), tr("signal"), tr("new h")]
    rows = step_rows(steps)
    features = _features_to_list(rows)
    labels = (feature_label(name, steps[-1].features, world) for name in features)
    headings += [labelled(f"w[{name}]", f"w[{label}]") for name, label in zip(features, labels, strict=True)]
    yield [*headings, *(tr(axis.name) for axis in world.axes)]
    for row in rows:
        step = row.step
        named = row_by_name(row, world)
        action = action_cell(world, named["action"])
        next_state = named["next_state"] and state_cell(world, step.next_state)
        cells = [step.number, step.episode, state_cell(world, step.state), action, step.reward, next_state]
        if has_next_action and step.next_action is not None:
            cells.append(action_cell(world, world.action_name(step.next_state, step.next_action)))
        elif has_next_action:
            cells.append(None)
        if LEARNERS[step.algorithm].has_preferences:
            of_value = _numbers(update for update in row.updates if update.gradient is None)
        else:
            of_value = [named["old"], named["target"], named["new"]]
        if has_values:
            cells += of_value
        if has_preferences:
            cells += _numbers(update for update in row.updates if update.gradient is not None)
        weights = {weight.name: weight.new for weight in row.update.weights} if row.update else {}
        yield [*cells, *map(weights.get, features), *step.point]


def _features_to_list(rows: Sequence[StepRow]) -> list[str]:
    """The features of these updates, in their order; or none, if they are too many for a column each."""
    names = {weight.number: weight.name for row in rows if row.update for weight in row.update.weights}
    return [names[number] for number in sorted(names)] if len(names) <= _MAX_WEIGHT_COLUMNS else []


def _numbers(updates: Iterator[Update]) -> list[Cell]:
    """The old value, the target and the new value of the first update. Of preferences, that is the action taken's."""
    for update in updates:
        return [update.old, update.target, update.new]
    return [None, None, None]


def write_table(path: Path, rows: Iterable[Sequence[Cell]], language: str | None = None) -> None:
    """Write CSV or a LaTeX document, by the suffix. `language` picks the separators; by default, the one in use."""
    if suffix_of(path, SUFFIXES) == ".csv":
        write_csv(path, rows, language)
    else:
        rows = ([cell.label if isinstance(cell, Labelled) else cell for cell in row] for row in rows)
        write_atomically(path, latex_text(rows, language).encode("utf-8"))


def write_csv(path: str | Path, rows: Iterable[Sequence[Cell]], language: str | None = None) -> None:
    write_atomically(path, csv_bytes(rows, language))
