import json

import pytest
from click.testing import CliRunner

from app.cli import qboard

SMALL = "compare cliff --algorithm sarsa --algorithm q-learning --seeds 3 --episodes 20"
pytestmark = pytest.mark.usefixtures("qapp")


def run(words, *more):
    return CliRunner().invoke(qboard, [*words.split(), *map(str, more)])


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?xml")])
def test_the_suffix_names_the_format(tmp_path, suffix, start):
    assert run(SMALL, "--plot", tmp_path / f"plot.{suffix}").exit_code == 0
    assert (tmp_path / f"plot.{suffix}").read_bytes().startswith(start)


def test_a_study_is_labelled_in_real_text(tmp_path):
    run(SMALL, "--study", "alpha=0.9,0.1,0.5", "--measure", "steps", "--plot", tmp_path / "plot.svg")
    text = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    for words in ("SARSA", "α", "0.4", "Steps, ep. 1–20", "Mean of 3 seeds, with 95% confidence bands"):
        assert f">{words}</text>" in text


@pytest.mark.parametrize(
    ("options", "name", "cause"),
    [
        ("", "plot.jpg", "must end in"),
        ("--study behaviour=softmax,table", "plot.svg", "takes numbers"),
        ("--vary seed=1,2,3,4,5,6,7", "plot.svg", "at most 12 lines"),
    ],
)
def test_a_plot_that_cannot_be_drawn_is_refused_before_the_work(tmp_path, options, name, cause):
    result = run(f"{SMALL} {options}", "--plot", tmp_path / name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_an_experiment_lesson_prints_what_compare_does():
    command = "compare windy --algorithm sarsa --algorithm q-learning --alpha 0.5 --episodes 170"
    lesson = json.loads(run("lesson windy-gridworld --json").stdout)
    assert lesson["runs"] == lesson["pages"][1]["runs"] == json.loads(run(command, "--json").stdout)["runs"]
    text = run("lesson windy-gridworld").stdout
    assert run(command).stdout in text
    assert f"2. {lesson['captions'][1]}" in text
