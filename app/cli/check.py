"""`qboard check`: test a student's update functions, or those of a whole class."""

import shutil
import textwrap
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from app.cli import INTERRUPTED
from app.cli.check_report import COLUMNS, report_fields, report_text, result_of, table_row
from app.cli.options import Count, json_option, setting_options
from app.cli.output import note, print_json, print_table, run_with_progress
from engine.core.atomic import check_output, write_atomically
from engine.core.mdp import World
from engine.core.suffixes import has_suffix
from engine.errors import InputError
from engine.homework.check.source import SUFFIXES
from engine.homework.check.student import PATIENCE, TEMPLATE, Checker, check_student
from engine.homework.check.submissions import Row, check_all, find_submissions
from engine.i18n import count
from engine.parsing.spreadsheet import csv_bytes
from engine.worlds import load_world

_MIN_FINDING_WIDTH = 50  # characters, in the table for people
_MAX_FINDING_LINES = 5
_MAX_LISTED = 10
WRONG = 1  # the exit code when an update differs


def _write_template(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is not None:
        if path.exists():
            raise InputError(f"{path}: This exists already, and is left as it is. Give another name.")
        write_atomically(path, TEMPLATE.read_bytes())
        click.echo(f"Wrote {path}. Fill in a function, then run the command `check cliff {path}`.")
        context.exit()


@click.command("check")
@click.argument("source", metavar="WORLD")
@click.argument("paths", metavar="FILE_OR_FOLDER...", type=Path, nargs=-1)
@click.option(
    "--template",
    metavar="FILE.py",
    type=Path,
    is_eager=True,
    expose_value=False,
    callback=_write_template,
    help="Write a file to start from, and do nothing else.",
)
@click.option("--algorithm", metavar="NAME", help="Check only q-learning, sarsa or expected-sarsa.")
@setting_options("alpha", "gamma", "epsilon", "seed")
@click.option("--csv", "table_file", metavar="FILE.csv", type=Path, help="Write a row for each file to this table.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=Count(1, 3600),
    default=int(PATIENCE),
    show_default=True,
    help="The time that each file has.",
)
@json_option
@click.pass_context
def command(
    context: click.Context,
    source: str,
    paths: tuple[Path, ...],
    algorithm: str | None,
    changes: dict[str, object],
    table_file: Path | None,
    timeout: int,
    as_json: bool,
) -> None:
    """Find the first update where a student's own function is wrong.

    Give a .py file or a notebook; or several, or a folder, for a table of the whole class.

    This runs the code in those files, with your rights.
    """
    if algorithm:
        changes = changes | {"algorithm": algorithm}
    world = _world(source, paths)
    if len(paths) > 1 or paths[0].is_dir() or table_file:
        if table_file:
            check_output(table_file, inputs=[source, *paths])
            if not has_suffix(table_file, ".csv"):
                raise InputError(f"{table_file}: The table's name must end in .csv.")
        context.exit(_check_class(Checker(world, changes, timeout), paths, table_file, as_json))
    note(f"Running the code in {paths[0]}, with your rights.")
    report = check_student(paths[0], world, changes, timeout)
    if as_json:
        print_json(report_fields(report))
    else:
        click.echo(report_text(report))
    if not report.is_right:
        context.exit(WRONG)


def _world(source: str, paths: tuple[Path, ...]) -> World:
    """The world that is named first, which people often leave out."""
    is_work = has_suffix(source, *SUFFIXES) or Path(source).is_dir()
    try:
        if not paths:
            raise InputError("Name the file or the folder to check, after the world.")
        return load_world(source)
    except InputError:
        if is_work:
            raise InputError(f"Name a world before the files, as in `check cliff {source}`.") from None
        raise


def _check_class(checker: Checker, paths: tuple[Path, ...], table_file: Path | None, as_json: bool) -> int:
    """Check every submission, and give the table. Returns the exit code."""
    submissions, left_out = find_submissions(paths)
    left_out = [file for file in left_out if not has_suffix(file, ".csv")]
    if left_out:
        names = [repr(file.name) for file in left_out[:_MAX_LISTED]]
        if len(left_out) > _MAX_LISTED:
            names.append(f"{count(len(left_out) - _MAX_LISTED)} more")
        note(f"Left out, as not Python or only imported by another file: {', '.join(names)}.")
    note(f"Running the code of each submission, with your rights: {count(len(submissions))} in all.")
    rows: list[Row] = []
    with closing(check_all(checker, submissions, rows)) as work:
        is_whole = run_with_progress(work, "Checking")
    if table_file and is_whole:
        write_atomically(table_file, csv_bytes([COLUMNS, *map(table_row, rows)]))
    if as_json:
        print_json({"files": list(map(_row_fields, rows))})
    else:
        _print_rows(rows)
    if not is_whole:
        note("Interrupted. These are the files that were done, and no CSV is written.")
        return INTERRUPTED
    if all(row.report.is_right for row in rows):
        return 0
    return WRONG


def _row_fields(row: Row) -> dict[str, object]:
    return {"student": row.student, "file": str(row.file), "result": result_of(row.report), **report_fields(row.report)}


def _print_rows(rows: list[Row]) -> None:
    """A row has its student's name, or its file's path if that student has several."""
    headings = ["student", "result", "checked"]
    n_rows = Counter(row.student for row in rows)
    lines = []
    findings = []
    for row in rows:
        student, file, result, checked, _, _, finding = map(str, table_row(row))
        lines.append([student if n_rows[row.student] == 1 else file, result, checked])
        findings.append(finding)
    used = sum(max(map(len, column)) + 3 for column in zip(headings, *lines, strict=True))
    width = max(_MIN_FINDING_WIDTH, shutil.get_terminal_size().columns - used)
    table = []
    for line, finding in zip(lines, findings, strict=True):
        table.append([*line, textwrap.fill(finding, width, max_lines=_MAX_FINDING_LINES, placeholder=" …")])
    print_table([*headings, "finding"], table)
    totals = Counter(result_of(row.report) for row in rows)
    summary = ", ".join(f"{count(totals[result])} {result}" for result in ("right", "wrong", "not checked"))
    click.echo(f"\n{summary}. Check one file by itself for its whole report.")
