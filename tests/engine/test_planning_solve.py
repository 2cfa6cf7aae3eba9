"""`qboard solve`."""

import json

import pytest
from click.testing import CliRunner
from pytest import approx

from app.cli import qboard

ENDLESS = 'gamma = 1.0\nstep_reward = -1\nmap = "S . G"\ncells.G.terminal = true\ninitial.policy.A1 = "west"'


def solve(line, *more):
    return CliRunner().invoke(qboard, ["solve", *map(str, more), *line.split()])


def answer(line, *more):
    result = solve(line + " --json", *more)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def endless(tmp_path):
    (path := tmp_path / "endless.toml").write_text(ENDLESS)
    return path


def test_a_table_for_people():
    rows = [line.split() for line in solve("lecture-2").stdout.splitlines()]
    assert ["s2", "6.4", "10", "6.4", "10", "south"] in rows


@pytest.mark.parametrize(("flag", "wanted"), [("", [0, -1, -1, -1]), ("--in-place", [0, -1, -1.25, -1.3125])])
def test_one_sweep(flag, wanted):
    assert list(answer(f"corners --method policy-evaluation --sweeps 1 {flag}")["values"].values())[:4] == wanted


def test_no_sweeps_leave_the_initial_q():
    assert answer("lecture-1 --sweeps 0")["q"]["s1"]["east"] == 72


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration", "policy-evaluation"])
def test_sweeps_with_epsilon_approach_the_exact_values(method):
    line = f"lecture-2 --epsilon 0,3 --method {method}"
    assert answer(line + " --sweeps 500")["values"] == approx(answer(line)["values"], abs=1e-6)


def test_a_trace_writes_out_each_backup():
    assert "Q(s3,↓) ← [0 + 0.8 · 10] · 1 = 8" in solve("lecture-2 --trace").stdout
    assert [sweep["change"] for sweep in answer("lecture-2 --trace")["trace"]] == approx([10, 8, 6.4])


def test_a_trace_of_policy_iteration_gives_each_round():
    first, second = answer("lecture-2 --method policy-iteration --trace")["trace"]
    assert (first["values"]["s1"], first["policy"]["s2"], first["switched"]) == (approx(5.12), ["east"], ["s2", "s6"])
    assert (second["values"]["s1"], second["switched"]) == (approx(8), [])


def test_an_endless_policy(endless):
    refused = solve("--method policy-evaluation", endless)
    assert refused.exit_code == 2 and all(word in refused.stderr for word in ("endless.toml", "diverge", "A1"))
    assert answer("--method policy-evaluation --gamma 0.9", endless)["values"]["A1"] == approx(-10)
    found = answer("--method policy-iteration --trace", endless)
    assert found["values"]["A1"] == -2 and found["trace"][0]["endless"] == "A1"


def test_a_reward_on_the_state(tmp_path):
    text = 'step_reward = -1\nmap = "R S G"\ncells.R.step_reward = 3\ncells.G = { terminal = true, reward = 10 }'
    (path := tmp_path / "world.toml").write_text(text)
    assert answer("", path)["values"] == approx({"A1": 30, "B1": 26, "C1": 0})


def test_the_best_epsilon_greedy_policy_avoids_the_edge():
    assert answer("cliff --epsilon 0.1")["policy"]["A3"] == ["north"]


@pytest.mark.parametrize(
    "line", ["--gamma 1.5", "--epsilon nan", "--sweeps -1", "--method x", "--trace --sweeps 9999999"]
)
def test_bad_options_are_refused(line):
    assert solve("cliff " + line).exit_code == 2
