"""The experiment lessons: their reader, and that what each caption claims is so."""

import functools

import numpy as np
import pytest

from engine.commands import Advance
from engine.compare.paths import greedy_path
from engine.errors import InputError
from engine.evaluation import evaluate
from engine.lessons.player import read_lesson
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.worlds import load_world

LESSON = """
title = "Mine"
world = "cliff"
settings = { alpha = 0.5, epsilon = 0.2 }
[compare]
setups = [{ algorithm = "sarsa" }, { alpha = 0.25 }]
seeds = 4
[[step]]
caption = "One"
settings = { epsilon = 0.3 }
[[step]]
caption = "Two"
study.alpha = [0.1, 0.2]
"""
lesson = functools.cache(read_lesson)


def plotted(name, page):
    """The means that a page's chart shows, by line."""
    subject = lesson(name).page(page).subject
    plan = subject.plan
    if plan.studied:
        return [line.band.mean for line in subject.comparison.study(plan.studied, plan.measure)]
    return [subject.on_axis(runs.curve(plan.measure).mean) for runs in subject.comparison.runs]


def boards(name, page):
    return [board.moment.snapshot for _, board in lesson(name).page(page).subject.boards]


def paths(name, page):
    return [greedy_path(snapshot) for snapshot in boards(name, page)]


def test_cliff():
    safe, short = paths("cliff-walking", 0)
    assert safe.ends and short.ends and safe.steps > short.steps == 13
    sarsa, q_learning = plotted("cliff-walking", 2)
    assert sarsa[100:].mean() > q_learning[100:].mean() + 15
    sarsa, q_learning = plotted("cliff-walking", 3)
    assert sarsa[-1] < q_learning[-1] == -13
    assert (np.diff(np.subtract(*plotted("cliff-walking", 4))) > 0).all()


def test_maximization_bias():
    single, double = (percent / 100 for percent in plotted("maximization-bias", 2))
    assert single.max() > 0.9 and double.max() < 0.55
    assert single[-1] > 0.1 > double[-1] > 0.05
    (bars,) = lesson("maximization-bias").page(1).subject.runs
    assert min(bars.estimates) < -0.1 and max(bars.estimates) > 0
    assert bars.exact == pytest.approx([-0.1] * 10)


def test_dyna_maze():
    without, planning = (np.count_nonzero(snapshot.values) for snapshot in boards("dyna-maze", 0))
    assert without <= 2 and planning > 30
    none, five, fifty = plotted("dyna-maze", 1)
    assert none[2] > 5 * five[2] > 5 * fifty[2] and none[-1] < 20
    (steps,) = plotted("dyna-maze", 2)
    assert steps[0] - steps[3] > 0.8 * (steps[0] - steps.min())


def test_windy_gridworld():
    assert lesson("windy-gridworld").page(1).numbers["path"] == 15
    assert all(steps[0] > 500 and 15 < steps[-1] < 25 for steps in plotted("windy-gridworld", 2))


def test_random_walk():
    td, monte_carlo = (snapshot.values[1:-1] != 0.5 for snapshot in boards("random-walk", 0))
    assert td.sum() == 1 < monte_carlo.sum()
    errors = [line[25] for line in plotted("random-walk", 2)]
    assert max(errors[:2]) < min(errors[2:])
    td, monte_carlo = plotted("random-walk", 3)
    assert td.min() < monte_carlo.min() and td.min() < min(td[0], td[-1])


def test_traces():
    one_step, traced = (np.count_nonzero(snapshot.values) for snapshot in boards("traces", 0))
    assert one_step == 1 and traced > 10
    flat, steps = plotted("traces", 2)
    assert flat[0] == steps[0] and steps[0] - steps[1] > 0.8 * (steps[0] - steps.min())


def test_an_untrained_board_has_no_path():
    path = greedy_path(Simulation.of("cliff").snapshot())
    assert (len(path.states), path.ends) == (1, False)


def test_a_step_overrides_a_set_up_which_overrides_the_file_and_each_step_stands_alone(tmp_path):
    (tmp_path / "mine.toml").write_bytes(LESSON.replace("\n", "\r\n").replace("seeds", "Seeds").encode("utf-8-sig"))
    first, second = (page.plan for page in read_lesson(tmp_path / "mine.toml").pages)
    assert [(setup.alpha, setup.epsilon) for setup in first.setups] == [(0.5, 0.3), (0.25, 0.3)]
    assert (second.setups[0].epsilon, second.studied, second.values, second.seeds) == (0.2, "alpha", (0.1, 0.2), 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"sarsa"', '"sarza"', r"\[compare\]: setups, item 1: algorithm: 'sarza' is unknown"),
        ('"sarsa"', '"value-iteration"', "has no episodes"),
        ("seeds = 4", "episodes = 1000000000", "MB of memory"),
        ("seeds = 4", 'measure = "stepz"', "Did you mean 'steps'"),
        ("epsilon = 0.3", "until_stable = 3", "step 1: until_stable plays no part"),
        ("[0.1, 0.2]", "[0.1, 2]", "step 2: study: alpha must be a number from 0 to 1"),
        ("[0.1, 0.2]", '[0.1, "1/n"]', "step 2: study: A plot's axis takes numbers"),
    ],
)
def test_a_fault_is_refused_by_its_place(tmp_path, old, new, message):
    (tmp_path / "mine.toml").write_text(LESSON.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=r"mine\.toml: .*" + message):
        read_lesson(tmp_path / "mine.toml")


SEEDS = """
title = "T"
world = "cliff"

[[step]]
runs = [{ settings = { seed = 3 } }, { settings = { algorithm = "sarsa", alpha = 0.5 } }]
steps = 5000
seeds = 2
caption = "{A.final} {B.final} {seeds} {steps}"
"""


def test_each_row_of_several_seeds_ends_as_that_seed_does_when_it_is_trained_alone(tmp_path):
    (tmp_path / "seeds.toml").write_text(SEEDS, encoding="utf-8")
    page = read_lesson(tmp_path / "seeds.toml").page(0)
    finals = []
    setups = [({}, (3, 4)), ({"algorithm": "sarsa", "alpha": 0.5}, (0, 1))]
    for run, (changes, seeds) in zip(page.subject.runs, setups, strict=True):
        world = load_world("cliff")
        alone = [Simulation.begun(world, settings_for(world, changes | {"seed": seed})) for seed in seeds]
        for simulation in alone:
            simulation.apply(Advance(steps=5000))
        returns = [evaluate(simulation.process, 10).mean_return for simulation in alone]
        assert [(len(tests), tests[-1]) for tests in run.returns] == [(25, value) for value in returns]
        finals.append(round(sum(returns) / 2))
    assert list(page.numbers.values()) == [*finals, 2, 5000]
    assert (page.moment.snapshot.settings.algorithm, page.moment.snapshot.steps) == ("sarsa", 5000)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("steps = 5000", "", "'steps'"),
        ("steps = 5000", "episodes = 5", "'episodes' plays no part"),
        ("seeds = 2", "", "'steps' plays no part"),
        ("seeds = 2", "seeds = 11", "seeds"),
        ("seeds = 2", 'seeds = 2\nshow = "boards"', "'seeds' plays no part"),
        ("runs =", "# runs =", "'runs'"),
        ('"sarsa", alpha = 0.5', '"value-iteration"', "has no episodes"),
    ],
)
def test_a_page_of_several_seeds_is_refused_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "seeds.toml").write_text(SEEDS.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_lesson(tmp_path / "seeds.toml").page(0)
