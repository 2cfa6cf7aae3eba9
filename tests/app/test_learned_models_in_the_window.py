"""The counted model and the successor representation, as the window shows them."""

import numpy as np

from engine.process.results import own_results


def test_the_model_has_a_panel_that_follows_the_selection(driver):
    driver.open("four-by-three")
    driver.configure(algorithm="model-based")
    driver.jump(20)
    learn = driver.window.context.learn
    assert learn.current_tab is learn.model
    before = learn.model.grab().toImage()
    driver.click_cell(0, east=0.35)
    driver.wait()
    assert learn.model.grab().toImage() != before
    driver.configure(algorithm="q-learning")
    assert learn.current_tab is not learn.model


def test_a_click_shows_m_and_q_follows_the_goal(driver):
    driver.open("maze")
    driver.configure(algorithm="successor", alpha=0.5)
    driver.jump(10)
    world = driver.snapshot.world
    driver.click_cell(world.find_state("B4"), east=0.35)
    driver.wait()
    assert driver.scene.state_map.name == "M(B4,→,·)"
    row = own_results(driver.snapshot)["successors"]["B4"]["east"]
    np.testing.assert_allclose(driver.scene.values, [row.get(name, 0) for name in world.states], atol=1e-9)

    steps = driver.snapshot.steps
    driver.choose_on_board(driver.cell_point(world.find_state("A6")), "Move the goal here")
    assert driver.snapshot.steps == steps
    assert driver.scene.mode == "q"
    assert driver.snapshot.q[world.find_state("B4"), world.find_action(0, "east")] == row["A6"]
