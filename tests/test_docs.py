"""The manual's links lead somewhere, and its examples run."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import COMMANDS, qboard
from engine.lessons.player import load_lesson
from engine.resources import built_in_lessons
from engine.settings import SETTINGS

PROJECT = Path(__file__).parent.parent
DOCS = PROJECT / "docs"
REFERENCE = DOCS / "reference"
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", DOCS / "example.ipynb", *sorted(DOCS.rglob("*.md"))]
STUDENTS = DOCS / "students.md"
TEACHERS = DOCS / "teachers.md"


def blocks(page, language):
    """The code in a page, which is a path or the name of one in the reference."""
    return re.findall(rf"```{language}\n(.*?)```", (REFERENCE / page).read_text(encoding="utf-8"), re.DOTALL)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each link and picture, but for those on the web."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / (file or page.name)).resolve(), anchor) for file, anchor in found]


def anchors(page):
    """Those that GitHub makes from a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_commands(text):
    """Run each line. The guides' `check` is given a wrong update, so it must exit with 1."""
    for line in text.splitlines():
        result = CliRunner().invoke(qboard, shlex.split(line)[1:])
        assert result.exit_code == int(line.startswith("qboard check cliff")), (line, result.output)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
def test_links_and_pictures_lead_somewhere(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_every_page_is_listed():
    listed = {file for index in ("README.md", "contributing.md") for file, _ in links(DOCS / index)}
    assert [page.name for page in DOCS.rglob("*.md") if page.resolve() not in listed] == ["README.md"]


def test_every_picture_is_shown_and_made_by_the_script():
    pictures = {picture.resolve() for picture in (DOCS / "images").glob("*.*")}
    assert pictures == {file for page in PAGES for file, _ in links(page) if file.parent.name == "images"}
    script = runpy.run_path(str(PROJECT / ".ci" / "pictures.py"))
    assert {picture.stem for picture in pictures} == set(script["WRITERS"])
    assert sum(picture.stat().st_size for picture in pictures) < 2_500_000


def test_the_course_gives_every_lesson():
    rows = re.findall(r"^\| (`[^|]*`) \|", prose(TEACHERS).partition("## Preparing a class")[0], re.MULTILINE)
    assert {"lecture", *re.findall("`(.*?)`", "".join(rows))} == set(built_in_lessons())


def test_the_teachers_commands_run(tmp_path, monkeypatch):
    """With less work than a class needs."""
    monkeypatch.chdir(tmp_path)
    for name, table in zip(("features.csv", "steps.csv"), blocks(TEACHERS, "csv"), strict=True):
        Path(name).write_text(table, encoding="utf-8")
    Path("class").mkdir()
    Path("class/mine.py").write_text(blocks(STUDENTS, "python")[0], encoding="utf-8")
    run_commands(re.sub(r"(--copies|--seeds|--episodes) \d+", r"\1 2", "".join(blocks(TEACHERS, "sh"))))


def test_the_students_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, language in {"steps.csv": "csv", "mine.py": "python", "maze.txt": "text"}.items():
        Path(name).write_text(blocks(STUDENTS, language)[0], encoding="utf-8")
    run_commands("".join(blocks(STUDENTS, "sh")))
    exec("".join(blocks(STUDENTS, "python")), {})
    assert "break before the update" in " ".join(capsys.readouterr().out.split())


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
    run_commands(blocks("commands.md", "sh")[0] + blocks("beyond-the-table.md", "sh")[0])
