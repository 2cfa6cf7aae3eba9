"""What exercises assume: a given V, sweeps on V, a horizon, a reward on a state, no actions, and any wall."""

import functools

import numpy as np
import pytest

import engine
from engine.commands import Advance, Back, ChangeWorld, Configure, SetValue
from engine.core.work import finish
from engine.editing import graphs
from engine.editing.document import Document
from engine.editing.painting import with_wall
from engine.errors import InputError
from engine.explain.formula import formula_lines
from engine.explain.updates import explain
from engine.files.runs import load_run, save_run
from engine.formula.terms import plain
from engine.planning.truth import find_truth, truth_query
from engine.simulation import Simulation
from engine.tables.export import update_rows
from engine.tables.q_table import q_rows
from engine.timeline.update_log import recent_steps
from engine.worlds import load_world, parse_world

GIVEN_V = """gamma = 0.5
transitions = [
  { from = "a", action = "x", to = "b", reward = 1 },
  { from = "a", action = "y", to = "a", probability = 0.5, reward = 4 },
  { from = "a", action = "y", to = "end", probability = 0.5 },
  { from = "b", action = "x", to = "a" },
]
states = { a = {}, b = {}, end = { terminal = true } }
initial.v = { a = 4, b = 10 }
"""


def said(snapshot):
    return [plain(line).replace("\u00a0", " ") for line in formula_lines(snapshot)]


@pytest.mark.parametrize(
    ("method", "in_place", "values"),
    [
        ("value-iteration", False, [6, 2, 0]),
        ("value-iteration", True, [6, 3, 0]),
        ("policy-evaluation", False, [4.5, 2, 0]),
    ],
)
def test_a_sweep_starts_from_the_given_v_and_a_step_is_a_state(method, in_place, values):
    now = Simulation.of(parse_world(GIVEN_V), algorithm=method, in_place=in_place).apply(Advance(episodes=1))
    assert (now.values.tolist(), now.steps, now.planning.changes.tolist()) == (values, 2, [10 - values[1]])


def test_a_learner_starts_from_the_given_v():
    assert Simulation.of(parse_world(GIVEN_V), algorithm="td0").snapshot().values.tolist() == [4, 10, 0]


@pytest.mark.parametrize(
    ("method", "first"),
    [("value-iteration", "V(a) ← max { x: 6;  y: 3 } = 6"), ("policy-evaluation", "V(a) ← 6 · 0.5 + 3 · 0.5 = 4.5")],
)
def test_a_states_backup_is_the_max_or_the_mean_of_its_actions_sums(method, first):
    now = Simulation.of(parse_world(GIVEN_V), algorithm=method).apply(Advance(1))
    assert said(now)[1].split("\n") == [
        first,
        "x:  [1 + 0.5 · 10] · 1 = 6",
        "y:  [4 + 0.5 · 4] · 0.5 + [0 + 0.5 · 0] · 0.5 = 3",
    ]
    assert now.planning.backup.old == 4


@pytest.mark.parametrize("method", ["value-iteration", "policy-evaluation", "policy-iteration"])
def test_sweeps_on_v_rewind_reopen_and_reach_the_exact_values(method, tmp_path):
    simulation = Simulation.of("four-by-three", algorithm=method, on_v=True)
    seventh = said(simulation.apply(Advance(7)))
    simulation.do(Advance(20))
    assert said(simulation.apply(Back(20))) == seventh
    save_run(simulation, tmp_path / "run.qboard")
    reopened = load_run(tmp_path / "run.qboard")
    assert said(reopened.snapshot()) == seventh
    exact = list(engine.solve("four-by-three", method).values.values())
    assert reopened.apply(Advance(stable=1)).values == pytest.approx(exact, abs=1e-6)


def test_setting_a_value_on_v_sets_the_whole_state():
    simulation = Simulation.of(parse_world(GIVEN_V), algorithm="value-iteration")
    assert simulation.apply(SetValue(0, 0, -2)).values[0] == -2


