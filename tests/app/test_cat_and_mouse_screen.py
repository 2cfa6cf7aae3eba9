import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QBuffer, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from app.board.cat_and_mouse.game_frame import game_frame_of
from app.board.chart import y_range_of
from app.board.painter import paint_board
from app.board.scene import BoardItem, Scene
from app.cli import qboard
from engine.commands import Advance, Choose, Place
from engine.formula.pseudo_code import Stage
from engine.simulation import Simulation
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


def test_one_click_makes_an_expert_whose_exam_leaves_the_run_alone(lecturer, canvas):
    lecturer.do("jump")
    assert lecturer.snapshot.episodes == 10_000
    assert lecturer.find("chase_status").text() == f"States seen: {lecturer.snapshot.seen:,} of 9,702"
    before = run_of(lecturer)
    lecturer.click(lecturer.button("chase_exam"))
    lecturer.until(lambda: canvas.games and canvas.games.last)
    cheeses = canvas.games.results.cheeses
    summary = lecturer.find("exam_summary")
    assert cheeses.mean() > 25 and summary.isVisible() and f"{cheeses.mean():.3g} cheeses" in summary.text()
    assert np.array_equal(lecturer.exam_plot.chart.lines[0].y, cheeses)
    lecturer.do("chase_next")
    assert lecturer.find("chase_status").text() == "Exam: game 2 of 100"
    lecturer.press(Qt.Key.Key_Escape)
    assert canvas.games is None and not summary.isVisible() and run_of(lecturer) == before


def test_a_jump_may_be_counted_in_steps_and_each_tab_keeps_its_length(lecturer, canvas):
    lecturer.type("jump_episodes", "37")
    lecturer.choose("jump_unit", "steps")
    lecturer.do("jump")
    assert lecturer.snapshot.steps == 37
    for world, length in (("cliff", 100), ("cat-and-mouse", 37), ("cat-8x8", 500_000)):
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
    lecturer.click(lecturer.button("chase_back"))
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


def test_a_student_plays_the_cat_and_catches_an_untrained_mouse(lecturer, canvas):
    lecturer.open("cat-8x8-relative")
    before = run_of(lecturer)
    lecturer.do("chase_match")
    match = canvas.games
    neighbours = lecturer.snapshot.world.neighbours(["north", "east", "south", "west"])
    for _ in range(150):
        mouse, cat, _ = match.evaluator.places
        down, across = np.subtract(divmod(int(neighbours[mouse, match.evaluator.next_action]), 8), divmod(cat, 8))
        keys = (Qt.Key.Key_Up, Qt.Key.Key_Down) if down else (Qt.Key.Key_Left, Qt.Key.Key_Right)
        lecturer.press(keys[int((down or across) > 0)] if down or across else Qt.Key.Key_Space)
        if match.over:
            break
    assert canvas.game_frame.caught and lecturer.find("chase_status").text().startswith("Cat 1 – ")
    assert run_of(lecturer) == before
    lecturer.step()
    assert canvas.games is None


def test_a_planner_has_a_scene_to_drag_and_an_exam(lecturer, canvas):
    lecturer.configure(algorithm="value-iteration")
    lecturer.do("jump")
    drag(lecturer, canvas, 0, 7)
    assert lecturer.snapshot.focus == (7, 1) and not canvas.grab().isNull()
    lecturer.do("chase_exam")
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
    assert curves.plot.chart.lines[0].y.tolist() == [1] * 5
    assert y_range_of(curves.plot.chart) == pytest.approx([0, 1], abs=0.1)
