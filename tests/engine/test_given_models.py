"""Worlds from arrays, and from Gymnasium environments that the caller has made."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from pytest import approx

import engine
from engine.environment import WorldEnv
from engine.worlds import arrays
from tests.engine.histories import bits

# The forest of the MDP toolboxes: wait, or cut.
FOREST_P = [[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0], [1, 0, 0], [1, 0, 0]]]
FOREST_R = [[0, 0], [0, 1], [4, 2]]
CHAIN = np.array([np.eye(3), [[0, 1, 0], [0, 0, 1], [0, 0, 1]]])  # stay, or go on


def test_the_forest_has_its_published_values():
    best = engine.solve(engine.from_arrays(FOREST_P, FOREST_R))
    assert best.values == approx({"0": 26.244, "1": 29.484, "2": 33.484})
    assert best.policy == {"0": ["0"], "1": ["0"], "2": ["0"]}


@pytest.mark.parametrize("is_written", [True, False])
def test_a_random_model_satisfies_bellmans_equation(monkeypatch, is_written):
    if not is_written:
        monkeypatch.setattr(arrays, "MAX_WRITTEN_OUTCOMES", 0)
    rng = np.random.default_rng(0)
    P = rng.dirichlet(np.ones(5), (3, 5))
    R = rng.normal(size=(3, 5, 5))
    R[0, 1] = R[1, 2, 3] = -np.inf
    world = engine.from_arrays(P, R, gamma=0.7)
    found = engine.solve(world).snapshot()
    q = (P * (R + 0.7 * found.values)).sum(axis=2).T
    assert np.nan_to_num(found.q, nan=-np.inf) == approx(q)
    assert world.actions_of(1) == {"1": 1, "2": 2}
    assert bool(world.text) == is_written


def test_an_absorbing_state_ends_an_episode_only_if_it_pays_nothing():
    run = engine.Run(engine.from_arrays(CHAIN, [-1, -1, 0], start=0), gamma=1, alpha=1).train(30)
    assert (run.episodes, run.values) == (30, {"0": -2, "1": -1, "2": 0})
    assert engine.solve(engine.from_arrays(CHAIN, [0, 0, 1]), gamma=0.5).values == approx({"0": 0.5, "1": 1, "2": 2})


@pytest.mark.parametrize(
    ("P", "R", "more", "said"),
    [
        (CHAIN.transpose(1, 0, 2), FOREST_R, {}, r"P.transpose\(1, 0, 2\)"),
        (CHAIN, np.zeros((2, 3)), {}, r"shape \(3, 2\)"),
        (CHAIN * 0.9, FOREST_R, {}, r"P\[0, 0\] adds up to 0.9"),
        (CHAIN * [[[0]], [[1]]], FOREST_R, {}, "reward of -np.inf"),
        (-CHAIN, FOREST_R, {}, r"P\[0, 0, 0\] is -1.0"),
        (CHAIN * np.nan, FOREST_R, {}, "is nan"),
        (CHAIN, [0, np.inf, 0], {}, r"R\[1\] is inf"),
        ([[[1], [1, 0]]], [0], {}, "rows of one length"),
        (CHAIN, [-np.inf] * 3, {}, "Every state is terminal"),
        (CHAIN, [1, 1, 0], {"start": 2}, "cannot be a start"),
        (CHAIN, [1, 1, 0], {"start": [0.5, 0.5, 0]}, "a state's number"),
        (CHAIN, [1, 1, 0], {"max_steps": 0}, "max_steps"),
    ],
)
def test_unsound_arrays_are_refused(P, R, more, said):
    with pytest.raises(engine.InputError, match=said):
        engine.from_arrays(P, R, **more)


def test_an_environment_is_solved_with_its_options_and_left_as_it_was():
    env = gymnasium.make("FrozenLake-v1", desc=["SFF", "HHG"], is_slippery=False, render_mode="human")
    env.unwrapped.s = 1
    generator = env.unwrapped.np_random.bit_generator.state
    assert engine.solve(env, gamma=0.5).values["0"] == approx(0.25)
    assert (env.unwrapped.s, env.render_mode) == (1, "human")
    assert env.unwrapped.np_random.bit_generator.state == generator


def test_an_environments_wrappers_count():
    assert engine.Run(gymnasium.wrappers.TimeLimit(FrozenLakeEnv(), 7)).simulation.world.max_steps == 7
    with pytest.raises(engine.InputError, match="does more than its table P says"):
        engine.solve(gymnasium.wrappers.TransformReward(FrozenLakeEnv(), lambda reward: reward - 1))
    with pytest.raises(engine.InputError, match="no table of outcomes"):
        engine.Run(gymnasium.make("CartPole-v1"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: engine.from_arrays(CHAIN, [[-np.inf, 1 / 3], [0, 1e-20], [0, 0]], max_steps=5),
        lambda: gymnasium.make("CliffWalking-v1"),
        lambda: WorldEnv("lecture-2"),
    ],
)
def test_a_run_saves_and_goes_on_as_it_would_have(tmp_path, make):
    run = engine.Run(make()).train(steps=50)
    run.save(tmp_path / "run.qboard")
    assert bits(engine.Run(tmp_path / "run.qboard").train(steps=50).simulation) == bits(run.train(steps=50).simulation)


def test_a_run_in_an_altered_environment_is_not_saved_as_the_registered_one(tmp_path):
    env = gymnasium.make("CliffWalking-v1")
    env.unwrapped.P[36][0] = [(1.0, 47, 5, True)]
    with pytest.raises(engine.InputError, match=r"changed after `gymnasium\.make`"):
        engine.Run(env).save(tmp_path / "run.qboard")
    assert not list(tmp_path.iterdir())