@pytest.mark.parametrize(("method", "combine"), [("value-iteration", max), ("policy-evaluation", np.mean)])
@pytest.mark.parametrize("name", ["four-by-three", "lecture-1", "teleports"])
def test_a_horizon_gives_the_values_of_a_plain_recursion(name, method, combine):
    world = parse_world(load_world(name).text.replace("policy = {", "# {"))

    @functools.cache
    def value(state, to_go):
        if not to_go or not world.actions_of(state):
            return 0
        entries = [state * world.n_actions + slot for slot in world.actions_of(state).values()]
        return combine([sum(p * (r + value(s, to_go - 1)) for p, s, r in world.outcomes.of(e)) for e in entries])

    expected = pytest.approx([value(state, 4) for state in range(world.size)])
    assert list(engine.solve(world, method, gamma=1, horizon=4).values.values()) == expected
    now = Simulation.of(world, algorithm=method, gamma=1, horizon=4, in_place=True).apply(Advance(stable=2))
    assert now.values == expected
    assert finish(find_truth(truth_query(world, now.settings, now.table))).target.values == expected


def test_the_best_action_depends_on_the_steps_to_go():
    assert [engine.solve("bridge", horizon=steps).policy["B2"] for steps in (3, 4)] == [["west"], ["east"]]


def test_under_a_horizon_another_discount_or_world_begins_anew_and_values_cannot_be_set():
    simulation = Simulation.of("bridge", algorithm="value-iteration", horizon=3)
    for change in (Configure({"gamma": 0.5}), ChangeWorld(load_world("cliff"))):
        simulation.do(Advance(episodes=2))
        assert simulation.apply(change).steps == 0
    with pytest.raises(InputError, match="horizon"):
        simulation.do(SetValue(0, 0, 1))


@pytest.mark.parametrize(("method", "horizon"), [("policy-iteration", 2), ("value-iteration", 0)])
def test_a_horizon_that_cannot_be_met_is_refused(method, horizon):
    with pytest.raises(InputError, match="horizon"):
        engine.solve("bridge", method, horizon=horizon)


def test_the_student_has_the_values_of_the_linear_system():
    moves = np.zeros((6, 6))  # the three classes, pass, pub and phone
    moves[0, [1, 5]] = 0.5
    moves[1, 2] = 0.8
    moves[2, [3, 4]] = 0.6, 0.4
    moves[4, :3] = 0.2, 0.4, 0.4
    moves[5, [0, 5]] = 0.1, 0.9
    expected = np.linalg.solve(np.eye(6) - 0.9 * moves, [-2, -2, -2, 10, 1, -1])
    assert expected.round(1).tolist() == [-5, 0.9, 4.1, 10, 1.9, -7.6]
    assert list(engine.solve("student").values.values()) == pytest.approx([*expected, 0])


@pytest.mark.parametrize("algorithm", ["td0", "monte-carlo-v", "value-iteration", "policy-evaluation"])
def test_a_reward_process_names_no_action(algorithm):
    simulation = Simulation.of("student", algorithm=algorithm)
    now = simulation.apply(Advance(episodes=2))
    texts = [*said(now), *next(q_rows(now))]
    if now.last_step:
        explanation = explain(now.last_step, now.world)
        texts += [explanation.move, *explanation.lines()]
        texts += [str(cell) for row in update_rows(recent_steps(simulation.timeline), now.world) for cell in row]
    assert not {"go", "action"} & set(" ".join(texts).replace(",", " ").split())
    assert "Q" not in "".join(texts)


def test_the_editor_keeps_a_reward_process_free_of_actions():
    document = graphs.with_new_transition(Document.of(load_world("student").text), "pub", "sleep")
    assert {each.action for each in document.file.transitions} == {None}


def test_any_character_can_be_a_wall():
    world = parse_world(
        'gamma = 1\nstep_reward = -1\nmap = "S1G\\n000"\ncells = { 0 = {}, 1.wall = true, G.terminal = true }'
    )
    assert engine.solve(world).values["A1"] == -4
    assert engine.solve(with_wall(world, (0, 1), wall=False)).values["A1"] == -2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GIVEN_V + "initial.q = 1", r"\[initial\] v: Give either v or q"),
        (GIVEN_V.replace("b = 10", "end = 10"), "end is terminal, so its value is 0"),
        (GIVEN_V.replace("b = 10", "c = 10"), "no state 'c'"),
        (GIVEN_V.replace("terminal = true", "terminal = true, reward = 1"), "end is terminal, so its value is 0"),
        (GIVEN_V.replace('"b", action = "x"', '"b"'), "item 4: This has no action"),
        ('map = "SX"\ncells.X = { wall = true, reward = 1 }', "both 'wall' and 'reward'"),
        ('map = "SXY"\ncells = { X.wall = true, Y.send_to = "X" }', "cannot stand on 'X'"),
    ],
)
def test_what_has_no_meaning_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_world(text)
