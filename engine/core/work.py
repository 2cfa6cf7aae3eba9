"""Long work as a generator: it yields where it may be dropped, and returns its result."""

import time
from collections.abc import Generator
from contextlib import closing
from typing import TypeVar

CHUNK_SECONDS = 0.009  # of work between two yields
Result = TypeVar("Result")
Share = TypeVar("Share")
Work = Generator[None, None, Result]
Progress = Generator[float | None, None, None]  # work that yields the share that is done, where that is known


class Stopping(BaseException):
    """May be thrown into work in place of dropping it, so that it can first do a last short piece."""


def finish(work: Generator[object, None, Result]) -> Result:
    """Do the work to its end, and return its result."""
    try:
        while True:
            next(work)
    except StopIteration as done:
        return done.value


def as_part(work: Generator[float, None, Result], start: float, end: float) -> Generator[float, None, Result]:
    """The same work as one part of a longer task, whose share done goes from `start` to `end` meanwhile."""
    with closing(work):
        try:
            while True:
                yield start + (end - start) * next(work)
        except StopIteration as done:
            return done.value


def next_chunk(steps: int, seconds: float) -> int:
    """How many steps the next chunk should have, if so many have just taken so long."""
    return max(1, min(4 * steps, int(steps * CHUNK_SECONDS / max(seconds, 1e-9))))


def paced(work: Generator[Share, None, Result]) -> Generator[Share, None, Result]:
    """The same work, yielding only once a chunk's time has passed."""
    try:
        while True:
            pause = time.perf_counter() + CHUNK_SECONDS
            share = next(work)
            while time.perf_counter() < pause:
                share = next(work)
            yield share
    except StopIteration as done:
        return done.value
