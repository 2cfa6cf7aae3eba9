"""Where numba has no build, everything runs as plain Python. Each test hides it from a process of its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

from app.cli import qboard
from engine.commands import Advance
from engine.native import NOT_COMPILED_NOTE
from engine.simulation import Simulation

PROJECT = Path(__file__).parents[2]
COMMANDS = [
    ["train", "cliff", "--episodes", "5", "--json"],
    ["train", "bandit", "--steps", "200", "--json"],
    ["train", "cat-and-mouse", "--episodes", "20", "--json"],
    ["train", "mountain-car", "--steps", "100", "--json"],
    ["solve", "four-by-three", "--json"],
    ["compare", "lecture-2", "--seeds", "2", "--episodes", "5", "--json"],
]
HEAVY_LESSON = """
title = "Heavy"
world = "cliff"

[[step]]
caption = "At once."

[[step]]
caption = "Minutes later."
steps = 5_000_000
"""


def without_numba(function, *arguments):
    """Call a function of this file where numba cannot be imported. Returns its result, and the standard error."""
    program = (
        "import json, sys; sys.modules['numba'] = None; "
        f"from tests.app.test_without_numba import {function.__name__} as function; "
        "print(json.dumps(function(*sys.argv[1:])))"
    )
    command = [sys.executable, "-c", program, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(PROJECT)}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def results():
    return [json.loads(CliRunner().invoke(qboard, command, catch_exceptions=False).stdout) for command in COMMANDS]


def skill():
    simulation = Simulation.of("lecture-2")
    simulation.measure_skill()
    points = simulation.apply(Advance(episodes=30)).history.skill
    return {str(point.episodes): [point.step, *point.evaluation] for point in points}


def longest_chunk():
    """In processor time. The tenth episode on the cliff is followed by thousands of steps that measure skill."""
    simulation = Simulation.of("cliff")
    simulation.measure_skill()
    longest = 0.0
    before = time.thread_time()
    for _ in simulation.work(Advance(episodes=10)):
        longest = max(longest, time.thread_time() - before)
        before = time.thread_time()
    assert simulation.snapshot().history.skill
    return max(longest, time.thread_time() - before)


def remarks():
    from app import cli

    quick = CliRunner().invoke(qboard, ["train", "lecture-2", "--episodes", "1"])
    cli._SLOW_SECONDS = 0.01
    slow = CliRunner().invoke(qboard, ["train", "cliff", "--steps", "5000"])
    return [quick.stderr, slow.stderr]


def too_large_to_solve():
    return CliRunner().invoke(qboard, ["solve", "cat-8x8"]).stderr


def neural_network():
    return CliRunner().invoke(qboard, ["train", "cliff", "--algorithm", "dqn"]).stderr


def use_the_engine():
    return {
        "refusal": too_large_to_solve(),
        "network": neural_network(),
        "results": results(),
        "skill": skill(),
        "longest chunk": longest_chunk(),
        "remarks": remarks(),
    }


def test_the_engine_and_the_commands_give_the_same_numbers_in_short_chunks():
    plain, errors = without_numba(use_the_engine)
    assert errors == ""
    assert plain["results"] == results()
    assert plain["skill"] == {episodes: skill()[episodes] for episodes in ("10", "30")}
    assert "exact values are worked out for up to 100,000" in plain["refusal"]
    assert "A neural network needs numba" in plain["network"]
    assert plain["longest chunk"] < 0.1
    assert plain["remarks"] == ["", NOT_COMPILED_NOTE + "\n"]


def use_the_window(lesson):
    from app.compiling.feature import Compiling
    from tests.benchmarks.driver import drive

    seen = {}

    def script(driver):
        driver.wait()
        seen["first message"] = driver.message
        driver.context.banner.hide()
        seen["warms"] = Compiling(driver.context).warmer is not None  # as at the next launch
        driver.pause(0.01)
        seen["next message"] = driver.message

        driver.playback.send(Advance(steps=10**9))
        driver.until(lambda: driver.snapshot.steps > 100)
        began = time.process_time()
        driver.playback.stop()
        driver.wait()
        seen["seconds to stop"] = time.process_time() - began

        driver.window.open("lesson:dqn")
        driver.until(lambda: driver.failures)
        driver.failures.clear()
        seen["declines the network's lesson"] = ["needs numba" in driver.message, driver.screen_name != "lesson"]

        driver.open(lesson)
        seen["caption"] = driver.page.caption
        driver.lesson_controller.turn(1)
        driver.pause(0.05)
        seen["waits for the heavy page"] = driver.lesson_controller.waiting
        driver.lesson_controller.begin(driver.lesson_controller.lesson, 1)
        seen["can leave it, with no page on show"] = driver.lesson_controller.can_turn(-1)
        driver.lesson_controller.leave()
        driver.settle()

    os.environ["QBOARD_WARM"] = "1"
    drive(script)
    return seen


def test_the_window_says_so_once_and_stays_live(tmp_path):
    (tmp_path / "heavy.toml").write_text(HEAVY_LESSON, encoding="utf-8")
    seen, _ = without_numba(use_the_window, tmp_path / "heavy.toml")
    assert seen.pop("seconds to stop") < 0.5
    assert seen == {
        "first message": NOT_COMPILED_NOTE,
        "warms": False,
        "next message": "",
        "declines the network's lesson": [True, True],
        "caption": "At once.",
        "waits for the heavy page": True,
        "can leave it, with no page on show": True,
    }
