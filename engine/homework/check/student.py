"""Checking one file."""

import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine.core.mdp import World
from engine.errors import InputError
from engine.homework.check.cases import FUNCTIONS, Case, cases_for
from engine.homework.check.process import run_student
from engine.homework.check.runner.faults import Json
from engine.homework.check.source import read_cells
from engine.homework.check.verdicts import Answer, Verdict, judge
from engine.resources import IS_BUNDLE, ROOT
from engine.settings import checked

TEMPLATE = ROOT / "templates" / "student.py.txt"  # not a module of qboard, and free of annotations for beginners
PATIENCE = 20.0  # seconds, for all the calls of one file together
_NEEDS = """What is needed is a function or a method that makes one update, such as
    def q_learning(Q, state, action, reward, next_state, done, alpha, gamma)
    def sarsa(Q, state, action, reward, next_state, next_action, done, alpha, gamma)
    def update(self, state, action, next_state, reward)
Q, alpha and gamma may also be global variables or attributes. `--template FILE.py` writes a file to start from."""
_WATCH = """An update inside a training loop can stay there. After `import engine`, `env = engine.watch(env, Q)` checks
the loop as it runs. Run it with the Python that has qboard: {python}"""


class Unchecked(NamedTuple):
    """A function that seems to be an update, and cannot be called."""

    function: str
    defined_as: str
    reason: str


@dataclass(frozen=True, eq=False)
class Report:
    """The verdicts on a file, and the functions that have none."""

    verdicts: list[Verdict] = field(default_factory=list)
    unwritten: list[str] = field(default_factory=list)
    not_reached: list[str] = field(default_factory=list)  # as an earlier function ended the process or ran out of time
    unchecked: list[Unchecked] = field(default_factory=list)
    error: str | None = None  # why there is no verdict at all
    lacks_update: bool = False  # whether the error is that the file, which loads, has nothing to check

    @property
    def is_right(self) -> bool:
        """Whether something was checked, and all that is written is right."""
        return not (self.error or self.unchecked or any(verdict.wrong for verdict in self.verdicts))


@dataclass
class _Answered:
    """What the runner wrote of one function."""

    function: str
    defined_as: str
    heading: str
    cases: list[int] | None = None
    answers: list[Answer] = field(default_factory=list)
    uncheckable: str | None = None


class Checker:
    """The cases of a world, on which any number of files are checked, from any thread."""

    def __init__(self, world: World, changes: Mapping[str, object] | None = None, patience: float = PATIENCE) -> None:
        changes = checked(changes or {})
        if "algorithm" in changes:
            algorithms = [str(changes["algorithm"])]
        else:
            algorithms = list(FUNCTIONS)
        if algorithms[0] not in FUNCTIONS:
            raise InputError(f"algorithm: {algorithms[0]} cannot be checked. The choices are: {', '.join(FUNCTIONS)}.")
        self.cases = {FUNCTIONS[algorithm]: cases_for(algorithm, world, changes) for algorithm in algorithms}
        self.patience = patience
        self.stop = threading.Event()  # ends every check that is running
        self._asked = {function: list(map(_as_json, cases)) for function, cases in self.cases.items()}

    def check(self, file: Path) -> Report:
        """Run the file's updates, and judge each. What goes wrong with the file is the report's `error`."""
        try:
            cells = read_cells(file)
        except InputError as error:
            return Report(error=str(error))
        asked = {"cells": cells, "cases": self._asked, "patience": self.patience}
        lines, why_stopped = run_student(file, asked, self.stop)
        if not lines or "fault" in lines[0]:
            fault = lines[0]["fault"] if lines else why_stopped
            return Report(error=f"While the file is loaded, {fault}.{_advice(fault)}")
        found = _by_function(lines[1:])
        functions = list(self.cases)
        not_reached = []
        if "definitions" not in lines[-1]:
            if not found:
                return Report(error=f"While the file is loaded, {why_stopped}.")
            found[-1].answers.append(Answer(fault=why_stopped, stopped=True))
            not_reached = functions[functions.index(found[-1].function) + 1 :]
        verdicts = []
        unchecked = []
        for one in found:
            if one.uncheckable:
                reason = f"{one.heading} cannot be checked: {one.uncheckable}.{_advice(one.uncheckable)}"
                unchecked.append(Unchecked(one.function, one.defined_as, reason))
            elif not all(answer.unwritten for answer in one.answers):
                cases = [self.cases[one.function][index] for index in one.cases or [0]]
                verdicts.append(judge(one.function, one.defined_as, list(zip(cases, one.answers, strict=False))))
        if not verdicts:
            what_it_has = _nothing_checked(functions, found, unchecked, lines[-1])
            return Report(unchecked=unchecked, error=what_it_has, lacks_update=True)
        accounted_for = [one.function for one in verdicts] + [one.function for one in unchecked] + not_reached
        return Report(verdicts, [name for name in functions if name not in accounted_for], not_reached, unchecked)


def check_student(
    file: Path, world: World, changes: Mapping[str, object] | None = None, patience: float = PATIENCE
) -> Report:
    """The report on one file, for every algorithm or that in `changes`. Raises InputError if it has no verdict."""
    report = Checker(world, changes, patience).check(file)
    if report.error is None:
        return report
    lines = [f"{file}: {report.error}"]
    if report.lacks_update:
        lines.append(_NEEDS)
        if not IS_BUNDLE:  # which a student's own Python cannot import
            lines.append(_WATCH.format(python=sys.executable))
    raise InputError("\n".join(lines))


def _as_json(case: Case) -> Json:
    kinds = {"with_actions": case.with_actions, "without_actions": case.without_actions}
    return {"q": case.q, "step": case.step, "rates": case.rates, **kinds}


def _by_function(lines: list[Json]) -> list[_Answered]:
    found: list[_Answered] = []
    for line in lines:
        if "function" in line:
            found.append(_Answered(**line))
        elif "cases" in line:
            found[-1].cases = line["cases"]
        elif "uncheckable" in line:
            found[-1].uncheckable = line["uncheckable"]
        elif "definitions" not in line:
            found[-1].answers.append(Answer(**line))
    return found


def _nothing_checked(functions: list[str], found: list[_Answered], unchecked: list[Unchecked], last: Json) -> str:
    """What the file has, in place of an update that can be checked."""
    if unchecked:
        return " ".join(one.reason for one in unchecked)
    message = f"No function {' or '.join(functions)} is written yet."
    if found:
        return message
    if last["loop"]:
        return f"The update is inside the training loop, at {last['loop']}, where it cannot be called."
    message = message.removesuffix(".") + ", nor another with the arguments of an update."
    if last["definitions"]:
        message += f" The file defines {', '.join(last['definitions'])}."
    else:
        message += " The file defines no function."
    if last["faults"]:
        message += f" While it is loaded, {last['faults'][0]}."
    return message


def _advice(fault: str) -> str:
    """What to do about a module that is missing."""
    if "ModuleNotFoundError" not in fault:
        return ""
    if IS_BUNDLE:
        return " Put that module beside the file. This app has numpy, and no library can be added to it."
    return f" Put that module beside the file, or install it in the Python that runs qboard, {sys.executable}."
