"""Unsaved work comes back, and nothing else is kept."""

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from app.files import autosave
from engine.commands import Advance
from engine.files import kept_runs
from engine.files.kept_runs import KeptRuns
from engine.files.runs import load_run, save_run
from engine.files.save import capture_run
from engine.simulation import Simulation

JUMPING = """
from PySide6.QtWidgets import QApplication
application = QApplication([])
from app.files import autosave
autosave.EVERY_MS, autosave.REST = 10, 0
from app.main_window import MainWindow
window = MainWindow()
window.open("cliff")
window.context.playback.jump_length = 10**9
window.context.opener.opened.connect(window.context.playback.jump)
application.exec()
"""


@pytest.fixture
def kept(home):
    return KeptRuns(home / "kept")


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(autosave, "EVERY_MS", 10)
    monkeypatch.setattr(autosave, "REST", 0)


def steps_on(kept):
    return [run.steps for run in kept.runs()]


def menu(lecturer):
    return lecturer.menu_items("kept")


def cliff(steps):
    simulation = Simulation.of("cliff")
    simulation.do(Advance(steps=steps))
    return simulation


def test_a_killed_jump_comes_back(launch, kept, qtbot):
    child = subprocess.Popen([sys.executable, "-c", JUMPING], cwd=Path(__file__).parents[2])
    seen = set()
    try:
        qtbot.waitUntil(lambda: seen.update(steps_on(kept)) or len(seen) >= 3, timeout=120_000)
    finally:
        child.kill()
        child.wait()
    lecturer = launch()
    assert "An unsaved run was kept: Cliff walking" in lecturer.message
    lecturer.accept_offer()
    lecturer.wait(lambda: lecturer.snapshot.steps >= max(seen))
    np.testing.assert_array_equal(lecturer.snapshot.q, cliff(lecturer.snapshot.steps).snapshot().q)


def test_both_runs_are_kept_at_quit_and_offered_once(launch, kept):
    first = launch()
    first.open("cat-and-mouse")
    first.step(2)
    first.open("cliff")
    first.step(3)
    first.window.close()
    first.window.close()
    assert steps_on(kept) == [3, 2]
    second = launch()
    assert "Cliff walking · steps: 3" in second.message
    second.window.close()
    third = launch()
    assert third.message == ""
    menu(third)[1].trigger()
    third.wait(lambda: third.snapshot.steps == 2)
    assert third.window.isWindowModified()
    assert [action.isEnabled() for action in menu(third)] == [True, False]
    third.step(2)
    third.window.close()
    assert steps_on(kept) == [4, 3]


def test_a_replaced_run_is_kept_even_after_a_reset(lecturer, kept):
    lecturer.step(4)
    lecturer.do("reset")
    lecturer.open("cliff")
    lecturer.until(lambda: steps_on(kept) == [4])
    assert lecturer.message == ""
    assert load_run(kept.runs()[0].path).timeline.left.end == 4


def test_what_can_be_had_again_is_not_kept(lecturer, kept, tmp_path):
    lecturer.configure(alpha=0.3)
    save_run(cliff(5), tmp_path / "five.qboard")
    lecturer.open(tmp_path / "five.qboard")
    lecturer.do("back", 2)
    lecturer.open("lesson:lecture-1")
    lecturer.do("page_down", 9)
    lecturer.do("page_up", 2)
    lecturer.do("try_page")
    assert lecturer.snapshot.steps
    assert not lecturer.window.isWindowModified()
    lecturer.window.close()
    assert kept.runs() == []


def test_free_play_after_a_lesson_is_kept(lecturer, kept):
    lecturer.open("lesson:lecture-1")
    lecturer.do("page_down", 3)
    lecturer.do("leave_lesson")
    lecturer.do("jump")
    lecturer.window.close()
    assert steps_on(kept) == [lecturer.snapshot.steps]


def test_one_copy_follows_a_run_until_it_is_saved(eager, launch, kept, tmp_path):
    lecturer = launch()
    for steps in (1, 2):
        lecturer.step()
        lecturer.until(lambda steps=steps: steps_on(kept) == [steps])
    kept.runs()[0].path.unlink()  # as another window may, to make room
    lecturer.until(lambda: steps_on(kept) == [2])
    files = lecturer.files
    files.saver.save_to(files.open_runs.current, tmp_path / "two.qboard")
    lecturer.until(lambda: lecturer.message)
    lecturer.window.close()
    assert kept.runs() == []


def test_a_home_that_cannot_be_written_is_reported_once(eager, launch, kept):
    kept.folder.parent.mkdir(exist_ok=True)
    kept.folder.write_text("in the way")
    lecturer = launch()
    lecturer.step()
    lecturer.until(lambda: "cannot be kept" in lecturer.message)
    lecturer.close_message()
    lecturer.open("cliff")
    lecturer.step(2)
    lecturer.pause(0.1)
    assert (lecturer.message, lecturer.snapshot.steps) == ("", 2)
    kept.folder.unlink()
    lecturer.until(lambda: sorted(steps_on(kept)) == [1, 2])  # the run that was replaced meanwhile too


def test_a_full_disk_leaves_the_last_copy_whole(eager, launch, kept, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    lecturer = launch()
    lecturer.step()
    lecturer.until(lambda: steps_on(kept) == [1])
    monkeypatch.setattr(os, "fsync", full)
    lecturer.step()
    lecturer.until(lambda: "No space left" in lecturer.message)
    lecturer.window.close()
    assert [load_run(path).process.steps for path in kept.folder.iterdir()] == [1]


def test_two_windows_keep_the_store_within_its_count(kept, monkeypatch):
    monkeypatch.setattr(kept_runs, "MAX_RUNS", 5)
    run = capture_run(cliff(3))
    with ThreadPoolExecutor(2) as windows:
        list(windows.map(lambda _: KeptRuns(kept.folder).put(run, 'a/b: "<c>"'), range(20)))
    assert [load_run(each.path).process.steps for each in kept.runs()] == [3] * 5
    assert kept.runs()[0].name == "a_b_ __c__"


def test_the_size_limit_spares_the_newest_and_others_files(kept, monkeypatch):
    monkeypatch.setattr(kept_runs, "MAX_BYTES", 1)
    kept.folder.mkdir(parents=True)
    new = ".new.qboard-0123abcd.tmp"
    for name in ("mine.qboard", ".old.qboard-0123abcd.tmp", new):
        (kept.folder / name).touch()
    os.utime(kept.folder / ".old.qboard-0123abcd.tmp", (0, 0))
    for steps in (1, 2, 3):
        kept.put(capture_run(cliff(steps)), "run")
    assert steps_on(kept) == [3, 2]
    assert {path.name for path in kept.folder.iterdir() if not kept.find(path)} == {"mine.qboard", new}
