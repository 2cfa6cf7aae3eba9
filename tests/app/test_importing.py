"""Bare maps, tables of transitions and Q tables, in the window and on the command line."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from app.board.graphs.figure import GraphFigure
from app.board.painter import figure_of
from app.board.table import TableFigure
from app.cli import qboard
from app.editor.preview import preview_scene
from app.preferences import preferences
from engine import from_arrays, solve
from engine.editing.document import Document
from engine.worlds import load_world
from tests.engine.test_imported_worlds import MAZE, PACMAN, TRANSITIONS

LAKE = "gym:FrozenLake-v1,is_slippery=false"


@pytest.fixture
def files(tmp_path):
    preferences().setValue("folder", str(tmp_path))  # or Qt begins where an earlier test has files of these names
    for name, text in (("maze.txt", MAZE), ("tiny.lay", PACMAN), ("model.csv", TRANSITIONS)):
        (tmp_path / name).write_text(text)
    q = np.zeros((16, 4))
    for state, row in solve(LAKE).q.items():
        q[int(state)] = list(row.values()) or 0
    q[0, 0] -= 0.25
    np.save(tmp_path / "q.npy", q)
    return tmp_path


def question(lecturer):
    return next((dialog for dialog in lecturer.window.findChildren(QDialog, "map_dialog") if dialog.isVisible()), None)


def choose(lecturer, action, path):
    lecturer.trigger(action)
    lecturer.pick(path)
    lecturer.wait()


def test_a_map_opens_with_what_was_assumed_and_is_saved_as_toml(lecturer, files):
    lecturer.open(files / "maze.txt")
    assert lecturer.snapshot.world.name == "maze"
    assert "every step pays −1" in lecturer.message
    lecturer.accept_offer()
    lecturer.pick(files / "maze.toml")
    assert load_world(files / "maze.toml").text == lecturer.snapshot.world.text
    lecturer.open(files / "model.csv")
    assert list(lecturer.snapshot.world.states) == ["low", "high"]
    lecturer.open("cliff")
    assert not lecturer.message


def test_only_the_file_menu_asks_about_unknown_characters(lecturer, files):
    lecturer.open(files / "tiny.lay")
    assert question(lecturer) is None
    assert "'P', '.'" in lecturer.message
    choose(lecturer, "open", files / "tiny.lay")
    question(lecturer).choices["."].show_value("pit")
    question(lecturer).open_map.click()
    lecturer.wait()
    assert solve(lecturer.snapshot.world, gamma=1).values["C6"] == -100


def test_the_editor_takes_a_pasted_or_opened_world_and_never_saves_over_its_source(lecturer, files):
    lecturer.do("edit_world")
    controller = lecturer.edit_screen.controller
    QGuiApplication.clipboard().setText('["S C", "  G"]')
    lecturer.do("paste_world")
    question(lecturer).open_map.click()
    assert controller.document.rows == ("S.C", "..G")
    assert controller.buffer.unsaved
    QGuiApplication.clipboard().setText("Dear class,")
    lecturer.do("paste_world")
    assert "This is no world" in lecturer.message
    choose(lecturer, "open", files / "model.csv")
    assert controller.document.is_graph
    assert controller.buffer.path is None
    assert "table of transitions" in lecturer.message
    lecturer.do("undo")
    assert controller.document.rows == ("S.C", "..G")


def test_a_long_table_is_pasted_on_the_worker_and_edited_line_by_line(lecturer):
    lecturer.do("edit_world")
    controller = lecturer.edit_screen.controller
    table = "from,action,to,probability,reward\n" + "".join(f"s{n},go,s{n + 1},1,1\n" for n in range(700))
    QGuiApplication.clipboard().setText(table.replace("s9,1,", "s9,7,"))
    lecturer.do("paste_world")
    lecturer.until(lambda: "line 10: '7' is not a probability" in lecturer.message)
    QGuiApplication.clipboard().setText(table)
    lecturer.trigger("paste_world")
    assert not controller.document.is_graph
    lecturer.until(lambda: controller.document.is_graph)
    pasted = controller.document
    line = 'to = "s8", reward = '
    assert pasted.with_value(("transitions", 7, "reward"), 5).text == pasted.text.replace(line + "1", line + "5")
    discounted = pasted.with_value(("gamma",), 0.5)
    assert discounted.text.replace("gamma = 0.5\n", "") == pasted.text
    assert discounted.file.gamma == 0.5


def test_a_q_table_stands_beside_the_truth_until_the_first_step(lecturer, files):
    choose(lecturer, "open_q", files / "q.npy")
    assert "The table has 16 rows" in lecturer.message
    lecturer.open(LAKE)
    lecturer.open(files / "q.npy")
    boards = lecturer.find("beside_the_truth")
    lecturer.until(lambda: boards.truth.scene is not None)
    assert boards.table.scene.snapshot.q[0, 0] == pytest.approx(0.9**6 - 0.25)
    assert boards.truth.scene.snapshot.q[0, 0] == pytest.approx(0.9**6)
    assert boards.table_title.plain_text == "q.npy: largest error 0.25"
    lecturer.step()
    assert not boards.isVisible()


def test_a_model_that_would_crowd_a_ring_of_states_is_a_table_except_in_the_editor():
    small, crowded = (from_arrays(np.full((2, size, size), 1 / size), np.ones(size)) for size in (3, 5))
    assert isinstance(figure_of(small), GraphFigure)
    assert isinstance(figure_of(crowded), TableFigure)
    for jump, kind in ((1, GraphFigure), (20, TableFigure)):
        assert isinstance(figure_of(from_arrays([np.roll(np.eye(60), jump, axis=1)], np.ones(60))), kind)
    assert isinstance(figure_of(preview_scene(Document(crowded.text)).world), GraphFigure)


def run(*arguments):
    return CliRunner().invoke(qboard, arguments)


def test_the_command_line_reads_them_and_writes_toml(files, monkeypatch):
    monkeypatch.chdir(files)
    assert run("export", "maze.txt", "maze.toml").exit_code == 0
    assert json.loads(run("solve", "maze.toml", "--gamma", "1", "--json").stdout)["values"]["B2"] == -6
    refusal = run("solve", "tiny.lay")
    assert refusal.exit_code == 2
    assert "\n[cells]\nP = { start = true }\n" in refusal.stderr
    assert json.loads(run("evaluate", LAKE, "--q", "q.npy", "--json").stdout)["mean_steps"] == 6
    assert run("train", LAKE, "--q", "q.npy", "--initial-q", "1").exit_code == 2
    (files / "lesson.toml").write_text('world = "cliff"\n[[step]]\n')
    assert "another kind" in run("export", "maze.txt", "lesson.toml").stderr


def test_the_editor_takes_back_a_refusal_once_a_world_has_been_pasted(lecturer):
    lecturer.do("edit_world")
    lecturer.do("paste_world")
    assert lecturer.message == "The clipboard holds no text."
    QGuiApplication.clipboard().setText('["S.", ".G"]')
    lecturer.do("paste_world")
    assert not (lecturer.message and lecturer.context.banner.refusing)
