"""The rules for a page, held for every page of every built-in lesson by recording what its painter writes."""

import functools
import re
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPaintDevice, QPaintEngine, QPainter

from app.board import draw
from app.board.pages.painter import PAGE_SIZE, PAINTERS, paint_page, seconds_of
from app.board.scene import Scene
from engine import i18n
from engine.formula.symbols import entry_sign
from engine.lessons.captions import Kind
from engine.lessons.player import read_lesson
from engine.lessons.runs import updated_entry
from engine.lessons.subjects.registry import SUBJECTS
from engine.resources import built_in_lessons
from tests.engine.lesson_pages import one_page

PAGE = QRectF(0, 0, PAGE_SIZE.width(), PAGE_SIZE.height())
LEAST_PIXELS = 18
LEAST_INDEX_PIXELS = 13  # of a letter under a Σ or a max
NUMBER = re.compile(r"(?<![\w.,])−?\d+(?:[.,]\d+)*")
ENTRY = re.compile(r"[QV]\((?!s[,′)])[^()]+\)")
RELEASED = sorted((Path(__file__).parents[1] / "data" / "released_lessons").glob("*.toml"))


class Written(NamedTuple):
    text: str
    pixels: float
    box: QRectF  # of its ink
    clip: QRectF


class RecordingEngine(QPaintEngine):
    """Keeps each text that is drawn, and draws nothing."""

    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.written = []

    def drawTextItem(self, point, item):
        painter = self.painter()
        text = item.text()
        if text.strip():
            box = painter.transform().mapRect(QFontMetricsF(item.font()).tightBoundingRect(text).translated(point))
            clip = PAGE
            if painter.hasClipping():
                clip = painter.transform().mapRect(painter.clipBoundingRect()) & PAGE
            pixels = round(item.font().pixelSize() * abs(painter.transform().determinant()) ** 0.5, 1)
            self.written.append(Written(text, pixels, box, clip))

    def type(self):
        return QPaintEngine.Type.User

    def _ignore(self, *_):
        return True

    begin = end = updateState = drawPath = drawPolygon = drawPixmap = drawImage = drawTiledPixmap = _ignore
    drawRects = drawLines = drawEllipse = drawPoints = _ignore


class Recorder(QPaintDevice):
    def __init__(self):
        super().__init__()
        self.engine = RecordingEngine()

    def paintEngine(self):
        return self.engine

    def metric(self, metric):
        metrics = QPaintDevice.PaintDeviceMetric
        if metric == metrics.PdmDevicePixelRatio:
            return 1
        if metric == metrics.PdmDevicePixelRatioScaled:
            return int(self.devicePixelRatioFScale())
        return {metrics.PdmWidth: 1024, metrics.PdmHeight: 768}.get(metric, 96)


def written_on(page, progress=1.0):
    recorder = Recorder()
    with QPainter(recorder) as painter:
        paint_page(painter, PAGE, page, progress)
    return recorder.engine.written


@functools.cache
def own_slides(name):
    """Those that a lesson includes are tested in the lesson that they come from."""
    lesson = read_lesson(name)
    numbers = [number for number, origin in enumerate(lesson.origins) if not origin.place]
    return [slide for number in numbers for slide in lesson.page(number).slides()]


def squeezed(text):
    return re.sub(r"\s", "", text)


