"""Q-learning beside limit.c and a Gymnasium loop, and the other one-step rules beside Q-learning."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import numpy as np

from engine import Run
from engine.environment import WorldEnv
from engine.worlds import parse_world
from tests.benchmarks import worlds
from tests.benchmarks.measuring import cpu_seconds, interleaved, record

STEPS = 10_000_000
GYMNASIUM_STEPS = 4000
ROUNDS = 5
ALPHA = EPSILON = 0.1  # as in limit.c
OTHERS = ("sarsa", "expected-sarsa", "double-q", "td0", "table behaviour")
BY_SOFTMAX = ("softmax behaviour", "actor-critic")
WORLDS = {
    "cliff": partial(worlds.built_in, "cliff"),
    "lake": lambda: worlds.FROZEN_LAKE,
    "grid": partial(worlds.slippery_grid, 100),
}


def measure(name):
    world = parse_world(WORLDS[name]())
    contenders = {
        rule: partial(qboard_rate, world, worlds.LEARNERS[rule]) for rule in ("q-learning", *OTHERS, *BY_SOFTMAX)
    }
    contenders["a Gymnasium and numpy loop"] = partial(gymnasium_rate, world)
    if compiler := shutil.which("cc"):
        source = Path(__file__).with_name("limit.c")
        subprocess.run([compiler, "-O3", "-march=native", "-o", "limit", source], check=True)
        contenders = {"limit.c": partial(limit_rate, table_for_limit(world))} | contenders
    rates = interleaved(contenders, ROUNDS)
    for contender, rate in rates.items():
        record(contender, rate / 1e6, "M steps/s")
    record("q-learning ÷ limit.c", rates["q-learning"] / rates["limit.c"] if compiler else "no C compiler", "×")
    record("the slowest other ÷ q-learning", min(rates[rule] for rule in OTHERS) / rates["q-learning"], "×")
    record("actor-critic ÷ softmax", rates["actor-critic"] / rates["softmax behaviour"], "×")


def qboard_rate(world, settings):
    run = Run(world, alpha=ALPHA, epsilon=EPSILON, gamma=worlds.GAMMA, **settings)
    return STEPS / cpu_seconds(lambda: run.train(steps=STEPS))


def limit_rate(table):
    done = subprocess.run([Path("limit").absolute(), str(STEPS)], input=table, text=True, capture_output=True)
    return float(done.stdout.split()[0])


def table_for_limit(world):
    """The world in the form that limit.c describes."""
    live = np.flatnonzero(~world.terminal).tolist()
    outcomes = world.outcomes
    number = {state: index for index, state in enumerate(live)}
    words = [len(live), np.diff(outcomes.first).max(), len(outcomes.starts), *map(number.get, outcomes.starts)]
    for entry in np.flatnonzero(world.available):
        items = range(outcomes.first[entry], outcomes.first[entry + 1])
        words.append(len(items))
        for item in items:
            words += outcomes.probability[item], number.get(outcomes.next_state[item], -1), outcomes.reward[item]
    return " ".join(map(str, words))


def gymnasium_rate(world):
    """The loop that tutorials teach."""
    environment = WorldEnv(world)
    luck = np.random.default_rng(0)
    q = np.zeros((world.size + 1, world.n_actions))

    def learn():
        state, _ = environment.reset(seed=0)
        for _ in range(GYMNASIUM_STEPS):
            best = np.flatnonzero(q[state] == q[state].max())
            action = environment.action_space.sample() if luck.random() < EPSILON else luck.choice(best)
            next_state, reward, ended, cut_off, _ = environment.step(action)
            q[state, action] += ALPHA * (reward + worlds.GAMMA * q[next_state].max() - q[state, action])
            state = environment.reset()[0] if ended or cut_off else next_state

    return GYMNASIUM_STEPS / cpu_seconds(learn)
