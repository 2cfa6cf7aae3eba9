import doctest
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engine
from tests.engine.histories import ROOM, bits

ROOT = Path(__file__).parents[2]


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL))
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
