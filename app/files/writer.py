"""A thread that writes files, in order. Unlike a session's jobs, none is dropped when the window closes."""

import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Signal

from app.style import gil
from engine.errors import InputError


class Writer(QObject):
    """Runs writes on its thread, and reports their messages and failures by signals."""

    told = Signal(str)
    refused = Signal(str)
    crashed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "writer")

    def submit(self, write: Callable[[], str | None]) -> None:
        """From any thread. `write` may return something to tell the user."""
        self._thread.submit(self._run, write)

    def finish(self) -> None:
        """Wait for all that has been submitted, and end the thread. Another starts if there is more."""
        finishing = self._thread
        self._thread = ThreadPoolExecutor(1, "writer")
        finishing.shutdown()

    def _run(self, write: Callable[[], str | None]) -> None:
        gil.give_way()
        try:
            if message := write():
                self.told.emit(message)
        except InputError as error:
            self.refused.emit(str(error))
        except Exception:
            self.crashed.emit(traceback.format_exc())
