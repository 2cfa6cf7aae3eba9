import json
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.control.worker import Job
from app.files.recent import recent_files
from engine.resources import built_in_lessons
from engine.worlds import built_in_worlds, load_world

Key = Qt.Key
MINE = '# mine\nmap = """\nS . .\n. . G\n"""\n[cells]\nG = { terminal = true }\n'


def edit(lecturer):
    return lecturer.go_to("edit")


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.toml").write_text(MINE)
    return path


def test_a_crash_on_the_editors_thread_is_announced_like_any_other(lecturer):
    edit(lecturer).controller.session.submit(Job(lambda _: 1 / 0))
    lecturer.wait_for_editor()
    assert "ZeroDivisionError" in lecturer.message
    assert "ZeroDivisionError" in lecturer.crashes.pop()


def test_a_stroke_is_one_undo(lecturer):
    controller = edit(lecturer).controller
    lecturer.paint_cells((0, 0), (0, 1), (0, 3))
    lecturer.paint_cells((2, 0))
    assert controller.document.rows[::2] == ("####G", "#....")
    lecturer.do("undo", 2)
    assert controller.document.text == lecturer.snapshot.world.text
    lecturer.do("redo")
    assert controller.document.rows[::2] == ("####G", ".....")


def test_painting_from_the_keyboard_and_learning_there(lecturer):
    screen = edit(lecturer)
    for key in (Key.Key_8, Key.Key_Space):
        lecturer.press(key)
    lecturer.do("learn_here")
    lecturer.wait_for_editor()
    assert "no end" in screen.status.plain_text
    for key in (Key.Key_Right, Key.Key_Space):
        lecturer.press(key)
    lecturer.type("edit_gamma", "0,5")
    lecturer.type("edit_columns", "6")
    lecturer.do("learn_here")
    lecturer.wait(lambda: lecturer.screen_name == "gridworld" and lecturer.snapshot.settings.gamma == 0.5)
    assert "".join(lecturer.snapshot.world.symbols[0]) == "Tt..G."


def test_applying_keeps_q_and_goes_on_playing(lecturer):
    lecturer.trigger("play")
    lecturer.paint_cells((0, 0))
    lecturer.trigger("apply_world")
    lecturer.until(lambda: "A1" not in lecturer.snapshot.world.states)
    assert lecturer.playback.playing
    assert lecturer.snapshot.steps > 0


def test_applying_sends_gamma_only_if_it_was_edited(lecturer):
    lecturer.configure(gamma=0.25)
    lecturer.paint_cells((0, 0))
    lecturer.do("apply_world")
    lecturer.wait(lambda: "A1" not in lecturer.snapshot.world.states)
    assert lecturer.snapshot.settings.gamma == 0.25
    edit(lecturer)
    lecturer.type("edit_gamma", "0.5")
    lecturer.do("apply_world")
    lecturer.wait(lambda: lecturer.snapshot.world.gamma == 0.5)
    assert lecturer.snapshot.settings.gamma == 0.5


def test_a_wall_comes_and_goes_from_the_boards_menu(lecturer):
    lecturer.do("jump")
    before = lecturer.snapshot
    point = lecturer.cell_point(0)
    for text, first in (("Put a wall here", "B1"), ("Remove the wall at A1", "A1")):
        lecturer.choose_on_board(point, text)
        assert lecturer.snapshot.world.states[0] == first
    np.testing.assert_array_equal(lecturer.snapshot.q[1:], before.q[1:])


def test_a_built_in_world_is_never_overwritten(lecturer, tmp_path):
    lecturer.paint_cells((0, 0))
    screen = edit(lecturer)
    screen.save()
    assert (lecturer.window.windowTitle(), lecturer.window.isWindowModified()) == ("gridworld[*] — qboard", True)
    lecturer.pick(tmp_path / "new")
    assert (lecturer.window.windowTitle(), lecturer.window.isWindowModified()) == ("new.toml[*] — qboard", False)
    assert "Saved as" in screen.status.plain_text
    assert recent_files() == [tmp_path / "new.toml"]
    assert load_world(tmp_path / "new.toml").symbols[0, 0] == "#"
    assert not screen.write(built_in_worlds()["gridworld"])


def test_another_programs_change_is_neither_overwritten_nor_wins_silently(lecturer, mine):
    lecturer.open(mine)
    lecturer.paint_cells((0, 1))
    screen = edit(lecturer)
    screen.save()
    assert mine.read_text() == MINE.replace("S . .", "S # .")
    lecturer.paint_cells((0, 2))
    mine.write_text(MINE + "# theirs\n")
    lecturer.until(lambda: "Another program" in lecturer.message)
    screen.save()
    assert "Not saved" in lecturer.message
    lecturer.do("reload")
    assert screen.controller.document.text == mine.read_text() == MINE + "# theirs\n"
    lecturer.accept_offer()
    assert screen.controller.document.rows[0] == "S##"


