"""The window on what people open: every built-in world, and every page of every built-in lesson."""

import gc
import os
import statistics
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.control.view_state import GLIDE_MS
from engine.commands import Advance
from engine.resources import built_in_lessons
from engine.worlds import built_in_worlds
from tests.benchmarks.driver import drive
from tests.benchmarks.measuring import Figure, record
from tests.benchmarks.window import jump, press, show

JUMP_SECONDS = 0.4
ANIMATION_FRAMES = 4  # that are watched of each page that moves


def measure_worlds(scaling):
    def script(driver):
        show(driver)
        figures = {name: measure_world(driver, name) for name in chosen(built_in_worlds())}
        record("for each world", "stall, its processor time, frames, Back, frames in a move", "")
        for name, found in figures.items():
            record(name, ", ".join(map(str, found.values())), "")
        record_worst(figures, "world")

    drive_at(scaling, script)


def measure_world(driver, name):
    driver.open(name)
    driver.send(Advance(steps=2))  # compiles
    driver.settle()
    with driver.allowing_refusals() as diverged, driver.watching_stalls(gaps := [], busy := []):
        frame_rate = jump(driver, JUMP_SECONDS)[1]
    figures = {"longest stall in a jump": Figure(max(gaps), "s"), "the same in processor time": Figure(max(busy), "s")}
    if not diverged:  # or the jump was soon over
        figures["frames in a jump"] = Figure(frame_rate, "fps")
    figures["first Back after it"] = Figure(press(driver, Qt.Key.Key_Backspace), "s")
    if diverged:
        driver.do("reset")
    driver.settle()
    press(driver, Qt.Key.Key_Space)
    first = len(driver.paints) - 1
    driver.pause(GLIDE_MS / 1000)
    return figures | {"frames in an animated move": Figure(frame_rate_of(driver.paints[first:]), "fps")}


def measure_lessons(scaling):
    def script(driver):
        show(driver)
        figures = {}
        for name in chosen(built_in_lessons()):
            figures |= measure_lesson(driver, name)
        record("pages", len(figures), "")
        record_worst(figures, "page")

    drive_at(scaling, script)


def measure_lesson(driver, name):
    """The pages are played beforehand, as the window does while the class looks at the page before."""
    from engine.lessons.player import read_lesson

    lesson = read_lesson(name)
    controller = driver.lesson_controller
    figures = {}
    pages = lesson.pages
    gc.collect(1)  # as the window would have done bit by bit, had they been played on its worker
    for number in range(len(pages)):
        first = len(driver.paints)
        with driver.watching_stalls(gaps := [], busy := []):
            if number == 0:
                controller.begin(lesson)
            while controller.number < number or (number == 0 and controller.waiting):
                QTest.keyClick(driver.window.focusWidget() or driver.window, Qt.Key.Key_PageDown)
            driver.until(lambda first=first: len(driver.paints) > first)
            canvas = driver.screen.canvas
            driver.until(lambda c=canvas, n=first: c.progress == 1 or len(driver.paints) > n + ANIMATION_FRAMES)
        page = figures[f"{name}, page {number + 1}"] = {
            "longest stall in turning a page": Figure(max(gaps), "s"),
            "the same in processor time": Figure(max(busy), "s"),
        }
        if len(driver.paints) > first + ANIMATION_FRAMES:
            page["frames in a page's animation"] = Figure(frame_rate_of(driver.paints[first:]), "fps")
    return figures


def drive_at(scaling, script):
    os.environ["QT_SCALE_FACTOR"] = str(scaling)
    drive(script)


def chosen(names):
    """Those that `--only` names, or all."""
    only = os.environ.get("QBOARD_BENCHMARK_ONLY", "").split()
    return [name for name in names if name in only or not only]


def frame_rate_of(paints):
    """From the median time between two frames."""
    if len(paints) < 2:
        return 0
    return 1 / statistics.median(later - earlier for earlier, later in pairwise(paints))


def record_worst(figures, noun):
    """For each measure of {name: {measure: Figure}}, the median, the worst, and where that was."""
    for measure in dict.fromkeys(measure for found in figures.values() for measure in found):
        by_name = {name: found[measure] for name, found in figures.items() if measure in found}
        unit = next(iter(by_name.values())).unit
        worst = (min if unit == "fps" else max)(by_name, key=by_name.get)
        record(f"{measure}, on the median {noun}", statistics.median(value for value, _ in by_name.values()), unit)
        record(f"{measure}, on the worst {noun}", *by_name[worst])
        record(f"{measure}: the worst {noun}", worst, "")
