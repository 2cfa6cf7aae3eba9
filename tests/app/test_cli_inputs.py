"""What every command does with numbers as people type them, files in the wrong place, and being cut short."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import engine
from app.cli.solve import command as solve_command
from engine.errors import InputError
from engine.worlds import parse_world
from tests.app.command_line import run

SHORT = "compare cliff --seeds 2 --episodes 2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("steps.csv").write_text("state,action,reward,next_state\nA,go,2,\n")
    Path("lesson.toml").write_text('title = "T"\nworld = "cliff"\n[[step]]\ncaption = "One"\n')


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("typed", ["1000", "1,000", "1.000", "1e3", "1'000"])
def test_a_whole_number_may_have_its_thousands_marked(typed):
    result = json.loads(run(f"train cliff --steps {typed} --seed {typed} --json").stdout)
    assert result["steps"] == result["settings"]["seed"] == 1000


@pytest.mark.parametrize("typed", ["1,5", "-1", "many", "1e99", "nan"])
def test_a_count_that_is_none_is_refused_with_its_range(typed):
    assert f"'{typed}' is not a whole number from 0 to 1,000,000,000." in run(f"solve cliff --sweeps {typed}", 2).stderr


def test_a_value_that_may_be_one_or_a_thousand_is_refused():
    assert "initial_q: '1,000' is ambiguous" in run("train cliff --initial-q 1,000", 2).stderr
    with pytest.raises(InputError, match="step_reward: '-1,500' is ambiguous"):
        parse_world('map = "S"\nstep_reward = "-1,500"')
    plain = {"1.500": 1.5, "0,125": 0.125, "1,5000": 1.5, "1,000,000": 1e6, "1 000": 1000}
    assert {text: engine.Run("cliff", initial_q=text).settings["initial_q"] for text in plain} == plain


@pytest.mark.parametrize("values", ["planning-steps=5,1,000", "epsilon=0,01"])
def test_a_comma_within_a_varied_number_is_refused(values):
    assert "cut a number in two" in run(f"{SHORT} --vary {values}", 2).stderr


def test_python_takes_numpys_truth_values_and_any_letter_case():
    assert engine.Run("cliff", soft_max=np.True_).settings["soft_max"] is True
    assert engine.solve("lecture-2", "Policy_Evaluation").values["s1"] == pytest.approx(10 * 0.8**3)


@pytest.mark.parametrize(
    "line", ["train cliff --save {}.qboard", SHORT + " --csv {}.csv", SHORT + " --plot {}.svg", "export cliff {}.gif"]
)
@pytest.mark.parametrize("place", ["missing/out", "steps.csv/out"])
def test_a_missing_folder_is_refused_before_the_work(line, place):
    result = run(line.format(place), 2)
    assert "The folder does not exist" in result.stderr and not result.stdout


def test_a_file_of_another_kind_is_called_what_it_is():
    run("train cliff --steps 1 --save run.qboard")
    assert "run.qboard: This is a saved run" in run("solve run.qboard", 2).stderr
    assert "lesson.toml: This is a lesson" in run("train lesson.toml", 2).stderr


@pytest.mark.parametrize(
    "line", ["replay steps.csv --lambda 0.5", "solve cliff --in-place", "worksheet cliff sheet.pdf --lambda 0.5"]
)
def test_an_option_with_no_effect_is_noted(line, qapp):
    assert "has no effect" in run(line).stderr


def test_an_option_with_an_effect_is_not():
    assert not run("solve cliff --in-place --sweeps 1").stderr + run("replay steps.csv --alpha 1").stderr


def test_ctrl_c_is_never_taken_for_a_wrong_update(monkeypatch):
    monkeypatch.setattr("app.cli.check.check_student", raising(KeyboardInterrupt()))
    assert "Interrupted" in run("check cliff mine.py", 130).stderr


def test_a_full_disk_under_the_output_gives_a_message(monkeypatch):
    monkeypatch.setattr("app.cli.worlds.print_json", raising(OSError(errno.ENOSPC, "No space left")))
    assert run("worlds --json", 2).stderr == "qboard: output: No space left.\n"


def test_a_closed_pipe_does_not_cost_a_comparison_its_file(monkeypatch):
    monkeypatch.setattr("app.cli.compare.print_summary", raising(BrokenPipeError(errno.EPIPE, "Broken pipe")))
    assert not run(SHORT + " --csv curves.csv", 1).stderr
    assert len(Path("curves.csv").read_text(encoding="utf-8").splitlines()) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")
def test_a_files_name_need_not_be_utf_8():
    name = os.fsdecode(b"caf\xe9")
    Path(f"{name}.toml").write_text('map = "S ."')
    line = ["train", f"{name}.toml", "--steps", "0", "--save", f"{name}.qboard"]
    where = os.environ | {"PYTHONPATH": str(Path(engine.__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "-c", "import app.cli; app.cli.main()", *line], capture_output=True, env=where
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.decode().startswith("caf\ufffd: Q-learning")
    assert engine.Run(f"{name}.qboard").values == {"A1": 0, "B1": 0}


def test_solve_says_when_its_sweeps_have_settled_above_the_truth(tmp_path):
    world = tmp_path / "loop.toml"
    world.write_text(
        """gamma = 1
        transitions = [
          { from = "A", action = "wait", to = "A" },
          { from = "A", action = "take", to = "B", reward = 1 },
          { from = "B", action = "pay", to = "C", reward = -2 },
        ]
        states = { A = {}, B = {}, C = { terminal = true } }"""
    )
    result = CliRunner().invoke(solve_command, [str(world), "--sweeps", "10"])
    assert result.exit_code == 0
    assert "V(A) is 1, but its true value is 0." in result.stderr
