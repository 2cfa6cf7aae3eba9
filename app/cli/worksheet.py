"""`qboard worksheet`: write exercises for a class, with their keys apart."""

from pathlib import Path

import click

from app.cli.options import Count, json_option, language_option, note_unused, setting_options
from app.cli.output import note, print_json, result_with_progress
from app.export.figure import headless_application
from app.export.worksheet.files import WorksheetFiles
from engine import i18n
from engine.algorithms.registry import PLANNERS
from engine.core.suffixes import suffix_of
from engine.homework.worksheet import MAX_COPIES, MAX_STEPS, USUAL_STEPS, draw_class_set
from engine.homework.worksheet.exercise import Exercise
from engine.homework.worksheet.steps import StepExercise
from engine.i18n import counted
from engine.process.results import row_by_name
from engine.settings import LEARNERS_SETTINGS
from engine.worlds import load_world


@click.command("worksheet", epilog=f"--algorithm also takes the planners: {', '.join(PLANNERS)}.")
@click.argument("source", metavar="WORLD")
@click.argument("out", metavar="OUT.pdf")
@click.option(
    "--copies",
    type=Count(1, MAX_COPIES),
    default=1,
    metavar="N",
    help=f"How many different sheets: 1, and up to {MAX_COPIES}.",
)
@click.option(
    "--steps",
    type=Count(1, MAX_STEPS),
    metavar="N",
    help=f"How many updates: {USUAL_STEPS}, and up to {MAX_STEPS}. For a planner, how many states at most.",
)
@click.option("--two-sided", is_flag=True, help="Give every sheet an even number of pages, for printing on both sides.")
@click.option("--with-key", is_flag=True, help="Also put each key after its sheet in OUT.pdf, for studying alone.")
@setting_options(*LEARNERS_SETTINGS, "in_place")
@language_option
@json_option
def command(
    *,
    source: str,
    out: str,
    copies: int,
    steps: int | None,
    two_sided: bool,
    with_key: bool,
    changes: dict[str, object],
    language: str,
    as_json: bool,
) -> None:
    """Write exercises to be done by hand, a different one for each student.

    The keys go to OUT-key.pdf, and the answers for marking to OUT-key.csv. Unless they are given, α is 0.5, γ is the
    world's, cut to one decimal, and the seed is a new one that only the keys show.
    """
    suffix_of(out, (".pdf",))
    files = WorksheetFiles.beside(Path(out))
    files.check(inputs=[source])
    headless_application()
    i18n.set_language(language)
    class_set = result_with_progress(draw_class_set(load_world(source), changes, steps, copies), "Making exercises")
    note_unused((name for name in changes if name != "seed"), class_set.settings)
    contents = result_with_progress(files.contents(class_set, two_sided=two_sided, with_key=with_key), "Laying out")
    for kept in files.keep_earlier_keys(class_set):
        note(f"The key of the earlier sheets is kept as {kept}.")
    files.store(contents)
    seed = class_set.settings.seed
    if as_json:
        sheets = [_by_name(sheet) for sheet in class_set.sheets]
        written = {"file": out, "key": str(files.keys), "answers": str(files.answers)}
        print_json({**written, "seed": seed, "updates": sheets[0]["updates"], "sheets": sheets})
    else:
        click.echo(f"Wrote {out}: {counted(copies, 'sheet')} to hand out.")
        click.echo(f"Keep to yourself {files.keys}, {files.answers} and the seed, {seed}.")


def _by_name(sheet: Exercise) -> dict[str, object]:
    updates = []
    if isinstance(sheet, StepExercise):
        updates = [row_by_name(row, sheet.world) for row in sheet.rows]
    return {"code": sheet.code, "updates": updates, "answers": [answer._asdict() for answer in sheet.answers()]}
