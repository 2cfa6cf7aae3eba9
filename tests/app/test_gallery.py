import pytest
from PySide6.QtCore import Qt

from app.files.recent import note_recent
from app.gallery import catalogue as listing
from app.gallery import painting
from app.gallery.catalogue import TOPICS, Kind, catalogue, own_folder
from app.gallery.picture import Look
from engine.commands import Advance
from engine.core.work import finish
from engine.files.runs import save_run
from engine.resources import built_in_lessons
from engine.simulation import Simulation
from engine.worlds import built_in_worlds

ROOM = 'title = "My <b>room"\nmap = "S . G"\n[cells]\nG = { reward = 1, terminal = true }\n'
LIGHT = Look(dark=False, language="en")


@pytest.fixture
def folder():
    own_folder().mkdir(parents=True)
    return own_folder()


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QBOARD_CACHE", str(tmp_path / "cache"))


def show_gallery(lecturer):
    lecturer.press(Qt.Key.Key_G)
    assert lecturer.screen_name == "gallery"
    lecturer.until(lambda: lecturer.screen.grid.cards and lecturer.screen.chosen.hasFocus())
    return lecturer.screen


def entries_under(heading, recent=()):
    return next(section.entries for section in catalogue(recent) if section.heading == heading)


def test_every_built_in_lesson_and_world_is_listed_once_under_a_topic():
    entries = [entry for section in catalogue([]) if section.heading != "Gymnasium" for entry in section.entries]
    expected = [*built_in_worlds(), *(f"lesson:{name}" for name in built_in_lessons())]
    assert sorted(entry.source for entry in entries) == sorted(expected)
    assert [entry.problem for entry in entries if entry.problem] == []


def test_a_new_file_finds_its_own_place(tmp_path, monkeypatch):
    files = {
        "late": 'topic = "planning"\nplace = 2\n',
        "soon": 'topic = "planning"\nplace = 1\n',
        "novel": 'topic = { en = "Games" }\n',
        "plain": "",
    }
    for name, keys in files.items():
        (tmp_path / f"{name}.toml").write_text(keys + ROOM, encoding="utf-8")
    (tmp_path / "tour.toml").write_text('world = "late"', encoding="utf-8")
    monkeypatch.setattr(listing, "built_in_worlds", lambda: {name: tmp_path / f"{name}.toml" for name in files})
    monkeypatch.setattr(listing, "built_in_lessons", lambda: dict.fromkeys(["tour", "lecture"], tmp_path / "tour.toml"))
    assert [(heading, [entry.source for entry in entries]) for heading, entries in catalogue([])][:4] == [
        ("", ["lesson:lecture"]),
        (TOPICS["planning"], ["lesson:tour", "soon", "late"]),
        ("Games", ["novel"]),
        ("More to try", ["plain"]),
    ]


def test_gymnasiums_worlds_are_listed_only_if_it_is_installed(monkeypatch):
    pytest.importorskip("gymnasium")
    assert [entry.title for entry in entries_under("Gymnasium")] == ["FrozenLake", "CliffWalking", "Taxi"]
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert "Gymnasium" not in [section.heading for section in catalogue([])]


def test_every_built_in_world_has_a_picture(qapp, own_cache):
    for section in catalogue([]):
        for entry in section.entries:
            if entry.kind is Kind.WORLD:
                assert painting.first_picture(entry, LIGHT).image, entry.source


def test_a_picture_is_kept_until_its_file_or_its_look_changes(qapp, folder, own_cache):
    (folder / "room.toml").write_text(ROOM, encoding="utf-8")
    (entry,) = entries_under("Your folder")
    bare = painting.first_picture(entry, LIGHT)
    solved = finish(painting.final_picture(entry, LIGHT))
    assert not bare.final and bare.image != solved.image
    assert painting.first_picture(entry, LIGHT) == solved
    assert not painting.first_picture(entry, LIGHT._replace(dark=True)).final
    assert not painting.first_picture(entry, LIGHT._replace(language="it")).final
    (folder / "room.toml").write_text(ROOM.replace("S .", "S . ."), encoding="utf-8")
    assert not painting.first_picture(entry, LIGHT).final


def test_a_lesson_is_pictured_by_a_page_which_follows_the_files_that_it_includes(qapp, folder, own_cache):
    part = 'title = "Part"\nworld = "gridworld"\n[[step]]\nsteps = 3\ncaption = "Three steps."\n'
    (folder / "part.toml").write_text(part, encoding="utf-8")
    whole = 'title = "Whole"\nworld = "gridworld"\n[[step]]\ninclude = "part.toml"\n'
    (folder / "whole.toml").write_text(whole, encoding="utf-8")
    entry = entries_under("Your folder")[1]
    before = finish(painting.final_picture(entry, LIGHT))
    assert painting.first_picture(entry, LIGHT) == before
    (folder / "part.toml").write_text(part.replace("3", "30"), encoding="utf-8")
    assert not painting.first_picture(entry, LIGHT).final
    assert finish(painting.final_picture(entry, LIGHT)).image != before.image


