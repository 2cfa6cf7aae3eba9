"""The worlds of the textbook's examples, against its figures and against plain calculations."""

import functools
import math

import numpy as np
import pytest

import engine
from engine.commands import Advance
from engine.errors import InputError
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world

DECK = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10]


def counted(points, ace):
    return points + 10 if ace and points <= 11 else points


@functools.cache
def sticking(player, points, ace, dealer_sticks=17):
    dealer = counted(points, ace)
    if dealer < dealer_sticks:
        return sum(sticking(player, points + card, ace or card == 1, dealer_sticks) for card in DECK) / 13
    return 1 if dealer > 21 else np.sign(player - dealer)


@functools.cache
def playing(points, ace, showing, player_sticks, dealer_sticks):
    total = counted(points, ace)
    if total > 21:
        return -1
    if total >= player_sticks:
        return sticking(total, showing, showing == 1, dealer_sticks)
    return sum(playing(points + card, ace or card == 1, showing, player_sticks, dealer_sticks) for card in DECK) / 13


@pytest.mark.parametrize(("player", "dealer"), [(20, 17), (15, 19)])
def test_blackjack_has_the_values_of_a_plain_recursion(player, dealer):
    world = parse_world(f"gamma = 1\n[blackjack]\nplayer_sticks = {player}\ndealer_sticks = {dealer}")
    values = engine.solve(world, "policy-evaluation").values
    assert len(values) == 200
    for name, value in values.items():
        kind, total, _, card = name.split()
        soft = kind == "soft"
        expected = playing(int(total) - 10 * soft, soft, int(card.replace("A", "1")), player, dealer)
        assert value == pytest.approx(expected, abs=1e-7)
    starts = world.outcomes.start_probability @ np.array(list(values.values()))[world.outcomes.starts]
    assert starts == pytest.approx(np.mean([playing(0, False, card, player, dealer) for card in DECK]), abs=1e-7)


def test_blackjack_has_the_books_value_and_its_best_policy():
    assert engine.solve("blackjack", "policy-evaluation").values["soft 13 vs 2"] == pytest.approx(-0.277204, abs=1e-6)
    policy = engine.solve("blackjack").policy

    def sticks_from(kind):
        cards = ["A", *range(2, 11)]
        return [min(n for n in range(12, 22) if policy[f"{kind} {n} vs {card}"] == ["stick"]) for card in cards]

    assert sticks_from("soft") == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]  # Figure 5.2
    assert sticks_from("hard") == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]


def test_a_blackjack_file_may_change_one_row_of_the_policy_and_start_anywhere():
    world = parse_world('blackjack.starts = "uniform"\ninitial.policy = { "hard 12 vs A" = "stick" }')
    policy = engine.Run(world, algorithm="td0").policy
    assert [policy[f"hard {total} vs A"] for total in (12, 13, 20)] == [["stick"], ["hit"], ["stick"]]
    assert world.outcomes.start_probability == pytest.approx(np.full(200, 1 / 200))


def test_the_gambler_does_as_well_as_bold_play():
    bold = np.zeros(101)
    bold[100] = 1
    for _ in range(100):
        for capital in range(1, 100):
            stake = min(capital, 100 - capital)
            bold[capital] = 0.4 * bold[capital + stake] + 0.6 * bold[capital - stake]
    result = engine.solve("gambler")
    assert list(result.values.values())[:100] == pytest.approx(bold[:100], abs=1e-7)
    assert [result.values[capital] for capital in ("25", "50", "75")] == pytest.approx([0.16, 0.4, 0.64])
    assert result.policy["51"] == ["1", "49"]


def test_with_a_favourable_coin_the_gambler_stakes_one():
    result = engine.solve(parse_world("gamma = 1\ngambler = { p = 0.6, goal = 10, start = 3 }"))
    assert result.values["3"] == pytest.approx((1 - (2 / 3) ** 3) / (1 - (2 / 3) ** 10))
    assert set(map(tuple, result.policy.values())) == {("1",)}


def test_the_long_walks_values_lie_on_a_line():
    values = engine.solve("random-walk-19", "policy-evaluation").values
    assert list(values.values()) == pytest.approx(np.linspace(-0.9, 0.9, 19), abs=1e-7)
    assert Simulation.of("random-walk-19").snapshot().state == 9


def test_td0_on_the_long_walk_has_the_error_of_figure_7_2():
    errors = []
    for seed in range(150):
        simulation = Simulation.of("random-walk-19", alpha=0.8, seed=seed)
        for _ in range(10):
            values = simulation.apply(Advance(episodes=1)).values
            errors.append(math.sqrt(np.mean((values - np.linspace(-0.9, 0.9, 19)) ** 2)))
    assert np.mean(errors) == pytest.approx(0.345, abs=0.012)


@pytest.mark.parametrize(("slip", "way", "value"), [(0, "east", 7.29), (0.02, "east", None), (0.2, "west", None)])
def test_the_best_way_on_the_bridge_flips_with_the_slip(slip, way, value):
    slips = f"forward = {1 - slip}, left = {slip / 2}, right = {slip / 2}"
    result = engine.solve(
        parse_world(load_world("bridge").text.replace("forward = 0.98, left = 0.01, right = 0.01", slips))
    )
    ahead = 10
    for discount in (1, 0.9, 0.9):
        ahead = (1 - slip) * discount * ahead - slip * 20
    either_way = (1 - slip) * max(0.9 * ahead, 2) / (1 - 0.9 * slip)  # a slip at the start only bumps a wall
    assert result.policy["B2"] == [way]
    assert result.values["B2"] == pytest.approx(value or either_way)


def test_the_corridor_is_best_walked_at_random():
    p = np.linspace(0.001, 0.999, 999)
    values = load_world("corridor").start_values(p, gamma=1)
    assert values == pytest.approx(-2 * (2 - p) / (p * (1 - p)))
    assert p[values.argmax()] == pytest.approx(2 - math.sqrt(2), abs=1e-3)
    assert values.max() == pytest.approx(-11.657, abs=1e-3)


def test_the_corridors_episodes_have_the_return_that_it_computes():
    world = parse_world("gamma = 1\n[corridor]\n[initial]\npolicy.s = { left = 0.414, right = 0.586 }")
    curve = Simulation.of(world, algorithm="td0").apply(Advance(episodes=2**16)).curve
    assert curve.returns.mean() == pytest.approx(-11.657, abs=0.15)


def test_the_corridor_says_that_it_has_no_exact_values():
    with pytest.raises(InputError, match="no exact values by state"):
        engine.solve("corridor")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("corridor.reversed = [4]", "corridor, reversed: There is no cell 4"),
        ("gambler.goal = 129", "goal"),
        ("gambler = { goal = 10, start = 10 }", "gambler, start: This must be less than the goal, 10"),
        ("walk.states = 1", "states"),
        ('blackjack.starts = "any"', "blackjack, starts"),
    ],
)
def test_a_parameter_out_of_range_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_world(text)
