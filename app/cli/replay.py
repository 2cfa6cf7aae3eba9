"""`qboard replay`: apply a table of given steps."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from app.cli import INTERRUPTED
from app.cli.learned import print_learned
from app.cli.options import json_option, note_unused, setting_options
from app.cli.output import MAX_ROWS, note, print_json, print_table, run_with_progress
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.explain.updates import rule_line
from engine.explain.worked import WorkedSolution
from engine.formula.terms import plain
from engine.homework.batch import BatchReplay
from engine.homework.replay import Replay
from engine.i18n import count
from engine.process.results import results, row_by_name, update_by_name
from engine.process.step_rows import StepRow, step_rows
from engine.settings import LEARNERS_SETTINGS
from engine.tables.implied_world import ACTION_READINGS
from engine.worlds import load_world

_COLUMNS = ("state", "action", "reward", "next_state", "old", "target", "new")
_SYMBOLS = {"n": "n", "lambda": "λ", "alpha_v": "αᵥ"}  # of the settings that a title states, beside α and γ


@click.command("replay")
@click.argument("sources", metavar="[WORLD] STEPS.csv", nargs=-1, required=True)
@click.option("--q", "q_file", metavar="Q.csv", type=Path, help="The starting Q: CSV, text, .xlsx, .npy or JSON.")
@click.option(
    "--actions",
    type=click.Choice(ACTION_READINGS, case_sensitive=False),
    default="all",
    show_default=True,
    help="With no WORLD, a state has all the actions that are named, or only those seen in it.",
)
@click.option("--batch", is_flag=True, help="Repeat the steps until V settles, and say what it settles on.")
@setting_options(*LEARNERS_SETTINGS)
@json_option
@click.pass_context
def command(
    context: click.Context,
    sources: tuple[str, ...],
    q_file: Path | None,
    actions: str,
    batch: bool,
    changes: dict[str, object],
    as_json: bool,
) -> None:
    """Apply a table of given steps, and show each update.

    The table has the columns state, action, reward and next_state, and may have next_action, episode, done,
    truncated and alpha. An empty next_state ends the episode. The file may be CSV, Markdown, tuples, JSON, .xlsx or
    .npy.

    With --features FILE, Q is a weighted sum. That table has the columns state and action, and one for each feature;
    --weights gives the weights to start from.
    """
    if len(sources) > 2:
        raise click.UsageError("Give one table of steps, after a world if there is one.")
    world = load_world(sources[0]) if len(sources) == 2 else None
    kind = BatchReplay if batch else Replay
    with _collector_paused():
        replay = kind.of(Path(sources[-1]), world=world, changes=changes, q=q_file, actions=actions)
    note_unused(changes, replay.settings)
    if batch and "alpha" in changes:
        note("--alpha has no effect with --batch: every α that is small enough settles on the same values.")
    finished = run_with_progress(replay.work(), "Replaying")
    for text in replay.notes:
        note(text)
    if as_json:
        updates = [_by_name(row, replay.world) for row in step_rows(replay.records)]
        print_json(results(replay.snapshot()) | {"updates": updates})
    elif isinstance(replay, BatchReplay):
        if finished:
            _print_batch(replay)
    else:
        solution = WorkedSolution(replay.records[: _steps_needed(replay)], replay.world)
        _print_updates(replay, solution.rows)
        _print_sums(replay, solution)
        print_learned(replay.snapshot())
    if not finished:
        note(f"Stopped after {count(len(replay.records))} of {count(len(replay.steps))} steps.")
        context.exit(INTERRUPTED)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading a long table makes many objects and no garbage, and looking for some takes a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _steps_needed(replay: Replay) -> int:
    """How many steps it takes to fill the rows that are printed. An update may wait for its episode's end."""
    if not LEARNERS[replay.settings.algorithm].delays_updates:
        return MAX_ROWS
    for index in range(MAX_ROWS - 1, len(replay.records)):
        if replay.records[index].ends:
            return index + 1
    return len(replay.records)


def _by_name(row: StepRow, world: World) -> dict[str, object]:
    fields = row_by_name(row, world)
    if row.others:
        fields["echoes"] = [update_by_name(update, world) for update in row.others]
    return fields


def _print_updates(replay: Replay, rows: list[StepRow]) -> None:
    settings = replay.settings
    alpha = f"α = {settings.get('alpha')}"
    if replay.steps[0].alpha is not None:
        alpha = "α from the table"
    title = f"{settings.rule.title}, {alpha}, γ = {settings.gamma}"
    if not settings.uses("alpha"):
        title = f"{settings.rule.title}, γ = {settings.gamma}"
    for name, symbol in _SYMBOLS.items():
        if settings.uses(name):
            title += f", {symbol} = {settings.get(name)}"
    target = "target"
    if any(update.gradient is not None for row in rows for update in row.updates):
        target = "target or signal"
    header = ["step", "episode", "state", "action", "reward", "next state", "old", target, "new", ""]
    table = [cells for row in rows[:MAX_ROWS] for cells in _cells(row, replay.world)]
    if not replay.world.has_actions:
        column = header.index("action")
        del header[column]
        for cells in table:
            del cells[column]
    print_table(header, table, title)
    if len(replay.records) > MAX_ROWS:
        click.echo(f"… and {count(len(replay.records) - MAX_ROWS)} more steps; --json gives them all.")


def _print_batch(replay: BatchReplay) -> None:
    solution = replay.solution()
    click.echo(f"{replay.settings.rule.title}, as a batch until V settles, γ = {replay.settings.gamma}")
    click.echo(f"\n{plain(solution.rule)}\n")
    for line in range(len(solution)):
        click.echo(solution[line].text())
    click.echo()
    print_learned(replay.snapshot())


def _print_sums(replay: Replay, solution: WorkedSolution) -> None:
    click.echo(f"\n{plain(rule_line(replay.settings, replay.world))}\n")
    for line in range(min(len(solution), MAX_ROWS)):
        click.echo(solution[line].text())
    if len(solution.steps) < len(replay.records):
        click.echo("… and the sums of the later steps.")
    elif len(solution) > MAX_ROWS:
        click.echo(f"… and {count(len(solution) - MAX_ROWS)} more sums.")
    click.echo()


def _cells(row: StepRow, world: World) -> Iterator[list[object]]:
    """The step's own line of the table, and one for each other value that it changed."""
    step = row.step
    algorithm = LEARNERS[step.algorithm]
    remarks = []
    if step.ends:
        remarks.append("terminal" if step.terminal else "breaks off")
    if remark := algorithm.remark(step, row.update):
        remarks.append(remark)
    if switch := step.switch:
        remarks.append(f"{world.states[switch.state]} switches to {world.action_name(switch.state, switch.new)}")
    fields = row_by_name(row, world)
    yield [step.number, step.episode, *(fields[name] for name in _COLUMNS), ", ".join(remarks)]
    for update in row.others:
        if update.new == update.old:
            continue
        names: list[object] = [world.states[update.state], world.action_name(update.state, update.action)]
        next_state = None
        target = None
        if algorithm.learns_v and update.gradient is None:
            names[1] = None
        if any(other.gradient is not None for other in row.updates):
            target = update.target
        if update.next_state is not None:  # it comes of a step of its own, and so has a target of its own
            next_state = world.state_name(update.next_state)
            target = update.target
        yield [None, None, *names, None, next_state, update.old, target, update.new, algorithm.remark(step, update)]
