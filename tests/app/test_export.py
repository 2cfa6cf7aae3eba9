import threading

import pytest
from PIL import Image
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from app.board.drawing import Drawing
from app.board.scene import BoardItem
from app.export import formats
from app.export.animation import Animation
from app.export.worksheet.dialog import WorksheetDialog
from engine.homework.replay import Replay


@pytest.fixture
def taught(lecturer):
    """The lecture's first update: Q(s1, east) = 72 + 0.1 · (0.9 · 100 − 72) = 73.8."""
    lecturer.open("lecture-1")
    lecturer.step()
    return lecturer


def choose(lecturer, action, path):
    action.trigger()
    if action.objectName() == "export_worksheet":
        lecturer.window.findChild(WorksheetDialog).save.click()
    lecturer.pick(path)


def export(lecturer, what, path):
    choose(lecturer, lecturer.action(f"export_{what}"), path)
    lecturer.until(lambda: lecturer.message.startswith(f"Wrote {path}."))
    return path.read_bytes()


def copied(lecturer, what):
    QGuiApplication.clipboard().clear()
    lecturer.do(f"copy_{what}")
    lecturer.until(QGuiApplication.clipboard().text)
    return QGuiApplication.clipboard().text()


def test_each_export_is_written_and_announced(taught, tmp_path):
    assert b">73.8<" in export(taught, "board", tmp_path / "board.svg")
    assert export(taught, "bare_board", tmp_path / "board.png").startswith(b"\x89PNG")
    assert b"Return by episode" in export(taught, "curve", tmp_path / "curve.svg")
    assert b"$73.8$" in export(taught, "q", tmp_path / "q.tex")
    assert b"1,1,s1,east,0,s2,72,90,73.8" in export(taught, "log", tmp_path / "log.csv")
    assert export(taught, "worksheet", tmp_path / "sheet.pdf").startswith(b"%PDF")
    assert not taught.is_enabled("export_history")
    taught.view_state.select(BoardItem(0, 1))
    taught.wait()
    assert b"by step" in export(taught, "history", tmp_path / "history.svg")


def test_an_animation_leaves_the_run_where_it_is(taught, tmp_path):
    taught.step(2)
    export(taught, "animation", tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as render_frames:
        assert render_frames.n_frames == 4
    assert taught.count("step_count") == 3


@pytest.fixture
def filming(taught, tmp_path, monkeypatch):
    """Two animations are asked for, and each frame waits until the test lets it through."""

    def render_frames(animation):
        for share in real(animation):
            yield share
            frames.acquire(timeout=20)

    real = Animation.render_frames
    frames = threading.Semaphore(0)
    monkeypatch.setattr(Animation, "render_frames", render_frames)
    taught.step(2)
    for name in ("one.gif", "two.gif"):
        choose(taught, taught.action("export_animation"), tmp_path / name)
    yield frames
    frames.release(100)


def test_animations_tell_their_progress_in_turn(taught, filming, tmp_path):
    taught.until(lambda: "one.gif: frame 2 of 4" in taught.message)
    filming.release(4)
    taught.until(lambda: "two.gif: frame 2 of 4" in taught.message)
    assert (tmp_path / "one.gif").exists()


def test_stop_drops_only_the_animation_that_it_names(taught, filming, tmp_path):
    taught.accept_offer()
    assert "two.gif" in taught.message
    filming.release(100)
    taught.until(lambda: "Wrote" in taught.message)
    assert [path.name for path in tmp_path.glob("*.gif")] == ["two.gif"]


def test_an_animation_neither_holds_up_another_file_nor_covers_its_message(taught, filming, tmp_path):
    export(taught, "q", tmp_path / "q.csv")
    taught.pause(0.25)
    assert "q.csv" in taught.message


def test_closing_finishes_the_animations(taught, filming, tmp_path):
    filming.release(100)
    taught.window.close()
    assert sorted(path.name for path in tmp_path.glob("*.gif")) == ["one.gif", "two.gif"]


def test_an_added_suffix_never_replaces_a_file_unasked(taught, tmp_path):
    (old := tmp_path / "board.pdf").write_text("mine")
    choose(taught, taught.action("export_board"), tmp_path / "board")
    assert "exists already" in taught.message
    assert old.read_text() == "mine"
    taught.accept_offer()
    taught.until(lambda: "Wrote" in taught.message)
    assert old.read_bytes().startswith(b"%PDF")


def test_copies(taught):
    assert "s1\t\t73.8\t" in copied(taught, "q")
    assert copied(taught, "formula").endswith("= 73.8")
    taught.do("decimal_commas")
    assert "\t72\t90\t73,8" in copied(taught, "log")
    taught.do("copy_board")
    taught.until(lambda: "Copied as an image" in taught.message)
    assert QGuiApplication.clipboard().image().width() > 1000


def test_tables_follow_the_language(taught):
    taught.do("language_it")
    assert "s1\t\t73,8\t" in copied(taught, "q")


@pytest.mark.parametrize(("what", "cause"), [("curve", "no curve yet"), ("animation", "nothing to animate")])
def test_a_run_with_no_past_says_so(lecturer, what, cause):
    lecturer.do(f"export_{what}")
    assert cause in lecturer.message
    assert not lecturer.window.findChildren(QFileDialog)


def test_a_screen_offers_its_own_figures(lecturer, tmp_path):
    drawing = Drawing(QSizeF(200, 100), lambda painter, rect: painter.drawText(rect, "drawn"))
    lecturer.screen.figures = lambda: {"Q & A": lambda: drawing}
    lecturer.menu_items("export")
    items = lecturer.menu_items("export")  # opened twice, it still offers each figure once
    (offered,) = (action for action in items if action.text() == "Q && A" and action.isVisible())
    choose(lecturer, offered, tmp_path / "own.svg")
    lecturer.until(lambda: "Wrote" in lecturer.message)
    assert ">drawn<" in (tmp_path / "own.svg").read_text()
    del lecturer.screen.figures
    lecturer.context.screens.switched.emit()
    assert lecturer.is_enabled("export_board")


def test_the_error_curve_is_exported_from_its_tab(taught, tmp_path):
    taught.do("export_error")
    assert "Open the Error panel" in taught.message
    curve = taught.show_panel("error")
    taught.until(lambda: curve.series)
    assert b"RMS error by step" in export(taught, "error", tmp_path / "error.svg")


def test_an_empty_log_is_refused(lecturer):
    lecturer.do("export_log")
    assert "no updates yet" in lecturer.message


def test_italian_tables_name_the_moves_in_italian_and_read_back(taught):
    taught.do("language_it")
    q = copied(taught, "q")
    log = copied(taught, "log")
    assert q.splitlines()[0] == "stato\tnord\test\tsud\tovest"
    assert "s1\test\t0\ts2" in log
    again = Replay.of(log, taught.snapshot.world, {}, q).finish()
    assert again.records[0].new == pytest.approx(73.8 + 0.1 * (90 - 73.8))


def test_no_export_is_painted_on_the_windows_thread_or_in_its_theme(taught, tmp_path, monkeypatch):
    def note(painter, size, paint):
        threads.add(threading.current_thread())
        draw(painter, size, paint)

    threads = set()
    draw = formats._draw
    light = export(taught, "board", tmp_path / "light.png")
    monkeypatch.setattr(formats, "_draw", note)
    taught.do("dark")
    taught.do("size_large")
    assert export(taught, "board", tmp_path / "dark.png") == light
    for what, name in (("board", "a.svg"), ("worksheet", "a.pdf"), ("animation", "a.gif")):
        export(taught, what, tmp_path / name)
    assert threads and threading.main_thread() not in threads
