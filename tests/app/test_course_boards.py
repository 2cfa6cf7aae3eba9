"""The pictures of the textbook's worlds, and those worlds in the window."""

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from app.board import draw
from app.board.painter import figure_of, paint_board
from app.board.scene import BoardItem, Scene, TrueValues
from engine import i18n
from engine.commands import Advance
from engine.core.work import finish
from engine.explain.views import VIEWS
from engine.planning.accuracy import measure_accuracy
from engine.planning.truth import find_truth, truth_query
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world

AREA = QRectF(0, 0, 640, 380)  # less than a lesson's page gives a board at 1024 × 768
CHARTS = ["blackjack", "gambler", "random-walk-19", "corridor"]


def scene_of(snapshot, view="q", **options):
    if snapshot.world.name == "corridor":
        return Scene(snapshot, view, **options)
    truth = finish(find_truth(truth_query(snapshot.world, snapshot.settings, snapshot.table)))
    return Scene(snapshot, view, truth=TrueValues.of(snapshot, truth, measure_accuracy(snapshot, truth)), **options)


def painted(scene, area=AREA):
    """The picture, and each text with its size and rectangle."""
    texts = []
    write = draw.text

    def noting(painter, x, y, text, pixels, shade, bold=False, italic=False, align=0.5):
        width = write(painter, x, y, text, pixels, shade, bold, italic, align)
        texts.append((text, pixels, QRectF(x - width * align, y - pixels * 0.36, width, pixels * 0.72)))
        return width

    image = QImage(area.size().toSize(), QImage.Format.Format_RGB32)
    with pytest.MonkeyPatch.context() as patch, QPainter(image) as painter:
        patch.setattr(draw, "text", noting)
        paint_board(painter, area, scene)
    return image, texts


def words(scene):
    return [text for text, _, _ in painted(scene)[1]]


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize("name", CHARTS)
def test_every_view_can_be_read_from_the_back_row(name, language):
    i18n.set_language(language)
    snapshot = Simulation.of(name).apply(Advance(episodes=200))
    for view in VIEWS:
        texts = painted(scene_of(snapshot, view))[1]
        assert [text for text, size, box in texts if size < 18 or text == "…" or not AREA.contains(box)] == []
        assert [
            (a, b) for i, (a, _, one) in enumerate(texts) for b, _, other in texts[:i] if one.intersects(other)
        ] == []


@pytest.mark.parametrize("name", CHARTS[:3])
def test_each_view_and_a_selection_is_another_picture(name):
    snapshot = Simulation.of(name, algorithm="q-learning").apply(Advance(episodes=200))
    scenes = [scene_of(snapshot, view) for view in VIEWS] + [scene_of(snapshot, selected=BoardItem(5, 1))]
    images = [painted(scene)[0] for scene in scenes]  # their bits do not keep them alive
    assert len({bytes(image.constBits()) for image in images}) == len(scenes)


@pytest.mark.parametrize("name", CHARTS)
def test_every_state_is_found_where_it_is_drawn(name):
    world = load_world(name)
    figure = figure_of(world)
    states = range(world.size)
    assert [figure.item_at(AREA, figure.centre(AREA, state)) for state in states] == list(map(BoardItem, states))


@pytest.mark.parametrize(
    "text",
    [
        "walk.states = 2",
        "walk = { states = 1000, west_reward = 0, east_reward = 1e9 }",
        "gambler = { goal = 2, p = 0 }",
        "gambler = { goal = 128, p = 1 }",
        "gamma = 1\ncorridor = { cells = 8, reversed = [1, 8], step_reward = 1 }",
        "corridor = { cells = 1, reversed = [], step_reward = 0 }",
    ],
)
def test_the_ends_of_each_parameter_are_drawn_at_any_size(text):
    snapshot = Simulation.of(parse_world(text)).apply(Advance(50))
    for area in (QRectF(0, 0, 3, 2), AREA):
        assert all(painted(Scene(snapshot, view), area)[1] for view in ("q", "policy", "visits"))


def test_the_walk_names_all_its_states_and_gives_its_error():
    shown = words(scene_of(Simulation.of("random-walk-19").snapshot()))
    assert {*map(str, range(1, 20)), "RMS error of V: 0.548"} <= set(shown)


def test_the_gambler_shows_tied_stakes():
    snapshot = Simulation.of("gambler", algorithm="value-iteration", on_v=True).apply(Advance(stable=1))
    assert "Stake 1, 49" in words(Scene(snapshot, selected=BoardItem(51)))


def test_blackjack_tells_what_became_of_the_hand():
    simulation = Simulation.of("blackjack", epsilon=1)
    told = set()
    for _ in range(200):
        snapshot = simulation.apply(Advance(1))
        [line] = [text for text in words(Scene(snapshot)) if ": " in text]
        told.add((line.split(" makes ")[0].rstrip("A0123456789"), snapshot.last_step.reward))
    assert told == {("hit: ", 0), ("hit: bust", -1), ("stick: won", 1), ("stick: lost", -1), ("stick: a draw", 0)}


def test_the_corridor_gives_its_one_probability_and_the_best():
    shown = words(Scene(Simulation.of("corridor", algorithm="td0").snapshot()))
    assert {"π(right) = 0.05", "best: −11.66 at 0.586"} <= set(shown)


def test_a_reward_process_shows_rewards_on_its_states_and_no_action():
    shown = words(Scene(Simulation.of("student").apply(Advance(5))))
    assert (shown.count("r −2"), shown.count("0.4"), "go" in shown) == (3, 3, False)


@pytest.mark.parametrize(
    ("name", "key", "typed", "size"),
    [
        ("gambler", "gambler_goal", "10", 11),
        ("random-walk-19", "walk_states", "7", 7),
        ("corridor", "corridor_cells", "5", 1),
    ],
)
def test_the_editor_changes_a_worlds_parameters(lecturer, name, key, typed, size):
    lecturer.open(name)
    lecturer.go_to("edit")
    lecturer.type(f"edit_{key}", typed)
    lecturer.do("learn_here")
    lecturer.wait(lambda: f"{key.split('_')[1]} = {typed}\n" in lecturer.snapshot.world.text)
    assert lecturer.snapshot.world.size == size


def test_the_bellman_panel_says_why_the_corridor_has_no_equation(lecturer):
    lecturer.open("corridor")
    lecturer.configure(algorithm="td0")
    panel = lecturer.show_panel("bellman")
    lecturer.step()
    assert (panel.equation, lecturer.crashes) == (None, [])


def test_the_bellman_equation_of_a_reward_process_sums_over_next_states(lecturer):
    lecturer.open("student")
    panel = lecturer.show_panel("bellman")
    lecturer.wait(lambda: panel.equation is not None)
    assert [(term.probability, term.reward) for term in panel.equation.terms] == [(0.5, -2), (0.5, -2)]
