"""Giving memory back. Garbage is collected on the window's thread alone.

Left to itself, Python collects on whichever thread happens to allocate. A worker could then destroy a Qt object while
the window is using its neighbours, and a full collection could stall the window in mid-jump.

Left to itself, glibc learns to put ever larger arrays on each thread's heap, and keeps hundreds of MB once they go.
"""

import ctypes
import gc
import linecache
import platform
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_YOUNG_OBJECTS = 2000
# young collections between two full ones
_ROUNDS_WHEN_IDLE = 100
_ROUNDS_WHEN_BUSY = 2000
_TICKS_PER_TRIM = 30
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8


class GarbageCollector(QTimer):
    """A timer that collects garbage in place of Python's automatic collection."""

    def __init__(self, parent: QObject, is_busy: Callable[[], bool]) -> None:
        super().__init__(parent, interval=100)
        self._is_busy = is_busy
        self._ticks = 0
        self.timeout.connect(self._collect)
        self.start()
        gc.disable()
        _forget_sources()
        if _GLIBC is not None:
            _GLIBC.mallopt(_M_MMAP_THRESHOLD, 8 * 2**20)  # above a snapshot's arrays: fresh pages would slow each frame
            _GLIBC.mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)
            _GLIBC.mallopt(_M_ARENA_MAX, 1)  # so that any thread can fill the holes that the compiler leaves

    def finish(self) -> None:
        """Give collection back to Python."""
        self.stop()
        gc.enable()

    def _collect(self) -> None:
        gc.disable()  # again, since another window may have closed
        young, _, rounds = gc.get_count()
        self._ticks += 1
        max_rounds = _ROUNDS_WHEN_BUSY if self._is_busy() else _ROUNDS_WHEN_IDLE
        if rounds >= max_rounds:
            gc.collect()
        elif young > _YOUNG_OBJECTS:
            gc.collect(1)
        elif _GLIBC is not None and self._ticks >= _TICKS_PER_TRIM and not self._is_busy():
            _GLIBC.malloc_trim(0)
            self._ticks = 0


def _forget_sources() -> None:
    """PySide reads each imported module's source, for its `__feature__` import, and tens of MB stay in `linecache`."""
    if feature := sys.modules.get("shibokensupport.feature"):
        feature._mod_uses_pyside = lambda module: False  # type: ignore[attr-defined]
    linecache.clearcache()
