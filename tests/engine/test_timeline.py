import itertools
import random
from itertools import pairwise
from types import SimpleNamespace

import pytest

from engine.algorithms.registry import LEARNERS
from engine.commands import (
    Advance,
    Back,
    ChangeWorld,
    Choose,
    Configure,
    Improve,
    Place,
    Reset,
    Return,
    Seek,
    SetPolicy,
    SetValue,
    Watch,
)
from engine.core.work import Stopping
from engine.errors import InputError
from engine.learning.checks import check_learner
from engine.simulation import Simulation
from engine.timeline import history, timeline
from tests.engine.histories import EAST, NARROW, ROOM, TABULAR, WALLED, after, bits, grid, learning_at_once

DECAYING = {"epsilon": 0.3, "epsilon_decay": 0.99, "alpha": 0.5, "alpha_decay": 0.99}


@pytest.fixture
def crowded(monkeypatch):
    """A checkpoint after every chunk, and room for only a few."""
    monkeypatch.setattr(timeline, "CHUNK_SECONDS", 0.0)
    monkeypatch.setattr("engine.core.work.CHUNK_SECONDS", 0.0)
    monkeypatch.setattr(timeline, "_FIRST_CHUNK", 7)
    monkeypatch.setattr(timeline, "_CHECKPOINT_MARGIN", 3)
    monkeypatch.setattr(timeline, "MAX_CHECKPOINTS", 5)
    monkeypatch.setattr(timeline, "SECONDS_PER_BYTE", 0.0)


@pytest.mark.parametrize(
    ("world", "settings"),
    [
        *((ROOM, learning_at_once(algorithm)) for algorithm in LEARNERS),
        ("lecture-2", {}),
        ("four-by-three", {}),
        ("cat-and-mouse", {}),
    ],
)
def test_steps_chunks_and_one_jump_give_the_same_bits(world, settings):
    cuts = [0, *sorted(random.Random(1).sample(range(1, 600), 20)), 600]
    jump = bits(after([Advance(600)], world, **settings, **DECAYING))
    assert bits(after([Advance(1)] * 600, world, **settings, **DECAYING)) == jump
    assert bits(after([Advance(b - a) for a, b in pairwise(cuts)], world, **settings, **DECAYING)) == jump


def test_a_jump_of_episodes_equals_its_steps():
    jump = after([Advance(episodes=3000)], **DECAYING)  # enough for the curve's buckets to merge
    assert jump.process.episodes == 3000
    assert bits(after([Advance(jump.process.steps)], **DECAYING)) == bits(jump)


def any_edit(luck, simulation, algorithms):
    state = luck.randrange(simulation.world.size)
    action = luck.randrange(4)
    return luck.choice(
        [
            Configure(
                {luck.choice(["alpha", "epsilon", "gamma", "lambda", "epsilon_decay"]): luck.choice([0, 0.5, 1])}
            ),
            Configure({"epsilon": luck.random()}),
            Configure({"algorithm": luck.choice(algorithms)}),
            Improve(),
            Choose(action),
            Place(state),
            SetValue(state, action, luck.uniform(-5, 5)),
            SetPolicy(state, action),
            ChangeWorld(luck.choice([ROOM, WALLED, NARROW])),
        ]
    )


def straight(script, step, settings):
    """The run that never went back: each edit made at its step, with no checkpoints."""
    simulation = Simulation.of(ROOM, **settings)
    simulation.timeline.keeps_checkpoints = False
    for at, edit in script:
        if at <= step:
            simulation.do(Advance(at - simulation.process.steps))
            simulation.do(edit)
    simulation.do(Advance(step - simulation.process.steps))
    return simulation


