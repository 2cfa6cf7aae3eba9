"""Giving a lesson: the clicker, trying a page live, and lessons of one's own."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt

from engine.process.results import policy_by_name
from tests.app.test_lesson_pages import squeezed, written_on

Key = Qt.Key


def give(lecturer, name):
    """What the canvas shows at each press, by Page Down alone, without blanks."""
    lecturer.do(f"lesson_{name}")
    canvas = lecturer.find("page")
    pages = [canvas.page]
    while pages[-1].has_answer or pages[-1].number + 1 < pages[-1].count:
        lecturer.press(Key.Key_PageDown)
        assert canvas.isVisible() and canvas.page is not pages[-1]
        pages.append(canvas.page)
    return [squeezed("".join(item.text for item in written_on(page))) for page in pages]


@pytest.mark.parametrize(("language", "point"), [("en", "."), ("it", ",")])
def test_example_1_by_page_down(lecturer, language, point):
    lecturer.do(f"language_{language}")
    pages = iter(give(lecturer, "lecture-1"))
    results = [f"] = {value}" for value in ("75.42", "76.878", "78.1902", "79.37118", "80.434062")]
    first = "72 + 0.1 · [ 0 + 0.9 · 100 − 72 ] = 73.8"
    for wanted in (first, *results, "72 + 1 · [ 0 + 0.9 · 100 − 72 ] = 90", "[ 0 + 0.9 · 80 − 72 ] = 72"):
        assert any(squeezed(wanted.replace(".", point)) in page for page in pages), wanted
    lecturer.do("try_page")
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
    rows = [squeezed(row) for row in rows]
    first_shown = [next(index for index, page in enumerate(pages) if row in page) for row in rows]
    assert first_shown == sorted(set(first_shown))
    assert "".join(rows) in pages[-1]
    assert "thepolicyswitches" in pages[first_shown[-1]]
    assert policy_by_name(lecturer.page.moment.snapshot)["s2"] == ["south"]


def test_the_last_page_offers_the_next_lesson(lecturer):
    assert "Next:Example2" in give(lecturer, "lecture-1")[-1]
    lecturer.press(Key.Key_PageDown)
    assert (lecturer.lesson_controller.lesson.name, lecturer.page.number) == ("lecture-2", 0)


def test_a_question_takes_one_more_press_each_way(lecturer):
    lecturer.open("lesson:lecture-2")
    lecturer.go_to_page(6)
    seen = []
    for key in [Key.Key_PageDown] * 2 + [Key.Key_PageUp] * 3:
        lecturer.press(key)
        seen.append((lecturer.page.number, lecturer.page.revealed))
    assert seen == [(6, True), (7, False), (6, True), (6, False), (5, False)]


def test_a_presentation_is_the_page_alone(lecturer):
    lecturer.open("lesson:lecture-2")
    lecturer.press(Key.Key_F5)
    lecturer.until(lambda: lecturer.find("page").width() > 0.97 * lecturer.window.width())
    assert not lecturer.screen.controls.isVisible() and not lecturer.top_bar.isVisible()
    lecturer.press(Key.Key_PageDown)
    assert lecturer.page.number == 1


def test_a_lesson_waits_while_its_page_is_tried(lecturer):
    lecturer.do("lesson_lecture-2")
    for _ in range(3):  # faster than the worker
        lecturer.trigger("page_down")
    lecturer.wait()
    lecturer.click(lecturer.screen.try_it)
    assert lecturer.count("step_count") == 7
    lecturer.do("jump")
    lecturer.press(Key.Key_PageDown)
    assert (lecturer.screen_name, lecturer.page.number) == ("lesson", 3)
    lecturer.press(Key.Key_PageDown)
    lecturer.do("leave_lesson")
    lecturer.press(Key.Key_PageDown)
    assert (lecturer.count("step_count"), lecturer.find("page").isVisible()) == (11, False)


def test_a_page_is_tried_at_the_update_that_it_is_about(lecturer):
    lecturer.try_page("sarsa-improve", 1)
    assert lecturer.formula.startswith("Q(s1,→)")
    assert lecturer.snapshot.q.tobytes() == lecturer.page.moment.snapshot.q.tobytes()


def test_a_lessons_view_does_not_follow_into_another_world(lecturer):
    lecturer.try_page("why-explore", 2)
    assert lecturer.view_state.view == "visits"
    lecturer.open("gridworld")
    assert lecturer.view_state.view == "q"
    lecturer.press(Key.Key_PageDown)
    assert lecturer.count("step_count") == 1


def test_a_lecturers_own_lesson_opens_and_an_impossible_one_is_refused(lecturer, tmp_path):
    lesson = 'title = "Mine"\nworld = "lecture-2"\n[[step]]\ncaption = "<b>{V(s1)}"\n'
    (tmp_path / "mine.toml").write_text(lesson)
    (tmp_path / "bad.toml").write_text(lesson + '[[step]]\ncaption = "Up"\naction = "north"\n')
    lecturer.open(tmp_path / "mine.toml")
    assert "<b>0" in [item.text for item in written_on(lecturer.find("page").page)]
    lecturer.open(tmp_path / "bad.toml")
    assert all(word in lecturer.message for word in ("bad.toml", "step 2", "north"))
    assert lecturer.lesson_controller.lesson.title == "Mine"


def test_no_key_has_two_meanings_in_a_lesson(lecturer):
    lecturer.do("lesson_lecture-1")
    lecturer.until(lambda: lecturer.is_enabled("try_page"))
    enabled = [action for action in lecturer.actions.values() if action.isEnabled()]
    keys = Counter(key.toString() for action in enabled for key in action.shortcuts())
    assert [key for key, uses in keys.items() if uses > 1] == []
    lecturer.press(Key.Key_T, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    lecturer.until(lambda: lecturer.context.screens.is_learning)
