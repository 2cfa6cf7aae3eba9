import math

import numpy as np
import pytest

import engine
from engine.explain.cycle import part_way
from engine.explain.updates import explain
from engine.formula.pseudo_code import Stage
from engine.formula.terms import plain
from engine.process.base import Goal
from engine.worlds import load_world
from tests.engine.textbook import TANGLE, learner_in, steps_of

FORK = "state,action,reward,next_state\nA,left,1,B\nB,right,2,\n"


def test_reinforce_by_hand():
    done = engine.replay_steps(FORK, algorithm="reinforce", alpha=0.5, gamma=1)
    assert done.preferences["A"] == {"left": 0.75, "right": -0.75}
    assert done.probabilities["A"]["left"] == pytest.approx(0.8175745)
    assert done.probabilities["B"]["right"] == pytest.approx(0.7310586)


def test_actor_critic_by_hand():
    done = engine.replay_steps(FORK, algorithm="actor-critic", alpha=0.5, alpha_v=0.5, gamma=1)
    assert done.values == {"A": 0.5, "B": 1}
    assert done.probabilities["A"]["left"] == pytest.approx(0.6224593)
    assert done.probabilities["B"]["right"] == pytest.approx(0.7310586)


def test_reinforce_finds_the_corridors_best_policy_and_is_evaluated_by_it():
    runs = [
        engine.Run("corridor", algorithm="reinforce", baseline=True, alpha=2**-9, alpha_v=2**-6, seed=seed)
        for seed in range(9)
    ]
    assert runs[0].probabilities["s"]["right"] == pytest.approx(0.05)
    for run in runs:
        run.train(2000)
    assert np.median([run.probabilities["s"]["right"] for run in runs]) == pytest.approx(2 - math.sqrt(2), abs=0.05)
    right = runs[0].probabilities["s"]["right"]
    exact = -2 * (2 - right) / (right * (1 - right))
    assert runs[0].evaluate(episodes=5000).mean_return == pytest.approx(exact, abs=0.5)


@pytest.mark.parametrize("algorithm", ["reinforce", "actor-critic"])
def test_before_the_update_the_board_has_the_old_preferences(algorithm):
    learner = learner_in(TANGLE, algorithm=algorithm, baseline=True)
    before = learner.snapshot()
    for _ in steps_of(learner, 40):
        after = learner.snapshot()
        shown = part_way(after, Stage.MOVE)
        assert np.array_equal(shown.preferences, before.preferences, equal_nan=True)
        assert np.array_equal(shown.values, before.values)
        before = after


def test_a_policy_that_has_become_certain_says_so_and_the_run_goes_on():
    learner = learner_in(load_world("cliff"), algorithm="reinforce", alpha=1)
    learner.advance(Goal(episodes=20))
    explanation = explain(learner.last_step(), learner.world)
    assert "(1 − 1)" in plain(explanation.sum) and "smaller α" in explanation.look_ahead
    assert np.isfinite(learner.preferences()[learner.world.available]).all()
