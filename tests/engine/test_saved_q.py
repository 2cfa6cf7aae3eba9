"""A Q table that another program saved, on the board of its world."""

import json
import random

import numpy as np
import pytest

from engine import Run, solve
from engine.errors import InputError
from engine.tables.saved_q import with_saved_q
from engine.worlds import load_world, parse_world

TWO_WALLS = parse_world('map = """\nS # .\n. . .\n# . G\n"""\n[cells]\nG = { terminal = true }')
ONE_WALL = parse_world('map = """\nS # G\n. . .\n"""\n[cells]\nG = { terminal = true }')


def learned_q(world, seed=0):
    """Values for every action of every state that is not terminal, and 0 for the rest."""
    return np.random.default_rng(seed).uniform(-5, 5, world.slots.shape).round(3) * world.available


def by_cell(world, q):
    return np.where(world.state_at[:, :, None] >= 0, q[world.state_at], 0)


def lines(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


FORMS = {
    "by state": lambda world, q: json.dumps(q.tolist()),
    "with the end": lambda world, q: lines([*q, [0.0] * 4]),
    "by cell": lambda world, q: str(by_cell(world, q).reshape(-1, 4)),
    "by row and column": lambda world, q: json.dumps(by_cell(world, q).tolist()),
    "dict of places": lambda world, q: repr(
        {divmod(int(cell), 3): row for cell, row in zip(world.cell_of, q.tolist(), strict=True)}
    ),
    "dict of pairs": lambda world, q: repr({entry: float(value) for entry, value in np.ndenumerate(q)}),
    "pairs in json": lambda world, q: json.dumps({str(entry): value for entry, value in np.ndenumerate(q)}),
    "dict of places and actions": lambda world, q: repr(
        {(entry[:2], entry[2]): float(value) for entry, value in np.ndenumerate(by_cell(world, q))}
    ),
    "numbers after words": lambda world, q: lines(
        [["", *(f"action_{n}" for n in range(4))], *([f"s{n}", *row] for n, row in enumerate(q))]
    ),
    "printed row by row": lambda world, q: "\n".join(f"State {n}: {row}" for n, row in enumerate(q)),
    "names": lambda world, q: lines(
        [
            ["state", "left", "down", "right", "up"],
            *([name, *row[::-1]] for name, row in zip(world.states, q, strict=True)),
        ]
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("world", [TWO_WALLS, ONE_WALL], ids=["two walls", "one wall"])
def test_a_table_lands_on_the_same_entries_in_every_form(form, world):
    for seed in range(3):
        q = learned_q(world, seed)
        opened = with_saved_q(world, FORMS[form](world, q), whole=True)
        assert np.array_equal(np.nan_to_num(opened.starting_q()), q)


@pytest.mark.parametrize("name", ["gym:FrozenLake-v1,is_slippery=false", "lecture-2", "student"])
def test_a_run_from_a_table_is_saved_with_it(name, tmp_path):
    truth = solve(name).q
    run = Run(name, q=truth)
    assert run.values == pytest.approx(solve(name).values)
    assert run.q == truth or not run.simulation.world.has_actions
    assert load_world(name).initial_q != run.simulation.world.initial_q
    assert run.simulation.world.initial_policy.keys() == load_world(name).initial_policy.keys()
    run.step()
    run.save(tmp_path / "run.qboard")
    assert Run(tmp_path / "run.qboard").simulation.world.initial_q == run.simulation.world.initial_q


def test_the_table_replaces_the_worlds_own_starting_values():
    world = parse_world('map = "S G"\ninitial = { v = 3 }\n[cells]\nG = { terminal = true }\n[learning]\ninitial-q = 9')
    assert Run(world, q="state,east\nA1,2").q["A1"] == {"north": 0, "east": 2, "south": 0, "west": 0}


def test_a_table_that_began_at_random_has_values_where_no_action_is():
    opened = with_saved_q("gym:FrozenLake-v1", lines(np.full((16, 4), 0.5)))
    assert opened.assumptions == ("Values for walls, terminal states and unavailable actions are left out.",)
    assert Run(opened).values["5"] == 0


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (lines(np.full((5, 4), 0.5)), "5 rows, but this world has 7 states"),
        (lines(np.full((7, 3), 0.5)), "3 columns, but this world has 4 actions"),
        ("state,east,jump\nA1,1,2", "no action 'jump'"),
        ("state,east\nZ9,1", "line 2: There is no state 'Z9'"),
        ("state,east,west\nA1,1,-inf", "marks 'west' as missing in A1"),
        ("{(0, 3): [1, 2, 3, 4]}", "outside the map of 3 × 3"),
        (repr({state: [1, 2, 3, 4] for state in (0, 2, 3, 4, 5)}), "may count all the cells, or only the states"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(table, words):
    with pytest.raises(InputError, match=words):
        with_saved_q(TWO_WALLS, table)


@pytest.mark.parametrize("headings", [range(4), ["left", "down", "right", "up"]])
def test_a_dataframe_saved_without_its_index_fits_a_world_that_counts_from_zero(headings):
    table = lines([headings, *(np.arange(64).reshape(16, 4) + 0.5)])
    assert Run("gym:FrozenLake-v1", q=table).q["14"] == {"0": 56.5, "1": 57.5, "2": 58.5, "3": 59.5}


def test_pairs_are_cells_only_where_they_all_lie_on_the_map():
    assert Run(TWO_WALLS, q={(0, 0): 1, (1, 2): 2}).values["C2"] == 2
    assert Run("gym:FrozenLake-v1", q={(0, 0): 1, (14, 2): 2}).q["14"] == {"0": 0, "1": 0, "2": 2, "3": 0}
    assert Run("gym:Taxi", q={(1, 0): 1, (16, 5): 20}).q["16"]["5"] == 20


def test_any_table_gives_values_or_a_refusal():
    rng = random.Random(0)
    worlds = [TWO_WALLS, load_world("student"), load_world("gym:FrozenLake-v1")]
    samples = [form(TWO_WALLS, learned_q(TWO_WALLS)) for form in FORMS.values()]
    samples += [lines(learned_q(world)) for world in worlds]
    opened = 0
    for _ in range(400):
        text = rng.choice(samples)
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice([*"\n,[](9-A", "", "nan"]) + text[at + rng.choice([0, 1, 8, 1000]) :]
        try:
            opened += bool(with_saved_q(rng.choice(worlds), text).initial_q)
        except InputError as error:
            assert len(str(error)) > 15
    assert opened > 20
