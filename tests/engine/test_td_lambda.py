import pytest

from engine.explain.worked import WorkedSolution
from engine.formula.terms import plain
from engine.homework.replay import replay

CHAIN = "state,action,reward,next_state\nA,go,1,B\nB,go,2,C\nC,go,12,\n"
START = "state,value\nA,2\nB,4\nC,8\n"


def worked(**settings):
    done = replay(CHAIN, changes={"alpha": 0.5, "gamma": 0.5} | settings, q=START)
    solution = WorkedSolution(done.records, done.world)
    return done.snapshot().values.tolist(), [plain(solution[line].sum) for line in range(len(solution))]


def test_two_step_td_by_hand():
    values, sums = worked(algorithm="n-step-td", n=2)
    assert values == [3, 6, 10]
    assert sums[0] == "V(A) ← 2 + 0.5 · [ 4 − 2 ] = 3"


def test_the_traces_add_up_to_the_lambda_return_that_the_solution_shows():
    values, sums = worked(algorithm="td-lambda", lambda_=0.5)
    assert "G₂(A) = 1 + 0.5 · 2 + 0.5² · 8 = 4" in sums
    assert "Gλ(A) = 0.5 · 3 + 0.25 · 4 + 0.25 · 5 = 3.75" in sums
    assert values == pytest.approx([2 + 0.5 * (3.75 - 2), 5.5, 10])
