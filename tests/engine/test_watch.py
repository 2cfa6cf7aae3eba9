import copy
import random
import re
from collections import defaultdict
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import engine
from engine.commands import Advance, Choose, Seek
from engine.explain.updates import explain_last_step
from engine.files.runs import load_run
from engine.homework.watch import recorder, saving
from tests.engine import student_loops as loops

RIGHT = [
    (loops.lake_with_an_array, {}, ("q-learning", 0.3, 0.95)),
    (loops.lake_with_an_array, {"dtype": np.float32}, ("q-learning", 0.3, 0.95)),
    (loops.taxi_with_a_table, {}, ("q-learning", None, 0.618)),
    (loops.taxi_with_a_table, {"bug": "masked"}, ("q-learning", None, 0.618)),
    (loops.sarsa_with_a_defaultdict, {}, ("sarsa", 0.5, 0.9)),
    (loops.blackjack_with_a_class, {}, ("q-learning", 0.05, 0.95)),
    (loops.blackjack_with_a_class, {"by_count": True}, ("q-learning", None, 0.95)),
    (loops.cliff_with_pairs, {}, ("q-learning", 0.2, 0.9)),
    (loops.cliff_with_pairs, {"default": 1.0}, ("q-learning", 0.2, 0.9)),
    (loops.expected_sarsa_with_nested_dicts, {}, ("expected-sarsa", 0.4, 0.99)),
    (loops.expected_sarsa_with_nested_dicts, {"epsilon_decay": 0.9}, ("expected-sarsa", 0.4, 0.99)),
    (loops.expected_sarsa_with_nested_dicts, {"alpha_decay": 0.9}, ("expected-sarsa", None, 0.99)),
    (loops.table_made_in_a_function, {}, ("q-learning", None, 0.9)),
    (loops.table_copied_at_each_step, {}, ("q-learning", 0.25, 0.9)),
]
MEANT = {
    loops.lake_with_an_array: ("q-learning", 0.3, 0.95),
    loops.taxi_with_a_table: ("q-learning", 0.7, 0.618),
    loops.sarsa_with_a_defaultdict: ("sarsa", 0.5, 0.9),
    loops.blackjack_with_a_class: ("q-learning", 0.05, 0.95),
    loops.cliff_with_pairs: ("q-learning", 0.2, 0.9),
    loops.expected_sarsa_with_nested_dicts: ("expected-sarsa", 0.4, 0.99),
    loops.table_made_in_a_function: ("q-learning", 0.8, 0.9),
    loops.table_copied_at_each_step: ("q-learning", 0.25, 0.9),
}
WRONG = [
    (loops.lake_with_an_array, "done", "cut-off is not a terminal state"),
    (loops.lake_with_an_array, "never advanced", "state is never advanced"),
    (loops.lake_with_an_array, "break", "break before the update"),
    (loops.lake_with_an_array, "shaping", "fits a reward of −1"),
    (loops.taxi_with_a_table, "done", "cut-off is not a terminal state"),
    (loops.taxi_with_a_table, "advanced early", "advance the state only after"),
    (loops.taxi_with_a_table, "argmax", "takes the argmax"),
    (loops.taxi_with_a_table, "own state", "state that was left"),
    (loops.taxi_with_a_table, "not subtracted", "old value is not subtracted"),
    (loops.taxi_with_a_table, "whole row", "Every action of the state"),
    (loops.sarsa_with_a_defaultdict, "chosen again", "another action than the one taken next"),
    (loops.sarsa_with_a_defaultdict, "same action", "action that was just taken"),
    (loops.sarsa_with_a_defaultdict, "action early", "advance the action only after"),
    (loops.sarsa_with_a_defaultdict, "action kept", "action never changes"),
    (loops.blackjack_with_a_class, "past the end", "next state is terminal"),
    (loops.cliff_with_pairs, "min", "takes the min"),
    (loops.cliff_with_pairs, "bracket", "bracket is misplaced"),
    (loops.cliff_with_pairs, "never advanced", "state is never advanced"),
    (loops.expected_sarsa_with_nested_dicts, "done", "cut-off is not a terminal state"),
    (loops.cliff_with_pairs, "not reset", "left over from the last episode"),
    (loops.expected_sarsa_with_nested_dicts, "keys", "max of a dict"),
    (loops.table_made_in_a_function, "shared row", "share one row"),
    (loops.table_made_in_a_function, "indentation", "belongs inside the loop"),
    (loops.table_made_in_a_function, "sign", "wrong sign"),
]
RIGHT_FOR_OTHER_SETTINGS = [
    (loops.sarsa_with_a_defaultdict, "max", "takes the max"),
    (loops.expected_sarsa_with_nested_dicts, "max", "takes the max"),
    (loops.expected_sarsa_with_nested_dicts, "too light", "do not add up to 1"),
    (loops.cliff_with_pairs, "no gamma", "γ is missing"),
    (loops.table_copied_at_each_step, "no alpha", "α is missing"),
]