def faults_of(page):
    written = written_on(page)
    caption = squeezed(page.caption)
    top = min(item.box.top() for item in written)
    size = next(item.pixels for item in written if item.box.top() == top)
    in_caption = [item for item in written if item.pixels == size and squeezed(item.text) in caption]
    if page.show != "title":
        in_caption = [item for item in in_caption if item.box.bottom() < 140]
        if size < 26:
            yield "the caption is too long for a headline"
    footer = f"{page.number + 1} / {page.count}"
    shown = [item.text for item in written if item not in in_caption and item.text not in (footer, page.title)]
    numbers = {number.lstrip("−") for text in shown for number in NUMBER.findall(text)}
    if page.show != "title":
        for number in NUMBER.findall(page.caption):
            if number.lstrip("−") not in numbers:
                yield f"{number} is in the caption and not on the page"
    yield from faults_of_formula(page)
    for item in written:
        is_index = re.fullmatch(r"[a-z′]{1,2}", item.text.strip()) and item.pixels >= LEAST_INDEX_PIXELS
        if item.pixels < LEAST_PIXELS and not is_index:
            yield f"'{item.text}' is {item.pixels} px"
        if not item.clip.adjusted(-1, -1, 1, 1).contains(item.box) or item.text.rstrip().endswith("…"):
            yield f"'{item.text}' is clipped"
    for first, second in combinations(written, 2):
        shared = first.box & second.box
        if min(shared.width(), shared.height()) > 3:
            yield f"'{first.text}' overlaps '{second.text}'"


def faults_of_formula(page):
    """A caption that names entries, over a formula with numbers, names the formula's."""
    named = {squeezed(entry) for entry in ENTRY.findall(page.caption)}
    named |= {squeezed(fact.label()) for fact in page.facts.values() if fact.kind is Kind.ENTRY}
    if page.show == "equation":
        equation = page.subject.equation
        about = entry_sign(page.moment.snapshot.world, equation.state, equation.action or 0, equation.action is None)
    elif PAINTERS[page.show].has_sum(page) and (entry := updated_entry(page.moment.snapshot)):
        snapshot = page.moment.snapshot
        about = entry_sign(snapshot.world, *entry, snapshot.settings.rule.learns_v)
        if page.step.stage != "update" and snapshot.last_step:  # it may speak of where the step led instead
            reached = snapshot.world.state_label(snapshot.last_step.next_state)
            named = {name for name in named if not name.startswith(f"Q({reached},")}
    else:
        return
    if named and squeezed(about) not in named:
        yield f"the formula is about {about}, and the caption about {sorted(named)}"


@pytest.fixture(params=["en", "it"])
def language(request):
    i18n.set_language(request.param)
    yield request.param
    i18n.set_language("en")


@pytest.mark.parametrize("name", built_in_lessons())
def test_every_page_keeps_the_rules(qapp, name, language):
    faults = [f"page {page.number + 1}: {fault}" for page in own_slides(name) for fault in faults_of(page)]
    assert not faults, "\n".join(faults)


def test_the_rules_find_a_page_that_breaks_them(qapp, tmp_path):
    step = 'episodes = 4\ncaption = "Q(s1,→) is 77."'
    (tmp_path / "bad.toml").write_text(f'title = "T"\nworld = "lecture-2"\n[[step]]\n{step}', encoding="utf-8")
    faults = " ".join(faults_of(read_lesson(tmp_path / "bad.toml").page(0)))
    assert "77 is in the caption and not on the page" in faults
    assert "the formula is about Q(s4,←)" in faults


def test_every_subject_has_a_painter_and_is_used():
    used = {page.show for name in built_in_lessons() for page in own_slides(name)}
    assert set(PAINTERS) == set(SUBJECTS) == used


@pytest.mark.parametrize("name", built_in_lessons())
def test_a_page_keeps_its_caption_while_it_moves(qapp, name):
    for page in filter(seconds_of, own_slides(name)):
        for progress in (0, 0.45, 0.9):
            assert squeezed(page.caption) in squeezed("".join(item.text for item in written_on(page, progress)))


def test_the_seeds_bear_out_what_the_dqn_lesson_says_of_each_part():
    alone, replay, target_net = (page.subject.runs for page in own_slides("dqn") if page.show == "seeds")

    def falls_back(tests):
        return max(tests) >= 475 and min(tests[[value >= 475 for value in tests].index(True) :]) < 475

    assert alone[0].final >= 475
    assert sum(map(falls_back, alone[0].returns)) > 5
    assert sum(map(falls_back, replay[1].returns)) > 5 and replay[1].final < 475
    assert sum(tests[-1] >= 475 for tests in target_net[1].returns) < 5


