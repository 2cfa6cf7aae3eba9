"""A first launch that is left idle until the built-in lessons are warm, and then the first use of each."""

import os
import shutil
import statistics
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from engine.native import cache
from engine.resources import built_in_lessons
from tests.benchmarks.driver import drive
from tests.benchmarks.measuring import record

PATIENCE = 900  # seconds


def measure(_):
    usual_cache = cache.cache_folder()
    os.environ["QBOARD_CACHE"] = str(Path("cache").absolute())
    os.environ["QBOARD_WARM"] = "1"
    launched = time.perf_counter()

    def script(driver):
        from app.compiling.warmer import Warmer

        warmer = driver.window.findChild(Warmer)
        while not warmer.is_done:
            assert time.perf_counter() < launched + PATIENCE, "the warming did not end"
            driver.pause(0.1)
        record("from launch until all is warm", time.perf_counter() - launched)
        measure_lessons(driver)

    drive(script)
    shutil.copytree(cache.cache_folder(), usual_cache, dirs_exist_ok=True)  # so that no other section compiles it again


def measure_lessons(driver):
    kept = set(cache.cache_folder().iterdir())
    controller = driver.lesson_controller
    waits = {}
    for name in built_in_lessons():
        began = time.perf_counter()
        driver.window.open(f"lesson:{name}")
        driver.wait()
        QApplication.processEvents()
        waits[name] = time.perf_counter() - began
        for number in range(1, len(controller.lesson)):
            controller.go_to(number)
            driver.wait()
    worst = max(waits, key=waits.get)
    record("first page, of the median lesson", statistics.median(waits.values()))
    record("first page, of the worst lesson", waits[worst])
    record("the worst lesson", worst, "")
    record("compiled in paging through them", len(set(cache.cache_folder().iterdir()) - kept), "")
