import hashlib
import itertools
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from engine.errors import InputError
from engine.process.base import Goal
from engine.settings import settings_for
from engine.worlds import parse_world
from tests.engine.histories import TABULAR
from tests.engine.textbook import TANGLE, TANGLE_TEXT, Textbook, learner_in, steps_of

COUNTING = ("q-learning", "double-q", "n-step-sarsa", "sarsa-lambda", "monte-carlo", "td0", "monte-carlo-v")
CASES = [
    *({"algorithm": algorithm} for algorithm in TABULAR),  # test_dqn.py has the network's plain version
    *({"algorithm": algorithm, "alpha": "1/n"} for algorithm in COUNTING),
    {"algorithm": "sarsa-lambda", "traces": "accumulating"},
    {"algorithm": "q-lambda", "traces": "accumulating"},
    {"algorithm": "prioritized-sweeping", "planning_steps": 1},
    {"algorithm": "monte-carlo", "gamma": 1},
    *(
        {"algorithm": algorithm, "visits": visits, "importance": importance}
        for algorithm in ("monte-carlo", "monte-carlo-v")
        for visits, importance in (("every", "none"), ("first", "ordinary"), ("every", "weighted"))
    ),
    {"algorithm": "monte-carlo", "importance": "weighted", "behaviour": "softmax", "temperature": 2},
    {"algorithm": "n-step-sarsa", "n": 2},
    {"algorithm": "n-step-td", "n": 3, "alpha": "1/n"},
    {"algorithm": "td-lambda", "traces": "accumulating", "alpha": "1/n"},
    {"algorithm": "reinforce", "baseline": True},
    {"algorithm": "n-step-sarsa", "n": 1000},
    {"algorithm": "expected-sarsa", "alpha_decay": 0.97, "epsilon_decay": 0.95},
    {"algorithm": "expected-sarsa", "behaviour": "table"},
    {"algorithm": "expected-sarsa", "behaviour": "softmax", "temperature": 2},
    {"algorithm": "q-learning", "behaviour": "softmax", "soft_max": True, "temperature": 2},
]


def tangled(world=TANGLE, **changes):
    return learner_in(world, **{"alpha": 0.3, "epsilon": 0.4} | changes)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(map(str, case.values())))
def test_every_step_is_the_textbooks(case):
    learner = tangled(**case)
    book = Textbook(TANGLE, learner.settings)
    endings = Counter()
    for step in steps_of(learner, 600):
        book.learn(step)
        endings[step.terminal, step.cut_off] += 1
        if learner.settings.rule.learns_v:
            assert learner.snapshot().values.tolist() == pytest.approx(list(book.v.values()), abs=1e-9)
        else:
            assert {pair: learner.values.q[pair] for pair in book.q} == pytest.approx(book.q, abs=1e-9)
        for state, preferences in book.h.items():
            learned = learner.preferences()[state]
            assert {action: learned[action] for action in preferences} == pytest.approx(preferences, abs=1e-9)
    assert endings[True, False] > 2 and endings[False, True] > 2


@pytest.mark.parametrize("algorithm", ["sarsa", "sarsa-lambda"])
def test_sarsa_takes_the_action_that_it_looked_ahead_to(algorithm):
    pairs = itertools.pairwise(steps_of(tangled(algorithm=algorithm), 300))
    assert all(step.next_action == after.action for step, after in pairs if step.episode == after.episode)


@pytest.mark.parametrize(
    ("algorithm", "changes", "plain"),
    [
        ("n-step-sarsa", {"n": 1}, "sarsa"),
        ("sarsa-lambda", {"lambda": 0}, "sarsa"),
        ("sarsa-lambda", {"lambda": 0, "traces": "accumulating"}, "sarsa"),
        ("n-step-td", {"n": 1}, "td0"),
        ("td-lambda", {"lambda": 0}, "td0"),
        ("q-lambda", {"lambda": 0}, "q-learning"),
        ("dyna-q", {"planning_steps": 0}, "q-learning"),
        ("prioritized-sweeping", {"planning_steps": 0}, "q-learning"),
        ("expected-sarsa", {"epsilon": 0}, "q-learning"),
    ],
)
def test_a_limiting_case_is_the_plain_rule_bit_for_bit(algorithm, changes, plain):
    one = tangled(algorithm=algorithm, **changes)
    other = tangled(algorithm=plain, **changes)
    for learner in (one, other):
        learner.advance(Goal(steps=3000))
    assert one.episodes == other.episodes and np.array_equal(one.values.q, other.values.q)
    assert np.array_equal(one.snapshot().values, other.snapshot().values)


