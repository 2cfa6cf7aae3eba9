"""Qt's fonts, laid-out texts and the board's figures must not be shared, so each thread that paints keeps its own."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_by_thread(most: int) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        class Caches(threading.local):
            def __init__(self) -> None:
                self.call = functools.lru_cache(most)(function)

        own = Caches()
        return cast(Function, functools.wraps(function)(lambda *given, **named: own.call(*given, **named)))

    return decorate
