from pathlib import Path
from typing import Any

import click

from app.cli import INTERRUPTED
from app.cli.options import Count, json_option, note_unused, setting_options
from app.cli.output import follow, note, print_json, print_values
from engine.core.atomic import same_file
from engine.i18n import count, counted, number
from engine.process.results import results
from engine.process.snapshot import Snapshot
from engine.settings import LEARNERS_SETTINGS


@click.command("train")
@click.argument("source", metavar="WORLD_OR_RUN")
@click.option("--episodes", type=Count(), metavar="N", help="Learn for this many more episodes.")
@click.option("--steps", type=Count(), metavar="N", help="Learn for this many more steps.")
@setting_options(*LEARNERS_SETTINGS)
@click.option("--save", metavar="FILE.qboard", help="Save the run, to go on with it or open it in the window.")
@json_option
def command(
    source: str, episodes: int | None, steps: int | None, changes: dict[str, Any], save: str | None, as_json: bool
) -> None:
    """Learn in a world, or go on with a saved run, and print what was learned.

    With both counts, it stops at the first that is reached. Ctrl-C stops it early, and it still prints and saves.
    """
    from engine.files.overwriting import check_can_be_moved
    from engine.files.runs import check_destination, open_run, save_run
    from engine.training import Training

    if save is not None:
        check_destination(save)
        if not same_file(save, source):
            check_can_be_moved(Path(save))
    simulation = open_run(source, **changes)
    training = Training(simulation, episodes, steps)
    note_unused(changes, simulation.settings)
    _tell(training.notes)
    finished = follow(training.work(), "Learning")
    _tell(training.notes if finished else ["Interrupted. This is what was learned so far."])
    try:  # saving comes first, as a closed pipe ends the printing; a full disk must not cost the result either
        if save is not None:
            notes = save_run(simulation, save)
            _tell([f"Saved {save}.", *notes])
    finally:
        _print(simulation.snapshot(whole=True), as_json)
    if not finished:
        click.get_current_context().exit(INTERRUPTED)


def _tell(notes: list[str]) -> None:
    while notes:
        note(notes.pop(0))


def _print(snapshot: Snapshot, as_json: bool) -> None:
    if as_json:
        counts = {"episodes": snapshot.episodes, "steps": snapshot.steps, "stable_for": snapshot.stable_for}
        print_json(counts | {"settings": snapshot.settings.as_dict()} | results(snapshot))
        return
    done = f"{counted(snapshot.episodes, 'episode')} and {counted(snapshot.steps, 'step')}"
    click.echo(f"{snapshot.world.title}: {snapshot.settings.rule.title}, after {done}\n")
    print_values(snapshot)
    if snapshot.curve is not None and snapshot.episodes:
        click.echo("\n" + _latest_episodes(snapshot))


def _latest_episodes(snapshot: Snapshot) -> str:
    """Means over the last tenth of the curve, whose last bucket may not be full."""
    assert snapshot.curve is not None
    curve = snapshot.curve
    first = len(curve.returns) * 9 // 10
    sizes = [min(curve.bucket, snapshot.episodes - index * curve.bucket) for index in range(first, len(curve.returns))]
    gained, steps = (number(float(column[first:] @ sizes) / sum(sizes), 4) for column in (curve.returns, curve.steps))
    if sum(sizes) == 1:
        return f"The last episode: return {gained}, steps {steps}."
    return f"Over the last {count(sum(sizes))} episodes: mean return {gained}, mean steps {steps}."
