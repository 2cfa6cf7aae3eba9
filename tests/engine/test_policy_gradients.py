import math

import numpy as np
import pytest

import engine
from engine import commands
from engine.algorithms.registry import LEARNERS
from engine.explain.code import pseudo_code
from engine.explain.cycle import part_way
from engine.explain.updates import explain, explain_last_step
from engine.formula.pseudo_code import Stage
from engine.formula.terms import plain
from engine.homework.replay import Replay
from engine.parsing.spreadsheet import csv_text
from engine.process.base import Goal
from engine.settings import Settings
from engine.simulation import Simulation
from engine.tables.export import update_rows
from engine.tables.q_table import q_rows
from engine.worlds import load_world
from tests.engine.textbook import TANGLE, learner_in, steps_of

FORK = "state,action,reward,next_state\nA,left,1,B\nB,right,2,\n"


def test_reinforce_by_hand():
    done = engine.replay_steps(FORK, algorithm="reinforce", alpha=0.5, gamma=1)
    assert done.preferences["A"] == {"left": 0.75, "right": -0.75}
    assert done.probabilities["A"]["left"] == pytest.approx(0.8175745)
    assert done.probabilities["B"]["right"] == pytest.approx(0.7310586)


def test_actor_critic_by_hand():
    done = engine.replay_steps(FORK, algorithm="actor-critic", alpha=0.5, alpha_v=0.5, gamma=1)
    assert done.values == {"A": 0.5, "B": 1}
    assert done.probabilities["A"]["left"] == pytest.approx(0.6224593)
    assert done.probabilities["B"]["right"] == pytest.approx(0.7310586)


def test_reinforce_finds_the_corridors_best_policy_and_is_evaluated_by_it():
    runs = [
        engine.Run("corridor", algorithm="reinforce", baseline=True, alpha=2**-9, alpha_v=2**-6, seed=seed)
        for seed in range(9)
    ]
    assert runs[0].probabilities["s"]["right"] == pytest.approx(0.05)
    for run in runs:
        run.train(2000)
    assert np.median([run.probabilities["s"]["right"] for run in runs]) == pytest.approx(2 - math.sqrt(2), abs=0.05)
    right = runs[0].probabilities["s"]["right"]
    exact = -2 * (2 - right) / (right * (1 - right))
    assert runs[0].evaluate(episodes=5000).mean_return == pytest.approx(exact, abs=0.5)


@pytest.mark.parametrize("algorithm", ["reinforce", "actor-critic"])
def test_before_the_update_the_board_has_the_old_preferences(algorithm):
    learner = learner_in(TANGLE, algorithm=algorithm, baseline=True)
    before = learner.snapshot()
    for _ in steps_of(learner, 40):
        after = learner.snapshot()
        shown = part_way(after, Stage.MOVE)
        assert np.array_equal(shown.preferences, before.preferences, equal_nan=True)
        assert np.array_equal(shown.values, before.values)
        before = after


def test_a_policy_that_has_become_certain_says_so_and_the_run_goes_on():
    learner = learner_in(load_world("cliff"), algorithm="reinforce", alpha=1)
    learner.advance(Goal(episodes=20))
    explanation = explain(learner.last_step(), learner.world)
    assert "(1 − 1)" in plain(explanation.sum) and "smaller α" in explanation.look_ahead
    assert np.isfinite(learner.preferences()[learner.world.available]).all()


@pytest.mark.parametrize(
    ("changes", "headings", "numbers"),
    [
        ({"algorithm": "reinforce"}, [], [0, 3, 0.75]),
        ({"algorithm": "reinforce", "baseline": True}, ["old", "target", "new"], [0, 3, 1.5, 0, 3, 0.75]),
        ({"algorithm": "actor-critic"}, ["old", "target", "new"], [0, 1, 0.5, 0, 1, 0.25]),
    ],
)
@pytest.mark.parametrize("language", ["en", "it"])
def test_the_log_tells_preferences_from_values_and_replays(changes, headings, numbers, language):
    changes = {**changes, "alpha": 0.5, "alpha_v": 0.5, "gamma": 1}
    done = Replay.of(FORK, changes=changes).finish()
    log = list(update_rows(done.records, done.world))
    assert log[0][6:] == [*headings, "old h", "signal", "new h"]
    assert log[1][6:] == numbers
    if language == "it":
        log[0][-3:] = ["h vecchio", "segnale", "h nuovo"]
    again = Replay.of(csv_text(log, language), changes=changes).finish()
    assert np.array_equal(again.snapshot().preferences, done.snapshot().preferences, equal_nan=True)
    assert again.notes == done.notes


