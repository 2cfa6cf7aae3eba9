"""Qt's fonts, laid-out texts and the board's figures must not be shared, so each thread that paints keeps its own."""

import functools
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cached_by_thread(maxsize: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Like `functools.lru_cache`, with a separate cache for each thread."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        class ThreadCache(threading.local):
            """Its `__init__` runs once in each thread that uses it."""

            def __init__(self) -> None:
                self.call: Callable[..., Result] = functools.lru_cache(maxsize)(function)

        cache = ThreadCache()

        @functools.wraps(function)
        def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            return cache.call(*args, **kwargs)

        return cached

    return decorate
