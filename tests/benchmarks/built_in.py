"""The window on what people open: every built-in world, and every page of the whole lecture."""

import statistics

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.commands import Advance
from engine.worlds import built_in_worlds
from tests.benchmarks.driver import drive
from tests.benchmarks.measuring import record
from tests.benchmarks.window import jump, show

JUMP_SECONDS = 0.4
PAGE_SECONDS = 0.15  # for which each page is left on show, far less than a class would give it


def measure(_):
    def script(driver):
        show(driver)
        measure_worlds(driver)
        measure_lecture(driver)

    drive(script)


def measure_worlds(driver):
    stalls = {}
    frame_rates = []
    for name in built_in_worlds():
        driver.open(name)
        driver.send(Advance(steps=2))  # compiles
        driver.settle()
        with driver.watching_stalls(gaps := []):
            frame_rates.append(jump(driver, JUMP_SECONDS)[1])
        stalls[name] = max(gaps)
    worst = max(stalls, key=stalls.get)
    record("longest stall in a jump, on the median world", statistics.median(stalls.values()))
    record("longest stall in a jump, on the worst world", stalls[worst])
    record("the worst world", worst, "")
    record("frames in a jump, on the median world", statistics.median(frame_rates), "fps")


def measure_lecture(driver):
    """The lecture is paged through twice, and the second time is measured, since the first compiles."""
    for _ in range(2):
        driver.open("lesson:lecture")
        last = len(driver.lesson_controller.lesson) - 1
        stalls = []
        while driver.page.number < last:
            with driver.watching_stalls(gaps := []):
                QTest.keyClick(driver.window.focusWidget() or driver.window, Qt.Key.Key_PageDown)
                driver.pause(PAGE_SECONDS)
                driver.wait()
            stalls.append(max(gaps))
    record("longest stall in turning the lecture's median page", statistics.median(stalls))
    record("longest stall in turning its worst page", max(stalls))
