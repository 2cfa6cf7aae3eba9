"""What holds for a table holds for every other value function: one loop, one timeline, one saved form."""

import numpy as np
import pytest

from engine.commands import Advance, Back, ChangeWorld, Configure, Place, Push, Seek, Watch
from engine.compare.experiment import Experiment
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.explain.cycle import part_way
from engine.explain.updates import explain
from engine.files.runs import load_run, save_run
from engine.formula.pseudo_code import Stage
from engine.simulation import Simulation
from engine.worlds import load_world
from tests.engine.histories import bits

SMALL_NET = {"algorithm": "dqn", "learning_starts": 5, "replay_size": 25, "target_every": 7, "batch_size": 5}
RUNS = {
    "coordinates": ("cliff", {"features": "coordinates", "gamma": 0.9}),
    "monte-carlo": ("cliff", {"features": "tiles", "tiles": 2, "algorithm": "monte-carlo", "cut_off": 9}),
    "mouse": ("cat-30x30", {}),
    "tiles": ("mountain-car", {}),
    "pole": ("cart-pole", SMALL_NET),
    "net-on-a-grid": ("four-by-three", SMALL_NET),
}
every_run = pytest.mark.parametrize("name", RUNS)


def begun(name, seed=5):
    world, settings = RUNS[name]
    return Simulation.of(world, seed=seed, **settings)


def said(snapshot):
    return explain(snapshot.last_step, snapshot.world).lines()


@every_run
def test_steps_equal_a_jump_and_going_back_shows_the_same_again(name):
    stepped = begun(name)
    before = stepped.snapshot()
    moments = []
    for _ in range(45):
        now = stepped.apply(Advance(1))
        moments.append((bits(stepped), said(now)))
        if name != "mouse":  # whose rows follow the cat
            np.testing.assert_array_equal(part_way(now, Stage.CHOOSE).q, before.q)
        before = now
    jumped = begun(name)
    jumped.do(Advance(45))
    assert bits(jumped) == moments[-1][0]
    for back in (1, 7, 30):
        now = jumped.apply(Back(back))
        assert (bits(jumped), said(now)) == moments[now.steps - 1]


@every_run
def test_a_run_that_is_saved_at_any_step_opens_and_goes_on(name, tmp_path):
    simulation = begun(name)
    simulation.do(Advance(1))
    for _ in range(5):
        save_run(simulation, tmp_path / "run.qboard")
        reopened = load_run(tmp_path / "run.qboard")
        assert said(reopened.snapshot()) == said(simulation.snapshot())
        for each in (simulation, reopened):
            each.do(Advance(9))
        assert bits(reopened) == bits(simulation)


@every_run
def test_edits_are_made_again_on_the_way_forward(name, tmp_path):
    simulation = begun(name)
    edits = [Configure({"alpha": 0.01, "replay_size": 10}), ChangeWorld(load_world(RUNS[name][0]))]
    if simulation.world.axes:
        edits += [Push(1), Place(simulation.world.size // 2)]
    for edit in edits:
        for command in (Advance(12), edit, Watch(0), Advance(3)):
            simulation.apply(command)
    end = bits(simulation)
    save_run(simulation, tmp_path / "run.qboard")
    reopened = load_run(tmp_path / "run.qboard")
    reopened.do(Seek(0))
    reopened.do(Seek(end["step"]))
    assert bits(reopened) == end


@pytest.mark.parametrize("name", ["mouse", "tiles", "pole"])
def test_a_comparison_is_the_mean_of_single_runs(name):
    runs = [begun(name, seed) for seed in (5, 6, 7)]
    result = compared(Experiment(runs[0].world, [runs[0].settings], seeds=3, episodes=12))
    returns = [run.apply(Advance(episodes=12)).curve.returns for run in runs]
    np.testing.assert_allclose(result.runs[0].curve(Measure.RETURN).mean, np.mean(returns, axis=0))


@every_run
def test_measuring_skill_leaves_the_run_as_it_is(name):
    measured = begun(name)
    measured.measure_skill()
    plain = begun(name)
    for each in (measured, plain):
        each.do(Advance(episodes=2))
    assert bits(measured) == bits(plain)
    assert len(measured.snapshot().history.skill) == 2
