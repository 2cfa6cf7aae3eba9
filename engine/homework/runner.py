"""Runs a student's functions in a process of their own, so that nothing that they do can take qboard with it.

It is a script that needs only the standard library. Its arguments are the student's file, a JSON file with the calls
for each function, and the file for the answers. To that it adds one line for the loading, and then for each function
that it finds a line with its names and a line for each call.
"""

import contextlib
import difflib
import inspect
import io
import json
import math
import re
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

MAX_TEXT = 2000
MIN_LIKENESS = 0.75  # of a misspelt name, as difflib measures it
Json = dict[str, Any]


class Printed(io.StringIO):
    """Keeps the beginning of what is printed."""

    def write(self, text: str, /) -> int:
        super().write(text[: max(0, MAX_TEXT - self.tell())])
        return len(text)


class StudentTable(dict[Any, Any]):
    """The table that a function is given. It notes whether it was used as `q[state, action]`."""

    tuple_key = False

    def _noted(self, key: object) -> object:
        if isinstance(key, tuple):
            self.tuple_key = True
        return key

    def __getitem__(self, key: object) -> Any:
        return super().__getitem__(self._noted(key))

    def __setitem__(self, key: object, value: object) -> None:
        super().__setitem__(self._noted(key), value)

    def __contains__(self, key: object) -> bool:
        return super().__contains__(self._noted(key))

    def get(self, key: object, default: object = None, /) -> Any:
        return super().get(self._noted(key), default)

    def setdefault(self, key: object, default: object = None, /) -> Any:
        return super().setdefault(self._noted(key), default)


def attempt(work: Callable[[], Json], file: str) -> Json:
    """The work's answer or its fault, with what it printed."""
    printed = Printed()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            answer = work()
    except NotImplementedError:
        answer = {"unwritten": True}
    except BaseException as error:
        answer = {"fault": describe(error, file)}
    return answer | {"printed": printed.getvalue()}


def describe(error: BaseException, file: str) -> str:
    """What went wrong, and on which line of the student's file."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if isinstance(error, SyntaxError):
        lines = [error.lineno]
        what = f"raises {type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        what = "calls exit()"
    elif isinstance(error, EOFError):
        what = "waits for input(), and none comes"
    else:
        what = f"raises {type(error).__name__}: {error}"
    if lines and lines[-1]:
        return f"line {lines[-1]} {what[:MAX_TEXT]}"
    return f"it {what[:MAX_TEXT]}"


def load(module: types.ModuleType, file: str) -> Json:
    """Run the student's file as the module."""
    module.__file__ = file
    sys.modules[module.__name__] = module
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    return {}


def letters(name: str) -> str:
    """A name without its letter case and underscores."""
    return name.lower().replace("_", "")


def takes(function: Callable[..., object], rates: Json) -> bool:
    """Whether the function can be called with a table, a step and the rates."""
    try:
        inspect.signature(function).bind("q", "step", *rates)
    except (TypeError, ValueError):
        return False
    return True


def find(module: types.ModuleType, wanted: str, every_name: list[str], rates: Json) -> tuple[list[str], list[str]]:
    """The names that surely mean the wanted function, and those that are tried only if none of these is written."""
    sure: dict[int, str] = {}  # by identity, since one function may have two names
    likely: dict[int, str] = {}
    if callable(getattr(module, wanted, None)):
        sure[id(getattr(module, wanted))] = wanted
    for name, function in list(vars(module).items()):
        if not callable(function) or inspect.isclass(function) or id(function) in sure:
            continue
        fits = takes(function, rates)
        same = letters(name) == letters(wanted)
        bare = re.sub("^my|update|step|rule", "", letters(name))
        bare = re.sub("^(e|exp)sarsa", "expectedsarsa", bare)
        nearest = difflib.get_close_matches(bare, map(letters, every_name), n=1, cutoff=MIN_LIKENESS)
        another_rule = re.search("double|lambda|nstep|target", letters(name))
        if same and fits:
            sure[id(function)] = name
        elif same or (fits and nearest == [letters(wanted)] and not another_rule):
            likely.setdefault(id(function), name)
    return list(sure.values()), list(likely.values())


def call(module: types.ModuleType, name: str, table: StudentTable, given: Json) -> Json:
    """Call one function on a table, which it may change, and give the new value."""
    function = getattr(module, name)
    step = types.SimpleNamespace(**given["step"])
    rates = given["rates"]
    if not takes(function, rates):
        return {"fault": f"it must be defined as {name}(q, step, {', '.join(rates)})"}
    returned = function(table, step, *rates.values())
    value = returned
    if returned is None or returned is table:
        value = table[step.state][step.action]
    for state, row in given["q"].items():
        for action, old in row.items():
            if (state, action) != (step.state, step.action) and table[state].get(action) != old:
                return {"fault": f"it changes q[{state!r}][{action!r}], which is not this step's entry"}
    if isinstance(value, bool) or not hasattr(value, "__float__") or not math.isfinite(value):
        return {"fault": f"it gives {repr(value)[:80]}, which is not a finite number"}
    return {"value": float(value), "returned": returned is not None}


def answer_all(file: str, asked: Json) -> Iterator[Json]:
    """The lines of the file of answers."""
    module = types.ModuleType("student")
    loading = attempt(partial(load, module, file), file)
    yield loading
    if "fault" in loading:
        return
    for wanted, calls in asked["calls"].items():
        written = False
        for names in find(module, wanted, asked["functions"], calls[0]["rates"]):
            for name in names:
                yield {"function": wanted, "defined_as": name}
                for given in calls:
                    table = StudentTable({state: dict(row) for state, row in given["q"].items()})
                    answer = attempt(partial(call, module, name, table, given), file)
                    written = written or "unwritten" not in answer
                    yield answer | {"tuple_key": table.tuple_key}
            if written:
                break


def main(file: str, calls: str, answers: str) -> None:
    """Answer the calls line by line, so that the answers so far outlive the process."""
    asked = json.loads(Path(calls).read_text(encoding="utf-8"))
    with Path(answers).open("w", encoding="utf-8") as out:
        for line in answer_all(file, asked):
            print(json.dumps(line), file=out, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