@pytest.mark.parametrize("algorithm", LEARNERS)
@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_steps_jumps_edits_and_rewinds_equals_the_straight_run(crowded, algorithm, seed):
    luck = random.Random(f"{algorithm} {seed}")
    settings = {**learning_at_once(algorithm), "seed": seed, **DECAYING}
    others = ["q-learning", "sarsa"] if algorithm in TABULAR else []  # a network cannot go on as a table
    simulation = Simulation.of(ROOM, **settings)
    script = []
    for turn in range(60):
        end = simulation.timeline.branch.end
        moves = [Advance(1), Advance(luck.randrange(40)), Advance(60, episodes=1), Back(), Seek(luck.randint(0, end))]
        if luck.random() < 0.6:
            simulation.do(luck.choice(moves))
        else:
            edit = any_edit(luck, simulation, [algorithm, *others])
            step = simulation.process.steps
            before = bits(simulation)
            branch = simulation.timeline.branch
            try:
                simulation.do(edit)
            except InputError:
                assert bits(simulation) == before
                continue
            if step == end or simulation.timeline.branch is not branch:  # choosing SARSA's own a′ is no edit
                script = [*((at, made) for at, made in script if at <= step), (step, edit)]
        simulation.snapshot()
        check_learner(simulation.process.save())  # whatever a run comes to, it could be saved and opened
        if turn % 6 == 5:
            assert bits(simulation) == bits(straight(script, simulation.process.steps, settings))
    simulation.do(Advance(100))  # the walk may have ended with an edit at step 0, which leaves no checkpoint
    assert bits(simulation) == bits(straight(script, simulation.process.steps, settings))
    assert 0 < len(simulation.timeline.branch.checkpoints) <= 6


def test_going_forward_again_repeats_the_history_and_its_edits():
    simulation = after([Advance(30), Configure({"alpha": 0.7}), Advance(30), Place(3), Advance(30)])
    at_end = bits(simulation)
    assert simulation.apply(Seek(10)).settings.alpha == 0.1
    assert simulation.apply(Advance(80)).history.left is None
    assert bits(simulation) == at_end


def test_back_and_seek_stay_within_the_run():
    simulation = after([Advance(5)])
    assert simulation.apply(Back(9)).steps == 0
    assert bits(simulation) == bits(Simulation.of(ROOM))
    assert simulation.apply(Seek(99)).steps == 5


def test_an_edit_in_the_past_starts_a_branch_and_return_swaps_them():
    simulation = after([Advance(100)])
    first = bits(simulation)
    for command in (Seek(40), Configure({"alpha": 1}), Advance(10)):
        history = simulation.apply(command).history
    second = bits(simulation)
    assert (history.end, history.left) == (50, 100)
    assert simulation.apply(Return()).history.left == 50
    assert bits(simulation) == first
    simulation.do(Return())
    assert bits(simulation) == second


def test_a_refused_edit_in_the_past_keeps_the_future():
    simulation = after([Advance(100), Seek(40)])
    with pytest.raises(InputError):
        simulation.do(Place(999))
    assert simulation.snapshot().history[:3] == (100, (), None)


@pytest.mark.parametrize("restart", [[Reset()], [Reset(), Reset()], [Configure({"seed": 4}), Configure({"seed": 5})]])
def test_a_reset_can_be_undone(restart):
    simulation = after([Advance(60), SetValue(0, EAST, 3), Advance(40), Back(20)])
    before = bits(simulation)
    for command in restart:
        assert simulation.apply(command).steps == 0
    assert simulation.apply(Return()).history.end == 100
    assert bits(simulation) == before


def test_a_reset_before_the_first_step_can_be_undone_if_values_were_set():
    simulation = after([SetValue(0, EAST, 3)])
    assert simulation.apply(Reset()).q[0, EAST] == 0
    assert simulation.apply(Return()).q[0, EAST] == 3


def test_a_reset_keeps_the_settings_but_not_their_decay():
    simulation = after([Advance(200), Configure({"gamma": 0.5}), Reset()], **DECAYING)
    assert bits(simulation) == bits(Simulation.of(ROOM, gamma=0.5, **DECAYING))


def test_a_dragged_slider_is_logged_once():
    simulation = after([Advance(5), *(Configure({"alpha": step / 10}) for step in range(10))])
    assert [logged.edit for logged in simulation.snapshot().history.edits] == [Configure({"alpha": 0.9})]


