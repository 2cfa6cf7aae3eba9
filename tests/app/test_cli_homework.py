import json

import pytest
from click.testing import CliRunner

from app.cli import qboard

EXAM = "state,action,reward,next_state\nA,go,2,B\nB,stop,4,\nA,go,2,B\nB,stop,8,\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exam.csv").write_text(EXAM)
    return lambda line: CliRunner().invoke(qboard, line.split())


def test_replay_as_json(run, tmp_path):
    (tmp_path / "q.csv").write_text("state,go,stop\nB,0,2")
    result = json.loads(run("replay exam.csv --q q.csv --alpha 0.5 --gamma 0.5 --json").stdout)
    assert result["values"] == {"A": 2.5, "B": 5.5}
    assert result["policy"] == {"A": ["go"], "B": ["stop"]}
    assert result["updates"][1] == {
        "state": "B",
        "action": "stop",
        "reward": 4,
        "next_state": None,
        "old": 2,
        "target": 4,
        "new": 3,
    }


def test_replay_for_people_shows_the_traces(run):
    lines = run("replay exam.csv --alpha 0.5 --gamma 0.5 --algorithm sarsa-lambda --lambda 1").stdout.splitlines()
    rows = [" ".join(line.split()) for line in lines]
    assert rows[3:6] == ["1 1 A go 2 B 0 2 1", "2 1 B stop 4 0 4 2 terminal", "A go 1 2 trace 0.5"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("replay cliff exam.csv", "exam.csv: line 2: There is no state 'A'"),
        ("replay exam.csv --q none.csv", "none.csv: The file cannot be read"),
        ("replay exam.csv --algorithm value-iteration", "qboard: A planner"),
        ("check cliff exam.csv", "must be Python"),
        ("check --template exam.csv", "exists already"),
    ],
)
def test_refusal(run, line, said):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


def test_from_the_template_to_a_right_function(run, tmp_path):
    def fill_in(ahead):
        body = f"print('hello')\n    return (1 - alpha) * q[step.state][step.action] + alpha * (step.reward + {ahead})"
        (tmp_path / "mine.py").write_text(template.replace("raise NotImplementedError", body, 1), encoding="utf-8")

    assert run("check --template mine.py").exit_code == 0
    template = (tmp_path / "mine.py").read_text(encoding="utf-8")
    assert "is written yet" in run("check lecture-1 mine.py").stderr
    best = "max((q[step.next_state][a] for a in step.next_actions), default=0)"
    fill_in(best)
    result = run("check lecture-1 mine.py --epsilon 0")
    assert result.exit_code == 1
    assert all(part in result.stdout for part in ("update 1 in", "It gives 74.8, not 73.8", "γ is missing", "hello"))
    fill_in(f"gamma * {best}")
    assert json.loads(run("check lecture-1 mine.py --json").stdout) == {
        "checks": [{"function": "q_learning", "cases": 600, "wrong": 0, "first_wrong": None}],
        "unwritten": ["sarsa", "expected_sarsa"],
        "not_reached": [],
    }
    result = run("check lecture-1 mine.py")
    assert result.exit_code == 0
    assert "expected_sarsa: not written yet" in result.stdout
