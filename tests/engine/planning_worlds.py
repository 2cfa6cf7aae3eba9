"""Random worlds, and their values by plain linear algebra, for the tests of planning."""

import itertools

import numpy as np

from engine.worlds import parse_world
from engine.worlds.graph import Arc, tabulate
from engine.worlds.tabular import TabularWorld


def graph(*arcs):
    """A world from (state, action, next state, reward[, probability]). A state that nothing leaves is terminal."""
    names = list(dict.fromkeys([arc[0] for arc in arcs] + [arc[2] for arc in arcs]))
    listed = [Arc(names.index(s), a, names.index(to), *(chance or [1.0]), r) for s, a, to, r, *chance in arcs]
    actions, slots, table = tabulate(names, listed, {0: 1.0})
    return TabularWorld(states=names, actions=actions, slots=slots, table=table)


def random_world(seed, size=6, rewards=(-2.5, -1, 0, 0, 1, 3), leak=0.0):
    """Few distinct rewards, so that ties are common. With a `leak`, every action may end the episode."""
    random = np.random.default_rng(seed)
    arcs = []
    for state in range(size):
        for action in "abc"[: random.integers(1, 4)]:
            for chance in random.dirichlet(np.ones(random.choice([1, 1, 2, 3]))):
                to = f"s{random.integers(size + 1)}"
                reward = float(random.choice(rewards))
                arcs.append((f"s{state}", action, to, reward, chance * (1 - leak)))
            arcs.append((f"s{state}", action, f"s{size}", 0.0, leak))
    return graph(*arcs)


def open_grid(side, keys="step_reward = -1", goal="terminal = true"):
    rows = ["." * side] * (side - 1) + ["." * (side - 1) + "G"]
    return parse_world(f'{keys}\nmap = """\n' + "\n".join(rows) + f'\n"""\n[cells]\nG = {{ {goal} }}')


def dense(world):
    """P by [state, slot, next state], without the end, and the expected reward by [state, slot]."""
    chances = np.zeros((world.slots.size, world.size + 1))
    rewards = np.zeros(world.slots.size)
    for entry in range(world.slots.size):
        for probability, next_state, reward in world.outcomes.of(entry):
            chances[entry, next_state] += probability
            rewards[entry] += probability * reward
    return chances[:, :-1].reshape(*world.slots.shape, -1), rewards.reshape(world.slots.shape)


def solved(world, gamma, policy, model=None):
    chances, rewards = model or dense(world)
    flow = np.einsum("sa,san->sn", policy, chances)
    return np.linalg.solve(np.eye(world.size) - gamma * flow, (policy * rewards).sum(axis=1))


def uniform(world):
    return world.available / np.maximum(world.available.sum(axis=1, keepdims=True), 1)


def policies(world, actions=None):
    """Every deterministic policy, or every one that keeps to these actions."""
    rows = world.available if actions is None else actions
    for choice in itertools.product(*(np.flatnonzero(row).tolist() or [0] for row in rows)):
        yield np.eye(world.n_actions)[list(choice)] * world.available


def best_of_all(world, gamma, epsilon=0.0):
    model = dense(world)
    mixed = ((1 - epsilon) * policy + epsilon * uniform(world) for policy in policies(world))
    return np.max([solved(world, gamma, policy, model) for policy in mixed], axis=0)
