"""Making a lesson by playing it, with clicks and keys alone."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from app.board.painter import figure_of
from app.gallery.catalogue import catalogue
from app.preferences import preferences
from engine.compare.plan import Plan
from engine.files.home import home
from engine.formula.terms import Role
from engine.lessons.player import load_lesson
from engine.settings import settings_for
from engine.worlds import load_world
from tests.app.test_lesson_pages import written_on

CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
OWN = '# Monday\ntitle = "Mine"\nworld = "lecture-1"\n' + "".join(
    f'\n[[step]]\nsteps = 1  # one more\ncaption = "{word}: {{new}}"\n' for word in ("One", "Two", "Three")
)


class Author:
    """A lecturer at the lesson's editor."""

    def __init__(self, driver):
        self.driver = driver

    @property
    def screen(self):
        return self.driver.window.lessons.editor.screen

    @property
    def page(self):
        self.driver.settle()
        return self.screen.preview.page

    def add_page(self, caption=""):
        """Add the moment on show, and return its snapshot."""
        seen = self.driver.snapshot
        self.driver.press(Qt.Key.Key_A, CONTROL | SHIFT)
        self.driver.until(lambda: self.driver.screen is self.screen)
        self.write(caption)
        return seen

    def write(self, text):
        QTest.keyClicks(self.driver.window.focusWidget(), text)
        self.driver.settle()

    def to_board(self):
        self.driver.click(self.driver.top_bar.to_board)

    def thumbnail(self, index):
        return self.screen.strip.visualItemRect(self.screen.strip.item(index)).center()

    def pick(self, index):
        self.driver.click(self.screen.strip.viewport(), self.thumbnail(index))
        self.driver.settle()

    def click_term(self, role):
        self.screen.preview.repaint()
        rect = [rect for term, rect in self.screen.preview.terms if term.role == role][-1]
        self.driver.click(self.screen.preview, rect.center().toPoint())

    def click_state(self, state, east=0):
        self.screen.preview.repaint()
        (board,) = self.screen.preview.boards
        point = board.to_page.inverted()[0].map(figure_of(board.scene.world).centre(board.rect, state))
        self.driver.click(self.screen.preview, point.toPoint() + QPoint(east, 0))

    def tick(self, box):
        self.driver.click(box, QPoint(8, box.height() // 2))
        self.driver.settle()

    def save(self):
        self.driver.press(Qt.Key.Key_S, CONTROL)
        self.driver.settle()

    def give(self):
        self.driver.click(self.screen.give)
        self.driver.wait(lambda: self.driver.screen_name == "lesson")

    def captions(self):
        controller = self.screen.controller
        return [page.caption for page in controller.document.lesson(controller.state.base).pages]


@pytest.fixture
def author(lecturer):
    return Author(lecturer)


@pytest.fixture
def own_file(author, tmp_path):
    """A lesson of the user's, open in the editor on its second page."""
    path = tmp_path / "mine.toml"
    path.write_text(OWN)
    author.driver.open(path)
    author.driver.go_to_page(1)
    author.driver.click(author.driver.button("edit_lesson"))
    author.driver.settle()
    return path


def test_a_new_user_makes_six_pages_on_a_world_of_their_own_and_gives_them(author, tmp_path):
    driver = author.driver
    assert not driver.window.lessons.editor.offer.isVisible()
    driver.do("new_grid")
    driver.paint_cells((1, 1), (1, 2))
    driver.wait_for_editor()
    driver.click(driver.button("learn_here"))
    driver.wait(lambda: driver.context.screens.is_learning)
    own_world = driver.snapshot.world.text
    assert "#" in own_world

    driver.do("new_lesson")
    author.write("Round the wall")
    author.to_board()
    seen = [author.add_page("Nothing is known yet.")]

    author.to_board()
    driver.type("alpha", "0.5")
    driver.jump(6)
    driver.click(driver.button("back"))
    driver.click(driver.button("step"))
    seen.append(author.add_page(r"With $\alpha = {alpha}$ it becomes "))
    author.click_term(Role.OLD)
    assert author.screen.form.caption.toPlainText().endswith("becomes {new}")
    assert author.page.caption == f"With α = 0.5 it becomes {seen[-1].last_step.update.new:g}"

    author.to_board()
    driver.jump(3)
    seen.append(author.add_page("What does it become?"))
    author.tick(author.screen.form.hides)
    assert author.page.step.ask

    author.to_board()
    driver.jump(30)
    seen.append(author.add_page("Why so?"))
    author.tick(author.screen.form.asks)
    author.write("Luck")
    second = author.screen.form.choices.rows[1]
    driver.click(second.text)
    author.write("Discounting")
    driver.click(second.right)

    author.to_board()
    driver.choose("algorithm", "value-iteration")
    driver.jump(12)
    seen.append(author.add_page("The start is worth "))
    author.click_state(0)
    assert author.page.numbers == {"V(A1)": seen[-1].values[0]}

    driver.drag(author.screen.strip.viewport(), author.thumbnail(5), author.thumbnail(4) - QPoint(0, 20))
    seen.insert(3, seen.pop())
    author.give()
    driver.trigger("export_slides")
    driver.pick(tmp_path / "unsaved.pdf")
    driver.until((tmp_path / "unsaved.pdf").exists)
    driver.window.activateWindow()  # no window manager gives it back after the dialog
    driver.until(driver.window.isActiveWindow)
    driver.click(driver.button("edit_lesson"))
    author.save()
    path = home() / "gallery" / "round-the-wall.toml"
    assert path in [entry.source for section in catalogue([]) for entry in section.entries]
    assert not driver.window.isWindowModified()

    author.give()
    assert driver.page.caption == "Round the wall"
    for moment, saved in zip(seen, load_lesson(path).pages[1:], strict=True):
        driver.press(Qt.Key.Key_PageDown)
        for page in (driver.page, saved):
            assert page.moment.snapshot.world.text == own_world
            np.testing.assert_array_equal(page.moment.snapshot.q, moment.q)
    driver.press(Qt.Key.Key_PageDown)
    assert driver.page.revealed
    assert [(choice.text, choice.right) for choice in driver.page.step.choices] == [
        ("Luck", False),
        ("Discounting", True),
    ]


def test_pages_are_duplicated_deleted_and_moved_with_undo_and_keep_their_numbers(author, own_file):
    driver = author.driver
    one, two, three = author.captions()
    author.pick(0)
    driver.press(Qt.Key.Key_Delete)
    driver.press(Qt.Key.Key_D, CONTROL)
    driver.press(Qt.Key.Key_Down, CONTROL)
    assert author.captions() == [two, three, two]
    driver.click(author.screen.form.caption)
    author.write("!!")
    for _ in range(4):
        driver.press(Qt.Key.Key_Z, CONTROL)
    assert author.screen.controller.document.text == OWN
    assert not driver.window.isWindowModified()
    driver.press(Qt.Key.Key_Z, CONTROL | SHIFT)
    author.save()
    assert [page.caption for page in load_lesson(own_file).pages] == [two, three]
    assert one not in own_file.read_text()
    assert own_file.read_text().count("# one more") == 2


def test_a_bad_field_keeps_the_last_good_page_and_is_not_saved(author, own_file):
    author.screen.form.caption.setFocus()
    author.write(" {nwe}")
    assert "'nwe' is unknown" in author.screen.form.problem.text()
    assert author.page.caption.startswith("Two: 75.42")
    author.save()
    assert "page 2" in author.driver.message
    assert own_file.read_text() == OWN


def test_a_draft_survives_a_crash_and_another_lesson(author, launch, tmp_path, monkeypatch):
    author.driver.step(3)
    author.add_page("Precious")
    drafts = home() / "unsaved-lessons"
    author.driver.until(lambda: any("Precious" in path.read_text() for path in drafts.glob("*.json")))
    shutil.copytree(drafts, tmp_path / "after" / drafts.name, ignore=shutil.ignore_patterns("*.lock"))
    author.driver.menu_items("copy_lesson")[3].trigger()
    assert len(author.captions()) == 14
    author.driver.accept_offer()
    assert author.captions() == ["Precious"]

    monkeypatch.setenv("QBOARD_HOME", str(tmp_path / "after"))
    again = Author(launch())
    again.driver.context.banner.inform("An unsaved run was kept.", "Reopen it", lambda: None)
    preferences().remove("offered_lesson")  # in case the offer was made while the window opened
    again.driver.window.lessons.editor._offer_draft()
    assert "Unsaved lessons" in again.driver.message
    entry, _, _ = again.driver.menu_items("lesson_drafts")
    assert entry.text().startswith("My lesson · 1 page · 20")
    again.driver.accept_offer()
    assert again.page.caption == "Precious"
    assert again.page.moment.snapshot.steps == 3


def test_a_draft_is_discarded_from_its_menu_and_can_be_kept_after_all(author):
    driver = author.driver
    author.add_page("Precious")
    driver.do("new_lesson")
    discarding = QMenu.menuInAction(driver.menu_items("lesson_drafts")[-1])
    (entry,) = discarding.actions()
    entry.trigger()
    assert driver.message == "Your unsaved edits of My lesson were discarded."
    assert list((home() / "unsaved-lessons").iterdir()) == []
    driver.accept_offer()
    driver.menu_items("lesson_drafts")[0].trigger()
    assert author.captions() == ["Precious"]
    discarding.actions()[0].trigger()  # a menu that is out of date deletes nothing that is open
    assert "Another window" in driver.message
    assert len(list((home() / "unsaved-lessons").glob("*.json"))) == 1


def test_a_page_that_never_played_says_so(author):
    author.driver.do("new_lesson")
    author.screen.controller.add_page({"show": "text", "caption": "Sets", "text": ["{s1}"]})
    author.driver.until(lambda: "cannot be shown" in author.screen.preview.placeholder[1])
    assert author.screen.form.problem.text().startswith("text: 's1' is unknown.")


def test_the_first_world_has_the_value_of_each_action_on_a_page(author):
    author.driver.open("gridworld")
    author.driver.step(1)
    author.add_page()
    assert sum("0.45" in item.text for item in written_on(author.page)) == 2  # on the board, and in the sum


def test_the_editor_follows_its_file_and_never_saves_over_an_outside_edit(author, own_file):
    own_file.write_text(OWN.replace("Two", "Due"))
    author.driver.until(lambda: author.page.caption.startswith("Due"))
    author.screen.form.caption.setFocus()
    author.write("!")
    own_file.write_text(OWN.replace("Two", "Zwei"))
    author.save()
    assert "Zwei" in own_file.read_text()
    assert author.page.caption == "Due: 75.42!"


def test_a_lesson_being_given_reloads_on_its_page_and_an_error_keeps_the_last_good_one(lecturer, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(OWN)
    lecturer.open(path)
    lecturer.go_to_page(1)
    path.write_text(OWN.replace("{new}", "{nwe}"))
    lecturer.until(lambda: "last good version" in lecturer.message)
    assert lecturer.page.caption == "Two: 75.42"
    path.write_text(OWN.replace("Two", "Due"))
    lecturer.until(lambda: lecturer.page.caption == "Due: 75.42")
    assert not lecturer.message


def test_a_click_in_a_cell_with_one_number_gives_that_number(author):
    author.driver.open("cliff")
    author.driver.step(30)
    author.add_page()
    author.click_state(12, east=12)
    assert author.screen.form.caption.toPlainText() == "{V(A2)}"


def test_a_comparison_becomes_a_page(author, monkeypatch):
    driver = author.driver
    world = load_world("cliff")
    setups = tuple(settings_for(world, {"alpha": alpha}) for alpha in (0.2, 0.7))
    monkeypatch.setattr("app.compare.screen.first_plan", lambda: Plan(world, setups, seeds=2, episodes=12))
    compare = driver.go_to("compare").playback
    driver.wait_for_comparison()
    author.add_page("{B.late}")
    assert author.page.plan.setups == setups
    np.testing.assert_array_equal(author.page.moment.snapshot.q, compare.sessions[1].snapshot.q)
