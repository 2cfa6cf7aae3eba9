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
from engine.homework.mistakes import slips_behind
from engine.settings import checked
from resources import ROOT

TEMPLATE = ROOT / "templates" / "student.py.txt"  # not a module of qboard, and free of annotations for beginners
PATIENCE = 20.0  # seconds, for all the calls together
_TOLERANCE = 1e-6  # relative to the numbers in the update, which lets 32-bit floats pass
_ERRORS_OF_NO_ACTION = ("KeyError: None", "ValueError", "IndexError", "ZeroDivisionError")


class Answer(NamedTuple):
    """What one call came to: a value, or a fault in its place."""

    value: float | None = None
    returned: bool = True
    fault: str | None = None
    unwritten: bool = False
    printed: str = ""


@dataclass(frozen=True, eq=False)
class Verdict:
    algorithm: str
    cases: int  # that were tried
    wrong: int
    case: Case | None = None  # the first that is wrong, with its answer and the likely slip
    answer: Answer | None = None
    slip: str | None = None

    @property
    def function(self) -> str:
        return FUNCTIONS[self.algorithm]


def check_student(
    file: Path, world: World, changes: Mapping[str, object] | None = None, patience: float = PATIENCE
) -> list[Verdict]:
    """Run the file, and judge each function that it has written, or only that of the algorithm among `changes`."""
    changes = checked(changes or {})
    algorithms = [str(changes["algorithm"])] if "algorithm" in changes else list(FUNCTIONS)
    if algorithms[0] not in FUNCTIONS:
        raise InputError(f"algorithm: {algorithms[0]} cannot be checked. The choices are: {', '.join(FUNCTIONS)}.")
    with located(file):
        if file.suffix.lower() != ".py":
            raise InputError("The file to run must be Python, and end in .py.")
        read_text(file)
    cases = [case for algorithm in algorithms for case in cases_for(algorithm, world, changes)]
    loading, *answers = _ask(file, cases, patience)
    if loading.fault:
        raise InputError(f"{file}: While the file is loaded, {loading.fault}.")
    tried = list(zip(cases, answers, strict=False))
    by_rule = {name: [pair for pair in tried if pair[0].update.algorithm == name] for name in algorithms}
    verdicts = [_judge(name, pairs) for name, pairs in by_rule.items() if not all(a.unwritten for _, a in pairs)]
    if not verdicts:
        wanted = " or ".join(FUNCTIONS[name] for name in algorithms)
        raise InputError(
            f"{file}: No function {wanted} is written yet. `qboard check --template FILE.py` makes a start."
        )
    return verdicts


def _ask(file: Path, cases: list[Case], patience: float) -> list[Answer]:
    """The answer to the loading, then those to the cases. If the process stops short, the last one says why."""
    calls = [[FUNCTIONS[case.update.algorithm], case.q, case.step, case.rates] for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        asked = Path(folder, "calls.json")
        answered = Path(folder, "answers.json")
        asked.write_text(json.dumps(calls), encoding="utf-8")
        answered.touch()
        # -I keeps the student's folder and the working one off the path, so no file beside the named one is imported.
        script = ["-I", "-B", Path(__file__).with_name("runner.py")]
        bundled = getattr(sys, "frozen", False)  # then the executable is qboard itself, which is always so isolated
        runner = [sys.executable, *(["--homework-runner"] if bundled else script), file, asked, answered]
        nowhere = subprocess.DEVNULL
        fault = "it ends the Python process"
        try:
            subprocess.run(list(map(str, runner)), stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=patience)
        except subprocess.TimeoutExpired:
            fault = f"it has not finished after {patience:g} seconds, so a loop may be endless"
        lines = answered.read_text(encoding="utf-8").split("\n")[:-1]
    return [*(Answer(**json.loads(line)) for line in lines), Answer(fault=fault)][: len(cases) + 1]


def _judge(algorithm: str, tried: list[tuple[Case, Answer]]) -> Verdict:
    wrong = [(case, answer) for case, answer in tried if not _agrees(case, answer)]
    if not wrong:
        return Verdict(algorithm, len(tried), 0)
    # Several slips may give the first wrong number. The likely one is that which gives most of the others too.
    slips = [_slips(case, answer) for case, answer in wrong]
    votes = Counter(slip for found in slips for slip in found)
    return Verdict(algorithm, len(tried), len(wrong), *wrong[0], max(slips[0], key=votes.__getitem__, default=None))


def _tolerance(case: Case) -> float:
    update = case.update
    return _TOLERANCE * max(abs(update.old), abs(update.reward), abs(update.ahead), 1e-3)


def _agrees(case: Case, answer: Answer) -> bool:
    return answer.value is not None and abs(answer.value - case.update.new) <= _tolerance(case)


def _slips(case: Case, answer: Answer) -> list[str]:
    if answer.value is None:
        past_the_end = case.update.terminal and any(error in str(answer.fault) for error in _ERRORS_OF_NO_ACTION)
        return ["The next state is terminal: it has no actions, and nothing lies ahead."] if past_the_end else []
    if not answer.returned and answer.value == case.update.old:
        return ["The function returns nothing, and leaves q as it was. Is a `return` missing?"]
    return slips_behind(case.as_given, answer.value, _tolerance(case))
