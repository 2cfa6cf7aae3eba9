"""A bad world file gives a message with the place and the cause, and never anything else."""

import random
import re

import numpy as np
import pytest

from engine.errors import InputError
from engine.worlds import built_in_worlds, load_world, parse_world
from engine.worlds.tabular import TabularWorld

MAP = 'map = "S . G"\ncells.G.terminal = true\n'


def graph(transition='from = "a", action = "go", to = "a"', states="a = {}", head=""):
    return f"{head}\ntransitions = [{{ {transition} }}]\n[states]\n{states}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "needs a 'map' or 'transitions'"),
        ('[cells]\nmap = "S"', "above the first"),
        ("gamma = 0,9\n" + MAP, "line 1.*decimals with a point"),
        ("title = “x”\n" + MAP, "straight quotes"),
        ("x = " + "[" * 5000, "nested too deeply"),
        ("step_rewrad = -1\n" + MAP, "'step_rewrad' is unknown. Did you mean 'step_reward'"),
        ("gamma = 1\nGamma = 1\n" + MAP, "'gamma' is given twice"),
        ("gamma = 1.5\n" + MAP, "gamma: 1.5 is above"),
        ("gamma = true\n" + MAP, "gamma: This must be a number"),
        ("max_steps = 0\n" + MAP, "max_steps: 0 is below"),
        ("max_steps = 1.5\n" + MAP, "max_steps: This must be a whole number"),
        ("step_reward = nan\n" + MAP, "step_reward: .*finite"),
        ("step_reward = -inf\n" + MAP, "step_reward: "),
        ("step_reward = 1e13\n" + MAP, "step_reward: .*above"),
        pytest.param("step_reward = 0x" + "f" * 5000 + "\n" + MAP, "too long", id="endless-number"),
        pytest.param(MAP + "learning.seed = 0x" + "f" * 5000, "too long", id="endless-setting"),
        ("title = 3\n" + MAP, "title: This must be text"),
        ("map = 3", "map: This must be text"),
        ('map = " "', "map is empty"),
        ('map = "S..\\n..\\n..."', "row 2 has 2 cells, but row 1 has 3"),
        ('map = "S.\\n.Z"', "B2 is 'Z'"),
        ('map = "#"', "no state where an episode could start"),
        ('map = "G"\ncells.G.terminal = true', "no state where an episode could start"),
        pytest.param(f'map = "{"." * 250_001}"', "250,001 cells; the limit is 250,000", id="large-map"),
        ('actions = ["nort"]\n' + MAP, "actions: 'nort' is unknown. Did you mean 'north'"),
        ('actions = ["up", "north"]\n' + MAP, "actions: 'north' is given twice"),
        ("actions = []\n" + MAP, "actions: The list is empty"),
        ('blocked = "bounce"\n' + MAP, "blocked: 'bounce' is unknown"),
        ('blocked = "unavailable"\nmap = "S#."', "A1 has no available action"),
        ("slip = { forward = 0.8, left = 0.1 }\n" + MAP, "slip: The chances add up to 0.9"),
        ("slip = { forwards = 1 }\n" + MAP, "slip: The key 'forwards' is unknown"),
        ("wind = [1]\n" + MAP, "wind: There is 1 number, but the map has 3 columns"),
        ("wind = [0, 0.5, 0]\n" + MAP, "wind, item 2: This must be a whole number"),
        ("gusts = 0.6\n" + MAP, "gusts: 0.6 is above"),
        (MAP + "cells.GG = {}", "cells, GG: .*one character"),
        (MAP + 'cells."#" = {}', "cells, #: "),
        (MAP + "cells.G.prize = 1", "cells, G: The key 'prize' is unknown"),
        (MAP + "cells.G.exit_reward = 1", "cells, G: .*'exit_reward' and 'terminal'"),
        (MAP + "cells.S.terminal = true", "cells, S: .*'terminal' and 'start'"),
        (MAP + 'cells.G.name = "A1"', "'A1' of C1 is empty or already in use"),
        ('map = "SNN"\ncells.N.name = "n"', "cells, N, name: .*occurs 2 times"),
        ('map = "SC"\ncells.C.send_to = "Z"', "cells, C, send_to: .*occurs 0 times"),
        ('map = "SC"\ncells.C.send_to = "C"', "cannot stand on 'C'"),
        ('map = "SJ#"\ncells.J.jump_to = "#"', "cells, J, jump_to: .*cannot stand on '#'"),
        (MAP + "initial.q.Z9.east = 1", r"\[initial\] q: There is no state 'Z9'"),
        (MAP + "initial.q.C1.east = 1", "C1 is terminal"),
        (MAP + 'initial.q.A1.east = "x"', "initial, q, A1, east: This must be a number"),
        (MAP + "initial.q.A1 = { east = 1, right = 2 }", "'right' is given twice"),
        (MAP + 'initial.policy.A1 = "fly"', r"\[initial\] policy: 'fly' is not available in A1"),
        (MAP + "initial.policy.A1.east = 0.5", "A1: The chances add up to 0.5"),
        (MAP + "learning.alpah = 1", r"\[learning\]: .*Did you mean 'alpha'"),
        (MAP + "learning.alpha = 2", "alpha must be a number from 0 to 1"),
        ("transitions = []", "'states' is missing"),
        ("transitions = []\n[states]", "no state where an episode could start"),
        (graph('from = "a", action = "go", to = "nowhere"'), "transitions, item 1: There is no state 'nowhere'"),
        (graph('from = "a", action = "go"'), "transitions, item 1: The key 'to' is missing"),
        (graph('from = "a", action = " ", to = "a"'), "action has no name"),
        (graph('from = "a", action = "go", to = "a", probability = 0.5'), "a, go: The chances add up to 0.5"),
        (graph('from = "a", action = "go", to = "a", reward_sd = -1'), "reward_sd: -1 is below"),
        (graph(states="a.terminal = true"), "a is terminal, so no transition may leave it"),
        (graph(states="a = {}\nb = {}"), "b has no available action"),
        (graph(states='a = {}\n"" = {}'), "A state has no name"),
        (graph(states="a.at = [1]"), r"'at' must be \[column, row\]"),
        (graph(head='start = "z"'), "start: There is no state 'z'"),
        (graph(states="a = {}\nb.terminal = true", head='start = "b"'), "b is terminal, so it cannot be a start"),
        pytest.param(
            graph("}, {".join(f'from = "a", action = "{n}", to = "a"' for n in range(65))),
            "65 actions; the limit is 64",
            id="many-actions",
        ),
    ],
)
def test_refusal(text, said):
    with pytest.raises(InputError, match=said):
        parse_world(text)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"#" * (16 * 2**20 + 1), "limit of 16 MB"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text in UTF-8, UTF-16 or Windows-1252"),
        (None, "cannot be read"),
    ],
    ids=["large", "picture", "missing"],
)
def test_a_file_that_cannot_be_read_is_named(content, said, tmp_path):
    path = tmp_path / "mine.toml"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"mine.toml: .*{said}"):
        load_world(path)


