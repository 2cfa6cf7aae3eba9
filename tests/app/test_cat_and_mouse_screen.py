from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QBuffer, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

import engine
from app.board.cat_and_mouse.game_frame import game_frame_of
from app.board.cat_and_mouse.side_by_side import cheeses_a_game, frame_at
from app.board.charts.chart import smoothed, y_range_of
from app.board.painter import paint_board
from app.board.scene import BoardItem, Scene
from app.cat_and_mouse.canvas import CAT_KEYS
from app.cat_and_mouse.games import BeforeAndAfter
from app.cat_and_mouse.match import best_score
from app.cli import qboard
from app.widgets.buttons import Button, Look
from engine.commands import Advance, Choose, Place
from engine.core.work import finish
from engine.evaluation import record_games
from engine.formula.pseudo_code import Stage
from engine.simulation import Simulation
from engine.worlds import load_world
from engine.worlds.cat_and_mouse.views import Places

EAST = 1


@pytest.fixture
def canvas(lecturer):
    lecturer.go_to("cat-and-mouse")
    lecturer.wait()
    return lecturer.board


def point(canvas, cell):
    return canvas.figure.centre(canvas.area, cell).toPoint()


def drag(lecturer, canvas, start, end):
    lecturer.drag(canvas, point(canvas, start), point(canvas, end))
    lecturer.wait()


def place(lecturer, *places):
    lecturer.send(Place(Places(*places).position))


def run_of(lecturer):
    snapshot = lecturer.snapshot
    return snapshot.steps, snapshot.position, snapshot.action, snapshot.history.edits


def test_train_is_seen_to_happen_and_ends_on_the_mouse_before_and_after(lecturer, canvas):
    shown = set()
    lecturer.view_state.changed.connect(lambda: shown.add(lecturer.snapshot.episodes))
    lecturer.click(lecturer.button("mouse_train"))
    assert len(shown) > 10 and lecturer.snapshot.episodes == 100_000
    plain = engine.Run("cat-and-mouse").train(100_000)
    assert lecturer.snapshot.steps == plain.steps
    mice = canvas.games
    assert mice.before.evaluation.mean_score < 0.5 and mice.after.evaluation.mean_score > 30
    assert mice.after.evaluation == plain.evaluate() == lecturer.snapshot.history.skill[-1].evaluation
    assert lecturer.find("mouse_headline").isVisible() and not lecturer.panel("update").isVisible()
    lecturer.click(canvas)
    assert canvas.games is None and lecturer.view_state.selected is None and canvas.game_frame.score is None
    assert lecturer.find("mouse_headline").text() == "Drag the cat or the cheese"
    lecturer.step()
    assert lecturer.panel("update").isVisible() and lecturer.window.learn.backup.isVisible()


def test_stop_ends_training_and_keeps_what_was_learned(lecturer, canvas):
    lecturer.window.context.actions["mouse_train"].trigger()
    lecturer.until(lambda: lecturer.snapshot.episodes > 0)
    lecturer.do("stop")
    assert 0 < lecturer.snapshot.episodes < 100_000 and canvas.games is None
    assert lecturer.button("mouse_train").isEnabled() and lecturer.panel("update").isVisible()


def test_train_is_the_one_filled_button_until_another_world_is_opened(lecturer, canvas):
    def filled():
        buttons = lecturer.window.findChildren(Button)
        return [each.text() for each in buttons if each.isVisible() and each.look is Look.PRIMARY]

    assert filled() == ["Train"]
    lecturer.open("cliff")
    assert filled() == ["Step"]


