"""The thread that owns the simulation. Jobs come down in a queue, and frames go up."""

import atexit
import queue
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QThread, Signal

from app.style import gil
from engine.core.work import CHUNK_SECONDS, Stopping
from engine.errors import InputError
from engine.native import IS_COMPILED
from engine.process.snapshot import Snapshot
from engine.settings import with_label

if TYPE_CHECKING:
    from engine.simulation import Simulation

FRAME_SECONDS = 0.027  # on average: a frame waits for the end of a chunk, and the next makes up for that
_LONG_JOB_CHUNKS = 25
_SHORT_CHUNK_SECONDS = CHUNK_SECONDS / 4  # such a chunk is mostly Python, as while skill is measured early in a run

Chunks = Generator[float | None, None, object]  # yields its progress, if that is known, and returns its result
OnResult = Callable[[Any], None]  # is given what the work returned, or what its generator did


@dataclass(eq=False)
class Job:
    """Work for the worker. If `work` returns a generator, that is run a chunk at a time, and can be stopped."""

    work: Callable[["Worker"], object]
    then: OnResult | None = None  # gets the result on the window's thread, unless stopped or failed
    interleaved: bool = False  # may run between the chunks of the job before it
    stoppable: bool = False
    in_background: bool = False  # each of its chunks waits while the window paints
    ticket: int = 0


class Frame(NamedTuple):
    """One report from the worker to the window."""

    snapshot: Snapshot | None
    last_started: int  # a ticket
    finished: list[tuple[Job, object]]  # each with its result, or STOPPED if it was stopped or failed
    progress: float | None


STOPPED = object()


def as_chunks(work: Callable[[], object]) -> Chunks:
    """Any work as a generator: a plain function is one chunk."""
    result = work()
    if isinstance(result, Generator):
        return (yield from result)
    return result


class Worker(QThread):
    """A thread that runs jobs in order, a chunk at a time, and emits frames as it goes."""

    frame_ready = Signal(object)
    refused = Signal(str)
    crashed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.jobs: queue.SimpleQueue[Job | Callable[[], None] | None] = queue.SimpleQueue()
        self.stop_up_to = 0  # the window writes these three
        self.frame_in_flight = False
        self.closing = False
        self.current: Simulation | None = None
        self._waiting: deque[Job] = deque()
        self._under_way: list[tuple[Job, Chunks]] = []  # the last one is being worked on
        self._finished: list[tuple[Job, object]] = []
        self._last_started = 0
        self._chunks_done = 0
        self._began = 0.0  # when the first of the jobs under way did
        self._needs_gil = False  # the job's last chunk did, for most of its time
        self._next_frame = 0.0
        self._progress: float | None = None

    @property
    def simulation(self) -> "Simulation":
        assert self.current is not None, "a session's first job opens a world"
        return self.current

    def adopt(self, simulation: "Simulation") -> None:
        """Go on with another simulation; whatever was running in the last one stops."""
        self.current = simulation
        self.stop_up_to = max([self.stop_up_to, *(job.ticket for job, _ in self._under_way[:-1])])
        for _, chunks in self._under_way[:-1]:
            chunks.close()  # with no last steps, since the run may be on its way into a file

    def start_safely(self) -> None:
        """Start, and finish at exit: Qt aborts if a script that never closes its window destroys a running thread."""
        if not self.closing:
            atexit.register(self.finish)
            self.start()

    def finish(self) -> None:
        """End the thread after its present chunk, and wait for it. Unfinished jobs are dropped."""
        self.closing = True
        self.jobs.put(None)
        self.wait()
        atexit.unregister(self.finish)

    def run(self) -> None:
        while not self.closing:
            try:
                self._collect_jobs()
                self._run_chunk()
                self._send_frame_if_due()
            except Exception:
                self.crashed.emit(traceback.format_exc())
        self._under_way.clear()

    def _collect_jobs(self) -> None:
        while not self.closing and not (self.jobs.empty() and (self._waiting or self._under_way)):
            if isinstance(job := self.jobs.get(), Job):
                self._waiting.append(job)
            elif job is not None:
                job()

    def _run_chunk(self) -> None:
        if (job := self._next_job()) is not None:
            self._waiting.remove(job)
            self._last_started = max(self._last_started, job.ticket)
            if not self._under_way:
                self._progress = None
                self._chunks_done = 0
                self._began = time.perf_counter()
            self._needs_gil = False
            self._under_way.append((job, as_chunks(partial(job.work, self))))
        if not self._under_way:
            return
        job, chunks = self._under_way[-1]
        result = STOPPED
        try:
            if not self._is_stopped(job):
                self._work_on(job, chunks)
                return
            chunks.throw(Stopping())
        except Stopping:
            pass
        except StopIteration as done:
            result = done.value
        except InputError as error:
            self.refused.emit(with_label(error))
        except Exception:
            self.crashed.emit(traceback.format_exc())
        self._under_way.pop()
        self._finished.append((job, result))

    def _is_stopped(self, job: Job) -> bool:
        return job.stoppable and job.ticket <= self.stop_up_to

    def _work_on(self, job: Job, chunks: Chunks) -> None:
        """Do one chunk. Only the compiled loop, which needs no GIL, runs on while the window paints."""
        if job.in_background or self._needs_gil:
            gil.give_way()
        began = time.perf_counter()
        self._progress = next(chunks)
        self._needs_gil = not IS_COMPILED or time.perf_counter() - began < _SHORT_CHUNK_SECONDS
        self._chunks_done += 1

    def _next_job(self) -> Job | None:
        """Jobs begin in order, except that a slider does not wait for moves that are queued behind a long one."""
        if not self._under_way:
            return next(iter(self._waiting), None)
        if all(job.stoppable and not self._is_stopped(job) for job, _ in self._under_way):
            for job in self._waiting:
                if job.interleaved:
                    return job
                if not job.stoppable or self._chunks_done < _LONG_JOB_CHUNKS:
                    break
        return None

    def _send_frame_if_due(self) -> None:
        """One frame is in flight at a time, but the one that ends the work, or brings an answer, always goes.

        Short work, such as most rewinds, is shown only once it is done.
        """
        began = time.perf_counter()
        urgent = self._finished and (not (self._waiting or self._under_way) or self._finished[-1][0].then)
        has_news = self._finished or began >= self._began + FRAME_SECONDS
        if urgent or (has_news and not self.frame_in_flight and began >= self._next_frame):
            finished = self._finished
            self._finished = []
            snapshot = None
            try:
                if self.current is not None:
                    snapshot = self.current.snapshot()
            finally:
                self.frame_in_flight = True
                self.frame_ready.emit(Frame(snapshot, self._last_started, finished, self._progress))
                self._next_frame = FRAME_SECONDS + min(began, max(self._next_frame, began - CHUNK_SECONDS))