def test_a_misspelt_built_in_name():
    with pytest.raises(InputError, match="Did you mean 'cliff'"):
        load_world("clif")


STRANGE = [
    "nan",
    "inf",
    "-1",
    "0",
    "1",
    "1e400",
    "9" * 30,
    "true",
    '""',
    '"S"',
    '"1/0"',
    "[]",
    "[[1]]",
    "{}",
    "{a=1}",
    "1979-05-27",
    "#",
    "S",
    ".",
    "G",
    "\n",
    '"\\u0000"',
    "terminal",
    "send_to",
    "jump_to",
    "start",
]


def mutated(text, luck):
    pieces = re.findall(r'"[^"\n]+"|-?[\w.]+|\s+|.', text)
    for _ in range(luck.randint(1, 2)):
        at = luck.choice([index for index, piece in enumerate(pieces) if piece.strip(" \n=,")])
        pieces[at] = luck.choice([luck.choice(STRANGE), luck.choice(pieces), ""])
    return "".join(pieces)


@pytest.mark.parametrize(
    "name", [name for name, path in built_in_worlds().items() if "[cat]" not in path.read_text("utf-8")]
)
def test_a_mutated_file_gives_a_sound_world_or_a_refusal(name):
    text = built_in_worlds()[name].read_text("utf-8")
    luck = random.Random(name)
    for _ in range(150):
        try:
            world = parse_world(mutated(text, luck))
        except InputError:
            continue
        if isinstance(world, TabularWorld):
            assert_sound(world)


def assert_sound(world):
    """What compiled code takes on trust."""
    table = world.outcomes
    entries = np.repeat(np.arange(world.slots.size), np.diff(table.first))
    assert np.allclose(np.bincount(entries, table.probability, world.slots.size), world.available.ravel())
    assert ((table.next_state >= 0) & (table.next_state <= world.end)).all()
    assert np.isfinite(table.reward).all()
    assert len(table.starts)
    assert all(world.can_act(state) for state in table.starts)
