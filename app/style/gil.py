"""The window's thread goes first for the GIL.

Two threads that both run Python hand the GIL to and fro, and each then takes several times as long. So the window
claims it for each frame, and other threads give way between two pieces of their work.
"""

import functools
import threading
import time

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt

_LONGEST_CLAIM_SECONDS = 0.04  # so that a window that never gets back to its events holds nobody up
_AFTER_PAINTING = Qt.EventPriority.LowEventPriority.value - 1  # Qt posts its requests to paint at the low priority

_ended = threading.Event()
_ended.set()
_deadline = 0.0


class _Watcher(QObject):
    """Begins a claim when a window is to be painted, and ends it once all posted events have been dealt with."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            claim()
        return False

    def customEvent(self, event: QEvent) -> None:
        _ended.set()


@functools.cache
def _watcher() -> _Watcher:
    return _Watcher()


def claim() -> None:
    """On the window's thread: go first until what has changed is painted."""
    global _deadline
    if _ended.is_set():
        _deadline = time.perf_counter() + _LONGEST_CLAIM_SECONDS
        _ended.clear()
        QCoreApplication.postEvent(_watcher(), QEvent(QEvent.Type.User), _AFTER_PAINTING)


def claim_for_painting(window: QObject) -> None:
    """Go first whenever this window is painted."""
    window.installEventFilter(_watcher())


def give_way() -> None:
    """On any other thread: wait for the window's claim to end, if it has one."""
    if threading.current_thread() is not threading.main_thread():
        _ended.wait(max(0.0, _deadline - time.perf_counter()))
