"""The planner on the timeline: its sweeps, its phases, its edits and its checkpoints."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from engine import commands
from engine.algorithms.registry import PLANNERS
from engine.commands import Advance, Configure
from engine.core.saved_arrays import UnsoundError
from engine.errors import InputError
from engine.planning.checks import check_planner
from engine.planning.planner import Planner
from engine.process.base import Goal
from engine.process.planning_progress import MAX_POINTS, PLAN
from engine.process.results import policy_by_name, q_by_name
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world
from tests.engine.planning_worlds import best_of_all, dense, graph, open_grid, random_world, solved, uniform

CONVERGE = Advance(stable=1, episodes=50_000)
ENDLESS = """gamma = 1.0
step_reward = -1
map = "S . G"
cells.G.terminal = true
initial.policy = { A1 = "west", B1 = "east" }"""


def bits(planner):
    return {name: array.tobytes() for name, array in planner.save().arrays.items()}


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_the_three_methods_agree_with_each_other_and_with_linear_algebra(gamma, in_place):
    for seed in range(10):
        world = random_world(seed, leak=0.1 * (gamma == 1))
        given = {"gamma": gamma, "in_place": in_place}
        by = {name: Simulation.of(world, algorithm=name, **given).apply(CONVERGE) for name in PLANNERS}
        assert all(snapshot.stable_for for snapshot in by.values())
        assert by["policy-evaluation"].values == approx(solved(world, gamma, uniform(world)), abs=1e-6)
        assert by["value-iteration"].values == approx(best_of_all(world, gamma), abs=1e-6)
        assert by["policy-iteration"].q == approx(by["value-iteration"].q, abs=1e-6, nan_ok=True)
        world.initial_policy = dict(enumerate(by["policy-iteration"].table.probabilities(world.available)))
        again = Simulation.of(world, algorithm="policy-evaluation", **given).apply(CONVERGE)
        assert again.values == approx(by["value-iteration"].values, abs=1e-6)


@pytest.mark.parametrize("in_place", [False, True])
def test_sweeps_are_the_textbooks(in_place):
    world = random_world(3)
    (chances, rewards) = dense(world)
    values = np.where(world.terminal, 0, 2.0)
    simulation = Simulation.of(world, algorithm="value-iteration", in_place=in_place, initial_q=2)
    for _ in range(3):
        read = values if in_place else values.copy()
        for state in np.flatnonzero(~world.terminal):
            values[state] = (rewards[state] + 0.9 * chances[state] @ read)[world.available[state]].max()
        assert simulation.apply(Advance(episodes=1)).values == approx(values)


@pytest.mark.parametrize("algorithm", PLANNERS)
@pytest.mark.parametrize("in_place", [False, True])
def test_steps_jumps_and_checkpoints_give_the_same_bits(algorithm, in_place):
    world = load_world("four-by-three")
    settings = settings_for(world, {"algorithm": algorithm, "in_place": in_place, "gamma": 0.5})
    whole = Planner(world, settings)
    parts = Planner(world, settings)
    random = np.random.default_rng(0)
    whole.advance(Goal(steps=3000))
    while parts.steps < 3000:
        parts.advance(Goal(steps=min(3000, parts.steps + int(random.integers(1, 12)))))
        checkpoint = parts.save()
        parts = Planner(load_world("lecture-1"), settings) if parts.steps % 50 else parts
        check_planner(checkpoint)
        parts.load(checkpoint)
    assert bits(parts) == bits(whole)


def test_each_backup_is_recorded_with_the_values_that_it_read():
    simulation = Simulation.of("four-by-three", algorithm="value-iteration", in_place=True)
    before = simulation.snapshot()
    assert before.position is None and before.planning.backup is None and not before.visits.any()
    for _ in range(90):
        after = simulation.apply(Advance(steps=1))
        backup = after.planning.backup
        assert (backup.state, backup.action) == (before.state, before.action)
        assert (backup.old, backup.new) == (before.q.flat[backup.entry], after.q.flat[backup.entry])
        assert backup.new == approx(sum(t.probability * (t.reward + backup.gamma * t.value) for t in backup.terms))
        assert after.visits.flat[backup.entry]
        before = after
    simulation.do(commands.Back(20))
    assert simulation.apply(Advance(steps=20)).planning.backup == backup


def test_policy_iteration_shows_its_phases():
    simulation = Simulation.of("lecture-2", algorithm="policy-iteration")
    seen = []
    while not (snapshot := simulation.apply(Advance(episodes=1))).stable_for:
        planning = snapshot.planning
        seen.append((planning.round, planning.phase, planning.switched.tolist() if planning.improved_state else None))
    assert seen[:6] == [(1, "evaluate", None)] * 6
    assert [entry for entry in seen if entry[1] == "improve"] == [(1, "improve", [1, 5])]
    assert snapshot.planning.changes[:4] == approx([10, 8, 6.4, 5.12])
    assert policy_by_name(snapshot)["s2"] == ["south"]


def test_policy_iteration_leaves_an_endless_policy():
    simulation = Simulation.of(parse_world(ENDLESS), algorithm="policy-iteration")
    assert simulation.snapshot().planning.endless == 0
    assert simulation.apply(CONVERGE).values.tolist() == [-2, -1, 0]


def test_policy_iteration_finds_a_free_loop_and_does_not_cycle():
    world = graph(("a", "pay", "end", -1), ("a", "wait", "a", 0))
    snapshot = Simulation.of(world, algorithm="policy-iteration", gamma=1).apply(CONVERGE)
    assert snapshot.stable_for and snapshot.values[0] == 0 and policy_by_name(snapshot) == {"a": ["wait"]}


def test_value_iteration_ends_with_a_policy_that_arrives():
    world = open_grid(3, "gamma = 1.0", "terminal = true, reward = 1")
    assert policy_by_name(Simulation.of(world, algorithm="value-iteration").apply(CONVERGE))["A1"] == ["east", "south"]


@pytest.mark.parametrize("algorithm", PLANNERS)
def test_a_run_to_convergence_says_when_it_diverges(algorithm):
    simulation = Simulation.of("teleports", algorithm=algorithm, gamma=1)
    for _ in range(2):
        with pytest.raises(InputError, match=r"diverge: from [A-E]\d"):
            simulation.do(CONVERGE)


def test_edits_take_effect_and_are_replayed():
    simulation = Simulation.of("lecture-2", algorithm="policy-evaluation")
    assert simulation.apply(CONVERGE).values[0] == approx(5.12)
    assert simulation.apply(commands.SetPolicy(1, 2)).stable_for == 0
    assert simulation.apply(CONVERGE).values[0] == approx(8)
    assert simulation.apply(commands.Improve()).planning.switched.tolist() == [5]
    simulation.do(commands.SetValue(1, 2, 100))
    assert simulation.apply(Advance(steps=1)).q[0, 0] == 80
    simulation.do(Configure({"gamma": 0.5}))
    assert simulation.apply(CONVERGE).values[0] == approx(5)
    end = simulation.process.steps
    before = bits(simulation.process)
    simulation.do(commands.Seek(0))
    simulation.do(commands.Seek(end))
    assert bits(simulation.process) == before


def test_another_world_keeps_the_values_of_the_same_states():
    simulation = Simulation.of(open_grid(3), algorithm="policy-iteration")
    before = q_by_name(simulation.apply(CONVERGE))
    after = simulation.apply(commands.ChangeWorld(open_grid(4)))
    assert q_by_name(after)["B2"] == before["B2"] and not any(q_by_name(after)["D1"].values())
    check_planner(simulation.process.save())
    assert simulation.apply(CONVERGE).values[0] == approx(-(1 - 0.9**6) / 0.1)


@pytest.mark.parametrize(
    "edit",
    [
        commands.Place(0),
        commands.Choose(0),
        commands.ChooseAfter(0),
        commands.Improve(),
        commands.SetPolicy(0, 0),
        commands.SetValue(4, 0, 1),
        commands.SetValue(-1, 0, 1),
        commands.SetValue(0, 0, np.nan),
        Configure({"algorithm": "sarsa"}),
        Configure({"gamma": 2}),
    ],
)
def test_an_edit_that_is_refused_changes_nothing(edit):
    planner = Simulation.of("lecture-2", algorithm="value-iteration").process
    before = bits(planner), planner.settings
    with pytest.raises(InputError):
        planner.edit(edit)
    assert (bits(planner), planner.settings) == before


def test_the_curve_is_bounded():
    snapshot = Simulation.of(parse_world(ENDLESS), algorithm="policy-evaluation").apply(Advance(episodes=2500))
    assert len(snapshot.planning.changes) == 625 <= MAX_POINTS
    assert snapshot.planning.bucket == 4 and (snapshot.planning.changes == 1).all()


def test_cat_and_mouse_shows_the_rows_on_the_board():
    simulation = Simulation.of("cat-and-mouse", algorithm="policy-iteration")
    part = simulation.apply(Advance(episodes=2))
    whole = simulation.snapshot(whole=True)
    real = part.states != part.world.end
    assert (part.values[real] == whole.values[part.states[real]]).all()
    assert np.isnan(part.q[~real]).all() and not part.best[~real].any()


def test_a_damaged_checkpoint_is_refused():
    simulation = Simulation.of("lecture-2", algorithm="policy-iteration")
    simulation.do(Advance(steps=15))
    sound = simulation.process.save()
    damaged = [{**sound.arrays, "more": np.zeros(1)}]
    for name, array in sound.arrays.items():
        damaged += [{**sound.arrays, name: other} for other in (array[:-1], array[None], np.zeros(len(array), "f4"))]
        damaged.append({key: value for key, value in sound.arrays.items() if key != name})
        if array.dtype.kind in "fi":
            damaged.append({**sound.arrays, name: np.full_like(array, np.inf if array.dtype.kind == "f" else 2)})
    for field in PLAN.names:
        for value in (np.nan,) if PLAN[field].kind == "f" else (-2, 10**6):
            damaged.append({**sound.arrays, "plan": sound.arrays["plan"].copy()})
            damaged[-1]["plan"][field] = value
    for arrays in damaged:
        with pytest.raises(UnsoundError):
            check_planner(replace(sound, arrays=arrays))


def test_a_sweep_with_an_edit_in_it_is_not_the_last():
    simulation = Simulation.of("lecture-2", algorithm="value-iteration")
    simulation.do(CONVERGE)
    simulation.do(Advance(steps=1))
    simulation.do(commands.SetValue(0, 0, 3))  # already backed up, so the rest of this sweep changes nothing
    assert q_by_name(simulation.apply(CONVERGE))["s1"]["east"] == approx(8)
