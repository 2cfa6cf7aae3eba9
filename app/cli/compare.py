import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import click

from app.cli import INTERRUPTED
from app.cli.options import Count, json_option, setting_options
from app.cli.output import follow, note, print_json, print_table
from app.export.figure import FIGURE_SUFFIXES, headless_application, suffix_of, write_figure
from engine.algorithms import LEARNERS
from engine.compare.experiment import Experiment, along, variations
from engine.compare.lessons import MEASURES
from engine.compare.plan import COMPARABLE, CUT_OFF, check_axis, true_values, with_an_end
from engine.compare.results import Comparison, Estimate, Measure, Runs, late_episodes
from engine.compare.tables import as_fields, measures_of, rows
from engine.errors import InputError, located
from engine.files.atomic import check_writable, write_atomically
from engine.mdp import Floats, World
from engine.planning.truth import aim_of
from engine.settings import SETTINGS, Settings, checked
from engine.words import count
from engine.work import finish
from engine.worlds import load_world

SHARED = tuple(name for name in COMPARABLE if name != "algorithm")
MOST_LINES = 12  # in a plot
HEADINGS = {Measure.RETURN: "return", Measure.STEPS: "steps", Measure.ERROR: "RMS error"}


@click.command("compare")
@click.argument("source", metavar="WORLD")
@click.option(
    "--algorithm", "algorithms", multiple=True, metavar="NAME", help=f"Repeat it for each of: {', '.join(LEARNERS)}."
)
@click.option(
    "--seeds", type=Count(), default=100, show_default=True, metavar="N", help="Runs of each set-up, from --seed up."
)
@click.option("--episodes", type=Count(), default=500, show_default=True, metavar="N", help="Episodes in each run.")
@click.option(
    "--vary", multiple=True, metavar="NAME=A,B,…", help="A set-up for each value of a setting. May be repeated."
)
@click.option("--study", metavar="NAME=A,B,…", help="Give each set-up's mean performance at each value of a setting.")
@click.option("--error", "with_error", is_flag=True, help="Also measure the RMS error against the true values.")
@click.option("--max-steps", type=Count(1, 10**12), metavar="N", help="Cut each episode off after so many steps.")
@setting_options(*SHARED)
@click.option("--csv", "table_file", metavar="FILE", help="Write the curves, or the study, to this file.")
@click.option(
    "--plot", "plot_file", metavar="FILE", help="Draw the curves, or the study, in a .png, .svg or .pdf file."
)
@click.option(
    "--measure", type=click.Choice(list(MEASURES), case_sensitive=False), help="What the plot shows; return by default."
)
@json_option
def command(
    source: str, algorithms: tuple[str, ...], seeds: int, episodes: int, vary: tuple[str, ...], study: str | None,
    with_error: bool, max_steps: int | None, changes: dict[str, Any], table_file: str | None, plot_file: str | None,
    measure: str | None, as_json: bool,
) -> None:  # fmt: skip
    """Repeat several set-ups over many seeds, and print their means with 95% confidence bands.

    Ctrl-C stops it early, and it still prints the seeds that were done.
    """
    for file in filter(None, (table_file, plot_file)):
        check_writable(file)
    world = _with_an_end(load_world(source), max_steps)
    setups, axis = _setups(world, changes, algorithms, vary, study)
    plotted = _plotted(measure, with_error, plot_file, setups, axis)
    with located(source):
        experiment = Experiment(world, setups, seeds, episodes)
        if with_error or plotted == Measure.ERROR:
            experiment = replace(experiment, truth=_true_values(world, setups))
        comparison = run_experiment(experiment)
    try:  # the files come first, as a closed pipe ends the printing
        if table_file:
            _write_table(table_file, comparison, axis)
        if plot_file:
            _write_plot(plot_file, comparison, plotted, axis)
    finally:
        print_json(as_fields(comparison, axis)) if as_json else print_summary(comparison)
    exit_if_interrupted(comparison)


def exit_if_interrupted(comparison: Comparison) -> None:
    if not comparison.finished:
        note("Interrupted. These are the seeds that were done.")
        click.get_current_context().exit(INTERRUPTED)


