"""Tile-coded SARSA beside car.c, and DQN beside jax_dqn.py."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from engine import Run
from engine.compare.experiment import Experiment
from engine.compare.pool import compared
from engine.compare.results import Measure
from engine.settings import settings_for
from engine.worlds import load_world
from tests.benchmarks.learning import built, printed_rate
from tests.benchmarks.measuring import cpu_seconds, interleaved, record, record_peak_memory

CAR_SEEDS = 200  # as in car.c
CAR_EPISODES = 500
CAR_STEPS = 10_000_000
POLE_STEPS = 50_000  # as in jax_dqn.py
BALANCED = 475  # the greedy mean return, as in Gymnasium


def measure_tiles(_):
    Run("mountain-car").train(1)
    seeds_rate(1)
    contenders = {"one long run": long_run_rate, "200 seeds × 500 episodes": partial(seeds_rate, CAR_SEEDS)}
    if program := built("car.c"):
        contenders["car.c"] = partial(printed_rate, [program])
    rates = interleaved(contenders, 5)
    for name, rate in rates.items():
        record(name, rate / 1e6, "M steps/s")
    limit = rates.pop("car.c", None)
    record("the slower ÷ car.c", min(rates.values()) / limit if limit else "no C compiler", "×")


def long_run_rate():
    return CAR_STEPS / cpu_seconds(partial(Run("mountain-car").train, steps=CAR_STEPS))


def seeds_rate(seeds):
    """The very work of car.c, as a comparison on one thread."""
    world = load_world("mountain-car")
    experiment = Experiment(world, [settings_for(world)], seeds, CAR_EPISODES)
    results = []
    spent = cpu_seconds(lambda: results.append(compared(experiment, 1)))
    return seeds * results[0].runs[0].curve(Measure.STEPS).mean.sum() / spent


def measure_dqn(_):
    os.environ["QBOARD_CACHE"] = str(Path("cache").absolute())
    record("first use, with nothing compiled", cpu_seconds(lambda: Run("cart-pole").train(steps=1).evaluate(1)))
    _race_with_jax()
    returns = [Run("cart-pole", seed=seed).train(steps=POLE_STEPS).evaluate().mean_return for seed in range(20)]
    record("seeds in 20 that balance the pole", sum(mean >= BALANCED for mean in returns), "")
    run = Run("cart-pole").train(steps=1_000_000)
    record("the first Back after a million steps", cpu_seconds(run.back))
    record_peak_memory()


def _race_with_jax():
    if hasattr(os, "sched_setaffinity"):  # one core, for JAX too
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with_jax = os.environ | {"PYTHONPATH": os.environ.get("QBOARD_JAX", "")}
    probe = subprocess.run([sys.executable, "-c", "import jax, optax"], env=with_jax, capture_output=True)
    contenders = {"DQN": dqn_rate}
    if probe.returncode == 0:
        peer = [sys.executable, Path(__file__).with_name("jax_dqn.py")]
        contenders["jax_dqn.py"] = partial(printed_rate, peer, env=with_jax | {"PYTHONSAFEPATH": "1"})
    rates = interleaved(contenders, 3)
    for name, rate in rates.items():
        record(name, rate, "steps/s")
    record("DQN ÷ jax_dqn.py", rates["DQN"] / rates["jax_dqn.py"] if len(rates) > 1 else "JAX is not installed", "×")


def dqn_rate():
    """With an update at every step, as the peer has."""
    return POLE_STEPS / cpu_seconds(partial(Run("cart-pole", learning_starts=1).train, steps=POLE_STEPS))
