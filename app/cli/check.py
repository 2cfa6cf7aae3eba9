"""`qboard check`: test a student's update functions."""

import textwrap
from pathlib import Path

import click

from app.cli.options import json_option, setting_options
from app.cli.output import print_json
from engine.core.atomic import write_atomically
from engine.errors import InputError
from engine.explain.updates import explain
from engine.homework.cases import Case
from engine.homework.check import TEMPLATE, Answer, Report, Verdict, check_student
from engine.i18n import count, number
from engine.worlds import load_world

WRONG = 1  # the exit code when an update differs


def _write_template(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is not None:
        if path.exists():
            raise InputError(f"{path}: This exists already, and is left as it is. Give another name.")
        write_atomically(path, TEMPLATE.read_bytes())
        click.echo(f"Wrote {path}. Fill in a function, then run: qboard check cliff {path}")
        context.exit()


@click.command("check")
@click.argument("source", metavar="WORLD")
@click.argument("file", metavar="FILE.py", type=Path)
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
@json_option
@click.pass_context
def command(
    context: click.Context, source: str, file: Path, algorithm: str | None, changes: dict[str, object], as_json: bool
) -> None:
    """Find the first update where a student's own function is wrong.

    This runs the code in FILE.py, with your rights.
    """
    if algorithm:
        changes = changes | {"algorithm": algorithm}
    report = check_student(file, load_world(source), changes)
    if as_json:
        checks = [_by_name(verdict) for verdict in report.verdicts]
        print_json({"checks": checks, "unwritten": report.unwritten, "not_reached": report.not_reached})
    else:
        click.echo("\n\n".join([*map(_report, report.verdicts), *_unchecked(report)]))
    if any(verdict.wrong for verdict in report.verdicts):
        context.exit(WRONG)


def _unchecked(report: Report) -> list[str]:
    lines = [f"{name}: not written yet, so not checked." for name in report.unwritten]
    return lines + [f"{name}: not checked, since the run stopped before it." for name in report.not_reached]


def _by_name(verdict: Verdict) -> dict[str, object]:
    case = verdict.case
    answer = verdict.answer
    first = None
    if case and answer:
        first = {"world": case.world.name, "update": case.record.number, "q": case.q, **case.step, **case.rates}
        first |= {"expected": case.record.new, "answer": answer.value, "fault": answer.fault}
        first |= {"mistake": verdict.mistake, "slip": verdict.mistake}  # marking scripts may read either name
    names = {"function": verdict.function}
    if verdict.defined_as != verdict.function:
        names["defined_as"] = verdict.defined_as
    return {**names, "cases": verdict.cases, "wrong": verdict.wrong, "first_wrong": first}


def _report(verdict: Verdict) -> str:
    case = verdict.case
    answer = verdict.answer
    name = verdict.function
    if verdict.defined_as != name:
        name = f"{verdict.defined_as} (checked as {name})"
    if not (case and answer):
        return f"{name}: all {count(verdict.cases)} updates are right."
    lines = [
        f"{name}: {count(verdict.wrong)} of {count(verdict.cases)} updates are wrong. "
        f"The first is update {case.record.number} in {case.world.title}.",
        _section("Given", _given(case)),
        _section("The right update", explain(case.record, case.world).lines()),
        _section("Your function", [_outcome(case, answer)]),
        _section("It printed", answer.printed.splitlines()),
    ]
    if verdict.mistake:
        lines.append(_section("The likely mistake", [verdict.mistake]))
    return "\n".join(filter(None, lines))


def _given(case: Case) -> list[str]:
    rows = [f"q[{state!r}] = {row}" for state, row in case.q.items()]
    step = ", ".join(f"{name}={value!r}" for name, value in case.step.items())
    return [*rows, f"step: {step}", ", ".join(f"{name} = {value}" for name, value in case.rates.items())]


def _outcome(case: Case, answer: Answer) -> str:
    if answer.value is None:
        return f"Here {answer.fault or 'it raises NotImplementedError'}."
    return f"It gives {number(answer.value, 9)}, not {number(case.record.new, 9)}."


def _section(title: str, lines: list[str]) -> str:
    if not lines:
        return ""
    return f"\n  {title}\n" + textwrap.indent("\n".join(lines), "    ")
