"""Running an experiment and printing what came of it, for `compare` and `lesson`."""

import math
from collections.abc import Iterator

import click

from app.cli import INTERRUPTED
from app.cli.output import follow, note, print_table
from engine.compare.experiment import Experiment
from engine.compare.results import Comparison, Estimate, Measure, Runs, late_episodes
from engine.compare.tables import measures_of
from engine.errors import InputError
from engine.i18n import count

HEADINGS = {Measure.RETURN: "return", Measure.STEPS: "steps", Measure.ERROR: "RMS error"}


def run_experiment(experiment: Experiment) -> Comparison:
    from engine.compare.pool import compare

    latest: list[Comparison] = []

    def work() -> Iterator[float]:
        for comparison in compare(experiment):
            latest[:] = [comparison]
            yield comparison.share

    follow(work(), "Comparing")
    _tell_problems(latest[0])
    return latest[0]


def _tell_problems(comparison: Comparison) -> None:
    """A set-up that was given up does not take the others' results with it."""
    named = zip(comparison.labels, comparison.runs, strict=True)
    problems = [f"{label} was given up. {runs.problem}" for label, runs in named if runs.problem]
    if len(problems) == len(comparison.runs):
        raise InputError("\n".join(problems))
    for problem in problems:
        note(problem)


def exit_if_interrupted(comparison: Comparison) -> None:
    if not comparison.finished:
        note("Interrupted. These are the seeds that were done.")
        click.get_current_context().exit(INTERRUPTED)


def print_summary(comparison: Comparison) -> None:
    experiment = comparison.experiment
    measures = measures_of(comparison)
    late = f"last {count(late_episodes(experiment.episodes))}"

    def row(label: str, runs: Runs) -> list[object]:
        return [label, runs.seeds, *(_written(mean(m)) for m in measures for mean in (runs.overall, runs.late))]

    print_table(
        ["set-up", "seeds", *(f"{HEADINGS[measure]}, {span}" for measure in measures for span in ("all", late))],
        map(row, comparison.labels, comparison.runs),
        f"{experiment.world.title}: means for an episode, of {count(experiment.episodes)} in each run\n",
    )
    click.echo("\n± is the 95% confidence interval of the mean over seeds. Returns are not discounted.")


def _written(estimate: Estimate) -> str:
    """To the two figures that the interval supports."""
    half = estimate.high - estimate.mean
    if not half > 1e-9:
        return "-" if math.isnan(half) else f"{estimate.mean:.6g}"
    decimals = max(0, 1 - math.floor(math.log10(half)))
    return f"{estimate.mean:.{decimals}f} ± {half:.{decimals}f}"
