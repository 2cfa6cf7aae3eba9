"""Garbage is collected on the window's thread alone.

Left to itself, Python collects on whichever thread happens to allocate. A worker could then destroy a Qt object while
the window is using its neighbours, and a full collection could stall the window in mid-jump.
"""

import gc
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_YOUNG_OBJECTS = 2000
_ROUNDS_WHEN_IDLE, _ROUNDS_AT_MOST = 100, 2000  # young collections between two full ones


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
