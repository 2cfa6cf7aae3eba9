"""What later versions must keep: the run that a seed gives, and the files that earlier ones saved.

These figures were recorded from qboard itself, so they show that nothing has changed, not that it is right.
"""

import json
import zlib

import pytest

from engine.commands import Advance, Return, Seek
from engine.explain.formula import formula_lines
from engine.explain.updates import explain
from engine.files.runs import load_run, save_run
from engine.formula.terms import plain
from engine.native.rng import STREAM_VERSION
from engine.process.results import q_by_name, values_by_name
from tests.engine.histories import FORMAT_1, FORMAT_2, ROOM, after

PINNED_STREAM = 1
KEPT = FORMAT_1 / "every-edit.qboard"
MOMENTS = {  # what the release that saved each run showed of it
    folder / f"{name}.qboard": moments
    for folder in (FORMAT_1, FORMAT_2)
    for name, moments in json.loads((folder / "moments.json").read_text(encoding="utf-8")).items()
}


def path_taken(simulation):
    now = simulation.snapshot(whole=True)
    return now.episodes, zlib.crc32(now.visits.astype("<i8").tobytes())


@pytest.mark.parametrize(
    ("world", "settings", "episodes", "visits"),
    [
        (ROOM, {"algorithm": "q-learning"}, 334, 0x3FEAA9B3),
        (ROOM, {"algorithm": "sarsa"}, 330, 0x235BCF60),
        (ROOM, {"algorithm": "expected-sarsa"}, 334, 0x37EFF4C9),
        (ROOM, {"algorithm": "double-q"}, 314, 0x3BBAC6EB),
        (ROOM, {"algorithm": "sarsa-lambda"}, 343, 0x495E2FBC),
        (ROOM, {"algorithm": "q-lambda"}, 354, 0x15034306),
        (ROOM, {"algorithm": "monte-carlo"}, 337, 0x9A7807F0),
        (ROOM, {"algorithm": "dyna-q"}, 344, 0x002AE84C),
        (ROOM, {"algorithm": "prioritized-sweeping"}, 361, 0x6B0AF11E),
        (ROOM, {"algorithm": "td0"}, 71, 0x54F14EA8),
        (ROOM, {"algorithm": "monte-carlo-v"}, 71, 0x54F14EA8),
        (ROOM, {"behaviour": "softmax"}, 306, 0xB91CA9C0),
        ("lecture-2", {"epsilon": 0.3}, 841, 0xF547D4D0),
        ("four-by-three", {}, 194, 0xFCB6D50D),
        ("max-bias", {}, 1718, 0x3697CAC9),
        ("cat-and-mouse", {}, 267, 0xF1FDDE02),
    ],
)
def test_a_seed_gives_the_run_that_it_always_gave(world, settings, episodes, visits):
    found = STREAM_VERSION, *path_taken(after([Advance(2000)], world, seed=1, **settings))
    assert found == (PINNED_STREAM, episodes, visits), "If this change is meant, raise STREAM_VERSION and pin it anew."


def test_a_file_of_format_1_opens_where_it_was_saved():
    simulation = load_run(KEPT)
    now = simulation.snapshot()
    assert (now.steps, now.episodes) == (510, 56)
    assert (simulation.settings.algorithm, simulation.settings.alpha) == ("prioritized-sweeping", 0.25)
    assert q_by_name(now)["A1"] == {
        "north": 0.29992144464391046,
        "east": -0.8843405853744042,
        "south": 1.5168174333705469,
        "west": 0.27518581988163643,
    }
    assert len({type(logged.edit) for logged in now.history.edits}) == 8
    assert values_by_name(simulation.apply(Seek(150)))["A1"] == 3.118058824164219
    simulation.do(Return())
    assert simulation.settings.alpha == 0.5


def test_a_file_of_format_1_goes_on():
    simulation = load_run(KEPT)
    assert simulation.apply(Advance(1000)).steps == 1510
    if STREAM_VERSION == 1:
        assert path_taken(simulation) == (187, 0x1366849D)


def moment(simulation):
    now = simulation.snapshot(whole=True)
    said = explain(now.last_step, now.world).lines() if now.last_step else map(plain, formula_lines(now))
    numbers = (now.q + 0.0).round(9).tolist(), now.values.round(9).tolist(), now.visits.tolist()
    checksum = zlib.crc32(repr(numbers).encode())
    return {"steps": now.steps, "episodes": now.episodes, "numbers": checksum, "says": " | ".join(said)}


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("file", MOMENTS, ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_a_run_of_an_earlier_release_shows_its_present_its_past_and_its_future(file, saved_again, tmp_path):
    simulation = load_run(file)
    if saved_again:
        save_run(simulation, tmp_path / "again.qboard")
        simulation = load_run(tmp_path / "again.qboard")
    at = simulation.process.steps
    moments = [moment(simulation)]
    for command in (Seek(at * 3 // 4), Seek(at // 4), Advance(at + 300), Return()):
        simulation.do(command)
        moments.append(moment(simulation))
    assert moments == MOMENTS[file]


@pytest.mark.parametrize("name", ["sarsa-lambda", "double-q", "dyna-q", "monte-carlo-at-an-end", "traces-by-count"])
def test_a_migrated_step_has_the_updates_that_computing_it_again_gives(name):
    simulation = load_run(FORMAT_1 / f"{name}.qboard")
    migrated = simulation.snapshot().last_step
    simulation.do(Seek(0))
    computed = simulation.apply(Seek(migrated.number)).last_step
    assert (migrated.n_updates, migrated.next_action) == (computed.n_updates, computed.next_action)
    for one, other in zip(migrated.updates, computed.updates, strict=True):
        assert one._replace(weights=None) == pytest.approx(other._replace(weights=None))


def test_an_old_run_that_never_used_monte_carlo_gets_its_cut_off():
    assert load_run(FORMAT_1 / "monte-carlo.qboard").settings.get("cut_off") == 0
    assert load_run(FORMAT_1 / "sarsa.qboard").settings.get("cut_off") == 1000
