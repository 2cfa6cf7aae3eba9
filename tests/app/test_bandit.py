"""The bandit in the window: its board, its match, Compare and the editor; and UCB's bonus on other boards."""

import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QPainter

from app.bandit import screen as match_screen
from app.bandit.match import new_match
from app.bandit.painting import MatchPicture, headings
from app.board.charts.chart import smoothed, y_range_of
from app.board.painter import paint_board
from app.board.scene import Scene
from app.board.textbook.arms import columns
from app.board.textbook.bandit import arms_of, true_scene
from engine.commands import Advance, Configure
from engine.core.work import finish
from engine.editing.arms import arms_text, with_arms
from engine.editing.document import Document
from engine.errors import InputError
from engine.explain.updates import explain, explain_last_step
from engine.explain.upper_bound import upper_bound_sentence
from engine.formula.terms import plain
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world
from tests.app.test_lesson_pages import Recorder

NAMED = "[arms]\nred = 1\nblue = { mean = 2, sd = 3 }\ncoin = { probability = 0.25 }\n"


def after(steps, world="bandit", **settings):
    return Simulation.of(world, **settings).apply(Advance(steps=steps))


def written(scene, width=680, height=400):
    recorder = Recorder()
    with QPainter(recorder) as painter:
        paint_board(painter, QRectF(0, 0, width, height), scene)
    return recorder.engine.written


def rows_of(scene):
    return {row.symbol: row.numbers for row in arms_of(scene).rows}


def test_the_means_show_only_in_the_truth_view(qapp):
    snapshot = after(3)
    assert list(rows_of(Scene(snapshot))) == ["Q", "N"]
    assert not arms_of(Scene(snapshot)).revealed
    truth = true_scene(snapshot.world).truth
    assert rows_of(Scene(snapshot, "truth", truth=truth))["q*"].tolist() == snapshot.world.means.tolist()


def test_the_bonuses_are_those_of_the_next_pull(qapp):
    snapshot = after(4, behaviour="ucb", c=2)
    expected = np.where(snapshot.visits[0], 2 * math.sqrt(math.log(5)), np.inf)
    assert rows_of(Scene(snapshot))["+"] == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ["reinforce", "actor-critic"])
def test_a_gradient_bandit_shows_probabilities(qapp, algorithm):
    snapshot = after(30, algorithm=algorithm, alpha=0.1)
    weights = np.exp(snapshot.preferences[0])
    assert arms_of(Scene(snapshot)).heights == pytest.approx(weights / weights.sum())


def test_ten_arms_can_be_read_from_the_back(qapp):
    assert min(item.pixels for item in written(Scene(after(40, behaviour="ucb")))) >= 18


@pytest.mark.parametrize("text", ["arms = 2", "arms = 25", "arms = 64", NAMED, "sd = 0\narms = [1e9, -1e-9]"])
@pytest.mark.parametrize("view", ["q", "visits", "truth", "error"])
def test_no_text_overlaps_or_is_cut(qapp, text, view):
    world = parse_world(text)
    texts = written(Scene(after(50, world, behaviour="ucb"), view, truth=true_scene(world).truth))
    for index, item in enumerate(texts):
        assert item.clip.contains(item.box), item.text
        assert not any(item.box.intersects(other.box) for other in texts[:index]), item.text


def test_the_update_has_no_state_and_no_discount():
    snapshot = after(1)
    explanation = explain(snapshot.last_step, snapshot.world)
    assert plain(explanation.rule) == "Q(a) ← Q(a) + α · [ r − Q(a) ]"
    said = " ".join([*explanation.lines(), *explanation.sentences(), plain(explanation.question)])
    assert not any(word in said for word in ("γ", "s′", "bandit"))


@pytest.mark.parametrize("world", ["bandit", "gridworld"])
def test_the_reason_has_the_numbers_that_ucb_chose_by(world):
    simulation = Simulation.of(world, algorithm="q-learning", behaviour="ucb", c=2)
    before = simulation.apply(Advance(steps=300))
    snapshot = simulation.apply(Advance(steps=1))
    visits = before.visits[before.state]
    bound = before.q[before.state, before.action] + 2 * math.sqrt(math.log(visits.sum() + 1) / visits[before.action])
    sentence = explain_last_step(snapshot).choice.replace("−", "-")
    assert f"2 · √(ln({visits.sum() + 1}) / {visits[before.action]}) ≈ {bound:.3g}." in sentence
    assert upper_bound_sentence(simulation.apply(Configure({"c": 2.001}))) == ""


