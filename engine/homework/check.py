"""A student's own update functions, compared with the engine. Only the command line runs them, so it is in English."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.core.mdp import World
from engine.core.reading import read_text
from engine.errors import InputError, located
from engine.homework.cases import FUNCTIONS, Case, cases_for
from engine.homework.mistakes import mistakes_behind
from engine.homework.runner import Json
from engine.resources import ROOT
from engine.settings import checked

TEMPLATE = ROOT / "templates" / "student.py.txt"  # not a module of qboard, and free of annotations for beginners
PATIENCE = 20.0  # seconds, for all the calls together
_TOLERANCE = 1e-6  # relative to the numbers in the update, which lets 32-bit floats pass
_ERRORS_OF_NO_ACTION = ("KeyError: None", "ValueError", "IndexError", "ZeroDivisionError")
_NO_ACTIONS = "The next state is terminal: it has no actions, and nothing lies ahead."
_ERROR_OF_A_NAME = "can't multiply sequence by non-int of type 'float'"


class Answer(NamedTuple):
    """What one call came to: a value, or a fault in its place."""

    value: float | None = None
    returned: bool = True
    fault: str | None = None
    unwritten: bool = False
    printed: str = ""
    tuple_key: bool = False  # whether the table was used as q[state, action]
    stopped: bool = False  # whether the process ended in this call


class Answers(NamedTuple):
    """The answers of one of the student's functions, in the order of the cases."""

    function: str
    defined_as: str
    answers: list[Answer]


@dataclass(frozen=True, eq=False)
class Verdict:
    """How one function did."""

    function: str  # the name that the template gives it
    defined_as: str  # its name in the student's file
    cases: int  # that were tried
    wrong: int
    case: Case | None = None  # the first that is wrong, with its answer and the likely mistake
    answer: Answer | None = None
    mistake: str | None = None


@dataclass(frozen=True, eq=False)
class Report:
    """The verdicts on a file, and the functions that have none."""

    verdicts: list[Verdict]
    unwritten: list[str]
    not_reached: list[str]  # because an earlier function ended the process or ran out of time


def check_student(
    file: Path, world: World, changes: Mapping[str, object] | None = None, patience: float = PATIENCE
) -> Report:
    """Run the file, and judge each function that it has written, or only that of the algorithm among `changes`."""
    changes = checked(changes or {})
    if "algorithm" in changes:
        algorithms = [str(changes["algorithm"])]
    else:
        algorithms = list(FUNCTIONS)
    if algorithms[0] not in FUNCTIONS:
        raise InputError(f"algorithm: {algorithms[0]} cannot be checked. The choices are: {', '.join(FUNCTIONS)}.")
    with located(file):
        if file.suffix.lower() != ".py":
            raise InputError("The file to run must be Python, and end in .py.")
        read_text(file)
    cases = {FUNCTIONS[algorithm]: cases_for(algorithm, world, changes) for algorithm in algorithms}
    functions = list(cases)
    verdicts = []
    not_reached = []
    for found in _ask(file, cases, patience):
        if not all(answer.unwritten for answer in found.answers):
            verdicts.append(_judge(found, cases[found.function]))
        if found.answers[-1].stopped:
            not_reached = functions[functions.index(found.function) + 1 :]
    if not verdicts:
        wanted = " or ".join(functions)
        raise InputError(
            f"{file}: No function {wanted} is written yet. `qboard check --template FILE.py` makes a start."
        )
    accounted_for = [verdict.function for verdict in verdicts] + not_reached
    return Report(verdicts, [name for name in functions if name not in accounted_for], not_reached)


def _ask(file: Path, cases: dict[str, list[Case]], patience: float) -> list[Answers]:
    """The answers of each function that the file has. If the process stops short, the last answer says why."""
    lines, why_stopped = _run(file, cases, patience)
    if lines:
        loading = Answer(**lines[0])
    else:
        loading = Answer(fault=why_stopped)
    if loading.fault:
        raise InputError(f"{file}: While the file is loaded, {loading.fault}.")
    found: list[Answers] = []
    for line in lines[1:]:
        if "function" in line:
            found.append(Answers(line["function"], line["defined_as"], []))
        else:
            found[-1].answers.append(Answer(**line))
    if found and len(found[-1].answers) < len(cases[found[-1].function]):
        found[-1].answers.append(Answer(fault=why_stopped, stopped=True))
    return found


