import pytest
from click.testing import CliRunner
from PySide6.QtCore import QPointF, Qt

from app.board.painter import figure_of
from app.board.scene import BoardItem
from app.board.taxi.figure import trip_on_show
from app.cli import qboard
from engine.explain.views import VIEWS
from engine.worlds import load_world
from engine.worlds.taxi import DROP_OFF, IN_TAXI, PICK_UP, SIDE, Trip, cell_of

toy_text = pytest.importorskip("gymnasium.envs.toy_text")
AT_RED_FOR_GREEN = Trip(passenger=0, destination=1)


@pytest.fixture
def driver(lecturer):
    lecturer.open("gym:Taxi")
    lecturer.manual_control.place(AT_RED_FOR_GREEN.state_at(1, 0))
    lecturer.wait()
    return lecturer


def test_every_state_means_what_it_does_in_gymnasium():
    env = toy_text.TaxiEnv()
    for state in range(500):
        assert (*cell_of(state), *Trip.of(state)) == tuple(env.decode(state))
        assert Trip.of(state).state_at(*cell_of(state)) == state


def test_the_walls_are_where_the_taxi_cannot_go_east():
    world = load_world("gym:Taxi")
    states = [AT_RED_FOR_GREEN.state_at(row, column) for row in range(SIDE) for column in range(SIDE - 1)]
    blocked = [state for state in states if world.outcomes.of(state * world.n_actions + 2)[0].next_state == state]
    assert world.walls == tuple(map(cell_of, blocked))
    assert world.stands == ((0, 0), (0, 4), (4, 0), (4, 3))


def test_the_keys_drive_and_the_map_follows_the_passenger_to_the_end(driver):
    driver.press(Qt.Key.Key_Up)
    assert trip_on_show(driver.scene) == AT_RED_FOR_GREEN
    driver.press(Qt.Key.Key_5)
    assert "pick up" in driver.formula
    assert trip_on_show(driver.scene) == Trip(IN_TAXI, 1)
    driver.manual_control.place(Trip(IN_TAXI, 1).state_at(0, 4))
    driver.wait()
    driver.press(Qt.Key.Key_6)
    assert driver.snapshot.last_step.reward == 20
    assert trip_on_show(driver.scene) == Trip(IN_TAXI, 1)


@pytest.mark.parametrize(
    ("across", "down", "action"), [(0.4, -0.1, 2), (0, -0.42, 1), (-0.25, 0.4, PICK_UP), (0.25, 0.4, DROP_OFF)]
)
def test_a_click_selects_an_action_of_the_trip_on_show(driver, across, down, action):
    driver.do("view_q")
    state = AT_RED_FOR_GREEN.state_at(2, 3)
    frame = figure_of(driver.snapshot.world).frame(driver.board.area)
    point = driver.board.centre_of(state) + QPointF(across * frame.width(), down * frame.height()) / SIDE
    driver.click(driver.board, point.toPoint())
    assert driver.view_state.selected == BoardItem(state, action)


def test_taxi_opens_as_a_map_and_the_next_world_on_q(driver):
    assert driver.scene.mode == "v"
    driver.open("gridworld")
    assert driver.scene.mode == "q"


def test_a_small_map_shows_its_trip_until_it_is_clicked_again(driver):
    trip = Trip(passenger=3, destination=2)
    point = figure_of(driver.snapshot.world).trips(driver.board.area).box(trip).center().toPoint()
    driver.click(driver.board, point)
    assert (driver.view_state.selected, trip_on_show(driver.scene)) == (BoardItem(trip.state_at(2, 2)), trip)
    driver.click(driver.board, point)
    assert trip_on_show(driver.scene) == AT_RED_FOR_GREEN


@pytest.mark.parametrize("algorithm", ["q-lambda", "value-iteration"])
def test_each_view_has_a_picture_of_its_own(driver, algorithm):
    driver.choose("algorithm", algorithm)
    driver.jump(5)
    pictures = set()
    for view in VIEWS:
        driver.do(f"view_{view}")
        driver.until(lambda view=view: driver.scene.mode == view)
        image = driver.board.grab().toImage()  # its bits do not keep it alive
        pictures.add(bytes(image.constBits()))
    assert len(pictures) == len(VIEWS)


def test_an_export_is_the_map_in_real_text(qapp, tmp_path):
    result = CliRunner().invoke(qboard, ["export", "gym:Taxi", str(tmp_path / "taxi.svg")])
    assert result.exit_code == 0, result.output
    text = (tmp_path / "taxi.svg").read_text(encoding="utf-8")
    assert all(f">{word}</text>" in text for word in ("R", "G", "Y", "B", "pick up", "drop off"))
