"""`qboard compare`: compare set-ups over many seeds."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from app.cli.experiments import exit_if_interrupted, print_summary, run_experiment
from app.cli.options import Count, json_option, q_option, setting_options, with_q
from app.cli.output import note, print_json
from app.cli.setups import SHARED, setups_from
from app.cli.slips import one_option_each
from app.export.figure import FIGURE_SUFFIXES, headless_application, write_figure
from engine.algorithms.registry import LEARNERS
from engine.compare.experiment import Experiment
from engine.compare.plan import CUT_OFF, check_axis, measuring, true_values, with_an_end, with_optimal_share
from engine.compare.results import MAX_LINES, MEASURES, Comparison, Measure
from engine.compare.tables import as_fields, rows
from engine.core.atomic import check_output, holds_data, other_kind
from engine.core.mdp import Floats, World
from engine.core.suffixes import has_suffix, suffix_of
from engine.core.work import finish
from engine.errors import InputError, located
from engine.i18n import count
from engine.planning.truth import truth_query
from engine.settings import Settings
from engine.tables.export import write_csv
from engine.worlds import as_world

_TABLE_START = "setup,".encode("utf-8-sig")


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
    "--measure",
    type=click.Choice(list(MEASURES), case_sensitive=False),
    help="What the plot shows; return by default. error, optimal and regret also join the table.",
)
@q_option
@json_option
def command(
    source: str,
    algorithms: tuple[str, ...],
    seeds: int,
    episodes: int,
    vary: tuple[str, ...],
    study: str | None,
    with_error: bool,
    max_steps: int | None,
    changes: dict[str, object],
    table_file: str | None,
    plot_file: str | None,
    measure: str | None,
    q_file: Path | None,
    as_json: bool,
) -> None:
    """Repeat several set-ups over many seeds, and print their means with 95% confidence bands.

    Ctrl-C stops it early, and it still prints the seeds that were done.
    """
    if any("," in name for name in algorithms):
        raise click.UsageError(one_option_each(",".join(algorithms).split(",")))
    _check_outputs(source, table_file, plot_file)
    if q_file is not None and table_file is not None:
        check_output(table_file, inputs=[q_file])
    first = {"algorithm": algorithms[0]} if algorithms else {}
    world = _with_an_end(as_world(with_q(source, q_file, changes | first)), max_steps)
    setups, axis = setups_from(world, changes, algorithms=algorithms, vary=vary, study=study)
    if q_file is not None:
        for setup in setups:
            setup.representation.check_starting_table()
    plotted = _plotted_measure(measure, with_error=with_error, file=plot_file, setups=setups, axis=axis)
    with located(source):
        experiment = Experiment(world, setups, seeds, episodes)
        if with_error or plotted == Measure.ERROR:
            experiment = replace(experiment, truth=_true_values(world, setups))
        if plotted in (Measure.OPTIMAL, Measure.REGRET):
            experiment = finish(measuring(experiment, [plotted]))
        if as_json:
            experiment = with_optimal_share(experiment)
        comparison = run_experiment(experiment)
    try:  # the files come first, as a closed pipe ends the printing
        if table_file:
            write_csv(table_file, rows(comparison, axis))
        if plot_file:
            _write_plot(plot_file, comparison, plotted, axis)
    finally:
        if as_json:
            print_json(as_fields(comparison, axis))
        else:
            print_summary(comparison)
    exit_if_interrupted(comparison)


def _check_outputs(source: str, table_file: str | None, plot_file: str | None) -> None:
    for file in filter(None, (table_file, plot_file)):
        check_output(file, inputs=[source])
    if table_file and holds_data(table_file) and not _is_table(table_file):
        raise other_kind(table_file)
    if table_file and plot_file and os.path.realpath(table_file) == os.path.realpath(plot_file):
        raise InputError(f"{plot_file}: --csv and --plot name the same file. Give each its own.")


def _is_table(file: str) -> bool:
    """--csv takes any name, so a file that it wrote before may be known only by its first heading."""
    if has_suffix(file, ".csv"):
        return True
    with Path(file).open("rb") as existing:
        return existing.read(len(_TABLE_START)) == _TABLE_START


def _with_an_end(world: World, max_steps: int | None) -> World:
    if max_steps is None and not world.can_end:
        note(
            f"No episode ends in this world, so each is cut off after {count(CUT_OFF)} steps. --max-steps changes that."
        )
    return with_an_end(world, max_steps)


def _plotted_measure(
    measure: str | None, *, with_error: bool, file: str | None, setups: Sequence[Settings], axis: str
) -> Measure:
    """What the plot shows. One that could not be drawn is refused before the work."""
    if file is not None:
        suffix_of(file, FIGURE_SUFFIXES)
        setups_per_line = 1
        if axis:
            setups_per_line = len({setup.get(axis) for setup in setups})
            with located("--plot"):
                check_axis(axis, [setup.get(axis) for setup in setups])
        if len(setups) > MAX_LINES * setups_per_line:
            raise InputError(f"--plot draws at most {MAX_LINES} lines. Use fewer set-ups.")
        headless_application()
    elif measure in ("return", "steps"):
        note("--measure has no effect without --plot.")
    if measure:
        return MEASURES[measure]
    if with_error:
        return Measure.ERROR
    return Measure.RETURN


def _write_plot(file: str, comparison: Comparison, measure: Measure, axis: str) -> None:
    from app.board.charts.chart import CHART_SIZE, paint_chart
    from app.board.charts.comparison_chart import chart_of

    write_figure(file, CHART_SIZE, partial(paint_chart, chart=chart_of(comparison, measure, axis)))


def _true_values(world: World, setups: Sequence[Settings]) -> Floats:
    values = finish(true_values(world, setups))
    for name in dict.fromkeys(truth_query(world, setup).name for setup in setups):
        note(f"Error is measured against {name}.")
    return values
