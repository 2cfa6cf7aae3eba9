"""Sharing an experiment's seeds among threads, and adding them up in order."""

import os
import threading
import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from engine.compare.experiment import Experiment
from engine.compare.results import Comparison, Measure, Runs
from engine.compare.runner import Runner, add_up
from engine.core.mdp import Floats

BEAT = 0.01  # seconds between two partial results, and the length that a batch of seeds aims at
MAX_IN_A_BATCH = 100_000  # episodes, unless one seed has more


class Batch(NamedTuple):
    measures: Floats
    problem: str
    seconds: float


class Tally:
    """One set-up's seeds: those handed out, those waiting for their turn to be added, and the sums."""

    def __init__(self, experiment: Experiment, setup: int) -> None:
        self.experiment = experiment
        self.setup = setup
        self.sums = np.zeros((3, experiment.episodes + 2, len(Measure)))
        self.handed_out = 0
        self.added = 0
        self.batch_size = 1
        self.problem = ""
        self.batches: deque[Future[Batch]] = deque()
        self.stop = np.zeros(1, np.uint8)
        self.begun = np.zeros(1, np.uint8)
        self._runs = Runs(experiment.setups[setup], 0, np.broadcast_to(0.0, self.sums.shape))

    @property
    def left(self) -> int:
        return 0 if self.problem else self.experiment.seeds - self.handed_out

    @property
    def unfinished(self) -> bool:
        return bool(self.left or self.batches)

    @property
    def compiling(self) -> bool:
        return not self.begun[0] and any(batch.running() for batch in self.batches)

    def next_seeds(self, threads: int) -> range:
        size = min(self.batch_size, -(-self.left // threads))  # smaller at the end, so that the threads end together
        self.handed_out += size
        return range(self.handed_out - size, self.handed_out)

    def collect(self) -> None:
        while self.batches and self.batches[0].done():
            measures, self.problem, seconds = self.batches.popleft().result()
            if self.problem:
                self.stop[0] = True
                self.batches.clear()
                return
            add_up(self.sums, self.added, measures)
            self.added += len(measures)
            in_a_beat = int(len(measures) * BEAT / max(seconds, 1e-6))
            self.batch_size = max(1, min(in_a_beat, MAX_IN_A_BATCH // self.experiment.episodes))

    def runs(self) -> Runs:
        if self.problem:  # the seeds that went well are no fair sample
            return Runs(self._runs.settings, 0, self._runs.sums, self.problem)
        if self._runs.seeds != self.added:
            self._runs = Runs(self._runs.settings, self.added, self.sums.copy())
        return self._runs


def compare(experiment: Experiment, threads: int | None = None) -> Generator[Comparison, None, None]:
    """Run an experiment, yielding what is known about every 10 ms, news or not. The last result is `finished`.

    To stop it, close or drop the iterator. No result depends on the number of threads.
    """
    threads = min(threads or _cores(), experiment.most_threads)
    setups = [Tally(experiment, setup) for setup in range(len(experiment.setups))]
    own = threading.local()
    pool = ThreadPoolExecutor(threads, "compare")

    def run(tally: Tally, seeds: range) -> Batch:
        if not hasattr(own, "runner"):
            own.runner = Runner(experiment)
        began = time.perf_counter()
        measures, problem = own.runner.run_seeds(tally.setup, seeds, tally.stop, tally.begun)
        return Batch(measures, problem, time.perf_counter() - began)

    try:
        due = time.perf_counter() + BEAT
        while any(each.unfinished for each in setups):
            for _ in range(3 * threads - sum(len(each.batches) for each in setups)):
                if (behind := max(setups, key=attrgetter("left"))).left:
                    behind.batches.append(pool.submit(run, behind, behind.next_seeds(threads)))
            oldest = [each.batches[0] for each in setups if each.batches]
            wait(oldest, max(0, due - time.perf_counter()), FIRST_COMPLETED)
            for tally in setups:
                tally.collect()
            if time.perf_counter() >= due and any(each.unfinished for each in setups):
                compiling = any(tally.compiling for tally in setups)
                yield Comparison(experiment, tuple(tally.runs() for tally in setups), compiling)
                due = time.perf_counter() + BEAT
    finally:
        for tally in setups:
            tally.stop[0] = True
        pool.shutdown(wait=False, cancel_futures=True)  # a thread that is compiling cannot be hurried
    yield Comparison(experiment, tuple(tally.runs() for tally in setups))


def compared(experiment: Experiment, threads: int | None = None) -> Comparison:
    """The finished comparison."""
    return deque(compare(experiment, threads), maxlen=1)[0]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
