import pytest

from engine.algorithms.base.whole_episodes import MAX_KEPT
from engine.commands import Advance, Back
from engine.core.work import finish
from engine.errors import InputError
from engine.explain.updates import explain
from engine.explain.worked import WorkedSolution
from engine.files.runs import load_run, save_run
from engine.formula.terms import plain
from engine.homework.mistakes import diagnose
from engine.homework.replay import replay
from engine.planning.truth import find_truth, truth_query
from engine.simulation import Simulation
from engine.worlds import parse_world
from tests.engine.histories import bits
from tests.engine.textbook import TANGLE

LOOP = parse_world("""
gamma = 1
transitions = [
  { from = "S", action = "l", to = "S", probability = 0.5, reward = 1 },
  { from = "S", action = "l", to = "end", probability = 0.5, reward = 3 },
  { from = "S", action = "r", to = "end", reward = 6 },
]
states = { S = {}, end = { terminal = true } }
initial = { policy = { S = { l = 0.75, r = 0.25 } } }
""")
HEADINGS = "state,action,reward,next_state\n"
STEPS = HEADINGS + "S,l,1,S\nS,l,3,end\nS,r,6,end\n"
EXPLORING = {"algorithm": "monte-carlo-v", "epsilon": 1, "alpha": "1/n"}
VARIANTS = [{"visits": "every"}, {"importance": "ordinary"}, {"visits": "every", "importance": "weighted"}]


@pytest.mark.parametrize(("importance", "value"), [("ordinary", 6), ("weighted", 12 / 2.75)])
def test_a_worked_solution_has_each_ratio_as_a_product(importance, value):
    done = replay(STEPS, LOOP, EXPLORING | {"importance": importance})
    assert done.snapshot().values[0] == pytest.approx(value)
    assert "G = 1 + 1 · 3 = 4; ρ = 0.75/0.5 · 0.75/0.5 = 2.25." in WorkedSolution(done.records, LOOP)[0].reason


def test_every_visit_has_its_return_on_its_own_row():
    done = replay(STEPS, LOOP, EXPLORING | {"visits": "every"})
    assert [row.update.target for row in WorkedSolution(done.records, LOOP).rows] == [4, 3, 6]
    assert done.snapshot().values[0] == pytest.approx(13 / 3)


def test_the_class_is_told_of_a_missing_ratio():
    step = replay(STEPS, LOOP, EXPLORING | {"importance": "ordinary"}).records[1]
    assert "π/b = 0.75/0.5, 0.75/0.5" in plain(explain(step, LOOP).question)
    assert "ρ is missing" in diagnose(step, 4, 1e-9)


@pytest.mark.parametrize(("algorithm", "value"), [("monte-carlo-v", 4.8), ("monte-carlo", 6)])
@pytest.mark.parametrize("importance", ["ordinary", "weighted"])
def test_it_heads_for_the_target_policys_values(algorithm, value, importance):
    simulation = Simulation.of(LOOP, **EXPLORING | {"algorithm": algorithm, "importance": importance})
    truth = finish(find_truth(truth_query(LOOP, simulation.settings)))
    assert truth.values_under(simulation.settings)[0] == pytest.approx(value)
    assert simulation.apply(Advance(episodes=200_000)).values[0] == pytest.approx(value, abs=0.2)


@pytest.mark.parametrize("algorithm", ["monte-carlo", "monte-carlo-v"])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_each_variant_is_explained_saved_and_rewound(algorithm, variant, tmp_path):
    simulation = Simulation.of(TANGLE, algorithm=algorithm, epsilon=0.4, **variant)
    for _ in range(30):
        lines = explain(simulation.apply(Advance(1)).last_step, TANGLE).lines()
        save_run(simulation, tmp_path / "run.qboard")
        reopened = load_run(tmp_path / "run.qboard")
        assert explain(reopened.snapshot().last_step, TANGLE).lines() == lines
        reopened.do(Advance(9))
        reopened.do(Back(9))
        assert bits(reopened) == bits(simulation)


def test_an_episode_too_long_to_keep_is_learned_from_in_pieces():
    endless = parse_world('gamma = 0.5\ntransitions = [{from="a", action="x", to="a", reward=1}]\nstates = { a = {} }')
    simulation = Simulation.of(endless, algorithm="monte-carlo-v", visits="every", alpha="1/n")
    now = simulation.apply(Advance(2 * MAX_KEPT))
    assert now.values[0] == pytest.approx(2, abs=1e-3) and explain(now.last_step, endless).lines()


def test_ratios_that_diverge_stop_the_run_while_it_is_finite():
    with pytest.raises(InputError, match="ratios diverge"):
        replay(HEADINGS + "S,l,1,S\n" * 600 + "S,r,6,end\n" * 2, LOOP, EXPLORING | {"importance": "ordinary"})
