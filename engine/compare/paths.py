"""Where a learner would go from the start if it stopped exploring."""

from typing import NamedTuple

import numpy as np

from engine.process.snapshot import Snapshot
from engine.worlds.tabular import TabularWorld

LONGEST_PATH = 500  # steps that are followed


class GreedyPath(NamedTuple):
    """The states that the greedy policy goes through from the start."""

    states: tuple[int, ...] = ()
    ends: bool = False  # at a terminal state; otherwise it meets a tie, turns back on itself or is too long
    steps: int = 0


def greedy_path(snapshot: Snapshot) -> GreedyPath:
    """The path from the likeliest start, by each best action's likeliest outcome. It stops where all actions tie."""
    world = snapshot.world
    if not isinstance(world, TabularWorld) or world.is_bandit or not world.has_actions or snapshot.settings.predicts:
        return GreedyPath()
    outcomes = world.outcomes
    path = [int(outcomes.starts[np.argmax(outcomes.start_probability)])]
    while len(path) <= LONGEST_PATH and not world.terminal[state := path[-1]]:
        best = snapshot.best_actions(state)
        if len(best) == len(world.actions_of(state)) > 1:
            break
        possible = outcomes.of(state * world.n_actions + best[0])
        next_state = max(possible, key=lambda outcome: outcome.probability).next_state
        if next_state in path:
            break
        if next_state == world.end:
            return GreedyPath(tuple(path), ends=True, steps=len(path))
        path.append(next_state)
    return GreedyPath(tuple(path), ends=bool(world.terminal[path[-1]]), steps=len(path) - 1)
