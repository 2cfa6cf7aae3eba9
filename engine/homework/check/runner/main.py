"""Runs a student's updates in a process of their own, so that nothing that they do can take qboard with it.

The arguments are the student's file, a JSON file with its text and the cases, and the file for the answers. That gets
a line for the loading. For each update it then gets a line with its names, one with the cases that it is given, and
one for each answer. A last line says what else was found.
"""

import faulthandler
import json
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from engine.homework.check.runner import template
from engine.homework.check.runner.faults import Json, Uncheckable, attempt
from engine.homework.check.runner.finding import Candidate, candidates, definitions, update_in_a_loop
from engine.homework.check.runner.loading import Program
from engine.homework.check.runner.usual import UsualUpdate

_MAX_MEMORY = 2 * 2**30  # bytes
_GRACE = 5.0  # seconds past the time limit, after which the process ends itself, in case qboard is gone


def answer_all(file: Path, asked: Json) -> Iterator[Json]:
    """The lines of the file of answers."""
    program = Program(file)
    loading, _ = attempt(partial(program.load, asked["cells"]))
    if program.lost_updates:
        loading["fault"] = program.lost_updates[0]
    yield loading
    if "fault" in loading:
        return
    for wanted, cases in asked["cases"].items():
        for group in candidates(program, wanted, cases[0]["rates"], is_only_one=len(asked["cases"]) == 1):
            is_answered = False
            for candidate in group:
                heading = candidate.call_text({name: name for name in candidate.arguments})
                yield {"function": wanted, "defined_as": candidate.title, "heading": heading}
                try:
                    for line in _answers(program, candidate, wanted, cases):
                        is_answered = is_answered or "value" in line or "fault" in line
                        yield line
                except Uncheckable as reason:
                    yield {"uncheckable": str(reason)}
                    is_answered = True
            if is_answered:
                break
    faults = list(dict.fromkeys(program.faults.values()))
    yield {"definitions": definitions(program), "faults": faults, "loop": update_in_a_loop(program)}


def _answers(program: Program, candidate: Candidate, wanted: str, cases: list[Json]) -> Iterator[Json]:
    if candidate.fits_template(cases[0]["rates"]):
        return template.answers(program, candidate.function, cases)
    return UsualUpdate(program, candidate, wanted, cases).answers()


def main(file: str, calls: str, answers: str) -> None:
    """Answer the calls line by line, so that the answers so far outlive the process."""
    asked = json.loads(Path(calls).read_text(encoding="utf-8"))
    if sys.platform == "linux":
        import resource

        hard_limit = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if hard_limit == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, hard_limit))
    for name in [name for name in sys.modules if name.partition(".")[0] == "engine"]:
        del sys.modules[name]  # the student may have an engine.py too
    sys.argv = [file]
    sys.dont_write_bytecode = True  # among the student's files
    with Path(answers).open("w", encoding="utf-8") as out, Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(asked["patience"] + _GRACE, exit=True, file=nowhere)
        for line in answer_all(Path(file), asked):
            print(json.dumps(line), file=out, flush=True)
    os._exit(0)  # without waiting for a thread that the student's code has left running
