"""The counted model and the successor representation, as the window shows them."""

import numpy as np

from engine.process.results import own_results


def test_the_model_has_a_panel_that_follows_the_selection(lecturer):
    lecturer.open("four-by-three")
    lecturer.configure(algorithm="model-based")
    lecturer.jump(20)
    learn = lecturer.window.context.learn
    assert learn.current_tab is learn.model
    before = learn.model.grab().toImage()
    lecturer.click_cell(0, east=0.35)
    lecturer.wait()
    assert learn.model.grab().toImage() != before
    lecturer.configure(algorithm="q-learning")
    assert learn.current_tab is not learn.model


def test_a_click_shows_m_and_q_follows_the_goal(lecturer):
    lecturer.open("maze")
    lecturer.configure(algorithm="successor", alpha=0.5)
    lecturer.jump(10)
    world = lecturer.snapshot.world
    lecturer.click_cell(world.find_state("B4"), east=0.35)
    lecturer.wait()
    assert lecturer.scene.state_map.name == "M(B4,→,·)"
    row = own_results(lecturer.snapshot)["successors"]["B4"]["east"]
    np.testing.assert_allclose(lecturer.scene.values, [row.get(name, 0) for name in world.states], atol=1e-9)

    steps = lecturer.snapshot.steps
    lecturer.choose_on_board(lecturer.cell_point(world.find_state("A6")), "Move the goal here")
    assert lecturer.snapshot.steps == steps
    assert lecturer.scene.mode == "q"
    assert lecturer.snapshot.q[world.find_state("B4"), world.find_action(0, "east")] == row["A6"]
