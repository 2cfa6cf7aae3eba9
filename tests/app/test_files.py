"""The File menu, as a lecturer uses it."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from app.files.recent import MAX_RECENT, recent_files
from app.screens.screen import ScreenWidget
from engine.commands import Advance
from engine.files import manifest
from engine.files.runs import load_run, save_run
from engine.simulation import Simulation
from engine.worlds import built_in_worlds


def pick(lecturer, path):
    lecturer.pick(path)
    lecturer.wait()


def save_as(lecturer, path):
    lecturer.do("save_as")
    pick(lecturer, path)
    lecturer.until(lambda: lecturer.message)


def listed(lecturer, menu):
    return lecturer.menu_items(menu)


@pytest.fixture
def saved(tmp_path):
    simulation = Simulation.of("cliff")
    simulation.do(Advance(steps=7))
    save_run(simulation, tmp_path / "seven.qboard")
    return tmp_path / "seven.qboard"


def test_save_open_and_the_title(lecturer, tmp_path):
    window = lecturer.window
    path = tmp_path / "a[1].qboard"
    lecturer.open("cliff")
    assert (window.windowTitle(), window.isWindowModified()) == ("Cliff walking[*] — qboard", False)
    lecturer.step(3)
    assert window.isWindowModified()
    save_as(lecturer, path)
    assert lecturer.message == "Saved a[1].qboard at step 3."
    assert (window.windowTitle(), window.isWindowModified()) == ("a[1].qboard[*] — qboard", False)
    lecturer.do("back")
    assert not window.isWindowModified()  # the file holds that step too
    lecturer.step(3)
    q = lecturer.snapshot.q
    lecturer.do("save")
    lecturer.until(lambda: "at step 5" in lecturer.message)
    lecturer.open("lecture-1")
    lecturer.do("open")
    pick(lecturer, path)
    assert (lecturer.count("step_count"), window.isWindowModified()) == (5, False)
    np.testing.assert_array_equal(lecturer.snapshot.q, q)


def test_an_added_suffix_never_replaces_a_file_unasked(lecturer, saved):
    save_as(lecturer, saved.with_suffix(""))
    assert "seven.qboard exists already" in lecturer.message
    assert load_run(saved).process.steps == 7
    lecturer.accept_offer()
    lecturer.until(lambda: "Saved" in lecturer.message)
    assert load_run(saved).process.steps == 0


def test_a_name_with_a_point_in_it_gets_the_suffix(lecturer, tmp_path):
    save_as(lecturer, tmp_path / "alpha 0.5")
    assert (tmp_path / "alpha 0.5.qboard").exists()


@pytest.mark.parametrize("presses", [1, 2])
def test_saving_in_mid_jump_leaves_it_running(lecturer, saved, presses):
    lecturer.open(saved)
    lecturer.playback.jump_length = 10**9
    for _ in range(presses):
        lecturer.trigger("jump")
    lecturer.until(lambda: lecturer.snapshot.steps > 1000)
    lecturer.trigger("save")
    lecturer.until(lambda: "Saved" in lecturer.message)
    assert lecturer.playback.running
    lecturer.do("stop")
    run = load_run(saved)
    again = Simulation.of("cliff").apply(Advance(steps=run.process.steps))
    assert run.process.steps > 1000
    np.testing.assert_array_equal(run.snapshot().q, again.q)


def test_a_save_that_the_worker_never_reached_is_finished_at_close(lecturer, saved):
    lecturer.open(saved)
    lecturer.step()
    begun = threading.Event()

    def endless(_):
        while True:
            yield begun.set()

    lecturer.session.ask(endless)
    lecturer.until(begun.is_set)
    lecturer.trigger("save")
    lecturer.window.close()
    assert load_run(saved).process.steps == 8
    assert lecturer.files.open_runs.store.runs() == []


def test_a_failed_save_says_why_and_leaves_the_run_unsaved(lecturer, saved):
    lecturer.open(saved)
    lecturer.step()
    saved.unlink()
    saved.mkdir()
    lecturer.do("save")
    lecturer.until(lambda: lecturer.message)
    assert "not saved" in lecturer.message
    assert "seven.qboard: This is a folder" in lecturer.message
    assert lecturer.window.isWindowModified()


def test_a_history_that_is_left_out_is_reported(lecturer, saved, monkeypatch):
    lecturer.open(saved)
    lecturer.configure(alpha=0.25)
    monkeypatch.setattr(manifest, "MAX_EDITS", 0)
    lecturer.do("save")
    lecturer.until(lambda: lecturer.message)
    assert "was left out" in lecturer.message


def test_a_screen_may_save_for_itself(lecturer):
    class Own(ScreenWidget):
        def save(self):
            self.setWindowModified(False)

    lecturer.context.screens.add("own", "Own", Own)
    screen = lecturer.go_to("own")
    screen.setWindowTitle("maze.toml[*]")
    screen.setWindowModified(True)
    assert (lecturer.window.windowTitle(), lecturer.window.isWindowModified()) == ("maze.toml[*] — qboard", True)
    assert not lecturer.is_enabled("save")
    screen.saver = screen
    lecturer.context.screens.switched.emit()
    lecturer.do("save")
    assert not lecturer.window.isWindowModified()


def test_recent_files_outlast_the_window(launch, saved, tmp_path):
    first = launch()
    for source in (saved, "cliff", "lesson:lecture-1", tmp_path / "missing.toml"):
        first.open(source)
    first.window.close()
    assert recent_files() == [saved]
    second = launch()
    listed(second, "recent")[0].trigger()
    second.wait(lambda: second.snapshot.steps == 7)
    worlds = list(built_in_worlds().values())[:MAX_RECENT]
    for path in (*worlds, worlds[0]):
        second.files.recent.remember(path)
    assert recent_files() == [worlds[0], *worlds[:0:-1]]
    listed(second, "recent")[-1].trigger()
    assert recent_files() == []


def test_a_dropped_file_is_opened_and_never_moved(lecturer, saved):
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(saved)])
    either = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(9, 9), either, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(lecturer.window, event)
        assert (event.isAccepted(), event.dropAction()) == (True, Qt.DropAction.CopyAction)
    lecturer.wait(lambda: lecturer.snapshot.steps == 7)


def test_a_run_that_was_saved_from_elsewhere_is_not_overwritten_unasked(lecturer, saved):
    lecturer.open(saved)
    theirs = load_run(saved)
    theirs.do(Advance(steps=500))
    save_run(theirs, saved)
    lecturer.step()
    lecturer.do("save")
    lecturer.until(lambda: "Not saved" in lecturer.message)
    assert load_run(saved).process.steps == 507
    lecturer.accept_offer()
    lecturer.until(lambda: "at step 8" in lecturer.message)
    lecturer.step()
    lecturer.do("save", 2)  # its own saves are no news
    lecturer.until(lambda: "at step 9" in lecturer.message)
    assert load_run(saved).process.steps == 9
