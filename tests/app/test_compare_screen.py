import numpy as np
import pytest

from app.board.painter import figure_of
from app.export.figure import write_figure
from engine.commands import Advance
from engine.compare.experiment import Experiment, labels
from engine.compare.pool import compared
from engine.compare.results import MEASURES, Measure
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world

# With ε = 0 and α = 0, staying keeps looking best, so no episode ends.
ENDLESS = """
start = ["a"]
transitions = [{ from = "a", action = "stay", to = "a" }, { from = "a", action = "go", to = "b" }]
states = { a = {}, b = { terminal = true } }
initial.q.a.stay = 1
learning = { alpha = 0, epsilon = 0 }
"""


@pytest.fixture
def screen(lecturer):
    screen = lecturer.go_to("compare")
    lecturer.wait_for_comparison()
    return screen


def do(lecturer, screen, action, times=1):
    for _ in range(times):
        lecturer.do(action)
        lecturer.wait_for_comparison()


def snapshots(screen):
    return [session.snapshot for session in screen.playback.sessions]


def test_it_opens_on_the_cliff_with_the_curves_that_the_engine_gives(lecturer, screen):
    plan = screen.playback.plan
    chart = lecturer.comparison_chart
    assert [line.name for line in chart.lines] == ["A: SARSA", "B: Q-learning"]
    assert chart.title == "Mean of 100 seeds, with 95% confidence bands"
    for line, runs in zip(chart.lines, compared(Experiment(plan.world, plan.setups)).runs, strict=True):
        np.testing.assert_array_equal([line.y, *line.band], runs.curve(Measure.RETURN))


def test_the_boards_have_learned_when_it_opens_and_in_a_new_world(lecturer, screen):
    assert (lecturer.count("episode_count"), lecturer.count("other_episode_count")) == (500, 500)
    assert lecturer.count("other_greedy_path") == 13 < lecturer.count("greedy_path")
    screen.playback.set_world(load_world("windy"))
    lecturer.wait_for_comparison()
    assert [snapshot.episodes for snapshot in snapshots(screen)] == [500, 500]
    assert screen.boards[1].path.ends


def test_a_board_shows_its_update_after_a_step_and_not_after_a_jump(lecturer, screen):
    assert screen.boards[0].formula.plain_text == ""
    do(lecturer, screen, "step")
    assert screen.boards[0].formula.plain_text.startswith("Q(")


@pytest.mark.parametrize("name", MEASURES)
def test_every_measure_can_be_plotted(lecturer, screen, name):
    screen.playback.change_plan(seeds=2, episodes=20)
    lecturer.choose("compare_measure", name)
    lecturer.wait_for_comparison()
    assert lecturer.comparison_chart.y_title == lecturer.find("compare_measure").currentText()
    assert np.isfinite(lecturer.comparison_chart.lines[0].y).all()


def test_the_run_actions_drive_both_boards_and_not_the_gridworld(lecturer, screen):
    do(lecturer, screen, "reset")
    do(lecturer, screen, "step", 3)
    do(lecturer, screen, "back")
    assert (lecturer.count("step_count"), lecturer.count("other_step_count"), lecturer.snapshot.steps) == (2, 2, 0)
    do(lecturer, screen, "reset")
    do(lecturer, screen, "jump")
    assert (lecturer.count("episode_count"), lecturer.count("other_episode_count")) == (500, 500)
    assert lecturer.count("other_greedy_path") == 13 < lecturer.count("greedy_path")
    assert len(screen.boards[1].canvas.scene.path) == 14


def test_a_drag_ends_on_its_last_value_and_replays_the_boards(lecturer, screen):
    for value in range(10, 31):
        lecturer.rate_slider("alpha").setValue(value)
    lecturer.wait_for_comparison()
    assert [runs.settings.alpha for runs in screen.playback.seeds.comparison.runs] == [0.3, 0.3]
    for snapshot, algorithm in zip(snapshots(screen), ("sarsa", "q-learning"), strict=True):
        alone = Simulation.of("cliff", algorithm=algorithm, alpha=0.3).apply(Advance(episodes=500))
        np.testing.assert_array_equal(snapshot.q, alone.q)


def test_one_set_up_can_be_added_changed_and_removed_but_the_seed_is_shared(lecturer, screen):
    lecturer.find("compare_add_setup").click()
    lecturer.type("epsilon", "0,3")
    lecturer.find("seed").setValue(7)
    lecturer.wait_for_comparison()
    assert [(s.settings.epsilon, s.settings.seed) for s in snapshots(screen)] == [(0.1, 7), (0.3, 7)]
    assert lecturer.comparison_chart.lines[2].name == "C: Q-learning, ε = 0.3"
    lecturer.find("compare_remove_setup").click()
    lecturer.wait_for_comparison()
    assert [snapshot.settings.epsilon for snapshot in snapshots(screen)] == [0.1, 0.1]


def test_a_worlds_own_settings_leave_with_it_and_what_is_compared_stays(screen):
    controller = screen.playback
    controller.seeds.run = lambda plan: None
    controller.configure({"epsilon": 0.4}, only=1)
    controller.set_world(load_world("gridworld"))
    controller.set_world(load_world("maze"))
    assert [(setup.alpha, setup.gamma, setup.epsilon) for setup in controller.plan.setups] == [
        (0.1, 0.95, 0.1),
        (0.1, 0.95, 0.4),
    ]


