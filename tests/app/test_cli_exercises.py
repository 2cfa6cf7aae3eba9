"""The command line on what exercises assume, and on the textbook's worlds."""

import json

import pytest

from tests.app.command_line import run
from tests.engine.test_exercises import GIVEN_V


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "given.toml").write_text(GIVEN_V)
    return tmp_path


def headings(line):
    return [row.split() for row in run(line).stdout.splitlines() if row.startswith("state")]


def test_a_trace_on_v_writes_out_every_actions_sum():
    assert run("solve given.toml --sweeps 1 --trace").stdout.splitlines()[:5] == [
        "Sweep 1: largest change 8",
        "  V(a) ← max { x: 6;  y: 3 } = 6",
        "      x:  [1 + 0.5 · 10] · 1 = 6",
        "      y:  [4 + 0.5 · 4] · 0.5 + [0 + 0.5 · 0] · 0.5 = 3",
        "  V(b) ← [0 + 0.5 · 4] · 1 = 2",
    ]


def test_a_horizon_starts_from_0_and_its_trace_has_each_policy():
    result = run("solve bridge --horizon 4 --trace --json")
    fields = json.loads(result.stdout)
    assert [entry["policy"]["B2"] for entry in fields["trace"]] == [["west"], ["west"], ["west"], ["east"]]
    assert (fields["horizon"], fields["values"]) == (4, pytest.approx(fields["trace"][-1]["values"]))
    result = run("solve given.toml --horizon 1 --json")
    assert json.loads(result.stdout)["values"] == {"a": 2, "b": 0, "end": 0}
    assert "[initial] is not used" in result.stderr


@pytest.mark.parametrize("more", ["--sweeps 2", "--in-place", "--initial-q 1", "--method policy-iteration"])
def test_a_horizon_refuses_what_would_change_its_meaning(more):
    assert "horizon" in run(f"solve bridge --horizon 3 {more}", code=2).stderr


def test_tables_for_people_show_only_what_the_method_has():
    assert headings("train random-walk --algorithm td0 --episodes 2") == [["state", "value"]]
    assert headings("solve student") == [["state", "value"]]
    assert headings("solve given.toml --sweeps 1") == [["state", "value", "policy"]]
    assert headings("solve given.toml --sweeps 1 --no-on-v") == [["state", "x", "y", "value", "policy"]]
    assert json.loads(run("train random-walk --algorithm td0 --episodes 2 --json").stdout)["policy"]["B1"]


@pytest.mark.parametrize("name", ["blackjack", "gambler", "student", "random-walk-19", "corridor"])
def test_a_worlds_run_is_exported_and_its_log_replays(name, folder, qapp):
    trained = json.loads(run(f"train {name} --episodes 3 --save run.qboard --json").stdout)
    for output in ("board.svg", "board.pdf", "log.csv --log"):
        run(f"export run.qboard {output}")
    assert (folder / "board.pdf").read_bytes().startswith(b"%PDF")
    assert "<text" in (folder / "board.svg").read_text("utf-8")
    assert json.loads(run(f"replay {name} log.csv --json").stdout)["values"] == pytest.approx(trained["values"])
