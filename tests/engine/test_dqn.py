"""The network against finite differences, DQN against a plain numpy copy, and the physics against Gymnasium's."""

import itertools
import math
import re

import gymnasium
import numpy as np
import pytest

from engine.algorithms.deep.batch_rows import batch_rows
from engine.commands import Advance, Push
from engine.core.motion import Motion
from engine.errors import InputError
from engine.evaluation import evaluate
from engine.explain.updates import explain
from engine.formula.terms import plain
from engine.native import trigonometry
from engine.process.base import Goal
from engine.simulation import Simulation
from engine.values.layers import Backward, Batch, backward, forward, layers_for
from engine.worlds import load_world
from tests.engine.textbook import TANGLE, learner_in, steps_of

SCALES = np.array([2.4, 2, 0.21, 2])


def q_of(layers, inputs):
    for layer in layers[:-1]:
        inputs = np.maximum(inputs @ layer[:-1] + layer[-1], 0)
    return inputs @ layers[-1][:-1] + layers[-1][-1]


def finite_differences(loss, layers):
    slopes = [np.zeros_like(layer) for layer in layers]
    for layer, slope in zip(layers, slopes, strict=True):
        for place in np.ndindex(layer.shape):
            kept = layer[place]
            layer[place] = kept + 1e-7
            above = loss()
            layer[place] = kept - 1e-7
            slope[place] = (above - loss()) / 2e-7
            layer[place] = kept
    return slopes


@pytest.mark.parametrize(
    ("n_inputs", "n_hidden", "n_outputs", "n_rows"), [(4, 32, 2, 32), (7, 19, 17, 5), (1, 1, 1, 1)]
)
def test_the_gradient_is_that_of_finite_differences(n_inputs, n_hidden, n_outputs, n_rows):
    rng = np.random.default_rng(3)
    layers = layers_for(n_inputs, n_hidden, n_outputs)
    weights = np.zeros(layers[2].end(), np.float32)

    def blocks(flat):
        return [flat[layer.first : layer.end()].reshape(-1, layer.n_columns)[:, : layer.n_units] for layer in layers]

    for block in blocks(weights):
        block[:] = rng.normal(0.1, 0.4, block.shape)
    matrices = [block.astype(float) for block in blocks(weights)]
    inputs = rng.normal(size=(n_rows, n_inputs)).astype(np.float32)
    targets = rng.normal(size=(n_rows, n_outputs))
    batch = Batch.empty(layers, n_rows)
    batch.inputs[: inputs.size] = inputs.ravel()
    forward(layers, weights, batch, n_rows)
    size = n_rows * layers[2].n_columns
    outputs = batch.outputs[:size].reshape(n_rows, -1)[:, :n_outputs]
    np.testing.assert_allclose(outputs, q_of(matrices, inputs), rtol=1e-4, atol=1e-5)

    room = Backward.empty(layers, n_rows)
    room.errors.outputs[:size].reshape(n_rows, -1)[:, :n_outputs] = 2 * (outputs - targets)
    backward(layers, weights, batch, room, n_rows)
    slopes = finite_differences(lambda: ((q_of(matrices, inputs) - targets) ** 2).sum(), matrices)
    for found, slope in zip(blocks(room.gradient), slopes, strict=True):
        np.testing.assert_allclose(found, slope, rtol=1e-3, atol=2e-3)
    assert np.count_nonzero(room.gradient[: len(weights)]) == sum(map(np.count_nonzero, blocks(room.gradient)))