def test_a_long_jump_makes_an_expert_whose_exam_leaves_the_run_alone(lecturer, canvas):
    lecturer.do("jump")
    assert lecturer.snapshot.episodes == 100_000 and isinstance(canvas.games, BeforeAndAfter)
    assert lecturer.find("states_seen").text() == f"States seen: {lecturer.snapshot.seen:,} of 9,702"
    before = run_of(lecturer)
    lecturer.click(lecturer.button("mouse_exam"))
    lecturer.until(lambda: canvas.games and canvas.games.last)
    cheeses = canvas.games.results.cheeses
    summary = lecturer.find("exam_summary")
    assert cheeses.mean() > 25 and summary.isVisible() and f"{cheeses.mean():.3g} cheeses" in summary.text()
    assert np.array_equal(lecturer.exam_plot.chart.lines[0].y, cheeses)
    lecturer.do("mouse_next")
    assert lecturer.find("mouse_status").text() == "Exam: game 2 of 100"
    lecturer.press(Qt.Key.Key_Escape)
    assert canvas.games is None and not summary.isVisible() and run_of(lecturer) == before


def test_a_jump_may_be_counted_in_steps_and_each_tab_keeps_its_length(lecturer, canvas):
    lecturer.type("jump_episodes", "37")
    lecturer.choose("jump_unit", "steps")
    lecturer.do("jump")
    assert lecturer.snapshot.steps == 37
    for world, length in (("cliff", 100), ("cat-and-mouse", 37), ("cat-8x8", 2_000_000)):
        lecturer.open(world)
        assert lecturer.playback.jump_length == length


def test_dragging_shows_other_states_without_disturbing_the_run(lecturer, canvas):
    place(lecturer, 0, 4, 21)
    before = run_of(lecturer)
    for start, end in ((4, 2), (21, 5), (0, 1), (2, 1)):  # the last is not allowed: the mouse is there
        drag(lecturer, canvas, start, end)
    snapshot = lecturer.snapshot
    assert canvas.game_frame.places == (1, 2, 5) and run_of(lecturer) == before
    assert snapshot.world.states[snapshot.states[1]] == "mouse B1 cat C1 cheese A2"
    lecturer.press(Qt.Key.Key_Right, Qt.KeyboardModifier.ControlModifier)
    assert lecturer.snapshot.focus == (3, 5)
    lecturer.click(lecturer.button("mouse_back"))
    assert canvas.game_frame.places == (0, 4, 21) and lecturer.snapshot.focus is None


def test_values_can_be_selected_and_set_and_the_mouse_placed_and_steered(lecturer, canvas):
    place(lecturer, 0, 21, 20)
    state = int(lecturer.snapshot.states[2])
    manual_control = lecturer.manual_control
    east = QPointF(point(canvas, 2)) + QPointF(point(canvas, 3) - point(canvas, 2)) * 0.35
    lecturer.click(canvas, east.toPoint())
    assert lecturer.view_state.selected == BoardItem(state, EAST)
    manual_control.edit_value(BoardItem(state, EAST))
    lecturer.type_in(lecturer.value_box, "7")
    manual_control.place(state)
    lecturer.wait()
    assert lecturer.snapshot.q[2, EAST] == 7 and canvas.game_frame.places == (2, 21, 20)
    canvas.setFocus()
    lecturer.press(Qt.Key.Key_Left)
    assert canvas.game_frame.places.mouse == 1


def test_the_first_stage_of_a_step_shows_the_values_that_the_mouse_chose_from(lecturer, canvas):
    place(lecturer, 0, 21, 10)
    lecturer.playback.step_size = "stage"
    lecturer.step()
    assert canvas.game_frame.places == (0, 21, 10) and lecturer.snapshot.states[0] == lecturer.snapshot.last_step.state
    lecturer.step()
    assert lecturer.snapshot.last_step.next_state in lecturer.snapshot.states


def best_move(match):
    """The cat's move that ends nearest to where the mouse is going."""
    world = match.evaluator.world
    going_to = world.neighbours(world.actions)[match.evaluator.places.mouse, match.evaluator.next_action]
    places = np.argwhere(~world.walls)
    moves = match.reachable()
    return min(moves, key=lambda move: np.abs(places[moves[move]] - places[going_to]).sum())


