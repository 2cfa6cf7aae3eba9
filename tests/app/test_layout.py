"""The top bar, the transport bar, the world's sliders and the clicker."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.widgets.buttons import Button, Look
from engine.algorithms.registry import ALGORITHMS

Key = Qt.Key


def best_move(lecturer, cell):
    world = lecturer.snapshot.world
    state = list(world.states).index(cell)
    return world.actions[int(np.nanargmax(lecturer.scene.truth.q[state]))]


@pytest.mark.parametrize(("screen", "action"), [("gridworld", "step"), ("edit", "learn_here")])
def test_a_screen_has_one_filled_button(lecturer, screen, action):
    buttons = lecturer.go_to(screen).findChildren(Button)
    filled = [each.defaultAction() for each in buttons if each.isVisible() and each.look is Look.PRIMARY]
    assert filled == [lecturer.action(action)]


def test_stop_takes_the_place_of_play_during_a_jump(lecturer):
    play = lecturer.button("play")
    stop = lecturer.button("stop")
    place = play.geometry()
    assert not stop.isVisible()
    lecturer.start_endless_jump()
    lecturer.until(lambda: stop.isVisible() and stop.geometry() == place)
    assert not play.isVisible()
    lecturer.click(stop)
    assert play.isVisible()


def test_the_algorithms_are_picked_by_family(lecturer):
    algorithms = lecturer.find("algorithm")
    lecturer.click(algorithms)
    assert algorithms.items.keys() == ALGORITHMS.keys()
    assert "value-iteration" in algorithms.groups["Dynamic programming"]
    lecturer.click(algorithms.items["value-iteration"])
    assert lecturer.snapshot.settings.algorithm == "value-iteration"
    assert [lecturer.find(name).isVisible() for name in ("alpha", "gamma", "epsilon")] == [False, True, False]


def test_the_top_bar_leads_to_a_screen_and_back(lecturer):
    lecturer.open("cat-and-mouse")
    lecturer.click_screen_button("compare")
    assert lecturer.screen_name == "compare"
    lecturer.click(lecturer.find("to_board"))
    next(item for item in lecturer.world_items() if item.text() == "Edit this world").trigger()
    assert lecturer.screen_name == "edit"
    lecturer.click(lecturer.find("to_board"))
    assert lecturer.screen_name == "cat-and-mouse"


def test_the_best_policy_flips_with_the_step_reward(lecturer):
    """Russell and Norvig's Figure 17.2, beside the −1 exit."""
    lecturer.open("four-by-three")
    assert not lecturer.find("step_reward").isVisible()
    lecturer.choose("algorithm", "value-iteration")
    assert lecturer.find("step_reward").isVisible()
    for reward, move in (("-2", "east"), ("-0,2", "north"), ("-0.01", "west")):
        lecturer.type("step_reward", reward)
        assert (lecturer.view_state.view, best_move(lecturer, "C2")) == ("truth", move)


def test_dragging_the_slip_keeps_what_was_learned_and_back_undoes_it(lecturer):
    lecturer.open("four-by-three")
    lecturer.jump(20)
    learned = lecturer.snapshot.q
    lecturer.click(lecturer.find("more"))
    lecturer.click(lecturer.find("world_sliders"))
    slider = lecturer.find("slip_slider")
    for share in (0.4, 0.6, 0.9):
        lecturer.click(slider, QPoint(round(slider.width() * share), slider.height() // 2))
        assert lecturer.snapshot.world.file.slip.forward == pytest.approx(1 - slider.value() / 100)
        assert lecturer.scene.truth is not None
    assert len(lecturer.snapshot.history.edits) == 1
    assert np.array_equal(lecturer.snapshot.q, learned, equal_nan=True)
    lecturer.do("back")
    assert (lecturer.find("slip").value(), slider.value()) == (0.2, 20)


def test_only_a_grid_has_the_sliders(lecturer):
    lecturer.do("view_truth")
    lecturer.open("max-bias")
    assert not lecturer.find("slip").isVisible() and lecturer.find("world_sliders").isHidden()


@pytest.mark.parametrize("name", ["alpha", "jump_episodes", "speed", "algorithm", "more", "world", "run_options"])
def test_page_down_steps_wherever_the_focus_is(lecturer, name):
    lecturer.find(name).setFocus()
    lecturer.click(lecturer.find(name))
    popup = QApplication.activePopupWidget()
    QTest.keyClick((popup and (popup.focusWidget() or popup)) or lecturer.find(name), Key.Key_PageDown)
    lecturer.wait()
    assert (lecturer.count("step_count"), lecturer.find("alpha").value()) == (1, 0.5)
    assert QApplication.activePopupWidget() is None


def test_a_presentation_keeps_the_few_controls_and_the_full_stop(lecturer):
    lecturer.click(lecturer.find("present_button"))
    kept = [lecturer.button(name) for name in ("step", "play", "jump")]
    assert all(part.isVisible() for part in (*kept, lecturer.find("step_count"), lecturer.find("alpha")))
    lecturer.find("alpha").setFocus()
    lecturer.press(Key.Key_Period)
    assert lecturer.context.appearance.curtain.isVisible()


def test_on_a_laptop_the_backup_diagram_makes_way_for_the_curve_until_it_is_picked(lecturer):
    learn = lecturer.window.learn
    lecturer.window.resize(1366, 768)
    lecturer.open("four-by-three")
    lecturer.find("world_sliders").click()
    lecturer.until(lambda: not learn.backup.isVisible())
    assert learn.curves.isVisible() and learn.tab_menu.isVisible()
    learn.tab_menu.tab_list.aboutToShow.emit()
    learn.tab_menu.tab_list.actions()[0].trigger()
    assert learn.backup.isVisible() and not learn.curves.isVisible()
    lecturer.find("world_sliders").click()
    lecturer.until(learn.curves.isVisible)
    assert learn.backup.isVisible()
