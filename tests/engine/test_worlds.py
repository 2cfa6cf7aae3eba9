"""Every key of a world file, against outcomes worked out by hand."""

import numpy as np
import pytest

from engine import i18n
from engine.settings import settings_for
from engine.worlds import built_in_worlds, load_world, parse_world, rebuild_world

OPEN = 'map = """\n. . .\n. S .\n. . .\n"""\n'
GAMBLE = """
start = ["a"]
transitions = [
  { from = "a", action = "gamble", to = "end", probability = 0.5, reward = 2 },
  { from = "a", action = "gamble", to = "a", probability = "1/2", reward = -1, reward_sd = 0.5 },
  { from = "a", action = "walk", to = "b" },
  { from = "b", action = "walk", to = "end" },
]
[states]
a = { at = [0, 0] }
b = {}
end = { at = [1, 0], terminal = true }
"""


def outcomes(world, state, action):
    """{(next state, reward): chance}"""
    index = world.find_state(state)
    found = world.outcomes.of(index * world.n_actions + world.find_action(index, action))
    return {(world.state_name(o.next_state), o.reward): round(o.probability, 12) for o in found}


def actions(world, state):
    return list(world.actions_of(world.find_state(state)))


def starts(world):
    table = world.outcomes
    return {world.states[state]: chance for state, chance in zip(table.starts, table.start_probability, strict=True)}


def test_defaults():
    world = parse_world(OPEN, "plain")
    assert (world.title, world.description, world.gamma, world.max_steps) == ("plain", "", 0.9, None)
    assert list(world.states) == ["A1", "B1", "C1", "A2", "B2", "C2", "A3", "B3", "C3"]
    assert actions(world, "B2") == ["north", "east", "south", "west"]
    assert starts(world) == {"B2": 1}
    assert not world.starting_q().any()
    assert not world.can_end


def test_keys_of_both_kinds():
    head = 'title = { en = "Cat", it = "Gatto" }\ndescription = "D"\ngamma = 1\nmax_steps = 7\n'
    world = parse_world(head + OPEN + '[learning]\nalpha = "1/n"\nalpha_decay = 0.5\nalgorithm = "sarsa"')
    settings = settings_for(world)
    assert (world.title, world.description, world.max_steps, world.can_end) == ("Cat", "D", 7, True)
    assert (settings.gamma, settings.by_count, settings.alpha_decay, settings.algorithm) == (1, True, 0.5, "sarsa")
    i18n.set_language("it")
    assert world.title == "Gatto"


def test_initial_q_and_policy():
    assert (parse_world(OPEN + "[initial]\nq = 2.5").starting_q() == 2.5).all()
    world = parse_world(
        OPEN + '[initial]\nq = { B1 = { east = 72 } }\npolicy = { A1 = "east", b1 = { south = 0.25, dx = 0.75 } }'
    )
    assert world.starting_q()[1].tolist() == [0, 72, 0, 0]
    assert world.starting_q().sum() == 72
    assert {state: row.tolist() for state, row in world.initial_policy.items()} == {
        0: [0, 1, 0, 0],
        1: [0, 0.75, 0.25, 0],
    }


def test_all_nine_moves():
    ends = {"north": "B1", "east": "C2", "south": "B3", "west": "A2", "stay": "B2"}
    ends |= {"north-east": "C1", "south-east": "C3", "south-west": "A3", "north-west": "A1"}
    world = parse_world(f"actions = {list(ends)}\nstep_reward = -1\nbump_reward = -9\n" + OPEN)
    for move, end in ends.items():
        assert outcomes(world, "B2", move) == {(end, -1): 1}


@pytest.mark.parametrize(
    ("text", "state", "action", "expected"),
    [
        ('step_reward = -1\nmap = "S#."', "A1", "east", {("A1", -1): 1}),
        ('bump_reward = -5\nmap = "S."', "A1", "north", {("A1", -5): 1}),
        ('bump_reward = -5\nmap = "R."\ncells.R.reward = 3', "A1", "west", {("A1", -5): 1}),
        ('step_reward = -1\nmap = "R."\ncells.R.reward = 3', "A1", "west", {("A1", -1): 1}),
        ('step_reward = -1\nmap = "R."\ncells.R.reward = 3', "B1", "west", {("A1", 3): 1}),
        ('actions = ["south-east"]\nmap = "S#\\n#."', "A1", "south-east", {("B2", 0): 1}),
        ('map = "SC."\ncells.C = { reward = -100, send_to = "S" }', "C1", "west", {("A1", -100): 1}),
        ('step_reward = -1\nmap = "SC."\ncells.C.send_to = "S"', "C1", "west", {("A1", -1): 1}),
        ('map = "SX"\ncells.X.exit_reward = 4', "A1", "east", {("B1", 0): 1}),
        ('map = "SX"\ncells.X.exit_reward = 4', "B1", "exit", {("end", 4): 1}),
        ('step_reward = -1\nmap = "SM"\ncells.M.step_reward = 3', "B1", "west", {("A1", 3): 1}),
        ('step_reward = -1\nmap = "SM"\ncells.M.step_reward = 3', "B1", "east", {("B1", 3): 1}),
        ('step_reward = -1\nmap = "SM"\ncells.M.step_reward = 3', "A1", "east", {("B1", -1): 1}),
        ('map = "J.S"\ncells.J = { jump_to = "S", step_reward = 10 }', "A1", "north", {("C1", 10): 1}),
        ('map = "SN"\ncells.N.name = "home"', "A1", "east", {("home", 0): 1}),
        (
            "slip = { forward = 0.4, left = 0.3, right = 0.2, back = 0.1 }\n" + OPEN,
            "B2",
            "east",
            {("C2", 0): 0.4, ("B1", 0): 0.3, ("B3", 0): 0.2, ("A2", 0): 0.1},
        ),
        ('slip = { right = 1 }\nactions = ["north-east"]\n' + OPEN, "B2", "north-east", {("C3", 0): 1}),
        (
            'slip = { forward = 0.8, left = 0.2 }\nblocked = "unavailable"\nbump_reward = -2\nmap = "S."',
            "A1",
            "east",
            {("B1", 0): 0.8, ("A1", -2): 0.2},
        ),
        ("wind = [0, 1, 0]\n" + OPEN, "B3", "east", {("C2", 0): 1}),
        ("wind = [0, 1, 0]\n" + OPEN, "A3", "east", {("B3", 0): 1}),
        ("wind = [0, 5, 0]\n" + OPEN, "B3", "west", {("A1", 0): 1}),
        ("wind = [0, -1, 0]\n" + OPEN, "B1", "west", {("A2", 0): 1}),
        ("wind = [0, 1, 0]\nbump_reward = -5\n" + OPEN, "B3", "south", {("B2", 0): 1}),
        ('wind = [3, 0]\nmap = "..\\n.#\\n..\\nS."', "A4", "east", {("B3", 0): 1}),
        ('wind = [2, 0]\nmap = "..\\n.G\\nS."\ncells.G = {terminal = true, reward = 1}', "A3", "east", {("B1", 0): 1}),
        (
            "wind = [0, 1, 0]\ngusts = 0.25\n" + OPEN,
            "B3",
            "east",
            {("C1", 0): 0.25, ("C2", 0): 0.5, ("C3", 0): 0.25},
        ),
        ("wind = [0, 1, 0]\ngusts = 0.25\n" + OPEN, "A3", "east", {("B3", 0): 1}),
        (GAMBLE, "a", "gamble", {("end", 2): 0.5, ("a", -1): 0.5}),
        (GAMBLE, "a", "walk", {("b", 0): 1}),
    ],
)
def test_one_step(text, state, action, expected):
    assert outcomes(parse_world(text), state, action) == expected