def _with_an_end(world: World, max_steps: int | None) -> World:
    if max_steps is None and not world.can_end:
        note(
            f"No episode ends in this world, so each is cut off after {count(CUT_OFF)} steps. --max-steps changes that."
        )
    return with_an_end(world, max_steps)


def _plotted(measure: str | None, with_error: bool, file: str | None, setups: Sequence[Settings], axis: str) -> Measure:
    """What the plot shows. One that could not be drawn is refused before the work."""
    if file is not None:
        suffix_of(file, FIGURE_SUFFIXES)
        if axis:
            with located("--plot"):
                check_axis(axis, [setup.get(axis) for setup in setups])
        if len(setups) > MOST_LINES * len({setup.get(axis) for setup in setups} if axis else [1]):
            raise InputError(f"--plot draws at most {MOST_LINES} lines. Use fewer set-ups.")
        headless_application()
    elif measure in ("return", "steps"):
        note("--measure has no effect without --plot.")
    return MEASURES[measure or ("error" if with_error else "return")]


def _write_table(file: str, comparison: Comparison, axis: str) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows(comparison, axis))
    write_atomically(file, text.getvalue().encode("utf-8-sig"))  # with a BOM, a spreadsheet reads α as α


def _write_plot(file: str, comparison: Comparison, measure: Measure, axis: str) -> None:
    from app.compare.figure import chart_of, paint
    from app.export.chart import CHART_SIZE

    write_figure(file, CHART_SIZE, partial(paint, chart_of(comparison, measure, axis)))


def _setups(
    world: World, changes: dict[str, Any], algorithms: Sequence[str], vary: Sequence[str], study: str | None
) -> tuple[list[Settings], str]:
    """The set-ups that the options ask for, and the name of the setting that is studied, if one is."""
    varied = [("algorithm", list(algorithms))] if algorithms else []
    varied += [_values("--vary", text) for text in vary]
    studied = [] if study is None else [_values("--study", study)]
    names = [*changes, *(name for name, _ in varied + studied)]
    # The study's first value is given at once, as it may bear on the defaults of other settings.
    setups = variations(world, changes | {name: values[0] for name, values in studied}, dict(varied))
    for name, values in studied:
        setups = along(setups, name, values)
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name.replace('_', '-')} is given more than once. Set it, vary it or study it.")
        if not any(setup.uses(name) for setup in setups):
            note(f"{name.replace('_', '-')} has no effect with these settings.")
    return setups, studied[0][0] if studied else ""


def _values(option: str, text: str) -> tuple[str, list[Any]]:
    """Read `alpha=0.1,0.5`, or `alpha=0,1;0,5` from those who write decimal commas."""
    key, _, listed = text.partition("=")
    words = [word.strip() for word in listed.split(";" if ";" in listed else ",") if word.strip()]
    with located(f"{option} {text}"):
        if not words:
            raise InputError("Give a setting and its values, as in planning-steps=0,5,50.")
        if any(re.fullmatch(r"0\d+", word) for word in words):
            raise InputError("A comma has cut a number in two. Write it without one, as in 1000 or 0.05.")
        pairs = [checked({key.strip(): {"true": True, "false": False}.get(word.lower(), word)}) for word in words]
        (name,) = pairs[0]
        values = [pair[name] for pair in pairs]
        if name not in (*SHARED, "algorithm"):
            raise InputError("This setting plays no part in a comparison.")
        if len(set(values)) < len(values):
            advice = " With decimal commas, put semicolons between the values." * (SETTINGS[name].kind is float)
            raise InputError("A value is there twice." + advice)
    return name, values


def _true_values(world: World, setups: Sequence[Settings]) -> Floats:
    values = finish(true_values(world, setups))
    for name in dict.fromkeys(aim_of(world, setup).name for setup in setups):
        note(f"Error is measured against {name}.")
    return values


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


def print_summary(comparison: Comparison) -> None:
    experiment, measures = comparison.experiment, measures_of(comparison)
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