@pytest.mark.parametrize("switch", [{}, {"double": True}, {"target_net": False}, {"replay": False}])
def test_dqn_learns_as_a_plain_copy_of_it_does(switch):
    settings = {"hidden_units": 5, "batch_size": 6, "replay_size": 20, "learning_starts": 30, "target_every": 7}
    run = Simulation.of("cart-pole", alpha=0.05, alpha_steps=100, **settings, **switch)
    net = list(run.snapshot().parameters.layers)
    means = [np.zeros_like(layer) for layer in net]
    squares = [np.zeros_like(layer) for layer in net]
    steps = []
    terminal_rows = 0
    for number in range(1, 46):
        run.do(Advance(1))
        step = run.process.last_step()
        steps.append(step)
        if (number - 1) % 7 == 0 or "target_net" in switch:
            target_net = [layer.copy() for layer in net]
        assert step.n_updates == (0 if number < 30 else 1 if "replay" in switch else 6)
        if number < 30:
            continue
        assert max(row.age for row in batch_rows(step)) < (1 if "replay" in switch else 20)
        drawn = [steps[-1 - row.age] for row in batch_rows(step)]
        terminal_rows += sum(each.terminal for each in drawn)
        rows = np.arange(len(drawn))
        states = np.array([each.point for each in drawn]) / SCALES
        next_states = np.array([each.next_point for each in drawn]) / SCALES
        actions = [each.action for each in drawn]
        chosen = q_of(net if "double" in switch else target_net, next_states).argmax(axis=1)
        targets = 1 + 0.99 * q_of(target_net, next_states)[rows, chosen] * [not each.terminal for each in drawn]

        def loss(states=states, rows=rows, actions=actions, targets=targets):
            return ((q_of(net, states)[rows, actions] - targets) ** 2).mean()

        np.testing.assert_allclose([update.target for update in step.updates], targets, atol=2e-3)
        alpha = 0.05 * (1 - (number - 1) / 100)
        assert step.update.alpha == pytest.approx(alpha)
        for layer, slope, mean, square in zip(net, finite_differences(loss, net), means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            t = number - 29
            layer -= alpha * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        np.testing.assert_allclose([update.new for update in step.updates], q_of(net, states)[rows, actions], atol=2e-3)
    assert terminal_rows or "replay" in switch
    assert run.snapshot().settings.epsilon == pytest.approx(1 - 45 / 10_000)


def test_a_batch_is_drawn_evenly_from_all_of_the_replay_and_its_targets_use_only_available_actions():
    settings = {"hidden_units": 3, "batch_size": 8, "replay_size": 5, "learning_starts": 5, "target_net": False}
    learner = learner_in(TANGLE, algorithm="dqn", **settings)
    learner.advance(Goal(steps=5))
    ages = []
    for _ in range(60):
        q = learner.snapshot().q
        (step,) = steps_of(learner, 1)
        for row in batch_rows(step):
            ages.append(row.age)
            after = row.update.next_state
            values = [q[after, action] for action in TANGLE.actions_of(after).values()]
            assert row.next_value == pytest.approx(max(values, default=0), abs=1e-5)
    assert np.bincount(ages) == pytest.approx([96] * 5, abs=30)


@pytest.mark.parametrize("seed", range(3))  # the benchmark has twenty
def test_the_defaults_balance_the_pole(seed):
    run = Simulation.of("cart-pole", seed=seed)
    now = run.apply(Advance(50_000))
    assert evaluate(run.process, episodes=20).mean_return >= 475
    assert (now.settings.alpha, now.settings.epsilon) == pytest.approx((0.0001, 0.05), rel=0.01)


def test_a_network_learns_a_small_grids_values_and_takes_only_available_actions():
    run = Simulation.of("four-by-three", algorithm="dqn", gamma=0.9, epsilon_min=1)
    table = Simulation.of("four-by-three", algorithm="value-iteration", gamma=0.9).apply(Advance(episodes=200))
    now = run.apply(Advance(50_000))
    np.testing.assert_allclose(now.q, table.q, atol=0.1)


def test_a_remembered_reward_is_written_as_the_world_pays_it():
    run = Simulation.of("four-by-three", algorithm="dqn", gamma=0, learning_starts=1)
    step = run.apply(Advance(1)).last_step
    assert re.fullmatch(r"y = −0.04 \+ 0 · \(?−?[\d.]{1,7}\)? = −0.04", plain(explain(step, run.world).sum))


def test_the_target_and_the_error_follow_from_the_numbers_on_show():
    run = Simulation.of("cart-pole")
    for _ in range(40):
        working = explain(run.apply(Advance(1001)).last_step, run.world)
        *given, target = numbers_in(plain(working.sum))
        old, error, _ = numbers_in(plain(working.parts))[-3:]
        assert error == pytest.approx(target - old, abs=1e-9)
        if given:
            reward, gamma, next_value = given
            assert target == pytest.approx(reward + gamma * next_value, rel=5e-4)


def numbers_in(text):
    return [float(found) for found in re.findall(r"-?\d[\d.]*", text.replace("−", "-"))]


def test_a_network_too_large_is_refused():
    with pytest.raises(InputError, match="from 1 to 256"):
        Simulation.of("cart-pole", hidden_units=10_000)


@pytest.mark.parametrize(("world", "name"), [("cart-pole", "CartPole-v1"), ("mountain-car", "MountainCar-v0")])
def test_the_physics_is_gymnasiums(world, name):
    run = Simulation.of(world, epsilon=0.3)
    theirs = gymnasium.make(name).unwrapped
    endings = 0
    for _ in range(3000):
        run.do(Advance(1))
        step = run.process.last_step()
        theirs.reset(seed=0)
        theirs.state = np.array(step.point)
        _, reward, terminated, _, _ = theirs.step(step.action)
        np.testing.assert_allclose(step.next_point, theirs.state, rtol=0, atol=1e-13)
        assert (step.reward, step.terminal) == (reward, terminated)
        endings += terminated
    assert endings


@pytest.mark.parametrize(
    ("world", "name", "point"),
    [
        ("cart-pole", "CartPole-v1", (2.39, 1, 0, 0)),
        ("cart-pole", "CartPole-v1", (0, 0, 0.2, 1)),
        ("mountain-car", "MountainCar-v0", (0.45, 0.0699)),
        ("mountain-car", "MountainCar-v0", (0.3, 0.0699)),
        ("mountain-car", "MountainCar-v0", (1.19, 0.02)),
    ],
)
def test_the_physics_is_gymnasiums_at_the_limits_on_both_sides(world, name, point):
    world = load_world(world)
    motion = Motion.empty(len(point))
    theirs = gymnasium.make(name).unwrapped
    for side, action in itertools.product((-1, 1), range(world.n_actions)):
        theirs.reset(seed=0)
        theirs.state = side * np.array(point, float)
        if theirs.observation_space.contains(theirs.state.astype(np.float32)):
            motion.place(theirs.state)
            reached, _ = world.dynamics_with(motion).move(None, 0, action, world.n_actions)
            terminated = theirs.step(action)[2]
            np.testing.assert_allclose(motion.reached, theirs.state, rtol=0, atol=1e-13)
            assert (reached == world.end) == terminated


def test_cos_and_sin_are_exact_to_the_last_few_bits():
    for angle in np.linspace(-3.7, 3.7, 501).tolist():
        assert trigonometry.cos(angle) == pytest.approx(math.cos(angle), abs=1e-14)
        assert trigonometry.sin(angle) == pytest.approx(math.sin(angle), abs=1e-14)


def test_a_push_changes_only_the_poles_speed():
    run = Simulation.of("cart-pole")
    before = run.apply(Advance(3))
    after = run.apply(Push(-1))
    assert np.subtract(after.point, before.point) == pytest.approx([0, 0, 0, -0.4])
    assert run.apply(Advance(1)).last_step.point == after.point
    with pytest.raises(InputError, match="Nothing can be pushed"):
        Simulation.of("cliff").do(Push(1))