def test_the_final_table_has_the_policy_and_only_the_values_that_were_learned():
    changes = {"algorithm": "reinforce", "alpha": 0.5, "alpha_v": 0.5, "gamma": 1}
    headings, first, *_ = q_rows(Replay.of(FORK, changes=changes).finish().snapshot())
    assert headings == ["state", "action", "preference", "probability"]
    assert first == ["A", "left", 0.75, pytest.approx(0.8175745)]
    headings, first, *_ = q_rows(Replay.of(FORK, changes={**changes, "baseline": True}).finish().snapshot())
    assert (headings[-1], first[-1]) == ("V(s)", 1.5)


def test_a_starting_table_is_said_to_leave_the_preferences_alone():
    done = Replay.of(FORK, changes={"algorithm": "reinforce"}, q="state,left,right\nA,1,0\nB,0,0\n")
    assert any("sets only V" in note for note in done.notes)


def test_one_policy_gradient_takes_over_the_policy_of_the_other():
    simulation = Simulation.of("bridge", algorithm="reinforce")
    simulation.apply(commands.Advance(episodes=20))
    learned = simulation.apply(commands.Advance(steps=1)).preferences
    assert np.nanmax(learned) > 0.1
    for algorithm in ("actor-critic", "reinforce"):
        now = simulation.apply(commands.Configure({"algorithm": algorithm}))
        assert np.array_equal(now.preferences, learned, equal_nan=True)
        assert not now.memory["is_step"].any()


def test_the_policy_can_be_pointed_by_hand():
    simulation = Simulation.of("bridge", algorithm="actor-critic")
    state = simulation.snapshot().state
    now = simulation.apply(commands.SetPolicy(state, 1))
    weights = np.exp(now.preferences[state])
    assert weights / weights.sum() == pytest.approx(np.array([0.01, 1, 0.01, 0.01]) / 1.03)


def test_with_no_values_the_history_is_that_of_a_probability():
    simulation = Simulation.of("corridor", algorithm="reinforce")
    right = simulation.world.actions_of(0)["right"]
    simulation.apply(commands.Watch(right))
    now = simulation.apply(commands.Advance(episodes=30))
    weights = np.exp(now.preferences[0])
    assert now.history.watched.values[[0, -1]] == pytest.approx([0.05, weights[right] / weights.sum()])
    now = simulation.apply(commands.Configure({"baseline": True}))
    assert not now.history.watched.of_policy
    assert now.history.watched.values[-1] == now.values[0]


def test_the_critics_rate_is_not_written_as_a_count():
    done = Replay.of(FORK, changes={"algorithm": "actor-critic", "alpha": "1/n", "gamma": 1}).finish()
    explanation = explain(done.records[1], done.world)
    assert plain(explanation.sum) == "V(B) ← 0 + 0.1 · [ 2 − 0 ] = 0.2"
    assert "αᵥ = 0.1" in plain(explanation.question)


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_with_no_actions_the_pseudo_code_has_neither_q_nor_a_choice(algorithm):
    world = load_world("student")
    lines = pseudo_code(Settings().changed({"algorithm": algorithm}), world)
    assert Stage.CHOOSE not in {line.stage for line in lines}
    for word in ("Q", ",a", "a′", "take a", "h(s"):
        assert word not in " ".join(line.text for line in lines)


def test_with_no_actions_ucb_explains_no_choice():
    now = Simulation.of("student", algorithm="q-learning", behaviour="ucb").apply(commands.Advance(steps=100))
    assert explain_last_step(now).choice == ""


def test_with_no_actions_an_n_step_return_ends_with_v():
    simulation = Simulation.of("student", algorithm="n-step-sarsa", n=2)
    reasons = [explain_last_step(simulation.apply(commands.Advance(steps=1))).look_ahead for _ in range(10)]
    assert "V of the state reached" in " ".join(reasons)
    assert "Q" not in " ".join(reasons)


def test_an_update_that_the_discount_has_faded_says_so():
    steps = "state,action,reward,next_state\n" + "A,left,1,A\nA,right,1,A\n" * 3
    done = Replay.of(steps, changes={"algorithm": "actor-critic", "gamma": 0.1}).finish()
    assert "γᵗ is tiny" not in explain(done.records[1], done.world).look_ahead
    assert "γᵗ is tiny" in explain(done.records[5], done.world).look_ahead
