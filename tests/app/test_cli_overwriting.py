"""No command writes over its input, over a file of another kind, or over the only copy of a run."""

from contextlib import suppress

import pytest

from engine.files.kept_runs import KeptRuns
from engine.files.runs import load_run
from engine.worlds import built_in_worlds
from tests.app.command_line import run

COMPARE = "compare --seeds 2 --episodes 2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "course"
    (folder / "sub").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ("mine.toml", "other.toml", "world.csv", "world.pdf", "notes.qboard", "map.txt", "student.py"):
        (folder / name).write_bytes(built_in_worlds()["cliff"].read_bytes())
    return folder


def assert_refused(folder, line, cause):
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    assert cause in run(line, 2).stderr
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{COMPARE} mine.toml --csv mine.toml", "also an input"),
        (f"{COMPARE} world.csv --csv sub/../world.csv", "also an input"),
        (f"{COMPARE} world.pdf --plot ./world.pdf", "also an input"),
        (f"{COMPARE} mine.toml --csv other.toml", "another kind"),
        (f"{COMPARE} cliff --csv map.txt", "another kind"),
        (f"{COMPARE} cliff --csv both.png --plot sub/../both.png", "the same file"),
        ("export world.csv world.csv", "also an input"),
        ("export cliff other.toml", "exists already"),
        ("worksheet world.pdf world.pdf", "also an input"),
        ("train cliff --steps 1 --save notes.qboard", "another kind"),
        ("check --template student.py", "exists already"),
    ],
)
def test_a_file_is_left_as_it_is(folder, line, cause):
    assert_refused(folder, line, cause)


@pytest.mark.parametrize(("target", "cause"), [("mine.toml", "also an input"), ("other.toml", "another kind")])
@pytest.mark.parametrize(
    "line",
    [
        f"{COMPARE} mine.toml --csv link.csv",
        f"{COMPARE} mine.toml --plot link.svg",
        "export mine.toml link.tex",
        "worksheet mine.toml link.pdf",
    ],
)
def test_a_link_hides_nothing(folder, line, target, cause):
    link = folder / line.split()[-1]
    with suppress(OSError):
        link.symlink_to(target)
    if not link.is_symlink():  # Windows refuses, and Wine only pretends
        pytest.skip("this user may not make links")
    assert_refused(folder, line, cause)


@pytest.mark.parametrize("name", ["curves.csv", "curves.dat"])
def test_a_command_replaces_its_own_output(folder, name):
    run(f"{COMPARE} cliff --csv {name}")
    first = (folder / name).read_bytes()
    run(f"{COMPARE} cliff --seed 7 --csv {name}")
    assert (folder / name).read_bytes() != first


def test_train_goes_on_into_its_own_file_and_moves_another_run(folder):
    run("train cliff --steps 200 --save long.qboard")
    assert "kept" not in run("train long.qboard --steps 300 --alpha 0.2 --save ./long.qboard").stderr
    assert KeptRuns().runs() == []
    told = run("train maze --steps 1 --save long.qboard").stderr
    (kept,) = KeptRuns().runs()
    assert f"moved to the kept runs: {kept.path}" in told
    assert load_run(kept.path).process.steps == 500
    assert load_run(folder / "long.qboard").process.steps == 1


def test_a_run_that_could_not_be_moved_is_refused_before_the_training(folder):
    run("train cliff --steps 200 --save long.qboard")
    KeptRuns().folder.write_text("in the way")
    refused = run("train maze --steps 1 --save long.qboard", 2)
    assert "could not be moved" in refused.stderr
    assert refused.stdout == ""
    run("train long.qboard --steps 1 --save long.qboard")
