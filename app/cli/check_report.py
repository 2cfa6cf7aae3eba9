"""What `qboard check` says of one file, and of a class."""

import textwrap

from engine.explain.updates import explain
from engine.homework.check.cases import Case
from engine.homework.check.student import Report
from engine.homework.check.submissions import Row
from engine.homework.check.verdicts import Answer, Verdict
from engine.i18n import count, number

COLUMNS = ("student", "file", "result", "checked", "updates", "wrong", "finding")


def report_text(report: Report) -> str:
    """A file's report, for people."""
    return "\n\n".join([*map(_verdict_text, report.verdicts), *_unchecked(report)])


def report_fields(report: Report) -> dict[str, object]:
    """A file's report, for programs."""
    checks = [_by_name(verdict) for verdict in report.verdicts]
    fields: dict[str, object] = {"checks": checks, "unwritten": report.unwritten, "not_reached": report.not_reached}
    if report.unchecked:
        fields["unchecked"] = [one._asdict() for one in report.unchecked]
    if report.error:
        fields["error"] = report.error
    return fields


def result_of(report: Report) -> str:
    """A file's result in a word or two."""
    if report.is_right:
        return "right"
    if any(verdict.wrong for verdict in report.verdicts):
        return "wrong"
    return "not checked"


def table_row(row: Row) -> list[str | int]:
    """A row's cells, under `COLUMNS`."""
    verdicts = row.report.verdicts
    findings = [_finding(verdict, is_named=len(verdicts) > 1) for verdict in verdicts if verdict.wrong]
    if row.report.error:
        findings.append(row.report.error)
    else:
        findings += [one.reason for one in row.report.unchecked]
    return [
        _printable(row.student),
        _printable(str(row.file)),
        result_of(row.report),
        " ".join(dict.fromkeys(verdict.function for verdict in verdicts)),
        sum(verdict.cases for verdict in verdicts),
        sum(verdict.wrong for verdict in verdicts),
        _printable(" ".join(findings)),
    ]


def _finding(verdict: Verdict, is_named: bool) -> str:
    assert verdict.case and verdict.answer
    finding = verdict.mistake or _outcome(verdict.case, verdict.answer)
    if is_named:
        return f"{verdict.defined_as}: {finding}"
    return finding


def _printable(text: str) -> str:
    """Text on one line, with no character that a terminal would obey."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _unchecked(report: Report) -> list[str]:
    lines = [one.reason for one in report.unchecked]
    if not any(verdict.is_usual for verdict in report.verdicts):  # only the template asks for all three
        lines += [f"{name}: not written yet, so not checked." for name in report.unwritten]
    return lines + [f"{name}: not checked, since the run stopped before it." for name in report.not_reached]


def _by_name(verdict: Verdict) -> dict[str, object]:
    case = verdict.case
    answer = verdict.answer
    first = None
    if case and answer:
        first = {"world": case.world.name, "update": case.record.number, "q": case.q, **case.step, **case.rates}
        first |= {"expected": case.record.new, "answer": answer.value, "fault": answer.fault}
        first |= {"mistake": verdict.mistake, "slip": verdict.mistake}  # marking scripts may read either name
        if answer.given:
            first["given"] = answer.given
    names = {"function": verdict.function}
    if verdict.defined_as != verdict.function:
        names["defined_as"] = verdict.defined_as
    return {**names, "cases": verdict.cases, "wrong": verdict.wrong, "first_wrong": first}


def _verdict_text(verdict: Verdict) -> str:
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
        _section("Given", list(answer.given) or _given(case)),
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
