"""`qboard export`: write a figure, a table, an animation, slides or a web page."""

from collections.abc import Iterator
from pathlib import Path

import click
from click.core import ParameterSource

from app.board.scene import Scene, TrueValues
from app.cli import INTERRUPTED
from app.cli.options import Count, json_option, language_option, q_option, with_q
from app.cli.output import note, print_json, run_with_progress
from app.export.figure import FIGURE_SUFFIXES, headless_application, write_figure
from app.export.handouts import SLIDES, WEB_PAGE, write_lesson, write_stretch
from engine import i18n
from engine.core.atomic import check_output, holds_data, other_kind, write_atomically
from engine.core.records import StepRecord
from engine.core.suffixes import LESSON_PREFIX, WORLD_SUFFIX, has_suffix, suffix_of
from engine.errors import InputError
from engine.explain.views import VIEWS
from engine.lessons.file import is_lesson_file
from engine.lessons.stretch import MAX_STEPS, USUAL_STEPS, Stretch
from engine.planning.accuracy import measure_accuracy
from engine.planning.truth import find_truth, truth_query
from engine.resources import built_in_lessons
from engine.simulation import Simulation
from engine.tables.export import SUFFIXES, update_rows, write_table
from engine.tables.q_table import q_rows
from engine.tables.weights import weight_rows
from engine.timeline.update_log import LOG_LENGTH, gather_steps
from engine.worlds import write_world

_DESCRIPTIONS = {
    "board": "the board",
    "curve": "the learning curve",
    "table": "the table of values",
    "log": "the log of updates",
    "weights": "the weights",
    "animation": "the animation",
    "world": "the world",
    "slides": "the slides",
    "web page": "the web page",
}
_MAX_LOG_LENGTH = 100_000
_ONLY_FOR_A_RUN = ("view", "agent", "curve", "log", "weights", "last", "steps", "q_file")


class _Steps(click.ParamType[tuple[int, int]]):
    """The first and the last step of a stretch, such as `1-30`."""

    name = "steps"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> tuple[int, int]:
        ends = str(value).split("-")
        if len(ends) != 2:
            self.fail(f"'{value}' is not a first and a last step, such as 1-30.", param, ctx)
        first, last = (Count(1).convert(end, param, ctx) for end in ends)
        if first > last:
            self.fail(f"'{value}' ends before it begins.", param, ctx)
        return first, last


@click.command("export")
@click.argument("source", metavar="WORLD_RUN_OR_LESSON")
@click.argument("out", metavar="OUT")
@click.option("--view", type=click.Choice(list(VIEWS), case_sensitive=False), default="q", help="What the board shows.")
@click.option("--agent/--no-agent", default=True, help="Draw the agent and the marks of its last step on the board.")
@click.option("--curve", is_flag=True, help="Draw the learning curve, in place of the board.")
@click.option("--log", is_flag=True, help="Write the log of updates, in place of the Q table.")
@click.option("--weights", is_flag=True, help="Write the weights of the features or the network, in its place.")
@click.option(
    "--last",
    type=Count(1, _MAX_LOG_LENGTH),
    metavar="N",
    help=f"How many of the latest updates the log holds ({LOG_LENGTH}), or a web page ({USUAL_STEPS}).",
)
@click.option("--steps", type=_Steps(), metavar="FIRST-LAST", help=f"The steps for a web page, {MAX_STEPS} at most.")
@q_option
@language_option
@json_option
def command(
    source: str,
    out: str,
    view: str,
    agent: bool,
    curve: bool,
    log: bool,
    weights: bool,
    last: int | None,
    steps: tuple[int, int] | None,
    q_file: Path | None,
    language: str,
    as_json: bool,
) -> None:
    """Write a figure, a table, an animation, slides or a web page. OUT's suffix says which.

    \b
    Of a world or a saved run:
    .svg .pdf .png   the board, or with --curve the learning curve
    .csv .tex        the Q table; with --log the log of updates, or with --weights the weights
    .toml            the world's file, such as of a bare map or a table of transitions
    .gif             the run, from its start
    .html            a web page that steps through the latest updates, or those of --steps

    \b
    Of a lesson, given as lesson:NAME or by its file:
    .pdf             slides
    .html            one web page, which needs no network

    With --language it, a CSV has the semicolons and decimal commas of an Italian spreadsheet.
    """
    if source.lower().startswith(LESSON_PREFIX) or is_lesson_file(source):
        _export_lesson(source, out, language, as_json=as_json)
        return
    kind = _kind(out, curve=curve, log=log, weights=weights)
    if steps and (last or kind != "web page"):
        raise click.UsageError("--steps is for a web page (.html), in place of --last.")
    check_output(out, inputs=[source, *filter(None, [q_file])])
    if kind in ("animation", "web page") and view in ("truth", "error"):
        what = "An animation" if kind == "animation" else "A web page"
        raise InputError(f"{what} cannot have --view {view}. Choose q, v, policy or visits.")
    if kind not in ("table", "log", "weights", "world"):
        headless_application()

    # Imported here, since it would slow `qboard --help`.
    from engine.files.runs import open_run

    i18n.set_language(language)
    simulation = open_run(with_q(source, q_file))
    path = Path(out)
    work = {
        "board": lambda: _board(simulation, path, view, agent=agent),
        "curve": lambda: _curve(simulation, path),
        "table": lambda: write_table(path, q_rows(simulation.snapshot(whole=True))),
        "log": lambda: _log(simulation, path, last or LOG_LENGTH),
        "weights": lambda: write_table(path, weight_rows(simulation.snapshot())),
        "world": lambda: write_world(simulation.world, path),
        "animation": lambda: _animation(simulation, path, view),
        "web page": lambda: write_stretch(_stretch(simulation, steps, last, view), path),
    }[kind]()
    if work is not None and not run_with_progress(work, "Exporting"):
        click.get_current_context().exit(INTERRUPTED)
    if as_json:
        print_json({"file": out, "content": kind, "steps": simulation.process.steps})
    else:
        click.echo(f"Wrote {_DESCRIPTIONS[kind]} to {out}.")
    if source.lower() in built_in_lessons() and kind in ("board", "web page") and has_suffix(out, SLIDES, WEB_PAGE):
        note(f"That is the world {source}. For the lesson of that name, write {LESSON_PREFIX}{source}")


