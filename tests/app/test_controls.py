"""The controls at awkward moments: in mid-jump, in mid-step, on a long run, and as the world changes."""

import pytest

from app.board.scene import Spot


def test_reset_ends_a_jump(lecturer):
    lecturer.open("cliff")
    lecturer.find("jump_episodes").setValue(10**9)
    lecturer.desk.actions["jump"].trigger()
    lecturer.until(lambda: lecturer.snapshot.steps > 1000)
    lecturer.do("reset")
    assert (lecturer.count("step_count"), lecturer.desk.actions["stop"].isEnabled()) == (0, False)


def test_reset_ends_play(lecturer):
    lecturer.desk.actions["play"].trigger()
    lecturer.until(lambda: lecturer.snapshot.steps > 0)
    lecturer.do("reset")
    assert (lecturer.count("step_count"), lecturer.desk.actions["stop"].isEnabled()) == (0, False)


@pytest.mark.parametrize(("algorithm", "hidden"), [("q-learning", 3), ("sarsa", 2)])
def test_the_next_action_is_not_shown_before_it_is_drawn(lecturer, algorithm, hidden):
    lecturer.open("cliff")
    lecturer.configure(algorithm=algorithm)
    lecturer.desk.conductor.step_size = "stage"
    shown = []
    for _ in ("choose", "move", "look ahead", "update"):
        lecturer.do("step")
        shown.append(lecturer.find("next_action").text() != "–")
    assert shown == [False] * hidden + [True] * (4 - hidden)


def test_the_middle_of_the_timeline_is_the_middle_of_a_long_run(lecturer):
    lecturer.open("cliff")
    lecturer.desk.conductor.jump_unit = "steps"
    lecturer.find("jump_episodes").setValue(3_000_000)
    lecturer.do("jump")
    slider = lecturer.find("timeline")
    slider.setValue(slider.maximum() // 2)
    lecturer.wait()
    assert lecturer.count("step_count") == 1_500_000


def test_a_selection_does_not_outlive_its_world(lecturer):
    lecturer.open("cliff")
    lecturer.desk.showing.select(Spot(1, 1))
    lecturer.wait()
    lecturer.open("lecture-2")
    assert lecturer.desk.showing.scene.selected is None
