"""Worksheets as they are printed: each can be worked from its page alone, and none gives its key away."""

import csv
import json
import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest

from app.export import pages
from app.export.exporter import Exporter
from app.export.worksheet.dialog import WorksheetDialog
from engine.algorithms.registry import ALGORITHMS, PLANNERS
from tests.app import command_line
from tests.app.student import Page
from tests.app.test_cli_export import ODD
from tests.engine.textbook import TANGLE_TEXT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    Path("odd.toml").write_text(ODD)
    Path("tangle.toml").write_text(TANGLE_TEXT)
    Path("endless.toml").write_text('map = "S.."\nstep_reward = 1')


@pytest.fixture
def printed(monkeypatch):
    """The markup and the footers that go into each PDF: first the students', then the keys'."""
    files = [[]]
    content_of = pages.formats.PdfFile.content
    text = pages.draw.text

    class Document(QTextDocument):
        def setHtml(self, html):
            files[-1].append(html)
            super().setHtml(html)

    def note_text(painter, x, y, words, *arguments, **keywords):
        files[-1].append(f"<i>{words}</i>" if y > pages.BODY.bottom() else "")
        return text(painter, x, y, words, *arguments, **keywords)

    def note_file(file):
        files.append([])
        return content_of(file)

    monkeypatch.setattr(pages, "QTextDocument", Document)
    monkeypatch.setattr(pages.draw, "text", note_text)
    monkeypatch.setattr(pages.formats.PdfFile, "content", note_file)
    return lambda: ["".join(markup) for markup in files[-3:-1]]


def run(line, status=0):
    return command_line.run(f"worksheet {line}", status)


def n_pages(name):
    return len(re.findall(rb"/Type /Page\b", Path(name).read_bytes()))