def _run(file: Path, cases: dict[str, list[Case]], patience: float) -> tuple[list[Json], str]:
    """The lines that the runner wrote, and what to say if some are missing."""
    calls = {name: [{"q": c.q, "step": c.step, "rates": c.rates} for c in group] for name, group in cases.items()}
    with tempfile.TemporaryDirectory() as folder:
        asked = Path(folder, "calls.json")
        answered = Path(folder, "answers.json")
        asked.write_text(json.dumps({"functions": list(FUNCTIONS.values()), "calls": calls}), encoding="utf-8")
        answered.touch()
        # -I keeps the student's folder and the working one off the path, so no file beside the named one is imported.
        script = ["-I", "-B", Path(__file__).with_name("runner.py")]
        bundled = getattr(sys, "frozen", False)  # then the executable is qboard itself, which is always so isolated
        runner = [sys.executable, *(["--homework-runner"] if bundled else script), file, asked, answered]
        nowhere = subprocess.DEVNULL
        why_stopped = "it ends the Python process"
        try:
            subprocess.run(list(map(str, runner)), stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=patience)
        except subprocess.TimeoutExpired:
            why_stopped = f"it has not finished after {patience:g} seconds, so a loop may be endless"
        lines = answered.read_text(encoding="utf-8").split("\n")[:-1]
    return [json.loads(line) for line in lines], why_stopped


def _judge(found: Answers, cases: list[Case]) -> Verdict:
    tried = list(zip(cases, found.answers, strict=False))
    wrong = [(case, answer) for case, answer in tried if not _agrees(case, answer)]
    if not wrong:
        return Verdict(found.function, found.defined_as, cases=len(tried), wrong=0)
    case, answer = wrong[0]
    return Verdict(
        found.function,
        found.defined_as,
        cases=len(tried),
        wrong=len(wrong),
        case=case,
        answer=answer,
        mistake=_likely_mistake(wrong),
    )


def _likely_mistake(wrong: list[tuple[Case, Answer]]) -> str | None:
    """The mistake that gives every wrong answer to steps like the first, and the most wrong answers in all.

    Terminal steps, cut-offs and the others are taken apart, since code has a branch for each, with its own mistakes.
    """
    first = wrong[0][0].record
    candidates = _mistakes(*wrong[0])
    if any(answer.fault == wrong[0][1].fault and not case.record.terminal for case, answer in wrong):
        candidates = [mistake for mistake in candidates if mistake != _NO_ACTIONS]
    votes: Counter[str] = Counter()
    for case, answer in wrong:
        mistakes = _mistakes(case, answer)
        votes.update(mistakes)
        like_the_first = case.record.terminal == first.terminal and case.record.cut_off == first.cut_off
        if like_the_first and not answer.stopped:
            candidates = [mistake for mistake in candidates if mistake in mistakes]
    return max(candidates, key=votes.__getitem__, default=None)


def _tolerance(case: Case) -> float:
    step = case.record
    return _TOLERANCE * max(abs(step.old), abs(step.reward), abs(step.next_value), 1e-3)


def _agrees(case: Case, answer: Answer) -> bool:
    return answer.value is not None and abs(answer.value - case.record.new) <= _tolerance(case)


def _mistakes(case: Case, answer: Answer) -> list[str]:
    """Every known mistake that gives this wrong answer."""
    if answer.tuple_key:
        return ["The table is a dict of rows: write q[state][action], not q[state, action]."]
    if answer.value is None:
        fault = str(answer.fault)
        if _ERROR_OF_A_NAME in fault:
            return ["An action's name or a whole list is used as a number. The max must be of the actions' values."]
        if case.record.terminal and any(error in fault for error in _ERRORS_OF_NO_ACTION):
            return [_NO_ACTIONS]
        return []
    if not answer.returned and answer.value == case.record.old:
        return ["The function returns nothing, and leaves q as it was. Is a `return` missing?"]
    return mistakes_behind(case.as_given, answer.value, _tolerance(case), case.next_row)