def watched_cliff():
    q = np.zeros((48, 4))
    return engine.watch(loops.seeded(gym.make("CliffWalking-v1", max_episode_steps=40), 0), q), q


def learn(env, q, episodes=10, alpha=lambda episode, entry: 0.5, after_step=lambda: None):
    """Right Q-learning with γ = 0.9. Returns the number of steps."""
    steps = 0
    for episode in range(episodes):
        state, _ = env.reset()
        done = False
        while not done:
            action = random.randrange(4)
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward + 0.9 * max(q[next_state]) * (not terminated)
            q[state][action] += alpha(episode, (state, action)) * (target - q[state][action])
            after_step()
            state = next_state
            done = terminated or truncated
            steps += 1
    return steps


def test_the_manuals_example_prints_what_the_manual_shows(capsys):
    manual = (Path(__file__).parents[2] / "docs/reference/watch.md").read_text("utf-8")
    code, output = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out == output


@pytest.mark.parametrize(("loop", "style", "settings"), RIGHT)
def test_a_right_loop_is_ok_and_its_settings_are_found(loop, style, settings):
    env = loop(**style)
    report = env.report()
    assert report.ok
    assert (report.algorithm, report.alpha, report.gamma) == settings
    algorithm, alpha, gamma = MEANT[loop]
    assert env.report(algorithm, 1.0 if style.get("by_count") else alpha, gamma).ok


@pytest.mark.parametrize(("loop", "bug", "words"), WRONG)
def test_a_mistake_is_named_with_and_without_the_settings(loop, bug, words):
    env = loop(bug)
    for report in (env.report(), env.report(*MEANT[loop])):
        assert not report.ok
        assert words in report.mistake


@pytest.mark.parametrize(("loop", "bug", "words"), RIGHT_FOR_OTHER_SETTINGS)
def test_some_mistakes_show_only_against_the_settings_that_were_meant(loop, bug, words):
    env = loop(bug)
    assert env.report().ok
    assert words in env.report(*MEANT[loop]).mistake


def test_the_first_wrong_update_has_the_right_sum():
    wrong = loops.cliff_with_pairs("never advanced").report().first_wrong
    assert (wrong.step, wrong.state, wrong.action, wrong.answer) == (2, 24, 1, 0)
    assert wrong.expected == pytest.approx(-0.2)
    assert wrong.working == "Q(24, 1) ← 0 + 0.2 · [ −1 + 0.9 · 0 − 0 ] = −0.2"


def test_sarsa_that_chooses_again_is_named_also_where_actions_are_masked():
    q = np.zeros((500, 6))
    env = engine.watch(loops.seeded(gym.make(loops.TAXI), 0), q)
    state, _ = env.reset()
    for _ in range(200):
        action = random.randrange(6)
        next_state, reward, _, _, _ = env.step(action)
        q[state, action] += 0.3 * (reward + 0.8 * q[next_state, random.randrange(6)] - q[state, action])
        state = next_state
    assert "Choose a′ once" in env.report("sarsa", gamma=0.8).mistake