def marking_table(delimiter=","):
    with Path("s-key.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def check_against_a_student(markup, copies):
    """Mark what a student makes of each sheet by the CSV's rows for its code."""
    sheets = [Page("<b>Exercise: " + each) for each in markup.split("Exercise: ")[1:]]
    assert len({page.code for page in sheets}) == copies
    for page in sheets:
        worked = page.answers()
        rows = [row for row in marking_table() if row["code"] == page.code]
        assert len(rows) == len(worked)
        for row in rows:
            names = (row[column].removeprefix("'") for column in ("state", "action"))
            result = worked[int(row["question"]), int(row["step"]) if row["step"] else None, *names]
            if result is None:
                assert row["answer"] == row["target"] == ""
            elif isinstance(result, str):
                assert sorted(row["answer"].removeprefix("'").split(" = ")) == result.split(" = ")
            else:
                assert float(row["answer"]) == pytest.approx(result, abs=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_is_worked_from_the_page_alone_or_refused(printed, algorithm):
    """All run in one small world. A refusal compiles nothing, and the rest only the loop that `replay` uses."""
    result = run(f"tangle.toml s.pdf --algorithm {algorithm} --copies 3 --seed 1", status=None)
    if result.exit_code:
        assert f"{ALGORITHMS[algorithm].title} cannot be worked by hand" in result.stderr
        assert algorithm not in PLANNERS
        assert not list(Path().glob("s*"))
    else:
        check_against_a_student(printed()[0], copies=3)


@pytest.mark.parametrize(
    "arguments",
    [
        "tangle.toml --alpha 1/n --steps 12",
        "tangle.toml --alpha-decay 0.5 --gamma 0.75",
        "tangle.toml --algorithm expected-sarsa --epsilon 0.4 --epsilon-decay 0.5",
        "tangle.toml --algorithm sarsa-lambda --lambda 0.25 --traces accumulating --alpha 1/n --steps 10",
        "tangle.toml --algorithm monte-carlo --visits every --steps 10",
        "tangle.toml --algorithm n-step-sarsa --n 2",
        "endless.toml --algorithm monte-carlo",
        "endless.toml --algorithm n-step-td",
        "lecture-1 --algorithm td0",
        "gambler",
        "four-by-three --algorithm sarsa",
        "four-by-three --algorithm value-iteration --in-place --steps 11",
        "four-by-three --algorithm policy-iteration",
        "random-walk-19 --algorithm value-iteration",
        "blackjack --algorithm policy-iteration",
        "odd.toml --algorithm value-iteration",
    ],
)
def test_a_sheet_gives_all_that_its_settings_and_its_world_need(printed, arguments):
    run(f"{arguments} s.pdf --copies 2 --seed 2")
    check_against_a_student(printed()[0], copies=2)


def test_a_sheet_states_the_slip_and_what_to_do_about_ties(printed):
    run("four-by-three s.pdf")
    text = Page(printed()[0]).text
    assert "as intended with probability 0.8, to its left with 0.1, to its right with 0.1" in text
    assert "A terminal state is worth 0." in text
    assert "If several tie, give them all." in text


def test_neither_the_answers_nor_the_seed_reach_the_student(printed):
    result = json.loads(run("odd.toml s.pdf --steps 4 --initial-q 0 --json").stdout)
    sheet, key = printed()
    seed = str(result["seed"])
    assert (n_pages("s.pdf"), n_pages(result["key"])) == (1, 1)
    assert all(answer in key and answer not in sheet for answer in ("2.5", "1.875", "3.75", seed))
    assert all(seed.encode(encoding) not in Path("s.pdf").read_bytes() for encoding in ("ascii", "utf-16-be"))
    assert all(result["sheets"][0]["code"] in part and "&lt;b&gt;" in part for part in (sheet, key))
    assert "&lt;i&gt;Odd" in sheet


def test_the_seed_on_the_key_makes_the_set_again(printed):
    run("lecture-2 s.pdf --copies 2")
    first = printed()
    seed = marking_table()[0]["seed"]
    run("lecture-2 s.pdf --copies 2")
    assert printed()[0] != first[0]
    run(f"lecture-2 s.pdf --copies 2 --seed {seed}")
    assert printed() == first


@pytest.mark.parametrize(
    ("options", "expected"),
    [("--copies 3", 3), ("--copies 3 --two-sided", 6), ("--copies 3 --steps 20", 6), ("--with-key", 2)],
)
def test_no_two_students_share_a_piece_of_paper(options, expected):
    run(f"lecture-2 s.pdf --seed 1 {options}")
    assert n_pages("s.pdf") == expected


def test_the_table_for_marking_suits_an_italian_spreadsheet_and_keeps_names_as_text():
    run("odd.toml s.pdf --steps 4 --initial-q 0 --language it")
    assert Path("s-key.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    answers = [(row["stato"], row["risposta"]) for row in marking_table(";")]
    assert answers == [("'=1+1", "0,5"), ("50%_", "2,5"), ("'=1+1", "1,875"), ("50%_", "3,75")]
    run("odd.toml s.pdf")


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("s-key.csv", ODD, "s-key.csv s.pdf", "also an input"),
        ("s-key.pdf", "%PDF-1.4 last year's exam", "cliff s.pdf", "another kind"),
        ("s-key.csv", "code,…,mark\nKDF-RTZ,1,1,1,A1,east,3,2,7,10\n", "cliff s.pdf", "another kind"),
        ("s.pdf", "earlier", "cliff s.pdf --copies 501", "from 1 to 500"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(name, content, line, cause):
    Path(name).write_text(content, encoding="utf-8")
    assert cause in run(line, 2).stderr
    assert [path.name for path in Path().glob("s*")] == [name]
    assert Path(name).read_text(encoding="utf-8") == content


def test_the_keys_of_earlier_sheets_are_kept_unless_they_are_the_same():
    run("cliff s.pdf --seed 1")
    first = Path("s-key.csv").read_bytes()
    run("cliff s.pdf --seed 1")
    assert not list(Path().glob("*earlier*"))
    assert "s-key-earlier-1.pdf" in run("cliff s.pdf --seed 2").stderr
    run("cliff s.pdf --seed 3")
    assert Path("s-key-earlier-1.csv").read_bytes() == first
    assert len(list(Path().glob("*earlier*"))) == 4


def open_dialog(lecturer):
    lecturer.action("export_worksheet").trigger()
    return next(dialog for dialog in lecturer.window.findChildren(WorksheetDialog) if dialog.isVisible())


def test_the_window_writes_a_class_set_and_asks_before_it_replaces_the_keys(lecturer, tmp_path):
    def export():
        dialog = open_dialog(lecturer)
        QTest.keyClicks(dialog.copies, "3")
        QTest.keyClick(dialog.copies, Qt.Key.Key_Return)
        lecturer.pick(tmp_path / "s.pdf")

    lecturer.open("cliff")
    export()
    lecturer.until(lambda: "The answers are in s-key.pdf and s-key.csv." in lecturer.message)
    first = marking_table()
    assert n_pages("s.pdf") == len({row["code"] for row in first}) == 3
    assert int(first[0]["seed"]) != lecturer.snapshot.settings.seed
    Path("s.pdf").unlink()
    export()
    lecturer.until(lambda: "earlier sheets" in lecturer.message)
    assert marking_table() == first
    lecturer.window.context.banner.offer.click()
    lecturer.until(lambda: lecturer.message.startswith("Wrote"))
    assert marking_table() != first


def test_a_large_set_can_be_stopped_and_then_leaves_no_file(lecturer, tmp_path):
    lecturer.open("cliff")
    dialog = open_dialog(lecturer)
    dialog.copies.setValue(500)
    dialog.save.click()
    lecturer.pick(tmp_path / "s.pdf")
    lecturer.until(lambda: lecturer.message.startswith("Making s.pdf"))
    lecturer.window.context.banner.offer.click()
    lecturer.window.findChild(Exporter)._long_writer.finish()
    assert not list(tmp_path.glob("*s*.pdf*"))


def test_the_dialog_says_why_there_is_no_sheet(lecturer):
    lecturer.open("cliff")
    dialog = open_dialog(lecturer)
    for algorithm, seed, words in (("dyna-q", "", "by hand"), ("sarsa", "x", "'x'"), ("policy-iteration", "5", "")):
        dialog.algorithm.setCurrentIndex(dialog.algorithm.findData(algorithm))
        dialog.seed.setText(seed)
        assert words in dialog.note.text()
        assert dialog.save.isEnabled() == (not words)
    dialog.reject()
