"""`qboard worksheet`: write an exercise with its answer key."""

import click

from app.cli.options import Count, json_option, language_option, note_unused, setting_options
from app.cli.output import print_json
from app.export.figure import headless_application
from engine import i18n
from engine.core.atomic import check_output, write_atomically
from engine.core.suffixes import suffix_of
from engine.homework.worksheet import MAX_STEPS, make_exercise
from engine.i18n import counted
from engine.process.results import row_by_name
from engine.process.step_rows import step_rows
from engine.settings import LEARNERS_SETTINGS
from engine.worlds import load_world


@click.command("worksheet")
@click.argument("source", metavar="WORLD")
@click.argument("out", metavar="OUT.pdf")
@click.option(
    "--steps", type=Count(1, MAX_STEPS), default=6, metavar="N", help=f"How many updates: 6, and up to {MAX_STEPS}."
)
@setting_options(*LEARNERS_SETTINGS)
@language_option
@json_option
def command(source: str, out: str, steps: int, changes: dict[str, object], language: str, as_json: bool) -> None:
    """Write an exercise to be done by hand, with its answer key on a separate page.

    Each --seed gives another exercise. Unless they are given, α is 0.5 and γ is the world's, cut to one decimal.
    """
    suffix_of(out, (".pdf",))
    check_output(out, inputs=[source])
    headless_application()
    from app.export.worksheet import worksheet_pdf

    i18n.set_language(language)
    exercise = make_exercise(load_world(source), changes, steps)
    note_unused(changes, exercise.settings)
    write_atomically(out, worksheet_pdf(exercise))
    if as_json:
        print_json({"file": out, "updates": [row_by_name(row, exercise.world) for row in step_rows(exercise.steps)]})
    else:
        click.echo(f"Wrote {out}: {counted(steps, 'step')} from seed {exercise.settings.seed}, and the answer key.")
