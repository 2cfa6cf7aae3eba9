"""A damaged saved run gives a sound run or a clear refusal, and never a crash."""

import io
import json
import random
import sys
import tracemalloc
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from numpy.lib import recfunctions

from engine.algorithms.registry import LEARNERS, PLANNERS
from engine.commands import Advance, Return, Seek
from engine.core.saved_arrays import UnsoundError
from engine.errors import InputError
from engine.explain.updates import explain
from engine.files import archive
from engine.files.runs import load_run, save_run
from engine.learning.checks import check_learner
from engine.process.results import results
from tests.engine.histories import FORMAT_1, FORMAT_2, SMALL_NET, WALLED, after, bits, eventful, learning_at_once

ODD_NUMBERS = [-1, 0, 1, 4, 11, 12, 47, 48, 64, 255, 2**31, 2**53, 2**63 - 1, -(2**63)]
ODD_FLOATS = [np.nan, np.inf, -np.inf, -1.0, 0.0, 1e308, 2.0]
ODD_VALUES = [*ODD_NUMBERS, *ODD_FLOATS, None, True, "", "sarsa", "value-iteration", "Place", [], {}, [1, 1], 10**30]
WITH_WEIGHTS = {"baird": {}, "mountain-car": {"tiles": 2}, "cart-pole": SMALL_NET}
GOAL_ENTRY = WALLED.find_state("D3") * 4


@pytest.fixture
def path(tmp_path):
    save_run(eventful(), tmp_path / "run.qboard")
    return tmp_path / "run.qboard"


def members(path):
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def rezip(path, contents, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as zipped:
        for name, content in contents.items():
            zipped.writestr(name, content)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def named(contents, array):
    return next(name for name in contents if name.startswith(f"arrays/{array}."))


def opens(path):
    """Whether it opens; and if it does, that it can be used."""
    try:
        simulation = load_run(path)
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
        return False
    for command in (Advance(0), Advance(60), Seek(450), Advance(20), Seek(310), Seek(160), Seek(120), Return()):
        with suppress(InputError):  # an edit in the log may be impossible where it stands
            if not isinstance(command, Seek) or simulation.timeline.branch.end > command.step:
                now = simulation.apply(command)
                assert np.isfinite(now.values).all()
                assert now.last_step is None or explain(now.last_step, now.world).lines()
                assert now.states is not None or json.dumps(results(now), allow_nan=False, default=dict)
    return True


def test_mutated_bytes_give_the_same_run_or_a_refusal(path):
    luck = random.Random(0)
    whole = path.read_bytes()
    expected = bits(load_run(path))
    refused = 0
    for _ in range(300):
        content = bytearray(whole)
        place = luck.randrange(len(whole))
        content[place : place + luck.choice([1, 1, 1, 4, 10**6])] = luck.randbytes(luck.choice([0, 1, 1, 1, 4]))
        path.write_bytes(content)
        if opens(path):
            assert bits(load_run(path)) == expected
        else:
            refused += 1
    assert refused > 200


def mutate_array(luck, content):
    array = np.load(io.BytesIO(content))
    column = array[luck.choice(array.dtype.names)] if array.dtype.names else array
    if luck.random() < 0.1 or not array.size:
        return npy(luck.choice([array[1:], np.zeros(array.shape, luck.choice(["f4", "i8", "u8", "?", "U1", ">f8"]))]))
    odd = np.array(luck.choice(ODD_FLOATS if column.dtype.kind == "f" else ODD_NUMBERS))
    column[luck.randrange(len(column))] = odd.astype(column.dtype)
    return npy(array)


def mutate_json(luck, content):
    parent = table = json.loads(content)
    while True:
        key = luck.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key]) or luck.random() < 0.1:
            break
        parent = parent[key]
    parent[key] = luck.choice(ODD_VALUES)
    if luck.random() < 0.1:
        del parent[key]
    return json.dumps(table)


def mutate_bytes(luck, content):
    place = luck.randrange(min(len(content), 128))
    return content[:place] + luck.choice([b"", b"#", b".", b"(", b"9", b"'", b"\xff"]) + content[place + 1 :]


