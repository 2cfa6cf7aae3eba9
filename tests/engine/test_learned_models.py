"""A model from counts and the successor representation. `test_rules.py` holds both to the textbook."""

import numpy as np
import pytest

from engine.commands import Advance, Back, ChangeWorld, Choose, Configure, Place
from engine.editing.painting import goal_symbol, with_goal
from engine.errors import InputError
from engine.explain.model import counts_of, model_rows
from engine.explain.updates import explain
from engine.explain.worked import WorkedSolution
from engine.files.runs import load_run, save_run
from engine.formula.terms import plain
from engine.homework.mistakes import diagnose
from engine.homework.replay import replay
from engine.process.results import own_results, values_by_name
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world
from tests.engine.histories import bits

HEADER = "state,action,reward,next_state\n"
LOOPS = HEADER + "U,go,2,W\nW,go,-1,U\nU,go,3,W\nW,go,4,\nW,go,1,U\nU,go,-2,\nW,go,6,\n"


def room(side):
    rows = ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]
    return parse_world('map = """\n' + "\n".join(rows) + '\n"""\n[cells]\nG = { terminal = true, reward = 1 }')


def test_the_values_are_the_optimum_of_the_counts():
    done = replay(LOOPS, changes={"algorithm": "model-based", "gamma": 1})
    assert values_by_name(done.snapshot()) == pytest.approx({"U": 4, "W": 4.5})
    results = own_results(done.snapshot())
    assert results["settled"]
    assert results["model"]["U"]["go"] == {
        "W": {"count": 2, "probability": 2 / 3, "reward": 2.5},
        "end": {"count": 1, "probability": 1 / 3, "reward": -2},
    }
    solution = WorkedSolution(done.records, done.world)
    assert plain(solution.working(6).sum) == "Q(W,go) ← 2/4 · [ 0 + 1 · 4 ] + 2/4 · [ 5 ] = 4.5"


def test_a_new_gamma_is_solved_for_at_the_next_step_though_that_step_tells_nothing_new():
    world = parse_world('map = "S..G"\n[cells]\nG = { terminal = true, reward = 1 }')
    simulation = Simulation.of(world, algorithm="model-based", epsilon=1)
    simulation.do(Advance(episodes=10))
    for command in (Configure({"gamma": 0.5}), Place(2), Choose(world.find_action(2, "east")), Advance(1)):
        simulation.do(command)
    assert simulation.snapshot().values[:3].tolist() == pytest.approx([0.25, 0.5, 1])


def test_successors_are_averaged_over_tied_actions():
    steps = HEADER + "B,left,0,C\nB,right,0,D\nA,left,0,B\n"
    done = replay(steps, changes={"algorithm": "successor", "alpha": 1, "gamma": 0.8})
    assert own_results(done.snapshot())["successors"]["A"]["left"] == pytest.approx({"B": 1, "C": 0.4, "D": 0.4})


def test_a_loop_with_no_finite_value_is_said_not_to_settle():
    done = replay(HEADER + "U,go,2,W\nW,go,1,U\n", changes={"algorithm": "model-based", "gamma": 1})
    assert values_by_name(done.snapshot()) == {"U": 2, "W": 0}
    assert not own_results(done.snapshot())["settled"]
    assert "not settled" in explain(done.records[1], done.world).look_ahead


def test_the_models_own_mistakes_are_diagnosed():
    steps = HEADER + "A,go,8,B\nA,go,8,B\nA,go,8,B\nA,go,0,C\n"
    step = replay(steps, changes={"algorithm": "model-based"}).records[3]
    assert step.new == 6
    for answer, words in ((4, "plain mean"), (24, "not divided"), (0, "last step only")):
        assert words in diagnose(step, answer, 1e-9)