@pytest.mark.parametrize("changes", [({"alpha": 0.2, "gamma": 0.5}, {"alpha": 0.7}), ({"gamma": 0.5}, {"alpha": 0.7})])
def test_a_slider_does_not_take_another_setting_out_of_the_log(changes):
    simulation = after([Advance(5), *map(Configure, changes), Advance(5), Seek(0)])
    update = simulation.apply(Seek(10)).last_step
    assert (update.alpha, update.gamma) == (0.7, 0.5)


def test_a_jump_can_be_stopped_and_edited_between_chunks():
    simulation = Simulation.of(ROOM)
    work = simulation.work(Advance())
    next(work)
    edited = simulation.process.steps
    simulation.do(Configure({"epsilon": 0.5}))
    next(work)
    work.close()
    commands = [Advance(edited), Configure({"epsilon": 0.5}), Advance(simulation.process.steps - edited)]
    assert bits(simulation) == bits(after(commands))


def test_checkpoints_keep_to_their_budget_and_spread_over_the_run(crowded, monkeypatch):
    monkeypatch.setattr(timeline, "_CHECKPOINT_MARGIN", 3)
    monkeypatch.setattr(timeline, "MAX_CHECKPOINTS", 1000)
    monkeypatch.setattr(timeline, "BUDGET", 100_000)
    simulation = after([Advance(1500)], grid("\n".join(["S" + "." * 9, *["." * 10] * 8, "." * 9 + "G"])))
    kept = simulation.timeline.branch.checkpoints
    assert 50_000 < sum(checkpoint.size for checkpoint in kept) <= 100_000
    assert max(b - a for a, b in pairwise([0, *(checkpoint.step for checkpoint in kept)])) < 3 * 1500 / len(kept)
    simulation.do(Reset())
    assert sum(checkpoint.size for checkpoint in simulation.timeline.left.checkpoints) <= 25_000


def test_a_watched_value_has_its_history():
    simulation = after([Advance(5)], "lecture-1")
    simulation.do(Watch(simulation.world.find_action(0, "east")))
    watched = simulation.apply(Advance(1)).history.watched
    assert watched.steps.tolist() == list(range(7))
    assert watched.values == pytest.approx([90 - 18 * 0.9**step for step in range(7)])
    assert simulation.apply(Back(2)).history.watched.steps.tolist() == list(range(5))
    assert simulation.apply(Watch(None)).history.watched is None


def test_a_watched_history_is_true_through_jumps_edits_and_branches():
    simulation = after([Watch(EAST), Advance(80), SetValue(0, EAST, 7), Advance(40), Seek(60), Place(0), Advance(70)])
    for _ in range(2):
        watched = simulation.apply(Return()).history.watched
        here = simulation.process.steps
        simulation.do(Watch(None))
        assert watched.values.tolist() == [simulation.apply(Seek(int(step))).q[0, EAST] for step in watched.steps]
        assert watched.steps[-1] == here
        simulation.do(Watch(EAST))


def test_the_few_readings_of_a_long_history_are_spread_over_the_run(monkeypatch):
    simulation = after([Advance(20_000)])
    clock = itertools.count(step=0.0002)  # time for 200 readings
    monkeypatch.setattr(history, "time", SimpleNamespace(thread_time=lambda: next(clock)))
    steps = history.history_of(simulation.timeline, EAST).steps
    assert max(steps[1:] - steps[:-1]) <= 200


def test_watching_ends_with_the_world_and_refuses_what_is_no_entry():
    simulation = after([Advance(5), Watch(EAST)])
    assert simulation.apply(ChangeWorld(NARROW)).history.watched is None
    for entry in (-1, 3 * 4, 999):
        with pytest.raises(InputError):
            simulation.do(Watch(entry))


