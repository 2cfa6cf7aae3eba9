"""Clocks, and the line by which a child process hands a figure to the benchmark."""

import json
import os
import statistics
import sys
import time
from typing import NamedTuple

MARK = "figure: "  # begins such a line; whatever else a library prints is passed over


class Figure(NamedTuple):
    value: float | str  # a text says why there is no number
    unit: str

    def __str__(self):
        if isinstance(self.value, str):
            return self.value
        value, unit = (self.value * 1000, "ms") if self.unit == "s" and self.value < 1 else self
        return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def admit_peers():
    """Only where they are timed: numba imports their scipy if it can, which would add to qboard's start and memory."""
    sys.path.extend(filter(None, [os.environ.get("QBOARD_PEERS")]))


def in_full():
    """Whether `--all` was given, so that what has no target is timed too."""
    return os.environ.get("QBOARD_BENCHMARK_ALL") == "1"


def record(feature, value, unit="s"):
    print(MARK + json.dumps([feature, value, unit]), flush=True)


def seconds(work, clock=time.perf_counter):
    began = clock()
    work()
    return clock() - began


def cpu_seconds(work):
    return seconds(work, time.process_time)


def typical(work, budget=0.3):
    """The median time of up to nine runs, but of no more than fit in the budget."""
    times = [seconds(work)]
    while len(times) < 9 and sum(times) < budget:
        times.append(seconds(work))
    return statistics.median(times)


def interleaved(contenders, rounds):
    """{name: the median of what its function returns}. They take turns, so that a slow spell falls on them all."""
    results = [[measure() for measure in contenders.values()] for _ in range(rounds)]
    return dict(zip(contenders, map(statistics.median, zip(*results, strict=True)), strict=True))


def record_peak_memory(feature="peak memory", whose="RUSAGE_SELF"):
    if sys.platform == "win32":
        record(feature, "not measured on Windows")
        return
    import resource

    peak = resource.getrusage(getattr(resource, whose)).ru_maxrss
    record(feature, peak / 2 ** (20 if sys.platform == "darwin" else 10), "MB")