def _export_lesson(source: str, out: str, language: str, *, as_json: bool) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in _ONLY_FOR_A_RUN and context.get_parameter_source(option.name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{option.opts[0]} is for a world or a run. A lesson's pages say what they show.")
    kind = "slides" if suffix_of(out, (SLIDES, WEB_PAGE)) == SLIDES else "web page"
    headless_application()

    from engine.lessons.player import read_lesson

    i18n.set_language(language)
    if source.lower().startswith(LESSON_PREFIX):
        source = source[len(LESSON_PREFIX) :]
    lesson = read_lesson(source)
    if not run_with_progress(write_lesson(lesson, Path(out)), "Exporting"):
        context.exit(INTERRUPTED)
    if as_json:
        print_json({"file": out, "content": kind, "pages": len(lesson)})
    else:
        click.echo(f"Wrote {_DESCRIPTIONS[kind]} to {out}.")


def _stretch(simulation: Simulation, steps: tuple[int, int] | None, last: int | None, view: str) -> Stretch:
    if steps:
        return Stretch(simulation, *steps, view)
    return Stretch.latest(simulation, last or USUAL_STEPS, view)


def _kind(out: str, *, curve: bool, log: bool, weights: bool) -> str:
    """What to write, as a key of `_DESCRIPTIONS`. A suffix that does not suit the options is refused."""
    if curve and log:
        raise click.UsageError("Give --curve or --log, not both.")
    if weights and (curve or log):
        raise click.UsageError(f"Give --weights or {'--curve' if curve else '--log'}, not both.")
    if curve:
        suffix_of(out, FIGURE_SUFFIXES)
        return "curve"
    if log or weights:
        suffix_of(out, SUFFIXES)
        return "log" if log else "weights"
    suffix = suffix_of(out, (*FIGURE_SUFFIXES, *SUFFIXES, ".gif", WEB_PAGE, WORLD_SUFFIX))
    if suffix == WORLD_SUFFIX:
        if holds_data(out) and is_lesson_file(out):
            raise other_kind(out)
        if holds_data(out):  # it may have been written by hand, and then nothing could make it again
            raise InputError(f"{out}: This exists already, and is left as it is. Give another name.")
        return "world"
    if suffix in SUFFIXES:
        return "table"
    if suffix == ".gif":
        return "animation"
    if suffix == WEB_PAGE:
        return "web page"
    return "board"


def _board(simulation: Simulation, path: Path, view: str, *, agent: bool) -> Iterator[float | None]:
    from app.export.drawings import board_drawing

    snapshot = simulation.snapshot()
    true_values = None
    if view in ("truth", "error"):
        truth = yield from find_truth(
            truth_query(snapshot.world, snapshot.settings, simulation.snapshot(whole=True).table)
        )
        for text in truth.target.notes(snapshot.world):
            note(text)
        true_values = TrueValues.of(snapshot, truth, measure_accuracy(snapshot, truth))
    write_figure(path, *board_drawing(Scene(snapshot, view, truth=true_values, with_agent=agent)))


def _curve(simulation: Simulation, path: Path) -> None:
    from app.export.drawings import curve_drawing

    write_figure(path, *curve_drawing(simulation.snapshot()))


def _log(simulation: Simulation, path: Path, max_steps: int) -> Iterator[float | None]:
    steps: list[StepRecord] = []
    yield from gather_steps(simulation.timeline, steps, max_steps)
    write_table(path, update_rows(steps, simulation.world))


def _animation(simulation: Simulation, path: Path, view: str) -> Iterator[float | None]:
    from app.export.animation import Animation

    animation = Animation(simulation, view)
    yield from animation.render_frames()
    write_atomically(path, animation.gif())