@pytest.mark.parametrize("edited", [False, True])
def test_a_long_seek_leaves_a_checkpoint_unless_an_edit_stands_there(monkeypatch, edited):
    simulation = Simulation.of("cliff", alpha_decay=0.999)
    checkpoint_step = 30_000 - timeline._CHECKPOINT_MARGIN
    simulation.timeline.keeps_checkpoints = False
    for command in (Advance(steps=checkpoint_step), *[Improve()] * edited, Advance(steps=20_000)):
        simulation.do(command)
    simulation.timeline.keeps_checkpoints = True
    monkeypatch.setattr(timeline, "SECONDS_PER_BYTE", 1.0)  # so that no other is due
    monkeypatch.setattr(timeline, "LONGEST_GAP", 1e9)
    monkeypatch.setattr(timeline, "SLOW_BACK_SECONDS", 1e-7)
    monkeypatch.setattr("engine.core.work.CHUNK_SECONDS", 1e-7)
    simulation.do(Seek(30_000))
    assert [checkpoint.step for checkpoint in simulation.timeline.branch.checkpoints] == [checkpoint_step] * (
        not edited
    )


def test_both_branches_share_the_budget(crowded, monkeypatch):
    simulation = Simulation.of("cliff")
    monkeypatch.setattr(timeline, "MAX_CHECKPOINTS", 100)
    monkeypatch.setattr(timeline, "BUDGET", budget := 16 * simulation.apply(Advance(steps=50)).q.size * 12)
    for command in (Advance(steps=150), Reset(), Advance(steps=200)):
        simulation.do(command)
    left = simulation.timeline.left
    branch = simulation.timeline.branch
    assert left.size > 0
    assert 0.8 * budget < left.size + branch.size < 1.05 * budget


@pytest.fixture
def large(monkeypatch):
    """Any world counts as so large that no checkpoint is due, and that any replay is slow."""
    monkeypatch.setattr(timeline, "SECONDS_PER_BYTE", 1.0)
    monkeypatch.setattr(timeline, "LONGEST_GAP", 1e9)
    monkeypatch.setattr(timeline, "SLOW_BACK_SECONDS", 0.0)
    monkeypatch.setattr(timeline, "_CHECKPOINT_MARGIN", 30)


@pytest.mark.parametrize("jump", [Advance(steps=5000), Advance(episodes=40)])
def test_a_jump_in_a_large_world_leaves_a_checkpoint_for_back(large, jump):
    simulation = after([jump], ROOM)
    end = simulation.process.steps
    (checkpoint,) = simulation.timeline.branch.checkpoints
    assert checkpoint.step == (4970 if jump.steps else after([Advance(episodes=39)], ROOM).process.steps)
    simulation.do(Back())
    assert bits(simulation) == bits(after([Advance(end - 1)], ROOM))


def test_so_does_a_jump_whose_checkpoints_become_large_only_on_the_way(large, monkeypatch):
    monkeypatch.setattr(timeline, "CHUNK_SECONDS", 0.0)
    monkeypatch.setattr(timeline.Learner, "checkpoint_bytes", property(lambda learner: learner.steps))
    simulation = after([Advance(5000)], ROOM)
    assert [checkpoint.step for checkpoint in simulation.timeline.branch.checkpoints] == [4970]


def test_so_does_a_jump_that_is_stopped(large):
    simulation = after([], ROOM)
    work = simulation.work(Advance())
    next(work)
    heard_at = simulation.process.steps
    with pytest.raises(Stopping):
        work.throw(Stopping())
    assert [checkpoint.step for checkpoint in simulation.timeline.branch.checkpoints] == [heard_at]
    assert heard_at < simulation.process.steps <= heard_at + 30
    assert bits(simulation) == bits(after([Advance(simulation.process.steps)], ROOM))


def test_saving_a_large_run_does_not_push_out_the_checkpoint_for_back(large, monkeypatch):
    monkeypatch.setattr(timeline, "BUDGET", 1)
    simulation = after([Advance(5000)], ROOM)
    monkeypatch.setattr(timeline, "SLOW_BACK_SECONDS", 1e9)
    assert simulation.timeline.present().step == 5000
    assert [checkpoint.step for checkpoint in simulation.timeline.branch.checkpoints] == [4970]