def test_the_counts_stand_beside_the_truth_with_what_is_yet_to_be_seen():
    now = Simulation.of("four-by-three", algorithm="model-based").apply(Advance(1))
    entry = (now.last_step.state, now.last_step.action)
    seen, *unseen = model_rows(now, counts_of(now), *entry)
    assert (seen.times, seen.probability, seen.reward) == (1, 1, -0.04)
    assert unseen and all(row.times == 0 for row in unseen)
    assert sum(row.true_probability for row in (seen, *unseen)) == pytest.approx(1)
    assert [row.true_probability for row in model_rows(now, counts_of(now), *entry, truth=False)] == [None]


@pytest.mark.parametrize("algorithm", ["model-based", "successor"])
def test_both_head_for_the_optimal_values(algorithm):
    simulation = Simulation.of("four-by-three", algorithm=algorithm, epsilon=0.5, alpha=0.01)
    values = values_by_name(simulation.apply(Advance(episodes=10_000)))
    assert [values[name] for name in ("A3", "C1", "D2")] == pytest.approx([0.705, 0.918, -1], abs=0.04)


def test_q_follows_a_moved_goal_with_no_step(tmp_path):
    simulation = Simulation.of(room(5), algorithm="successor", alpha=0.5, epsilon=1)
    simulation.do(Advance(episodes=200))
    moved = with_goal(simulation.world, (0, 2))
    simulation.do(ChangeWorld(moved))
    now = simulation.snapshot(whole=True)
    results = own_results(now)
    assert {name for name, reward in results["rewards"].items() if reward} == {"C1"}
    for state, by_action in results["successors"].items():
        row = moved.find_state(state)
        for action, visits in by_action.items():
            assert now.q[row, moved.find_action(row, action)] == pytest.approx(visits.get("C1", 0), abs=1e-9)
    assert now.best_actions(moved.find_state("B1")) == [moved.find_action(1, "east")]

    simulation.do(Advance(20))
    save_run(simulation, tmp_path / "run.qboard")
    reopened = load_run(tmp_path / "run.qboard")
    for command in (Back(30), Advance(30)):
        reopened.do(command)
    assert bits(reopened) == bits(simulation)


def test_an_exit_that_has_moved_pays_no_more():
    simulation = Simulation.of("four-by-three", algorithm="successor")
    assert own_results(simulation.apply(Advance(episodes=50)))["rewards"]["D1 exit → end"] == 1
    now = simulation.apply(ChangeWorld(with_goal(simulation.world, (0, 0))))
    assert max(own_results(now)["rewards"].values()) == 0
    assert now.values.max() <= 0


def test_only_a_single_goal_moves_and_only_to_plain_floor():
    assert goal_symbol(load_world("four-by-three")) == "+"
    assert goal_symbol(load_world("corners")) is None
    with pytest.raises(InputError, match="A1 is not plain floor"):
        with_goal(room(3), (0, 0))


def test_a_large_m_is_saved_whole_and_shown_in_part(tmp_path):
    simulation = Simulation.of(room(30), algorithm="successor", epsilon=1)
    assert simulation.apply(Advance(30_000)).memory["visits"].size == 0
    save_run(simulation, tmp_path / "run.qboard")
    whole = load_run(tmp_path / "run.qboard").snapshot(whole=True).memory["visits"]
    assert whole.size > 1_000_000
    np.testing.assert_array_equal(whole, simulation.snapshot(whole=True).memory["visits"])


@pytest.mark.parametrize(("algorithm", "side"), [("successor", 51), ("model-based", 101)])
def test_too_large_a_world_is_refused_and_the_run_survives(algorithm, side):
    large = room(side)
    with pytest.raises(InputError, match="This world has"):
        Simulation.of(large, algorithm=algorithm)
    for simulation, command in (
        (Simulation.of(large), Configure({"algorithm": algorithm})),
        (Simulation.of(room(3), algorithm=algorithm), ChangeWorld(large)),
    ):
        simulation.do(Advance(5))
        before = bits(simulation)
        with pytest.raises(InputError, match="This world has"):
            simulation.do(command)
        assert bits(simulation) == before
