"""Working the real window as a lecturer would, with an eye on its paints and its stalls."""

import os
import sys
import time
import traceback
from contextlib import contextmanager
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.launch import launch
from tests.app.driver import PATIENCE, Driver


def drive(script, source=None):
    """Start qboard as a user does, and run `script(driver)` inside it."""

    def run(driver):
        try:
            script(driver)
        except Exception:
            driver.failures.append(traceback.format_exc())
        QApplication.exit()

    def prepare(window):
        drivers.append(driver := TimingDriver(window))
        QTimer.singleShot(0, lambda: run(driver))

    os.environ.setdefault("QBOARD_WARM", "0")
    drivers = []
    if launch(source, prepare) or drivers[0].failures:
        sys.exit("\n".join(drivers[0].failures) if drivers else "The window cannot open.")


class TimingDriver(Driver):
    """A driver that notes each paint of a board, and gives up at the first refusal or crash."""

    poll_seconds = 0.001

    def __init__(self, window):
        from app.board.canvas import Canvas
        from app.cat_and_mouse.canvas import CatAndMouseCanvas
        from app.lessons.canvas import PageCanvas

        super().__init__(window)
        self.failures = []
        self._refusals = self.failures
        self.paints = []  # the end of each paint of a board or a lesson's page
        self.first_board = None  # the end of the first that had something to show
        self.session.crashed.connect(self.failures.append)
        self.session.refused.connect(lambda message: self._refusals.append(message))
        for canvas in (Canvas, CatAndMouseCanvas, PageCanvas):
            canvas.paintEvent = self._noting(canvas.paintEvent)

    def _noting(self, paint):
        def paint_and_note(canvas, event):
            paint(canvas, event)
            self.paints.append(time.perf_counter())
            if self.first_board is None and getattr(canvas, "scene", None) is not None:
                self.first_board = self.paints[-1]

        return paint_and_note

    def pause(self, seconds):
        assert not self.failures, "the window did not get there"
        super().pause(seconds)

    def until_shown(self, act):
        """Seconds from an act until the board has been painted with its result."""
        began = time.perf_counter()
        act()
        while self.session.busy:
            assert time.perf_counter() < began + PATIENCE, "the window did not get there"
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()
        return time.perf_counter() - began

    @contextmanager
    def allowing_refusals(self):
        """Yields the list that they go to meanwhile."""
        self._refusals = []
        yield self._refusals
        self._refusals = self.failures

    @contextmanager
    def watching_stalls(self, gaps, busy=None):
        """Add to `gaps` the times for which the window's thread did not answer, and to `busy` its processor time."""

        def beat():
            beats.append((time.perf_counter(), time.thread_time()))

        beats = []
        beat()
        pulse = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        pulse.timeout.connect(beat)
        pulse.start()
        yield
        pulse.stop()
        beat()
        for found, times in zip((gaps, [] if busy is None else busy), zip(*beats, strict=True), strict=True):
            found += [later - earlier for earlier, later in pairwise(times)]