def test_esc_goes_back_to_the_screen_before_with_its_run(lecturer):
    lecturer.step(3)
    show_gallery(lecturer)
    lecturer.press(Qt.Key.Key_Escape)
    assert (lecturer.screen_name, lecturer.count("step_count")) == ("gridworld", 3)
    lecturer.go_to("edit")
    lecturer.click(lecturer.find("gallery_button"))
    lecturer.press(Qt.Key.Key_Escape)
    assert lecturer.screen_name == "edit"


def test_the_keys_and_the_clicker_move_among_the_cards(lecturer):
    gallery = show_gallery(lecturer)
    cards = gallery.grid.cards
    moves = [
        (Qt.Key.Key_PageDown, cards[1]),
        (Qt.Key.Key_Right, cards[2]),
        (Qt.Key.Key_PageUp, cards[1]),
        (Qt.Key.Key_End, cards[-1]),
        (Qt.Key.Key_Home, cards[0]),
        (Qt.Key.Key_Down, gallery.grid.rows[1][0]),
    ]
    for key, card in moves:
        lecturer.press(key)
        assert card.hasFocus() and not card.visibleRegion().isEmpty()
    assert lecturer.snapshot.steps == 0


def test_typing_finds_a_world_and_enter_opens_it(lecturer):
    gallery = show_gallery(lecturer)
    lecturer.click(gallery.kinds.buttons["worlds"])
    for letter in "gridworld windy":
        lecturer.press(letter)
    assert [card.entry.source for card in gallery.grid.cards] == ["windy"]
    lecturer.press(Qt.Key.Key_Return)
    assert (lecturer.screen_name, lecturer.snapshot.world.name) == ("gridworld", "windy")


def test_a_whole_name_comes_first_and_each_visit_begins_a_new_search(lecturer):
    gallery = show_gallery(lecturer)
    everything = gallery.grid.cards
    gallery.search.setFocus()
    for typed, first in [("planning", "lesson:planning"), ("student", "lesson:student"), ("4 x 3", "four-by-three")]:
        gallery.search.setText(typed)
        assert gallery.grid.cards[0].entry.source == first
    gallery.search.setText("Maze")
    assert [card.entry.source for card in gallery.grid.cards] == ["maze", "lesson:dyna-maze"]
    lecturer.press(Qt.Key.Key_Return)
    show_gallery(lecturer)
    assert gallery.search.text() == "" and gallery.grid.cards == everything
    assert gallery.chosen.entry.source == "maze"


def test_a_search_that_finds_nothing_says_so_and_esc_clears_it(lecturer):
    gallery = show_gallery(lecturer)
    lecturer.type("gallery_search", "zzz")
    assert gallery.nothing.isVisible() and not gallery.grid.cards
    lecturer.press(Qt.Key.Key_Escape)
    assert lecturer.screen_name == "gallery" and gallery.grid.cards


def test_a_search_typed_before_the_cards_arrive_finds_them(lecturer):
    gallery = lecturer.go_to("gallery")
    gallery.search.setText("lecture-1")
    lecturer.until(lambda: gallery.grid.cards)
    assert not gallery.nothing.isVisible()


def test_a_clickers_f5_presents_the_chosen_lesson(lecturer):
    show_gallery(lecturer)
    lecturer.find("card_lesson:lecture-2").setFocus()
    lecturer.press(Qt.Key.Key_F5)
    lecturer.until(lambda: lecturer.screen_name != "gallery")
    assert lecturer.context.appearance.presenting
    assert lecturer.lesson_controller.lesson.title.startswith("Example 2")


def test_the_users_own_files_are_shown_and_no_broken_one_gets_in_the_way(lecturer, folder, tmp_path):
    simulation = Simulation.of("gridworld")
    simulation.do(Advance(steps=7))
    save_run(simulation, tmp_path / "monday.qboard")
    for name in ("monday.qboard", "gone.toml"):
        note_recent(tmp_path / name)
    (folder / "room.toml").write_text(ROOM, encoding="utf-8")
    (folder / "notes.txt").write_text("not for qboard", encoding="utf-8")
    broken = {
        "a.toml": b"map = = 3",
        "b.toml": b"title = 3\nplace = []\nworld = 4\nstep = 5",
        "c.qboard": b"\x00\xff",
        "d.toml": b'world = "nowhere.toml"',
    }
    for name, content in broken.items():
        (folder / name).write_bytes(content)
    gallery = show_gallery(lecturer)
    own = {card.entry.path.name: card for card in gallery.grid.cards if not isinstance(card.entry.source, str)}
    assert list(own) == ["monday.qboard", *broken, "room.toml"]
    for name, card in own.items():
        gallery.scroller.ensureWidgetVisible(card)
        lecturer.until(lambda card=card: card.picture and card.picture.final)
        assert bool(card.problem) == (name in broken) == (card.picture.image is None)
    lecturer.click(own["a.toml"])
    assert lecturer.screen_name == "gallery" and "a.toml" in lecturer.message and not own["a.toml"].opening
    lecturer.click(own["monday.qboard"])
    assert (lecturer.screen_name, lecturer.count("step_count")) == ("gridworld", 7)


def test_it_follows_the_language(lecturer):
    show_gallery(lecturer)
    lecturer.do("language_it")
    lecturer.until(lambda: "Labirinto" in [card.entry.title for card in lecturer.screen.grid.cards])
