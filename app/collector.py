"""Garbage is collected on the window's thread alone.

Left to itself, Python collects on whichever thread happens to allocate. A worker could then destroy a Qt object while
the window is using its neighbours, and a full collection could stall the window in mid-jump.
"""

import ctypes
import gc
import platform
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_YOUNG_OBJECTS = 2000
_ROUNDS_WHEN_IDLE, _ROUNDS_AT_MOST = 100, 2000  # young collections between two full ones
_M_MMAP_THRESHOLD = -3
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def spare_the_heap() -> None:
    """Once glibc has freed a large array it puts the next on a thread's heap, which then keeps hundreds of MB."""
    if _GLIBC is not None:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2**20)


class Collector(QTimer):
    def __init__(self, parent: QObject, is_busy: Callable[[], bool]) -> None:
        super().__init__(parent, interval=100)
        self._is_busy = is_busy
        self.timeout.connect(self._collect)
        self.start()

    def finish(self) -> None:
        self.stop()
        gc.enable()

    def _collect(self) -> None:
        gc.disable()
        young, _, rounds = gc.get_count()
        if rounds >= (_ROUNDS_AT_MOST if self._is_busy() else _ROUNDS_WHEN_IDLE):
            gc.collect()
        elif young > _YOUNG_OBJECTS:
            gc.collect(1)
