"""The manual's links lead somewhere, and its examples run."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import COMMANDS, qboard
from engine.lessons.player import load_lesson
from engine.settings import SETTINGS

PROJECT = Path(__file__).parent.parent
REFERENCE = PROJECT / "docs" / "reference"
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REFERENCE / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"/{page.name}" not in readme] == []


def test_the_example_lesson_plays(tmp_path):
    (tmp_path / "short.toml").write_text(blocks("lessons.md", "toml")[0], encoding="utf-8")
    captions = [page.caption for page in load_lesson(tmp_path / "short.toml").pages]
    assert (captions[0], captions[2]) == ("In episode 4, Q(s1,→) becomes 5.12.", "It becomes 10.")


def test_the_example_experiment_plays(tmp_path):
    (tmp_path / "alpha.toml").write_text(blocks("lessons.md", "toml")[1], encoding="utf-8")
    assert load_lesson(tmp_path / "alpha.toml").pages[2].caption == "Q-learning ends on a path of 13 steps."


@pytest.mark.parametrize(
    ("page", "claim"),
    [
        ("planning.md", "round(simulation.snapshot().values.max(), 6) == 1"),
        ("compare.md", "len(setups) == 2"),
        ("gymnasium.md", "env.world.name == 'cliff'"),
    ],
)
def test_the_python_examples_run(page, claim):
    """They import from inside the engine, which must therefore stay where the manual says that it is."""
    names = {}
    exec(blocks(page, "python")[0], names)
    assert eval(claim, names)


def test_the_commands_page_is_whole_and_its_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (REFERENCE / "commands.md").read_text(encoding="utf-8")
    names = [f"qboard {name}" for name in COMMANDS] + ["--" + name.replace("_", "-") for name in SETTINGS]
    assert [name for name in names if name not in page] == []
    (tmp_path / "steps.csv").write_text(blocks("commands.md", "csv")[0], encoding="utf-8")
    for line in (blocks("commands.md", "sh")[0] + blocks("beyond-the-table.md", "sh")[0]).splitlines():
        result = CliRunner().invoke(qboard, shlex.split(line)[1:])
        assert result.exit_code == 0, (line, result.output)