def test_double_q_tosses_a_fair_coin():
    tables = [step.table for step in steps_of(tangled(algorithm="double-q"), 2000)]
    assert np.mean(tables) == pytest.approx(0.5, abs=0.04)


def test_dyna_imagines_each_tried_entry_as_often():
    learner = tangled(algorithm="dyna-q", planning_steps=50, epsilon=1)
    learner.advance(Goal(steps=1000))
    picks = Counter((update.state, update.action) for step in steps_of(learner, 180) for update in step.updates[1:])
    assert list(picks.values()) == pytest.approx([1000] * 9, abs=130)


def test_faint_traces_are_dropped():
    learner = learner_in(corridor(60), algorithm="sarsa-lambda", gamma=1, lambda_=0.5)
    *_, last = steps_of(learner, 60)
    assert [update.trace for update in last.updates] == [0.5**age for age in range(30)]  # 0.5³⁰ is below 1e-9


def test_sweeping_carries_a_reward_back_until_the_error_is_below_theta():
    learner = learner_in(corridor(20), algorithm="prioritized-sweeping", alpha=1, gamma=0.5, planning_steps=100)
    learner.advance(Goal(episodes=1))
    assert learner.values.q[19::-1, 0].tolist() == [0.5**back for back in range(14)] + [0] * 6  # 0.5¹⁴ is below 1e-4


def corridor(length):
    arcs = [f'{{from="s{i}", action="go", to="s{i + 1}", reward={int(i == length - 1)}}}' for i in range(length)]
    states = [f"s{i} = {{ terminal = {str(i == length).lower()} }}" for i in range(length + 1)]
    return parse_world(f'start = "s0"\ntransitions = [{",".join(arcs)}]\n[states]\n' + "\n".join(states))


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(map(str, case.values())))
def test_extreme_settings_stay_finite(case):
    names = ("alpha", "gamma", "epsilon", "alpha_decay", "epsilon_decay", "lambda", "temperature")
    learner = tangled(**case)
    for values in itertools.product((0, 1), repeat=len(names)):
        extremes = {name: value for name, value in zip(names, values, strict=True) if case.get(name) != "1/n"}
        learner.restart(TANGLE, settings_for(TANGLE, case | extremes))
        learner.advance(Goal(steps=40 if case["algorithm"] == "model-based" else 500))  # which solves at each step
        assert (
            np.isfinite(learner.values.q[learner.values.available]).all()
            and np.isfinite(learner.values.compiled.state_values).all()
        ), extremes


def test_traces_that_diverge_stop_the_run_while_it_is_finite():
    endless = parse_world(TANGLE_TEXT.replace("max_steps = 7", ""))
    learner = tangled(endless, algorithm="sarsa-lambda", traces="accumulating", alpha=1, gamma=1, lambda_=1, epsilon=1)
    with pytest.raises(InputError, match="diverge"):
        learner.advance(Goal(steps=10**6))
    assert np.isfinite(learner.values.q[learner.values.available]).all()


def digests():
    for case in CASES:
        learner = tangled(**case)
        learner.advance(Goal(steps=300))
        yield hashlib.sha256(b"".join(array.tobytes() for array in learner.save().arrays.values())).hexdigest()


def test_plain_python_gives_the_same_bits():
    script = "from tests.engine.test_rules import digests; print(*digests())"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=Path(__file__).parents[2])
    assert printed.decode().split() == list(digests())
