"""`qboard check` on the work of a class."""

import csv
import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import qboard
from engine.homework.check.submissions import find_submissions

HEADING = "def update(Q, s, a, r, s2, alpha, gamma):\n    "
RIGHT = HEADING + "Q[s][a] += alpha * (r + gamma * max(Q[s2]) - Q[s][a])\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hand_in(files):
    for name, text in files.items():
        path = Path("class", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def run(line):
    return CliRunner().invoke(qboard, line.split())


def test_a_file_that_misbehaves_costs_only_its_own_row():
    hand_in(
        {
            "=1+1.py": RIGHT + "    print('{')",
            "asks.py": HEADING + "input()",
            "broken.py": "def f(:",
            "dies.py": HEADING + "import os; os._exit(0)",
            "empty/notes.txt": "",
            "hangs.py": HEADING + "import time\n    while True: time.sleep(1)",
            "shouts.py": HEADING + "raise RuntimeError('\\x1b[2J[bold]')",
            "zoe/src/agent.py": RIGHT.replace("gamma * ", ""),
            "zoe/main.py": "def q_learning(env): pass",
        }
    )
    result = run("check cliff class --algorithm q-learning --timeout 5 --csv marks.csv --json")
    assert result.exit_code == 1
    assert "Running the code" in result.stderr
    expected = [
        ("'=1+1", "right", ""),
        ("asks", "wrong", "waits for input()"),
        ("broken", "not checked", "line 1 raises SyntaxError"),
        ("dies", "wrong", "ends the Python process"),
        ("empty", "not checked", "no .py or .ipynb file"),
        ("hangs", "wrong", "after 5 seconds"),
        ("shouts", "wrong", "\\x1b[2J[bold]"),
        ("zoe", "wrong", "γ is missing"),
    ]
    rows = list(csv.DictReader(Path("marks.csv").read_text(encoding="utf-8-sig").splitlines()))
    for row, (student, outcome, finding) in zip(rows, expected, strict=True):
        assert (row["student"], row["result"]) == (student, outcome)
        assert finding in row["finding"]
    files = json.loads(result.stdout)["files"]
    assert [file["result"] for file in files] == [row["result"] for row in rows]
    assert files[0]["student"] == "=1+1"


def test_several_files_give_a_table():
    hand_in({"[red]ann.py": RIGHT, "bob.py": RIGHT})
    result = run("check cliff class/[red]ann.py class/bob.py --algorithm q-learning")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[2].split() == ["[red]ann", "right", "q_learning"]
    assert "2 right, 0 wrong, 0 not checked" in result.stdout


@pytest.mark.parametrize("line", ["class", "class/ann.py", "class/ann.py class/bob.py"])
def test_a_forgotten_world_is_asked_for(line):
    hand_in({"ann.py": RIGHT, "bob.py": RIGHT})
    result = run(f"check {line} --json")
    assert result.exit_code == 2
    assert "Name a world before the files" in json.loads(result.stdout)["error"]


def test_helpers_and_what_tools_leave_are_no_submissions():
    hand_in(
        {
            "ann.py": "import common\n" + RIGHT,
            "common.py": "x = 1",
            "bob.zip": "",
            ".ipynb_checkpoints/ann.py": RIGHT,
            "cy/agent.py": RIGHT,
            "cy/plots.py": "x = 1",
            "cy/venv/pyvenv.cfg": "",
            "cy/venv/library.py": RIGHT,
        }
    )
    submissions, left_out = find_submissions([Path("class")])
    assert [(one.student, [file.name for file in one.files]) for one in submissions] == [
        ("ann", ["ann.py"]),
        ("cy", ["agent.py"]),
    ]
    assert [file.name for file in left_out] == ["bob.zip", "common.py"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("cliff absent.py --algorithm sarsa", "cannot be read"),
        ("cliff class/bad.ipynb --algorithm sarsa", "not a notebook"),
        ("nowhere class", "nowhere"),
        ("cliff", "Name the file or the folder"),
        ("cliff class --alpha 7", "alpha"),
        ("cliff class --csv class/bad.ipynb", "must end in .csv"),
    ],
)
def test_a_refusal_is_json_too(line, said):
    hand_in({"bad.ipynb": "[]"})
    result = run(f"check {line} --json")
    assert result.exit_code == 2
    assert said in json.loads(result.stdout)["error"]
    assert said in result.stderr


def test_the_advice_to_install_gymnasium_names_this_python(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.setattr(sys, "executable", "/my apps/python")
    assert '"/my apps/python" -m pip install gymnasium' in run("solve gym:FrozenLake-v1").stderr
