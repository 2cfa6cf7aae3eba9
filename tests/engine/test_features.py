"""Linear features and tiles, against sums worked out here, and against the figures of the textbook."""

import re

import numpy as np
import pytest

from engine.commands import Advance, ChangeWorld, Configure, Reset, SetValue
from engine.compare.experiment import Experiment
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.errors import InputError
from engine.evaluation import evaluate
from engine.explain.updates import explain
from engine.explain.worked import WorkedSolution
from engine.formula.terms import plain
from engine.homework.replay import replay
from engine.process.results import results
from engine.settings import settings_for
from engine.simulation import Simulation
from engine.values.features import tile_shifts
from engine.values.given_weights import read_weights, starting_weights
from engine.worlds import load_world
from engine.worlds.cat_and_mouse.views import Places
from tests.engine.histories import ROOM
from tests.engine.textbook import learner_in, steps_of

STEP = "state,action,reward,next_state\nS,go,5,T\n"
FEATURES = "state,action,near,cost\nS,go,2,-1\nS,wait,0,1\nT,go,1,1\nT,wait,1,0\n"
EXAM = {"features": FEATURES, "weights": "1 3", "alpha": 0.1, "gamma": 0.5}


def weights_of(snapshot):
    return results(snapshot)["weights"]


def test_an_exams_update_is_worked_out_in_its_own_numbers():
    worked = replay(STEP, changes=EXAM)
    assert weights_of(worked.snapshot()) == pytest.approx({"near": 2.6, "cost": 2.2})
    solution = WorkedSolution(worked.records, worked.world)
    assert [plain(solution[line].sum) for line in range(len(solution))] == [
        "Q(S,go) = 1 · 2 + 3 · (−1) = −1",
        "δ = 5 + 0.5 · 4 − (−1) = 8",
        "w(near) ← 1 + 0.1 · 8 · 2 = 2.6",
        "w(cost) ← 3 + 0.1 · 8 · (−1) = 2.2",
        "Q(S,go) = 2.6 · 2 + 2.2 · (−1) = 3",
    ]


@pytest.mark.parametrize(("weight", "written"), [("3.25784", "= 3.25784"), ("3.2578412345", "≈ 3.258")])
def test_a_value_of_one_weight_is_whole_or_marked_as_rounded(weight, written):
    changes = {"features": "state,action,f1\nS,go,1\n", "weights": weight}
    worked = replay("state,action,reward,next_state\nS,go,1,\n", changes=changes)
    assert plain(WorkedSolution(worked.records, worked.world)[0].sum) == f"Q(S,go) {written}"


@pytest.mark.parametrize(
    ("reward", "weight", "written"),
    [
        ("5.8371435", "5.0974663", "δ = 5.837 − 5.097 ≈ 0.74"),  # its weight's sum has 0.7397
        ("131.35412345", "17.22812345", "δ = 131.354 − 17.228 ≈ 114.13"),
    ],
)
def test_the_error_of_a_return_follows_from_the_figures_on_show(reward, weight, written):
    changes = {"features": "state,action,f1\nS,go,1\n", "weights": weight, "algorithm": "monte-carlo", "alpha": 0.3}
    worked = replay(f"state,action,reward,next_state\nS,go,{reward},\n", changes=changes)
    assert plain(WorkedSolution(worked.records, worked.world)[1].sum) == written


@pytest.mark.parametrize(("name", "changes"), [("mountain-car", {}), ("gridworld", {"features": "coordinates"})])
def test_each_sum_on_show_comes_out_as_a_student_works_it(name, changes):
    world = load_world(name)
    simulation = Simulation.begun(world, settings_for(world, changes))
    for steps in range(1, 30):
        list(simulation.work(Advance(steps=steps)))
        step = simulation.snapshot().last_step
        working = explain(step, world).weights
        for terms in (working.before, *working.weights, working.after, working.error):
            *_, worked, result = ["", *re.split(r"\s[=≈←]\s", plain(terms).replace("−", "-").replace("·", "*"))]
            half_unit = 0.5001 * 10.0 ** -len(result.partition(".")[2])
            if re.match(r"[-\d]", worked):
                assert eval(" ".join(worked.split())) == pytest.approx(float(result), abs=half_unit), plain(terms)
        assert step.update.td_error == pytest.approx(float(result), abs=half_unit)


