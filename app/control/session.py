"""The window's end of a worker: commands go down, and snapshots come up."""

import itertools
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from app.control.worker import STOPPED, Frame, Job, Worker, as_chunks
from engine import commands
from engine.commands import Command
from engine.errors import InputError
from engine.process.snapshot import Snapshot

if TYPE_CHECKING:
    from engine.simulation import Simulation


class Session(QObject):
    shown = Signal(object)  # a Snapshot
    busy_changed = Signal()  # also with each frame, for the progress
    refused = Signal(str)
    crashed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.snapshot: Snapshot | None = None
        self.progress: float | None = None
        self._open: dict[int, Job] = {}  # by ticket, until finished
        self._tickets = itertools.count(1)
        self._heard = self._last_sent = 0
        self._worker = worker = Worker()
        worker.framed.connect(self._receive)
        self.relay(worker)
        self.destroyed.connect(worker.finish)
        QTimer.singleShot(0, worker, worker.start_safely)  # after the first paint, which importing numba would delay

    @property
    def busy(self) -> bool:
        return bool(self._open)

    @property
    def up_to_date(self) -> bool:
        """Whether the snapshot reflects every command sent. An older one must not move a slider back."""
        return self._heard >= self._last_sent

    def is_open(self, ticket: int) -> bool:
        return ticket in self._open

    def relay(self, *sources: "Worker | Session") -> None:
        """Announce their refusals and crashes as this session's own."""
        for source in sources:
            source.refused.connect(self.refused)
            source.crashed.connect(self.crashed)

    def submit(self, job: Job) -> int:
        job.ticket = self._last_sent = next(self._tickets)
        self._open[job.ticket] = job
        self._worker.jobs.put(job)
        self.busy_changed.emit()
        return job.ticket

    def send(self, *sent: Command, then: Callable[[], None] | None = None) -> int:
        """Moves wait their turn, and can be stopped. All else is heard between the chunks of a move."""

        def work(worker: Worker) -> Iterator[float | None]:
            for command in sent:
                yield from worker.simulation.work(command)

        moves = any(isinstance(command, commands.Move) for command in sent)
        restarts = any(isinstance(command, commands.Reset | commands.Begin) for command in sent[-1:])
        return self.submit(Job(work, then and (lambda _: then()), beside=not moves, stoppable=moves and not restarts))

    def ask(self, work: Callable[["Simulation"], Any], then: Callable[[Any], None] | None = None) -> int:
        """Run a function of the simulation on the worker, in mid-jump too. A long one should be a generator."""
        return self.submit(Job(lambda worker: work(worker.simulation), then, beside=True))

    def run(
        self,
        work: Callable[[], Any],
        then: Callable[[Any], None] | None = None,
        *,
        stoppable: bool = False,
        beside: bool = False,
    ) -> int:
        """Run a function, or a generator, that needs no simulation."""
        return self.submit(Job(lambda _: work(), then, beside, stoppable))

    def attempt(self, work: Callable[[], Any], then: Callable[[Any], None], *, stoppable: bool = False) -> int:
        """Like `run`, but a refusal is not announced: `then` gets the InputError in place of the result."""

        def caught() -> Generator[Any, None, Any]:
            try:
                return (yield from as_chunks(work))
            except InputError as error:
                return error.with_traceback(None)

        return self.run(caught, then, stoppable=stoppable)

    def slip_in(self, errand: Callable[[], None]) -> None:
        """Run a brief reading on the worker after its present chunk, ahead of jobs that wait. It is not `busy`."""
        self._worker.jobs.put(errand)

    def stop(self) -> None:
        """Stop every move sent so far, keeping what was learned."""
        self._worker.stop_up_to = self._last_sent

    def close(self) -> None:
        self._worker.finish()

    def _receive(self, frame: Frame) -> None:
        if self._worker.closing:
            return
        self._heard = frame.heard
        self.progress = frame.progress
        for job, _ in frame.finished:
            del self._open[job.ticket]
        if frame.snapshot is not None:
            self.snapshot = frame.snapshot
            self.shown.emit(frame.snapshot)
        self._worker.frame_in_flight = False  # only now that the last has been let go, or three would be in memory
        for job, result in frame.finished:
            if job.then is not None and result is not STOPPED:
                job.then(result)
        self.busy_changed.emit()