@pytest.mark.parametrize(
    ("update", "words"),
    [
        (lambda old, reward, best: old + 0.5 * (reward + 0.9 * max(best, 0) - old), "a search that starts at 0"),
        (lambda old, reward, best: old + 0.5 * (reward - old), "No update uses the next state's value"),
        (lambda old, reward, best: 0.5 * old + 0.5 * reward + 0.9 * best, "A bracket is missing"),
        (lambda old, reward, best: old + old + 0.5 * (reward + 0.9 * best - old), "added twice"),
    ],
)
def test_a_mistake_at_the_given_rates_is_named_and_not_taken_for_a_decay(update, words):
    env, q = watched_cliff()
    for _ in range(12):
        state, _ = env.reset()
        for _ in range(40):
            action = random.randrange(4) if random.random() < 0.25 else q[state].argmax()
            next_state, reward, *_ = env.step(action)
            q[state, action] = update(q[state, action], reward, q[next_state].max())
            state = next_state
    assert words in env.report("q-learning", 0.5, 0.9).mistake


def test_a_decay_to_one_minus_alpha_is_not_taken_for_a_swap():
    env, q = watched_cliff()
    learn(env, q, episodes=3, alpha=lambda episode, entry: 0.1 if episode else 0.9)
    assert env.report("q-learning", 0.9, 0.9).ok


def test_one_update_that_a_decay_explains_is_not_called_wrong():
    q = np.zeros((2, 4))
    env = engine.watch(gym.make("FrozenLake-v1", desc=["SG"], is_slippery=False), q)
    for action in (0, 2):
        env.reset()
        reward = env.step(action)[1]
        q[0, action] += 0.1 * reward
    assert env.report("q-learning", 0.9, 0.9).first_wrong is None


def test_a_table_of_integers_is_named():
    assert "whole numbers" in loops.taxi_with_a_table(dtype=int, episodes=2).report().mistake


def test_other_rates_than_those_given_are_wrong_and_are_stated():
    env, q = watched_cliff()
    learn(env, q)
    report = env.report("q-learning", alpha=0.6, gamma=0.9)
    assert report.first_wrong.step == 1
    assert "The updates do fit Q-learning, α = 0.5, γ = 0.9." in report.notes


def test_a_count_of_visits_may_leave_out_evaluations():
    env, q = watched_cliff()
    visits = defaultdict(int)

    def by_count(episode, entry):
        if episode % 3 == 1:
            return 0
        visits[entry] += 1
        return 1 / visits[entry]

    learn(env, q, episodes=30, alpha=by_count)
    report = env.report("q-learning", "1/n", 0.9)
    assert report.ok
    assert "10 episodes changed nothing" in str(report)


def test_a_rate_with_no_schedule_is_not_called_wrong():
    env, q = watched_cliff()
    learn(env, q, alpha=lambda episode, entry: random.uniform(0.1, 0.9))
    report = env.report(gamma=0.9)
    assert (report.ok, report.first_wrong) == (False, None)
    assert "no clear schedule" in report.verdict


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("epsilon", [0.0, 0.2], ids=["q-learning", "expected-sarsa"])
@pytest.mark.parametrize(("name", "start"), [("Blackjack-v1", 0.0), ("Blackjack-v1", 1.0), ("CliffWalking-v1", 0.0)])
def test_a_short_right_loop_is_never_called_wrong(name, start, epsilon, seed):
    plain = loops.seeded(gym.make(name, max_episode_steps=60), seed)
    q = defaultdict(lambda: np.full(plain.action_space.n, start))
    env = engine.watch(plain, q)
    visits = defaultdict(int)
    done = True
    for _ in range(30):
        if done:
            state, _ = env.reset()
        action = random.randrange(env.action_space.n)
        next_state, reward, terminated, truncated, _ = env.step(action)
        visits[state, action] += 1
        ahead = (1 - epsilon) * q[next_state].max() + epsilon * q[next_state].mean()
        error = reward + 0.618 * ahead * (not terminated) - q[state][action]
        q[state][action] += 0.8 * visits[state, action] ** -0.6 * error
        state = next_state
        done = terminated or truncated
    assert env.report().first_wrong is None


def test_a_mistake_is_named_in_one_episode_if_no_right_loop_could_have_made_it():
    assert "takes the min" in loops.cliff_with_pairs("min", episodes=1).report().mistake


