"""Skill without exploring, measured as a run learns."""

import pytest

import engine
from engine.commands import Advance, Configure, Reset, Return, Seek
from engine.files.runs import load_run, save_run
from engine.simulation import Simulation
from engine.timeline.skill import next_measured


def measured(world, episodes, **settings):
    simulation = Simulation.of(world, **settings)
    simulation.measure_skill()
    simulation.do(Advance(episodes=episodes))
    return simulation


def skill(simulation):
    return simulation.snapshot().history.skill


def test_round_counts_are_measured_and_there_are_few():
    counts = [0]
    while counts[-1] < 10**9:
        counts.append(next_measured(counts[-1]))
    assert {1, 10, 50, 100, 500, 1000, 20_000, 10**9} <= set(counts)
    assert len(counts) == 11 + 8 * 24


@pytest.mark.parametrize("world", ["cliff", "cat-and-mouse"])
def test_each_point_is_what_evaluate_gives_and_the_run_is_the_same(world):
    simulation = measured(world, 500)
    plain = engine.Run(world)
    for point in skill(simulation):
        plain.train(point.episodes - plain.episodes)
        assert (plain.steps, plain.evaluate(point.evaluation.episodes)) == (point.step, point.evaluation)
    ours = simulation.process.save().arrays
    theirs = plain.simulation.process.save().arrays
    assert all(ours[name].tobytes() == theirs[name].tobytes() for name in ours)


def test_it_shows_the_cliff_path_that_exploring_hides():
    snapshot = measured("cliff", 500, alpha=0.5).snapshot()
    assert snapshot.history.skill[-1].evaluation.mean_return == -13
    assert snapshot.curve.returns[-100:].mean() < -25


def test_the_points_do_not_depend_on_how_the_run_is_cut():
    whole = measured("cliff", 60)
    pieces = measured("cliff", 0)
    while pieces.process.steps < whole.process.steps:
        pieces.do(Advance(steps=min(37, whole.process.steps - pieces.process.steps)))
    assert skill(pieces) == skill(whole)


def test_it_follows_back_a_branch_and_reset():
    simulation = measured("cliff", 200)
    first = skill(simulation)
    simulation.do(Seek(first[20].step))
    assert skill(simulation) == first[:21]
    simulation.do(Configure({"alpha": 1}))
    simulation.do(Advance(episodes=200 - simulation.process.episodes))
    second = skill(simulation)
    assert second[:21] == first[:21] and second[21:] != first[21:] and len(second) == len(first)
    simulation.do(Return())
    assert skill(simulation) == first
    simulation.do(Reset())
    assert skill(simulation) == ()


def test_a_saved_run_keeps_its_points(tmp_path):
    simulation = measured("cat-and-mouse", 3000)
    save_run(simulation, tmp_path / "run.qboard")
    assert skill(load_run(tmp_path / "run.qboard")) == skill(simulation)


def test_a_run_that_was_never_measured_gets_the_same_points(tmp_path):
    engine.Run("cat-and-mouse").train(3000).save(tmp_path / "run.qboard")
    opened = load_run(tmp_path / "run.qboard")
    assert skill(opened) == ()
    opened.measure_skill()
    assert skill(opened) == skill(measured("cat-and-mouse", 3000))


def test_the_end_of_a_long_run_that_was_never_measured_comes_from_its_checkpoints(monkeypatch):
    monkeypatch.setattr("engine.timeline.history._SKILL_UPDATES", 1000)
    run = engine.Run("cat-and-mouse").train(200_000)
    run.simulation.measure_skill()
    points = skill(run.simulation)
    assert any(1000 < point.step < run.steps for point in points)
    for point in points[-3:]:
        assert run.seek(point.step).evaluate() == point.evaluation


@pytest.mark.parametrize("algorithm", ["value-iteration", "td0"])
def test_what_learns_no_policy_from_episodes_is_not_measured(algorithm):
    assert skill(measured("gridworld", 5, algorithm=algorithm)) == ()
