"""The controls at awkward moments: in mid-jump, in mid-step, on a long run, and as the world changes."""

import pytest
from PySide6.QtWidgets import QWidget

from app.board.canvas import Canvas
from app.board.scene import BoardItem


def test_reset_ends_a_jump(lecturer):
    lecturer.open("cliff")
    lecturer.start_endless_jump()
    lecturer.until(lambda: lecturer.snapshot.steps > 1000)
    lecturer.do("reset")
    assert (lecturer.count("step_count"), lecturer.is_enabled("stop")) == (0, False)


def test_reset_ends_play(lecturer):
    lecturer.trigger("play")
    lecturer.until(lambda: lecturer.snapshot.steps > 0)
    lecturer.do("reset")
    assert (lecturer.count("step_count"), lecturer.is_enabled("stop")) == (0, False)


@pytest.mark.parametrize(("algorithm", "hidden"), [("q-learning", 3), ("sarsa", 2)])
def test_the_next_action_is_not_shown_before_it_is_drawn(lecturer, algorithm, hidden):
    lecturer.open("cliff")
    lecturer.configure(algorithm=algorithm)
    lecturer.playback.step_size = "stage"
    shown = []
    for _ in ("choose", "move", "look ahead", "update"):
        lecturer.step()
        shown.append(lecturer.find("next_action").text() != "–")
    assert shown == [False] * hidden + [True] * (4 - hidden)


def test_the_middle_of_the_timeline_is_the_middle_of_a_long_run(lecturer):
    lecturer.open("cliff")
    lecturer.playback.jump_unit = "steps"
    lecturer.jump(3_000_000)
    slider = lecturer.find("timeline")
    slider.setValue(slider.maximum() // 2)
    lecturer.wait()
    assert lecturer.count("step_count") == 1_500_000


def test_a_selection_does_not_outlive_its_world(lecturer):
    lecturer.open("cliff")
    lecturer.view_state.select(BoardItem(1, 1))
    lecturer.wait()
    lecturer.open("lecture-2")
    assert lecturer.scene.selected is None


def test_no_widget_overrides_event(lecturer):
    """Beneath such an override, an exception in a handler crashes PySide instead of being shown."""
    for screen in ("cat-and-mouse", "compare", "edit"):
        lecturer.go_to(screen)
    kinds = {kind for widget in lecturer.window.findChildren(QWidget) for kind in type(widget).__mro__}
    assert [kind for kind in kinds if kind.__module__.startswith("app.") and "event" in vars(kind)] == []


def test_a_plain_board_names_the_mouses_state_and_not_its_cell(lecturer):
    lecturer.open("cat-and-mouse")
    canvas = Canvas()
    canvas.resize(600, 500)
    canvas.show_scene(lecturer.scene)
    state = lecturer.snapshot.state
    assert canvas.item_at(canvas.centre_of(state)).state == state > 22


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
def test_a_falling_alpha_fits_its_box(lecturer, size):
    lecturer.window.resize(*size)
    line = lecturer.find("alpha").lineEdit()
    for alpha in (0.4444, 0.04444, 0.004444, 0.0004444, 4.444e-5, 4.444e-10):
        lecturer.configure(alpha=alpha)
        assert line.fontMetrics().horizontalAdvance(line.text()) + 4 <= line.width(), line.text()  # Qt's own margins
