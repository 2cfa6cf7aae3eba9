import subprocess
import sys
import threading
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from engine.compare.experiment import Experiment, along, labels, variations
from engine.compare.plan import Plan
from engine.compare.pool import compare, compared
from engine.compare.results import Measure, student_t
from engine.core.work import finish
from engine.errors import InputError
from engine.process.base import Goal
from engine.settings import settings_for
from engine.worlds import load_world, parse_world
from tests.engine.textbook import TANGLE, TANGLE_TEXT, learner_in

CLIFF = load_world("cliff")
STUCK = settings_for(CLIFF, {"alpha": 0, "epsilon": 0})
TRAP = parse_world('map = "S . . G"\ncells = { G = { terminal = true } }\ninitial = { q = { A1 = { west = 1 } } }')
TRUTH = np.array([1.0, -2, 3, 0.5, 99])  # the last state is terminal, and must not count


def one_by_one(world, settings, seeds, episodes):
    """[seed, episode, measure], from a new learner for each seed."""
    table = np.zeros((seeds, episodes, 3))
    for seed, episode in np.ndindex(seeds, episodes):
        if episode == 0:
            learner = learner_in(world, **settings.as_dict() | {"seed": settings.seed + seed})
        learner.advance(Goal(episodes=episode + 1))
        last = learner.last_step()
        errors = learner.values.compiled.state_values[:4] - TRUTH[:4]
        table[seed, episode] = last.episode_return, last.episode_steps, np.sqrt(np.mean(errors**2))
    return table


def interval(samples):
    half = 2.2622 * samples.std(axis=0, ddof=1) / np.sqrt(10)  # Student's t for ten seeds, from tables
    return samples.mean(axis=0) + np.multiply.outer([0, -1, 1], half)


# One rule for each kind of memory that must be put back between seeds.
@pytest.mark.parametrize("algorithm", ["double-q", "sarsa-lambda", "prioritized-sweeping", "monte-carlo-v"])
def test_each_seed_is_the_run_that_a_learner_makes_alone(algorithm):
    settings = settings_for(TANGLE, {"algorithm": algorithm, "seed": 5, "alpha_decay": 0.99, "epsilon_decay": 0.99})
    (runs,) = compared(Experiment(TANGLE, [settings], 10, 25, TRUTH)).runs
    table = one_by_one(TANGLE, settings, 10, 25)
    for measure in (Measure.RETURN, Measure.STEPS, Measure.ERROR):
        samples = table[:, :, measure]
        np.testing.assert_allclose(runs.curve(measure).mean, samples.mean(axis=0), atol=1e-12)
        np.testing.assert_allclose(runs.curve(measure), interval(samples), atol=1e-3)
        np.testing.assert_allclose(runs.overall(measure), interval(samples.mean(axis=1)), atol=1e-3)
        np.testing.assert_allclose(runs.late(measure), interval(samples[:, -3:].mean(axis=1)), atol=1e-3)


def test_the_policy_table_is_put_back_between_seeds():
    settings = settings_for(TANGLE, {"behaviour": "table"})
    (runs,) = compared(Experiment(TANGLE, [settings], 10, 25), threads=1).runs
    np.testing.assert_allclose(runs.curve(Measure.RETURN).mean, one_by_one(TANGLE, settings, 10, 25)[..., 0].mean(0))


def test_the_number_of_threads_changes_no_bit():
    experiment = Experiment(TANGLE, variations(TANGLE, {}, {"algorithm": ["double-q", "sarsa-lambda"]}), 300, 40)
    one, *others = ([runs.sums.tobytes() for runs in compared(experiment, threads).runs] for threads in (1, 2, 7))
    assert others == [one, one]


def test_a_partial_result_is_the_whole_result_for_fewer_seeds():
    experiment = Experiment(CLIFF, [settings_for(CLIFF)], 1_000_000, 500)
    work = compare(experiment)
    early = next(result for result in work if result.runs[0].seeds > 1)
    later = next(result for result in work if result.share > early.share)
    work.close()
    whole = compared(replace(experiment, seeds=early.runs[0].seeds))
    assert np.array_equal(early.runs[0].sums, whole.runs[0].sums)
    assert whole.finished and not later.finished