def test_which_cells_are_states_and_what_they_can_do():
    world = parse_world(
        'blocked = "unavailable"\nmap = "S.#\\nXCG"\n[cells]\nX.exit_reward = 1\nC.send_to = "S"\nG.terminal = true'
    )
    assert {state: actions(world, state) for state in world.states} == {
        "A1": ["east", "south"],
        "B1": ["south", "west"],
        "A2": ["exit"],
        "C2": [],
    }
    assert world.terminal.tolist() == [False, False, False, True]


def test_starts():
    assert starts(parse_world('map = "S.T"\ncells.T.start = true')) == {"A1": 0.5, "C1": 0.5}
    assert starts(parse_world('map = ".G."\ncells.G.terminal = true')) == {"A1": 0.5, "C1": 0.5}
    assert starts(parse_world(GAMBLE)) == {"a": 1}
    assert starts(parse_world(GAMBLE.replace('start = ["a"]', ""))) == {"a": 0.5, "b": 0.5}


def test_a_graphs_actions_and_noise():
    world = parse_world(GAMBLE)
    assert [actions(world, state) for state in world.states] == [["gamble", "walk"], ["walk"], []]
    assert world.outcomes.reward_sd.tolist() == [0, 0.5, 0, 0]


def test_columns_go_on_past_z():
    assert parse_world(f'map = "{"." * 28}"').states[-3:] == ["Z1", "AA1", "AB1"]


def test_the_largest_map_opens():
    assert parse_world('map = """' + ("." * 500 + "\n") * 500 + '"""').size == 250_000


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \n\n").encode(),
        lambda text: text.replace(". ", ".\t").encode(),
        lambda text: text.replace("step_reward", "Step-Reward").replace("map", "MAP").encode(),
        lambda text: text.replace("-0.5", '"−0,5"').encode(),
    ],
)
def test_a_file_as_people_save_it(saved, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(saved("step_reward = -0.5\n" + OPEN))
    world = load_world(path)
    assert (world.title, world.size, outcomes(world, "B2", "up")) == ("mine", 9, {("B1", -0.5): 1})


@pytest.mark.parametrize("name", built_in_worlds())
def test_a_built_in_world_is_rebuilt_from_its_text(name):
    world = load_world(name)
    again = rebuild_world(world.name, world.text)
    assert again.title == world.title
    assert np.array_equal(again.slots, world.slots)


def test_learning_alone_keeps_no_list_of_outcomes():
    world = parse_world('map = "S . G"\ncells.G.terminal = true\nslip = { forward = 0.5, back = 0.5 }')
    assert world.can_end and len(world.dynamics.room) == 3
    assert world.table is None
    assert world.outcomes.of(1 * world.n_actions + 1) == [(0.5, 2, 0.0), (0.5, 0, 0.0)]


@pytest.mark.parametrize(
    ("text", "can_end"),
    [
        ('map = "S # G"', False),
        ('map = "S . G"\nactions = ["west"]', False),
        ('map = "S J # G"', True),
        ('map = "S E # G"', True),
        ('map = "G . S"', True),
        ('map = "S # G"\nmax_steps = 9', True),
    ],
)
def test_whether_an_episode_can_end(text, can_end):
    cells = '\ncells = { G = { terminal = true }, J = { jump_to = "G" }, E = { exit_reward = 1 } }'
    assert parse_world(text + cells).can_end == can_end


def test_a_grids_names_behave_as_a_list():
    names = parse_world('map = """\n. # N\n. . .\n"""\ncells.N.name = "home"').states
    wanted = ["A1", "home", "A2", "B2", "C2"]
    assert (list(names), [names[at] for at in range(-5, 5)], names[1:3]) == (wanted, wanted * 2, wanted[1:3])
