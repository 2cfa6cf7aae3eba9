"""The true figures that a comparison's seeds are measured against."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.compare.experiment import Experiment
from engine.core.mdp import Floats
from engine.core.policy_arrays import exploring
from engine.planning.truth import truth_query
from engine.solver.improvement import first_table


class TrueFigures(NamedTuple):
    """Each has a row for each seed, or one for all. A row is empty if the figure is not in use."""

    rewards: Floats  # by entry, where the seed draws them
    values: Floats  # by state
    action_gaps: Floats  # by entry


def true_figures(experiment: Experiment, setup: int, seeds: Sequence[int]) -> TrueFigures:
    """The figures for some seeds of one set-up."""
    world = experiment.world
    settings = experiment.setups[setup]
    values = experiment.truth_of(setup)[None]
    action_gaps = np.empty((1, 0))
    if experiment.action_gaps is not None:
        action_gaps = experiment.action_gaps[settings.gamma][None]
    rewards = world.rewards_for_seeds(seeds)
    if rewards is None:
        return TrueFigures(np.empty((1, 0)), values, action_gaps)

    # An episode is one step, so the rewards are the true Q.
    best = rewards.max(axis=1, keepdims=True)
    if action_gaps.size:
        action_gaps = best - rewards
    if values.size and settings.predicts:
        policy = first_table(world).probabilities(world.available)
        values = rewards @ exploring(policy, world.available, truth_query(world, settings).epsilon).T
    elif values.size:
        values = best
    return TrueFigures(rewards, values, action_gaps)
