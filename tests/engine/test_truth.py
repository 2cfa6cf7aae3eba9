import numpy as np
import pytest
from pytest import approx

from engine.commands import Advance, SetPolicy
from engine.core.policy_arrays import softmax
from engine.core.work import finish
from engine.errors import InputError
from engine.i18n import set_language
from engine.planning.accuracy import measure_accuracy
from engine.planning.truth import find_truth, truth_query
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world
from tests.engine.planning_worlds import graph, solved


def query(snapshot):
    return truth_query(snapshot.world, snapshot.settings, snapshot.table)


def judged(snapshot):
    return measure_accuracy(snapshot, finish(find_truth(query(snapshot))))


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "q-learning"},
        {"algorithm": "q-learning", "soft_max": True, "temperature": 2},
        {"algorithm": "expected-sarsa"},
        {"algorithm": "expected-sarsa", "behaviour": "epsilon-greedy"},
        {"algorithm": "expected-sarsa", "behaviour": "softmax", "temperature": 3},
    ],
)
def test_a_learner_arrives_where_it_is_said_to_head(settings):
    simulation = Simulation.of("lecture-2", epsilon=0.5, **settings)
    assert judged(simulation.snapshot()).largest == approx(10)
    assert judged(simulation.apply(Advance(episodes=20_000))).largest < 1e-6


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration", "policy-evaluation"])
def test_a_planner_arrives_too(algorithm):
    assert judged(Simulation.of("teleports", algorithm=algorithm).apply(Advance(stable=1))).largest < 1e-6


def test_a_rule_without_q_is_judged_on_v():
    accuracy = judged(Simulation.of("random-walk", algorithm="td0").snapshot())
    assert accuracy.errors == approx([0, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 0])
    assert accuracy.rms == approx((55 / 36 / 5) ** 0.5)


def test_the_second_example_is_stable_and_not_optimal():
    accuracy = judged(Simulation.of("lecture-2").apply(Advance(episodes=5)))
    assert np.flatnonzero(accuracy.not_optimal).tolist() == [1, 5]
    assert np.flatnonzero(accuracy.faults).tolist() == [1]  # the policy never leads to s6


def test_the_safe_path_is_on_target_and_not_optimal():
    snapshot = Simulation.of("cliff", algorithm="expected-sarsa", alpha=1, epsilon=0.1).apply(Advance(episodes=5000))
    accuracy = judged(snapshot)
    corner = snapshot.world.find_state("A3")
    assert accuracy.faults[corner] and not accuracy.off_target[corner]


def test_the_aim_changes_only_with_what_the_truth_depends_on():
    world = load_world("cliff")

    def key(**changes):
        return truth_query(world, settings_for(world, changes))

    assert len({key(), key(alpha=1), key(epsilon=1), key(algorithm="dyna-q"), key(algorithm="sarsa", epsilon=0)}) == 1
    assert len({key(), key(gamma=0.5), key(algorithm="sarsa"), key(algorithm="sarsa", epsilon=0.5)}) == 4
    simulation = Simulation.of("lecture-2", algorithm="policy-evaluation")
    assert (
        query(simulation.snapshot())
        == query(simulation.apply(Advance(steps=5)))
        != query(simulation.apply(SetPolicy(1, 2)))
    )


def test_the_truth_has_a_name():
    world = load_world("cliff")
    set_language("it")
    assert truth_query(world, settings_for(world, {"algorithm": "sarsa", "epsilon": 0.1})).name.endswith("con ε = 0,1")


def test_softmax_values_agree_with_their_own_policy():
    world = load_world("cliff")
    truth = finish(find_truth(truth_query(world, settings_for(world, {"algorithm": "sarsa", "behaviour": "softmax"}))))
    assert truth.found and truth.target.values == approx(solved(world, 1, softmax(truth.target.q, 1)), abs=1e-6)


def test_a_table_has_values_where_the_optimum_diverges():
    world = graph(("a", "loop", "a", 1), ("a", "out", "end", 0))
    truth = finish(find_truth(truth_query(world, settings_for(world, {"algorithm": "td0", "gamma": 1}))))
    assert truth.optimum is None and truth.target.values[0] == approx(1)
    with pytest.raises(InputError, match="diverge"):
        finish(find_truth(truth_query(world, settings_for(world, {"gamma": 1}))))


def test_cat_and_mouse_is_judged_on_the_rows_on_show():
    simulation = Simulation.of("cat-and-mouse")
    part = simulation.apply(Advance(steps=50_000))
    truth = finish(find_truth(query(part)))
    real = part.states != part.world.end
    some = measure_accuracy(part, truth)
    whole = measure_accuracy(simulation.snapshot(whole=True), truth)
    assert (some.errors[real] == whole.errors[part.states[real]]).all() and not some.errors[~real].any()
    assert (some.not_optimal[real] == whole.not_optimal[part.states[real]]).all()
    sarsa = truth_query(part.world, part.settings.changed({"algorithm": "sarsa"}))
    assert finish(find_truth(sarsa, truth)).optimum is truth.optimum


def test_a_mouse_that_sees_less_has_no_truth():
    world = parse_world(load_world("cat-and-mouse").text + '\n[mouse]\nsees = "relative"')
    with pytest.raises(InputError, match="whole state"):
        finish(find_truth(truth_query(world, settings_for(world))))
