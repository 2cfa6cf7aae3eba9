from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from engine import commands
from engine.core.work import finish
from engine.planning.accuracy import measure_accuracy, verdict
from engine.planning.truth import find_truth, solution_snapshot, truth_query
from engine.simulation import Simulation


def truth_of(lecturer):
    lecturer.wait(lambda: lecturer.scene.truth)
    return lecturer.scene.truth


def exact_value(lecturer, name):
    return truth_of(lecturer).values[lecturer.snapshot.world.find_state(name)]


def chase(tmp_path, sees):
    path = tmp_path / "chase.toml"
    path.write_text(f'map = """\n. . .\n. . .\n"""\n[cat]\n[mouse]\nsees = "{sees}"\n')
    return path


def test_the_truth_follows_gamma_and_is_never_stale(lecturer):
    lecturer.open("lecture-2")
    lecturer.do("view_truth")
    assert exact_value(lecturer, "s1") == approx(8)
    assert "Q*" in lecturer.text("truth_caption")
    seen = []
    view_state = lecturer.view_state
    view_state.changed.connect(lambda: seen.append((view_state.snapshot.settings.gamma, view_state.scene.truth)))
    lecturer.configure(gamma=0.5)
    assert exact_value(lecturer, "s1") == approx(5)
    assert all(truth is None or truth.values[0] == approx(10 * gamma) for gamma, truth in seen)


def test_sarsa_under_a_table_is_judged_by_the_table(lecturer):
    lecturer.open("lecture-2")
    lecturer.configure(algorithm="sarsa")
    lecturer.do("view_truth")
    assert exact_value(lecturer, "s1") == approx(10 * 0.8**3)  # the long way round
    assert "policy table" in lecturer.text("truth_caption")


def test_a_step_draws_the_board_once(lecturer):
    lecturer.open("lecture-2")
    lecturer.do("view_error")
    truth_of(lecturer)
    snapshots = []
    drawings = []
    lecturer.session.shown.connect(snapshots.append)
    lecturer.view_state.changed.connect(lambda: drawings.append(lecturer.scene.truth))
    lecturer.step()
    assert len(drawings) == len(snapshots) and all(drawings)


def test_divergence_is_explained_beside_the_board(lecturer):
    lecturer.open("teleports")
    lecturer.configure(gamma=1)
    lecturer.do("view_truth")
    lecturer.wait(lambda: "diverge" in lecturer.text("truth_caption"))
    assert lecturer.scene.truth is None and not lecturer.message


def test_the_second_example_is_stable_and_not_optimal(lecturer):
    lecturer.try_page("lecture-2", 6)
    wrong = truth_of(lecturer).wrong
    assert "not optimal in s2" in lecturer.text("verdict")
    assert wrong[lecturer.snapshot.world.find_state("s2")]


def test_a_safe_path_is_worded_differently():
    run = Simulation.of("cliff", algorithm="sarsa", epsilon=0.1)
    truth = finish(find_truth(truth_query(run.world, run.settings)))
    words = []
    for solution in (truth.target, truth.optimum):
        snapshot = replace(solution_snapshot(solution, run.world, run.settings), stable_for=10)
        words.append(verdict(snapshot, truth, measure_accuracy(snapshot, truth)))
    assert words == ["Not optimal, but best while it explores", "✓ Stable, and optimal wherever it goes"]


def test_a_hidden_truth_shows_nowhere(lecturer):
    lecturer.try_page("lecture-2", 6)
    truth_of(lecturer)
    lecturer.view_state.change(truth_hidden=True)
    assert lecturer.scene.truth is None and not lecturer.text("verdict")


def test_the_curve_has_the_past_of_a_jump_and_follows_a_rewind(lecturer):
    lecturer.open("lecture-2")
    lecturer.playback.send(commands.Advance(steps=16))
    curve = lecturer.show_panel("error")
    lecturer.wait(lambda: len(curve.points) == 17)
    again = Simulation.of("lecture-2")
    exact = truth_of(lecturer).q
    for step, error in curve.points:
        assert (step, error) == approx((again.process.steps, np.sqrt(np.nanmean((again.snapshot().q - exact) ** 2))))
        again.do(commands.Advance(steps=1))
    lecturer.playback.seek(5)
    lecturer.wait(lambda: curve.points[:, 0].tolist() == [0, 1, 2, 3, 4, 5])


@pytest.mark.parametrize("settings", [{}, {"algorithm": "sarsa", "behaviour": "table"}])
def test_the_mouse_gets_the_rows_on_show(lecturer, tmp_path, settings):
    lecturer.open(chase(tmp_path, "everything"))
    lecturer.configure(**settings)
    lecturer.do("view_truth")
    lecturer.step(3)
    shown = truth_of(lecturer)
    whole = lecturer.solver.truth.target.q
    states = lecturer.snapshot.states
    assert shown.q.shape == lecturer.snapshot.q.shape
    assert shown.q[states < len(whole)] == approx(whole[states[states < len(whole)]])


def test_a_mouse_that_sees_only_offsets_is_told_why_it_has_no_truth(lecturer, tmp_path):
    lecturer.open(chase(tmp_path, "relative"))
    lecturer.do("view_truth")
    lecturer.wait(lambda: "mouse" in lecturer.text("truth_caption"))
    assert lecturer.scene.truth is None


def test_a_large_world_waits_to_be_asked(lecturer, monkeypatch):
    monkeypatch.setattr("app.truth.solver.MAX_UNASKED", 10)
    monkeypatch.setattr("app.truth.solver.MAX_AT_ONCE", 10)
    lecturer.try_page("lecture-2", 6)
    lecturer.wait()
    lecturer.pause(0.2)
    assert lecturer.scene.truth is None
    lecturer.do("view_policy")
    lecturer.wait(lambda: "not optimal in s2" in lecturer.text("verdict"))


def test_the_curve_of_a_run_that_has_gone_over_to_learning_v(lecturer):
    lecturer.open("lecture-2")
    lecturer.step(4)
    lecturer.configure(algorithm="td0")
    curve = lecturer.show_panel("error")
    lecturer.wait(lambda: len(curve.points) == 5)
    exact = truth_of(lecturer).values[~lecturer.snapshot.world.terminal]
    assert curve.points[0, 1] == approx(np.sqrt(np.mean(exact**2)))


def test_the_truth_says_why_a_loop_that_cancels_has_the_exits_value(lecturer, tmp_path):
    (tmp_path / "loop.toml").write_text("""
        gamma = 1
        transitions = [
          { from = "a", action = "on", to = "b", reward = 1 },
          { from = "b", action = "back", to = "a", reward = -1 },
          { from = "a", action = "out", to = "z", reward = -5 },
        ]
        states = { a = {}, b = {}, z = { terminal = true } }
    """)
    lecturer.open(tmp_path / "loop.toml")
    lecturer.do("view_truth")
    assert exact_value(lecturer, "a") == approx(-5)
    assert "a loop through 'a' cancel" in lecturer.find("truth_note").plain_text


def test_the_truth_is_not_carried_into_another_world(lecturer):
    lecturer.open("four-by-three")
    lecturer.do("view_truth")
    lecturer.open("maze")
    assert lecturer.view_state.view == "q"