@pytest.mark.parametrize(
    "kind", [*LEARNERS, "policy-iteration", "cat-and-mouse", "traces-by-count", "format-2", *WITH_WEIGHTS]
)
def test_mutated_members_give_a_run_or_a_refusal(path, kind):
    luck = random.Random(kind)
    outcomes = set()
    if kind in LEARNERS:
        save_run(eventful(**learning_at_once(kind)), path)
    elif kind in WITH_WEIGHTS:
        save_run(after([Advance(500)], kind, **WITH_WEIGHTS[kind]), path)
    elif kind == "format-2":
        path.write_bytes((FORMAT_2 / "n-step-sarsa.qboard").read_bytes())
    elif kind == "traces-by-count":
        path.write_bytes((FORMAT_1 / f"{kind}.qboard").read_bytes())
    else:
        save_run(after([Advance(500)], **{"algorithm" if kind in PLANNERS else "world": kind}), path)
    whole = members(path)
    arrays = [name for name in whole if name.endswith(".npy")] + [
        named(whole, "plan" if kind in PLANNERS else "run")
    ] * 5
    for _ in range(60):
        choices = [(luck.choice(arrays), mutate_array)] * 3 + [("run.json", mutate_json)] * 2
        name, mutate = luck.choice([*choices, (luck.choice(list(whole)), mutate_bytes)])
        rezip(path, whole | {name: mutate(luck, whole[name])})
        outcomes.add(opens(path))
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("algorithm", "name", "field", "value"),
    [
        ("q-learning", "run", "position", WALLED.end),
        ("q-learning", "run", "position", GOAL_ENTRY // 4),
        ("q-learning", "run", "action", 4),
        ("q-learning", "run", "forced_action", 64),
        ("q-learning", "run", "steps", 7),
        ("q-learning", "run", "curve_shift", 64),
        ("q-learning", "run", "episodes", 499),
        ("q-learning", "run", "episode_steps", 25),
        ("q-learning", "run", "n_updates", -1),
        ("q-learning", "run", "epsilon", 2),
        ("q-learning", "run", "reason", 9),
        ("q-learning", "q", None, np.nan),
        ("q-learning", "last_step", "next_state", 12),
        ("q-learning", "last_step", "action", 4),
        ("q-learning", "table", None, 4),
        ("q-learning", "table", None, -2),
        ("q-learning", "trail", None, 48),
        ("q-learning", "curve", None, np.inf),
        ("sarsa", "last_step", "next_action", 4),
        ("double-q", "last_step", "next_action", 4),
        ("td0", "values", None, np.nan),
        ("double-q", "memory.first_updates", None, -1),
        ("q-lambda", "memory.entries", None, GOAL_ENTRY),
        ("dyna-q", "memory.entries", None, 48),
        ("dyna-q", "memory.next_states", None, 12),
        ("dyna-q", "updates", "entry", -1),
        ("prioritized-sweeping", "memory.priorities", None, -1),
        ("monte-carlo", "memory.discounts", None, 2),
    ],
)
def test_each_index_and_number_is_checked(algorithm, name, field, value):
    simulation = eventful(algorithm=algorithm)
    while simulation.snapshot().last_step.terminal:
        simulation.do(Advance(1))
    checkpoint = simulation.process.save()
    check_learner(checkpoint)
    (checkpoint.arrays[name][field] if field else checkpoint.arrays[name])[0] = value
    with pytest.raises(UnsoundError):
        check_learner(checkpoint)


@pytest.mark.parametrize(
    ("world", "name", "field", "value"),
    [
        ("baird", "weights", None, np.nan),
        ("baird", "weight_updates", "index", 8),
        ("baird", "weight_updates", "new", np.inf),
        ("mountain-car", "weight_updates", "index", -1),
        ("mountain-car", "point", None, 0.7),
        ("mountain-car", "points", None, np.nan),
        ("mountain-car", "moves", None, 501),
        ("cart-pole", "weights", None, 1e12),
        ("cart-pole", "previous_weights", None, np.nan),
        ("cart-pole", "memory.target_weights", None, np.inf),
        ("cart-pole", "memory.gradient_squares", None, -1),
        ("cart-pole", "memory.next_states", None, 6**4 + 1),
        ("cart-pole", "memory.readings", None, np.nan),
    ],
)
def test_each_weight_and_point_is_checked(world, name, field, value):
    checkpoint = after([Advance(500)], world, **WITH_WEIGHTS[world]).process.save()
    check_learner(checkpoint)
    (checkpoint.arrays[name][field] if field else checkpoint.arrays[name])[0] = value
    with pytest.raises(UnsoundError):
        check_learner(checkpoint)


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("features", "features.csv", "features: 'features.csv' is unknown"),  # a saved run names no other file
        ("features", "state,f\ns1,1\n", "no row for s2"),
        ("features", "one-hot", "weights"),
        ("features", "none", "damaged"),
        ("weights", "weights.csv", "is not a number"),
        ("without", "w9", "no feature 'w9'"),
    ],
)
def test_features_that_do_not_fit_their_run_are_refused(path, setting, value, cause):
    save_run(after([Advance(20)], "baird"), path)
    whole = members(path)
    manifest = json.loads(whole["run.json"])
    for settings in manifest["settings"]:
        settings[setting] = value
    rezip(path, whole | {"run.json": json.dumps(manifest)})
    with pytest.raises(InputError, match=cause):
        load_run(path)


