"""What holds for every algorithm, kind of world and value function. A new algorithm or kind needs no edit here."""

import ast
import pickle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from engine.algorithms.registry import ALGORITHMS, LEARNERS
from engine.commands import Advance, Back, ChangeWorld, Configure, Place, Push, Seek, Watch
from engine.compare.experiment import Experiment
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.environment import WorldEnv
from engine.explain.code import pseudo_code
from engine.explain.cycle import part_way, stages_of
from engine.explain.formula import formula_lines
from engine.explain.updates import explain
from engine.explain.worked import WorkedSolution
from engine.files.runs import load_run, save_run
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import entry_sign
from engine.formula.terms import plain
from engine.homework.mistakes import diagnose
from engine.homework.replay import replay
from engine.parsing.spreadsheet import csv_text
from engine.settings import OF_ALGORITHMS
from engine.simulation import Simulation
from engine.tables.export import update_rows
from engine.timeline.update_log import recent_steps
from engine.worlds import KINDS, built_in_worlds, load_world
from tests.engine.histories import ROOM, TABULAR, bits, learning_at_once
from tests.engine.textbook import TANGLE

PROJECT = Path(__file__).parents[2]


def smallest_of_each_kind():
    """The smallest built-in world of each class, and the two forms that a Gymnasium world takes."""
    by_class = {}
    for world in sorted(map(load_world, built_in_worlds()), key=lambda world: -world.size):
        if world.can_end:
            by_class[type(world)] = world.name
    return [*by_class.values(), "gym:FrozenLake-v1", "gym:Taxi"]


WORLDS = smallest_of_each_kind()


class Case(NamedTuple):
    """A world, and the settings of a run in it."""

    world: object
    algorithm: str
    settings: tuple = ()

    def begun(self, **more):
        return begun(self.world, self.algorithm, **dict(self.settings) | more)

    def __str__(self):
        return "-".join(
            [getattr(self.world, "name", self.world), self.algorithm, *map(str, dict(self.settings).values())]
        )


ON_A_TABLE = (("features", "none"),)
WITH_WEIGHTS = [
    Case("cliff", "q-learning", (("features", "coordinates"), ("alpha", 0.02), ("gamma", 0.9))),
    Case("cliff", "monte-carlo", (("features", "tiles"), ("tiles", 2), ("cut_off", 9))),
    Case("cat-30x30", "q-learning", (("alpha", 0.02),)),
    Case("mountain-car", "sarsa"),
    Case("cart-pole", "dqn"),
]
CASES = [Case(TANGLE, name) for name in ALGORITHMS]
CASES += [Case(world, name, ON_A_TABLE) for name in ("q-learning", "n-step-sarsa", "td0") for world in WORLDS]


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=str)


every_case = over([*CASES, *WITH_WEIGHTS, Case("baird", "off-policy-td", (("alpha", 0.01),))])
every_learner = pytest.mark.parametrize("algorithm", LEARNERS)
every_world = pytest.mark.parametrize("name", WORLDS)


def begun(world, algorithm, **settings):
    usual = {"alpha": 0.3 if algorithm in TABULAR else 0.01, "epsilon": 0.3, "seed": 5}
    return Simulation.of(world, **learning_at_once(algorithm) | usual | settings)


def said(snapshot):
    return [plain(line) for line in formula_lines(snapshot)]


def test_every_kind_of_file_has_a_built_in_world():
    files = {type(load_world(name).file) for name in built_in_worlds()}
    assert files == set(KINDS.values())


@every_case
def test_steps_equal_a_jump_and_going_back_shows_the_same_again(case):
    stepped = case.begun()
    moments = []
    for _ in range(60):
        now = stepped.apply(Advance(1))
        moments.append((bits(stepped), said(now)))
    jumped = case.begun()
    jumped.do(Advance(60))
    assert bits(jumped) == moments[-1][0]
    for back in (1, 7, 30):
        now = jumped.apply(Back(back))
        assert (bits(jumped), said(now)) == moments[now.steps - 1]


@every_case
def test_a_run_that_is_saved_at_any_step_opens_and_goes_on(case, tmp_path):
    simulation = case.begun()
    for _ in range(40 if case.world is TANGLE else 4):
        save_run(simulation, tmp_path / "run.qboard")
        reopened = load_run(tmp_path / "run.qboard")
        assert said(reopened.snapshot()) == said(simulation.snapshot())
        for each in (simulation, reopened):
            each.do(Advance(3))
        assert bits(reopened) == bits(simulation)


