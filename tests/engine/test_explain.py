import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import i18n
from engine.commands import Advance
from engine.explain.code import pseudo_code
from engine.explain.cycle import part_way, stages_of
from engine.explain.updates import explain
from engine.formula.pseudo_code import Stage
from engine.formula.terms import plain
from engine.simulation import Simulation
from tests.engine.histories import TABULAR


def evaluated(text):
    """What a student gets for the right-hand side, in exact arithmetic, and the result that is shown."""
    working, shown = re.split(" [=≈] ", text.split(" ← ")[1].replace("−", "-"))
    working = working.translate(str.maketrans("[]·", "()*"))
    return eval(re.sub(r"\d[\d.]*(e-?\d+)?", lambda number: f"Fraction('{number[0]}')", working)), shown


def assert_adds_up(text):
    result, shown = evaluated(text)
    digits, _, power = shown.partition("e")
    unit = Fraction(10) ** (int(power or 0) - len(digits.partition(".")[2]))
    assert abs(result - Fraction(shown)) <= (0 if " = " in text else unit / 2), text


@pytest.fixture(scope="module")
def first():
    return Simulation.of("lecture-1").apply(Advance(steps=1))


sizes = st.floats(-1000, 1000).map(lambda value: value if abs(value) > 1e-6 else 0.0)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(sizes, sizes, sizes, st.floats(0.001, 1), st.floats(0.01, 1))
def test_a_rounded_sum_never_looks_wrong(first, old, reward, ahead, alpha, gamma):
    target = reward + gamma * ahead
    update = first.last_step.update._replace(old=old, alpha=alpha, target=target, new=old + alpha * (target - old))
    step = replace(first.last_step, reward=reward, next_value=ahead, gamma=gamma, updates=(update,))
    assert_adds_up(plain(explain(step, first.world).sum))


@pytest.mark.parametrize("algorithm", TABULAR)
def test_every_rule_explains_itself_and_can_be_taken_back(algorithm):
    simulation = Simulation.of("gridworld", algorithm=algorithm, alpha=0.3, traces="accumulating")
    before = simulation.snapshot()
    sums = 0
    for _ in range(150):
        after = simulation.apply(Advance(steps=1))
        if " ← " in (text := plain(explain(after.last_step, after.world).sum)):
            assert_adds_up(text)
            sums += 1
        if after.last_step.n_updates == len(after.last_step.updates):
            np.testing.assert_allclose(part_way(after, Stage.CHOOSE).q, before.q, atol=1e-12)
            np.testing.assert_allclose(part_way(after, Stage.CHOOSE).values, before.values, atol=1e-12)
        before = after
    assert sums
    assert set(stages_of(after.last_step)) <= {line.stage for line in pseudo_code(after.settings)}


def test_it_says_why_the_gamma_term_is_there_or_not():
    cut = Simulation.of("teleports").apply(Advance(episodes=1))
    assert "not terminal, so the γ term stays" in explain(cut.last_step, cut.world).look_ahead
    last = Simulation.of("lecture-2").apply(Advance(steps=4))
    told = explain(last.last_step, last.world)
    assert (plain(told.sum), "no γ term" in told.look_ahead) == ("Q(s4,←) ← 0 + 1 · [ 10 − 0 ] = 10", True)


@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({"algorithm": "dyna-q", "planning_steps": 5}, "from the model: 5."),
        ({"algorithm": "dyna-q", "planning_steps": 1}, "from the model: 1."),
        ({"algorithm": "sarsa-lambda"}, "through their traces: 3."),
        ({"algorithm": "monte-carlo"}, "their own returns: 3."),
    ],
)
def test_it_counts_the_updates_beyond_the_one_on_show(settings, ending):
    last = Simulation.of("lecture-2", **settings).apply(Advance(steps=4))  # s1, s2, s3, s4 and the goal
    assert explain(last.last_step, last.world).others.endswith(ending)


def test_the_soft_max_shows_its_weights():
    soft = Simulation.of("lecture-1", soft_max=True, temperature=10).apply(Advance(steps=1))
    assert "The weights are 0.86, 0.12, 0.021." in explain(soft.last_step, soft.world).look_ahead  # 1 : e⁻² : e⁻³·⁷


def test_one_over_n_is_shown_as_a_fraction():
    third = Simulation.of("lecture-1", alpha="1/n").apply(Advance(steps=3))
    assert plain(explain(third.last_step, third.world).sum) == "Q(s1,→) ← 90 + 1/3 · [ 0 + 0.9 · 100 − 90 ] = 90"


def test_numbers_follow_the_language(first):
    i18n.set_language("it")
    assert plain(explain(first.last_step, first.world).sum).endswith("0,1 · [ 0 + 0,9 · 100 − 72 ] = 73,8")
    assert (i18n.count(1234567), i18n.number(-0.0), i18n.number(2.5e-7)) == ("1.234.567", "0", "2,5e−7")
