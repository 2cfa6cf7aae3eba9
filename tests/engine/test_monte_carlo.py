"""Monte Carlo control finishes under default settings, by a cut-off of its own."""

import pytest

from engine import Run, compare_setups, replay_steps
from engine.worlds import parse_world

ENDLESS = 'map = "S ."\nstep_reward = -1'


@pytest.mark.parametrize("world", ["cliff", "windy", "maze", "gridworld"])
def test_it_finishes_its_episodes(world, caplog):
    run = Run(world, algorithm="monte-carlo").train(1000)
    assert (run.episodes, caplog.messages) == (1000, [])
    assert run.curve.steps.max() <= 1000


def test_a_comparison_gives_no_seed_up():
    (result,) = compare_setups("cliff", episodes=20, seeds=5, algorithm="monte-carlo")
    assert result["problem"] is None


@pytest.mark.parametrize(
    ("keys", "settings", "episodes"),
    [("", {}, 5), ("", {"cut_off": 250}, 20), ("", {"cut_off": 0}, 0), ("max_steps = 2500\n", {}, 2)],
)
def test_the_cut_off_holds_where_the_world_has_none(keys, settings, episodes):
    run = Run(parse_world(keys + ENDLESS), algorithm="monte-carlo", **settings)
    assert run.train(steps=5000).episodes == episodes


def test_an_episode_that_is_already_too_long_ends_at_the_next_step_and_later_ones_keep_the_limit():
    run = Run(parse_world(ENDLESS)).train(steps=1500).set(algorithm="monte-carlo").train(3)
    assert run.curve.steps.tolist() == [1501, 1000, 1000]


def test_given_steps_are_never_cut_off_by_it():
    table = "state,action,reward,next_state\n" + "A,go,1,A\n" * 1200 + "A,go,1,\n"
    assert replay_steps(table, algorithm="monte-carlo", alpha=1, gamma=1).q["A"]["go"] == 1201
