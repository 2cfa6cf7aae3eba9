"""Batch updating, and a table's own column of step sizes."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from app.cli import qboard
from engine import Run, replay_steps
from engine.compare.experiment import Experiment
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.errors import InputError
from engine.homework.batch import BatchReplay
from engine.homework.replay import replay
from engine.settings import settings_for
from engine.worlds import load_world

HEAD = "state,reward,next_state\n"
EXAMPLE_6_4 = HEAD + "A,0,B\nB,0,\n" + "B,1,\n" * 6 + "B,0,\n"
LOOPS = HEAD + "U,2,W\nW,-1,U\nU,3,W\nW,4,\nW,1,U\nU,-2,\nW,6,\n"


def settled(table, algorithm, **settings):
    return replay_steps(table, batch=True, algorithm=algorithm, **{"gamma": 1} | settings).values


def test_you_are_the_predictor():
    assert settled(EXAMPLE_6_4, "td0") == pytest.approx({"A": 0.75, "B": 0.75})
    assert settled(EXAMPLE_6_4, "monte-carlo-v") == pytest.approx({"A": 0, "B": 0.75})


def test_td_settles_where_the_passes_of_a_plain_batch_lead():
    steps = [("A", 1, "B"), ("B", -2, "A"), ("A", 4, "C"), ("B", 3, "B"), ("B", 5, "")]
    values = {"A": 9.0, "B": 0.0, "C": 7.0, "": 0.0}
    for _ in range(3000):
        before = dict(values)
        for state, reward, next_state in steps:
            values[state] += 0.05 * (reward + 0.9 * before[next_state] - before[state])
    del values[""]
    table = HEAD + "".join(f"{state},{reward},{next_state}\n" for state, reward, next_state in steps)
    assert settled(table, "td0", gamma=0.9, q="state,value\nA,9\nC,7\n") == pytest.approx(values)


def test_monte_carlo_settles_on_the_mean_return_of_the_visits_that_count():
    assert settled(LOOPS, "monte-carlo-v") == pytest.approx({"U": 3, "W": 11 / 3})
    assert settled(LOOPS, "monte-carlo-v", visits="every") == pytest.approx({"U": 13 / 3, "W": 3.75})


def test_an_episode_that_breaks_off_counts_on_the_settled_value():
    assert settled(HEAD + "B,8,\nA,1,C\nC,2,B\n", "monte-carlo-v", gamma=0.5) == {"A": 4, "B": 8, "C": 6}


def test_the_solution_says_why_the_two_disagree():
    solution = BatchReplay.of(EXAMPLE_6_4, changes={"algorithm": "td0", "gamma": 1}).finish().solution()
    lines = [solution[line].text() for line in range(len(solution))]
    assert "V(A) = [ (0 + 1 · 0.75) ] / 1 = 0.75" in lines[0]
    assert "Monte Carlo on V settles at 0." in lines[0]
    assert "V(B) = [ 2 × 0 + 6 × 1 ] / 8 = 0.75" in lines[1]
    assert "Why they disagree on V(A)" in lines[-1]


@pytest.mark.parametrize(
    ("table", "algorithm", "settings", "said"),
    [
        (LOOPS, "n-step-td", {}, r"no batch form.*: td0, monte-carlo-v\.$"),
        (LOOPS, "actor-critic", {}, "no batch form"),
        (LOOPS, "q-learning", {}, "no batch form"),
        (LOOPS, "monte-carlo-v", {"importance": "weighted"}, "no batch form"),
        (HEAD + "C,1,\nA,1,B\nB,1,A\n", "td0", {}, "cannot settle: from A"),
        (HEAD + "A,1,B\nB,1,A\n", "monte-carlo-v", {}, "cannot settle"),
    ],
)
def test_a_batch_is_refused(table, algorithm, settings, said):
    with pytest.raises(InputError, match=said):
        settled(table, algorithm, **settings)


def test_on_the_command_line(tmp_path):
    (tmp_path / "steps.csv").write_text(LOOPS, encoding="utf-8")
    command = ["replay", str(tmp_path / "steps.csv"), "--algorithm", "td0", "--gamma", "1", "--batch"]
    assert json.loads(CliRunner().invoke(qboard, [*command, "--json"]).stdout)["values"] == pytest.approx(
        {"U": 4, "W": 4.5}
    )
    assert "Why they disagree" in CliRunner().invoke(qboard, command).stdout


@pytest.mark.parametrize("changes", [{"algorithm": "td0"}, {"algorithm": "monte-carlo-v"}])
def test_a_comparison_in_batch_is_the_batch_of_each_seed_s_episodes(changes):
    world = load_world("random-walk")
    changes = changes | {"initial_q": 0.5, "seed": 3}
    run = Run("random-walk", **changes)
    table = HEAD
    while run.episodes < 4:
        step = run.step()
        table += f"{step['state']},{step['reward']},{step['next_state'] or ''}\n"
    values = replay_steps(table, world="random-walk", batch=True, **changes).values
    expected = np.sqrt(np.mean([values[name] ** 2 for name in np.array(world.states)[~world.terminal]]))
    experiment = Experiment(world, [settings_for(world, changes)], 1, 4, np.zeros(world.size), batch=True)
    assert compared(experiment).runs[0].curve(Measure.ERROR).mean[-1] == pytest.approx(expected)


# The alpha column


def news(done):
    return [record.new for record in done.records]


@pytest.mark.parametrize("heading", ["alpha", "α", "Learning rate", "step size"])
def test_each_row_has_its_own_alpha(heading):
    done = replay(f"s;a;r;s';{heading}\nA;go;8;;1/2\nA;go;8;;0,25\nA;go;8;;0\nA;go;8;;1")
    assert news(done) == [4, 5, 5, 8]
    assert [record.alpha for record in done.records] == [0.5, 0.25, 0, 1]
    assert not done.notes


@pytest.mark.parametrize("changes", [{"alpha": 0.9}, {"alpha": "1/n"}, {"alpha": "1/t"}, {"alpha_decay": 0.5}])
def test_the_column_overrides_the_settings_and_says_so(changes):
    done = replay("s,a,r,s',alpha\nA,go,8,,0.5\nA,go,8,,0.25", changes=changes)
    assert news(done) == [4, 5]
    assert "row's own α" in done.notes[0]


@pytest.mark.parametrize(
    ("cell", "said"), [("", "is empty"), ("fast", "not a number"), ("1.5", "from 0 to 1"), ("-1", "from 0 to 1")]
)
def test_a_bad_alpha_is_refused_by_its_row(cell, said):
    with pytest.raises(InputError, match=f"line 3: .*alpha.*{said}"):
        replay(f"s,a,r,s',alpha\nA,go,8,,0.5\nA,go,8,,{cell}")


def test_an_update_that_waits_needs_one_alpha_for_its_episode():
    table = "s,r,s',alpha\nA,0,B,0.5\nB,8,,{}\nA,8,,0.25\n"
    assert replay_steps(table.format(0.5), algorithm="monte-carlo-v", gamma=1).values == {"A": 5, "B": 4}
    with pytest.raises(InputError, match=r"line 3: .*all through an episode"):
        replay_steps(table.format(0.1), algorithm="monte-carlo-v")
