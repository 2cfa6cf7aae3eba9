import csv
import json
import signal

import numpy as np
import pytest
from click.testing import CliRunner

from app.cli import qboard
from engine.compare import pool


def invoke(line, *more):
    return CliRunner().invoke(qboard, [*line.split(), *map(str, more)])


def fields(line, *more):
    result = invoke(line, *more, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def world(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text)
        return tmp_path / "mine.toml"

    return write


# The settings are Sutton and Barto's; the means are from an independent implementation.


def test_sarsa_earns_more_than_q_learning_on_the_cliff():
    sarsa, q = fields("compare cliff --algorithm sarsa --algorithm q-learning --alpha 0.5")["runs"]
    assert (sarsa["algorithm"], q["algorithm"]) == ("sarsa", "q-learning")
    assert [np.mean(run["mean_return"][100:]) for run in (sarsa, q)] == pytest.approx([-28.1, -50], abs=2.5)
    assert all(low < mean < high for low, mean, high in zip(q["low"], q["mean_return"], q["high"], strict=True))


def test_double_q_escapes_the_maximization_bias():
    runs = fields("compare max-bias --algorithm q-learning --algorithm double-q --episodes 300 --seeds 1000")["runs"]
    q, double = (np.array(run["mean_steps"]) for run in runs)
    assert [q[20:30].mean(), double[20:30].mean(), double[250:].mean()] == pytest.approx([1.93, 1.24, 1.07], abs=0.04)


def test_planning_shortens_the_way_through_the_maze():
    runs = fields("compare maze --algorithm dyna-q --vary planning-steps=0,5,50 --episodes 20 --seeds 30")["runs"]
    none, some, many = (np.array(run["mean_steps"]) for run in runs)
    assert none[1:5].mean() > some[1:5].mean() > many[1:5].mean()
    assert many[5:].mean() == pytest.approx(17, abs=2)
    assert [run["settings"]["planning_steps"] for run in runs] == [0, 5, 50]


def test_td_beats_monte_carlo_on_the_random_walk():
    line = "compare random-walk --algorithm td0 --algorithm monte-carlo-v --initial-q 0.5 --episodes 100 --error"
    td, monte_carlo = fields(line)["runs"]
    assert np.mean(td["mean_error"]) < 0.8 * np.mean(monte_carlo["mean_error"])
    for run in fields(line, "--alpha", 0)["runs"]:  # 1/2 against 1/6 … 5/6
        assert run["mean_error"] == pytest.approx([(1 / 18) ** 0.5] * 100, abs=1e-6)


def test_ties_are_broken_at_random(world):
    tie = world(
        'actions = ["west", "east"]\nmap = "LSR"\ncells = {L = {terminal = true}, R = {terminal = true, reward = 1}}'
    )
    (run,) = fields("compare --epsilon 0 --episodes 1 --seeds 2000", tie)["runs"]
    assert run["mean_return"] == pytest.approx([0.5], abs=0.05)


@pytest.mark.parametrize("name", ["cliff", "cat-and-mouse"])
def test_each_seed_is_the_run_that_train_makes(name):
    steps = [fields(f"train {name} --episodes 30 --seed {seed}")["steps"] for seed in (7, 8, 9)]
    (run,) = fields(f"compare {name} --episodes 30 --seed 7 --seeds 3")["runs"]
    assert sum(run["mean_steps"]) == pytest.approx(np.mean(steps))


def test_the_table_gives_each_mean_with_its_interval():
    line = "compare cliff --vary epsilon=0,1;0,2 --episodes 50 --seeds 10"
    printed = invoke(line).stdout
    (first, _) = fields(line)["runs"]
    row = next(row for row in printed.splitlines() if "Q-learning, ε = 0.1" in row)
    mean, sign, half = row.split()[5:8]
    assert sign == "±" and float(mean) == pytest.approx(np.mean(first["mean_return"]), abs=float(half) / 20)
    assert "ε = 0.2" in printed and "return, last 5" in printed


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_csv_holds_the_curves(tmp_path):
    runs = fields("compare cliff --vary alpha=0.1,0.5 --episodes 4 --seeds 3 --csv", tmp_path / "curves.csv")["runs"]
    rows = read(tmp_path / "curves.csv")
    assert [(row["setup"], int(row["episode"])) for row in rows[3:5]] == [(runs[0]["label"], 4), (runs[1]["label"], 1)]
    assert [float(row["low"]) for row in rows] == runs[0]["low"] + runs[1]["low"]


def test_a_study_gives_a_point_for_each_value(tmp_path):
    line = "compare cliff --algorithm sarsa --algorithm q-learning --study alpha=0.1,0.5 --episodes 20 --seeds 5 --csv"
    result = fields(line, tmp_path / "study.csv")
    points = [point for line in result["study"]["lines"] for point in line["mean_return"]]
    assert points == pytest.approx([np.mean(run["mean_return"]) for run in result["runs"]])
    rows = read(tmp_path / "study.csv")
    assert [(row["setup"], row["alpha"]) for row in rows[1:3]] == [("SARSA", "0.5"), ("Q-learning", "0.1")]
    assert [float(row["mean_return"]) for row in rows] == points


def test_a_world_with_no_end_is_cut_off_and_says_so(world):
    result = invoke("compare --episodes 2 --seeds 2 --json", world('map = "S ."'))
    assert "cut off after 1,000 steps" in result.stderr
    assert json.loads(result.stdout)["runs"][0]["mean_steps"] == [1000, 1000]
    assert fields("compare cliff --max-steps 3 --episodes 1")["runs"][0]["mean_steps"] == [3]


def test_an_endless_episode_is_given_up(world):
    trap = world('map = "S . G"\ncells = { G = { terminal = true } }\ninitial = { q = { A1 = { west = 1 } } }')
    alone = invoke("compare --alpha 0 --epsilon 0 --episodes 1", trap)
    assert alone.exit_code == 2 and "mine.toml" in alone.stderr and "100,000,000 steps" in alone.stderr
    stuck, free = fields("compare --alpha 0 --vary epsilon=0,1 --episodes 1", trap)["runs"]
    assert stuck["mean_steps"] == [None] and "had not ended" in stuck["problem"]
    assert free["mean_steps"][0] >= 2 and free["problem"] is None


def test_ctrl_c_prints_the_seeds_that_were_done(monkeypatch):
    def interrupted(experiment, compare=pool.compare):
        for comparison in compare(experiment):
            if comparison.share:
                signal.raise_signal(signal.SIGINT)
            yield comparison

    monkeypatch.setattr("app.cli.experiments.compare", interrupted)
    result = invoke("compare cliff --seeds 1000000 --json")
    assert result.exit_code == 130 and "Interrupted" in result.stderr
    assert 0 < json.loads(result.stdout)["runs"][0]["seeds"] < 1_000_000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--episodes 1000000000", "memory"),
        ("--seeds 0", "seeds"),
        ("--algorithm sarsaa", "Did you mean 'sarsa'"),
        ("--algorithm value-iteration", "no episodes"),
        ("--vary alpha", "--vary alpha: Give a setting and its values"),
        ("--vary alpha=0.1,2", "from 0 to 1"),
        ("--vary alpha=0,1,0,1", "semicolons"),
        ("--vary colour=red", "no setting 'colour'"),
        ("--vary until-stable=1,2", "no part"),
        ("--alpha 0.1 --study alpha=0.2,0.3", "more than once"),
        ("--episodes 1 --csv .", "folder"),
    ],
)
def test_bad_input_is_refused(options, words):
    result = invoke(f"compare cliff {options}")
    assert result.exit_code == 2 and words in result.stderr
