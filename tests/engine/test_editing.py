import random
import re

import pytest

from engine.editing import graphs, painting
from engine.editing.blanks import BLANKS
from engine.editing.document import Document
from engine.editing.mazes import maze
from engine.errors import InputError
from engine.worlds import built_in_worlds, load_world, parse_world

GRID = '''# Week 3
Gamma = 0.5  # short-sighted
slip = { forward = 0.9, back = 0.1 }  # icy
# the room
map = """
S . .
. # G
"""  # seen from above

# what the letters mean
[cells]
G = { terminal = true, reward = 3 }  # the door
'''
GRAPH = """start = "a"  # home
transitions = [
  # the only way
  { from = "a", action = "go", to = "b", reward = 2 },  # pays
]

[states]
a = { at = [0, 0] }  # first
b = { terminal = true }  # last

[initial]
q = { a = { go = 7 } }
"""
SECTIONS = """[[transitions]]
from = "a"  # here
action = "go"
to = "b"

[states.a]
at = [0, 0]

[states.b]
terminal = true
"""


def outcomes(document, state, action):
    world = parse_world(document.text)
    at = world.find_state(state)
    found = world.outcomes.of(at * world.n_actions + world.find_action(at, action))
    return {world.state_name(to): (pytest.approx(chance), reward) for chance, to, reward in found}


@pytest.mark.parametrize(
    "text", [GRID, GRAPH, *BLANKS.values(), *(load_world(name).text for name in built_in_worlds())]
)
def test_a_tidy_file_comes_back_as_it_was(text):
    document = Document.of(text)
    assert document.text == text
    assert [document.world().states[i] for i in (0, -1)] == [parse_world(text).states[i] for i in (0, -1)]


@pytest.mark.parametrize("drawing", ['"S.G\\n..."', "'''\nS.G\n\n  ...'''", '"""S  .  G\n. . ."""'])
def test_a_map_is_tidied_however_it_was_quoted(drawing):
    document = Document.of(f"MAP = {drawing} # mine\n[cells]\nG = {{ terminal = true }}\n")
    assert document.text.startswith('MAP = """\nS . G\n. . .\n""" # mine\n')


def test_a_map_inside_a_description_is_left_alone():
    text = "description = '''\nmap = \"\"\"x\"\"\"\n'''\nmap = 'S \\ \"'\n"
    assert Document.of(Document.of(text).text).rows == ('S\\"',)
    assert Document.of(text).file.description == 'map = """x"""\n'


def test_edits_keep_the_comments_and_the_order():
    document = Document.of(GRID).with_value(["gamma"], 1.0).with_value(["step_reward"], -1.0)
    document = painting.painted(painting.with_slip(document, "left", 0.2), [(0, 2)], "pit", -5)
    expected = GRID.replace("0.5", "1").replace("S . .", "S . P").replace("# the room", "step_reward = -1\n# the room")
    expected = expected.replace("0.9, back = 0.1", "0.7, back = 0.1, left = 0.2")
    assert document.text == expected + "P = { terminal = true, reward = -5 }\n"


@pytest.mark.parametrize(
    ("brush", "lands", "reward"),
    [("wall", "A5", -1), ("goal", "B5", 4), ("pit", "B5", 4), ("reward", "B5", 4), ("cliff", "A5", 4)],
)
def test_each_brush_means_what_it_says(brush, lands, reward):
    document = painting.painted(Document.of(BLANKS["grid"]), [(4, 1)], brush, 4)
    assert outcomes(document, "A5", "east") == {lands: (1, reward)}
    assert document.world().terminal.sum() == 1 + (brush in ("goal", "pit"))
    assert painting.painted(document, [(4, 1)], "floor").text == BLANKS["grid"]


def test_a_teleport_is_no_world_until_it_has_an_end():
    document = painting.painted(Document.of(BLANKS["grid"]), [(0, 0)], "teleport", 5)
    with pytest.raises(InputError, match="must occur once"):
        document.world()
    document = painting.painted(Document.of(document.text), [(2, 2)], "teleport")
    assert outcomes(document, "A1", "west") == {"C3": (1, 5)}


def test_the_start_moves_where_a_cliff_needs_just_one():
    document = painting.painted(Document.of(load_world("cliff").text), [(0, 0)], "start")
    assert outcomes(document, "B3", "south") == {"A1": (1, -100)}


