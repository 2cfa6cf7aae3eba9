"""Runs a student's functions in a process of their own, so that nothing that they do can take qboard with it.

It is a script that needs only the standard library. Its arguments are the student's file, a JSON file of calls, and
the file for the answers, to which it adds one line for the loading and then one for each call.
"""

import contextlib
import inspect
import io
import json
import math
import sys
import traceback
import types
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

MAX_TEXT = 2000


class Printed(io.StringIO):
    def write(self, text: str, /) -> int:
        super().write(text[: max(0, MAX_TEXT - self.tell())])
        return len(text)


def attempt(work: Callable[[], dict[str, Any]], file: str) -> dict[str, Any]:
    printed = Printed()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            answer = work()
    except NotImplementedError:
        answer = {"unwritten": True}
    except BaseException as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        line, cause = (error.lineno, error.msg) if isinstance(error, SyntaxError) else (lines and lines[-1], error)
        what = "calls exit()" if isinstance(error, SystemExit) else f"raises {type(error).__name__}: {cause}"
        what = "waits for input(), and none comes" if isinstance(error, EOFError) else what[:MAX_TEXT]
        answer = {"fault": f"line {line} {what}" if line else f"it {what}"}
    return answer | {"printed": printed.getvalue()}


def load(module: types.ModuleType, file: str) -> dict[str, Any]:
    module.__file__, sys.modules[module.__name__] = file, module
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    return {}


def call(module: types.ModuleType, name: str, q: Any, step: Any, rates: dict[str, float]) -> dict[str, Any]:
    function = getattr(module, name, None)
    step = types.SimpleNamespace(**step)
    if not callable(function):
        return {"unwritten": True}
    try:
        inspect.signature(function).bind(q, step, *rates)
    except TypeError:
        return {"fault": f"it must be defined as {name}(q, step, {', '.join(rates)})"}
    table = {state: dict(row) for state, row in q.items()}
    returned = function(table, step, *rates.values())
    value = table[step.state][step.action] if returned is None or returned is table else returned
    for state, row in q.items():
        for action, old in row.items():
            if (state, action) != (step.state, step.action) and table[state].get(action) != old:
                return {"fault": f"it changes q[{state!r}][{action!r}], which is not this step's entry"}
    if isinstance(value, bool) or not hasattr(value, "__float__") or not math.isfinite(value):
        return {"fault": f"it gives {repr(value)[:80]}, which is not a finite number"}
    return {"value": float(value), "returned": returned is not None}


def main(file: str, calls: str, answers: str) -> None:
    module = types.ModuleType("student")
    works = [partial(call, module, *given) for given in json.loads(Path(calls).read_text(encoding="utf-8"))]
    with Path(answers).open("w", encoding="utf-8") as out:
        for work in (partial(load, module, file), *works):
            print(json.dumps(attempt(work, file)), file=out, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
