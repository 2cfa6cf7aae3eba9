"""Every feature of the Python API."""

import random
import time
from functools import partial

from engine import Run, compare_setups, replay_steps, solve
from engine.commands import Advance
from engine.errors import InputError
from engine.worlds import load_world, parse_world
from tests.benchmarks import worlds
from tests.benchmarks.measuring import in_full, record, record_peak_memory, seconds, typical

LONG_JUMP = 100_000_000  # steps
PLANS = {
    "solve": {},
    "solve at γ = 1": {"gamma": 1},
    "solve for ε-greedy": {"epsilon": 0.1},
    "evaluate a policy": {"method": "policy-evaluation"},
}


def measure(side):
    path = worlds.written(worlds.walled_grid(side))
    record("load the world", typical(partial(load_world, path)))
    world = load_world(path)
    if in_full():
        measure_features(world)
    run = Run(world).train(steps=LONG_JUMP)
    measure_rewinding(run)
    record("step", typical(run.step))
    record("Q by name", typical(lambda: run.q))
    record("save the run", typical(partial(run.save, "run.qboard")))
    record("open the run", typical(partial(Run, "run.qboard")))
    record_peak_memory()


def measure_features(world):
    tiny = parse_world(worlds.slippery_grid(21))
    for name, settings in worlds.LEARNERS.items():
        try:
            simulation = Run(world, **settings).simulation
            simulation.process.load_loop()
            record(name, steps_a_second(simulation, 0.15) / 1e6, "M steps/s")
        except InputError:
            record(name, "refused", "")
    for name, options in PLANS.items():
        solve(tiny, **options)  # compiles
        record(name, typical(partial(solve, world, **options)))
    compare_setups(tiny, 1, 1)
    record("compare 4 seeds × 1 episode", typical(partial(compare_setups, world, 1, 4)))
    replay_steps(worlds.STEPS, tiny)
    record("replay 1,000 given steps", typical(partial(replay_steps, worlds.STEPS, world)))


def steps_a_second(simulation, duration):
    began = time.perf_counter()
    before = simulation.process.steps
    for _ in simulation.work(Advance()):
        if (spent := time.perf_counter() - began) > duration:
            return (simulation.process.steps - before) / spent
    raise AssertionError("an advance with no goal has ended")


def measure_rewinding(run):
    """The slowest of several. Back is at its worst on a checkpoint, whence it must replay from the one before."""
    end = run.steps
    checkpoints = run.simulation.timeline.branch.checkpoints
    luck = random.Random(0)
    backs = [seconds(run.back)] + [seconds(run.seek(luck.choice(checkpoints).step).back) for _ in range(4)]
    record("Back after 10⁸ steps, at worst", max(backs))
    record("scrub after 10⁸ steps, at worst", max(seconds(partial(run.seek, luck.randrange(end))) for _ in range(5)))
    run.seek(end)
