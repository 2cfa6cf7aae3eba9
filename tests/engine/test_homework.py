from dataclasses import replace

import numpy as np
import pytest

from engine import i18n
from engine.errors import InputError
from engine.homework.check.cases import cases_for
from engine.homework.check.student import TEMPLATE, check_student
from engine.homework.mistakes import diagnose
from engine.homework.replay import replay
from engine.worlds import load_world, parse_world

BARE = parse_world('map = "S."\nstep_reward = 1')  # no end, no cut-off, no unavailable action, nothing below 0
RIGHT = """
def q_learning(q, step, alpha, gamma):
    old = q[step.state][step.action]
    ahead = 0 if step.terminal else max(q[step.next_state][a] for a in step.next_actions)
    return old + alpha * (step.reward + gamma * ahead - old)
"""
BEST = "max(q[step.next_state][a] for a in step.next_actions)"
ON_POLICY = """
def sarsa(q, step, alpha, gamma):
    ahead = 0 if step.terminal else q[step.next_state][step.next_action]
    q[step.state][step.action] += alpha * (step.reward + gamma * ahead - q[step.state][step.action])

def expected_sarsa(q, step, alpha, gamma, epsilon):
    row = [q[step.next_state][a] for a in step.next_actions] or [0]
    ahead = (1 - epsilon) * max(row) + epsilon * sum(row) / len(row)
    return (1 - alpha) * q[step.state][step.action] + alpha * (step.reward + gamma * ahead)
"""


def an_update(algorithm="q-learning"):
    """10 + 0.1 · (3 + 0.8 · 50 − 10) = 13.3, or with SARSA's 20, 10.9"""
    changes = {"alpha": 0.1, "gamma": 0.8, "algorithm": algorithm}
    return replay("s,a,r,s',a'\nA,l,3,B,l", None, changes, "state,l,m\nA,10,0\nB,20,50").records[0]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (43, "α is missing"),
        (14.3, "γ is missing"),
        (10.9, "as SARSA does"),
        (13, "reward is missing"),
        (3.3, "only the change"),
        (9.3, "Nothing is looked ahead"),
        (6.7, "wrong sign"),
        (39.7, "1 − α are swapped"),
        (10, "has not changed"),
    ],
)
def test_mistakes(answer, said):
    assert said in diagnose(an_update(), answer, 0.005)


def test_a_right_or_strange_answer_has_no_mistake():
    assert diagnose(an_update(), 13.3, 0.005) is None
    assert diagnose(an_update(), 777, 0.005) is None
    assert diagnose(replace(an_update(), updates=()), 43, 0.005) is None


def test_a_mistake_is_told_in_italian():
    i18n.set_language("it")
    assert "SARSA usa" in diagnose(an_update("sarsa"), 13.3, 0.005)


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "expected-sarsa"])
def test_the_cases_have_every_trap_though_the_world_has_none(algorithm):
    updates = [case.record for case in cases_for(algorithm, BARE, {})]
    assert any(u.terminal for u in updates)
    assert any(u.cut_off and u.next_value for u in updates)
    assert any(u.state == u.next_state for u in updates)
    assert any(u.next_value < 0 and np.isnan(u.next_q).any() for u in updates)


def test_a_row_has_only_actions_that_the_world_uses():
    assert list(cases_for("sarsa", BARE, {})[0].q["A1"]) == ["north", "east", "south", "west"]


@pytest.fixture
def check(tmp_path):
    def run(code, world=BARE, patience=60, **changes):
        (tmp_path / "mine.py").write_text(code, encoding="utf-8")
        return check_student(tmp_path / "mine.py", world, changes, patience).verdicts

    return run


def test_right_functions_pass_whatever_they_print(check):
    verdicts = check("print('α' * 99999)" + RIGHT + ON_POLICY, load_world("four-by-three"))
    assert [(v.function, v.cases, v.wrong) for v in verdicts] == [
        ("q_learning", 600, 0),
        ("sarsa", 600, 0),
        ("expected_sarsa", 600, 0),
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "mistake"),
    [
        ("gamma * ahead", "ahead", "γ is missing"),
        ("old + alpha *", "old +", "α is missing"),
        (" - old)", ")", "not subtracted"),
        ("max(q[step.next_state][a] for a in step.next_actions)", "q[step.next_state][step.next_action]", "as SARSA"),
        ("a in step.next_actions", "a in q[step.next_state]", "not available"),
        ("if step.terminal", "if step.terminal or step.cut_off", "cut-off is not a terminal"),
        ("0 if step.terminal", "max(q[step.next_state].values()) if step.terminal", "is terminal"),
        ("0 if step.terminal else", "", "is terminal"),
        ("return ", "", "`return` missing"),
        ("max(", "min(", "takes the min"),
        (BEST, "min(q[step.next_state].values())", "takes the min"),
        (BEST, "numpy.argmax([q[step.next_state][a] for a in step.next_actions])", "argmax"),
        (BEST, "numpy.argmax(list(q[step.next_state].values()))", "argmax"),
        (BEST, "max(step.next_actions, key=q[step.next_state].get)", "action's name"),
        (BEST, "q[step.next_state][step.next_actions[0]]", "not the best"),
        ("q[step.state][step.action]", "q[step.state, step.action]", "not q[state, action]"),
        ("q[step.state][step.action]", "q.get((step.state, step.action), 0)", "not q[state, action]"),
        ("q[step.next_state][a]", "q.get((step.next_state, a), 0)", "not q[state, action]"),
    ],
)
def test_the_likely_mistake(check, right, wrong, mistake):
    (verdict,) = check("import numpy" + RIGHT.replace(right, wrong), algorithm="q-learning")
    assert mistake in verdict.mistake


