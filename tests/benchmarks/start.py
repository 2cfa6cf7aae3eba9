"""Starting the window, and the first use of something new, with a cache of compiled code that begins empty."""

import json
import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from engine.commands import Advance, Configure
from tests.benchmarks.measuring import record

NEW = "another algorithm", "another world"


def measure(_):
    os.environ["QBOARD_CACHE"] = str(Path("cache").absolute())
    cold, first, *warm = [launch(*uses) for uses in ((), NEW, NEW, NEW, ())]
    for feature in ("first paint", "the board drawn", "ready to step"):
        record(f"{feature}, at the very first launch", cold[feature])
        record(feature, statistics.median(times[feature] for times in (first, *warm)))
    for use in NEW:
        record(f"{use}, the first time", first[use])
        record(f"{use}, in a later launch", statistics.median(times[use] for times in warm[:2]))
    record("longest stall while compiling", first["stall"])


def launch(*uses):
    """Each launch has a home of its own, so that none is offered another's work."""
    command = [sys.executable, "-m", __name__, str(time.time()), *uses]
    environment = os.environ | {"QBOARD_HOME": str(Path(f"home-{time.time_ns()}").absolute())}
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, env=environment).stdout)


def use_the_window(launched, uses, driver):
    driver.until(lambda: driver.window.windowHandle().isExposed() and driver.paints)
    times = {"first paint": time.time() - (time.perf_counter() - driver.paints[0]) - launched}
    driver.until(lambda: driver.first_board)
    times["the board drawn"] = time.time() - (time.perf_counter() - driver.first_board) - launched
    driver.until_shown(driver.action("step").trigger)
    times["ready to step"] = time.time() - launched
    sarsa = partial(driver.playback.send, Configure({"algorithm": "sarsa"}), Advance(steps=1))
    acts = dict(zip(NEW, (sarsa, partial(driver.window.open, "four-by-three")), strict=True))
    with driver.watching_stalls(gaps := []):
        times |= {use: driver.until_shown(acts[use]) for use in uses}
    print(json.dumps(times | {"stall": max(gaps)}))


if __name__ == "__main__":
    from tests.benchmarks.driver import drive

    drive(partial(use_the_window, float(sys.argv[1]), sys.argv[2:]))
