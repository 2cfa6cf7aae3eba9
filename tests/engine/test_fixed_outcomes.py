"""A step whose outcome is fixed, as in a recorded episode."""

import pytest

from engine.commands import Advance, Choose, FixOutcome, Seek
from engine.errors import InputError
from engine.files.runs import load_run, save_run
from engine.simulation import Simulation


def with_fixed_steps():
    simulation = Simulation.of("cliff", alpha=0.5)
    for outcome in (FixOutcome(8.0, next_state=3), FixOutcome(2.0, next_state=20, cut_off=True)):
        simulation.do(Choose(0))
        simulation.do(outcome)
        simulation.do(Advance(steps=1))
    return simulation


def test_the_step_goes_as_it_was_fixed_also_in_a_run_saved_just_before_it(tmp_path):
    simulation = with_fixed_steps()
    first = simulation.apply(Seek(1)).last_step
    assert (first.next_state, first.new, first.cut_off) == (3, 4, False)
    save_run(simulation, tmp_path / "run.qboard")
    second = load_run(tmp_path / "run.qboard").apply(Advance(steps=1)).last_step
    assert (second.state, second.next_state, second.new, second.cut_off) == (3, 20, 1, True)


def test_later_steps_and_other_branches_follow_the_world():
    simulation = with_fixed_steps()
    later = simulation.apply(Advance(steps=2)).last_step
    assert (later.episode, later.episode_steps, later.cut_off) == (2, 2, False)
    simulation.do(Seek(1))
    simulation.do(Choose(1))
    assert simulation.apply(Advance(steps=1)).last_step.reward == -1


@pytest.mark.parametrize(
    "outcome",
    [FixOutcome(0.0, -1), FixOutcome(0.0, 49), FixOutcome(0.0, 0, next_start=49), FixOutcome(float("nan"), 0)],
)
def test_an_impossible_outcome_is_refused(outcome):
    with pytest.raises(InputError):
        Simulation.of("cliff").do(outcome)
