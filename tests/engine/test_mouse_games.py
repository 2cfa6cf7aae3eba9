import itertools

import numpy as np
import pytest

from engine.commands import Advance
from engine.core.policy_arrays import as_flags
from engine.errors import InputError
from engine.evaluation import LONGEST_GAME, MouseEvaluator
from engine.simulation import Simulation
from engine.worlds import built_in_worlds, load_world, parse_world
from engine.worlds.cat_and_mouse.views import Places


def trained(episodes, world="cat-and-mouse", **settings):
    simulation = Simulation.of(world, **settings)
    simulation.do(Advance(episodes=episodes))
    return simulation


def cheeses(simulation):
    return MouseEvaluator(simulation.process).play().cheeses.mean()


@pytest.mark.parametrize("seed", range(5))
def test_the_trained_mouse_far_outscores_the_untrained(seed):
    before, after = (MouseEvaluator(trained(games, seed=seed).process).play() for games in (0, 10_000))
    assert before.cheeses.mean() < 0.5 and before.captures.mean() == 1
    assert after.cheeses.mean() > 25 and after.captures.mean() < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_the_relative_mouse_learns_far_sooner(seed):
    assert cheeses(trained(1000, "cat-8x8-relative", seed=seed)) > 12
    assert cheeses(trained(20_000, "cat-8x8", seed=seed)) < 1


def test_the_mouse_that_sees_everything_ends_up_safer():
    whole, relative = (
        MouseEvaluator(trained(500_000, name).process).play() for name in ("cat-8x8", "cat-8x8-relative")
    )
    assert whole.captures.mean() < 0.05 and relative.captures.mean() > 0.2


def test_games_leave_the_run_as_it_was():
    examined = trained(3000)
    untouched = trained(3000)
    mouse = MouseEvaluator(examined.process)
    mouse.play()
    mouse.turn("north")
    for simulation in (examined, untouched):
        simulation.do(Advance(episodes=100))
    one = examined.process.save().arrays
    other = untouched.process.save().arrays
    assert all(one[name].tobytes() == other[name].tobytes() for name in one)


def test_the_games_that_are_watched_are_those_that_were_marked_and_are_greedy():
    simulation = trained(5000)
    q = simulation.snapshot(whole=True).q
    mouse = MouseEvaluator(simulation.process)
    marks = mouse.play(5)
    for game in range(5):
        turns = [mouse.turn()]
        while not (turns[-1].terminal or turns[-1].cut_off):
            turns.append(mouse.turn())
        assert all(q[turn.state, turn.action] == q[turn.state].max() for turn in turns)
        assert marks.cheeses[game] == sum(turn.reward == 50 for turn in turns)
        assert marks.returns[game] == sum(turn.reward for turn in turns)
        assert marks.captures[game] == (turns[-1].reward == -100)


def test_a_steered_cat_goes_where_it_is_told():
    mouse = MouseEvaluator(trained(200_000, "cat-8x8").process)
    for move, (down, across) in {"north": (-1, 0), "east": (0, 1), "stay": (0, 0), "west": (0, -1)}.items():
        row, column = divmod(mouse.places.cat, 8)
        assert divmod(Places.of(mouse.turn(move).next_position).cat, 8) == tuple(
            np.clip((row + down, column + across), 0, 7)
        )
    with pytest.raises(InputError, match="no such move"):
        mouse.turn("north-east")


def test_an_exam_on_a_large_board_holds_no_q_and_is_still_greedy():
    simulation = trained(100_000, parse_world('map = """\n' + ".........\n" * 9 + '"""\n[cat]'))
    mouse = MouseEvaluator(simulation.process)
    q = simulation.process.values.q
    assert mouse.values.compiled.action_values.strides == mouse.values.compiled.visit_counts.strides == (0,)
    assert all(q[turn.state, turn.action] == q[turn.state].max() for turn in (mouse.turn() for _ in range(300)))


def test_a_planned_mouse_sits_the_exam():
    assert cheeses(trained(60, algorithm="value-iteration")) > 28


def test_a_mouse_with_a_policy_table_follows_it():
    simulation = trained(3000, behaviour="table")
    table = simulation.snapshot(whole=True).table.choice
    mouse = MouseEvaluator(simulation.process)
    turns = [turn for turn in (mouse.turn() for _ in range(300)) if table[turn.state] >= 0]
    assert len(turns) > 50 and all(turn.action == table[turn.state] for turn in turns)


def test_an_exam_ends_even_if_its_games_would_not():
    text = built_in_worlds()["cat-and-mouse"].read_text("utf-8").replace("max_steps = 200", "max_steps = 1000000000000")
    mouse = MouseEvaluator(trained(60, parse_world(text), algorithm="value-iteration").process)
    assert max(mouse.finish_game().episode_steps for _ in range(5)) == LONGEST_GAME


def test_only_cat_and_mouse_has_an_exam():
    with pytest.raises(InputError, match="Only Cat"):
        MouseEvaluator(Simulation.of("cliff").process)


@pytest.mark.parametrize("name", ["cat-and-mouse", "cat-unsw", "cat-8x8-relative"])
def test_after_the_usual_games_hardly_a_position_is_blank_or_walks_into_the_cat(name):
    world = load_world(name)
    snapshot = trained(world.usual_episodes, name).snapshot(whole=True)
    leads_to = world.neighbours(world.actions)
    blank = []
    walks_into_cat = []
    for cat, cheese in itertools.permutations(range(len(leads_to)), 2):
        states = world.states_around(cat, cheese)
        free = states != world.end
        blank.extend(snapshot.visits[states[free]].sum(axis=1) == 0)
        best = as_flags(snapshot.best[states[free]], world.n_actions)
        walks_into_cat.extend((best & (leads_to[free] == cat)).any(axis=1))
    assert np.mean(blank) < 1e-4 and np.mean(walks_into_cat) < 1e-4
