"""Running a piece of a student's code, and saying what went wrong in it."""

import contextlib
import io
import math
import traceback
from collections.abc import Callable
from typing import Any

MAX_TEXT = 2000
Json = dict[str, Any]

# How a message names a line, by the name under which the code was compiled: "", "cell 3, " or "helpers.py, ".
PLACES: dict[str, str] = {}


class Uncheckable(Exception):
    """The function needs something that it cannot be given, so it is neither right nor wrong."""


class Printed(io.StringIO):
    """Keeps the beginning of what is printed."""

    def write(self, text: str, /) -> int:
        super().write(text[: max(0, MAX_TEXT - self.tell())])
        return len(text)


def attempt(work: Callable[[], Json]) -> tuple[Json, BaseException | None]:
    """The work's answer or its fault, with what it printed; and the exception, if there was one."""
    printed = Printed()
    raised = None
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            answer = work()
    except BaseException as error:
        raised = error
        if _is_unwritten(error):
            answer = {"unwritten": True}
        else:
            answer = {"fault": describe(error)}
    return answer | {"printed": printed.getvalue()}, raised


def _is_unwritten(error: BaseException) -> bool:
    callers = [frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error, NotImplementedError) or "raiseNotDefined" in callers  # as in Berkeley's course


def describe(error: BaseException) -> str:
    """What went wrong, and on which line of the student's code."""
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        lines.append((error.filename or "", error.lineno or 0))
        what = f"raises {type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        what = "calls exit()"
    elif isinstance(error, EOFError):
        what = "waits for input(), and none comes"
    elif isinstance(error, Uncheckable):
        what = str(error)
    else:
        what = f"raises {type(error).__name__}: {error}"
    for file, line in reversed(lines):
        if file in PLACES and line:
            return f"{PLACES[file]}line {line} {what[:MAX_TEXT]}"
    return f"it {what[:MAX_TEXT]}"


def as_answer(value: Any, returned: bool) -> Json:
    """The answer for a new value, or the fault if it is no number."""
    is_number = hasattr(value, "__float__") and not isinstance(value, bool) and getattr(value, "size", 1) == 1
    if is_number and hasattr(value, "item"):
        value = value.item()
    if not is_number or not math.isfinite(value):
        return {"fault": f"it gives {repr(value)[:80]}, which is not a finite number"}
    return {"value": float(value), "returned": returned}
