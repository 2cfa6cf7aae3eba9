import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from engine.process.results import policy_by_name

Key = Qt.Key


def on_screen(lecturer):
    labels = [label for label in lecturer.window.findChildren(QLabel) if label.isVisible()]
    return " ".join(
        getattr(label, "plain_text", None) or QTextDocumentFragment.fromHtml(label.text()).toPlainText()
        for label in labels
    )


def give(lecturer, name):
    """What each page shows, by Page Down alone."""
    lecturer.do(f"lesson_{name}")
    pages = [on_screen(lecturer)]
    for _ in lecturer.lesson_controller.lesson.pages[1:]:
        lecturer.press(Key.Key_PageDown)
        pages.append(on_screen(lecturer))
    return pages


@pytest.mark.parametrize(("language", "point"), [("en", "."), ("it", ",")])
def test_example_1_by_page_down(lecturer, language, point):
    lecturer.do(f"language_{language}")
    pages = iter(give(lecturer, "lecture-1"))
    results = [f"] = {value}" for value in ("75.42", "76.878", "78.1902", "79.37118", "80.434062")]
    first = "72 + 0.1 · [ 0 + 0.9 · 100 − 72 ] = 73.8"
    for wanted in (first, *results, "72 + 1 · [ 0 + 0.9 · 100 − 72 ] = 90", "[ 0 + 0.9 · 80 − 72 ] = 72"):
        assert any(wanted.replace(".", point) in page for page in pages), wanted
    assert lecturer.scene.truth is None


def test_example_2_by_page_down(lecturer):
    pages = give(lecturer, "lecture-2")
    rows = [
        "1 0 0 0 0 10",
        "2 0 0 0 8 10",
        "3 0 6.4 0 8 10",
        "4 5.12 6.4 0 8 10",
        "5 5.12 6.4 10 8 10",
        "6 8 6.4 10 8 10",
    ]
    tables = [re.sub(r"\s+", " ", page) for page in pages]
    first_shown = [next(index for index, page in enumerate(tables) if row in page) for row in rows]
    assert first_shown == sorted(set(first_shown))
    assert " ".join(rows) in tables[-1]
    assert "the policy table switches" in pages[first_shown[-1]]
    assert policy_by_name(lecturer.snapshot)["s2"] == ["south"]


def test_a_lesson_goes_on_after_free_play_and_turns_back(lecturer):
    lecturer.do("lesson_lecture-2")
    for _ in range(3):  # faster than the worker
        lecturer.trigger("page_down")
    lecturer.wait(lambda: lecturer.count("step_count") == 7)
    lecturer.do("jump")
    lecturer.press(Key.Key_PageDown)
    assert lecturer.count("step_count") == 10
    lecturer.press(Key.Key_PageUp)
    assert lecturer.count("step_count") == 7
    lecturer.do("leave_lesson")
    lecturer.press(Key.Key_PageDown)
    assert (lecturer.count("step_count"), lecturer.find("caption").isVisible()) == (8, False)


def test_a_lessons_view_does_not_follow_into_another_world(lecturer):
    lecturer.do("lesson_why-explore")
    lecturer.do("page_down", 2)
    assert lecturer.view_state.view == "visits"
    lecturer.open("gridworld")
    assert lecturer.view_state.view == "q"


def test_a_lecturers_own_lesson_opens_and_an_impossible_one_is_refused(lecturer, tmp_path):
    lesson = 'title = "Mine"\nworld = "lecture-2"\n[[step]]\ncaption = "<b>{V(s1)}"\n'
    (tmp_path / "mine.toml").write_text(lesson)
    (tmp_path / "bad.toml").write_text(lesson + '[[step]]\ncaption = "Up"\naction = "north"\n')
    lecturer.open(tmp_path / "mine.toml")
    assert (lecturer.find("caption").text(), lecturer.find("caption").textFormat()) == ("<b>0", Qt.TextFormat.PlainText)
    lecturer.open(tmp_path / "bad.toml")
    assert all(word in lecturer.message for word in ("bad.toml", "step 2", "north"))
    assert lecturer.lesson_controller.lesson.title == "Mine"