@pytest.mark.parametrize(("wrong", "mistake"), [("min(row)", "takes the min"), ("row.index(max(row))", "argmax")])
def test_a_mistake_in_expected_sarsas_max(check, wrong, mistake):
    (verdict,) = check(ON_POLICY.replace("max(row)", wrong), load_world("lecture-2"), algorithm="expected-sarsa")
    assert mistake in verdict.mistake


@pytest.mark.parametrize("body", ["return 0", "return step.reward / 2", "int('x')", "return alpha * gamma"])
def test_no_mistake_is_named_for_a_coincidence(check, body):
    world = parse_world('map = "SG"\nactions = ["east"]\ncells.G = { terminal = true, reward = 1 }')
    (verdict,) = check(f"def sarsa(q, step, alpha, gamma):\n    {body}", world, algorithm="sarsa", alpha=0.5)
    assert verdict.wrong
    assert verdict.mistake is None


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("SARSA", "sarsa"),
        ("sarsa_update", "sarsa"),
        ("qlearning", "q_learning"),
        ("Q_Learning", "q_learning"),
        ("q_lerning", "q_learning"),
        ("expectedSarsa", "expected_sarsa"),
        ("exp_sarsa", "expected_sarsa"),
    ],
)
def test_a_name_spelt_otherwise_is_checked_even_beside_the_template(check, name, function):
    (verdict,) = check(TEMPLATE.read_text(encoding="utf-8") + f"def {name}(q, step, *rates): return 0")
    assert (verdict.function, verdict.defined_as) == (function, name)
    assert verdict.wrong


def test_helpers_and_aliases_are_not_taken_for_answers(check):
    others = """
QLearning = q_learning
class Sarsa: pass
def Q_LEARNING(env): pass
def q_learning_2(q, step, alpha, gamma): return 0
def sarsa_target(q, step, alpha, gamma): return 0
"""
    assert [(v.defined_as, v.wrong) for v in check(RIGHT + others)] == [("q_learning", 0)]


def test_a_function_that_was_never_reached_is_not_called_unwritten(tmp_path):
    (tmp_path / "mine.py").write_text("import os\ndef sarsa(*given): os._exit(0)")
    report = check_student(tmp_path / "mine.py", BARE)
    assert report.unwritten == ["q_learning"]
    assert report.not_reached == ["expected_sarsa"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("1 / 0", "line 2 raises ZeroDivisionError"),
        ("raise SystemExit", "line 2 calls exit()"),
        ("import os; os._exit(0)", "ends the Python process"),
        ("input()", "waits for input()"),
        ("return 'five'", "'five', which is not a finite number"),
        ("return float('nan')", "nan, which is not a finite number"),
        ("q[step.state].update(north=9, south=9)", "not this step's entry"),
    ],
)
def test_code_that_misbehaves(check, body, said):
    (verdict,) = check(f"def sarsa(q, step, alpha, gamma):\n    {body}", algorithm="sarsa")
    assert said in verdict.answer.fault


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("\ndef f(:", "line 2 raises SyntaxError"),
        ("x = 1", "No function sarsa is written"),
        ("import missing", "'missing'"),
    ],
)
def test_a_file_that_cannot_be_checked(check, code, said):
    with pytest.raises(InputError, match=f"mine.py: .*{said}"):
        check(code, algorithm="sarsa")


def test_a_function_may_be_imported_from_beside_the_file(check, tmp_path):
    (tmp_path / "beside.py").write_text(ON_POLICY)
    (verdict,) = check("from beside import *", algorithm="sarsa")
    assert (verdict.cases, verdict.wrong) == (600, 0)
    assert not (tmp_path / "__pycache__").exists()


def test_an_endless_loop_is_stopped(check):
    with pytest.raises(InputError, match="may be endless"):
        check("def make():\n    while True: pass\nsarsa = make()", patience=0.3, algorithm="sarsa")
