"""Which runs hold the work of which, what saving does to a file that is there, and what the store lets go."""

import zipfile

import numpy as np
import pytest

from engine import Run
from engine.commands import Advance, Back, ChangeWorld, Choose, Configure, Reset, Return, SetValue
from engine.errors import InputError
from engine.files import kept_runs
from engine.files.kept_runs import KeptRuns
from engine.files.runs import capture_branch, load_run, save_run
from engine.files.save import capture_run
from engine.simulation import Simulation
from engine.timeline.summary import continues, holds_all, summarise
from engine.worlds import load_world

ALPHA = Configure({"alpha": 0.3})


def cliff(*commands, **settings):
    simulation = Simulation.of("cliff", **settings)
    for command in commands:
        simulation.do(command)
    return simulation


def summary(simulation):
    return summarise(simulation.timeline.branch, simulation.timeline.left)


def steps_kept():
    return [kept.steps for kept in KeptRuns().runs()]


@pytest.mark.parametrize(
    ("commands", "is_held", "is_continued"),
    [
        ([], True, True),
        ([Advance(5)], True, True),
        ([Back(5)], True, True),
        ([ALPHA, Advance(5)], True, True),
        ([Back(5), ALPHA, Advance(50)], True, True),
        ([Back(5), ALPHA, Advance(50), Back(5), Configure({"alpha": 0.4})], False, False),
        ([Reset()], True, False),
        ([Reset(), Advance(1)], True, False),
        ([Reset(), Return()], True, True),
        ([Reset(), Advance(1), Reset()], False, False),
        ([Configure({"seed": 9}), Advance(50)], True, False),
        ([Configure({"algorithm": "value-iteration"}), Advance(1)], True, False),
    ],
)
def test_what_holds_and_what_continues_a_run(commands, is_held, is_continued):
    saved = summary(cliff(Advance(20)))
    run = summary(cliff(Advance(20), *commands))
    assert holds_all(run, saved) == is_held
    assert continues(run, saved) == is_continued


def test_a_longer_run_with_an_earlier_edit_is_another_run():
    assert not holds_all(summary(cliff(Advance(5), ALPHA, Advance(50))), summary(cliff(Advance(20))))


def test_a_value_set_by_hand_is_work():
    assert not holds_all(summary(cliff(Advance(5))), summary(cliff(SetValue(0, 0, 3.0))))


def test_revising_the_last_setting_or_action_goes_on_and_drops_nothing():
    simulation = cliff(Advance(3), Reset(), Advance(20), ALPHA, algorithm="sarsa")
    saved = summary(simulation)
    dropped = []
    simulation.timeline.on_dropped = dropped.append
    for command in (Configure({"alpha": 0.4}), Choose(0), Choose(1), Advance(1)):
        simulation.do(command)
    assert continues(summary(simulation), saved)
    assert dropped == []
    assert simulation.timeline.left.end == 3


def test_a_dropped_branch_is_a_run_of_its_own(tmp_path):
    simulation = cliff(Advance(300), ALPHA, Advance(200))
    q = simulation.snapshot().q
    dropped = []
    simulation.timeline.on_dropped = dropped.append
    for command in (Reset(), Return(), Return(), Advance(1), Reset()):
        simulation.do(command)
    (branch,) = dropped
    capture_branch(branch).save(tmp_path / "dropped.qboard")
    np.testing.assert_array_equal(load_run(tmp_path / "dropped.qboard").snapshot().q, q)


def test_python_moves_another_run_to_the_kept_runs_and_says_so(tmp_path, caplog):
    path = tmp_path / "long.qboard"
    Run("cliff").train(steps=500).save(path)
    before = path.read_bytes()
    Run("maze").train(steps=3).save(path)
    (kept,) = KeptRuns().runs()
    assert (kept.name, kept.steps, kept.path.read_bytes()) == ("long", 500, before)
    assert str(kept.path) in caplog.text
    assert Run(path).simulation.process.steps == 3


def test_a_run_goes_on_into_its_own_file_and_nothing_is_kept(tmp_path):
    path = tmp_path / "run.qboard"
    simulation = cliff(Advance(5), ALPHA, SetValue(0, 0, 1.5), Advance(5), ChangeWorld(load_world("windy")), Advance(5))
    for _ in range(3):
        assert save_run(simulation, path) == []
        simulation.do(Advance(5))
    Run(path).train(steps=5).save(path)
    assert steps_kept() == []


def test_a_run_that_cannot_be_opened_is_kept_and_another_kind_of_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "newer.qboard", "w") as archive:
        archive.writestr("run.json", '{"format": 999}')
    before = (tmp_path / "newer.qboard").read_bytes()
    Run("cliff").save(tmp_path / "newer.qboard")
    assert KeptRuns().runs()[0].path.read_bytes() == before
    (tmp_path / "notes.qboard").write_text("my notes")
    with pytest.raises(InputError, match="another kind"):
        Run("cliff").save(tmp_path / "notes.qboard")
    assert (tmp_path / "notes.qboard").read_text() == "my notes"


def test_a_run_that_cannot_be_moved_is_not_written_over(tmp_path):
    Run("cliff").train(steps=50).save(tmp_path / "run.qboard")
    KeptRuns().folder.write_text("in the way")
    with pytest.raises(InputError, match="could not be moved"):
        Run("maze").save(tmp_path / "run.qboard")
    assert load_run(tmp_path / "run.qboard").process.steps == 50


def test_trivial_runs_never_push_out_greater_ones(monkeypatch):
    monkeypatch.setattr(kept_runs, "MAX_RUNS", 3)
    store = KeptRuns()
    for steps in (5000, 5001, 5002, 100, *[1] * 7):
        store.put(capture_run(cliff(Advance(steps))), "run")
    assert steps_kept() == [1, 1, 1, 100, 5002, 5001, 5000]
    store.put(capture_run(cliff(Advance(4000))), "run")
    assert steps_kept() == [4000, 1, 1, 100, 5002, 5001]


def test_near_copies_and_reset_runs_count_for_what_they_hold(monkeypatch):
    monkeypatch.setattr(kept_runs, "MAX_RUNS", 2)
    store = KeptRuns()
    store.put(capture_run(cliff(Advance(200), Reset(), Advance(1))), "reset")
    for _ in range(4):
        store.put(capture_run(cliff(Advance(900))), "near copy", work=1)
    assert steps_kept() == [900, 900, 200]


def test_the_room_on_the_disk_goes_to_the_most_work(monkeypatch):
    store = KeptRuns()
    paths = [store.put(capture_run(cliff(Advance(steps))), "run") for steps in (900, 800, 700, 1)]
    monkeypatch.setattr(kept_runs, "MAX_BYTES", paths[1].stat().st_size)
    for steps in (2, 3):
        store.put(capture_run(cliff(Advance(steps))), "run")
    assert steps_kept() == [3, 2, 800, 900]


@pytest.mark.parametrize(
    ("title", "listed"),
    [("Cat & Mouse, 30 × 30", "Cat & Mouse, 30 × 30"), ("γ = 1: 5/2 <b>?\n", "γ = 1_ 5_2 _b___")],
)
def test_a_kept_run_has_its_title_but_for_the_signs_that_a_system_forbids(title, listed):
    KeptRuns().put(capture_run(cliff(Advance(5))), title)
    assert [kept.name for kept in KeptRuns().runs()] == [listed]