def test_an_entry_may_not_be_remembered_twice():
    checkpoint = eventful(algorithm="prioritized-sweeping").process.save()
    entries = checkpoint.arrays["memory.entries"]
    with pytest.raises(UnsoundError, match="entries"):
        check_learner(replace(checkpoint, arrays=checkpoint.arrays | {"memory.entries": entries * 0 + entries[0]}))


def test_records_are_read_by_field_name(path):
    whole = members(path)
    expected = bits(load_run(path))
    run = np.load(io.BytesIO(whole[named(whole, "run")]))
    fields = run.dtype.names[::-1]
    other = recfunctions.require_fields(run, [("later", "f8"), *((name, run.dtype[name]) for name in fields)])
    rezip(path, whole | {named(whole, "run"): npy(other)})
    assert bits(load_run(path)) == expected


@pytest.mark.parametrize(
    ("file", "array"), [(None, "run"), (None, "last_step"), (None, "updates"), ("dyna-q", "run"), ("dyna-q", "last")]
)
def test_a_missing_field_is_refused_by_name(path, file, array):
    whole = members(path if file is None else FORMAT_1 / f"{file}.qboard")
    records = np.load(io.BytesIO(whole[named(whole, array)]))
    unused_since_format_1 = ("trace_decay", "accumulate", "planning_steps")
    for field in set(records.dtype.names).difference(unused_since_format_1):
        rezip(path, whole | {named(whole, array): npy(recfunctions.drop_fields(records, field))})
        with pytest.raises(InputError, match=f"damaged: '{field}'"):
            load_run(path)


def test_a_missing_setting_is_refused_unless_it_is_another_algorithms(path):
    whole = members(path)
    for name, harmless in {"gamma": False, "soft_max": False, "constant_alpha": False, "lambda": True}.items():
        table = json.loads(whole["run.json"])
        del table["settings"][0][name]
        rezip(path, whole | {"run.json": json.dumps(table)})
        assert opens(path) == harmless


def test_each_refusal_names_its_cause(path):
    whole = members(path)
    table = json.loads(whole["run.json"])
    imports = {"run.json": json.dumps(table | {"worlds": ["gym:this:Env-v0"]}), "worlds/0.toml": ""}
    for contents, cause in [
        (whole | {"run.json": json.dumps(table | {"format": 99, "novelty": 1})}, "A newer qboard .* format 99"),
        ({"other.txt": ""}, "'run.json' is missing"),
        (whole | {"worlds/0.toml": "map = 3"}, "worlds/0.toml: map"),
        (whole | {named(whole, "q"): npy(np.array([print] * 192))}, "'arrays/q.* is not valid"),
        (whole | imports, "worlds/0.toml: gym:this:Env-v0"),
    ]:
        rezip(path, contents)
        with pytest.raises(InputError, match=cause):
            load_run(path)
    assert "this" not in sys.modules
    path.write_text("map = 'S'")
    with pytest.raises(InputError, match="not a saved run"):
        load_run(path)
    with pytest.raises(InputError, match="cannot be read"):
        load_run(path.with_name("none.qboard"))


def test_what_is_oversized_is_refused_before_it_is_allocated(path, monkeypatch):
    whole = members(path)
    table = json.loads(whole["run.json"])
    table["checkpoints"][0]["arrays"]["q"]["shape"] = [2**40]
    monkeypatch.setattr(archive, "MAX_INFLATION", 2**22)
    for contents, cause in [({"run.json": b" " * 2**23}, "larger than"), ({"run.json": json.dumps(table)}, "'q'")]:
        rezip(path, whole | contents, zipfile.ZIP_DEFLATED)
        tracemalloc.start()
        with pytest.raises(InputError, match=cause):
            load_run(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2**21
    monkeypatch.setattr(archive, "LARGEST_RUN", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        load_run(path)