@pytest.mark.parametrize(
    "table",
    [
        "Exercise 3\n\nStato;Azione;near;cost\r\nS;go;2,0;−1\r\n;wait;0;1\r\nt;GO;1;1\r\nT;wait;1;0\r\n",
        "| s | a | near | cost |\n|---|---|---|---|\n| S | go | 2 | -1 |\n| S | wait | 0 | 1 |\n| T | go | 1 | 1 |\n",
        ",state,action,near,cost\n0,S,go,2.0,-1.0\n1,S,wait,0.0,1.0\n2,T,go,1.0,1.0\n3,T,wait,1.0,0.0\n",
        "#,near,action,cost,state,Q(s,a),note\n1,2,go,-1,S,-1,a note\n2,1,go,1,T,4,\n",
        "(s,a),near,cost\n(S, go),2,-1\n(T, go),TRUE,yes\nTotal,3,0\n",
        ",,near,cost\nS,go,2,-1\nT,go,1,1\n",
        "\tnear\tcost\n(S, go)\t2\t-1\n(T, go)\t1\t1\n",
        "feature,(S, go),(T, go)\nnear,2,1\ncost,-1,1\n",
    ],
)
def test_a_table_of_features_reads_the_same_however_it_was_saved(table):
    found = weights_of(replay(STEP, changes=EXAM | {"features": table}).snapshot())
    assert found == pytest.approx({"near": 2.6, "cost": 2.2})


@pytest.mark.parametrize(
    "table",
    [
        "s,a,f1,f2\nS,go,2,-1\nT,go,1,1\nw,-,1,3\n",
        ";S, go;T, go;weights\nf₁(s,a);2;1;1\nf₂(s,a);-1;1;3\n",
    ],
)
def test_an_exam_may_give_its_weights_in_the_table(table):
    worked = replay(STEP, changes={"features": table, "alpha": 0.1, "gamma": 0.5})
    sums = [plain(line.sum) for line in WorkedSolution(worked.records, worked.world).lines_of(0)]
    assert sums[2:4] == ["w₁ ← 1 + 0.1 · 8 · 2 = 2.6", "w₂ ← 3 + 0.1 · 8 · (−1) = 2.2"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"features": "S,go,2,-1\nT,go,1,1\n"}, "needs headings"),
        ({"features": STEP}, "a table of steps"),
        ({"features": "pair,near\nS,1\n"}, "line 2: 'S' is not a state and an action"),
        ({"algorithm": "sarsa-lambda"}, "takes no features"),
        ({"algorithm": "n-step-sarsa"}, "takes no features"),
        ({"features": "state,action,near,cost\nS,go,2,-1\n"}, "no row for T, go"),
        ({"features": FEATURES + "T,go,0,0\n"}, "line 6: 'T go' is given twice"),
        ({"features": FEATURES.replace("2,-1", "2,")}, "line 2, cost: The cell is empty"),
        ({"features": FEATURES.replace("2,-1", "two,-1")}, "line 2, near: 'two' is not a number"),
        ({"weights": "1 2 3"}, "2 features, and so as many weights are needed, not 3"),
        ({"weights": "naer=1"}, "no feature 'naer'"),
        ({"without": "far"}, "no feature 'far'"),
        ({"algorithm": "td0"}, "a row for each state, with no action"),
        ({"algorithm": "dyna-q"}, "Dyna-Q takes no features"),
    ],
)
def test_features_that_do_not_fit_are_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        replay(STEP, changes=EXAM | changes)


@pytest.mark.parametrize(
    "text",
    ["1.5 -3", "1.5, -3", "1.5,-3", "1,5; −3", "1,5 -3", "[1.5, -3]", "cost=-3 near=1.5", "Near = 1,5; cost = -3"],
)
def test_weights_are_read_as_people_type_them(text):
    assert starting_weights(text, ["near", "cost"]).tolist() == [1.5, -3]


@pytest.mark.parametrize(
    "text",
    [
        "Exam 2\n\nPeso;Feature\n−3;cost\n1,5;near\n",
        ",feature,weight\n0,near,1.5\n1,cost,-3\n",
        "near,1.5\ncost,-3\n",
        "weight\n1.5\n-3\n",
        "# w\n1.500000e+00\n-3.000000e+00\n",
        "[1.5,\n -3]",
    ],
)
def test_weights_are_read_as_people_save_them(text, tmp_path):
    (tmp_path / "weights.csv").write_text(text, encoding="utf-8")
    assert starting_weights(read_weights(tmp_path / "weights.csv"), ["near", "cost"]).tolist() == [1.5, -3]


