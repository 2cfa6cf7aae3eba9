"""What the board draws, at every size."""

import copy
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from app.board import draw
from app.board.grids.cells import Cells, Detail
from app.board.grids.figure import GridFigure
from app.board.painter import FIGURES, figure_of, paint_board
from app.board.scene import BoardItem, Scene
from app.board.table import TableFigure
from app.board.tooltip import state_tooltip
from app.style import theme
from engine.commands import Advance
from engine.explain.views import VIEWS
from engine.formula.pseudo_code import Stage
from engine.simulation import Simulation
from engine.worlds import built_in_worlds, load_world, parse_world
from engine.worlds.grid.world import GridWorld

AREA = QRectF(0, 0, 680, 480)
EVERYTHING = """
actions = ["north", "east", "south", "west", "north-east", "stay"]
wind = [1, 0, -3]
map = '''
S A b
C # X
$ . G
'''
[cells]
A = { jump_to = "b", step_reward = 5 }
b = { name = "<b>long name</b>" }
C = { send_to = "S", reward = 2 }
X = { exit_reward = -1 }
"$" = { reward = 3 }
G = { terminal = true }
"""


@pytest.fixture
def drawn(monkeypatch):
    """Paints a scene, and gives the picture and each text with its rectangle."""

    def paint(scene, area=AREA):
        texts = []
        write = draw.text

        def noting(painter, x, y, text, pixels, shade, bold=False, italic=False, align=0.5):
            width = write(painter, x, y, text, pixels, shade, bold, italic, align)
            box = painter.transform().mapRect(QRectF(x - width * align, y - pixels * 0.36, width, pixels * 0.72))
            texts.append((text, box, italic))
            return width

        image = QImage(area.size().toSize(), QImage.Format.Format_RGB32)
        with monkeypatch.context() as patch, QPainter(image) as painter:
            patch.setattr(draw, "text", noting)
            paint_board(painter, area, scene)
        return image, texts

    return paint


def open_grid(size):
    return parse_world('step_reward = -1\nmap = """\n' + ("." * size + "\n") * size + '"""')


def luminance(colour):
    parts = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]]
    return np.dot(parts, [0.2126, 0.7152, 0.0722])