def test_episodes_that_never_end_can_be_stopped():
    work = compare(Experiment(TRAP, [STUCK], longest_episode=10**18))
    assert [result.share for result in islice(work, 5)] == [0] * 5
    work.close()
    threads = [thread for thread in threading.enumerate() if thread.name.startswith("compare")]
    for thread in threads:
        thread.join(60)
    assert not any(thread.is_alive() for thread in threads)


def test_an_endless_set_up_is_given_up_and_the_others_go_on():
    result = compared(Experiment(TRAP, [STUCK, replace(STUCK, epsilon=1)], 20, 5, longest_episode=10_000))
    stuck, free = result.runs
    assert stuck.problem == "With seed 0, episode 1 had not ended after 10,000 steps."
    assert np.isnan(stuck.curve(Measure.STEPS).mean).all()
    assert result.finished and (free.seeds, free.problem) == (20, "")


def test_a_set_up_that_diverges_is_given_up():
    world = parse_world(TANGLE_TEXT.replace("max_steps = 7", ""))
    ones = dict.fromkeys(("alpha", "gamma", "lambda", "epsilon"), 1)
    settings = settings_for(world, {"algorithm": "sarsa-lambda", "traces": "accumulating"} | ones)
    assert "diverge" in compared(Experiment(world, [settings], 2, 50_000)).runs[0].problem


def test_one_seed_has_a_band_of_no_width():
    mean, low, high = compared(Experiment(CLIFF, [settings_for(CLIFF)], 1, 3)).runs[0].curve(Measure.RETURN)
    assert mean.tolist() == low.tolist() == high.tolist() and (mean < 0).all()


@pytest.mark.parametrize(("freedom", "point"), [(1, 12.706), (4, 2.776), (5, 2.571), (10, 2.228), (99, 1.984)])
def test_students_t_is_the_tables(freedom, point):
    assert student_t(freedom) == pytest.approx(point, abs=0.0011)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"episodes": 10**9}, "memory"),
        ({"episodes": 10**6, "setups": [STUCK] * 20}, "memory"),
        ({"episodes": 0}, "at least one episode"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": 10**12}, "seeds"),
        ({"setups": []}, "set-ups"),
        ({"setups": [replace(STUCK, seed=2**32 - 1)]}, "last seed"),
        ({"setups": [replace(STUCK, algorithm="value-iteration")]}, "no episodes"),
        ({"world": parse_world('map = "S ."')}, "ever ends"),
        ({"truth": np.zeros(3)}, "true values"),
        ({"truth": np.full(CLIFF.size, np.nan)}, "true values"),
    ],
)
def test_what_cannot_be_run_is_refused_before_it_starts(changes, words):
    with pytest.raises(InputError, match=words):
        Experiment(**{"world": CLIFF, "setups": [STUCK]} | changes)


def test_set_ups_are_named_by_what_differs_and_are_not_repeated():
    setups = variations(CLIFF, {"alpha": 0.5}, {"algorithm": ["sarsa", "dyna-q"], "planning_steps": [0, 50]})
    assert labels(setups) == ["SARSA", "Dyna-Q, Planning steps = 0", "Dyna-Q, Planning steps = 50"]


def test_a_study_has_a_line_for_each_set_up():
    setups = along(variations(CLIFF, {}, {"epsilon": [0.1, 0.2]}), "alpha", [0.1, 0.9])
    lines = compared(Experiment(CLIFF, setups, 5, 30)).study("alpha", Measure.RETURN)
    assert [(line.label, line.values) for line in lines] == [(f"Q-learning, ε = {e}", [0.1, 0.9]) for e in (0.1, 0.2)]
    alone = compared(Experiment(CLIFF, [settings_for(CLIFF, {"epsilon": 0.2, "alpha": 0.1})], 5, 30))
    assert tuple(column[0] for column in lines[1].band) == alone.runs[0].overall(Measure.RETURN)


def test_results_can_be_read_without_numba():
    script = "import sys, engine.compare.tables; sys.exit('numba' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script]) == 0


def test_an_on_policy_learner_that_has_its_q_right_has_no_error():
    arms = parse_world(
        'transitions = [{ from = "s", action = "a", to = "end", reward = 10 },'
        '{ from = "s", action = "b", to = "end" }]\n'
        "states = { s = {}, end = { terminal = true } }"
    )
    plan = Plan(arms, (settings_for(arms, {"algorithm": "sarsa", "alpha": 1}),), 3, 300, Measure.ERROR)
    assert compared(finish(plan.prepare())).runs[0].curve(Measure.ERROR).mean[-1] == 0
