"""Long work as a generator: it yields where it may be dropped, and returns its result."""

import time
from collections.abc import Generator
from typing import TypeVar

CHUNK_SECONDS = 0.01  # of work between chances to stop
Result = TypeVar("Result")
Work = Generator[None, None, Result]


def finish(work: Work[Result]) -> Result:
    try:
        while True:
            next(work)
    except StopIteration as done:
        return done.value


def paced(work: Work[Result]) -> Work[Result]:
    """The same work, yielding only once a chunk's time has passed."""
    try:
        while True:
            pause = time.perf_counter() + CHUNK_SECONDS
            while time.perf_counter() < pause:
                next(work)
            yield
    except StopIteration as done:
        return done.value
