import errno
import os
import subprocess
import sys
import threading
from itertools import count
from types import SimpleNamespace

import pytest

from engine.algorithms.registry import LEARNERS, PLANNERS
from engine.commands import Advance, Back, Choose, Configure, Reset, Return, Seek, Watch
from engine.core.atomic import atomic_file, write_atomically
from engine.core.work import finish
from engine.errors import InputError
from engine.files import manifest, save
from engine.files.runs import check_destination, load_run, open_run, save_run
from engine.files.save import capture_run
from engine.native.rng import STREAM_VERSION
from engine.timeline import timeline
from engine.training import Training
from tests.engine.histories import EAST, ROOM, after, bits, eventful, learning_at_once


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.qboard"


def assert_same_from_here(one, other, commands):
    assert bits(one) == bits(other)
    for command in commands:
        ends = [simulation.apply(command).history.end for simulation in (one, other)]
        assert (bits(one), ends[0]) == (bits(other), ends[1])


@pytest.mark.parametrize(
    ("world", "settings", "steps"),
    [("cliff", {}, 3_000_000), ("cliff", {"algorithm": "dyna-q"}, 300_000), ("cart-pole", {}, 6_000)],
)
def test_the_same_training_saves_the_same_bytes_on_a_slow_computer(tmp_path, monkeypatch, world, settings, steps):
    for name, chunk_seconds in (("fast", 0.0001), ("slow", 0.008)):
        monkeypatch.setattr(timeline, "time", SimpleNamespace(perf_counter=count(step=chunk_seconds).__next__))
        simulation = open_run(world, **settings)
        finish(Training(simulation, steps=steps).work())
        save_run(simulation, tmp_path / name)
    assert (tmp_path / "fast").read_bytes() == (tmp_path / "slow").read_bytes()
    assert len(simulation.timeline.branch.checkpoints) >= 2


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_run_reopens_where_it_was_with_its_past_and_future(path, algorithm):
    simulation = eventful(**learning_at_once(algorithm), epsilon_decay=0.99)
    simulation.do(Seek(250))  # an edit was made at this very step
    save_run(simulation, path)
    assert_same_from_here(simulation, load_run(path), [Advance(1), Advance(700), Back(), Seek(310), Seek(3), Reset()])


@pytest.mark.parametrize(
    ("world", "settings"),
    [("cat-and-mouse", {}), ("lecture-2", {"epsilon": 0.5}), (ROOM, {"alpha": "1/n", "until_stable": 3})],
)
@pytest.mark.parametrize("steps", [0, 3001])
def test_other_kinds_of_run_go_on_bit_for_bit(path, world, settings, steps):
    simulation = after([Advance(steps)], world, **settings)
    save_run(simulation, path)
    assert_same_from_here(simulation, load_run(path), [Advance(100), Seek(50)])


@pytest.mark.parametrize("algorithm", PLANNERS)
def test_a_planner_is_saved_too(path, algorithm):
    simulation = after([Advance(30), Configure({"gamma": 0.5}), Advance(30)], algorithm=algorithm)
    save_run(simulation, path)
    assert_same_from_here(simulation, load_run(path), [Advance(100), Seek(20)])


@pytest.mark.parametrize("edited", [False, True])
def test_a_large_run_is_saved_from_its_latest_checkpoint_unless_it_was_edited_there(path, monkeypatch, edited):
    monkeypatch.setattr("engine.timeline.timeline.BUDGET", 8000)  # so that the cliff counts as large
    simulation = open_run("cliff")
    simulation.do(Advance(steps=300))
    monkeypatch.setattr("engine.timeline.timeline.SLOW_BACK_SECONDS", -1)  # and its last checkpoint as long ago
    simulation.do(Configure({"epsilon": 1} if edited else {}))
    frozen = capture_run(simulation)
    assert (frozen.present in frozen.branch.checkpoints) != edited
    frozen.save(path)
    reopened = load_run(path)
    for command in (Advance(steps=50), Back(50), Back(), Advance(steps=9)):
        simulation.do(command)
        reopened.do(command)
        assert bits(reopened) == bits(simulation)


def test_the_branch_that_was_left_is_saved(path):
    simulation = eventful()
    for command in (Seek(320), Configure({"alpha": 1}), Advance(9)):
        simulation.do(command)
    save_run(simulation, path)
    assert_same_from_here(simulation, load_run(path), [Return(), Back(), Return()])


