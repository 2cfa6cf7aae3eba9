from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from app.cli import INTERRUPTED
from app.cli.options import LEARNING, json_option, note_unused, setting_options
from app.cli.output import MAX_ROWS, follow, note, print_json, print_table, print_values
from engine.core.mdp import World
from engine.core.records import Update
from engine.explain.updates import rule_line
from engine.explain.worked import WorkedSolution, other_echoes
from engine.formula.terms import plain
from engine.homework.replay import Replay
from engine.i18n import count
from engine.process.results import results, update_by_name
from engine.tables.implied_world import ACTION_READINGS
from engine.worlds import load_world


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
@setting_options(*LEARNING)
@json_option
@click.pass_context
def command(
    context: click.Context,
    sources: tuple[str, ...],
    q_file: Path | None,
    actions: str,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Apply a table of given steps, and show each update.

    The table has the columns state, action, reward and next_state, and may have next_action, episode, done and
    truncated. An empty next_state ends the episode. The file may be CSV, Markdown, tuples, JSON, .xlsx or .npy.
    """
    if len(sources) > 2:
        raise click.UsageError("Give one table of steps, after a world if there is one.")
    world = load_world(sources[0]) if len(sources) == 2 else None
    replay = Replay.of(Path(sources[-1]), world=world, changes=changes, q=q_file, actions=actions)
    note_unused(changes, replay.settings)
    finished = follow(replay.work(), "Replaying")
    for text in replay.notes:
        note(text)
    solution = WorkedSolution(replay.updates, replay.world)
    updates = solution.updates
    if as_json:
        print_json(results(replay.snapshot()) | {"updates": [_by_name(update, replay.world) for update in updates]})
    else:
        _print_updates(replay, updates)
        _print_sums(replay, solution)
        print_values(replay.snapshot())
    if not finished:
        note(f"Stopped after {count(len(updates))} of {count(len(replay.steps))} steps.")
        context.exit(INTERRUPTED)


def _by_name(update: Update, world: World) -> dict[str, Any]:
    echoes = [
        {"state": world.states[echo.state], "action": world.action_name(echo.state, echo.action)}
        | {"old": echo.old, "target": echo.target, "new": echo.new}
        for echo in other_echoes(update)
    ]
    return update_by_name(update, world) | ({"echoes": echoes} if echoes else {})


def _print_updates(replay: Replay, updates: list[Update]) -> None:
    settings = replay.settings
    title = f"{settings.rule.title}, α = {settings.get('alpha')}, γ = {settings.gamma}"
    header = ["step", "episode", "state", "action", "reward", "next state", "old", "target", "new", ""]
    print_table(header, (row for update in updates[:MAX_ROWS] for row in _rows(update, replay.world)), title)
    if len(updates) > MAX_ROWS:
        click.echo(f"… and {count(len(updates) - MAX_ROWS)} more steps; --json gives them all.")


def _print_sums(replay: Replay, solution: WorkedSolution) -> None:
    click.echo(f"\n{plain(rule_line(replay.settings))}\n")
    for row in range(min(len(solution), MAX_ROWS)):
        click.echo(solution[row].text())
    if len(solution) > MAX_ROWS:
        click.echo(f"… and {count(len(solution) - MAX_ROWS)} more sums.")
    click.echo()


def _rows(update: Update, world: World) -> Iterator[list[object]]:
    remarks = ["terminal"] * update.terminal + ["breaks off"] * update.cut_off
    remarks += ["not a first visit"] * (update.target is None)
    if update.rule.doubled:
        remarks.append(f"table {update.used_table + 1}")
    if switch := update.switch:
        remarks.append(f"{world.states[switch.state]} switches to {world.action_name(switch.state, switch.new)}")
    yield [update.step, update.episode, *update_by_name(update, world).values(), ", ".join(remarks)]
    for echo in other_echoes(update):
        if echo.new != echo.old:
            imagined = None if echo.next_state is None else world.state_name(echo.next_state)
            names = world.states[echo.state], world.action_name(echo.state, echo.action)
            remark = "imagined" if imagined else f"trace {echo.weight:.6g}"
            yield [None, None, *names, None, imagined, echo.old, echo.target if imagined else None, echo.new, remark]
