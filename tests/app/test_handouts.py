"""A lesson as slides and as a web page, and a stretch of a run as one: the files, the command and the window."""

import base64
import gzip
import io
import json
import re
import threading
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont
from PySide6.QtWidgets import QApplication

from app.export import handouts, slides
from app.export.web import document
from app.export.web.content import update_slide
from app.export.web.pictures import Pictures
from engine.commands import Advance
from engine.core.work import finish
from engine.formula.symbols import action_sign
from engine.lessons.player import lesson_of, read_lesson
from engine.lessons.stretch import Stretch
from engine.simulation import Simulation
from tests.app import command_line

ODD = "</script><b>&amp;\"'<!--"
WORLD = f"""
start = ['''{ODD}''']
transitions = [
  {{ from = '''{ODD}''', action = "go", to = "b", reward = -3 }},
  {{ from = "b", action = "go", to = "c", reward = 5 }},
]
[states]
{json.dumps(ODD)} = {{}}
b = {{}}
c = {{ terminal = true }}
"""
# The first update gives 0.5 · (−3) = −1.5, and the third −1.5 + 0.5 · (−3 + 0.9 · 2.5 + 1.5) = −1.125.
LESSON = f"""
title = '''{ODD}'''
world = "world.toml"
settings = {{ alpha = 0.5, gamma = 0.9 }}

[[step]]
show = "title"
caption = '''{ODD}'''
text = ['''{ODD} $title''']

[[step]]
episodes = 1
caption = {{ en = "It becomes {{new}}.", it = "Diventa {{new}}." }}

[[step]]
steps = 1
ask = true
caption = "What now?"

[[step]]
caption = 'Which is $\\gamma^2$?'
choices = [{{ text = '''{ODD}''', why = "Not so." }}, {{ text = "This one", right = true }}]
"""


def write_lesson(folder):
    (folder / "world.toml").write_text(WORLD, encoding="utf-8")
    (folder / "lesson.toml").write_text(LESSON, encoding="utf-8")
    return folder / "lesson.toml"


def run(*words, status=0):
    return command_line.run(words, status).output


def slides_in(path):
    data = re.search(r'type="application/json">(.*?)</script>', Path(path).read_text(encoding="utf-8"), re.DOTALL)
    return json.loads(data[1])["slides"]


def texts_in(view, shape="wide"):
    drawing = ET.fromstring(gzip.decompress(base64.b64decode(view["picture"][shape])))
    return [node.text.strip() for node in drawing.iterfind(".//{*}text")]


