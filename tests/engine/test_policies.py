import math
from itertools import pairwise

import numpy as np
import pytest

from engine import commands
from engine.core.records import Reason, Switch
from engine.process.base import Goal
from engine.worlds import parse_world
from tests.engine.textbook import TANGLE, learner_in, steps_of

DRAWS = 200_000
X, Y, Z = range(3)
HALL, ROOM = range(2)


def two_rooms(q="x = 0", policy='"x"'):
    """A hall leads to a room with three ways out. The hall has two actions, and so an empty slot."""
    return parse_world(f"""
        start = "hall"
        transitions = [
          {{ from = "room", action = "x", to = "end" }},
          {{ from = "room", action = "y", to = "end" }},
          {{ from = "room", action = "z", to = "end" }},
          {{ from = "hall", action = "x", to = "room" }}, {{ from = "hall", action = "y", to = "room" }},
        ]
        states = {{ hall = {{}}, room = {{}}, end = {{ terminal = true }} }}
        [initial]
        q = {{ room = {{ {q} }} }}
        policy = {{ hall = "x"{f", room = {policy}" if policy else ""} }}
    """)


def shares(world, **changes):
    """How often each action is taken, by state, when nothing is learned."""
    learner = learner_in(world, alpha=0, **changes)
    learner.advance(Goal(episodes=DRAWS))
    return learner.values.visits / DRAWS


def about(chances):
    return [pytest.approx(chance, abs=4.5 * math.sqrt(chance * (1 - chance) / DRAWS)) for chance in chances]


@pytest.mark.parametrize(
    ("q", "epsilon", "chances"),
    [
        ("y = 1", 0, [0, 1, 0]),
        ("y = 1", 0.3, [0.1, 0.8, 0.1]),
        ("y = 1", 1, [1 / 3] * 3),
        ("x = 2, z = 2", 0, [0.5, 0, 0.5]),
        ("x = 2, z = 2", 0.3, [0.45, 0.1, 0.45]),
        ("x = 0", 0, [1 / 3] * 3),
    ],
)
def test_epsilon_greedy_explores_among_all_actions_and_breaks_ties_at_random(q, epsilon, chances):
    taken = shares(two_rooms(q), epsilon=epsilon)
    assert taken[ROOM].tolist() == about(chances)
    assert taken[HALL].tolist() == about([0.5, 0.5, 0])


@pytest.mark.parametrize(
    ("q", "temperature", "weights"),
    [
        ("y = 1, z = 3", 2, [1, math.exp(0.5), math.exp(1.5)]),
        ("x = 1e9, y = 1e9, z = -1e9", 1, [1, 1, 0]),
        ("x = 2, z = 2", 0, [1, 0, 1]),
        ("y = 1", 1e6, [1, 1, 1]),
    ],
)
def test_softmax_follows_its_weights_and_ignores_epsilon(q, temperature, weights):
    taken = shares(two_rooms(q), algorithm="expected-sarsa", behaviour="softmax", temperature=temperature, epsilon=0.5)
    assert taken[ROOM].tolist() == about([weight / sum(weights) for weight in weights])
    assert taken[HALL].tolist() == about([0.5, 0.5, 0])


@pytest.mark.parametrize(
    ("policy", "epsilon", "chances"),
    [('"z"', 0.3, [0.1, 0.1, 0.8]), ("{ x = 0.2, z = 0.8 }", 0, [0.2, 0, 0.8]), ("", 0, [1 / 3] * 3)],
)
def test_sarsa_acts_by_the_table_and_leaves_it_alone(policy, epsilon, chances):
    taken = shares(two_rooms("y = 5", policy), algorithm="sarsa", behaviour="table", epsilon=epsilon)
    assert taken[ROOM].tolist() == about(chances)


def by_table(q, policy='"x"', **changes):
    return learner_in(two_rooms(q, policy), **{"behaviour": "table", "epsilon": 0, "alpha": 0.5} | changes)


def test_each_episode_begins_by_reducing_alpha():
    alphas = [step.alpha for step in steps_of(by_table("x = 0", alpha_decay=0.5), 6)]
    assert alphas == [0.25, 0.25, 0.125, 0.125, 0.0625, 0.0625]


