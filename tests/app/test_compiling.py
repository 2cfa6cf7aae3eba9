"""The board does not wait for the compiler, and idle time compiles what the built-in lessons need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QObject

from app.compiling import child, warmer
from app.compiling.feature import Compiling
from app.compiling.warmer import Warmer
from app.control.session import Session
from engine.commands import Advance
from engine.lessons import warming
from engine.native import cache, compiler
from engine.resources import built_in_lessons
from engine.simulation import Simulation
from tests.app.driver import PATIENCE

PROJECT = Path(__file__).parents[2]
LESSON = "one-step"
FIRST_LAUNCH = """
import sys
from engine.native import cache
from tests.benchmarks.driver import drive

def script(driver):
    driver.until(lambda: driver.first_board)
    driver.until(lambda: any(name.startswith("loop.") for name in list(cache.names_in_use)))
    print(loaded_by_frame[0], driver.snapshot.steps)

from engine.simulation import Simulation
loaded_by_frame = []
snapshot = Simulation.snapshot
Simulation.snapshot = lambda self: (snapshot(self), loaded_by_frame.append("numba" in sys.modules))[0]
drive(script)
"""


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """It has the code that this process has used, which spares compiling it again, and no receipts."""
    warming.warm(LESSON)
    shared = cache.cache_folder()
    monkeypatch.setenv("QBOARD_CACHE", str(tmp_path / "cache"))
    cache.cache_folder().mkdir(parents=True)
    monkeypatch.setattr(cache, "names_in_use", {name for name in cache.names_in_use if (shared / name).exists()})
    for name in cache.names_in_use:
        shutil.copy(shared / name, cache.cache_folder())
    return cache.cache_folder()


@pytest.fixture
def start_warmer(qtbot, monkeypatch, own_cache):
    """Each warmer stands for a window of its own, in a qboard that has one lesson."""
    monkeypatch.setattr(warming, "built_in_lessons", lambda: [LESSON])
    monkeypatch.setattr(warmer, "_IDLE_MS", 10)
    monkeypatch.setattr(warmer, "_RETRY_MS", 50)
    windows = []

    def start():
        windows.append(QObject())
        return Warmer(windows[-1])

    yield start
    for window in windows:
        window.findChild(Warmer).stop()
        window.findChild(Session).close()


def test_the_board_comes_before_the_compiler_and_the_loop_follows_unasked():
    printed = subprocess.check_output([sys.executable, "-c", FIRST_LAUNCH], cwd=PROJECT, text=True, timeout=120)
    assert printed.split() == ["False", "0"]


def test_loading_the_loop_leaves_the_run_as_it_is():
    simulation = Simulation.of("cliff")
    for steps in (0, 1, 500):
        simulation.do(Advance(steps=steps))
        before = simulation.process.run_array.tobytes()
        simulation.process.load_loop()
        assert simulation.process.run_array.tobytes() == before


def test_a_lesson_is_warm_while_its_code_is_there_and_the_computer_is_the_same(own_cache, monkeypatch):
    assert warming.cold_lessons() == list(built_in_lessons())
    warming.warm(LESSON)
    assert set(built_in_lessons()) - set(warming.cold_lessons()) == {LESSON}
    with monkeypatch.context() as patch:
        patch.setattr(compiler, "machine", lambda: "another processor")
        assert LESSON in warming.cold_lessons()
    next(own_cache.glob("loop.*")).unlink()
    assert LESSON in warming.cold_lessons()


def test_nothing_is_warmed_where_it_could_not_be_kept(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("QBOARD_CACHE", str(tmp_path / "file"))
    assert warming.cold_lessons() == []


def test_of_two_windows_one_warms_and_the_other_finds_it_done(start_warmer, qtbot):
    first = start_warmer()
    qtbot.waitUntil(lambda: bool(first.processes), timeout=PATIENCE * 1000)
    second = start_warmer()
    qtbot.waitUntil(lambda: first.is_done and second.is_done, timeout=PATIENCE * 1000)
    assert warming.cold_lessons() == []
    assert not second.findChildren(warmer.QProcess)


def test_stopping_ends_the_process_and_frees_the_lock(start_warmer, qtbot, own_cache):
    running = start_warmer()
    qtbot.waitUntil(lambda: bool(running.processes), timeout=PATIENCE * 1000)
    (process,) = running.processes
    running.stop()
    assert process.state() == warmer.QProcess.ProcessState.NotRunning
    assert not (own_cache / "warming.lock").exists()
    assert warming.cold_lessons() == [LESSON]


def test_the_bundles_process_has_a_low_priority_and_ends_when_the_window_has_gone(tmp_path):
    command = [sys.executable, PROJECT / ".ci/bundle/start.py", child.BUNDLE_OPTION, *built_in_lessons()]
    environment = os.environ | {"QBOARD_CACHE": str(tmp_path), "PYTHONPATH": str(PROJECT)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout.read(1)
        if sys.platform != "win32":
            assert os.getpriority(os.PRIO_PROCESS, process.pid) >= 19
        process.stdout.close()
        assert process.wait(PATIENCE) == 1
    assert not list(tmp_path.rglob("*.receipt"))


def test_only_old_drafts_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("QBOARD_CACHE", str(tmp_path))
    for name in ("loop.1", "loop.2.tmp", "loop.3.tmp"):
        cache.write(name, b"machine code")
    for name in ("loop.1", "loop.2.tmp"):
        os.utime(cache.cache_folder() / name, (0, 0))
    cache.remove_abandoned_drafts()
    assert sorted(path.name for path in cache.cache_folder().iterdir()) == ["loop.1", "loop.3.tmp"]


def test_warming_can_be_turned_off_and_ends_with_the_window(lecturer, monkeypatch):
    assert Compiling(lecturer.context).warmer is None
    monkeypatch.delenv("QBOARD_WARM")
    started = Compiling(lecturer.context).warmer
    lecturer.window.close()
    assert started.is_done
