import doctest
import pickle
import re
import subprocess
import sys
from collections import defaultdict, deque, namedtuple
from dataclasses import make_dataclass
from pathlib import Path

import numpy as np
import pytest

import engine
from tests.engine.histories import ROOM, bits

ROOT = Path(__file__).parents[2]


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(
        re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/reference/python.md").read_text("utf-8"), re.DOTALL)
    )
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0))
    assert (failed, tried) == (0, examples.count(">>> "))


def test_the_light_modules_load_neither_numba_nor_pydantic():
    program = "import sys, engine.settings; print(sorted({'numba', 'pydantic'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "[]"


def test_only_the_api_is_exported():
    assert all(getattr(engine, name) is getattr(engine.api, name) for name in engine.__all__)
    assert "Run" in dir(engine)
    assert not hasattr(engine, "Simulation")


def test_a_named_action_is_taken():
    run = engine.Run("lecture-2")
    assert [run.step(action)["next_state"] for action in ("east", "down")] == ["s2", "s5"]
    assert run.q["s2"]["south"] == 10
    with pytest.raises(engine.InputError, match="'north' is not available in s1"):
        run.step("north")


def test_sarsa_evaluates_the_table_and_improve_changes_it():
    run = engine.Run("lecture-2", algorithm="sarsa", epsilon=0.3).train(3000)
    assert run.policy["s2"] == ["east"]
    assert run.improve().policy["s2"] == ["south"]


def test_a_new_seed_needs_a_reset():
    run = engine.Run(ROOM, alpha=0.5).train(steps=np.int64(20))
    with pytest.raises(engine.InputError, match="would begin this run again"):
        run.set(seed=2)
    with pytest.raises(engine.InputError):
        run.reset(seed=-1)
    assert run.steps == 20
    fresh = engine.Run(ROOM, alpha=0.5, seed=2)
    assert bits(run.reset(seed=2).train(steps=1e2).simulation) == bits(fresh.train(steps=100).simulation)


@pytest.mark.parametrize("count", [-1, 1.5, "3", True, float("nan"), float("inf"), 10**400])
def test_a_count_must_be_a_whole_number(count):
    run = engine.Run(ROOM)
    for call in (run.train, run.back, run.seek):
        with pytest.raises(engine.InputError, match="whole number"):
            call(count)


def test_a_setting_in_the_wrong_place_is_told_the_right_one():
    with pytest.raises(AttributeError, match=r"run\.set\(epsilon="):
        engine.Run(ROOM).epsilon = 0
    with pytest.raises(engine.InputError, match="give it as q"):
        engine.Run(ROOM, initial_q=np.zeros((4, 4)))


def test_seek_stays_within_the_run():
    run = engine.Run(ROOM).train(steps=9)
    assert (run.seek(2).steps, run.seek(9).steps) == (2, 9)
    with pytest.raises(engine.InputError, match="only 9 steps"):
        run.seek(10)


def test_training_with_no_count_says_what_it_did(caplog):
    assert engine.Run(ROOM).train().episodes == 1000
    assert "1,000 episodes" in caplog.text


def test_a_planner_steps_but_does_not_train():
    run = engine.Run("lecture-2", algorithm="value-iteration")
    for _ in range(33):
        assert run.step() is None
    assert run.values == pytest.approx(engine.solve("lecture-2").values)
    assert "value-iteration, gamma=0.8;" in repr(run)
    with pytest.raises(engine.InputError, match="solve"):
        run.train(1)


def test_solve_takes_a_discount_and_exploration():
    assert engine.solve("lecture-2", gamma=0.5).values["s1"] == pytest.approx(5)
    assert engine.solve("lecture-2", gamma=0, epsilon=0.3).values["s2"] == pytest.approx(10 * (0.7 + 0.3 / 3))
    with pytest.raises(engine.InputError, match="value-iteration"):
        engine.solve("lecture-2", "sarsa")


def test_one_seed_of_a_comparison_is_the_run_with_that_seed():
    runs = engine.compare_setups(ROOM, episodes=20, seeds=1, seed=3, alpha=np.array([0.2, 0.7]))
    for run, alpha in zip(runs, (0.2, 0.7), strict=True):
        assert run["mean_return"] == engine.Run(ROOM, seed=3, alpha=alpha).train(20).curve.returns.tolist()


def test_steps_are_replayed_from_a_file(tmp_path):
    (tmp_path / "steps.csv").write_text("state,action,next_state\ns1,east,s2\n")
    assert engine.replay_steps(str(tmp_path / "steps.csv"), "lecture-1").q["s1"]["east"] == pytest.approx(73.8)