@pytest.fixture
def match(lecturer, canvas, monkeypatch):
    monkeypatch.setattr("app.cat_and_mouse.work.secrets.randbits", lambda bits: 3)
    lecturer.do("jump")
    lecturer.do("mouse_match")
    return canvas.games


def test_a_student_catches_a_trained_mouse_and_the_board_keeps_the_best_score(lecturer, canvas, match):
    before = run_of(lecturer)
    keys = {move: Qt.Key(key) for key, move in reversed(CAT_KEYS.items())}
    while not match.won and match.game < 10:
        if match.over:
            lecturer.do("mouse_next")
        lecturer.press(keys[best_move(match)])
    assert canvas.game_frame.caught and match.worth == 34
    points = 34 * (41 - match.moves_made)
    assert match.result[1] == f"{points:,} points: a new best!"
    assert lecturer.find("mouse_status").text().endswith(f"Best score: {points:,}")
    assert best_score(load_world("cat-and-mouse")) == points and best_score(load_world("cat-unsw")) == 0
    lecturer.until(lambda: not match.timer.isActive())
    assert not canvas.grab().isNull()
    lecturer.press(Qt.Key.Key_Space)
    assert match.moves_made == 0 and run_of(lecturer) == before
    lecturer.step()
    assert canvas.games is None


def test_a_cat_that_only_waits_loses_sooner_or_later(lecturer, match):
    while match.game < 10 and (match.won or not match.over):
        if match.over:
            match.next_game()
        match.steer("stay")
    assert match.result[0] == "The mouse wins" and match.points == 0
    assert match.moves_made == 40 or match.last.score == 5
    last = match.last
    match.steer("stay")
    assert match.last is last


def test_the_cat_is_steered_by_a_click_and_by_a_clicker(lecturer, canvas, match):
    before = run_of(lecturer)
    lecturer.press(Qt.Key.Key_PageUp)
    lecturer.press(Qt.Key.Key_PageUp)
    aimed_at = list(match.reachable().values())[1]
    lecturer.press(Qt.Key.Key_PageDown)
    assert canvas.game_frame.places.cat == aimed_at
    clicked = next(iter(match.reachable().values()))
    lecturer.click(canvas, point(canvas, clicked))
    assert canvas.game_frame.places.cat == clicked and match.moves_made == 2 and run_of(lecturer) == before
    lecturer.press(Qt.Key.Key_Escape)
    lecturer.press(Qt.Key.Key_PageDown)
    assert lecturer.snapshot.steps == before[0] + 1


@pytest.mark.parametrize(
    ("mean", "words"), [(1, "1 cheese"), (0.998, "1 cheese"), (0.15, "0.15 cheeses"), (33.61, "33.6 cheeses")]
)
def test_cheeses_are_counted_in_good_english(mean, words):
    assert cheeses_a_game(mean) == f"{words} a game"


def test_recorded_games_are_typical_and_go_round(qapp):
    games = finish(record_games(engine.Run("cat-and-mouse").train(10_000).simulation.process))
    assert games.turns[0].episode_steps == 1 and games.turns[-1].ends
    assert abs(games.turns[-1].score - games.evaluation.mean_score) < 4
    assert frame_at(games, None).ate
    assert frame_at(games, 0.31).step is games.turns[1]
    assert frame_at(games, 0.3 * (len(games.turns) - 1) + 1.31).step is games.turns[0]


def test_a_planner_has_a_scene_to_drag_and_an_exam(lecturer, canvas):
    lecturer.configure(algorithm="value-iteration")
    lecturer.do("jump")
    drag(lecturer, canvas, 0, 7)
    assert lecturer.snapshot.focus == (7, 1) and not canvas.grab().isNull()
    lecturer.do("mouse_exam")
    assert canvas.games.results.cheeses.mean() > 28


def scene_after(places, **looks):
    simulation = Simulation.of("cat-and-mouse")
    for command in (Place(Places(*places).position), Choose(EAST), Advance(steps=1)):
        simulation.do(command)
    return Scene(simulation.snapshot(), **looks)


