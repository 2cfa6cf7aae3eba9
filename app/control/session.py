"""The window's end of a worker: commands go down, and snapshots come up."""

import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from app.control.worker import STOPPED, Chunks, Frame, Job, OnResult, Worker, as_chunks
from app.style import gil
from engine import commands
from engine.commands import Command
from engine.errors import InputError
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.simulation import Simulation


class Session(QObject):
    """Sends jobs to one worker thread, and announces its snapshots, refusals and crashes on the window's thread."""

    shown = Signal(object)  # a Snapshot
    busy_changed = Signal()  # also with each frame, for the progress
    refused = Signal(str)
    crashed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.snapshot: Snapshot | None = None
        self.progress: float | None = None
        self._pending: dict[int, Job] = {}  # by ticket, until finished
        self._tickets = itertools.count(1)
        self._last_started = 0
        self._last_sent = 0
        worker = Worker()
        self._worker = worker
        worker.frame_ready.connect(self._receive)
        self.relay(worker)
        self.destroyed.connect(worker.finish)
        QTimer.singleShot(0, worker, worker.start_safely)  # after the first paint, which importing numba would delay

    @property
    def busy(self) -> bool:
        """Whether any job is unfinished."""
        return bool(self._pending)

    @property
    def up_to_date(self) -> bool:
        """Whether the snapshot reflects every command sent. An older one must not move a slider back."""
        return self._last_started >= self._last_sent

    def is_open(self, ticket: int) -> bool:
        """Whether the job with this ticket is unfinished."""
        return ticket in self._pending

    def relay(self, *sources: "Worker | Session") -> None:
        """Announce their refusals and crashes as this session's own."""
        for source in sources:
            source.refused.connect(self.refused)
            source.crashed.connect(self.crashed)

    def submit(self, job: Job) -> int:
        """Queue a job, and return its ticket."""
        job.ticket = next(self._tickets)
        self._last_sent = job.ticket
        self._pending[job.ticket] = job
        self._worker.jobs.put(job)
        self.busy_changed.emit()
        return job.ticket

    def send(self, *sent: Command, then: Callable[[], None] | None = None) -> int:
        """Queue commands. A move waits its turn and can be stopped; any other command runs between a move's chunks."""

        def work(worker: Worker) -> Iterator[float | None]:
            for command in sent:
                yield from worker.simulation.work(command)

        moves = any(isinstance(command, commands.Move) for command in sent)
        restarts = any(isinstance(command, commands.Reset | commands.Begin) for command in sent[-1:])
        job = Job(work, interleaved=not moves, stoppable=moves and not restarts)
        if then is not None:
            job.then = lambda _: then()
        return self.submit(job)

    def ask(self, work: Callable[["Simulation"], object], then: OnResult | None = None) -> int:
        """Run a function of the simulation on the worker, in mid-jump too. A long one should be a generator."""
        return self.submit(Job(lambda worker: work(worker.simulation), then, interleaved=True))

    def run(
        self,
        work: Callable[[], object],
        then: OnResult | None = None,
        *,
        stoppable: bool = False,
        interleaved: bool = False,
    ) -> int:
        """Run a function, or a generator, that needs no simulation."""
        return self.submit(
            Job(lambda _: work(), then, interleaved=interleaved, stoppable=stoppable, in_background=True)
        )

    def attempt(self, work: Callable[[], object], then: OnResult, *, stoppable: bool = False) -> int:
        """Like `run`, but a refusal is not announced: `then` gets the InputError in place of the result."""

        def caught() -> Chunks:
            try:
                return (yield from as_chunks(work))
            except InputError as error:
                return error.with_traceback(None)

        return self.run(caught, then, stoppable=stoppable)

    def run_between_chunks(self, function: Callable[[], None]) -> None:
        """Run a brief function on the worker after its present chunk, ahead of waiting jobs. It is not `busy`."""
        self._worker.jobs.put(function)

    def load_loop(self) -> None:
        """Have the run's loop compiled, or read from the cache, before a step needs it. It is not `busy`."""
        worker = self._worker
        self.run_between_chunks(lambda: worker.simulation.process.load_loop())

    def stop(self) -> None:
        """Stop every move sent so far, keeping what was learned."""
        self._worker.stop_up_to = self._last_sent

    def close(self) -> None:
        """End the worker, and wait for it."""
        self._worker.finish()

    def _receive(self, frame: Frame) -> None:
        if self._worker.closing:
            return
        gil.claim()
        self._last_started = frame.last_started
        self.progress = frame.progress
        for job, _ in frame.finished:
            del self._pending[job.ticket]
        if frame.snapshot is not None:
            self.snapshot = frame.snapshot
            self.shown.emit(frame.snapshot)
        self._worker.frame_in_flight = False  # only now that the last has been let go, or three would be in memory
        for job, result in frame.finished:
            if job.then is not None and result is not STOPPED:
                job.then(result)
        self.busy_changed.emit()
