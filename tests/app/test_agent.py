"""The agent on the board, and the numbers that travel in a slow step."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from app.board import draw
from app.board.backdrop import Backdrop
from app.board.graphs.agent import GraphAgent
from app.board.painter import figure_of, paint_board
from app.board.robot import Mood
from app.board.scene import BoardItem, Scene
from app.board.travel import travellers
from app.panels.step_travel import StepTravel
from engine.commands import Advance, Choose
from engine.explain.updates import explain
from engine.formula.pseudo_code import Stage
from engine.simulation import Simulation

AREA = QRectF(0, 0, 680, 480)


def scene_after(name, moves, **settings):
    simulation = Simulation.of(name, **settings)
    for move in moves.split():
        simulation.apply(Choose(simulation.world.actions_of(simulation.snapshot().state)[move]))
        simulation.apply(Advance(steps=1))
    return Scene(simulation.snapshot())


def agent_of(scene):
    return figure_of(scene.world).agent(AREA, scene)


@pytest.mark.parametrize(
    ("name", "moves", "mood"),
    [
        ("cliff", "north", Mood.CALM),
        ("cliff", "west", Mood.BUMPED),
        ("cliff", "east", Mood.HURT),
        ("gridworld", "east east", Mood.HURT),
        ("cliff", "north" + " east" * 11 + " south", Mood.HAPPY),
    ],
)
def test_the_robot_reacts_to_its_move(name, moves, mood):
    assert agent_of(scene_after(name, moves)).pose().mood == mood


def test_the_robot_looks_where_it_goes_and_bounces_off_a_wall():
    scene = scene_after("cliff", "west")
    halfway = agent_of(replace(scene, glide=0.5)).pose()
    assert halfway.gaze == (-1, 0)
    assert halfway.centre.x() < agent_of(scene).pose().centre.x()


def test_leaving_by_an_exit_is_no_move_to_any_side():
    scene = Scene(Simulation.of("four-by-three").apply(Advance(episodes=1)))
    assert (agent_of(scene).pose().gaze, agent_of(scene).reward_tag()[1]) == ((0, 0), QPointF())


def test_a_reward_sits_on_the_side_that_was_crossed():
    scene = Scene(Simulation.of("lecture-1").apply(Advance(steps=1)))
    figure = figure_of(scene.world)
    box, way, text = agent_of(scene).reward_tag()
    between = (figure.centre(AREA, 0) + figure.centre(AREA, 1)) / 2
    assert (text, way, box.center().x()) == ("r = 0", QPointF(1, 0), pytest.approx(between.x()))
    assert figure.frame(AREA).top() < box.top() < box.bottom() < figure.frame(AREA).center().y()


@pytest.mark.parametrize("name", ["gridworld", "cliff", "maze", "random-walk", "lecture-1"])
def test_neither_the_robot_nor_its_reward_covers_a_number(drawn_texts, name):
    simulation = Simulation.of(name)
    simulation.apply(Advance(episodes=20))
    for _ in range(15):
        scene = Scene(simulation.apply(Advance(steps=1)))
        agent = agent_of(scene)
        pose = agent.pose()
        corner = QPointF(pose.radius, pose.radius)
        covered = [QRectF(pose.centre - corner, pose.centre + corner)]
        texts = drawn_texts(scene)
        if tag := agent.reward_tag():
            covered.append(tag[0])
            texts = [(text, box) for text, box in texts if not (text == tag[2] and tag[0].contains(box.center()))]
        assert [text for text, box in texts if text != "✕" and any(map(box.intersects, covered))] == []


@pytest.fixture
def drawn_texts(monkeypatch):
    """Paints a scene, and gives each text with its rectangle."""
    texts = []
    write = draw.text

    def noting(painter, x, y, text, pixels, shade, bold=False, italic=False, align=0.5):
        width = write(painter, x, y, text, pixels, shade, bold, italic, align)
        box = QRectF(x - width * align, y - pixels * 0.36, width, pixels * 0.72)
        texts.append((text, painter.transform().mapRect(box)))
        return width

    def paint(scene):
        texts.clear()
        picture(lambda painter: paint_board(painter, AREA, scene))
        return texts

    monkeypatch.setattr(draw, "text", noting)
    return paint


def picture(paint):
    image = QImage(AREA.size().toSize(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        paint(painter)
    return image


def test_in_a_graph_the_robot_stands_clear_of_every_label():
    scene = Scene(Simulation.of("lecture-2").snapshot())
    agent = GraphAgent(figure_of(scene.world), AREA, scene)
    corner = QPointF(agent.radius, agent.radius)
    for state in range(scene.world.size):
        box = QRectF(agent.place_beside(state) - corner, agent.place_beside(state) + corner)
        assert AREA.contains(box)
        assert not any(box.intersects(place.box) for _, place in agent.layout.columns)


def test_an_animation_paints_the_cells_once_for_each_scene(monkeypatch):
    scene = scene_after("gridworld", "north")
    figure = figure_of(scene.world)
    stills = []
    monkeypatch.setattr(figure, "paint_still", lambda *arguments: stills.append(arguments[-1].view))
    backdrop = Backdrop()
    scenes = [replace(scene, glide=0.2), replace(scene, glide=0.6), replace(scene, view="v")]
    frames = [picture(lambda painter, shown=shown: backdrop.paint(painter, AREA, shown, AREA)) for shown in scenes]
    assert stills == ["q", "v"]
    assert frames[0] != frames[1]


def travelling(scene):
    explanation = explain(scene.snapshot.last_step, scene.world)
    lines = [explanation.sum, explanation.parts]
    return [(lines[each.line][each.term].text, each.stage, each.point) for each in travellers(scene, AREA, lines)]


def test_each_term_travels_from_its_own_place():
    scene = Scene(Simulation.of("lecture-1").apply(Advance(steps=1)))
    figure = figure_of(scene.world)
    reward, next_value, result = travelling(scene)
    assert reward == ("0", Stage.MOVE, agent_of(scene).reward_tag()[0].center())
    assert (next_value[0], figure.item_at(AREA, next_value[2])) == ("100", BoardItem(1, 1))
    assert (result[0], figure.item_at(AREA, result[2])) == ("73.8", BoardItem(0, 1))


def test_every_reward_of_an_n_step_return_travels():
    scene = scene_after("cliff", "north east east", algorithm="n-step-sarsa", n=3)
    found = travelling(scene)
    assert [stage for _, stage, _ in found] == [Stage.MOVE] * 3 + [Stage.LOOK_AHEAD, Stage.UPDATE]
    assert len({point.toTuple() for _, _, point in found}) == 5


def flying(lecturer):
    travel = next(each for each in lecturer.window.findChildren(StepTravel) if each.screen.isVisible())
    return [flight.term.text for flight in travel.overlay.flights]


def test_the_board_keeps_the_old_value_until_the_result_lands(lecturer):
    lecturer.open("lecture-1")
    lecturer.step()
    assert (flying(lecturer), lecturer.board.scene.snapshot.q[0, 1]) == (["0", "100", "73.8"], 72)
    lecturer.until(lambda: not flying(lecturer))
    assert lecturer.board.scene.snapshot.q[0, 1] == pytest.approx(73.8)


def test_stage_by_stage_each_number_flies_in_its_turn(lecturer):
    lecturer.open("lecture-1")
    lecturer.choose("step_size", "stage")
    seen = []
    for _ in Stage:
        lecturer.step()
        seen.append((flying(lecturer), lecturer.formula.count("?")))
    assert seen == [([], 3), (["0"], 2), (["100"], 1), ([], 1), (["73.8"], 0)]


def test_nothing_flies_while_the_class_is_asked_or_after_going_back(lecturer):
    lecturer.open("lecture-1")
    lecturer.step()
    lecturer.do("back")
    assert flying(lecturer) == []
    lecturer.pause(0.4)
    lecturer.do("quiz")
    lecturer.step()
    assert flying(lecturer) == []


def test_numbers_fly_in_cat_and_mouse_too(lecturer):
    lecturer.open("cat-and-mouse")
    lecturer.step()
    assert flying(lecturer)[-1] == lecturer.formula.split()[-1]
