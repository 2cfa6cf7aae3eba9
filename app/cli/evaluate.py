"""`qboard evaluate`: play with no learning and no exploring."""

from pathlib import Path

import click

from app.cli import INTERRUPTED
from app.cli.options import Count, json_option, q_option, with_q
from app.cli.output import ascii_number, note, print_json, run_with_progress
from engine.core.records import Evaluation
from engine.evaluation import EPISODES, Evaluator, cut_off_notes
from engine.i18n import count, counted
from engine.process.base import Process


@click.command("evaluate")
@click.argument("source", metavar="WORLD_OR_RUN")
@click.option("--episodes", type=Count(low=1), default=EPISODES, metavar="N", help="Play this many episodes.")
@click.option("--max-steps", type=Count(low=1), metavar="N", help="Cut off an episode after this many steps.")
@click.option("--seed", type=Count(high=2**32 - 1), metavar="N", help="Play other episodes than the run's seed gives.")
@q_option
@json_option
def command(
    source: str, episodes: int, max_steps: int | None, seed: int | None, q_file: Path | None, as_json: bool
) -> None:
    """Play greedily, with no learning and no exploring, and print the mean return.

    A saved run plays by what it has learned, and its file is not changed. A world plays by its starting values.
    """

    # Imported here, since it would slow `qboard --help`.
    from engine.files.runs import open_run

    process = open_run(with_q(source, q_file)).process
    evaluator = Evaluator(process, max_steps, seed)
    finished = run_with_progress(evaluator.work(episodes), "Playing")
    if not finished:
        note(f"Interrupted after {counted(evaluator.episodes, 'episode')}.")
    if evaluator.episodes:
        evaluation = evaluator.result()
        if not process.steps and q_file is None:
            note("Nothing has been learned yet. To evaluate a trained agent, give a run that `train --save` wrote.")
        for text in cut_off_notes(evaluation, process.world):
            note(text)
        if as_json:
            print_json(evaluation._asdict())
        else:
            _print(evaluation, process)
    if not finished:
        click.get_current_context().exit(INTERRUPTED)


def _print(evaluation: Evaluation, process: Process) -> None:
    world = process.world
    done = counted(process.episodes, "sweep" if process.settings.rule.plans else "episode")
    click.echo(f"{world.title}: {process.settings.rule.title}, after {done}")
    click.echo(f"{counted(evaluation.episodes, 'episode')} with no learning and no exploring\n")
    rows = {
        "mean return": ascii_number(evaluation.mean_return, 6),
        "mean steps": ascii_number(evaluation.mean_steps, 6),
    }
    if world.score_name:
        rows[f"mean {world.score_name}"] = ascii_number(evaluation.mean_score, 6)
    rows[f"cut off at step {count(evaluation.max_steps)}"] = count(evaluation.cut_off)
    width = max(map(len, rows))
    for name, value in rows.items():
        click.echo(f"{name:<{width}}  {value}")
