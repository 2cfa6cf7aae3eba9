"""Where a learner would go from the start if it stopped exploring."""

from typing import NamedTuple

import numpy as np

from engine.process.snapshot import Snapshot

LONGEST_PATH = 500  # steps that are followed


class GreedyPath(NamedTuple):
    states: tuple[int, ...] = ()
    ends: bool = False  # at a terminal state; otherwise it meets a tie, turns back on itself or is too long
    steps: int = 0


def greedy_path(snapshot: Snapshot) -> GreedyPath:
    """From the likeliest start, by each best action's likeliest outcome. It stops where all actions tie."""
    world = snapshot.world
    if snapshot.states is not None or snapshot.settings.rule.learns_v:
        return GreedyPath()
    outcomes = world.outcomes
    path = [int(outcomes.starts[np.argmax(outcomes.start_probability)])]
    while len(path) <= LONGEST_PATH and not world.terminal[state := path[-1]]:
        best = snapshot.best_actions(state)
        if len(best) == len(world.actions_of(state)) > 1:
            break
        following = max(
            outcomes.of(state * world.n_actions + best[0]), key=lambda outcome: outcome.probability
        ).next_state
        if following in path:
            break
        if following == world.end:
            return GreedyPath(tuple(path), True, len(path))
        path.append(following)
    return GreedyPath(tuple(path), bool(world.terminal[path[-1]]), len(path) - 1)