@pytest.mark.parametrize("headings", ["", "feature,weight\n"])
def test_a_weight_that_is_no_number_is_not_taken_for_a_heading(headings, tmp_path):
    (tmp_path / "weights.csv").write_text(f"{headings}near,n/a\ncost,-3\n")
    with pytest.raises(InputError, match="'n/a' is not a number"):
        read_weights(tmp_path / "weights.csv")


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "monte-carlo", "td0"])
def test_one_hot_features_are_the_table_bit_for_bit(algorithm):
    settings = {"algorithm": algorithm, "alpha": 0.3, "epsilon": 0.3, "initial_q": 1}
    table = Simulation.of(ROOM, **settings).apply(Advance(episodes=300))
    linear = Simulation.of(ROOM, features="one-hot", **settings).apply(Advance(episodes=300))
    np.testing.assert_array_equal(linear.values, table.values)
    np.testing.assert_array_equal(linear.visits, table.visits)
    assert linear.stable_for == table.stable_for


def coordinates(column, row, width, height):
    return np.array([1, column / (width - 1), (height - 1 - row) / (height - 1)])


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_coordinates_learn_as_the_semi_gradient_rule_says(algorithm):
    run = Simulation.of("cliff", algorithm=algorithm, features="coordinates", alpha=0.01, gamma=0.9, epsilon=0.3)
    world = run.world
    weights = np.zeros((4, 3))

    def features(state):
        row, column = divmod(int(world.cell_of[state]), 12)
        return coordinates(column, row, 12, 4)

    for _ in range(200):
        before = run.snapshot()
        now = run.apply(Advance(1))
        step = now.last_step
        next_q = weights @ features(step.next_state)
        next_value = 0 if step.terminal else next_q[now.action] if algorithm == "sarsa" else next_q.max()
        td_error = step.reward + 0.9 * next_value - weights[step.action] @ features(step.state)
        weights[step.action] += 0.01 * td_error * features(step.state)
        np.testing.assert_allclose(now.parameters.weights, weights.ravel(), atol=1e-12)
        np.testing.assert_array_equal(now.before.q, before.q)
    assert list(weights_of(now))[:4] == ["bias north", "x north", "y north", "bias east"]


def test_blocks_share_their_values_and_nothing_else():
    now = Simulation.of("cliff", features="blocks", block_size=2, epsilon=0).apply(Advance(1))
    moved = np.flatnonzero((np.nan_to_num(now.q) != 0).any(axis=1))
    assert [now.world.states[state] for state in moved] == ["A3", "B3", "A4"]


def test_the_mouses_features_are_the_facts_about_its_move():
    run = Simulation.of("cat-and-mouse", features="mouse", epsilon=1)
    world = run.world
    moves = world.neighbours(world.actions)

    def distance(start, end):
        reached = {start}
        for n_moves in range(25):
            if end in reached:
                return n_moves
            reached = {int(cell) for source in reached for cell in moves[source]} | reached
        raise AssertionError

    for _ in range(150):
        step = run.apply(Advance(1)).last_step
        mouse, cat, cheese = Places.of(step.position)
        cell = int(moves[mouse, step.action])
        nearer = distance(cell, cheese) < distance(mouse, cheese)
        facts = [1, cell == cheese, nearer, distance(cat, cell) <= 1, distance(cat, cell) == 2]
        assert [weight.feature for weight in step.update.weights] == facts


def test_the_mouse_plays_well_after_thirty_games_and_on_a_board_that_it_never_saw():
    run = Simulation.of("cat-and-mouse", features="mouse")
    assert run.settings.alpha == 0.02
    learned = weights_of(run.apply(Advance(episodes=30)))
    assert evaluate(run.process).mean_score > 30
    assert learned["cat within one move"] < -20 and learned["eats the cheese"] > 10
    assert weights_of(run.apply(ChangeWorld(load_world("cat-30x30")))) == learned
    abroad = evaluate(run.process)
    assert abroad.mean_score > 6 and abroad.mean_steps == 200
    assert not dict(results(run.snapshot(whole=True))["q"])


def test_a_feature_that_is_switched_off_counts_for_nothing_and_keeps_its_weight():
    run = Simulation.of("cat-and-mouse", features="mouse")
    weight = weights_of(run.apply(Advance(episodes=30)))["cat within one move"]
    run.do(Configure({"without": "cat within one move"}))
    assert evaluate(run.process).cut_off < 50  # it is caught in most games, and was in none
    assert weights_of(run.apply(Advance(episodes=2)))["cat within one move"] == weight


def test_other_features_begin_a_new_run_with_a_rate_that_suits_them():
    run = Simulation.of("cat-and-mouse")
    run.do(Advance(5))
    now = run.apply(Configure({"features": "mouse"}))
    assert (now.steps, now.settings.alpha, now.history.left) == (0, 0.02, 5)
    assert run.apply(Configure({"features": "none"})).settings.alpha == 0.3
    assert settings_for(run.world, {"algorithm": "dqn"}).alpha == 0.003
    assert settings_for(load_world("cart-pole"), {"algorithm": "sarsa"}).epsilon == 0.1


