"""What the board draws, at every size."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from app import theme
from app.board import ink
from app.board.cells import Cells, Detail
from app.board.painter import figure_of, paint_board
from app.board.scene import VIEWS, Scene, Spot
from engine.commands import Advance
from engine.simulation import Simulation
from engine.worlds import built_in_worlds, parse_world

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


@pytest.fixture(autouse=True)
def light(qapp):
    theme.apply(theme.LIGHT, theme.BASE_PIXELS)


@pytest.fixture
def drawn(monkeypatch):
    """Paints a scene, and gives the picture and each text with its rectangle."""

    def paint(scene, area=AREA):
        texts, write = [], ink.write

        def noting(painter, x, y, text, pixels, shade, bold=False, italic=False, align=0.5):
            width = write(painter, x, y, text, pixels, shade, bold, italic, align)
            box = painter.transform().mapRect(QRectF(x - width * align, y - pixels * 0.36, width, pixels * 0.72))
            texts.append((text, box, italic))
            return width

        image = QImage(area.size().toSize(), QImage.Format.Format_RGB32)
        with monkeypatch.context() as patch, QPainter(image) as painter:
            patch.setattr(ink, "write", noting)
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
    pairs = [(look.ink, fill) for fill in (*ink.fills(look), look.agent, look.window)]
    pairs += [(look.faint, fill) for fill in (look.untried, look.paper, look.window)]
    pairs += [(shade, look.paper) for shade in (*look.roles.values(), look.danger, look.accent)]
    assert min(contrast(*pair) for pair in pairs) >= 4.5


@pytest.mark.parametrize("name", [name for name in built_in_worlds() if not name.startswith("cat")])
@pytest.mark.parametrize("area", [AREA, QRectF(0, 0, 1440, 700)], ids=["1024", "1920"])
def test_no_number_is_lost_clipped_or_covered(drawn, name, area):
    theme.apply(theme.LIGHT, 14 if area is AREA else 19)
    snapshot = Simulation.of(name).apply(Advance(episodes=60))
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
    assert [figure.spot_at(AREA, figure.centre(AREA, state)) for state in range(world.size)] == list(
        map(Spot, range(world.size))
    )


@pytest.mark.parametrize(
    ("value", "room", "text"),
    [(73.8, 6, "73.8"), (-12.34, 4, "−12"), (0.0004, 5, "4e−4"), (0.004, 3, "≈0"), (12345, 4.5, "12.3k"), (0, 2, "0")],
)
def test_a_number_keeps_the_figures_that_fit(value, room, text):
    assert ink.fitted(value, room) == text
