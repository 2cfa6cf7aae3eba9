"""The exercises of a class set. `tests/app/test_worksheets.py` works them from the printed page."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.homework.worksheet import MAX_COPIES, make_class_set
from engine.worlds import load_world, parse_world

BARE = parse_world('map = "S."\nstep_reward = 1')  # no end, no cut-off, no unavailable action, nothing below 0
ONE_WAY = 'map = "S."\nactions = ["east"]'


def make_exercise(world, changes=None):
    return make_class_set(world, {"seed": 0, **(changes or {})}).sheets[0]


@pytest.mark.parametrize("name", ["cliff", "lecture-2", "four-by-three", "cat-and-mouse"])
@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_an_exercise_and_its_key(name, algorithm):
    exercise = make_exercise(load_world(name), {"seed": 3, "algorithm": algorithm})
    q = exercise.q.copy()
    gamma = exercise.settings.gamma
    assert len(exercise.steps) == 6
    assert any(update.terminal for update in exercise.steps)
    assert not np.nansum(q % 2)
    for u in exercise.steps:
        ahead = (
            0 if u.terminal else q[u.next_state, u.next_action] if algorithm == "sarsa" else np.nanmax(q[u.next_state])
        )
        q[u.state, u.action] += 0.5 * (u.reward + gamma * ahead - q[u.state, u.action])
        assert u.reward == round(u.reward, 2)
        assert u.state in exercise.states
    assert np.allclose(q, exercise.final_q, equal_nan=True)


def test_an_exercise_keeps_the_worlds_rewards_and_a_small_gamma():
    exercise = make_exercise(parse_world('map = "S."\nstep_reward = 0.125\ngamma = 0.05'))
    assert {update.reward for update in exercise.steps} == {0.125}
    assert exercise.settings.gamma == 0.05


def test_only_a_noisy_reward_is_rounded():
    world = parse_world("""
        transitions = [
          { from = "A", action = "go", to = "B", reward = 0.125 },
          { from = "B", action = "go", to = "C", reward = 0.3, reward_sd = 0.02 },
        ]
        states = { A = {}, B = {}, C = { terminal = true } }
    """)
    updates = make_exercise(world).steps
    assert {update.reward for update in updates if not update.terminal} == {0.125}
    noisy = [update.reward for update in updates if update.terminal]
    assert noisy
    assert noisy == pytest.approx([0.3] * len(noisy), abs=0.1)
    assert noisy == [round(reward, 2) for reward in noisy]


def test_each_seed_has_its_own_exercise_even_where_nothing_ends():
    tables = [make_exercise(BARE, {"seed": seed}).q.tobytes() for seed in (0, 1, 2, 3, 0)]
    assert len(set(tables)) == 4
    assert tables[0] == tables[-1]


def test_an_exercise_varies_where_an_episode_is_one_step():
    world = load_world("lecture-1")
    for seed in range(5):
        assert len({(update.state, update.action) for update in make_exercise(world, {"seed": seed}).steps}) > 2
    assert world.max_steps == 1


def test_a_rule_that_draws_its_updates_has_no_exercise():
    with pytest.raises(InputError, match="Dyna-Q cannot be worked by hand"):
        make_exercise(BARE, {"algorithm": "dyna-q"})


@pytest.mark.parametrize("name", ["cliff", "lecture-2", "four-by-three", "maze"])
@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_the_targets_of_a_sheet_all_differ(name, algorithm):
    for sheet in make_class_set(load_world(name), {"seed": 1, "algorithm": algorithm}, copies=10).sheets:
        assert len({round(row.update.target, 9) for row in sheet.rows}) == 6


@pytest.mark.parametrize("algorithm", ["q-learning", "value-iteration", "policy-iteration"])
def test_a_set_has_different_answers_and_grows_without_changing(algorithm):
    few, many = (
        make_class_set(load_world("cliff"), {"seed": 2, "algorithm": algorithm}, copies=copies).sheets
        for copies in (3, 20)
    )
    assert [sheet.code for sheet in few] == [sheet.code for sheet in many[:3]]
    assert len({tuple(sheet.answers()) for sheet in many}) == 20


def test_the_seed_is_neither_a_default_nor_the_one_in_the_worlds_file():
    world = parse_world('map = "S."\n[learning]\nseed = 7')
    seeds = {make_class_set(world).settings.seed for _ in range(3)}
    assert len(seeds - {0, 7}) == 3


def test_a_round_of_policy_iteration_changes_the_policy():
    for sheet in make_class_set(load_world("corners"), {"seed": 0, "algorithm": "policy-iteration"}, copies=10).sheets:
        assert any(np.nanmax(sheet.q_row(backup)) > backup.new + 0.01 for backup in sheet.backups)


@pytest.mark.parametrize(
    ("world", "changes", "copies", "cause"),
    [
        (BARE, {}, MAX_COPIES + 1, "from 1 to 500 sheets"),
        (BARE, {"algorithm": "value-iteration", "initial_q": 0}, 2, "only 1"),
        (BARE, {"algorithm": "policy-iteration", "gamma": 1}, 1, "smaller γ"),
        (parse_world(ONE_WAY), {"algorithm": "policy-iteration"}, 1, "no policy to improve"),
        (BARE, {"algorithm": "expected-sarsa", "behaviour": "ucb"}, 1, "another behaviour"),
        (BARE, {"algorithm": "monte-carlo", "importance": "weighted"}, 1, "cannot be worked by hand"),
    ],
)
def test_what_cannot_be_made_is_refused(world, changes, copies, cause):
    with pytest.raises(InputError, match=cause):
        make_class_set(world, changes, copies=copies)
