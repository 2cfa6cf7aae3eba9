"""α and ε by a schedule, as exercises set them."""

import pytest

from engine import InputError, Run, replay_steps
from engine.commands import Advance, Back
from engine.explain.updates import explain
from engine.formula.terms import plain
from engine.simulation import Simulation

TWICE = "state,action,reward,next_state\nA,go,6,\nB,go,4,\nA,go,12,"


@pytest.mark.parametrize(
    ("alpha", "values"), [("1/n", [6, 4, 9]), ("1/(1+n)", [3, 2, 6]), ("1 / (N + 1)", [3, 2, 6]), ("1/t", [6, 2, 8])]
)
@pytest.mark.parametrize("algorithm", ["q-learning", "td0", "monte-carlo", "n-step-sarsa", "sarsa-lambda"])
def test_alpha_follows_its_count(algorithm, alpha, values):
    assert [row["new"] for row in replay_steps(TWICE, algorithm=algorithm, alpha=alpha).updates] == values


def test_the_sum_shows_the_fraction():
    now = Simulation.of("lecture-1", alpha="1/t").apply(Advance(3))
    assert " + 1/3 · " in plain(explain(now.last_step, now.world).sum)


def test_epsilon_is_one_over_the_episodes_number():
    simulation = Simulation.of("four-by-three", epsilon="1/k", epsilon_decay=0.5)
    used = [simulation.apply(Advance(episodes=1)).last_step.epsilon for _ in range(4)]
    assert used == [1, 1 / 2, 1 / 3, 1 / 4]
    assert simulation.apply(Back()).settings.epsilon == 1 / 4


def test_a_schedule_can_begin_and_end_in_mid_run_and_is_saved(tmp_path):
    run = Run("four-by-three", alpha=0.25).train(9).set(alpha="1/t", epsilon="1/k")
    assert run.snapshot().settings.epsilon == 1 / 10
    run.train(3).save(tmp_path / "run.qboard")
    reopened = Run(tmp_path / "run.qboard")
    assert (reopened.settings["alpha"], reopened.settings["epsilon"]) == ("1/t", "1/k")
    assert reopened.train(5).q == run.train(5).q
    assert run.set(alpha=0.5, epsilon=0.2).train(2).settings.items() >= {"alpha": 0.5, "epsilon": 0.2}.items()


def test_an_unknown_schedule_is_refused_with_those_that_there_are():
    with pytest.raises(InputError, match=r"alpha cannot follow '1/k'.*1/n, 1/\(1\+n\), 1/t"):
        Run("cliff", alpha="1/k")
