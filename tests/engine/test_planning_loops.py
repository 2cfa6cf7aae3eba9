"""Loops at γ = 1: which tied actions are listed, which policies are marked, and what is noted."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.commands import Advance
from engine.core.policy_arrays import as_bits
from engine.core.work import finish
from engine.planning.accuracy import measure_accuracy, overestimate_note, verdict
from engine.planning.planner import Planner
from engine.planning.truth import find_truth, solution_snapshot, truth_query
from engine.process.base import Goal
from engine.process.results import policy_by_name
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.solver.model import Model
from engine.solver.undiscounted import looping_actions
from tests.engine.planning_worlds import dense, graph, policies, random_world

METHODS = ["value-iteration", "policy-iteration", "policy-evaluation"]


def gambler(least_stake, heads=0.4):
    arcs = []
    for capital in range(1, 100):
        for stake in range(least_stake, min(capital, 100 - capital) + 1):
            arcs.append((str(capital), str(stake), str(capital + stake), float(capital + stake == 100), heads))
            arcs.append((str(capital), str(stake), str(capital - stake), 0.0, 1 - heads))
    return graph(*arcs)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("heads", [0.25, 0.4, 0.5])
def test_a_stake_of_0_changes_no_best_stake(method, heads):
    policy = engine.solve(gambler(0, heads), method, gamma=1).policy
    assert policy == engine.solve(gambler(1, heads), method, gamma=1).policy
    if heads < 0.5 and method != "policy-evaluation":
        assert policy["51"] == ["1", "49"]


@pytest.mark.parametrize("method", METHODS[:2])
def test_the_sweeps_list_the_same_stakes_and_none_is_marked(method):
    world = gambler(0)
    snapshot = Simulation.of(world, algorithm=method, gamma=1).apply(Advance(stable=1))
    best = engine.solve(gambler(1), gamma=1).policy
    assert policy_by_name(replace(snapshot, table=None)) == best
    assert all(set(stakes) <= set(best[capital]) for capital, stakes in policy_by_name(snapshot).items())
    truth = finish(find_truth(truth_query(world, snapshot.settings)))
    assert not measure_accuracy(snapshot, truth).not_optimal.any()


@pytest.mark.parametrize(("slot", "marked"), [(0, True), (1, False)])
def test_a_policy_that_only_waits_is_not_optimal(slot, marked):
    world = graph(("a", "wait", "a", 0), ("a", "go", "end", 1))
    settings = settings_for(world, {"gamma": 1})
    truth = finish(find_truth(truth_query(world, settings)))
    taken = np.zeros(world.slots.shape, bool)
    taken[0, slot] = True
    snapshot = replace(solution_snapshot(truth.optimum, world, settings), best=as_bits(taken))
    assert measure_accuracy(snapshot, truth).not_optimal.tolist() == [marked, False]


def test_an_action_that_only_leads_to_a_loop_is_listed():
    loop = [("b", "on", "c", 0), ("c", "back", "b", 0), ("c", "out", "end", 1)]
    world = graph(("a", "short", "end", 1), ("a", "long", "b", 0), *loop)
    policy = engine.solve(world, gamma=1).policy
    assert (policy["a"], policy["b"], policy["c"]) == (["short", "long"], ["on"], ["out"])


def test_the_looping_actions_are_those_that_some_policy_repeats_for_ever():
    for seed in range(40):
        world = random_world(seed, 5)
        chances = dense(world)[0]
        repeated = np.zeros(world.slots.shape, bool)
        for policy in policies(world, world.available):
            step = np.einsum("sa,san->sn", policy, chances) > 0
            leads = np.linalg.matrix_power(step | np.eye(world.size, dtype=bool), world.size)
            recurrent = (leads <= leads.T).all(axis=1)
            repeated |= (policy > 0) & recurrent[:, None] & world.available
        assert (looping_actions(Model(world), world.available) == repeated).all()


@pytest.mark.parametrize(("back", "gamma", "noted"), [(-1, 1, True), (-2, 1, False), (-1, 0.9, False)])
def test_a_loop_whose_rewards_cancel_is_noted(caplog, back, gamma, noted):
    engine.solve(graph(("a", "on", "b", 1), ("b", "back", "a", back), ("a", "out", "end", -5)), gamma=gamma)
    assert ("a loop through 'a' cancel" in caplog.text) == noted


@pytest.mark.parametrize(("cost", "is_above"), [(-2.0, True), (0.0, False)])
def test_sweeps_that_settle_above_the_truth_say_so(cost, is_above):
    world = graph(("A", "wait", "A", 0.0, 1), ("A", "take", "B", 1.0, 1), ("B", "pay", "C", cost, 1))
    settings = settings_for(world, {"algorithm": "value-iteration", "gamma": 1})
    planner = Planner(world, settings)
    planner.advance(Goal(episodes=10))
    snapshot = planner.snapshot()
    truth = finish(find_truth(truth_query(world, settings)))
    assert ("V(A) is 1, but its true value is 0." in overestimate_note(snapshot, truth.target)) == is_above
    assert ("above the truth" in verdict(snapshot, truth, measure_accuracy(snapshot, truth))) == is_above
