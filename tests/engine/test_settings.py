import math

import pytest

from engine.errors import InputError
from engine.settings import SETTINGS, Settings, settings_for
from engine.worlds import load_world

NUMBERS = [name for name, setting in SETTINGS.items() if setting.kind in (int, float)]


@pytest.mark.parametrize("name", NUMBERS)
def test_both_ends_of_a_range_are_allowed_and_nothing_beyond(name):
    setting = SETTINGS[name]
    for value in (setting.low, setting.high):
        assert Settings().changed({name: value}).get(name) == value
    for value in (setting.low - 1, setting.high + 1, math.nan, math.inf, "nan", "", "much", True, [1], 10**400):
        with pytest.raises(InputError, match=name):
            Settings().changed({name: value})


@pytest.mark.parametrize(
    ("key", "given", "name", "value"),
    [
        ("alpha", "0,25", "alpha", 0.25),
        ("alpha", " 1/4 ", "alpha", 0.25),
        ("alpha", "1 / N", "alpha", "1/n"),
        ("Alpha-Decay", "0.5", "alpha_decay", 0.5),
        ("lambda_", 0.5, "lambda", 0.5),
        ("initial-q", "−3", "initial_q", -3),
        ("planning_steps", "50", "planning_steps", 50),
        ("algorithm", " Expected_SARSA", "algorithm", "expected-sarsa"),
    ],
)
def test_settings_are_read_as_people_type_them(key, given, name, value):
    assert Settings().changed({key: given}).get(name) == value


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"epsilom": 0.1}, "Did you mean 'epsilon'"),
        ({"algorithm": "sarsaa"}, "Did you mean 'sarsa'"),
        ({"planning_steps": 2.5}, "whole number"),
        ({"soft_max": "maybe"}, "true or false"),
        ({"gamma": "1/n"}, "gamma must be a number"),
    ],
)
def test_a_refusal_names_the_cause(changes, words):
    with pytest.raises(InputError, match=words):
        Settings().changed(changes)


def test_a_number_for_alpha_ends_counting():
    counting = Settings().changed({"alpha": "1/n"})
    assert counting.changed({"gamma": 0.5}).by_count
    assert not counting.changed({"alpha": 0.5}).by_count


def test_settings_come_back_from_their_dictionary():
    settings = Settings().changed({"alpha": "1/n", "lambda": 0.3, "soft_max": True, "until_stable": 4, "seed": 7})
    assert Settings().changed(settings.as_dict()) == settings


def test_the_users_settings_lie_over_the_worlds():
    settings = settings_for(load_world("lecture-2"), {"alpha": 0.5})
    assert (settings.alpha, settings.gamma, settings.behaviour, settings.epsilon) == (0.5, 0.8, "table", 0)


def test_prediction_does_not_explore_unless_asked_to():
    cliff = load_world("cliff")
    assert settings_for(cliff, {"algorithm": "td0"}).epsilon == 0
    assert settings_for(cliff, {"algorithm": "td0", "epsilon": 0.2}).epsilon == 0.2


@pytest.mark.parametrize(
    ("changes", "name", "used"),
    [
        ({}, "lambda", False),
        ({"algorithm": "q-lambda"}, "lambda", True),
        ({}, "temperature", False),
        ({"soft_max": True}, "temperature", True),
        ({"soft_max": True, "algorithm": "sarsa"}, "temperature", False),
        ({"behaviour": "softmax"}, "epsilon", False),
        ({"behaviour": "softmax", "algorithm": "td0"}, "epsilon", True),
        ({"alpha": "1/n"}, "alpha_decay", False),
        ({"algorithm": "value-iteration"}, "alpha", False),
    ],
)
def test_which_settings_have_an_effect(changes, name, used):
    assert Settings().changed(changes).uses(name) == used
