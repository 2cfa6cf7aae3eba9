"""Changing a grid's slip and step reward under a run."""

import numpy as np
import pytest

from engine.commands import Advance, Back, ChangeWorld, Return, Seek
from engine.editing.dynamics import with_dynamics
from engine.editing.painting import with_wall
from engine.files.runs import load_run, save_run
from engine.simulation import Simulation
from engine.timeline.summary import continues, summarise
from engine.worlds import load_world, parse_world

WORLD = load_world("four-by-three")


def slid(slip):
    return ChangeWorld(with_dynamics(WORLD, slip=slip, like=WORLD.file.slip), same_states=True)


def run(*commands, **settings):
    simulation = Simulation.of("four-by-three", **settings)
    for command in commands:
        simulation.do(command)
    return simulation


def summary(simulation):
    return summarise(simulation.timeline.branch, simulation.timeline.left)


@pytest.mark.parametrize(
    ("line", "slip", "expected"),
    [
        ("", 0.3, [0.7, 0.15, 0.15, 0]),
        ("slip = { forward = 0.6, left = 0.1, back = 0.3 }", 0.8, [0.2, 0.2, 0, 0.6]),
        ("slip = { forward = 0.8, left = 0.1, right = 0.1 }", 0, [1, 0, 0, 0]),
        ("slip = { forward = 0.7, left = 0.1, right = 0.1, back = 0.1 }", 1, [0, 1 / 3, 1 / 3, 1 / 3]),
    ],
)
def test_the_slip_keeps_its_directions(line, slip, expected):
    world = parse_world(f'{line}\nmap = "S.."')
    changed = with_dynamics(world, slip=slip, step_reward=-2, like=world.file.slip)
    assert list(dict(changed.file.slip).values()) == pytest.approx(expected)
    assert (changed.file.step_reward, list(changed.states)) == (-2, list(world.states))


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa-lambda", "n-step-sarsa", "dyna-q", "value-iteration"])
def test_a_drag_is_one_edit_and_replays_exactly(algorithm):
    simulation = run(Advance(steps=205), algorithm=algorithm)
    learned = simulation.snapshot().q
    for slip in (0.3, 0, 0.6):
        simulation.do(slid(slip))
    assert len(simulation.timeline.branch.edits) == 1
    assert np.array_equal(simulation.snapshot().q, learned, equal_nan=True)
    ended = simulation.apply(Advance(steps=300))
    assert simulation.apply(Seek(204)).world.file.slip.forward == 0.8
    assert np.array_equal(simulation.apply(Seek(505)).q, ended.q, equal_nan=True)


def test_a_drag_in_the_past_leaves_the_future_on_the_other_branch():
    simulation = run(Advance(steps=50), Back(10), slid(0.3), slid(0.4))
    assert simulation.apply(Return()).steps == 50


def test_a_wall_is_never_dropped_from_the_log():
    walled = ChangeWorld(with_wall(WORLD, (0, 1), wall=True))
    assert len(run(Advance(steps=50), walled, ChangeWorld(WORLD), slid(0.3)).timeline.branch.edits) == 3


def test_a_run_goes_on_from_its_saved_self_after_another_drag(tmp_path):
    simulation = run(Advance(steps=50), slid(0.3))
    save_run(simulation, tmp_path / "run.qboard")
    simulation.do(slid(0.5))
    assert continues(summary(simulation), summary(load_run(tmp_path / "run.qboard")))
