"""Running an experiment and printing what came of it, for `compare` and `lesson`."""

import math
from collections.abc import Iterator

import click

from app.cli import INTERRUPTED
from app.cli.output import note, print_table, run_with_progress
from engine.compare.experiment import Experiment
from engine.compare.pool import compare
from engine.compare.results import Comparison, Estimate, Measure, Runs, late_episodes
from engine.compare.tables import measures_of
from engine.errors import InputError
from engine.i18n import count

HEADINGS = {
    Measure.RETURN: "return",
    Measure.STEPS: "steps",
    Measure.ERROR: "RMS error",
    Measure.OPTIMAL: "optimal share",
    Measure.REGRET: "regret",
}


def run_experiment(experiment: Experiment) -> Comparison:
    """Run an experiment with a progress bar. After Ctrl-C, the result holds the seeds that were done."""
    latest: list[Comparison] = []

    def work() -> Iterator[float]:
        for comparison in compare(experiment):
            latest[:] = [comparison]
            yield comparison.share

    run_with_progress(work(), "Comparing")
    _report_problems(latest[0])
    return latest[0]


def _report_problems(comparison: Comparison) -> None:
    """Print a note for each set-up that was given up, or raise `InputError` if all were."""
    named = zip(comparison.labels, comparison.runs, strict=True)
    problems = [f"{label} was given up. {runs.problem}" for label, runs in named if runs.problem]
    if len(problems) == len(comparison.runs):
        raise InputError("\n".join(problems))
    for problem in problems:
        note(problem)


def exit_if_interrupted(comparison: Comparison) -> None:
    """Exit with `INTERRUPTED` if the comparison did not finish."""
    if not comparison.finished:
        note("Interrupted. These are the seeds that were done.")
        click.get_current_context().exit(INTERRUPTED)


def print_summary(comparison: Comparison) -> None:
    """Print each set-up's means, over all the episodes and over the last ones."""
    experiment = comparison.experiment
    measures = measures_of(comparison)
    late = f"last {count(late_episodes(experiment.episodes))}"

    def row(label: str, runs: Runs) -> list[object]:
        return [label, runs.seeds, *(_estimate_text(mean(m)) for m in measures for mean in (runs.overall, runs.late))]

    print_table(
        ["set-up", "seeds", *(f"{HEADINGS[measure]}, {span}" for measure in measures for span in ("all", late))],
        map(row, comparison.labels, comparison.runs),
        f"{experiment.world.title}: means for an episode, of {count(experiment.episodes)} in each run\n",
    )
    click.echo("\n± is the 95% confidence interval of the mean over seeds. Returns are not discounted.")


def _estimate_text(estimate: Estimate) -> str:
    """A mean and its interval, rounded to two significant figures of the interval."""
    half = estimate.high - estimate.mean
    if math.isnan(half):
        return "-"
    if half <= 1e-9:
        return f"{estimate.mean:.6g}"
    decimals = max(0, 1 - math.floor(math.log10(half)))
    return f"{estimate.mean:.{decimals}f} ± {half:.{decimals}f}"