@pytest.fixture
def folder(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    write_lesson(tmp_path)
    return tmp_path


@pytest.fixture
def no_fonts(monkeypatch):
    """Cutting the fonts down takes most of a short export's time."""

    def font_faces(characters):
        yield
        return ""

    monkeypatch.setattr(document, "font_faces", font_faces)


def test_slides_have_a_page_for_each_press_with_fonts_and_no_images(folder):
    said = json.loads(run("export", "lesson.toml", "slides.PDF", "--json"))
    assert said == {"file": "slides.PDF", "content": "slides", "pages": 4}
    content = (folder / "slides.PDF").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", content)) == 5
    assert b"/FontFile" in content and b"/ToUnicode" in content
    assert b"/Subtype /Image" not in content


def test_a_web_page_has_the_engines_numbers_in_its_language(folder, no_fonts):
    run("export", "lesson:lesson.toml", "page.html", "--language", "it")
    title, update, asked, question = slides_in("page.html")
    assert (title["caption"], title["view"]["lines"]) == (ODD, [f"{ODD} $title"])
    assert update["caption"] == "Diventa 2,5."
    assert [step["exercise"]["value"] for step in update["updates"]] == [-1.5, 2.5]
    assert asked["exercise"]["value"] == pytest.approx(-1.125)
    for shape in ("wide", "tall"):
        assert any("1,125" in text for text in texts_in(asked["view"], shape))
        assert not any("1,125" in text for text in texts_in(asked["unanswered"], shape))
    assert asked["exercise"]["given"] == ["Q(b,go) = 2,5"]
    assert [choice["right"] for choice in question["choices"]] == [False, True]
    page = (folder / "page.html").read_text(encoding="utf-8")
    assert '<html lang="it">' in page
    assert page.count("</script>") == 2 and "<b>" not in page and "<!--" not in page


def test_the_whole_lecture_is_under_5_mb_with_every_sign_in_its_fonts(folder):
    run("export", "lesson:lecture", "lecture.html", "--language", "it")
    page = (folder / "lecture.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 5_000_000
    assert not re.search(r"https?://", page)
    fonts = [TTFont(io.BytesIO(base64.b64decode(data))) for data in re.findall(r"font/woff;base64,([^)]+)", page)]
    known = {chr(code) for font in fonts for code in font.getBestCmap() or ()}
    shown = set()
    for slide in slides_in("lecture.html"):
        shown.update(slide["caption"])
        if "picture" in slide["view"]:
            shown.update(*texts_in(slide["view"]))
    assert {"α", "→", "è"} <= shown <= known


@pytest.mark.parametrize("keys", ['show = "update"\nask = true', 'show = "backup"\nask = true'])
def test_a_result_hidden_in_the_editor_can_be_typed(folder, no_fonts, keys):
    (folder / "lesson.toml").write_text(LESSON.replace("ask = true", keys), encoding="utf-8")
    run("export", "lesson.toml", "page.html")
    assert slides_in("page.html")[2]["exercise"]["value"] == pytest.approx(-1.125)


def test_the_loop_is_as_narrow_as_a_phone(qapp):
    lesson = read_lesson("cycle")
    page = [page for page in map(lesson.page, range(len(lesson))) if page.show == "loop"][-1]
    drawing = ET.fromstring(gzip.decompress(base64.b64decode(Pictures().of(page)["tall"])))
    width = float(drawing.get("viewBox").split()[2])
    sizes = {text.text: float(text.get("font-size")) for text in drawing.findall(".//{*}text")}
    assert min(sizes[label] for label in ("action", "reward", "next state")) * 360 / width >= 12


def test_on_a_phone_an_update_has_room_for_every_weight(qapp):
    page = read_lesson("deadly-triad").page(2)
    drawing = ET.fromstring(gzip.decompress(base64.b64decode(Pictures().of(page)["tall"])))
    assert "1.62" in [text.text for text in drawing.findall(".//{*}text")]  # the last weight, which all states share


def test_a_stretch_of_a_run(folder, no_fonts):
    run("train", "world.toml", "--episodes", 40, "--alpha", 0.5, "--gamma", 0.9, "--save", "run.qboard")
    run("export", "run.qboard", "first.html", "--steps", "2-3")
    first = slides_in("first.html")
    assert [slide["heading"] for slide in first] == ["Episode 1 · Step 2", "Episode 2 · Step 3"]
    assert [slide["exercise"]["value"] for slide in first] == pytest.approx([2.5, -1.125])
    run("export", "run.qboard", "last.html", "--last", 2)
    assert [slide["heading"] for slide in slides_in("last.html")] == ["Episode 40 · Step 79", "Episode 40 · Step 80"]
    assert "steps 1 to 80" in run("export", "run.qboard", "no.html", "--steps", "70-81", status=2)


@pytest.mark.parametrize("algorithm", ["sarsa", "td0", "monte-carlo"])
def test_an_update_is_asked_with_all_that_it_needs_or_not_at_all(qapp, algorithm):
    simulation = Simulation.of("lecture-1", algorithm=algorithm)
    step = simulation.apply(Advance(steps=1)).last_step
    slide = update_slide(finish(Stretch.latest(simulation).play(1)), Pictures())
    given = slide.get("exercise", {}).get("given")
    if algorithm == "sarsa":
        next_action = action_sign(simulation.world, step.next_state, step.next_action)
        assert {"Q(s2,→) = 100", "Q(s2,↓) = 80", "Q(s2,←) = 63", f"a′ = {next_action}"} <= set(given)
    elif algorithm == "td0":
        assert given == [f"V(s2) = {step.next_value:g}"]
    else:
        assert "exercise" not in slide


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lesson:lectur no.html", "lecture"),
        ("lesson:lecture no.svg", ".pdf, .html"),
        ("lesson:lecture no.pdf --view v", "--view is for a world or a run"),
        ("cliff no.html", "has taken no steps"),
        ("cliff no.html --steps 9-3", "ends before it begins"),
        ("cliff no.html --steps 9", "such as 1-30"),
        ("cliff no.pdf --steps 1-3", "--steps is for a web page"),
        ("cliff no.html --view truth", "A web page cannot have --view truth"),
    ],
)
def test_refusals_write_nothing(folder, line, message):
    assert message in run("export", *line.split(), status=2)
    assert not list(folder.glob("no.*"))


