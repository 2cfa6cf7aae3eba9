"""A learned model beside the world's own, for one state and action at a time."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from engine.algorithms.base.algorithm import Counts
from engine.algorithms.registry import LEARNERS
from engine.errors import InputError
from engine.process.snapshot import Snapshot


class ModelRow(NamedTuple):
    """One outcome of an entry, as counted and as it really is."""

    next_state: int
    times: int
    probability: float
    reward: float | None  # the mean; None if it has never been seen
    true_probability: float | None  # None where the world's outcomes are hidden, or cannot be listed
    true_reward: float | None  # None too if it cannot happen


def counts_of(snapshot: Snapshot) -> Counts | None:
    """The model that a run has counted, if its algorithm keeps one."""
    if snapshot.settings.rule.plans or not snapshot.memory:
        return None
    return LEARNERS[snapshot.settings.algorithm].counts(snapshot.memory)


def entry_on_show(snapshot: Snapshot, selected: tuple[int, int | None] | None) -> tuple[int, int] | None:
    """The selected entry, or a selected state's most tried; with no selection, that of the last step."""
    if selected is None:
        step = snapshot.last_step
        return (step.state, step.action) if step else None
    state, action = selected
    actions = list(snapshot.world.actions_of(state).values())
    row = snapshot.row_of(state)
    if not actions or row is None:
        return None
    if action in actions:
        return state, action
    return state, max(actions, key=lambda slot: snapshot.visits[row, slot])


def model_rows(snapshot: Snapshot, counts: Counts, state: int, action: int, *, truth: bool = True) -> list[ModelRow]:
    """An entry's outcomes, the most often seen first. With `truth`, those that are yet to be seen follow."""
    entry = state * snapshot.world.n_actions + action
    seen = {int(counts.next_states[item]): item for item in np.flatnonzero(counts.entries == entry)}
    tries = sum(counts.times[item] for item in seen.values())
    probabilities: dict[int, float] = {}
    weighted_rewards: dict[int, float] = {}
    if truth:
        with suppress(InputError):
            for outcome in snapshot.world.outcomes.of(entry):
                reached = outcome.next_state
                probabilities[reached] = probabilities.get(reached, 0.0) + outcome.probability
                weighted_rewards[reached] = weighted_rewards.get(reached, 0.0) + outcome.probability * outcome.reward
    rows = []
    for reached in seen | probabilities:
        row = ModelRow(reached, 0, 0.0, None, probabilities.get(reached, 0.0) if probabilities else None, None)
        if reached in seen:
            times = counts.times[seen[reached]]
            row = row._replace(times=int(times), probability=times / tries, reward=counts.rewards[seen[reached]])
        if probabilities.get(reached):
            row = row._replace(true_reward=weighted_rewards[reached] / probabilities[reached])
        rows.append(row)
    return sorted(rows, key=lambda row: (-row.times, -(row.true_probability or 0)))
