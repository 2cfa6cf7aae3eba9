"""The exact solvers against linear algebra and a search of every policy."""

import tracemalloc

import numpy as np
import pytest
from pytest import approx

from engine.core.work import finish
from engine.errors import InputError
from engine.solver import exact, linear
from engine.solver.exact import optimal_values, policy_values
from engine.worlds import load_world
from tests.engine.planning_worlds import best_of_all, dense, graph, open_grid, policies, random_world, solved, uniform

SLIPPERY = "slip = { forward = 0.8, left = 0.1, right = 0.1 }\n"


@pytest.fixture(params=["as a small world", "as a large world"])
def either_way(request, monkeypatch):
    if "large" in request.param:
        monkeypatch.setattr(linear, "MAX_ELIMINATED", 0)
        monkeypatch.setattr(exact, "MAX_ELIMINATED", 0)


def optimum(world, gamma=1.0, epsilon=0.0):
    return finish(optimal_values(world, gamma, epsilon))


def best(world, solution, state):
    number = world.find_state(state)
    return [world.action_name(number, slot) for slot in np.flatnonzero(solution.best[number])]


@pytest.mark.parametrize("gamma", [0, 0.5, 0.95, 0.9999, 1])
@pytest.mark.parametrize("epsilon", [0, 0.2, 1])
def test_the_optimum_is_the_best_of_all_policies(either_way, gamma, epsilon):
    for seed in range(10):
        world = random_world(seed, leak=0.02 * (gamma == 1))
        solution = optimum(world, gamma, epsilon)
        assert solution.values == approx(best_of_all(world, gamma, epsilon), abs=1e-6)
        assert solution.bound <= 1e-6
        assert solved(world, gamma, solution.probabilities) == approx(solution.values, abs=1e-6)


@pytest.mark.parametrize("gamma", [0, 0.9, 0.9999, 1])
def test_a_policy_has_the_values_of_a_linear_solve(either_way, gamma):
    for seed in range(10):
        world = random_world(seed, 30, leak=0.01 * (gamma == 1))
        found = finish(policy_values(world, gamma, uniform(world)))
        assert found.values == approx(solved(world, gamma, uniform(world)), abs=1e-6)


@pytest.mark.parametrize("rewards", [(0, 0, 0, -1), (0, 0, 0, 1), (0, 0, 0, -3.3, 1), (-1, -1, -3.3, 0.7)])
def test_undiscounted_values_are_the_limit_of_discounted_ones(either_way, rewards):
    finite = 0
    for seed in range(60):
        world = random_world(seed, 4, rewards)
        near = best_of_all(world, 1 - 1e-7)
        nearer = best_of_all(world, 1 - 1e-9)
        if np.abs(near - nearer).max() > 10:
            with pytest.raises(InputError, match=r"diverge: from s\d"):
                optimum(world)
            continue
        finite = finite + 1
        solution = optimum(world)
        assert solution.values == approx(nearer, rel=1e-4, abs=1e-4)
        assert (solution.best.any(axis=1) == ~world.terminal).all()
        for policy in policies(world, solution.best):  # however the ties are broken
            assert solved(world, 1 - 1e-9, policy) == approx(nearer, rel=1e-4, abs=1e-4)
    assert finite >= 10


def test_a_free_loop_is_worth_nothing_and_beats_a_costly_exit(either_way):
    world = graph(("a", "bait", "b", 1), ("a", "wait", "a", 0), ("b", "pay", "end", -2))
    assert optimum(world).values.tolist() == [0, -2, 0]
    assert best(world, optimum(world), "a") == ["wait"]


def test_the_best_policy_arrives_though_waiting_ties():
    world = open_grid(25, "", "terminal = true, reward = 1")
    solution = optimum(world)
    assert solution.values[:-1] == approx(1)
    assert solution.tied[:-1].all()
    assert best(world, solution, "C3") == ["east", "south"]


def test_a_loop_whose_rewards_cancel_does_not_diverge(either_way):
    loop = [("a", "on", "b", 0.1), ("b", "on", "c", 0.2), ("c", "on", "d", -0.3), ("d", "on", "a", 0)]
    world = graph(*loop, ("c", "out", "end", -0.3))
    assert optimum(world).values == approx([0, -0.1, -0.3, 0, 0], abs=1e-9)
    assert best(world, optimum(world), "c") == ["out"]


def test_a_loop_that_pays_a_little_diverges(either_way):
    world = graph(("a", "on", "b", 5), ("b", "on", "a", -4.999999), ("b", "out", "end", 100))
    with pytest.raises(InputError, match="diverge: from a the agent can gain"):
        optimum(world)


def test_a_gamma_next_to_one(either_way):
    gamma = 1 - 2.0**-27
    world = graph(("a", "stay", "a", 1), ("a", "go", "b", 0), ("b", "go", "a", 2.5))
    assert optimum(world, gamma).values[1] == approx(2.5 / ((1 - gamma) * (1 + gamma)), abs=1e-6, rel=0)


def test_a_long_random_walk_takes_the_known_time():
    size = 1500
    arcs = [(f"s{s}", name, f"s{s + step}", -1) for s in range(1, size) for name, step in (("l", -1), ("r", 1))]
    world = graph(*arcs)
    found = finish(policy_values(world, 1, uniform(world)))
    assert found.values[: size - 1] == approx([-s * (size - s) for s in range(1, size)], abs=1e-6, rel=0)


@pytest.mark.parametrize("gamma", [0.99, 0.999999, 1])
def test_a_slippery_grid_is_greedy_about_its_own_values(gamma):
    world = open_grid(22, SLIPPERY + "step_reward = -1")
    solution = optimum(world, gamma)
    (chances, rewards) = dense(world)
    values = solved(world, gamma, solution.probabilities, (chances, rewards))
    assert solution.values == approx(values, abs=1e-6)
    assert (rewards + gamma * chances @ values).max(axis=1) == approx(values, abs=1e-7)
    assert best(world, solution, "A1") == ["east", "south"]


def test_tiny_values_still_tell_the_way():
    world = open_grid(40, "", "terminal = true, reward = 1")
    assert best(world, optimum(world, 0.5), "B2") == ["east", "south"]


def test_memory_follows_the_outcomes():
    world = open_grid(60, SLIPPERY + "step_reward = -1")
    optimum(open_grid(21))
    tracemalloc.start()
    optimum(world)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150 * len(world.outcomes.reward) < world.size**2


def test_cat_and_mouse_has_an_optimum():
    world = load_world("cat-and-mouse")
    solution = optimum(world, 0.9)
    values = np.append(solution.values, 0)
    for entry in range(0, world.slots.size, 97):
        backup = sum(p * (reward + 0.9 * values[to]) for p, to, reward in world.outcomes.of(entry))
        assert solution.q.flat[entry] == approx(backup, abs=1e-6)


def test_a_plateau_is_crossed_in_a_few_rounds(monkeypatch):
    rounds = []
    monkeypatch.setattr(exact, "evaluate", lambda *given: rounds.append(1) or linear.evaluate(*given))
    assert optimum(open_grid(40, SLIPPERY, "terminal = true, reward = 1")).values[:-1] == approx(1)
    assert len(rounds) <= 4
