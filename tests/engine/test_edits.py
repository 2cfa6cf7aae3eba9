import math

import numpy as np
import pytest

from engine.commands import (
    Advance,
    Back,
    ChangeWorld,
    Choose,
    ChooseAfter,
    Configure,
    Improve,
    Place,
    SetPolicy,
    SetValue,
)
from engine.core.records import Reason
from engine.errors import InputError
from engine.learning.checks import check_learner
from engine.process.results import policy_by_name, q_by_name, values_by_name
from engine.simulation import Simulation
from tests.engine.histories import EAST, NARROW, NORTH, ROOM, SOUTH, TABULAR, WALLED, WEST, after, bits, grid

GOAL = ROOM.find_state("D3")


@pytest.mark.parametrize(
    "edit",
    [
        Choose(4),
        Choose(-1),
        ChooseAfter(4),
        Place(GOAL),
        Place(-1),
        Place(ROOM.end),
        SetValue(GOAL, 0, 1),
        SetValue(0, 4, 1),
        SetValue(-1, 0, 1),
        SetValue(0, 0, math.nan),
        SetValue(0, 0, 1e13),
        SetPolicy(GOAL, 0),
        SetPolicy(0, -1),
        Configure({"alpha": 0.5, "epsilon": 2}),
    ],
    ids=repr,
)
@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_an_impossible_edit_is_refused_and_changes_nothing(edit, algorithm):
    simulation = after([Advance(3)], algorithm=algorithm)
    before = bits(simulation)
    with pytest.raises(InputError):
        simulation.do(edit)
    assert bits(simulation) == before
    assert simulation.snapshot().history.edits == ()


def test_settings_made_before_the_first_step_equal_those_given_at_the_start():
    given = {"algorithm": "sarsa", "epsilon": 1, "alpha": 0.5}
    by_sliders = after([*(Configure({name: value}) for name, value in given.items()), Advance(50)])
    assert bits(by_sliders) == bits(after([Advance(50)], **given))


def test_a_setting_leaves_the_next_action_as_shown():
    for seed in range(10):
        simulation = after([Advance(9)], seed=seed)
        shown = simulation.snapshot().action
        simulation.do(Configure({"epsilon": 1}))
        assert simulation.apply(Advance(1)).last_step.action == shown


def test_a_decayed_rate_goes_on_from_the_value_that_is_set():
    simulation = after([Advance(episodes=2)], alpha=0.8, alpha_decay=0.5)
    assert simulation.apply(Configure({"gamma": 1})).settings.alpha == 0.2
    simulation.do(Configure({"alpha": 0.6}))
    assert simulation.apply(Advance(1)).last_step.alpha == 0.3


def test_the_agent_goes_where_it_is_placed_and_does_as_it_is_told():
    update = after([Place(ROOM.find_state("C3")), Choose(EAST), Advance(1)], alpha=0.5).snapshot().last_step
    assert (update.action, update.reason, update.next_state, update.new) == (EAST, Reason.MANUAL, GOAL, 5)


@pytest.mark.parametrize("algorithm", ["sarsa", "sarsa-lambda"])
def test_choosing_under_sarsa_does_the_last_update_again_with_that_action(algorithm):
    commands = [SetValue(1, EAST, 10), SetValue(1, WEST, -20), Choose(EAST), Advance(1)]
    simulation = after(commands, algorithm=algorithm, alpha=1, epsilon=0)
    assert simulation.snapshot().q[0, EAST] == -1 + 0.9 * 10
    now = simulation.apply(Choose(WEST))
    assert (now.steps, now.action, now.last_step.next_action, now.q[0, EAST]) == (1, WEST, WEST, -1 + 0.9 * -20)
    chosen = bits(simulation)
    simulation.do(Back())
    simulation.do(Advance(1))
    assert bits(simulation) == chosen
    assert simulation.apply(Advance(1)).last_step.action == WEST