def test_a_stretch_has_a_limit(folder):
    run("train", "world.toml", "--episodes", 101, "--save", "run.qboard")
    assert "may have 200 steps" in run("export", "run.qboard", "no.html", "--last", 201, status=2)


@pytest.mark.parametrize("name", ["lesson.toml", "world.toml"])
def test_no_input_is_written_over(folder, name):
    before = (folder / name).read_bytes()
    (folder / "same.html").hardlink_to(folder / name)
    assert "also an input" in run("export", "lesson.toml", "same.html", status=2)
    assert (folder / "same.html").read_bytes() == before


def hand_out(lecturer, action, path):
    lecturer.action(action).trigger()
    lecturer.pick(path)
    lecturer.until(lambda: lecturer.message == f"Wrote {path}.")


def test_the_window_hands_out_a_lesson_and_a_run(lecturer, folder, no_fonts):
    assert not lecturer.is_enabled("export_slides")
    lecturer.open("lecture-1")
    lecturer.step(2)
    hand_out(lecturer, "export_steps", folder / "run.html")
    assert slides_in("run.html")[0]["exercise"]["value"] == pytest.approx(73.8)
    assert lecturer.count("step_count") == 2
    lecturer.open(folder / "lesson.toml")
    lecturer.screen.hand_out.click()
    menu = QApplication.activePopupWidget()
    assert menu.actions() == [lecturer.action("export_web_page"), lecturer.action("export_slides")]
    menu.close()
    hand_out(lecturer, "export_slides", folder / "slides.pdf")
    hand_out(lecturer, "export_web_page", folder / "page.html")
    assert (folder / "slides.pdf").read_bytes().startswith(b"%PDF")
    assert len(slides_in("page.html")) == 4
    assert lecturer.page.number == 0
    lecturer.go_to("compare")
    assert not lecturer.is_enabled("export_web_page")


def test_a_draft_is_handed_out_with_its_unsaved_world(folder, no_fonts):
    saved = read_lesson("lesson.toml")
    draft = lesson_of("draft", saved.path, saved.file, {"world.toml": WORLD.replace("reward = 5", "reward = 8")})
    finish(handouts.write_lesson(draft, folder / "draft.html"))
    assert slides_in("draft.html")[1]["caption"] == "It becomes 4."


def test_the_window_shows_progress_and_stops(lecturer, folder, monkeypatch):
    def paint_slowly(painter, rect, page):
        threads.add(threading.current_thread())
        if page.number == 2:
            let_through.wait(20)

    threads = set()
    let_through = threading.Event()
    monkeypatch.setattr(slides, "paint_page", paint_slowly)
    lecturer.open(folder / "lesson.toml")
    lecturer.action("export_slides").trigger()
    lecturer.pick(folder / "slides.pdf")
    lecturer.until(lambda: "slides.pdf: 50%" in lecturer.message)
    lecturer.accept_offer()
    let_through.set()
    lecturer.window.close()
    assert threading.main_thread() not in threads
    assert not (folder / "slides.pdf").exists()
