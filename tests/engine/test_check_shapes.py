"""`qboard check` on code as students write it."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.homework.check.runner.names import algorithm_in, argument_roles
from engine.homework.check.student import Checker, check_student
from engine.worlds import load_world

SOLUTIONS = tomllib.loads((Path(__file__).parents[1] / "data" / "solutions.toml").read_text(encoding="utf-8"))
BUGS = [pytest.param(name, *bug, id=f"{name}: {bug[2]}") for name in SOLUTIONS for bug in SOLUTIONS[name]["bugs"]]
IN_PLACE = SOLUTIONS["in-place"]["files"]["mine.py"]


@pytest.fixture(scope="module")
def checker():
    return Checker(load_world("cliff"), patience=60)


def files_of(name):
    if library := SOLUTIONS[name].get("needs"):
        pytest.importorskip(library)
    return SOLUTIONS[name]["files"]


def write(folder, files, right="", wrong=""):
    """Returns the first file. In a notebook, `# %%` parts the cells."""
    for name, text in files.items():
        text = text.replace(right, wrong)
        if name.endswith(".ipynb"):
            cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in text.split("# %%\n")]
            text = json.dumps({"cells": [{"cell_type": "markdown", "source": "# My homework"}, *cells]})
        (folder / name).write_text(text, encoding="utf-8")
    return folder / next(iter(files))


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_right_solution_passes_as_it_is(checker, tmp_path, name):
    files = files_of(name)
    report = checker.check(write(tmp_path, files))
    assert report.is_right, report
    assert {verdict.function: verdict.defined_as for verdict in report.verdicts} == SOLUTIONS[name]["checked"]
    assert all(verdict.cases == 600 for verdict in report.verdicts)
    assert {path.name for path in tmp_path.iterdir()} == set(files)


@pytest.mark.parametrize(("name", "right", "wrong", "diagnosis"), BUGS)
def test_a_bug_gets_its_diagnosis(checker, tmp_path, name, right, wrong, diagnosis):
    report = checker.check(write(tmp_path, files_of(name), right, wrong))
    assert report.verdicts, report
    assert all(diagnosis in str(verdict.mistake) for verdict in report.verdicts), report


def test_a_function_that_is_not_told_the_actions_gets_only_states_that_have_all(tmp_path):
    file = write(tmp_path, {"mine.py": IN_PLACE})
    (verdict,) = check_student(file, load_world("lecture-2"), {"algorithm": "q-learning"}).verdicts
    assert verdict.wrong == 0
    assert 300 <= verdict.cases < 600


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        ("s a r sp ap", "state action reward next_state next_action"),
        ("s_t a_t r_tp1 s_tp1", "state action reward next_state"),
        ("s0 a0 r1 s1 a1", "state action reward next_state next_action"),
        ("s a r ns na", "state action reward next_state next_action"),
        ("new_obs old_obs act rew", "next_state state action reward"),
        ("s a r s2 nA", "state action reward next_state n_actions"),
        ("S A R S_prime α γ", "state action reward next_state alpha gamma"),
    ],
)
def test_arguments_are_known_by_name(names, roles):
    found = argument_roles(names.split())
    assert [found[name] for name in names.split()] == roles.split()


@pytest.mark.parametrize("name", ["learn", "learning", "Learner", "learning_rate", "update", "q"])
def test_a_plain_name_is_no_algorithms(name):
    assert algorithm_in(name) is None


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def q_learning(env, episodes, alpha, gamma): pass", r"q_learning\(env, episodes, .*runs whole episodes"),
        ("def train(env, n): pass", r"defines train\(env, n\)"),
        ("def update(Q, s, a, r, s2): Q[s, a] += 0.1 * r", "called alpha or lr"),
        ("def sarsa(Q, s, a, r, s2, alpha, gamma): pass", "to be the next action"),
        ("def update(Q, s, a, r, s2, lr, gamma, visits): pass", "what to give it for visits"),
        ("def update(Q, N, s, a, r, s2, gamma): N[s, a] += 1", "what to give it for N"),
        ("def update(Q, s, a, r, s2, lr, gamma): return s.x", "at every step line 1 raises AttributeError"),
        ("def update(Q, s, a, r, s2, lr, gamma, env): env.is_goal(s2)", "uses env.is_goal"),
        ("args = None\ndef update(Q, s, a, r, s2): Q[s, a] += args.speed * r", "called alpha or lr"),
        ("import config\ndef update(Q, s, a, r, s2): Q[s, a] += config.LR * r", "No module named 'config'"),
        ("for i in range(9):\n    s2 = env.step(a)\n    Q[s, a] += 1", "inside the training loop, at line 3"),
        ("class A:\n    q = range(3)\n    def learn(self, s, a, r, s2): pass", "its Q is a range"),
        ("import absent\ndef update(Q, s, a, r, s2, lr, gamma): absent.f()", "line 1 .*'absent'.*install it"),
        ("def update(Q, s, a, r, s2, lr, gamma): return Q.get((s2, 'up'), 0)", "looks up .*'up'"),
    ],
)
def test_another_shape_is_told_what_was_found_and_what_is_needed(tmp_path, code, said):
    algorithm = "sarsa" if "sarsa" in code else "q-learning"
    with pytest.raises(InputError, match=rf"(?s){said}.*What is needed.*engine\.watch"):
        check_student(write(tmp_path, {"mine.py": code}), load_world("cliff"), {"algorithm": algorithm})


@pytest.mark.parametrize(
    ("parts", "call"),
    [
        ("s, a, r, s2, _ = t", "update(Q, (s=1, a="),
        ("s, a, r, s2 = t[0], t[1], t[2], t[3]", "update(Q, (s=1, a="),
        ("s, a, r, s2 = t['obs'], t['action'], t['reward'], t['next_obs']", "update(Q, (obs=1, action="),
        ("s, a, r, s2 = t.s0, t.a, t.r, t.s1", "s0=1, s1="),
    ],
)
def test_a_packed_step_is_made_as_the_code_takes_it_apart(checker, tmp_path, parts, call):
    code = f"def update(Q, t, lr, gamma):\n    {parts}\n    Q[s, a] += lr * (r + gamma * min(Q[s2]) - Q[s, a])"
    (verdict,) = checker.check(write(tmp_path, {"mine.py": code})).verdicts
    assert "takes the min" in verdict.mistake
    assert call in verdict.answer.given[0]


def test_an_update_with_a_switch_is_not_held_against_the_other_algorithm(checker, tmp_path):
    code = """