@pytest.mark.parametrize(
    ("world", "command", "cause"),
    [
        ("cat-30x30", Configure({"features": "none"}), "617,019,252 states"),
        ("cat-30x30", Configure({"algorithm": "monte-carlo"}), "remembers an episode by its states"),
        ("mountain-car", Configure({"tilings": 64, "tiles": 100, "features": "mouse"}), "another kind of world"),
        ("mountain-car", SetValue(0, 0, 1.0), "come from weights"),
        ("cart-pole", Configure({"algorithm": "sarsa", "features": "tiles", "tiles": 100}), "the limit is 4,000,000"),
    ],
)
def test_a_refusal_leaves_the_run_as_it_was(world, command, cause):
    run = Simulation.of(world)
    settings = run.settings
    with pytest.raises(InputError, match=cause):
        run.do(command)
    assert run.settings == run.apply(Reset()).settings == settings


def test_weights_that_blow_up_stop_the_run_at_one_step_whatever_the_jump():
    settings = {"features": "coordinates", "alpha": 1, "gamma": 1, "epsilon": 1}
    jumped = Simulation.of("cliff", **settings)
    with pytest.raises(InputError, match="blown up"):
        jumped.do(Advance(10**7))
    stepped = Simulation.of("cliff", **settings)
    stepped.do(Advance(jumped.process.steps - 1))
    now = stepped.apply(Advance(1))
    assert stepped.process.run["diverged"] and np.isfinite(now.values).all()
    assert explain(now.last_step, now.world).lines() == explain(jumped.snapshot().last_step, now.world).lines()


@pytest.mark.parametrize(("n_tilings", "n_tiles", "shift"), [(8, 8, 3), (11, 3, 2)])
def test_tiles_learn_as_the_textbook_has_it(n_tilings, n_tiles, shift):
    run = Simulation.of("mountain-car", tilings=n_tilings, tiles=n_tiles)
    weights = np.zeros((n_tilings, n_tiles + 1, n_tiles + 1, 3))
    tilings = np.arange(n_tilings)

    def tiles(point):
        across = (point[0] + 1.2) / 1.7 * n_tiles + tilings / n_tilings
        up = (point[1] + 0.07) / 0.14 * n_tiles + shift * tilings % n_tilings / n_tilings
        return tilings, across.astype(int), (up + 1e-12).astype(int)

    for _ in range(120):
        run.do(Advance(1))
        step = run.process.last_step()
        old = weights[tiles(step.point)][:, step.action].sum()
        target = -1 + weights[tiles(step.next_point)][:, step.next_action].sum()
        weights[(*tiles(step.point), step.action)] += 0.5 / n_tilings * (target - old)
    now = run.snapshot()
    np.testing.assert_allclose(now.parameters.weights, weights.ravel(), atol=1e-12)
    assert (now.tiles[:, :, 0] <= step.point).all() and (step.point < now.tiles[:, :, 1]).all()


def test_mountain_car_takes_117_steps_after_450_episodes():
    world = load_world("mountain-car")
    result = compared(Experiment(world, [settings_for(world)], seeds=30, episodes=500))
    steps = result.runs[0].curve(Measure.STEPS).mean
    assert steps[450:].mean() == pytest.approx(117, abs=4)
    assert steps[0] == pytest.approx(1535, abs=300)


@pytest.mark.parametrize("n_tilings", [1, 3, 6, 8, 9])
def test_no_two_tilings_have_the_same_shift(n_tilings):
    for axis in range(4):
        assert sorted(tile_shifts(axis, n_tilings)) == list(range(n_tilings))


def test_names_that_hold_commas_are_offered_with_semicolons_between_them():
    with pytest.raises(InputError, match="position 1, velocity 1; position 1, velocity 2; "):
        Simulation.of("mountain-car", features="state,near\nnowhere,1\n")


ONE_FEATURE = "state,f\n" + "".join(f"s{n},1\n" for n in range(1, 7))


@pytest.mark.parametrize(
    ("world", "features"),
    [("four-by-three", "blocks"), ("lecture-2", ONE_FEATURE)],
)
def test_an_action_has_the_same_weights_in_whichever_slot_it_is(world, features):
    learner = learner_in(load_world(world), features=features, alpha=0.1, epsilon=1)
    for step in steps_of(learner, 300):
        action = learner.world.action_name(step.state, step.action)
        assert all(weight.name.endswith(f" {action}") for weight in step.update.weights)
