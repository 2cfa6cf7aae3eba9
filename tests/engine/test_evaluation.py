"""Greedy play in any world, from Python and from the command line."""

import json

import pytest
from click.testing import CliRunner

import engine
from app.cli import qboard
from engine.commands import Advance
from engine.errors import InputError
from engine.evaluation import evaluate
from engine.learning.learner import Learner
from engine.process.base import Goal
from engine.settings import settings_for
from engine.simulation import Simulation
from tests.engine.histories import ROOM


def test_q_learning_walks_the_edge_of_the_cliff_once_it_stops_exploring():
    run = engine.Run("cliff", alpha=0.5).train(500)
    assert run.curve.returns[-100:].mean() < -25
    assert run.evaluate(7) == (7, -13, 13, 0, 0, 1000)


def test_an_evaluation_leaves_the_run_as_it_was():
    evaluated = engine.Run("cliff").train(steps=777)
    evaluated.evaluate()
    assert evaluated.train(50).q == engine.Run("cliff").train(steps=777).train(50).q


def test_a_planner_is_evaluated_by_its_policy():
    simulation = Simulation.of("cliff", algorithm="value-iteration")
    simulation.do(Advance(episodes=30))
    assert evaluate(simulation.process).mean_return == -13


def test_a_policy_that_goes_round_for_ever_is_cut_off_with_a_warning(caplog):
    run = engine.Run("cliff", alpha=0.5).train(20)
    result = run.evaluate(3, max_steps=50)
    assert (result.cut_off, result.mean_steps, result.mean_return) == (3, 50, -50)
    assert "3 episodes were cut off after 50 steps" in caplog.text
    assert run.evaluate(3).mean_steps == 1000


def test_the_seed_fixes_the_episodes():
    run = engine.Run("cat-and-mouse").train(5000)
    assert run.evaluate() == run.evaluate(seed=0) != run.evaluate(seed=1)


@pytest.mark.parametrize("given", [{"episodes": 0}, {"episodes": 1.5}, {"max_steps": 0}, {"seed": -1}])
def test_bad_counts_are_refused(given):
    with pytest.raises(InputError):
        engine.Run("cliff").evaluate(**given)


def test_features_are_evaluated_as_the_table_is():
    table = Learner(ROOM, settings_for(ROOM))
    linear = Learner(ROOM, settings_for(ROOM, {"features": "one-hot"}))
    untrained = evaluate(table)
    for learner in (linear, table):
        learner.advance(Goal(steps=3000))
    assert evaluate(linear) == evaluate(table) != untrained


def test_the_command_evaluates_a_saved_run_and_leaves_its_file(tmp_path):
    path = tmp_path / "mouse.qboard"
    run = engine.Run("cat-and-mouse").train(10_000)
    run.save(path)
    saved = path.read_bytes()
    result = CliRunner().invoke(qboard, ["evaluate", str(path), "--episodes", "200", "--json"])
    fields = json.loads(result.stdout)
    assert fields == run.evaluate(200)._asdict()
    assert fields["mean_score"] > 25 and result.stderr == ""
    assert "mean cheeses" in CliRunner().invoke(qboard, ["evaluate", str(path)]).stdout
    assert path.read_bytes() == saved


def test_the_command_says_that_a_world_has_learned_nothing():
    result = CliRunner().invoke(qboard, ["evaluate", "cliff"])
    assert result.exit_code == 0
    assert "Nothing has been learned yet" in result.stderr and "cut off after 1,000 steps" in result.stderr
    assert CliRunner().invoke(qboard, ["evaluate", "cliff", "--episodes", "0"]).exit_code == 2


@pytest.mark.parametrize("world", ["cat-and-mouse", "cat-8x8", "cat-unsw"])
def test_the_usual_games_teach_a_mouse_with_features_to_eat(world):
    for seed in range(6):
        simulation = Simulation.of(world, features="mouse", seed=seed)
        simulation.do(Advance(episodes=simulation.settings.usual_episodes(simulation.world)))
        assert evaluate(simulation.process, 20).mean_score > 1
