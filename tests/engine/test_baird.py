"""Baird's counterexample, against Sutton and Barto's Figure 11.2."""

import numpy as np
import pytest

import engine
from engine.errors import InputError
from engine.worlds import load_world

START = np.array([1, 1, 1, 1, 1, 1, 10, 1.0])


def weights_of(run):
    return np.array(list(run.weights.values()))


def test_expected_sweeps_over_its_model_and_features_give_the_books_figure():
    world = load_world("baird")
    weights = weights_of(engine.Run("baird"))
    assert weights.tolist() == START.tolist()
    entries = [state * world.n_actions + world.initial_policy[state].argmax() for state in range(world.size)]
    next_states = [world.outcomes.of(entry)[0].next_state for entry in entries]
    for _ in range(1000):
        values = world.features @ weights
        weights += 0.01 / 7 * (world.gamma * values[next_states] - values) @ world.features
    assert weights[7] == pytest.approx(335.001, abs=5e-4)


def test_the_shared_weight_runs_away():
    shared = [engine.Run("baird", seed=seed).train(steps=1000).weights["w8"] for seed in range(60)]
    assert np.mean(shared) == pytest.approx(330, rel=0.1)


@pytest.mark.parametrize("without", [{"features": "none", "initial_q": 12}, {"epsilon": 0}, {"gamma": 0}])
def test_it_settles_without_any_one_of_the_triad(without):
    assert abs(engine.Run("baird", **without).train(steps=1_000_000).values["s7"]) < 0.01


def test_it_stops_with_a_reason_before_the_numbers_overflow():
    run = engine.Run("baird")
    with pytest.raises(InputError, match="blown up"):
        run.train(steps=10_000_000)
    assert np.isfinite(weights_of(run)).all()