@pytest.mark.parametrize(("default", "words"), [(0.0, "No update was due"), (1.0, "an entry that the dict lacks")])
def test_a_dict_that_is_filled_as_the_loop_goes(default, words):
    q = {}
    env = engine.watch(gym.make("FrozenLake-v1", is_slippery=False), q)
    state, _ = env.reset()
    for action in (2, 2, 1):
        next_state, reward, *_ = env.step(action)
        old = q.get((state, action), default)
        q[state, action] = old + 0.5 * (reward + 0.9 * max(q.get((next_state, a), default) for a in range(4)) - old)
        state = next_state
    assert words in str(env.report("q-learning", 0.5, 0.9)).replace("\n", " ")


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize(("ahead", "mistake"), [("max", None), ("min", "takes the min")])
def test_a_dataframe_is_watched(grows, ahead, mistake):
    pandas = pytest.importorskip("pandas")
    moves = ["up", "right", "down", "left"]
    label = str if grows else int
    q = pandas.DataFrame(0.0, index=["36"] if grows else range(48), columns=moves)
    env = engine.watch(loops.seeded(gym.make("CliffWalking-v1"), 0), lambda: q)
    for _ in range(3):
        state = label(env.reset()[0])
        for _ in range(50):
            action = random.randrange(4)
            observation, reward, *_ = env.step(action)
            next_state = label(observation)
            if next_state not in q.index:
                q = pandas.concat([q, pandas.DataFrame(0.0, index=[next_state], columns=moves)])
            target = reward + 0.9 * q.loc[next_state].agg(ahead)
            q.loc[state, moves[action]] += 0.5 * (target - q.loc[state, moves[action]])
            state = next_state
    report = env.report()
    assert (report.steps, report.alpha, report.gamma) == (150, 0.5, 0.9)
    assert report.ok if mistake is None else mistake in report.mistake


def test_a_rate_that_reached_its_floor_before_the_first_reward_is_not_called_wrong():
    q = np.zeros((6, 4))
    env = engine.watch(loops.seeded(gym.make("FrozenLake-v1", desc=["SFF", "HFG"]), 0), q)
    env.reset()
    env.step(3)
    learn(env, q, episodes=60, alpha=lambda episode, entry: 0.1)
    report = env.report("q-learning", alpha=1, gamma=0.9)
    assert (report.ok, report.first_wrong) == (False, None)
    assert "The updates do fit Q-learning, α = 0.1, γ = 0.9." in report.notes


def test_another_algorithm_is_not_called_wrong():
    env, q = watched_cliff()

    def plan():
        q[random.randrange(36), random.randrange(4)] -= 0.1

    learn(env, q, after_step=plan)
    assert env.report().first_wrong is None
    assert "Only Q(s,a) may change" in env.report("q-learning").mistake


def test_updating_one_step_late_is_not_called_wrong():
    env, q = watched_cliff()
    state, _ = env.reset()
    last = None
    for _ in range(30):
        action = random.randrange(4)
        next_state, reward, _, _, _ = env.step(action)
        if last is not None:
            entry, last_reward = last
            q[entry] += 0.5 * (last_reward + 0.9 * q[state, action] - q[entry])
        last = ((state, action), reward)
        state = next_state
    report = env.report("sarsa", 0.5, 0.9)
    assert report.first_wrong is None
    assert "only after the next step" in report.verdict


def test_a_table_that_the_loop_does_not_use_is_not_called_wrong():
    env, q = watched_cliff()
    learn(env, q.copy())
    report = env.report()
    assert (report.ok, report.first_wrong) == (False, None)
    assert "lambda: Q" in report.verdict


def test_a_cleared_table_starts_a_new_recording():
    env, q = watched_cliff()
    learn(env, q)
    q[:] = 0
    steps = learn(env, q, episodes=3, alpha=lambda episode, entry: 0.25)
    report = env.report()
    assert (report.ok, report.alpha, report.steps, report.episodes) == (True, 0.25, steps, 3)


def test_watching_changes_neither_the_loop_nor_its_table():
    tables = []
    for is_watched in (False, True):
        q = defaultdict(lambda: [0.0] * 4)
        env = loops.seeded(gym.make("FrozenLake-v1"), 0)
        if is_watched:
            env = engine.watch(env, q)
            assert copy.deepcopy(env).unwrapped.P == env.unwrapped.P
        learn(env, q, episodes=100)
        tables.append(q)
    assert list(tables[0].items()) == list(tables[1].items())


