"""n-step SARSA on sums that were worked by hand."""

import pytest

from engine import Run, replay_steps
from engine.commands import Advance, Place
from engine.explain.updates import explain
from engine.explain.worked import WorkedSolution
from engine.formula.terms import plain
from engine.homework.mistakes import diagnose
from engine.homework.replay import replay
from engine.simulation import Simulation

CHAIN = "state,action,reward,next_state,next_action\nA,go,1,B,go\nB,go,2,C,go\nC,go,12,,"
Q = "state,go\nA,2\nB,4\nC,8"
HALVES = {"algorithm": "n-step-sarsa", "n": 2, "alpha": 0.5, "gamma": 0.5}


def test_each_update_stands_on_the_row_of_its_pair():
    updates = replay_steps(CHAIN, q=Q, **HALVES).updates
    # A: 1 + ½·2 + ¼·8 = 4.  B: 2 + ½·12 = 8.  C: 12.
    assert [(row["old"], row["target"], row["new"]) for row in updates] == [(2, 4, 3), (4, 8, 6), (8, 12, 10)]


def test_a_pair_that_lacks_its_rewards_when_the_table_ends_is_not_updated():
    result = replay_steps(CHAIN.removesuffix("\nC,go,12,,"), q=Q, **HALVES)
    assert [row["target"] for row in result.updates] == [4, None]
    assert result.q["B"]["go"] == 4


def test_it_explains_the_pair_that_was_updated_and_not_the_step_just_taken():
    done = replay(CHAIN, None, HALVES, Q)
    first, second, last = (explain(step, done.world) for step in done.records)
    assert plain(first.sum) == "No update yet: 1 of 2 rewards."
    assert plain(second.sum) == "Q(A,go) ← 2 + 0.5 · [ 4 − 2 ] = 3"
    assert plain(second.parts) == "G = 1 + 0.5 · 2 + 0.5² · 8 = 4"
    assert (plain(last.sum), last.others[-2:]) == ("Q(B,go) ← 4 + 0.5 · [ 8 − 4 ] = 6", "1.")
    assert WorkedSolution(done.records, done.world)[1].reason.endswith("G = 2 + 0.5 · 12 = 8.")


@pytest.mark.parametrize(("target", "words"), [(5, "not discounted"), (6, "wrong power"), (2, "Nothing is looked")])
def test_it_knows_its_own_mistakes(target, words):
    step = replay(CHAIN, None, HALVES, Q).records[1]
    assert words in diagnose(step, 2 + 0.5 * (target - 2), 1e-9)


def test_a_long_return_is_written_with_its_ends():
    now = Simulation.of("cliff", algorithm="n-step-sarsa", n=10, gamma=0.5, initial_q=8, seed=3).apply(Advance(10))
    assert plain(explain(now.last_step, now.world).parts).split(" + ")[4:5] == ["…"]
    assert " + 0.5¹⁰ · 8 " in plain(explain(now.last_step, now.world).parts)


def test_lowering_n_updates_the_pairs_that_have_waited_longer():
    run = Run("cliff", algorithm="n-step-sarsa", n=8).train(steps=5).set(n=2)
    assert len(run.step()["delayed"]) == 5
    assert len(run.step()["delayed"]) == 1


def test_no_return_is_made_of_steps_that_did_not_follow_one_another():
    simulation = Simulation.of("cliff", algorithm="n-step-sarsa", n=3)
    for command in (Advance(2), Place(5)):
        simulation.do(command)
    assert [simulation.apply(Advance(1)).last_step.n_updates for _ in range(3)] == [0, 0, 1]
