"""What the lessons on prediction claim of their figures, against Sutton and Barto's."""

import numpy as np
import pytest

from engine.algorithms.registry import LEARNERS
from engine.compare.experiment import Experiment, variations
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.explain.updates import explain
from engine.formula.terms import plain
from engine.lessons.player import read_lesson
from engine.worlds import load_world


def last_comparison(name):
    lesson = read_lesson(name)
    return lesson.page(len(lesson.origins) - 1).subject.comparison


def test_figure_7_2_has_the_errors_of_an_independent_program():
    world = load_world("random-walk-19")
    setups = [
        *variations(world, {"algorithm": "n-step-td", "n": 1, "alpha": 0.8}, {}),
        *variations(world, {"algorithm": "n-step-td", "n": 4, "alpha": 0.4}, {}),
    ]
    experiment = Experiment(world, setups, seeds=2000, episodes=10, truth=np.linspace(-0.9, 0.9, 19))
    errors = [runs.overall(Measure.ERROR).mean for runs in compared(experiment).runs]
    assert errors == pytest.approx([0.345, 0.264], abs=0.005)


@pytest.mark.parametrize(("name", "setting", "best"), [("n-step", "n", 4), ("td-lambda", "lambda", 0.8)])
def test_the_least_error_is_in_between(name, setting, best):
    runs = min(last_comparison(name).runs, key=lambda runs: runs.overall(Measure.ERROR).mean)
    assert runs.settings.get(setting) == best


def test_figure_6_2_has_batch_td_below_batch_monte_carlo():
    td, monte_carlo = (runs.curve(Measure.ERROR).mean for runs in last_comparison("random-walk").runs)
    assert (td[5:] < monte_carlo[5:]).all()
    assert td[-1] == pytest.approx(0.04, abs=0.01)


def test_the_question_on_n_steps_gives_the_estimate_that_ends_the_return():
    snapshot = read_lesson("n-step").page(1).moment.snapshot
    assert "V(E1) = 0.45" in plain(explain(snapshot.last_step, snapshot.world).question)


def test_every_visit_says_where_the_later_visits_take_the_value_on_show():
    step = read_lesson("blackjack").page(2).moment.snapshot.last_step
    assert LEARNERS[step.algorithm].other_updates(step).endswith("on to 0.591.")