def test_the_recording_is_bounded(monkeypatch):
    monkeypatch.setattr(recorder, "MAX_STEPS", 100)
    env, q = watched_cliff()
    learn(env, q)
    report = env.report()
    assert (report.ok, report.steps) == (True, 100)
    assert "Only the first 100 steps were recorded." in report.notes


def test_a_notebook_shows_every_line_of_the_report():
    report = loops.sarsa_with_a_defaultdict("chosen again", episodes=2).report()
    page = report._repr_html_()
    assert all(text in page for text in (report.verdict, report.first_wrong.working, report.mistake))


@pytest.mark.parametrize(
    ("make", "q", "words"),
    [
        (lambda: gym.make("CartPole-v1"), {}, "ObservationWrapper"),
        (lambda: gym.make("Pendulum-v1"), {}, "must be Discrete"),
        (lambda: "FrozenLake-v1", {}, "one Gymnasium environment"),
        (lambda: gym.make("FrozenLake-v1"), np.zeros(16), r"needs \(16, 4\)"),
        (lambda: gym.make("FrozenLake-v1"), None, "a numpy array, a list, a dict or a DataFrame"),
    ],
)
def test_what_cannot_be_watched_is_refused(make, q, words):
    with pytest.raises(engine.InputError, match=words):
        engine.watch(make(), q)


@pytest.mark.parametrize(
    ("settings", "words"),
    [({}, "No update has been seen"), ({"algorithm": "dyna-q"}, "cannot be watched"), ({"alpha": 2}, "from 0 to 1")],
)
def test_a_report_that_cannot_be_made_is_refused(settings, words):
    env, _ = watched_cliff()
    with pytest.raises(engine.InputError, match=words):
        env.report(**settings)


@pytest.mark.parametrize(
    ("loop", "bug", "episodes"),
    [
        (loops.lake_with_an_array, "done", 30),
        (loops.sarsa_with_a_defaultdict, "chosen again", 2),
        (loops.blackjack_with_a_class, "past the end", 100),
    ],
)
def test_a_saved_run_stands_at_the_wrong_update_with_the_students_value(loop, bug, episodes, tmp_path):
    report = loop(bug, episodes=episodes).report(*MEANT[loop])
    wrong = report.first_wrong
    report.save(tmp_path / "mine.qboard")
    run = engine.Run(tmp_path / "mine.qboard")
    assert run.steps == wrong.step
    assert run.snapshot().trail  # so the board shows that move, even if it ends its episode
    assert run.snapshot().last_step.new == pytest.approx(wrong.expected)
    assert list(run.q[str(wrong.state)].values())[wrong.action] == pytest.approx(wrong.answer)


def test_stepping_through_a_saved_run_ends_with_the_students_table(tmp_path):
    env, q = watched_cliff()
    steps = learn(env, q, alpha=lambda episode, entry: 0.9**episode)
    env.report().save(tmp_path / "mine.qboard")
    simulation = load_run(tmp_path / "mine.qboard")
    simulation.do(Seek(0))
    snapshot = simulation.apply(Advance(steps=steps))
    assert snapshot.last_step.episode == 10
    assert np.nan_to_num(snapshot.q) == pytest.approx(q, rel=1e-5)


def test_a_recorded_action_is_not_said_to_be_picked_by_hand(tmp_path):
    env, q = watched_cliff()
    learn(env, q)
    env.report().save(tmp_path / "mine.qboard")
    simulation = load_run(tmp_path / "mine.qboard")
    simulation.do(Seek(0))
    for _ in range(3):
        assert explain_last_step(simulation.apply(Advance(steps=1))).choice.startswith("The recorded loop took")
    simulation.do(Choose((simulation.snapshot().action + 1) % 4))
    assert "picked by hand" in explain_last_step(simulation.apply(Advance(steps=1))).choice


def test_a_long_loop_is_saved_in_part(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(saving, "MAX_SAVED_STEPS", 50)
    env, q = watched_cliff()
    learn(env, q)
    env.report().save(tmp_path / "mine.qboard", episode=3)
    assert "Only steps 81 to 130 were saved" in caplog.text
    with pytest.raises(engine.InputError, match="episodes are 1 to 10"):
        env.report().save(tmp_path / "mine.qboard", episode=11)
