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
OTHERS = ("sarsa", "expected-sarsa", "double-q", "td0", "off-policy-td", "table behaviour")
BY_SOFTMAX = ("softmax behaviour", "actor-critic")


def room(width, height):
    """From corner to corner, with no walls and no slips."""
    cells = "S" + "." * (width * height - 2) + "G"
    rows = "\n".join(cells[first : first + width] for first in range(0, len(cells), width))
    return f"step_reward = -1\ncells.G.terminal = true\nmap = '''{rows}'''"


WORLDS = {
    "cliff": partial(worlds.built_in, "cliff"),
    "room": partial(room, 6, 5),
    "corridor": partial(room, 3, 1),
    "lake": lambda: worlds.FROZEN_LAKE,
    "grid": partial(worlds.slippery_grid, 100),
    "large grid": partial(worlds.slippery_grid, 316),
}


def measure(name):
    world = parse_world(WORLDS[name]())
    contenders = {
        rule: partial(qboard_rate, world, worlds.LEARNERS[rule]) for rule in ("q-learning", *OTHERS, *BY_SOFTMAX)
    }
    contenders["a Gymnasium and numpy loop"] = partial(gymnasium_rate, world)
    if program := built("limit.c"):
        limit_rate = partial(printed_rate, [program, str(STEPS)], input=table_for_limit(world))
        contenders = {"limit.c": limit_rate} | contenders
    rates = interleaved(contenders, ROUNDS)
    for contender, rate in rates.items():
        record(contender, rate / 1e6, "M steps/s")
    record("q-learning ÷ limit.c", rates["q-learning"] / rates["limit.c"] if program else "no C compiler", "×")
    record("the slowest other ÷ q-learning", min(rates[rule] for rule in OTHERS) / rates["q-learning"], "×")
    record("actor-critic ÷ softmax", rates["actor-critic"] / rates["softmax behaviour"], "×")


def qboard_rate(world, settings):
    run = Run(world, alpha=ALPHA, epsilon=EPSILON, gamma=worlds.GAMMA, **settings)
    return STEPS / cpu_seconds(lambda: run.train(steps=STEPS))


def built(source):
    """A peer in C, as a program in the working folder; None if there is no compiler."""
    compiler = shutil.which("cc")
    if compiler is None:
        return None
    program = Path(source).with_suffix("").absolute()
    options = ["-O3", "-march=native", "-o", program]
    subprocess.run([compiler, *options, Path(__file__).with_name(source), "-lm"], check=True)
    return program


def printed_rate(command, **how):
    """Run a peer, which prints its steps a second first."""
    return float(subprocess.check_output(command, text=True, **how).split()[0])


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
