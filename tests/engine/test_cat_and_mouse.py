import itertools
from collections import Counter

import numpy as np
import pytest

from engine.commands import Advance, Choose, Focus, Place
from engine.errors import InputError
from engine.simulation import Simulation
from engine.worlds import load_world, parse_world
from engine.worlds.cat_and_mouse.views import Places, RelativeView

NORTH, EAST, SOUTH, WEST = range(4)


def board(rows, chase=1, more="", mouse=""):
    return parse_world(
        f'{more}\nmap = """\n{rows.replace("/", chr(10))}\n"""\n[cat]\nchase = {chase}\n[mouse]\n{mouse}'
    )


def turn(simulation, places, action):
    simulation.do(Place(Places(*places).position))
    simulation.do(Choose(action))
    update = simulation.apply(Advance(steps=1)).last_step
    return Places.of(update.next_position), update


def corridor(places, action):
    return turn(Simulation.of(board(".......")), places, action)


def test_the_mouse_moves_first_and_the_cat_goes_for_its_new_cell():
    # The cat is due south of the mouse, so only after the mouse has moved does east bring it nearer.
    simulation = Simulation.of(board(".../.../..."))
    assert {turn(simulation, (1, 7, 3), EAST)[0][:2] for _ in range(40)} == {(2, 4), (2, 8)}


def test_a_mouse_that_runs_into_the_cat_is_caught_and_they_do_not_swap():
    places, update = corridor((2, 3, 6), EAST)
    assert (places, update.reward, update.terminal) == ((3, 3, 6), -100, True)


def test_the_cat_catches_a_mouse_that_comes_within_reach():
    places, update = corridor((1, 3, 6), EAST)
    assert (places, update.reward, update.terminal) == ((2, 2, 6), -100, True)


def test_capture_beats_cheese():
    places, update = corridor((1, 3, 2), EAST)
    assert (places, update.reward, update.score) == ((2, 2, 2), -100, 0)


def test_a_blocked_mouse_stays_and_pays_for_the_step():
    places, update = corridor((0, 5, 3), NORTH)
    assert (places, update.reward, update.terminal) == ((0, 4, 3), -1, False)


def test_eaten_cheese_comes_back_on_any_cell_but_theirs():
    simulation = Simulation.of(board("......."))
    turns = [turn(simulation, (0, 6, 1), EAST) for _ in range(100)]
    assert {places for places, _ in turns} == {(1, 5, cell) for cell in (0, 2, 3, 4, 6)}
    assert {update.reward for _, update in turns} == {50}
    assert turns[-1][1].score == 100


def test_games_start_evenly_on_three_different_cells():
    simulation = Simulation.of(board("..#/..#", more="max_steps = 1"))
    starts = Counter(Places.of(simulation.apply(Advance(steps=1)).position) for _ in range(2400))
    assert set(starts) == set(itertools.permutations(range(4), 3))
    assert min(starts.values()) > 60 and max(starts.values()) < 140


def test_the_default_room_has_9240_starts():
    assert len(load_world("cat-and-mouse").outcomes.start_probability) == 22 * 21 * 20


def test_the_cat_closes_in_with_its_chance_and_otherwise_takes_any_legal_move():
    simulation = Simulation.of(board(".......", chase=0.8, more="max_steps = 10000"))
    cats = Counter(turn(simulation, (0, 4, 6), WEST)[0].cat for _ in range(2000))
    assert set(cats) == {3, 5}
    assert cats[3] / 2000 == pytest.approx(0.8 + 0.2 / 2, abs=0.025)


def test_the_cut_off_ends_a_game_but_still_looks_ahead():
    simulation = Simulation.of(board("..#."), initial_q=10)
    simulation.do(Place(Places(2, 0, 1).position))
    update = simulation.apply(Advance(episodes=1)).last_step
    assert (update.episode_steps, update.cut_off, update.terminal) == (200, True, False)
    assert update.next_value == np.nanmax(update.next_q) != 0


def test_under_the_unsw_rules_the_cat_always_closes_in_and_may_go_diagonally():
    simulation = Simulation.of("cat-unsw")
    assert simulation.world.n_actions == 8
    assert {turn(simulation, (0, 6, 20), NORTH)[0].cat for _ in range(60)} == {0, 1, 5}


def test_a_state_is_named_by_what_the_mouse_sees():
    position = Places(0, 9, 63).position
    worlds = (
        load_world("cat-8x8"),
        load_world("cat-8x8-relative"),
        board("/".join(["." * 8] * 8), mouse='sees="relative"'),
    )
    assert [(world.states[world.state_seen(position)], world.size) for world in worlds] == [
        ("mouse A1 cat B2 cheese H8", 254_016),
        ("cat +1+1 cheese +2+2", 576),
        ("cat +1+1 cheese +7+7", 28_112),
    ]


@pytest.mark.parametrize("sight", [None, 1, 2, 3, 9])
@pytest.mark.parametrize("shape", [(1, 5), (3, 4), (5, 5)])
def test_the_relative_view_has_a_state_for_each_sight(shape, sight):
    cells = list(np.ndindex(shape))
    far = sight or 99
    sights = {
        tuple(max(-far, min(far, there - here)) for there, here in zip(cat + cheese, mouse * 2, strict=True))
        for mouse, cat, cheese in itertools.product(cells, repeat=3)
        if mouse not in (cat, cheese)
    }
    walls = np.zeros(shape, bool)
    assert len(RelativeView(walls, sight)) == RelativeView.max_states(walls, sight) == len(sights)


def test_a_state_gives_its_position_only_if_the_mouse_sees_everything():
    world = load_world("cat-and-mouse")
    assert Places.of(world.position_of(world.find_state("mouse B1 cat A1 cheese A2"))) == (1, 0, 5)
    with pytest.raises(InputError, match="look alike"):
        load_world("cat-8x8-relative").position_of(3)


def test_a_focus_shows_other_states_and_leaves_the_run_alone():
    simulation = Simulation.of("cat-and-mouse")
    before = simulation.apply(Advance(episodes=300))
    after = simulation.apply(Focus((0, 21)))
    assert after.world.states[after.states[1]] == "mouse B1 cat A1 cheese E5"
    assert (after.focus, after.position, after.history) == ((0, 21), before.position, before.history)
    assert after.seen == np.count_nonzero(simulation.snapshot(whole=True).visits.sum(axis=1))
    assert simulation.apply(Focus((0, 22))).focus is None


@pytest.mark.parametrize(
    ("rows", "mouse", "message"),
    [
        ("/".join(["." * 12] * 12), "", "2,944,656 states"),
        ("/".join(["." * 31] * 31), 'sees = "relative"\nsight = 2', "961 free cells"),
        (".#.", "", "three free cells"),
        ("...", 'sees = "relativ"', "relative"),
        ("...", "sight = 2", "needs sees"),
        ("...", 'sees = "relative"\nsight = 0', "sight"),
    ],
    ids=range(6),
)
def test_a_bad_board_is_refused(rows, mouse, message):
    with pytest.raises(InputError, match=message):
        board(rows, mouse=mouse)