def test_the_tables_action_is_taken_even_where_another_is_better():
    learner = by_table("x = 0")
    learner.edit(commands.SetValue(HALL, Y, 9))
    assert (learner.snapshot().action, learner.snapshot().reason) == (X, Reason.TABLE)


def test_a_better_action_switches_the_table_for_good_and_the_update_uses_the_max():
    learner = by_table("x = 1, z = 10", alpha=0.01)
    first, *later = steps_of(learner, 6)
    assert first.switch == Switch(1, ROOM, X, Z)
    assert first.new == pytest.approx(0.01 * 0.9 * 10)
    assert [(step.action, step.switch) for step in later] == [(Z, None), (X, None)] * 2 + [(Z, None)]


def test_a_tie_changes_nothing():
    learner = by_table("x = 0", '"y"')
    assert [(step.action, step.switch) for step in steps_of(learner, 2)] == [(X, None), (Y, None)]
    assert learner.snapshot().stable_for == 1


def test_a_stochastic_row_is_compared_by_the_action_drawn_from_it():
    switched = 0
    for seed in range(400):
        learner = by_table("z = 1", "{ x = 0.25, z = 0.75 }", seed=seed)
        first, second = steps_of(learner, 2)
        chances = learner.snapshot().table.probabilities(learner.world.available)[ROOM].tolist()
        assert second.action == Z
        assert (first.switch, chances) in [(None, [0.25, 0, 0.75]), (Switch(1, ROOM, X, Z), [0, 0, 1])]
        switched += first.switch is not None
    assert switched == pytest.approx(100, abs=35)


@pytest.mark.parametrize(("q", "episodes"), [("x = 1", 3), ("z = 1", 4)])
def test_learning_stops_after_so_many_episodes_without_a_switch(q, episodes):
    learner = by_table(q)
    learner.advance(Goal(stable=3))
    assert learner.episodes == episodes


def test_improve_makes_the_table_greedy():
    learner = by_table("y = 5", algorithm="sarsa")
    learner.advance(Goal(episodes=2))
    learner.edit(commands.Improve())
    assert learner.snapshot().stable_for == 0
    assert [step.action for step in steps_of(learner, 2)] == [X, Y]


def test_without_a_table_an_episode_is_stable_if_no_states_best_actions_changed():
    learner = learner_in(TANGLE, alpha=0.3, epsilon=0.4)
    in_a_row = 0
    changed = False
    seen = set()

    def best():
        q = np.where(learner.values.available, learner.values.q, -np.inf)
        return q == q.max(axis=1, keepdims=True)

    before = best()
    for step in steps_of(learner, 1500):
        changed = changed or not np.array_equal(before, best())
        before = best()
        if step.terminal or step.cut_off:
            in_a_row = 0 if changed else in_a_row + 1
            changed = False
            seen.add(in_a_row)
            assert learner.snapshot().stable_for == in_a_row
    assert {0, 1, 2, 3} <= seen


def test_epsilon_decays_as_each_episode_ends():
    steps = list(steps_of(learner_in(two_rooms(), epsilon=0.8, epsilon_decay=0.5), 6))
    assert [step.epsilon for step in steps] == [0.8, 0.8, 0.4, 0.4, 0.2, 0.2]


def test_the_decayed_epsilon_is_the_one_that_explores():
    steps = list(steps_of(learner_in(two_rooms(), epsilon=1, epsilon_decay=0), 200))
    assert [step.reason == Reason.EXPLORED for step in steps] == [True] * 2 + [False] * 198


def test_one_over_n_is_the_mean_of_the_targets():
    learner = learner_in(TANGLE, alpha="1/n", epsilon=1)
    targets = {}
    for step in steps_of(learner, 500):
        targets.setdefault((step.state, step.action), []).append(step.update.target)
    assert {pair: learner.values.q[pair] for pair in targets} == pytest.approx(
        {p: np.mean(t) for p, t in targets.items()}
    )


def test_an_episode_goes_on_from_where_the_last_step_ended():
    for step, after in pairwise(steps_of(learner_in(TANGLE, epsilon=1), 300)):
        assert step.cut_off == (step.episode_steps == 7 and not step.terminal)
        assert after.state in ((0, 1) if step.terminal or step.cut_off else (step.next_state,))