def test_a_grid_has_a_bar_for_each_bonus_of_a_visited_state(qapp):
    snapshot = after(1, "gridworld", behaviour="ucb")
    shares = Scene(snapshot).bonus_shares(snapshot.last_step.state)
    assert sorted(shares.values()) == [1, math.inf, math.inf, math.inf]
    assert Scene(after(1, "gridworld")).bonus_shares(snapshot.last_step.state) == {}


def test_a_match_pays_both_sides_from_the_same_arms():
    world = parse_world("sd = 0\narms = [1, 3]")
    match = finish(new_match(world, settings_for(world, {"behaviour": "ucb"}), seed=1))
    for _ in range(match.length + 5):
        match.pull(1)
    ours, theirs = map(match.tally, match.sides)
    assert ours.total == 60
    assert theirs.total == theirs.counts @ [1, 3] < 60
    assert theirs.counts.sum() == 20
    assert headings(match)[0] == "You win"


def test_a_match_by_pointer_keys_and_clicker_leaves_the_run_alone(lecturer, monkeypatch):
    assert not lecturer.action("bandit_match").isVisible()
    lecturer.open("bandit")
    lecturer.jump(20)
    before = lecturer.snapshot
    lecturer.do("bandit_match")
    canvas = lecturer.find("match_board")
    match = canvas.match
    area = MatchPicture(match, QRectF(canvas.rect())).arms_area
    lecturer.click(canvas, QPoint(round(columns(area, 10).x(4)), round(area.center().y())))
    for key in ("0", Qt.Key.Key_Left, Qt.Key.Key_Space, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
        lecturer.press(key)
    assert [pull.arm for pull in match.pulls] == [4, 9, 8, 9]
    monkeypatch.setattr(match_screen, "RESULT_SECONDS", 1000)
    for _ in range(30):
        lecturer.press(Qt.Key.Key_PageDown)
    assert canvas.match is match
    assert match.over
    monkeypatch.setattr(match_screen, "RESULT_SECONDS", 0)
    lecturer.press(Qt.Key.Key_PageDown)
    assert canvas.match.pulls == []
    lecturer.click(lecturer.top_bar.to_board)
    assert lecturer.snapshot.steps == 20
    assert np.array_equal(lecturer.snapshot.q, before.q)
    assert lecturer.snapshot.world is before.world


def test_compare_races_epsilon_greedy_and_ucb_on_a_bandit(lecturer):
    lecturer.open("bandit")
    screen = lecturer.go_to("compare")
    controller = screen.playback
    controller.change_plan(seeds=20)
    controller.configure({"seed": 3})
    lecturer.wait_for_comparison()
    assert [setup.behaviour for setup in controller.plan.setups] == ["epsilon-greedy", "ucb"]
    assert y_range_of(lecturer.comparison_chart) == (0, 1)
    means = load_world("bandit").for_seed(3).means.tolist()
    assert [board.canvas.scene.world.means.tolist() for board in screen.boards] == [means, means]
    screen.curves.measure.picked.emit("regret")
    lecturer.wait_for_comparison()
    assert smoothed(lecturer.comparison_chart)[1] == 0
    controller.set_world(load_world("cliff"))
    assert [setup.algorithm for setup in controller.plan.setups] == ["sarsa", "q-learning"]


@pytest.mark.parametrize(
    "text", [load_world("bandit").text, "arms = [1, 2]\n", f"sd = 2\n{NAMED}\n[learning]\nc = 1\n"]
)
@pytest.mark.parametrize("typed", ["3", "1 2.5 -1", "{ a = 1, b = { probability = 0.5 }, c = 0 }"])
def test_the_editor_changes_the_arms_and_nothing_else(text, typed):
    document = Document.of(text)
    changed = with_arms(document, typed)
    assert changed.world().n_actions == 3
    assert changed.file.model_dump(exclude={"arms"}) == document.file.model_dump(exclude={"arms"})
    assert with_arms(changed, arms_text(document)).file == document.file


@pytest.mark.parametrize("typed", ["many", "", "1", "{ a = ", "2.5"])
def test_the_editor_refuses_what_is_not_arms(typed):
    with pytest.raises(InputError):
        with_arms(Document.of("arms = 10\n"), typed).world()