def test_a_question_keeps_its_answer_until_it_is_revealed(qapp):
    asked, answered = (
        " ".join(item.text for item in written_on(slide)) for slide in read_lesson("lecture-2").page(6).slides()
    )
    assert "never been tried" in answered
    assert "tried" not in asked
    assert "75.42" not in [item.text for item in written_on(read_lesson("lecture-1").page(5))]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_lesson_is_painted_with_all_of_each_caption(qapp, path):
    for page in read_lesson(path).pages:
        assert squeezed(page.caption) in squeezed("".join(item.text for item in written_on(page)))


def test_a_return_is_written_out_under_its_update(qapp):
    page = read_lesson("blackjack").page(3)
    assert squeezed("".join(item.text for item in written_on(page))).count("1/0.5") == 4
    assert Scene(read_lesson("n-step").page(2).moment.snapshot).return_path == [1, 2, 3, 4]


def page_of(tmp_path, text):
    (tmp_path / "own.toml").write_text(f'title = "T"\n{text}\ncaption = "Look."', encoding="utf-8")
    return read_lesson(tmp_path / "own.toml").page(0)


@pytest.mark.parametrize(
    ("learning", "select", "title", "has_exact_value"),
    [
        ('algorithm = "reinforce"', ["A3", "east"], "π(→|A3)", False),
        ('algorithm = "value-iteration"\non_v = true', ["A3"], "V(A3)", True),
    ],
)
def test_a_history_is_named_for_what_it_plots(qapp, tmp_path, learning, select, title, has_exact_value):
    step = f'show = "curve"\nepisodes = 2\nselect = {select}'
    page = page_of(tmp_path, f'world = "four-by-three"\n[settings]\n{learning}\n[[step]]\n{step}')
    texts = [item.text for item in written_on(page)]
    assert title in "".join(texts)
    assert any("exact value" in text for text in texts) == has_exact_value


def test_a_table_marks_only_what_the_first_episode_changed(qapp, tmp_path, monkeypatch):
    table = 'table = [["A3", "north"], ["D1", "exit"], ["D2", "exit"]]'
    step = 'show = "table"\nepisodes = 1'
    page = page_of(tmp_path, f'world = "four-by-three"\n{table}\n[settings]\ninitial_q = 7\n[[step]]\n{step}')
    in_bold = {}
    monkeypatch.setattr(draw, "text", lambda *given, bold=False, **_: in_bold.update({given[3]: bold}) or 0)
    written_on(page)
    values = page.moment.rows[0].values
    assert 7 in values  # an episode ends at only one of the exits
    assert [in_bold[i18n.number(value, 4)] for value in values] == [value != 7 for value in values]


def text_on(page):
    return squeezed("".join(item.text for item in written_on(page)))


def test_a_networks_backup_diagram_is_all_of_the_remembered_step():
    page = one_page("gridworld", {"algorithm": "dqn"}, steps=1500, show="backup")
    step = page.moment.snapshot.last_step
    assert step.update.next_state != step.next_state
    assert f"s′={page.moment.snapshot.world.state_name(step.update.next_state)}" in text_on(page)


def test_the_pages_of_a_reward_process_have_no_action():
    assert "π" not in text_on(one_page("student", {"algorithm": "value-iteration"}, show="equation", select=["pub"]))
    assert "action" not in text_on(one_page("student", steps=1, show="loop"))


def test_the_agent_of_a_moving_world_sees_a_point():
    assert re.search(r"seess=\(−0\.\d+,0\)", text_on(one_page("mountain-car", steps=1, show="loop")))


def test_the_agent_of_the_cart_sees_all_four_numbers():
    page = one_page("cart-pole", {"algorithm": "q-learning"}, steps=3, show="loop")
    assert re.search(r"seess=\((−?[\d.]+,){3}−?[\d.]+\)", text_on(page))
