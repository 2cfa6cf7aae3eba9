"""Starting and ending the processes that compile what the built-in lessons need."""

import os
import sys

from PySide6.QtCore import QLockFile, QObject, QProcess, QProcessEnvironment, QThread, QTimer

from app.compiling import child
from app.control.session import Session
from engine.native import cache
from engine.resources import IS_BUNDLE, PACKAGES

_IDLE_MS = 2000
_RETRY_MS = 30_000  # while another window is warming
_STALE_MS = 600_000  # a lock is also stale once its process has gone, but another computer cannot see that


class Warmer(QObject):
    """Waits until the window is idle, and then warms the lessons that are cold. One window does so at a time."""

    def __init__(self, window: QObject) -> None:
        super().__init__(window)
        self.processes: list[QProcess] = []  # that are running
        self.is_done = False  # for this launch, whether all went well or not
        self._window = window
        self._session = Session(self)
        self._lock: QLockFile | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._look)
        self._timer.start(_IDLE_MS)

    def stop(self) -> None:
        """End the processes, and wait for them. The lessons that they have finished stay warm."""
        self.is_done = True
        self._timer.stop()
        for process in list(self.processes):
            process.kill()
            process.waitForFinished()

    def _look(self) -> None:
        if any(session.busy for session in self._window.findChildren(Session)):
            self._timer.start(_IDLE_MS)
        else:
            self._session.run(_cold_lessons, self._start)

    def _start(self, lessons: list[str]) -> None:
        if self.is_done or not lessons:
            self.is_done = True
            return
        self._lock = QLockFile(os.fspath(cache.cache_folder() / "warming.lock"))
        self._lock.setStaleLockTime(_STALE_MS)
        if not self._lock.tryLock(0):
            self._timer.start(_RETRY_MS)
            return
        # Two at most, since each takes a few hundred MB. They work from both ends, and so finish together.
        orders = (lessons, lessons[::-1])[: min(QThread.idealThreadCount(), len(lessons))]
        self.processes = [self._process_for(order) for order in orders]
        for process in list(self.processes):
            process.start()

    def _process_for(self, lessons: list[str]) -> QProcess:
        process = QProcess(self)
        process.setProgram(sys.executable)
        if IS_BUNDLE:
            process.setArguments([child.BUNDLE_OPTION, *lessons])
        else:
            process.setArguments(["-m", child.__name__, *lessons])
            process.setWorkingDirectory(os.fspath(PACKAGES))  # `-m` imports from there, and so never a user's file
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("QBOARD_CACHE", os.fspath(cache.cache_folder().parent.absolute()))
        process.setProcessEnvironment(environment)
        process.setStandardErrorFile(QProcess.nullDevice())  # a lesson that fails says why when it is opened
        process.stateChanged.connect(self._forget_ended)
        return process

    def _forget_ended(self, state: QProcess.ProcessState) -> None:
        if state == QProcess.ProcessState.NotRunning:
            self.processes = [process for process in self.processes if process is not self.sender()]
        if not self.processes and self._lock is not None:
            self._lock.unlock()
            self.is_done = True


def _cold_lessons() -> list[str]:
    """On the worker, since it imports the compiler."""
    from engine.lessons.warming import cold_lessons

    return cold_lessons()
