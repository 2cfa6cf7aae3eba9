"""Calling a function of the template's shape: `(q, step, alpha, gamma)`."""

import inspect
import types
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from engine.homework.check.runner.faults import Json, Uncheckable, as_answer, attempt
from engine.homework.check.runner.loading import Program
from engine.homework.check.runner.packing import Packed

_FIELDS = {"state", "action", "reward", "next_state", "next_actions", "next_action", "terminal", "cut_off"}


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


def takes(function: Callable[..., object], rates: Json) -> bool:
    """Whether the function can be called with a table, a step and the rates."""
    try:
        inspect.signature(function).bind("q", "step", *rates)
    except (TypeError, ValueError):
        return False
    return True


def is_its_step(packed: Packed) -> bool:
    """Whether an argument is used as the template's `step`, and not as a tuple or a class of the student's own."""
    return packed.make is types.SimpleNamespace and (packed.argument == "step" or set(packed.parts) <= _FIELDS)


def answers(program: Program, function: Callable[..., object], cases: list[Json]) -> Iterator[Json]:
    """Which cases the function is given, and then its answer to each."""
    chosen = [index for index, case in enumerate(cases) if case["with_actions"]]
    yield {"cases": chosen}
    for index in chosen:
        table = StudentTable({state: dict(row) for state, row in cases[index]["q"].items()})
        answer, error = attempt(partial(_call, function, table, cases[index]))
        if cause := program.cause_of(error):
            raise Uncheckable(cause)
        yield answer | {"tuple_key": table.tuple_key}


def _call(function: Callable[..., object], table: StudentTable, case: Json) -> Json:
    """Call the function on a table, which it may change, and give the new value."""
    step = types.SimpleNamespace(**case["step"])
    returned = function(table, step, *case["rates"].values())
    value = returned
    if returned is None or returned is table:
        value = table[step.state][step.action]
    for state, row in case["q"].items():
        for action, old in row.items():
            if (state, action) != (step.state, step.action) and table[state].get(action) != old:
                return {"fault": f"it changes q[{state!r}][{action!r}], which is not this step's entry"}
    return as_answer(value, returned=returned is not None)