def picture(scene):
    image = QImage(700, 500, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        paint_board(painter, QRectF(image.rect()), scene)
    return bytes(image.constBits())


def test_a_bite_and_a_capture_are_shown(qapp):
    bite = game_frame_of(scene_after((0, 21, 1)))
    assert bite.ate and bite.score == 1 and not bite.caught
    assert game_frame_of(scene_after((0, 1, 21), stage=Stage.MOVE)).caught
    assert not game_frame_of(scene_after((0, 1, 21))).caught  # the next game has been dealt
    for places in ((0, 21, 1), (0, 1, 21)):
        assert len({picture(scene_after(places, glide=glide)) for glide in (0, 0.3, 0.7, 0.95, 1)}) == 5


def test_the_scene_is_all_vectors_in_a_vector_file(qapp):
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setViewBox(QRect(0, 0, 700, 500))
    with QPainter(generator) as painter:
        paint_board(painter, QRectF(0, 0, 700, 500), scene_after((0, 21, 1)))
    text = bytes(buffer.data().data()).decode()
    assert "#f89b3c" in text and "<text" in text and "<image" not in text  # the cat's fur


def test_the_command_line_trains_and_solves_it():
    for command in ("train cat-and-mouse --episodes 500", "solve cat-and-mouse"):
        result = CliRunner().invoke(qboard, command)
        assert result.exit_code == 0 and "mouse A1 cat B1" in result.output


def test_a_share_of_captures_that_never_changes_is_still_plotted_from_0_to_1(lecturer, canvas):
    lecturer.send(Advance(episodes=5))
    curves = lecturer.panel("curves")
    curves.redraw()
    curves.choose(1)
    curves.redraw()
    assert curves.plot.chart.lines[1].y.tolist() == [1] * 5
    assert y_range_of(curves.plot.chart) == pytest.approx([0, 1], abs=0.1)


def test_the_curve_shows_skill_without_exploring_unsmoothed_and_a_loop_does_not_flatten_it(lecturer):
    lecturer.open("cliff")
    lecturer.send(Advance(episodes=500))
    curves = lecturer.panel("curves")
    curves.redraw()
    skill, training = smoothed(curves.plot.chart)[0]
    assert (
        skill.name == "without exploring"
        and (skill.x[-1], skill.y[-1]) == (500, -13)
        and training.y[-100:].mean() < -25
    )
    assert skill.y.min() <= -1000 and y_range_of(curves.plot.chart)[0] > -500


def test_a_turn_paints_the_floor_once_and_looks_the_same(lecturer, canvas, monkeypatch):
    def frames(animated):
        pictures = []
        for glide in (0.2, 0.5):
            canvas.show_scene(replace(scene, glide=glide, animated=animated))
            pictures.append(canvas.grab().toImage())
        return pictures

    lecturer.send(Advance(steps=2))
    scene = lecturer.scene
    plain = frames(animated=False)
    floors = []
    show_floor = canvas.figure.show_floor
    monkeypatch.setattr(canvas.figure, "show_floor", lambda *args, **named: floors.append(show_floor(*args, **named)))
    assert frames(animated=True) == plain
    assert plain[0] != plain[1]
    assert len(floors) == 1


@pytest.mark.parametrize(
    ("world", "action"),
    [
        ("cat-and-mouse", "mouse_train"),
        ("cat-and-mouse", "mouse_before_after"),
        ("cat-and-mouse", "mouse_exam"),
        ("cat-and-mouse", "mouse_match"),
        ("cat-and-mouse", "mouse_large"),
        ("bandit", "bandit_match"),
    ],
)
def test_a_button_of_the_world_that_is_going_leaves_the_next_one_alone(lecturer, world, action):
    lecturer.open(world)
    if action == "mouse_large":
        lecturer.configure(features="mouse")
    lecturer.window.open("blackjack")
    lecturer.action(action).trigger()
    lecturer.settle()
    assert (lecturer.snapshot.world.name, lecturer.snapshot.steps) == ("blackjack", 0)