def update(Q, s, a, r, s2, a2, alpha, gamma, method="q"):
    ahead = Q[s2, a2] if method == "sarsa" else Q[s2].max()
    Q[s, a] += alpha * (r + gamma * ahead - Q[s, a])
"""
    assert "chooses its algorithm by `method == 'sarsa'`" in checker.check(write(tmp_path, {"mine.py": code})).error
    assert checker.check(write(tmp_path, {"mine.py": code}, '"q"', '"sarsa"')).is_right


def test_a_dataframe_with_no_pandas_is_told_to_install_it(checker, tmp_path):
    code = "import sys\nsys.path.clear()\ndef update(Q, s, a, r, s2, lr, gamma): Q.loc[s, a] += lr * r"
    assert re.search("DataFrame.*'pandas'.*install it", checker.check(write(tmp_path, {"mine.py": code})).error)


def test_a_function_that_cannot_be_checked_does_not_pass_beside_a_right_one(checker, tmp_path):
    report = checker.check(write(tmp_path, {"mine.py": IN_PLACE + "def sarsa(env, episodes): pass"}))
    assert [verdict.wrong for verdict in report.verdicts] == [0]
    assert [one.function for one in report.unchecked] == ["sarsa"]
    assert not report.is_right


def test_a_write_to_another_entry_is_not_excused_by_another_form_of_table(checker, tmp_path):
    (verdict,) = checker.check(write(tmp_path, {"mine.py": IN_PLACE}, "Q[s, a] +=", "Q[a, s] +=")).verdicts
    assert "not this step's entry" in verdict.answer.fault


@pytest.mark.parametrize("line", ["import config", "from hw import rates as config", "from . import rates as config"])
def test_a_file_in_a_package_imports_as_it_does_from_the_folder_above(checker, tmp_path, line):
    (tmp_path / "hw").mkdir()
    code = IN_PLACE.replace(", alpha, gamma", "").replace("alpha", "config.ALPHA").replace("gamma", "config.GAMMA")
    rates = "ALPHA = 0.5\nGAMMA = 0.9"
    files = {"hw/mine.py": f"{line}\n{code}", "hw/__init__.py": "", "hw/rates.py": rates, "config.py": rates}
    report = checker.check(write(tmp_path, files))
    assert report.is_right, report


def test_a_fault_in_a_notebook_is_placed_by_its_cell(checker, tmp_path):
    report = checker.check(write(tmp_path, {"mine.ipynb": "oops(\n# %%\n\ndef sarsa(:"}))
    assert "code cell 2, line 2 raises SyntaxError" in report.error


def test_the_app_gives_no_advice_that_needs_a_python(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.homework.check.student.IS_BUNDLE", True)
    file = write(tmp_path, {"mine.py": "import absent\ndef update(Q, s, a, r, s2, lr, gamma): absent.f()"})
    with pytest.raises(InputError, match="no library can be added") as refusal:
        check_student(file, load_world("cliff"), {"algorithm": "q-learning"})
    assert "install" not in str(refusal.value)
    assert "engine.watch" not in str(refusal.value)