def test_a_study_has_the_setting_along_the_axis(lecturer, screen):
    lecturer.type("compare_seed_count", "3")
    lecturer.choose("compare_axis", "epsilon")
    lecturer.wait_for_comparison()
    chart = lecturer.comparison_chart
    assert chart.x_title == "ε"
    assert all(line.x[0] == 0.01 and line.y[0] > line.y[-1] for line in chart.lines)


def test_an_experiment_too_large_is_refused_and_the_last_one_stays(lecturer, screen):
    lecturer.type("compare_episodes", "1000000000")
    assert "MB of memory" in lecturer.message
    assert lecturer.find("compare_episodes").value() == 500
    assert screen.playback.seeds.finished


def test_stop_ends_an_endless_experiment_in_the_gridworld_tabs_world(lecturer, tmp_path):
    (tmp_path / "endless.toml").write_text(ENDLESS, encoding="utf-8")
    lecturer.open(tmp_path / "endless.toml")
    screen = lecturer.go_to("compare")
    screen.playback.configure({"algorithm": "dyna-q", "planning_steps": 1000})  # far from being given up
    lecturer.world_items()[0].trigger()
    lecturer.until(lambda: "very long" in lecturer.find("compare_status").text())
    do(lecturer, screen, "stop")
    assert "Stopped" in lecturer.find("compare_status").text()
    assert lecturer.find("compare_again").isVisible()
    assert not lecturer.is_enabled("stop")


def test_a_page_of_an_experiment_opens_here_and_free_play_takes_the_clicker(lecturer):
    lecturer.try_page("cliff-walking", 3)
    screen = lecturer.screen
    lecturer.wait_for_comparison()
    assert [(s.episodes, s.settings.epsilon_decay) for s in snapshots(screen)] == [(500, 0.98)] * 2
    do(lecturer, screen, "leave_lesson")
    assert not lecturer.is_enabled("leave_lesson")
    steps = lecturer.count("step_count")
    do(lecturer, screen, "page_down")
    assert lecturer.count("step_count") == steps + 1


def test_what_it_exports_has_real_text(screen, tmp_path):
    for draw in screen.figures().values():
        write_figure(tmp_path / "figure.svg", *draw())
        assert "SARSA</text>" in (tmp_path / "figure.svg").read_text(encoding="utf-8")


def test_a_page_of_an_experiment_sets_the_length_of_a_jump(lecturer):
    lecturer.try_page("windy-gridworld", 2)
    assert lecturer.screen.playback.jump_length == 170


def test_a_colour_means_the_same_on_both_boards(lecturer, screen):
    assert [view_state.scene.scale for view_state in screen.playback.view_states] == [50, 20]
    assert [board.canvas.scene.scale for board in screen.boards] == [50, 50]


def test_a_board_never_shows_the_world_that_was_left(lecturer, screen):
    screen.playback.set_world(load_world("maze"))
    assert [(board.canvas.scene, board.path_label.text()) for board in screen.boards] == [(None, "")] * 2
    lecturer.wait_for_comparison()
    assert [board.canvas.scene.world.title for board in screen.boards] == [load_world("maze").title] * 2


def test_a_cat_and_mouse_board_zooms_about_the_mouse(lecturer, screen, qtbot):
    screen.playback.seeds.run = lambda plan: None
    screen.playback.set_world(load_world("cat-and-mouse"))
    lecturer.wait_for_comparison()
    canvas = screen.boards[0].canvas
    snapshot = canvas.scene.snapshot
    figure = figure_of(canvas.scene.world)
    cell = figure.item_at(canvas.area, canvas.centre_of(snapshot.state)).state
    assert snapshot.states[cell] == snapshot.state
    qtbot.keyClick(canvas, "+")
    assert canvas.zoom == 1.5


def test_cat_and_mouse_brings_runs_long_enough_to_learn_and_takes_them_away(screen):
    controller = screen.playback
    sizes = []
    controller.seeds.run = lambda plan: None
    for name in ("cat-and-mouse", "cliff"):
        controller.set_world(load_world(name))
        sizes.append((controller.plan.seeds, controller.plan.episodes))
    assert sizes == [(10, 100_000), (100, 500)]


def test_a_network_brings_its_own_rates_to_any_world_and_takes_them_away(screen):
    controller = screen.playback

    def rates():
        return [(setup.alpha, setup.epsilon) for setup in controller.plan.setups]

    controller.change_plan(seeds=1, episodes=1)
    controller.configure({"algorithm": "dqn"}, only=1)
    assert rates() == [(0.5, 0.1), (0.003, 1)]
    controller.configure({"algorithm": "q-learning"}, only=1)
    assert rates() == [(0.5, 0.1), (0.5, 0.1)]
    controller.configure({"algorithm": "dqn"})
    controller.set_world(parse_world(ENDLESS, "endless"))
    controller.stop()
    assert rates() == [(0.003, 1), (0.003, 1)]


def test_features_that_do_not_suit_the_world_are_refused_and_the_last_plan_stays(lecturer, screen):
    plan = screen.playback.plan
    screen.playback.configure({"features": "mouse"})
    assert lecturer.message.startswith("Features: 'mouse'")
    assert screen.playback.plan is plan
    screen.playback.change_plan(seeds=2)
    assert lecturer.message == ""


def test_of_several_switches_a_set_up_is_named_by_those_that_it_has_moved():
    world = load_world("cart-pole")
    setups = [settings_for(world, own) for own in ({}, {"replay": False}, {"target_net": False}, {"double": True})]
    assert labels(setups) == ["DQN", "DQN, Replay = no", "DQN, Target net = no", "DQN, Double DQN = yes"]
    assert labels(setups[:2]) == ["DQN, Replay = yes", "DQN, Replay = no"]
