import json
import signal

import pytest
from click.testing import CliRunner

from app.cli import qboard
from engine import Run, training
from engine.errors import InputError
from engine.files import runs
from engine.learning.learner import Learner
from tests.app import command_line

WAITING = 'start = ["a"]\ntransitions = [{ from = "a", action = "wait", to = "a", reward = -1 }]\n[states]\na = {}\n'
ROUND_AND_ROUND = "map = 'S . G'\n[cells]\nG = { terminal = true }\n[initial]\nq = { A1 = { west = 1 } }\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "waiting.toml").write_text(WAITING)
    (tmp_path / "cut-off.toml").write_text(f"max_steps = 1\n{WAITING}[initial]\nq = 10\n")
    (tmp_path / "round.toml").write_text(ROUND_AND_ROUND)
    return tmp_path


def train(line, code=0):
    return command_line.run(f"train {line}", code)


def learned(line, code=0):
    result = train(line + " --json", code)
    return json.loads(result.stdout) | {"notes": result.stderr}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("lecture-1 --steps 6", {"s1 east": 80.434062}),
        ("lecture-2 --episodes 3", {"s1 east": 0, "s2 east": 6.4, "s3 south": 8, "s4 west": 10}),
        ("lecture-2 --episodes 3000 --epsilon 0,3", {"s1 east": 8, "s2 south": 10}),
        ("lecture-2 --episodes 2 --alpha-decay 0.5", {"s4 west": 6.25, "s3 south": 1}),
        ("cut-off.toml --alpha 1 --episodes 1", {"a wait": -1 + 0.9 * 10}),
    ],
)
def test_it_learns_the_values_that_are_worked_by_hand(line, expected):
    q = learned(line)["q"]
    assert {entry: q[entry.split()[0]][entry.split()[1]] for entry in expected} == pytest.approx(expected)


def test_the_table_for_people():
    lines = train("lecture-2 --episodes 4").stdout.splitlines()
    assert lines[0].endswith("Q-learning, after 4 episodes and 16 steps")
    assert ["s1", "5.12", "0", "5.12", "east"] in [line.split() for line in lines]
    assert lines[-1] == "The last episode: return 10, steps 4."
    assert train("lecture-2 --episodes 2001").stdout.endswith(" 201 episodes: mean return 10, mean steps 4.\n")


@pytest.mark.parametrize(
    ("line", "episodes", "steps", "note"),
    [
        ("lecture-2 --episodes 3 --steps 5", 1, 5, ""),
        ("lecture-2 --episodes 3 --steps 50", 3, 12, ""),
        ("lecture-2 --episodes 0", 0, 0, ""),
        ("lecture-2", 1000, 4000, "1,000 episodes"),
        ("lecture-2 --episodes 100 --until-stable 5", 5, 20, "unchanged for 5 episodes"),
        ("lecture-2 --until-stable 5", 5, 20, "until the policy is stable"),
        ("lecture-2 --episodes 2 --until-stable 5", 2, 8, "ran out"),
        ("lecture-2 --episodes 1 --lambda 0.5", 1, 4, "--lambda has no effect"),
        ("waiting.toml", 0, 100_000, "No episode ever ends"),
        ("waiting.toml --episodes 2 --until-stable 1", 0, 100_000, "No episode ever ends"),
        ("waiting.toml --steps 7", 0, 7, ""),
        ("round.toml --episodes 2 --epsilon 0 --alpha 0", 0, 10_000_000, "perhaps never will"),
        ("round.toml --until-stable 1 --epsilon 0 --alpha 0", 0, 10_000_000, "perhaps never will"),
    ],
)
def test_it_always_ends_and_says_why(line, episodes, steps, note):
    result = learned(line)
    assert (result["episodes"], result["steps"]) == (episodes, steps)
    assert note in result["notes"] if note else not result["notes"]


def test_looking_for_endless_episodes_does_not_change_when_the_policy_is_stable(monkeypatch):
    line = "cliff --alpha 0.5 --until-stable 300"
    expected = learned(line)
    monkeypatch.setattr(training, "LONGEST_EPISODE", 1)
    monkeypatch.setattr(training, "STEPS_PER_ENTRY", 15)
    assert expected["steps"] > 3 * 15 * 38 * 4
    assert learned(line) == expected


def test_a_saved_run_goes_on_with_its_own_settings():
    settings = "--algorithm sarsa --alpha 0.5 --epsilon-decay 0.99 --seed 7"
    train(f"cliff {settings} --steps 1234 --save run.qboard")
    train("run.qboard --steps 766 --seed 7 --save run.qboard")
    assert learned("run.qboard --steps 1000") == learned(f"cliff {settings} --steps 3000")


def test_an_option_changes_a_saved_run_from_there():
    train("lecture-2 --episodes 1 --save run.qboard")
    q = learned("run.qboard --episodes 1 --alpha 0.5")["q"]
    assert (q["s4"]["west"], q["s3"]["south"]) == (10, 4)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cliff --alpha 1.5", "alpha must be a number from 0 to 1"),
        ("cliff --episodes -1", "--episodes"),
        (f"cliff --steps {10**20}", "is not a whole number"),
        ("clif", "Did you mean 'cliff'?"),
        ("cliff --algorithm value-iteration", "solve"),
        ("cliff --save waiting.toml", "must end in .qboard"),
        ("cliff --save nowhere/run.qboard", "folder does not exist"),
        ("run.qboard --seed 1 --save run.qboard", "run.qboard: Changing seed would begin this run again"),
        ("missing.qboard", "missing.qboard: The file cannot be read"),
    ],
)
def test_bad_input_is_refused_and_no_file_is_touched(folder, line, cause):
    train("cliff --steps 5 --save run.qboard")
    files = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    result = train(line, code=2)
    assert cause in result.stderr
    assert not result.stdout
    assert {path: path.read_bytes() for path in folder.iterdir() if path.is_file()} == files


def test_ctrl_c_prints_and_saves_what_was_learned(monkeypatch):
    advance = Learner.advance
    with monkeypatch.context() as patch:
        patch.setattr(Learner, "advance", lambda *given: (advance(*given), signal.raise_signal(signal.SIGINT)))
        stopped = learned(f"cliff --episodes {10**12} --save run.qboard", code=130)
    assert "Interrupted" in stopped["notes"]
    assert stopped["steps"] > 0
    assert stopped["q"] == learned("run.qboard --steps 0")["q"] == learned(f"cliff --steps {stopped['steps']}")["q"]


def test_the_result_is_printed_even_if_it_cannot_be_saved(monkeypatch):
    def refuse(simulation, path):
        raise InputError("No space left on device")

    monkeypatch.setattr(runs, "save_run", refuse)
    result = learned("lecture-2 --episodes 1 --save run.qboard", code=2)
    assert result["q"]["s4"]["west"] == 10
    assert "No space" in result["notes"]


def test_json_that_is_printed_in_parts_is_whole(tmp_path):
    path = tmp_path / "long.toml"
    path.write_text(f'step_reward = -1\nmap = "S{"." * 600}G"\ncells.G.terminal = true')
    printed = json.loads(CliRunner().invoke(qboard, ["train", str(path), "--steps", "5000", "--json"]).stdout)
    run = Run(path).train(steps=5000)
    assert (printed["values"], printed["q"], printed["policy"]) == (run.values, run.q, run.policy)
    assert (len(printed["values"]), len(printed["q"])) == (602, 601)
