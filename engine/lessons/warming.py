"""Compiling what a built-in lesson needs before it is given, by playing it.

A lesson that has been warmed leaves a receipt in the cache, which lists the compiled code that was in use.
"""

import hashlib
from contextlib import suppress

from engine.core.work import finish
from engine.errors import InputError
from engine.evaluation import Evaluator
from engine.lessons.player import read_lesson
from engine.lessons.runs import Moment
from engine.native import IS_COMPILED, cache
from engine.planning.accuracy import measure_accuracy
from engine.planning.truth import find_truth, truth_query
from engine.resources import ROOT, built_in_lessons
from engine.simulation import Simulation
from engine.timeline.skill import SkillMeter

_MAX_SOLVED = 100_000  # entries of Q; the window too leaves a larger world unsolved until it is asked


def cold_lessons() -> list[str]:
    """The built-in lessons that warming would help, in teaching order. None, if nothing can be compiled and kept."""
    if not IS_COMPILED:
        return []
    key = _receipt_key()
    kept = {path.name for path in cache.cache_folder().glob("*")}
    cold = []
    for name in built_in_lessons():
        receipt = cache.read(f"{name}.{key}")
        if receipt is None or not kept.issuperset(receipt.decode().split()):
            cold.append(name)
    if cold and cache.is_writable():
        return cold
    return []


def warm(name: str) -> None:
    """Play every page of a built-in lesson, and do with its runs what "Try it here" would."""
    key = _receipt_key()
    moments = [page.moment for page in read_lesson(name).pages if page.moment is not None]
    for moment in {(moment.snapshot.world, moment.snapshot.settings): moment for moment in moments}.values():
        _try_out(moment)
    cache.write(f"{name}.{key}", " ".join(sorted(cache.names_in_use)).encode())


def _try_out(moment: Moment) -> None:
    """The learning screen also measures a run's skill, and judges it by the truth."""
    simulation = Simulation.begun(moment.snapshot.world, moment.snapshot.settings)
    simulation.process.load_loop()
    if SkillMeter.applies_to(simulation.process):
        Evaluator(simulation.process)
    if simulation.world.slots.size <= _MAX_SOLVED:
        snapshot = simulation.snapshot(whole=True)
        with suppress(InputError):  # not every world has exact values
            truth = finish(find_truth(truth_query(snapshot.world, snapshot.settings, snapshot.table)))
            measure_accuracy(snapshot, truth)


def _receipt_key() -> str:
    """A receipt holds for these lessons and worlds, on this kind of computer: a lab may share one home folder."""
    from engine.native import compiler

    digest = hashlib.sha256(compiler.machine().encode())
    for path in sorted([*(ROOT / "lessons").rglob("*.toml"), *(ROOT / "worlds").rglob("*.toml")]):
        digest.update(path.read_bytes())
    return f"{digest.hexdigest()[:16]}.receipt"