def test_the_learners_file_is_offered_again(lecturer, mine):
    lecturer.open(mine)
    mine.write_text(MINE.replace("S . .", "S # ."))
    lecturer.until(lambda: "Another program" in lecturer.message)
    lecturer.accept_offer()
    lecturer.wait(lambda: lecturer.snapshot.world.size == 5)


def test_unsaved_work_comes_back_after_a_quit_but_not_in_a_second_window(launch, home):
    first = launch()
    first.paint_cells((0, 0))
    first.wait_for_editor()
    assert not edit(launch()).controller.buffer.unsaved
    first.paint_cells((0, 1))
    first.window.close()
    first.window.close()
    later = launch()
    assert later.edited_document.rows[0] == "##..G"
    later.do("discard")
    later.wait_for_editor()
    assert not list(home.glob("drafts/*.json"))


def test_unsaved_work_comes_back_after_a_crash(launch, home):
    first = launch()
    first.paint_cells((0, 0))
    first.wait_for_editor()
    shutil.copy(next(home.glob("drafts/*.json")), home / "drafts" / "crashed.0.json")  # as it lies, with no quit
    (home / "drafts" / "damaged.0.json").write_text("{")
    later = launch()
    assert later.edited_document.rows[0] == "#...G"
    assert "damaged" in later.message


def test_an_old_draft_of_a_map_with_stray_blanks_comes_back(launch, home):
    draft = {"name": "old", "path": None, "saved": 'map = "S. .."', "text": 'map = "S . # ."'}
    (home / "drafts").mkdir(parents=True)
    (home / "drafts" / "old.0.json").write_text(json.dumps(draft))
    assert launch().edited_document.rows == ("S.#.",)


def test_a_graph_is_edited_in_its_table_and_by_dragging(lecturer):
    lecturer.do("new_graph")
    screen = edit(lecturer)
    model = lecturer.find("edit_transitions").model()
    model.setData(model.index(0, 3), "0,5")
    lecturer.wait_for_editor()
    assert "add up to 0.5" in screen.status.plain_text
    model.setData(model.index(0, 3), "2")
    assert "Not changed" in screen.status.plain_text
    canvas = screen.canvas
    start = canvas.centre_of(1).toPoint()
    end = start + type(start)(0, round(canvas.graph_figure.pitch(canvas.area)[1]))
    lecturer.drag(canvas, start, end)
    assert "s2 = { at = [1, 1] }" in screen.controller.document.text
    for _ in range(3):
        screen.states.view.selectRow(0)
        lecturer.find("edit_states_remove").click()
        canvas.grab()
    assert not screen.controller.document.file.states


@pytest.mark.parametrize(("key", "place"), [(Key.Key_Left, [0.5, 0]), (Key.Key_Right, [1.5, 0])])
def test_a_state_moves_by_the_arrow_keys_but_never_onto_another(lecturer, key, place):
    lecturer.do("new_graph")
    canvas = edit(lecturer).canvas
    lecturer.click(canvas, canvas.centre_of(1).toPoint())
    for _ in range(2):
        lecturer.press(key)
    assert [list(state.at) for state in canvas.controller.document.file.states.values()] == [[0, 0], place, [2, 0]]


def test_a_cat_and_mouse_board_has_walls_and_rules(lecturer):
    lecturer.do("new_chase")
    lecturer.do("maze")
    lecturer.wait_for_editor()
    lecturer.type("edit_cat_chase", "0.25")
    lecturer.find("edit_cat_actions_stay").click()
    world = lecturer.edited_document.world()
    assert (world.file.cat.chase, world.cat_moves[-1], world.walls.sum()) == (0.25, "stay", 8)


def test_a_world_that_is_opened_on_this_tab_is_edited_and_all_else_is_run(lecturer, mine):
    controller = edit(lecturer).controller
    lecturer.do("open")
    lecturer.pick(mine)
    assert (lecturer.screen_name, controller.buffer.path, lecturer.snapshot.world.name) == (
        "edit",
        mine,
        "gridworld",
    )
    lecturer.files.open(built_in_lessons()["lecture-1"])
    lecturer.wait(lambda: lecturer.lesson_controller.lesson)
    assert controller.buffer.path == mine


def test_edits_of_another_world_are_not_taken_for_the_learners(lecturer):
    lecturer.paint_cells((0, 0))
    lecturer.open("cliff")
    controller = edit(lecturer).controller
    assert "unsaved edits of gridworld" in lecturer.message
    lecturer.accept_offer()
    assert controller.document.shape == (4, 12)
    assert len(controller.other_drafts()) == 1


def test_a_goal_that_is_walled_off_is_pointed_out(lecturer, mine):
    lecturer.open(mine)
    lecturer.paint_cells((0, 1), (1, 1))
    lecturer.wait_for_editor()
    assert "No way leads from a start to C2" in edit(lecturer).status.plain_text
    lecturer.do("undo")
    lecturer.wait_for_editor()
    assert "No way" not in edit(lecturer).status.plain_text