def contrast(one, other):
    low, high = sorted([luminance(one), luminance(other)])
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("look", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_has_contrast_on_its_own_fill(look):
    pairs = [(look.ink, fill) for fill in (*draw.fills(look), look.agent, look.window)]
    pairs += [(look.faint, fill) for fill in (look.untried, look.paper, look.window)]
    pairs += [(shade, look.paper) for shade in (*look.roles.values(), look.danger, look.accent)]
    pairs += [(look.roles[role], tint) for role, tint in look.tints.items()]
    assert min(contrast(*pair) for pair in pairs) >= 4.5


@pytest.mark.parametrize("name", [name for name in built_in_worlds() if not name.startswith("cat")])
@pytest.mark.parametrize("area", [AREA, QRectF(0, 0, 1440, 700)], ids=["1024", "1920"])
def test_no_number_is_lost_clipped_or_covered(drawn, name, area):
    theme.apply(theme.LIGHT, 14 if area is AREA else 19)
    snapshot = Simulation.of(name).apply(Advance(episodes=60, steps=1000 if name == "baird" else None))
    texts = drawn(Scene(snapshot, with_agent=False), area)[1]
    assert [text for text, box, _ in texts if text == "…" or not area.contains(box)] == []
    assert [(a, b) for i, (a, one, _) in enumerate(texts) for b, other, _ in texts[:i] if one.intersects(other)] == []


@pytest.mark.parametrize(
    ("size", "detail"), [(4, Detail.ACTIONS), (10, Detail.VALUES), (25, Detail.ARROWS), (500, Detail.HEAT)]
)
def test_detail_follows_the_size_of_a_cell(drawn, size, detail):
    snapshot = Simulation.of(open_grid(size)).apply(Advance(steps=500))
    frame = figure_of(snapshot.world).frame(AREA)
    assert Cells(Scene(snapshot), snapshot.world.moves, frame.width() / size, frame.height() / size).detail == detail
    numbers = [text for text, box, _ in drawn(Scene(snapshot, with_agent=False))[1] if frame.contains(box)]
    assert len(numbers) == size * size * {Detail.ACTIONS: 4, Detail.VALUES: 1}.get(detail, 0)


def test_an_untried_action_differs_from_one_worth_nothing(drawn):
    snapshot = Simulation.of("lecture-2").apply(Advance(steps=1))
    italics = [italic for text, _, italic in drawn(Scene(snapshot, with_agent=False))[1] if text.endswith(" 0")]
    assert (len(italics), italics.count(False)) == (11, 1)


def test_each_view_is_another_picture_of_every_kind_of_cell(drawn):
    snapshot = Simulation.of(parse_world(EVERYTHING)).apply(Advance(episodes=20))
    pictures = [drawn(Scene(snapshot, view))[0] for view in VIEWS]
    assert [pictures.index(picture) for picture in pictures] == [0, 1, 2, 3, 0, 0]  # there is no truth to show yet


def test_ties_show_as_ties_and_the_greedy_arrow_only_where_the_table_disagrees():
    assert Scene(Simulation.of("cliff").snapshot()).arrows(0) == (0b1111, 0)
    example = Scene(Simulation.of("lecture-1").snapshot())
    assert (example.arrows(0), example.arrows(1)) == ((0b0010, 0), (0b0100, 0b0010))


@pytest.mark.parametrize("name", ["gridworld", "lecture-2"])
def test_a_click_finds_what_is_drawn_there(name):
    world = Simulation.of(name).world
    figure = figure_of(world)
    assert [figure.item_at(AREA, figure.centre(AREA, state)) for state in range(world.size)] == list(
        map(BoardItem, range(world.size))
    )


@pytest.mark.parametrize(
    ("value", "room", "text"),
    [(73.8, 6, "73.8"), (-12.34, 4, "−12"), (0.0004, 5, "4e−4"), (0.004, 3, "≈0"), (12345, 4.5, "12.3k"), (0, 2, "0")],
)
def test_a_number_keeps_the_figures_that_fit(value, room, text):
    assert draw.fit_number(value, room) == text


@pytest.mark.parametrize(
    ("value", "room", "text"), [(-0.21, 3, "−.2"), (0.6, 2, ".6"), (-0.21, 2, "…"), (0.97, 2, "1")]
)
def test_a_fraction_in_little_room_is_not_passed_off_as_0_or_1(value, room, text):
    assert draw.fit_number(value, room) == text


WORDY = """
start = ["home"]
transitions = [
  { from = "home", action = "commute", to = "work", reward = -1, probability = 0.8 },
  { from = "home", action = "commute", to = "pub", reward = -2, probability = 0.2 },
  { from = "work", action = "celebrate", to = "pub", reward = 3 },
  { from = "work", action = "return", to = "home", reward = 1 },
  { from = "work", action = "resign", to = "done", reward = 2 },
  { from = "pub", action = "stagger", to = "park", reward = -1.5 },
  { from = "park", action = "retire", to = "done", reward = 10 },
]
states = { home = {}, work = {}, pub = {}, park = {}, done = { terminal = true } }
"""


@pytest.mark.parametrize(
    ("world", "area", "pixels", "labels"),
    [(WORDY, AREA, 14, 7), ("max-bias", QRectF(0, 0, 490, 215), 14, 12), ("max-bias", QRectF(0, 0, 490, 215), 19, 12)],
    ids=["long names", "a low board", "large type"],
)
def test_a_graphs_labels_stay_on_the_board_and_apart(drawn, world, area, pixels, labels):
    theme.apply(theme.LIGHT, pixels)
    world = parse_world(world) if world is WORDY else world
    snapshot = Simulation.of(world, algorithm="double-q").apply(Advance(steps=300))
    texts = drawn(Scene(snapshot, with_agent=False), area)[1]
    named = [(text.split()[0], box) for text, box, _ in texts if text.split()[0] in snapshot.world.actions]
    assert len(named) == labels
    assert [text for text, box, _ in texts if not area.contains(box)] == []
    assert [(a, b) for i, (a, one, _) in enumerate(texts) for b, other, _ in texts[:i] if one.intersects(other)] == []
    for name, box in named:
        spot = figure_of(snapshot.world).item_at(area, box.center())
        assert snapshot.world.actions_of(spot.state)[name] == spot.action


def test_a_list_too_long_for_the_board_says_that_there_is_more(drawn):
    bets = ", ".join(f'{{ from = "a", action = "bet{n}", to = "b" }}' for n in range(16))
    world = parse_world(f'start = ["a"]\ntransitions = [{bets}]\nstates = {{ a = {{}}, b = {{ terminal = true }} }}')
    area = QRectF(0, 0, 600, 130)
    texts = drawn(Scene(Simulation.of(world).snapshot()), area)[1]
    assert texts[-1][0] == "…"
    assert all(area.contains(box) for _, box, _ in texts)


def test_a_graph_marks_the_arrows_of_a_path(drawn):
    snapshot = Simulation.of("lecture-2").snapshot()
    figure = figure_of(snapshot.world)
    pictures = [drawn(Scene(snapshot, path=path))[0] for path in ((), (1, 4))]
    middles = [((figure.centre(AREA, one) + figure.centre(AREA, 4)) / 2).toPoint() for one in (1, 5)]
    before, after = ([picture.pixel(at.x() + 5, at.y() + 5) for at in middles] for picture in pictures)
    assert (before[0] != after[0], before[1] != after[1]) == (True, False)


def test_a_graph_lights_the_arrow_taken_from_the_move_on(drawn):
    snapshot = Simulation.of("lecture-2").apply(Advance(steps=4))  # from s4 into s5
    link = next(link for link in figure_of(snapshot.world).links(AREA) if link[:2] == (3, 4))
    beside = link.curve.pointAtPercent(0.3).toPoint() + QPoint(0, 7)
    unlit = drawn(Scene(snapshot, with_agent=False))[0].pixel(beside)
    lit = [stage for stage in Stage if drawn(Scene(snapshot, stage=stage))[0].pixel(beside) != unlit]
    assert lit == [Stage.MOVE, Stage.LOOK_AHEAD, Stage.SWITCH, Stage.UPDATE]


@pytest.mark.parametrize("name", ["cliff", "lecture-1", "cat-and-mouse"])
def test_a_figure_is_kept_for_its_world_and_does_not_keep_the_world(qapp, name):
    world = load_world(name)
    figure = figure_of(world)
    gone = weakref.ref(world)
    assert figure_of(world) is figure
    with ThreadPoolExecutor(1) as other:
        assert other.submit(figure_of, world).result() is not figure
    del world
    assert gone() is None


def test_a_kind_of_world_has_its_own_picture_or_its_parents_or_else_a_table(qapp, monkeypatch):
    class Maze(GridWorld):
        """A new kind of world."""

    def picture_of_a_maze():
        world = copy.copy(load_world("maze"))
        object.__setattr__(world, "__class__", Maze)
        return figure_of(world)

    assert isinstance(picture_of_a_maze(), GridFigure)
    monkeypatch.setitem(FIGURES, Maze, lambda world: f"a picture of {world.name}")
    assert picture_of_a_maze() == "a picture of maze"
    monkeypatch.delitem(FIGURES, Maze)
    monkeypatch.delitem(FIGURES, GridWorld)
    assert isinstance(picture_of_a_maze(), TableFigure)


def stepped(world, steps, **settings):
    simulation = Simulation.of(load_world(world), **settings)
    simulation.do(Advance(steps=steps))
    return Scene(simulation.snapshot())


def last_tooltip(scene):
    state = scene.snapshot.last_step.state
    return state_tooltip(scene, state, state).splitlines()


def test_a_tooltip_names_no_action_and_no_q_in_a_reward_process(qapp):
    (line,) = last_tooltip(stepped("student", 1))
    assert line == "class 1   V = −0.2   tries: 1"


def test_a_tooltip_gives_the_trace_of_a_v_to_the_state(qapp):
    first, *actions = last_tooltip(stepped("four-by-three", 1, algorithm="td-lambda"))
    assert "e = " in first and not any("e = " in line for line in actions)


def test_a_tooltip_counts_no_tries_for_a_planner(qapp):
    text = state_tooltip(stepped("four-by-three", 60, algorithm="value-iteration"), 0, 0)
    assert "north:  Q = −0.08\n" in text and "tries" not in text


def trace_bar(scene, slot, trace, side=60):
    """The rows and the columns of a cell that the bar covers."""
    image = QImage(side, side, QImage.Format.Format_RGB32)
    image.fill(0xFFFFFFFF)
    with QPainter(image) as painter:
        painter.translate(side / 2, side / 2)
        Cells(scene, ["north", "east", "south", "west"], side, side).note(painter, slot, "trace", trace)
    return np.nonzero(np.frombuffer(image.constBits(), np.uint32).reshape(side, side) != 0xFFFFFFFF)


def test_a_trace_is_a_thick_bar_as_long_as_it_is_strong(qapp):
    scene = stepped("maze", 1, algorithm="sarsa-lambda")
    rows, columns = trace_bar(scene, 0, 1.0)
    assert rows.max() < 8 and len(set(rows)) >= 6
    assert len(set(trace_bar(scene, 0, 0.5)[1])) == pytest.approx(len(set(columns)) / 2, abs=1)


def test_the_trace_of_a_v_lies_along_the_foot_of_its_cell(qapp):
    rows, _ = trace_bar(stepped("maze", 1, algorithm="td-lambda"), 0, 1.0)
    assert rows.min() > 50


@pytest.mark.parametrize("world", [open_grid(12), "cat-8x8"], ids=["grid", "mouse"])
def test_arrows_drawn_together_are_those_of_each_cell_alone(drawn, monkeypatch, world):
    simulation = Simulation.of(world)
    simulation.do(Advance(steps=3000))
    scene = Scene(simulation.snapshot())
    area = QRectF(0, 0, 330, 250)
    counts = []
    together = Cells.label_with_arrows

    def counting(cells, painter, centres):
        counts.append(len(centres))
        together(cells, painter, centres)

    monkeypatch.setattr(Cells, "label_with_arrows", counting)
    picture = drawn(scene, area)[0]
    assert counts[0] > 20
    monkeypatch.setattr(Cells, "has_only_arrows", False)
    assert drawn(scene, area)[0] == picture
