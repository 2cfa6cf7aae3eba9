"""Compiled code is kept between launches, and nothing that is wrong with what was kept can stop a launch."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.commands import Advance
from engine.core import policy_arrays
from engine.native import cache
from engine.simulation import Simulation

PROJECT = Path(__file__).parents[2]
PROGRAM = """
import numpy as np
from engine.core import policy_arrays
print(policy_arrays.softmax(np.zeros((5000, 4)), 1)[0, 0])
print(len(policy_arrays._weigh_in_place.dispatcher.stats.cache_hits))
"""


def launch(folder, program=PROGRAM, project=PROJECT):
    environment = os.environ | {"QBOARD_CACHE": str(folder), "PYTHONPATH": str(project)}
    return subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=project, text=True).split()


def test_a_damaged_file_is_a_cache_miss_and_is_written_again(tmp_path):
    assert launch(tmp_path) == ["0.25", "0"]
    inner, outer = sorted((path for path in tmp_path.rglob("*") if path.is_file()), reverse=True)
    inner.write_bytes(b"")
    outer.write_bytes(outer.read_bytes()[:-100])
    assert launch(tmp_path) == ["0.25", "0"]
    assert launch(tmp_path) == ["0.25", "1"]


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-1], lambda old: old[:40] + b"?" + old[41:]])
def test_only_what_was_written_is_read(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("QBOARD_CACHE", str(tmp_path))
    cache.write("entry", b"machine code" * 10)
    assert cache.read("entry") == b"machine code" * 10
    path = cache.cache_folder() / "entry"
    path.write_bytes(damage(path.read_bytes()))
    assert cache.read("entry") is None


def test_a_whole_file_that_cannot_be_loaded_is_a_miss_too(tmp_path):
    program = "from engine.native import cache\ncache.read = lambda name: b'not a pickle'" + PROGRAM
    assert launch(tmp_path, program) == ["0.25", "0"]


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("QBOARD_CACHE", str(tmp_path / "file"))
    cache.write("entry", b"machine code")
    assert cache.read("entry") is None


def test_a_constant_in_any_file_of_the_engine_changes_the_folder(tmp_path):
    shutil.copytree(PROJECT / "engine", tmp_path / "engine", ignore=shutil.ignore_patterns("__pycache__"))
    program = "from engine.native import cache; print(cache.sources_hash())"
    hashes = launch(tmp_path, program, project=tmp_path)
    for name in ("core/moves.py", "compare/results.py"):
        with (tmp_path / "engine" / name).open("a") as file:
            file.write("CHANGED = 1\n")
        hashes += launch(tmp_path, program, project=tmp_path)
    assert len(set(hashes)) == 3


def test_llvm_keeps_neither_a_compiled_functions_code_nor_its_pass_managers(monkeypatch):
    binding = pytest.importorskip("llvmlite.binding")
    policy_arrays.softmax(np.zeros((5000, 4)), 1)
    library = next(iter(policy_arrays._weigh_in_place.dispatcher.overloads.values())).library
    assert not list(library.get_defined_functions())
    freed = []
    free = binding.ffi.lib.LLVMPY_DisposeNewModulePassManger
    monkeypatch.setitem(binding.ffi.lib._fntab, "LLVMPY_DisposeNewModulePassManger", lambda it: freed.append(free(it)))
    binding.create_new_module_pass_manager().close()
    assert len(freed) == 1


def test_a_loop_is_kept_without_the_long_names_of_its_types_and_parts():
    pytest.importorskip("numba")
    run = Simulation.of("cliff")
    run.do(Advance(steps=1))
    result = next(iter(run.process.loop.dispatcher.overloads.values()))
    assert len(result.fndesc.mangled_name) < 1000
    assert len(result.referenced_envs or ()) <= 1  # numba lists them only for what came from the cache


def test_importing_the_engine_does_not_load_the_compiler(tmp_path):
    assert launch(tmp_path, "import sys, engine.api; print('numba' in sys.modules)") == ["False"]
