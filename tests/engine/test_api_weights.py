"""Features, tiles and networks from Python."""

import numpy as np
import pytest

from engine import InputError, Run, compare_setups, replay_steps
from engine.environment import WorldEnv
from tests.engine.histories import NARROW

STEP = [("S", "go", 5, "T")]
RATES = {"alpha": 0.1, "gamma": 0.5}


@pytest.mark.parametrize(
    ("features", "weights"),
    [
        ({("S", "go"): [2, -1], ("T", "go"): np.array([1, 1])}, [1, 3]),
        ({"S": {"go": (2, -1)}, "T": {"go": (1, 1)}}, np.array([1, 3])),
        ({"S": {"go": {"f1": 2, "f2": -1}}, "T": {"go": {"f2": True, "f1": 1}, "wait": {"f1": 1}}}, {"f2": 3, "f1": 1}),
    ],
)
def test_features_may_be_a_dict(features, weights):
    worked = replay_steps(STEP, features=features, weights=weights, **RATES)
    assert worked.weights == pytest.approx({"f1": 2.6, "f2": 2.2})
    assert worked.updates[0]["weights"] == worked.weights
    assert "w₁ ← 1 + 0.1 · 8 · 2 = 2.6" in worked.updates[0].working


def test_a_features_name_may_be_any_text():
    features = {"S": {"a": 1, "x=1; y": 2}, "T": {"a": 0, "x=1; y": 1}}
    worked = replay_steps(STEP, algorithm="td0", features=features, weights={"x=1; y": 2}, **RATES)
    assert worked.weights == pytest.approx({"a": 0.2, "x=1; y": 2.4})  # δ = 5 + 0.5 · 2 − 4


def test_features_may_be_an_array_by_the_worlds_numbers():
    one_hot = np.eye(NARROW.slots.size).reshape(NARROW.size, NARROW.n_actions, -1)
    linear = Run(NARROW, features=one_hot).train(20)
    assert linear.q == Run(NARROW).train(20).q
    assert linear.weights["f2"] == linear.q["A1"]["east"]
    by_state = Run(NARROW, features=np.arange(4).reshape(4, 1), weights=[2])
    assert by_state.q["A2"] == {"north": 4, "east": 4, "south": 4, "west": 4}


@pytest.mark.parametrize(
    ("features", "cause"),
    [
        (np.ones((3, 4, 2)), r"shape \(4, 4, 2\), not \(3, 4, 2\)"),
        (np.array([[1, np.nan]] * 4), "f2: 'nan' is not a number"),
        ({"A1": [1, 2], "B1": [1]}, "differ in length"),
        ({"A1": [1], ("B1", "east"): [1]}, "not both"),
        ({"A1": [1]}, "no row for B1"),
        (len, "Give a name, a file, a dict, or an array"),
    ],
)
def test_features_that_do_not_fit_are_refused(features, cause):
    with pytest.raises(InputError, match=cause):
        Run(NARROW, features=features)


def test_a_saved_run_holds_its_features_and_needs_their_file_no_more(tmp_path):
    file = tmp_path / "features.csv"
    file.write_text("state,steps to go\nA1,2\nB1,1\nA2,1\n")
    run = Run(NARROW).reset(features=file).train(5)
    run.save(tmp_path / "run.qboard")
    file.unlink()
    assert Run(tmp_path / "run.qboard").train(5).weights == run.train(5).weights


def test_weights_carry_to_another_board(caplog):
    trained = Run("cat-and-mouse", features="mouse").train(30)
    abroad = Run("cat-30x30", weights=trained.weights)
    assert abroad.weights == trained.weights
    assert abroad.evaluate(20).mean_score > 6
    assert abroad.q == {} and "cannot be listed" in caplog.text
    assert not hasattr(Run("cliff"), "weights")


def test_q_at_a_point_is_what_a_step_from_there_goes_by():
    run = Run("mountain-car").train(steps=500)
    point = run.snapshot().point
    q = run.q_at(point)
    assert run.q_at([[point, (0, 0)]] * 3).shape == (3, 2, 3)
    step = run.step()
    assert step["old"] == q[("left", "coast", "right").index(step["action"])] != 0
    assert run.q_at(point).sum() - q.sum() == pytest.approx(step["new"] - step["old"])
    for wrong in ([0], [0, np.nan], "left"):
        with pytest.raises(InputError, match="2 finite numbers: position, velocity"):
            run.q_at(wrong)


def test_a_networks_layers_give_its_q():
    run = Run("cart-pole").train(steps=1100)
    point = np.array([0.3, -0.2, 0.05, 0.4])
    units = point / (2.4, 2, 0.21, 2)
    for layer in run.network["layers"]:
        q = units @ layer["weights"] + layer["biases"]
        units = np.maximum(q, 0)
    np.testing.assert_allclose(run.q_at(point), q, rtol=1e-4)


def test_a_table_of_q_is_refused_where_it_would_be_ignored():
    with pytest.raises(InputError, match="starting weights"):
        Run(NARROW, q={"A1": {"east": 1}}, features="coordinates")
    with pytest.raises(InputError, match="random weights"):
        Run(NARROW, q={"A1": {"east": 1}}, algorithm="dqn")


def test_a_comparison_tells_a_list_of_weights_from_a_list_of_set_ups():
    features = np.ones((4, 1))
    sizes = {"episodes": 2, "seeds": 2}
    assert len(compare_setups(NARROW, features=features, weights=[1, 2, 3, 4], **sizes)) == 1
    assert len(compare_setups(NARROW, features=features, weights=[[1], [2]], **sizes)) == 2
    runs = compare_setups(NARROW, features=["none", features], **sizes)
    assert [run["label"] for run in runs] == ["Q-learning, Table", "Q-learning, f1"]


@pytest.mark.parametrize("name", ["mountain-car", "cart-pole"])
def test_an_environment_of_real_numbers_observes_its_point(name):
    env, other = WorldEnv(name), WorldEnv(name)
    point, _ = env.reset(seed=1)
    other.reset(seed=2)
    terminated = False
    while not terminated:
        other.reset()  # which has a point of its own
        after, _, terminated, truncated, _ = env.step(0 if point[1] < 0 else env.action_space.n - 1)
        assert after in env.observation_space and not truncated
        moved = 0.02 * point[1] if name == "cart-pole" else after[1]
        assert after[0] - point[0] == pytest.approx(moved, abs=1e-6) or after[1] == 0  # at the wall
        point = after
    assert point[0] >= 0.5 if name == "mountain-car" else abs(point[2]) > 0.2094


def test_a_mouse_that_begins_on_the_large_board_learns_to_eat():
    mice = [Run("cat-30x30", seed=seed).train(episodes=300) for seed in range(10)]
    assert sum(mouse.evaluate(episodes=5).mean_score > 5 for mouse in mice) >= 9