def test_steering_sarsa_keeps_the_branch_that_was_left():
    simulation = after([Advance(100), Back(100), Choose(EAST), Advance(1)], algorithm="sarsa")
    other = (simulation.snapshot().action + 1) % 4
    assert simulation.apply(Choose(other)).history.left == 100


def test_going_back_before_a_chosen_action_and_branching_forgets_the_choice():
    simulation = after([Choose(EAST), Advance(1)], algorithm="sarsa", epsilon=0)
    simulation.do(Choose((simulation.snapshot().action + 1) % 4))
    simulation.do(Back())
    simulation.do(Choose(SOUTH))
    assert simulation.apply(Advance(1)).reason == Reason.TIE


def test_setting_a_value_redraws_a_greedy_next_action():
    for action in (NORTH, EAST, SOUTH, WEST):
        now = after([SetValue(0, action, 1)], epsilon=0).snapshot()
        assert (now.action, now.values[0], now.best_actions(0)) == (action, 1, [action])


def test_setting_a_value_sets_both_of_double_qs_tables():
    for seed in range(4):
        commands = [SetValue(1, EAST, 10), Choose(EAST), Advance(1)]
        assert after(commands, algorithm="double-q", seed=seed).snapshot().last_step.next_value == 10


def test_setting_a_value_under_td0_sets_v():
    now = after([SetValue(1, NORTH, 10), Choose(EAST), Advance(1)], algorithm="td0", alpha=1).snapshot()
    assert now.values[:2].tolist() == [8, 10]


def test_an_arrow_steers_the_agent_and_improve_makes_the_table_greedy():
    simulation = Simulation.of("lecture-2")
    south = simulation.world.find_action(0, "south")
    assert simulation.apply(SetPolicy(0, south)).action == south
    simulation.do(SetValue(1, simulation.world.find_action(1, "south"), 3))
    policy = policy_by_name(simulation.apply(Improve()))
    assert policy == {"s1": ["south"], "s2": ["south"], "s3": ["south"], "s4": ["west"], "s6": ["north"]}


@pytest.mark.parametrize("algorithm", ["sarsa-lambda", "monte-carlo"])
def test_credit_does_not_cross_a_placing(algorithm):
    commands = [Choose(EAST), Advance(1), Place(ROOM.find_state("C3")), Choose(EAST)]
    simulation = after(commands, algorithm=algorithm, alpha=1)
    before = simulation.snapshot().q[0, EAST]
    now = simulation.apply(Advance(1))
    assert (now.q[0, EAST], now.q[ROOM.find_state("C3"), EAST]) == (before, 10)


@pytest.mark.parametrize("algorithm", TABULAR)
@pytest.mark.parametrize("world", [WALLED, NARROW], ids=["walled", "narrow"])
def test_a_changed_world_keeps_what_was_learned_of_the_states_that_remain(algorithm, world):
    simulation = after([Advance(500)], algorithm=algorithm)
    by_name = values_by_name if simulation.settings.rule.learns_v else q_by_name
    old = by_name(simulation.snapshot())
    new = by_name(simulation.apply(ChangeWorld(world)))
    shared = [name for name in new if name in old]
    assert len(shared) >= 3
    assert all(new[name] == old[name] for name in shared)
    assert new.get("B2", 0) in (0, dict.fromkeys(["north", "east", "south", "west"], 0))  # it was a wall
    for _ in range(5):
        check_learner(simulation.process.save())
        assert np.isfinite(simulation.apply(Advance(30)).values).all()


def test_an_agent_under_a_new_wall_starts_again_and_adapts():
    simulation = after([Advance(episodes=300), Place(ROOM.find_state("C1"))], alpha=1)
    longer = grid("S . # .\n# . # .\n. . . G")
    assert simulation.apply(ChangeWorld(longer)).state == 0
    value = simulation.apply(Advance(episodes=2000)).values[0]
    assert value == pytest.approx(-1 - 0.9 - 0.81 - 0.729 + 0.9**4 * 10)