@over([*WITH_WEIGHTS, *(Case("cliff", "q-learning", (("features", name),)) for name in ("one-hot", "blocks"))])
def test_a_snapshot_with_weights_can_be_sent_to_the_process_that_draws(case):
    now = case.begun().apply(Advance(9))
    sent = pickle.loads(pickle.dumps(now))
    assert said(sent) == said(now) and sent.parameters.names[-3:] == now.parameters.names[-3:]


@every_learner
def test_a_jump_by_episodes_records_its_last_step_as_single_steps_do(algorithm):
    commands = [Advance(episodes=9)]
    if begun(TANGLE, algorithm).settings.tracks_stability:
        commands.append(Advance(episodes=200, stable=2))
    for command in commands:
        jumped = begun(TANGLE, algorithm)
        steps = jumped.apply(command).steps
        stepped = begun(TANGLE, algorithm)
        stepped.do(Advance(steps - 1))
        stepped.do(Advance(1))
        assert bits(stepped) == bits(jumped)


@every_learner
def test_a_steps_updates_are_all_that_it_changed_and_the_first_is_explained(algorithm):
    simulation = begun(TANGLE, algorithm)
    before = simulation.snapshot()
    explained = 0
    for _ in range(120):
        now = simulation.apply(Advance(1))
        step = now.last_step
        taken_back = part_way(now, Stage.CHOOSE)
        np.testing.assert_allclose(taken_back.q, before.q, atol=1e-12)
        np.testing.assert_allclose(taken_back.values, before.values, atol=1e-12)
        assert set(stages_of(step)) <= {line.stage for line in pseudo_code(now.settings)}
        if step.update and now.parameters:  # a network's sum is that of its target
            assert plain(explain(step, TANGLE).sum).startswith("y = ")
            explained += 1
        elif step.update:
            name = entry_sign(TANGLE, step.update.state, step.update.action, now.settings.rule.learns_v)
            if step.update.gradient is not None:
                name = entry_sign(TANGLE, step.update.state, step.update.action).replace("Q", "h")
            assert plain(explain(step, TANGLE).sum).translate({ord("₁"): "", ord("₂"): ""}).startswith(f"{name} ← ")
            explained += 1
        if LEARNERS[algorithm].can_ask(step):
            assert diagnose(step, step.update.new, 1e-12) is None
            lands_on_target = abs(step.update.target - step.update.new) < 1e-9
            wrong = step.update.old if lands_on_target else step.update.target
            assert abs(step.update.td_error) < 1e-9 or diagnose(step, wrong, 1e-12)
        before = now
    assert explained > 10


@pytest.mark.parametrize("algorithm", [name for name, algorithm in LEARNERS.items() if algorithm.by_hand])
def test_its_log_replays_to_the_same_values(algorithm):
    simulation = begun(ROOM, algorithm)
    now = simulation.apply(Advance(episodes=4))
    log = csv_text(update_rows(recent_steps(simulation.timeline), ROOM))
    again = replay(log, ROOM, {"algorithm": algorithm, "alpha": 0.3, "epsilon": 0.3})
    np.testing.assert_array_equal(again.snapshot().q, now.q)
    np.testing.assert_array_equal(again.snapshot().values, now.values)
    solution = WorkedSolution(again.records, ROOM)
    assert all(solution[line].sum and solution[line].reason for line in range(len(solution)))


@over([case for case in WITH_WEIGHTS if case.world != "cat-30x30"])  # whose rows follow the cat
def test_taking_back_an_update_of_weights_gives_the_values_before_it(case):
    simulation = case.begun()
    before = simulation.snapshot()
    for _ in range(30):
        now = simulation.apply(Advance(1))
        np.testing.assert_array_equal(part_way(now, Stage.CHOOSE).q, before.q)
        before = now


