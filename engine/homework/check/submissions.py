"""Checking a class's work: several files, a folder of them, or a folder for each student."""

import os
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError, system_cause
from engine.homework.check.runner.statements import Statement, parse
from engine.homework.check.source import SUFFIXES, read_cells
from engine.homework.check.student import Checker, Report
from engine.i18n import count

MAX_FILES = 10_000  # that are looked at in one folder
_MAX_AT_ONCE = 8
_NO_CODE = "There is no .py or .ipynb file in this folder."


class Submission(NamedTuple):
    """What one student handed in."""

    student: str  # the name of the file or of the folder
    path: Path
    files: list[Path]  # that may hold an update


class Row(NamedTuple):
    """The report on one file of one student."""

    student: str
    file: Path
    report: Report


def find_submissions(paths: Sequence[Path]) -> tuple[list[Submission], list[Path]]:
    """The submissions at these paths, and the files in their folders that are none. No code is run."""
    submissions = []
    left_out = []
    for path in dict.fromkeys(paths):
        if not path.is_dir():
            submissions.append(Submission(path.stem, path, [path]))
            continue
        entries = _entries(path)
        code = _code_in(path)
        if not code:
            raise InputError(f"{path}: {_NO_CODE}")
        scripts = {file: _statements(file) for file in code if file.parent == path}
        imported = {name for statements in scripts.values() for one in statements or [] for name in one.modules}
        for entry in entries:
            if entry.is_dir():
                files = _worth_running([file for file in code if file.is_relative_to(entry)])
                submissions.append(Submission(entry.name, entry, files))
            elif entry in scripts and (entry.stem not in imported or _may_hold_update(scripts[entry])):
                submissions.append(Submission(entry.stem, entry, [entry]))
            else:
                left_out.append(entry)
    return submissions, left_out


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, without what tools leave there."""
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: entry.name.casefold())
    except OSError as error:
        raise InputError(f"{folder}: The folder cannot be read ({system_cause(error)}).") from None
    return [entry for entry in entries if not _is_left_by_a_tool(entry)]


def _is_left_by_a_tool(path: Path) -> bool:
    is_environment = os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110 (unlike Path's, it never raises)
    return path.name.startswith((".", "__")) or is_environment


def _code_in(folder: Path) -> list[Path]:
    found = []
    n_seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_left_by_a_tool(Path(parent, name)))
        n_seen += len(names) + 1
        if n_seen > MAX_FILES:
            raise InputError(f"{folder}: The folder holds more than the limit of {count(MAX_FILES)} files.")
        files = [Path(parent, name) for name in sorted(names) if not name.startswith((".", "__"))]
        found += [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file()]
    return found


def _statements(file: Path) -> list[Statement] | None:
    """A file's statements, or None if it cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return [statement for _, source in read_cells(file) for statement in parse(source, str(file))]
    except (InputError, SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _may_hold_update(statements: list[Statement] | None) -> bool:
    return statements is None or any(one.defines_update and not one.modules for one in statements)


def _worth_running(files: list[Path]) -> list[Path]:
    """Those of a student's files that may hold an update; or else the largest, to say what it has."""
    if len(files) < 2:
        return files
    chosen = [file for file in files if _may_hold_update(_statements(file))]
    return chosen or [max(files, key=lambda file: file.stat().st_size)]


def check_all(checker: Checker, submissions: list[Submission], rows: list[Row]) -> Generator[float, None, None]:
    """Check several at once, and yield the share that is done. When it ends or is closed, `rows` has those done."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_AT_ONCE)) as pool:
        futures = [pool.submit(_rows, checker, submission) for submission in submissions]
        done: set[Future[list[Row]]] = set()
        try:
            while len(done) < len(futures):
                done = wait(futures, timeout=0.1).done
                yield len(done) / len(futures)
        finally:
            checker.stop.set()
            pool.shutdown(cancel_futures=True)
            rows += [row for future in futures if future in done for row in future.result()]


def _rows(checker: Checker, submission: Submission) -> list[Row]:
    """A row for each of the student's files that has an update, and at least one."""
    if not submission.files:
        return [Row(submission.student, submission.path, Report(error=_NO_CODE))]
    rows = [Row(submission.student, file, checker.check(file)) for file in submission.files]
    with_update = [row for row in rows if not row.report.lacks_update]
    uncheckable = [row for row in rows if row.report.unchecked]
    return with_update or uncheckable or rows[:1]
