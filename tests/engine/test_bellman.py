import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from engine.commands import Advance
from engine.core.work import finish
from engine.errors import InputError
from engine.planning.bellman import FORMS, Q_FROM_Q, Q_FROM_V, V_FROM_Q, V_FROM_V, Values, equation, probabilities_of
from engine.simulation import Simulation
from engine.solver.exact import optimal_values, policy_values
from engine.worlds import load_world
from tests.engine.planning_worlds import graph, random_world, uniform


@pytest.mark.parametrize("form", FORMS)
def test_every_form_balances_at_the_truth(form):
    for world, gamma in [*((random_world(seed), 0.9) for seed in range(12)), (load_world("four-by-three"), 1)]:
        truths = optimal_values(world, gamma), optimal_values(world, gamma, 0.3)
        for work in (*truths, policy_values(world, gamma, uniform(world))):
            values = Values.of_solution(finish(work))
            for state, action in np.argwhere(world.available).tolist():
                assert equation(form, world, gamma, values, state, action).gap == approx(0, abs=1e-7)


def test_the_terms_of_an_estimate():
    world = graph(("a", "bet", "a", -1, 0.25), ("a", "bet", "end", 2, 0.75), ("a", "quit", "end", 1))
    values = Values(np.array([[4.0, 8], [np.nan] * 2]), np.array([10.0, 0]), np.array([[0.5, 0.5], [0, 0]]))
    found = {form: equation(form, world, 0.5, values, 0, 0) for form in FORMS}
    assert {form: (one.left, one.right) for form, one in found.items()} == {
        V_FROM_Q: (10, 6),
        V_FROM_V: (10, 1.75),
        Q_FROM_V: (4, 2.5),
        Q_FROM_Q: (4, 2),
    }
    again, out = found[Q_FROM_Q].terms
    assert (again.probability, again.reward, again.target, out.terminal, out.actions) == (0.25, -1, 2, True, ())
    assert [(term.chance, term.value) for term in again.actions] == [(0.5, 4), (0.5, 8)]
    assert equation(V_FROM_V, world, 0.5, values, 1).terms == ()
    with pytest.raises(InputError):
        equation(Q_FROM_V, world, 0.5, values, 1, 0)


def test_the_lectures_first_example_has_a_gap_of_eighteen():
    snapshot = Simulation.of("lecture-1").snapshot()
    east = snapshot.world.find_action(0, "east")
    assert equation(Q_FROM_Q, snapshot.world, 0.9, Values.of_snapshot(snapshot), 0, east).gap == approx(90 - 72)


@pytest.mark.parametrize(
    ("settings", "kind", "wanted"),
    [
        ({"behaviour": "epsilon-greedy", "epsilon": 0.3}, "behaviour", [0.1, 0.8, 0.1]),
        ({"behaviour": "table", "epsilon": 0.3}, "behaviour", [0.1, 0.1, 0.8]),
        ({"behaviour": "table", "epsilon": 0.3}, "target", [0, 1, 0]),
        ({"behaviour": "softmax", "temperature": 0}, "behaviour", [0, 1, 0]),
        ({"behaviour": "softmax", "temperature": 20}, "behaviour", np.exp([3.15, 5, 4]) / np.exp([3.15, 5, 4]).sum()),
        ({"algorithm": "policy-evaluation", "epsilon": 0.3}, "target", [0, 0, 1]),
    ],
)
def test_the_policy_of_a_snapshot(settings, kind, wanted):
    snapshot = Simulation.of("lecture-1", **settings).snapshot()
    slots = [snapshot.world.find_action(1, name) for name in ("west", "east", "south")]
    assert probabilities_of(snapshot, kind)[1, slots] == approx(wanted)


def test_a_rule_without_q_has_one_form():
    snapshot = Simulation.of("random-walk", algorithm="td0").apply(Advance(episodes=20))
    values = Values.of_snapshot(snapshot)
    assert equation(V_FROM_V, snapshot.world, 1, values, 3).right == approx(snapshot.values[[2, 4]].mean())
    with pytest.raises(InputError, match="no Q"):
        equation(V_FROM_Q, snapshot.world, 1, values, 3)


def test_what_the_window_reads_does_not_load_the_compiler():
    modules = ", ".join(f"engine.planning.{name}" for name in ("bellman", "accuracy", "truth"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'numba' not in sys.modules"], check=True)