def test_solve_stops_after_some_sweeps():
    assert [engine.solve("corners", "policy-evaluation", sweeps=k).values["B1"] for k in (0, 1, 2)] == [0, -1, -1.75]
    assert engine.solve("corners", "policy-evaluation", sweeps=1, on_v=True, in_place=True).values["C1"] == -1.25
    for wrong in ({"sweeps": 2, "horizon": 2}, {"in_place": True}, {"sweeps": -1}):
        with pytest.raises(engine.InputError, match="sweeps"):
            engine.solve("corners", **wrong)


def test_a_grids_values_come_in_the_shape_of_its_map():
    book = [[0.812, 0.868, 0.918, 1], [0.762, np.nan, 0.66, -1], [0.705, 0.655, 0.611, 0.388]]
    assert engine.solve("four-by-three").value_grid == pytest.approx(np.array(book), abs=1e-3, nan_ok=True)
    with pytest.raises(engine.InputError, match="not a grid"):
        engine.Run("lecture-2").value_grid  # noqa: B018


def test_an_update_is_a_dict_with_its_working():
    update = engine.Run("lecture-1").step()
    assert update.working.splitlines()[1] == "Q(s1,→) ← 72 + 0.1 · [ 0 + 0.9 · 100 − 72 ] = 73.8"
    assert pickle.loads(pickle.dumps(update)) == update
    assert engine.replay_steps([("a", "go", 4, None)], alpha=0.5).updates[0].working.splitlines()[0].endswith("= 2")


class Frame:
    """All that qboard asks of pandas."""

    def __init__(self, text):
        self.to_csv = lambda: text


STEPS = [(0, 1, 1 / 3, 1, False), (1, 0, 2.0, 2, True)]
FIELDS = ["state", "action", "next_state", "reward", "done"]
REORDERED = [(s, a, to, r, done) for s, a, r, to, done in STEPS]
Q = np.array([[0, 5], [1 / 7, 0.1], [0, 0]])


@pytest.mark.parametrize(
    ("steps", "q"),
    [
        (STEPS, Q),
        (np.array(STEPS)[:, :4], Q.tolist()),
        (deque((np.int64(s), a, np.float64(r), to, np.bool_(done)) for s, a, r, to, done in STEPS), dict(enumerate(Q))),
        ([namedtuple("Transition", FIELDS)(*step) for step in REORDERED], defaultdict(list, enumerate(Q[:2]))),
        ([make_dataclass("Transition", FIELDS)(*step) for step in REORDERED], dict(np.ndenumerate(Q[:2]))),
        ([dict(zip(FIELDS, step, strict=True)) for step in REORDERED], {0: {1: 5}, 1: {0: 1 / 7}}),
        (np.rec.fromrecords(REORDERED, names=FIELDS), Q),
        ([[((0, s), a, r, (0, to), done) for s, a, r, to, done in STEPS]], Q[None]),
        (
            Frame(f",state,action,reward,next_state,done\n0,1,go,{1 / 3},2,False\n1,2,stop,2.0,3,True\n"),
            Frame(f",go,stop\n1,5,0\n2,0.1,{1 / 7}\n"),
        ),
    ],
)
def test_steps_and_q_may_be_pythons_own_objects(steps, q):
    updates = engine.replay_steps(steps, q=q, alpha=0.5, gamma=1).updates
    assert [update["new"] for update in updates] == pytest.approx([(5 + 1 / 3 + 1 / 7) / 2, (1 / 7 + 2) / 2], rel=1e-14)


def test_a_loops_dict_may_lack_states():
    q = defaultdict(list, {0: [1, 2, 3], 1: [4, 5, 6]})
    steps = [(0, 1, 0, 1), (2, 0, 0, 1)]
    assert [update["new"] for update in engine.replay_steps(steps, q=q, alpha=0.5, gamma=1).updates] == [4, 3]
    assert engine.replay_steps(STEPS, q={}, alpha=1).q["1"]["0"] == 2


def test_names_in_a_list_stay_as_they_are():
    name = 'l\'aula "più", a: [b'
    assert engine.replay_steps([(name, "go", 1, None)], alpha=1).values == {name: 1}


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        (5, "a list"),
        (set(STEPS), "a list"),
        ([(object(), 0, 0, 1)], "not `object`"),
        ([], "is empty"),
        ([*STEPS, (1, 0, "x", 2, True)], "line 3"),
    ],
)
def test_other_objects_are_refused_as_steps(steps, said):
    with pytest.raises(engine.InputError, match=said):
        engine.replay_steps(steps)
