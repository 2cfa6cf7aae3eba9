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

from engine.compare.batch import BatchRunner
from engine.compare.experiment import Experiment
from engine.compare.results import Comparison, Runs
from engine.compare.runner import Runner, add_up
from engine.core.mdp import Floats
from engine.native import IS_COMPILED

REPORT_SECONDS = 0.01  # seconds between two partial results, and the length that a batch of seeds aims at
MAX_BATCH_EPISODES = 100_000  # episodes, unless one seed has more


class Batch(NamedTuple):
    """The measures of some consecutive seeds of one set-up, and the time that they took."""

    measures: Floats
    problem: str
    seconds: float


class SetupProgress:
    """One set-up's seeds: those handed out, those waiting for their turn to be added, and the sums."""

    def __init__(self, experiment: Experiment, setup: int) -> None:
        self.experiment = experiment
        self.setup = setup
        self.sums = np.zeros((3, experiment.episodes + 2, experiment.n_measures))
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
        """How many seeds have not yet been handed to a thread."""
        if self.problem:
            return 0
        return self.experiment.seeds - self.handed_out

    @property
    def unfinished(self) -> bool:
        """Whether any seed is still to be run or added."""
        return bool(self.left or self.batches)

    @property
    def compiling(self) -> bool:
        """Whether a thread is waiting for this set-up's loop to be compiled."""
        return not self.begun[0] and any(batch.running() for batch in self.batches)

    def next_seeds(self, threads: int) -> range:
        """Hand out the next batch of seeds."""
        size = min(self.batch_size, -(-self.left // threads))  # smaller at the end, so that the threads end together
        self.handed_out += size
        return range(self.handed_out - size, self.handed_out)

    def collect(self) -> None:
        """Add the finished batches to the sums, in order, and size the next batch by their speed."""
        while self.batches and self.batches[0].done():
            measures, self.problem, seconds = self.batches.popleft().result()
            if self.problem:
                self.stop[0] = True
                self.batches.clear()
                return
            add_up(self.sums, self.added, measures)
            self.added += len(measures)
            per_report = int(len(measures) * REPORT_SECONDS / max(seconds, 1e-6))
            self.batch_size = max(1, min(per_report, MAX_BATCH_EPISODES // self.experiment.episodes))

    def runs(self) -> Runs:
        """The result for the seeds that have been added."""
        if self.problem:  # the seeds that went well are no fair sample
            return Runs(self._runs.settings, 0, self._runs.sums, self.problem)
        if self._runs.seeds != self.added:
            self._runs = Runs(self._runs.settings, self.added, self.sums.copy())
        return self._runs


def compare(experiment: Experiment, threads: int | None = None) -> Generator[Comparison, None, None]:
    """Run an experiment, with partial results on the way. To stop it, close or drop the iterator.

    Args:
        experiment: What to run.
        threads: At most this many are used; by default, one for each core. No result depends on it.

    Yields:
        The result so far, about every 10 ms, even if it has not changed. The last one is `finished`. A set-up that
        diverges or never ends an episode raises nothing: its `Runs` has a `problem`.
    """
    threads = min(threads or _cores(), experiment.max_threads)
    if not IS_COMPILED:  # plain Python holds the GIL, so more threads would only take turns from the window
        threads = 1
    setups = [SetupProgress(experiment, setup) for setup in range(len(experiment.setups))]
    own = threading.local()
    pool = ThreadPoolExecutor(threads, "compare")

    def run(progress: SetupProgress, seeds: range) -> Batch:
        if not hasattr(own, "runner"):
            own.runner = BatchRunner(experiment) if experiment.batch else Runner(experiment)
        began = time.perf_counter()
        measures, problem = own.runner.run_seeds(progress.setup, seeds, progress.stop, progress.begun)
        return Batch(measures, problem, time.perf_counter() - began)

    try:
        due = time.perf_counter() + REPORT_SECONDS
        while any(each.unfinished for each in setups):
            for _ in range(3 * threads - sum(len(each.batches) for each in setups)):
                if (behind := max(setups, key=attrgetter("left"))).left:
                    behind.batches.append(pool.submit(run, behind, behind.next_seeds(threads)))
            oldest = [each.batches[0] for each in setups if each.batches]
            wait(oldest, max(0, due - time.perf_counter()), FIRST_COMPLETED)
            for progress in setups:
                progress.collect()
            if time.perf_counter() >= due and any(each.unfinished for each in setups):
                compiling = any(progress.compiling for progress in setups)
                yield Comparison(experiment, tuple(progress.runs() for progress in setups), compiling)
                due = time.perf_counter() + REPORT_SECONDS
    finally:
        for progress in setups:
            progress.stop[0] = True
        pool.shutdown(wait=False, cancel_futures=True)  # a thread that is compiling cannot be hurried
    yield Comparison(experiment, tuple(progress.runs() for progress in setups))


def compared(experiment: Experiment, threads: int | None = None) -> Comparison:
    """Run an experiment to its end, and return the finished comparison. The arguments are those of `compare`."""
    return deque(compare(experiment, threads), maxlen=1)[0]


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
