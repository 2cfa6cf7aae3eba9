"""`qboard train`: learn in a world, or continue a saved run."""

from pathlib import Path

import click

from app.cli import INTERRUPTED
from app.cli.learned import print_learned, print_learned_at_points
from app.cli.options import Count, json_option, note_unused, q_option, setting_options, with_q
from app.cli.output import note, print_json, run_with_progress
from engine.core.atomic import same_file
from engine.evaluation import evaluate
from engine.i18n import count, counted, number
from engine.process.results import results
from engine.process.snapshot import Snapshot
from engine.settings import LEARNERS_SETTINGS
from engine.simulation import Simulation
from engine.training import Training

_EVALUATED = 20  # episodes


@click.command("train")
@click.argument("source", metavar="WORLD_OR_RUN")
@click.option("--episodes", type=Count(), metavar="N", help="Learn for this many more episodes.")
@click.option("--steps", type=Count(), metavar="N", help="Learn for this many more steps.")
@setting_options(*LEARNERS_SETTINGS)
@click.option("--save", metavar="FILE.qboard", help="Save the run, to go on with it or open it in the window.")
@q_option
@json_option
def command(
    source: str,
    episodes: int | None,
    steps: int | None,
    changes: dict[str, object],
    save: str | None,
    q_file: Path | None,
    as_json: bool,
) -> None:
    """Learn in a world, or go on with a saved run, and print what was learned.

    With both counts, it stops at the first that is reached. Ctrl-C stops it early, and it still prints and saves.
    """

    # Imported here, since it would slow `qboard --help`.
    from engine.files.overwriting import check_can_be_moved
    from engine.files.runs import check_destination, open_run, save_run

    if save is not None:
        check_destination(save)
        if not same_file(save, source):
            check_can_be_moved(Path(save))
    simulation = open_run(with_q(source, q_file, changes), **changes)
    training = Training(simulation, episodes, steps)
    note_unused(changes, simulation.settings)
    if q_file is not None and not simulation.settings.uses("initial_q"):
        note("--q has no effect with these settings.")
    _print_notes(training.notes)
    finished = run_with_progress(training.work(), "Learning")
    if finished:
        _print_notes(training.notes)
    else:
        note("Interrupted. This is what was learned so far.")
    try:  # saving comes first, as a closed pipe ends the printing; a full disk must not cost the result either
        if save is not None:
            notes = save_run(simulation, save)
            _print_notes([f"Saved {save}.", *notes])
    finally:
        _print(simulation, as_json=as_json)
    if not finished:
        click.get_current_context().exit(INTERRUPTED)


def _print_notes(notes: list[str]) -> None:
    """Print the notes and empty the list, so that none is printed twice."""
    while notes:
        note(notes.pop(0))


def _print(simulation: Simulation, *, as_json: bool) -> None:
    snapshot = simulation.snapshot(whole=True)
    if as_json:
        counts = {"episodes": snapshot.episodes, "steps": snapshot.steps, "stable_for": snapshot.stable_for}
        print_json(counts | {"settings": snapshot.settings.as_dict()} | results(snapshot))
        return
    done = f"{counted(snapshot.episodes, 'episode')} and {counted(snapshot.steps, 'step')}"
    click.echo(f"{snapshot.world.title}: {snapshot.settings.rule.title}, after {done}\n")
    if snapshot.world.axes:
        print_learned_at_points(simulation.process, snapshot)
    else:
        print_learned(snapshot)
    if snapshot.curve is not None and snapshot.episodes:
        click.echo("\n" + _latest_episodes(snapshot))
    if snapshot.settings.representation.n_hidden and snapshot.episodes:  # whose ε never falls to 0
        skill = evaluate(simulation.process, _EVALUATED)
        click.echo(f"With no exploring, over {_EVALUATED} episodes: mean return {number(skill.mean_return, 4)}.")


def _latest_episodes(snapshot: Snapshot) -> str:
    """Means over the last tenth of the curve, whose last bucket may not be full."""
    assert snapshot.curve is not None
    curve = snapshot.curve
    first = len(curve.returns) * 9 // 10
    sizes = [min(curve.bucket, snapshot.episodes - index * curve.bucket) for index in range(first, len(curve.returns))]
    mean_return = number(float(curve.returns[first:] @ sizes) / sum(sizes), 4)
    mean_steps = number(float(curve.steps[first:] @ sizes) / sum(sizes), 4)
    if sum(sizes) == 1:
        return f"The last episode: return {mean_return}, steps {mean_steps}."
    return f"Over the last {count(sum(sizes))} episodes: mean return {mean_return}, mean steps {mean_steps}."
