"""What is done only for speed changes no result."""

import numpy as np
import pytest

from engine import Run, solve
from engine.commands import SetValue
from engine.solver import exact
from engine.worlds import tabular
from tests.engine.planning_worlds import open_grid

SLIPPERY = "step_reward = -1\nslip = { forward = 0.7, left = 0.2, right = 0.1 }"


@pytest.mark.parametrize(("goal", "rewards_kept"), [("terminal = true", 3), ("terminal = true, reward = 5", 16 * 12)])
def test_chances_that_are_stored_once_give_the_same_run(monkeypatch, goal, rewards_kept):
    once = Run(open_grid(4, SLIPPERY, goal)).train(200)
    monkeypatch.setattr(tabular, "_repeats", lambda items, period: False)
    in_full = Run(open_grid(4, SLIPPERY, goal)).train(200)
    short, long = (run.simulation.world.dynamics for run in (once, in_full))
    assert (len(short.thresholds), len(short.rewards), len(long.thresholds)) == (3, rewards_kept, 16 * 12)
    assert (once.steps, once.q) == (in_full.steps, in_full.q)


def test_double_q_looks_ahead_to_a_value_that_was_typed_in():
    run = Run(open_grid(2), algorithm="double-q", gamma=0.5)
    for state in range(3):
        run.simulation.do(SetValue(state, 2, 8.0))
    update = run.step("north")
    assert update["target"] == -1 + 0.5 * 8


def test_double_q_counts_updates_beyond_what_a_byte_holds():
    run = Run(open_grid(2), algorithm="double-q", alpha="1/n").train(steps=5000)
    now = run.simulation.snapshot()
    rows = now.memory
    counts = np.stack([rows["first_updates"], rows["second_updates"]])
    assert counts.max() > 2 * 255
    assert counts.sum(axis=0).tolist() == now.visits.ravel()[rows["entries"]].tolist()
    run.train(episodes=1)
    last = run.simulation.snapshot()
    step = last.last_step
    row = last.memory["entries"].tolist().index(step.state * 4 + step.action)
    count = last.memory[("first_updates", "second_updates")[step.table]][row]
    assert count > 255
    assert step.alpha == 1 / count


def test_an_undiscounted_grid_takes_one_linear_solve(monkeypatch):
    solves = []
    evaluate = exact.evaluate
    world = open_grid(30, SLIPPERY)
    monkeypatch.setattr(exact, "evaluate", lambda *arguments: solves.append(1) or evaluate(*arguments))
    quick = solve(world, gamma=1).snapshot().values
    assert len(solves) == 1
    monkeypatch.setattr(exact, "MAX_ELIMINATED", world.size)  # which gives it no head start
    np.testing.assert_allclose(quick, solve(world, gamma=1).snapshot().values, rtol=0, atol=1e-8)