def test_a_choice_under_sarsa_still_waits_in_the_future(path):
    simulation = after([Advance(2)], algorithm="sarsa")
    simulation.do(Choose((simulation.snapshot().action + 1) % 4))
    simulation.do(Back())
    save_run(simulation, path)
    assert_same_from_here(simulation, load_run(path), [Advance(1), Back(), Configure({"alpha": 1}), Advance(1)])


def test_the_run_does_not_need_its_world_file(path, tmp_path):
    world = tmp_path / "mine.toml"
    world.write_text(ROOM.text, encoding="utf-8")
    save_run(open_run(world), path)
    world.unlink()
    assert open_run(str(path)).world.name == "mine"


def test_a_frozen_run_is_written_while_the_simulation_goes_on(path):
    simulation = eventful(algorithm="dyna-q")
    frozen = capture_run(simulation)
    then = bits(simulation)
    simulation.do(Configure({"alpha": 1}))
    writer = threading.Thread(target=frozen.save, args=[path])
    writer.start()
    simulation.do(Advance(5000))
    writer.join()
    reopened = load_run(path)
    assert (bits(reopened), reopened.snapshot().history.end) == (then, 500)


def test_options_change_a_saved_run_from_where_it_is_but_never_restart_it(path):
    save_run(after([Advance(50)], seed=3), path)
    assert bits(open_run(path, alpha=0.5, seed=3)) == bits(after([Advance(50), Configure({"alpha": 0.5})], seed=3))
    for changes in ({"seed": 4}, {"initial_q": 1}, {"algorithm": "value-iteration"}):
        with pytest.raises(InputError, match=f"run.qboard: Changing {next(iter(changes))} would begin"):
            open_run(path, **changes)


@pytest.mark.parametrize("step", [0, 250, 500])
def test_under_another_random_stream_it_goes_on_from_its_state_and_its_past_opens_at_checkpoints(
    path, monkeypatch, step
):
    simulation = eventful()
    simulation.do(Seek(step))
    monkeypatch.setattr(save, "STREAM_VERSION", STREAM_VERSION + 1)
    save_run(simulation, path)
    monkeypatch.undo()
    save_run(load_run(path), path)  # what is known of the past must survive a second saving
    reopened = load_run(path)
    then = bits(simulation)
    assert bits(reopened) == then
    assert [reopened.apply(Seek(wanted)).steps for wanted in (170, 449, 149)] == [150, 300, 0]
    reopened.do(Seek(step))
    assert bits(reopened) == then
    for command in (Advance(30), Watch(EAST), Back(10)):
        reopened.do(command)
    simulation.do(Advance(20))
    assert bits(reopened) == bits(simulation)


def test_a_history_past_the_limits_is_left_out_and_the_learner_kept(path, monkeypatch):
    simulation = eventful()
    monkeypatch.setattr(manifest, "MAX_EDITS", 3)
    save_run(simulation, path)
    reopened = load_run(path)
    assert reopened.snapshot().history.edits == ()
    assert_same_from_here(simulation, reopened, [Advance(30), Back(30)])


def test_a_full_disk_leaves_the_old_file_whole(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_run(after([Advance(5)]), path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"run\.qboard: .*No space left"):
        save_run(after([Advance(9)]), path)
    assert load_run(path).process.steps == 5
    assert list(path.parent.iterdir()) == [path]


def test_a_kill_in_mid_save_leaves_the_old_file_whole(path):
    save_run(after([Advance(5)]), path)
    program = """if True:
        import sys
        from pathlib import Path
        from engine.files import archive

        class Stalling(dict):
            def items(self):
                print("halfway", flush=True)
                sys.stdin.read()

        archive.write_archive(Path(sys.argv[1]), {"run.json": "x" * 10**6}, Stalling())
    """
    with subprocess.Popen(
        [sys.executable, "-c", program, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        said = child.stdout.readline()
        child.kill()
    assert said.strip() == b"halfway"
    assert load_run(path).process.steps == 5


def test_an_atomic_write_keeps_the_mode_and_undoes_itself_on_any_error(path):
    write_atomically(path, b"old")
    path.chmod(0o640)
    mode = path.stat().st_mode
    with pytest.raises(KeyError), atomic_file(path) as file:
        file.write(b"half")
        raise KeyError
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", mode)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("world.toml", "must end in .qboard"), ("no/run.qboard", "folder does not"), ("a.qboard", "not a file")],
)
def test_a_bad_destination_is_refused(tmp_path, name, cause):
    (tmp_path / "a.qboard").mkdir()
    with pytest.raises(InputError, match=cause):
        check_destination(tmp_path / name)
