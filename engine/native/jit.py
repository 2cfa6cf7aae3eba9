"""Decorators for compiled code. numba is loaded only when compiled code is first needed.

So any module may hold compiled functions, and still be cheap to import. Without numba, or with NUMBA_DISABLE_JIT=1,
which suits a debugger, the same functions run as plain Python and give the same bits.
"""

import functools
import types
import zlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from engine.native import IS_COMPILED

Function = TypeVar("Function", bound=Callable[..., Any])


def inlined(function: Function) -> Function:
    """Mark a function, or a method of a NamedTuple, that compiled code calls. It is inlined into its caller.

    It may not allocate, raise or take keywords. Called from Python, it runs as plain Python.
    """
    if not IS_COMPILED:
        return function
    return cast(Function, _Lazy(function, "inlined"))


def outlined(function: Function) -> Function:
    """Like `inlined`, for a long function that is called from several places. One copy of it is quicker to compile."""
    if not IS_COMPILED:
        return function
    return cast(Function, _Lazy(function, "outlined"))


def pasted(function: Function) -> Function:
    """Like `inlined`, for a function whose result holds a record, which numba cannot return."""
    if not IS_COMPILED:
        return function
    return cast(Function, _Lazy(function, "pasted"))


def compiled(function: Function, variant: str = "") -> Function:
    """Mark a function that Python calls. It runs without the GIL, and is compiled once for each machine.

    The closures of one function must each have their own `variant`, which names them in the cache.
    """
    if variant:
        function.__qualname__ = f"{function.__name__}_{zlib.crc32(variant.encode()):08x}"
    return cast(Function, _Lazy(function, "outermost"))


def call_uncompiled(function: Callable[..., object], *arguments: object) -> object:
    """Call a `compiled` function as plain Python, for work so small that it should not wait for the compiler."""
    with np.errstate(all="ignore"):  # as in compiled code, integers wrap round and floats overflow in silence
        return cast(_Lazy, function).py_func(*arguments)


class _Lazy:
    """Stands for a function until numba asks for its type, or Python calls it."""

    def __init__(self, function: Callable[..., Any], kind: str) -> None:
        functools.update_wrapper(self, function)
        self.py_func = function
        self.kind = kind

    @functools.cached_property
    def dispatcher(self) -> Any:
        from engine.native import compiler

        return compiler.dispatcher_for(self.py_func, self.kind)

    def __call__(self, *arguments: object) -> object:
        if self.kind != "outermost":
            return self.py_func(*arguments)
        if IS_COMPILED:
            return self.dispatcher(*arguments)
        return call_uncompiled(self, *arguments)

    def __get__(self, instance: object, owner: type | None = None) -> object:
        if instance is None:
            return self
        return types.MethodType(self.py_func, instance)

    # numba reads these two, and `py_func`, from any function that compiled code calls.

    @property
    def _numba_type_(self) -> object:
        return self.dispatcher._numba_type_

    @property
    def targetoptions(self) -> object:
        return self.dispatcher.targetoptions