@over(WITH_WEIGHTS)
def test_edits_are_made_again_on_the_way_forward(case, tmp_path):
    simulation = case.begun()
    edits = [Configure({"alpha": 0.01, "replay_size": 10}), ChangeWorld(load_world(case.world))]
    if simulation.world.axes:
        edits += [Push(1), Place(simulation.world.size // 2)]
    for edit in edits:
        for command in (Advance(12), edit, Watch(0), Advance(3)):
            simulation.apply(command)
    assert_its_file_computes_it_again(simulation, tmp_path)


def assert_its_file_computes_it_again(simulation, folder):
    end = bits(simulation)
    save_run(simulation, folder / "run.qboard")
    reopened = load_run(folder / "run.qboard")
    reopened.do(Seek(0))
    reopened.do(Seek(end["step"]))
    assert bits(reopened) == end


@over(WITH_WEIGHTS)
def test_measuring_skill_leaves_the_run_as_it_is(case):
    measured = case.begun()
    measured.measure_skill()
    unmeasured = case.begun()
    for each in (measured, unmeasured):
        each.do(Advance(episodes=2))
    assert bits(measured) == bits(unmeasured)
    assert len(measured.snapshot().history.skill) == 2


@over(
    [
        *(Case(TANGLE, name) for name in LEARNERS),
        *(Case(world, "q-learning", ON_A_TABLE) for world in WORLDS),
        *(case for case in WITH_WEIGHTS if case.world != "cliff"),
    ]
)
def test_a_comparison_is_the_mean_of_single_runs(case):
    runs = [case.begun(seed=seed) for seed in (5, 6, 7)]
    result = compared(Experiment(runs[0].world, [runs[0].settings], seeds=3, episodes=12))
    returns = [run.apply(Advance(episodes=12)).curve.returns for run in runs]
    np.testing.assert_allclose(result.runs[0].curve(Measure.RETURN).mean, np.mean(returns, axis=0))


@every_learner
def test_its_own_settings_can_change_in_mid_episode(algorithm, tmp_path):
    simulation = begun(TANGLE, algorithm)
    for name, setting in LEARNERS[algorithm].settings.items():
        values = setting.choices or {bool: (True, False)}.get(setting.kind, (setting.high, setting.low))
        for value in () if setting.restarts else values:
            for command in (Advance(4), Configure({name: value}), Advance(5)):
                simulation.do(command)
    assert_its_file_computes_it_again(simulation, tmp_path)


def test_a_setting_that_algorithms_share_is_one_setting():
    for algorithm in ALGORITHMS.values():
        assert all(OF_ALGORITHMS[name] is setting for name, setting in algorithm.settings.items())


def test_nothing_outside_an_algorithms_file_asks_which_algorithm_is_running():
    """The migration of format 1 does, since it has to know what the first release's algorithms wrote.

    The runner of students' code is left out, since words such as `sarsa` there are names in that code.
    """
    asking = []
    for path in (*PROJECT.glob("app/**/*.py"), *PROJECT.glob("engine/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            names = (
                {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)} if is_test(node) else set()
            )
            module = node.module or "" if isinstance(node, ast.ImportFrom) else ""
            imported = {module.removeprefix("engine.algorithms.").replace("_", "-")}
            if (names | imported) & ALGORITHMS.keys() and not {"algorithms", "runner"} & set(path.parts):
                asking.append(path.name)
    assert set(asking) == {"format_1.py"}


def is_test(node):
    return isinstance(node, ast.Compare | ast.MatchValue)


@every_world
def test_a_worlds_names_lead_back_to_its_states_and_actions(name):
    world = load_world(name)
    for state in range(0, world.size, 1 + world.size // 200):
        assert world.find_state(world.states[state]) == state
        for action, slot in world.actions_of(state).items():
            assert world.find_action(state, world.action_title(action)) == slot
    curve = Simulation.of(world, algorithm="q-learning", features="none").apply(Advance(episodes=3)).curve
    assert [len(getattr(curve, measure.column)) for measure in world.measures] == [3] * len(world.measures)


@every_world
def test_a_worlds_dynamics_keep_to_its_states(name):
    simulation = Simulation.of(name, algorithm="q-learning", features="none", epsilon=1)
    world = simulation.world
    for _ in range(200):
        step = simulation.apply(Advance(1)).last_step
        assert world.is_position(step.next_position) and world.can_take(step.state, step.action)
        assert (world.state_seen(step.position), world.state_seen(step.next_position)) == (step.state, step.next_state)
        assert step.terminal == (not world.can_act(step.next_position))


@pytest.mark.parametrize("name", [*WORLDS, "four-by-three", "cat-and-mouse"])
def test_a_worlds_dynamics_draw_the_outcomes_that_it_lists(name):
    environment = WorldEnv(name)
    world = environment.world
    try:
        outcomes = world.outcomes
    except ValueError:
        pytest.skip("its agent does not see the whole state")
    state, info = environment.reset(seed=0)
    environment.action_space.seed(0)
    drawn = 0
    expected = 0
    for _ in range(3000):
        action = environment.action_space.sample(mask=info["action_mask"])
        listed = sorted(outcomes.of(state * world.n_actions + action), reverse=True)
        state, _, terminated, truncated, info = environment.step(action)
        assert state in {outcome.next_state for outcome in listed}
        likeliest = listed[0].next_state
        drawn += state == likeliest
        expected += sum(outcome.probability for outcome in listed if outcome.next_state == likeliest)
        if terminated or truncated:
            state, info = environment.reset()
    assert drawn == pytest.approx(expected, abs=110)  # four standard deviations at most
