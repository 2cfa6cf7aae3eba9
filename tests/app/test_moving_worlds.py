"""Mountain Car and the cart and pole in the window: their pictures, driving, pushing and the lesson's claims."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest

from app.board.continuous import agent
from app.board.continuous.contours import contours, segments_at
from app.board.continuous.layout import lay_out
from app.board.painter import figure_of, paint_board
from app.board.scene import BoardItem, Scene
from app.control.playback import speed_for
from engine.commands import Advance, Choose, Push
from engine.core.records import Reason
from engine.explain.views import VIEWS
from engine.formula.pseudo_code import Stage
from engine.lessons.player import read_lesson
from engine.simulation import Simulation
from engine.worlds import load_world
from engine.worlds.mountain_car import GOAL

pytestmark = pytest.mark.usefixtures("qapp")
AREA = QRectF(0, 0, 900, 520)
LEFT, COAST, RIGHT = range(3)
Key = Qt.Key


@pytest.fixture
def car(lecturer):
    lecturer.open("mountain-car")
    return lecturer


@pytest.fixture
def cart(lecturer):
    lecturer.open("cart-pole")
    return lecturer


def edits_of(driver):
    return [logged.edit for logged in driver.snapshot.history.edits]


def layout_of(driver):
    return figure_of(driver.scene.world).layout(driver.board.area, driver.scene)


def test_contours_lie_where_the_numbers_have_their_level():
    rows, columns = np.indices((21, 21))
    cone = np.hypot(rows - 10, columns - 8)
    ends = segments_at(cone, 5.5)
    assert np.hypot(ends[..., 0] - 8, ends[..., 1] - 10) == pytest.approx(5.5, abs=0.03)
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum() == pytest.approx(2 * np.pi * 5.5, rel=0.01)
    assert list(contours(cone[3:18, 1:16])) == [2, 4, 6, 8]
    assert contours(np.zeros((5, 5))) == {}


@pytest.mark.parametrize("name", ["mountain-car", "cart-pole"])
def test_a_map_finds_the_point_that_it_draws(name):
    world = load_world(name)
    figure = figure_of(world)
    scene = Scene(Simulation.of(world).snapshot(), "q")
    maps = figure.layout(AREA, scene).maps
    assert [each.action for each in maps] == list(range(world.n_actions))
    for row in (0, 47, 1000, 2303):
        point = tuple(world.positions_on_show(None, None)[row])
        pixel = maps[1].place(point)
        assert maps[1].row_at(pixel) == row
        assert figure.item_in(scene, AREA, pixel) == (world.cell_of_point(point), 1)


@pytest.mark.parametrize("name", ["mountain-car", "cart-pole"])
@pytest.mark.parametrize("size", [(0, 0), (40, 900), (900, 30), (240, 140)])
def test_a_board_too_small_for_words_has_one_map(name, size):
    scene = Scene(Simulation.of(name).snapshot(), "q")
    area = QRectF(0, 0, *size)
    image = QImage(10, 10, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        paint_board(painter, area, scene)
    assert len(figure_of(scene.world).layout(area, scene).maps) == 1


def test_a_push_is_kept_in_a_lesson_page(tmp_path):
    path = tmp_path / "pushed.toml"
    path.write_text('title = "T"\nworld = "mountain-car"\n[[step]]\npush = "left"\ncaption = "C"', "utf-8")
    assert read_lesson(path).page(0).subject.board.moment.snapshot.point[1] == -0.01


def test_the_car_glides_along_its_step_and_waits_at_the_flag():
    snapshot = Simulation.of("mountain-car").apply(Advance(episodes=1))
    step = snapshot.last_step
    assert agent.point_on_show(Scene(snapshot, stage=Stage.CHOOSE)) == step.point
    assert agent.point_on_show(Scene(snapshot, glide=0.5)) == pytest.approx(np.add(step.point, step.next_point) / 2)
    assert agent.point_on_show(Scene(snapshot))[0] >= GOAL
    assert agent.next_start(Scene(snapshot)) == snapshot.point
    assert agent.path_name(Scene(snapshot)) == "the last 512 steps"


def test_the_tiles_on_show_follow_the_settings_and_hold_all_that_changed(car):
    car.configure(tilings=4, tiles=3)
    car.do("view_q")
    car.press(Key.Key_Right)
    on = layout_of(car).maps[RIGHT]
    boxes = [on.box(edges) for edges in agent.tiles_on_show(car.scene)]
    assert [box.width() for box in boxes] == pytest.approx([on.rect.width() / 3] * 4)
    pixels = on.pixels(car.scene.world.positions_on_show(None, None)).tolist()
    shared = [sum(box.contains(QPointF(*pixel)) for box in boxes) for pixel in pixels]
    assert car.snapshot.q[:, RIGHT] == pytest.approx(np.multiply(shared, -0.5 / 4))


def test_a_tap_takes_one_step_and_a_held_key_drives_on_and_then_coasts(car):
    driving = car.manual_control.driving
    car.press(Key.Key_Left)
    step = car.snapshot.last_step
    assert (step.number, step.action, step.reason, step.new) == (1, LEFT, Reason.MANUAL, -0.5)
    assert not driving.is_under_way
    QTest.keyPress(car.board, Key.Key_Right)
    car.until(lambda: car.snapshot.steps > 5)
    QTest.keyRelease(car.board, Key.Key_Right)
    car.until(lambda: car.snapshot.last_step.action == COAST)
    car.board.clearFocus()
    assert not driving.is_under_way
    assert [edit.action for edit in edits_of(car)[:5]] == [LEFT, *[RIGHT] * 4]


def test_a_drive_ends_with_the_episode(cart):
    QTest.keyPress(cart.board, Key.Key_Right)
    cart.until(lambda: cart.snapshot.episodes == 1 and not cart.manual_control.driving.is_under_way)
    cart.wait()
    assert cart.snapshot.last_step.terminal


def test_a_click_pushes_the_pole_away_and_play_goes_on_under_the_keys(cart):
    before = cart.snapshot.point[3]
    scenery = layout_of(cart).scenery
    cart.click(cart.board, (scenery.center() - QPointF(100, 0)).toPoint())
    assert cart.snapshot.point[3] == pytest.approx(before + 0.4)
    assert (cart.snapshot.steps, agent.push_on_show(cart.scene)) == (0, 1)
    cart.trigger("play")
    QTest.keyClick(cart.board, Key.Key_Left)
    cart.until(lambda: Push(-1) in edits_of(cart))
    assert cart.playback.playing


def test_each_world_has_its_own_jump_and_speed(lecturer):
    playback = lecturer.playback
    usual = (playback.jump_length, playback.jump_unit, playback.speed)
    lecturer.open("cart-pole")
    assert (playback.jump_length, playback.jump_unit, playback.speed) == (50_000, "steps", speed_for(50))
    lecturer.open("cliff")
    assert (playback.jump_length, playback.jump_unit, playback.speed) == usual


def test_every_view_can_be_shown_and_the_menu_offers_no_value_to_set(car):
    car.jump(2)
    for view in VIEWS:
        car.do(f"view_{view}")
        car.board.grab()
    car.wait(lambda: "no exact values" in car.text("truth_caption"))
    middle = layout_of(car).maps[0].rect.center() + QPointF(20, 20)
    assert "coast:  Q = −" in figure_of(car.scene.world).tip_at(car.scene, car.board.area, middle)
    car.right_click(middle.toPoint())
    texts = [action.text() for action in car.board_menu.actions() if action.text()]
    assert texts == ["Place the agent here", "Push to the left", "Push to the right"]


def test_a_stronger_engine_is_applied_to_the_run_which_keeps_its_weights(car):
    car.jump(2)
    learned = car.snapshot.q
    car.go_to("edit")
    car.type("edit_mountain_car_force", "0.002")
    car.wait_for_editor()
    car.window.editor.applier.apply(car.edited_document.world())
    car.wait()
    assert car.snapshot.world.file.mountain_car.force == 0.002
    assert np.array_equal(car.snapshot.q, learned)


def test_pushing_right_all_the_time_never_reaches_the_flag():
    simulation = Simulation.of("mountain-car")
    for _ in range(120):
        simulation.do(Choose(RIGHT))
        simulation.do(Advance(steps=1))
    positions = simulation.snapshot().path[:, 0]
    assert positions.max() < 0
    assert positions[positions.argmax() :].min() < positions.max() - 0.1


def test_the_lesson_says_what_was_learned_and_replays_its_episode():
    played = read_lesson("mountain-car").page(8).subject.board.moment
    snapshot = played.snapshot
    points = snapshot.world.positions_on_show(None, None)
    x, v = points[snapshot.values.argmin()]
    assert (x, v) == (pytest.approx(-np.pi / 6, abs=0.15), pytest.approx(0, abs=0.01))
    moving = (snapshot.visits.sum(axis=1) > 50) & (np.abs(points[:, 1]) > 0.005)
    assert np.mean((snapshot.q.argmax(axis=1) - 1 == np.sign(points[:, 1]))[moving]) > 0.6
    assert agent.replayed(snapshot, played.steps, 0).point == tuple(snapshot.path[0])
    assert agent.replayed(snapshot, played.steps, 1).point[0] >= GOAL


def test_a_point_on_the_map_of_v_has_the_history_of_its_best_action(car):
    car.step(5)
    state = car.snapshot.state
    car.view_state.select(BoardItem(state))
    car.wait()
    best = car.snapshot.best_actions(car.snapshot.row_of(state))[0]
    assert car.snapshot.history.watched.entry == state * 3 + best
    assert car.is_enabled("export_history")
    assert not car.is_enabled("export_error")


def test_compare_follows_the_board_until_its_plan_is_changed(lecturer):
    playback = lecturer.go_to("compare").playback
    for name, expected in (("mountain-car", "mountain-car"), ("bandit", "mountain-car")):
        lecturer.open(name)
        lecturer.go_to("compare")
        assert playback.plan.world.name == expected
        playback.change_plan(seeds=2, episodes=2)


def test_where_one_map_of_q_fits_it_is_that_of_the_action_taken():
    kinds = [("q", action) for action in range(3)]
    layout = lay_out(load_world("mountain-car"), QRectF(0, 0, 200, 100), kinds, taken=2)
    assert [each.action for each in layout.maps] == [2]
