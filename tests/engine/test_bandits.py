import itertools
import math
from collections import Counter

import numpy as np
import pytest

import engine
from engine import commands
from engine.compare.experiment import Experiment, variations
from engine.compare.plan import measuring
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.core.records import Reason
from engine.core.work import finish
from engine.errors import InputError
from engine.planning.bellman import probabilities_of
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world
from engine.worlds.bandit import drawn_means
from tests.engine.textbook import TANGLE, learner_in, steps_of


def test_ucb_takes_an_untried_action_and_then_the_largest_bound():
    learner = learner_in(TANGLE, behaviour="ucb", c=1.5, alpha=0.3)
    counts = Counter()
    for _ in range(400):
        before = learner.snapshot()
        actions = TANGLE.actions_of(before.state).values()
        state_visits = 1 + sum(counts[before.state, action] for action in actions)
        bounds = dict.fromkeys(actions, math.inf)
        for action in actions:
            if visits := counts[before.state, action]:
                bounds[action] = before.q[before.state, action] + 1.5 * math.sqrt(math.log(state_visits) / visits)
        (step,) = steps_of(learner, 1)
        assert bounds[step.action] == pytest.approx(max(bounds.values()))
        assert step.reason == (Reason.UNTRIED if bounds[step.action] == math.inf else Reason.UPPER_BOUND)
        assert probabilities_of(before)[step.state, step.action] > 0
        counts[step.state, step.action] += 1


@pytest.mark.parametrize(("lead", "fourth"), [(0.32, "worse"), (0.36, "better")])
def test_ucb_counts_the_present_visit(lead, fourth):
    """At the fourth step the bonuses differ by √(ln 4) − √(ln 4 / 2) = 0.345. With ln 3, it would be 0.307."""
    world = parse_world(f"""
        start = "s"
        states = {{ s = {{}}, end = {{ terminal = true }} }}
        transitions = [
          {{ from = "s", action = "better", to = "end", reward = {lead} }},
          {{ from = "s", action = "worse", to = "end" }},
        ]
    """)
    *_, step = steps_of(learner_in(world, behaviour="ucb", c=1, alpha=1), 4)
    assert step.action == world.find_action(0, fourth)


def test_expected_sarsa_under_ucb_looks_ahead_to_the_action_that_ucb_then_takes():
    learner = learner_in(TANGLE, algorithm="expected-sarsa", behaviour="ucb", c=5, alpha=0.3)
    pairs = [
        (step.next_value, after.old)
        for step, after in itertools.pairwise(steps_of(learner, 200))
        if not step.ends and step.state != after.state and after.reason == Reason.UPPER_BOUND
    ]
    assert len(pairs) > 50
    assert all(expected == taken for expected, taken in pairs)


def test_drawn_means_are_standard_normal_and_independent():
    means = drawn_means(range(20_000), 10)
    assert means.mean() == pytest.approx(0, abs=0.01)
    assert np.cov(means.T) == pytest.approx(np.eye(10), abs=0.04)
    assert means.max(axis=1).mean() == pytest.approx(1.5388, abs=0.015)  # the expected largest of ten


def test_a_run_meets_the_arms_of_its_seed_and_keeps_them_when_saved(tmp_path):
    simulation = Simulation.of("bandit", seed=7)
    assert simulation.world.means.tolist() == drawn_means([7], 10)[0].tolist()
    simulation.do(commands.Configure({"seed": 8}))
    assert simulation.world.means.tolist() == drawn_means([8], 10)[0].tolist()
    run = engine.Run("bandit", seed=8)
    run.train(30)
    run.save(tmp_path / "pulls.qboard")
    opened = engine.Run(tmp_path / "pulls.qboard")
    run.train(30)
    opened.train(30)
    assert opened.q == run.q


@pytest.mark.parametrize(
    ("arms", "means"),
    [
        ("arms = [1, 2.5, -1]", {"1": 1, "2": 2.5, "3": -1}),
        (
            "[arms]\nred = 1\nblue = { mean = 2, sd = 3 }\ncoin = { probability = 0.25 }",
            {"red": 1, "blue": 2, "coin": 0.25},
        ),
    ],
)
def test_arms_can_be_set_in_a_file(arms, means):
    assert engine.solve(parse_world(arms)).q["bandit"] == pytest.approx(means)


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ("arms = 1", "from 2 to"),
        ("arms = 1000000000", "from 2 to"),
        ("[arms]\na = 1\nb = { mean = 1, probability = 0.5 }", "arms, b: Give either"),
    ],
)
def test_bad_arms_are_refused(arms, message):
    with pytest.raises(InputError, match=message):
        parse_world(arms)


@pytest.mark.parametrize("name", ["bandit", "cliff"])
def test_optimal_share_and_regret_are_those_of_the_runs_themselves(name):
    world = load_world(name)
    setups = variations(world, {"seed": 3, "epsilon": 0.3}, {})
    experiment = finish(measuring(Experiment(world, setups, seeds=3, episodes=20), [Measure.REGRET]))
    (runs,) = compared(experiment).runs
    optimal = np.zeros(20)
    regret = np.zeros(20)
    for seed in (3, 4, 5):
        own_world = world.for_seed(seed)
        q = engine.solve(own_world).q
        learner = learner_in(own_world, seed=seed, epsilon=0.3)
        while learner.episodes < 20:
            (step,) = steps_of(learner, 1)
            row = q[world.states[step.state]]
            gap = max(row.values()) - row[world.action_name(step.state, step.action)]
            regret[step.episode - 1 :] += gap / 3
            if step.episode_steps == 1:
                optimal[step.episode - 1] += (gap < 1e-9) / 3
    assert runs.curve(Measure.OPTIMAL).mean == pytest.approx(optimal)
    assert runs.curve(Measure.REGRET).mean == pytest.approx(regret)


@pytest.mark.parametrize(
    ("settings", "share"),
    [({"epsilon": 0}, 0.355), ({"epsilon": 0.01}, 0.59), ({"epsilon": 0.1}, 0.795), ({"behaviour": "ucb"}, 0.855)],
)
def test_the_books_figures_2_2_and_2_4(settings, share):
    (runs,) = engine.compare_setups("bandit", episodes=1000, seeds=2000, **settings)
    assert np.mean(runs["optimal_share"][900:]) == pytest.approx(share, abs=0.035)


def test_a_world_with_no_solution_has_no_optimal_share():
    (runs,) = engine.compare_setups("corridor", episodes=2, seeds=2)
    assert runs["optimal_share"] is None
