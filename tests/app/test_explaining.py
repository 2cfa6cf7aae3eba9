"""The update panel, the finer step, asking the class, manual control and going back in time."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from app.board.scene import BoardItem
from app.board.tooltip import state_tooltip
from engine.formula.pseudo_code import Stage
from engine.formula.terms import Role
from engine.process.results import policy_by_name, q_by_name

Key = Qt.Key
S1 = 0
S2 = 1
EAST = 1


def test_the_update_is_written_as_on_the_slides(lecturer):
    lecturer.open("lecture-1")
    lecturer.step()
    assert lecturer.formula == "Q(s1,→) ← 72 + 0.1 · [ 0 + 0.9 · 100 − 72 ] = 73.8"
    assert lecturer.text("update_parts").split() == ["target", "90", "TD", "error", "18", "new", "value", "73.8"]
    scene = lecturer.scene
    assert (scene.marks, scene.switched) == ({BoardItem(S1, EAST): Role.OLD, BoardItem(S2, EAST): Role.NEXT_VALUE}, S2)


def test_the_finer_step_walks_the_cycle_and_lights_the_code(lecturer):
    lecturer.open("lecture-1")
    lecturer.choose("step_size", "stage")
    seen = []
    for _ in Stage:
        lecturer.press(Key.Key_PageDown)
        shown = lecturer.scene
        lit = [line.text for line, lit in lecturer.panel("code").lines() if lit]
        seen.append((shown.agent_move[1], policy_by_name(shown.snapshot)["s2"], shown.snapshot.q[S1, EAST], lit[0][:6]))
    assert seen == [
        (S1, ["south"], 72, "a ← π("),
        (S2, ["south"], 72, "take a"),
        (S2, ["south"], 72, "target"),
        (S2, ["east"], 72, "if an "),
        (S2, ["east"], pytest.approx(73.8), "Q(s,a)"),
    ]
    lecturer.press(Key.Key_PageUp)
    assert (lecturer.view_state.stage, lecturer.count("step_count")) == (Stage.SWITCH, 1)


def test_step_and_back_by_episodes(lecturer):
    lecturer.open("lecture-2")
    lecturer.choose("step_size", "episode")
    lecturer.step(3)
    lecturer.do("back")
    assert lecturer.count("step_count") == 8


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [("73,8", "Right"), ("74.8", "γ"), ("90", "α"), ("72", "SARSA"), ("74", "decimals"), ("x", "not a number")],
)
def test_ask_the_class(lecturer, answer, verdict):
    lecturer.open("lecture-1")
    lecturer.do("quiz")
    lecturer.step()
    assert "73.8" not in lecturer.formula + lecturer.text("update_parts")
    assert lecturer.scene.snapshot.q[S1, EAST] == 72
    lecturer.type("update_answer", answer)
    assert verdict in lecturer.text("update_verdict")
    lecturer.press(Key.Key_PageDown)
    assert lecturer.formula.endswith("= 73.8")


def test_a_question_leaves_the_window_its_keys(lecturer):
    lecturer.open("lecture-1")
    view_state = lecturer.view_state
    seen = []
    for key in (Key.Key_A, Key.Key_Space, Key.Key_Space, Key.Key_Right, Key.Key_A):
        lecturer.press(key)
        seen.append((view_state.asking, lecturer.count("step_count")))
    assert seen == [(False, 0), (True, 1), (False, 1), (True, 2), (False, 2)]


def test_turning_the_quiz_off_reveals_the_result(lecturer):
    lecturer.open("lecture-1")
    for action in ("quiz", "step", "quiz"):
        lecturer.do(action)
    assert lecturer.formula.endswith("= 73.8")
    assert lecturer.scene.snapshot.q[S1, EAST] == pytest.approx(73.8)


def test_arrow_keys_steer_and_shift_only_chooses(lecturer):
    lecturer.open("lecture-2")
    lecturer.press(Key.Key_Right)
    lecturer.press(Key.Key_Up)  # not available in s2
    lecturer.press(Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    assert (lecturer.count("step_count"), lecturer.find("next_action").text()) == (1, "↓ south")
    lecturer.step()
    assert q_by_name(lecturer.snapshot)["s2"]["south"] == 10
    assert "by hand" in lecturer.text("update_notes")


def test_the_mouse_places_the_agent_sets_a_value_and_points_the_policy(lecturer, qtbot):
    lecturer.open("lecture-1")
    lecturer.drag(lecturer.board, lecturer.cell_point(S1), lecturer.cell_point(S2))
    lecturer.wait(lambda: lecturer.snapshot.state == S2)

    lecturer.double_click_cell(S1, east=0.35)
    qtbot.keyClicks(lecturer.value_box, "-4,5")  # the box has opened with its text selected
    qtbot.keyClick(lecturer.value_box, Key.Key_Return)
    lecturer.wait(lambda: lecturer.snapshot.q[S1, EAST] == -4.5)

    for text in ("Point the policy: ← west", "Take next: → east"):
        lecturer.choose_on_board(lecturer.cell_point(S2), text)
    assert (policy_by_name(lecturer.snapshot)["s2"], lecturer.find("next_action").text()) == (["west"], "→ east")


def test_the_boards_menu_and_box_do_not_outlive_their_world(lecturer):
    lecturer.right_click(lecturer.cell_point(10))
    lecturer.manual_control.edit_value(BoardItem(10, EAST))
    assert lecturer.board_menu.isVisible() and lecturer.value_box.isVisible()
    lecturer.open("lecture-1")
    assert not lecturer.board_menu.isVisible() and not lecturer.value_box.isVisible()


def test_clicking_a_value_plots_its_climb(lecturer):
    lecturer.open("lecture-1")
    lecturer.step(3)
    lecturer.click_cell(S1, east=0.35)
    lecturer.step()
    plot = lecturer.panel("history").plot
    lecturer.until(lambda: [len(line.y) for line in plot.chart.lines] == [5])
    assert plot.chart.lines[0].y == pytest.approx([72, 73.8, 75.42, 76.878, 78.1902])
    assert "Q = 78.1902" in state_tooltip(lecturer.scene, S1, S1)


def test_scrubbing_branching_and_getting_the_branch_back(lecturer):
    lecturer.do("jump")
    end = lecturer.snapshot
    lecturer.find("timeline").setValue(40)
    lecturer.wait(lambda: lecturer.count("step_count") == 40)
    lecturer.type("go_to_step", str(end.steps))
    assert lecturer.snapshot.q.tobytes() == end.q.tobytes()
    lecturer.type("go_to_step", "40")
    lecturer.type("epsilon", "1")
    assert lecturer.snapshot.history.end == 40
    lecturer.do("jump")
    lecturer.until(lambda: len(lecturer.panel("curves").plot.chart.marks) == 1)
    lecturer.do("other_branch")
    assert (lecturer.snapshot.q.tobytes(), lecturer.find("epsilon").value()) == (end.q.tobytes(), 0.1)


def test_reset_can_be_undone(lecturer):
    lecturer.do("jump")
    learned = lecturer.snapshot
    lecturer.do("reset", 2)
    assert lecturer.count("step_count") == 0
    lecturer.do("other_branch")
    assert lecturer.snapshot.q.tobytes() == learned.q.tobytes()


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(lecturer):
    lecturer.open("windy")
    canvas = lecturer.board
    before = lecturer.cell_point(14)
    none = Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        before, before, QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas, wheel)
    assert (canvas.zoom > 1.9, canvas.item_at(before).state) == (True, 14)
    zoomed = lecturer.cell_point(14)
    lecturer.drag(canvas, before, before + QPoint(60, 0))
    assert (lecturer.cell_point(14).x() - zoomed.x(), lecturer.view_state.selected) == (60, None)


def test_a_run_with_other_curves_starts_on_its_first(lecturer):
    curves = lecturer.panel("curves")
    lecturer.open("maze")
    curves.redraw()
    curves.choose(1)
    assert curves.plot.accessibleName() == "Steps by episode"
    lecturer.open("cart-pole")
    curves.redraw()
    assert curves.plot.accessibleName() == "Return by episode"


def test_a_menu_of_curves_that_has_outlived_its_run_offers_nothing(lecturer):
    curves = lecturer.panel("curves")
    lecturer.open("maze")
    lecturer.jump(3)
    curves.redraw()
    curves.curve_list.popup(QPoint())
    last = curves.curve_list.actions()[-1]
    lecturer.configure(algorithm="value-iteration")
    curves.redraw()
    title = curves.plot.accessibleName()
    last.trigger()
    assert curves.plot.accessibleName() == title
    assert not curves.curve_list.isVisible()