def test_the_wind_follows_the_width():
    document = painting.resized(painting.with_wind(Document.of(BLANKS["grid"]), "0; 2"), 6, 9)
    assert document.file.wind == [0, 2, 0, 0, 0, 0, 0, 0, 0]
    assert outcomes(document, "B6", "east") == {"C4": (1, -1)}
    with pytest.raises(InputError, match="whole number"):
        painting.with_wind(document, "1 x")
    with pytest.raises(InputError, match="limit"):
        painting.resized(document, 501, 500)


@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (1, 7), (6, 9), (9, 6), (10, 10), (11, 11)])
def test_a_maze_has_one_way_between_any_two_cells(shape):
    rows = maze(*shape, seed=3)
    free = {(r, c) for r, row in enumerate(rows) for c, symbol in enumerate(row) if symbol == "."}
    reached = {(0, 0)}
    while more := {(r + d, c + a) for r, c in reached for d, a in ((0, 1), (1, 0), (0, -1), (-1, 0))} & free - reached:
        reached |= more
    assert reached == free
    assert sum(((r + 1, c) in free) + ((r, c + 1) in free) for r, c in free) == len(free) - 1
    world = painting.with_maze(Document.of(load_world("cliff").text), rows).world()
    assert (world.size, world.terminal.sum()) == (len(free), 1)


def test_the_seed_decides_the_maze():
    assert maze(11, 11, 1) == maze(11, 11, 1) != maze(11, 11, 2)


def test_a_line_has_no_gaps():
    squares = painting.line((5, 0), (2, 7))
    assert (squares[0], squares[-1], len(set(squares))) == ((5, 0), (2, 7), 11)


def test_renaming_a_state_changes_every_mention_and_nothing_else():
    text = graphs.renamed(Document.of(GRAPH), "a", "<b> 1").text
    assert text == GRAPH.replace('start = "a"', 'start = ["a"]').replace('"a"', '"<b> 1"').replace(
        "a = {", '"<b> 1" = {'
    )


@pytest.mark.parametrize("text", [GRAPH, SECTIONS])
def test_chances_may_not_add_up_for_a_while(text):
    document = graphs.with_transition(Document.of(text), 0, "probability", "1/4")
    with pytest.raises(InputError, match="add up"):
        document.world()
    document = graphs.with_new_transition(document, "a", "a")
    document = graphs.with_transition(graphs.with_transition(document, 1, "action", "go"), 1, "probability", 0.75)
    assert outcomes(graphs.renamed(document, "a", "c"), "c", "go")["c"] == (0.75, 0)
    assert re.findall("#.*", document.text) == re.findall("#.*", text)
    assert not graphs.without_state(document, "a").file.transitions


def test_only_plain_floor_becomes_a_wall_under_a_learner():
    world = load_world("gridworld")
    assert set(world.states) - set(painting.with_wall(world, (0, 0), True).states) == {"A1"}
    with pytest.raises(InputError, match="A4 is not plain floor"):
        painting.with_wall(world, (3, 0), True)


def random_edit(document, luck):
    if document.rows:
        square = tuple(luck.randrange(size) for size in document.shape)
        if luck.random() < 0.2:
            return painting.resized(document, luck.randint(1, 5), luck.randint(1, 5))
        brushes = ["wall", "floor"] + ["start", *painting.REWARDS] * hasattr(document.file, "cells")
        return painting.painted(document, [square], luck.choice(brushes), luck.choice([-1, 0.5]))
    if not document.is_graph:
        return document.with_value(("gamma",), luck.random())
    name = luck.choice([*document.file.states] or [None])
    edits = [graphs.with_new_state, graphs.with_new_transition] + [
        lambda document: graphs.without_state(document, name),
        lambda document: graphs.renamed(document, name, f'"{luck.random()}'),
        lambda document: graphs.with_start(document, name, True),
        lambda document: graphs.with_places(document, {name: [luck.random(), 1]}),
    ] * bool(name)
    return luck.choice(edits)(document)


@pytest.mark.parametrize("text", [GRID, GRAPH, SECTIONS, *(load_world(name).text for name in built_in_worlds())])
def test_any_edits_give_a_file_that_reads_back_the_same(text):
    document = Document.of(text)
    luck = random.Random(1)
    for _ in range(25):
        document = random_edit(document, luck)
        assert Document.of(document.text) == document
