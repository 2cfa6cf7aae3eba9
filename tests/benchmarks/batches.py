"""The batches that a lecture relies on: many seeds on the cliff or on bandits, and a mouse trained in one click."""

from functools import partial

from engine import Run, compare_setups
from engine.compare.experiment import Experiment, variations
from engine.compare.pool import compared
from engine.worlds import load_world
from tests.benchmarks.measuring import interleaved, record, seconds


def measure(_):
    cliff = load_world("cliff")
    setups = variations(cliff, {}, {"algorithm": ["sarsa", "q-learning"]})

    def compare(seeds, threads=None):
        return seconds(partial(compared, Experiment(cliff, setups, seeds, 500), threads))

    def pull(seeds):
        return seconds(partial(compare_setups, "bandit", 1000, seeds, epsilon=[0, 0.01, 0.1]))

    compare(1)
    pull(1)
    contenders = {
        "100 seeds × 500 cliff episodes × 2 rules": partial(compare, 100),
        "500 seeds, one thread": partial(compare, 500, 1),
        "500 seeds, two threads": partial(compare, 500, 2),
        "2,000 bandits × 1,000 pulls × 3 set-ups": partial(pull, 2000),
        "10,000 Cat & Mouse episodes": lambda: seconds(partial(Run("cat-and-mouse").train, 10_000)),
    }
    times = interleaved(contenders, 7)
    for name, time in times.items():
        record(name, time)
    record("one thread ÷ two", times["500 seeds, one thread"] / times["500 seeds, two threads"], "×")
