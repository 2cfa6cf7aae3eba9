"""Batch updating: the same steps again and again, each pass adding up its updates, until V no longer changes.

V has settled when each value is the mean of its own targets. The algorithm's rule gives the targets, in passes of the
one loop with α = 0. Each is some rewards plus a share of one estimate, so the limit is the solution of a linear system.
"""

from typing import NamedTuple

import numpy as np

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import Bools, Floats, Ints, World
from engine.errors import InputError
from engine.i18n import N_, count, listing, tr
from engine.settings import Settings

MAX_STATES = 2000  # that are updated; the system takes their square in memory


class Targets(NamedTuple):
    """Each update's target, as reward + discount · V(next state). At a terminal state the discount is 0."""

    states: Ints
    rewards: Floats  # discounted, if there are several
    discounts: Floats
    next_states: Ints


def has_batch_form(settings: Settings) -> bool:
    """Whether the algorithm declares one, with these settings."""
    if settings.rule.plans or settings.uses_features:
        return False
    return LEARNERS[settings.algorithm].has_batch_form(settings.options)


def batch_algorithms() -> list[str]:
    """Those that have a batch form with their default settings."""
    return [name for name in LEARNERS if has_batch_form(Settings(algorithm=name))]


def held_still(settings: Settings) -> Settings:
    """The settings of a pass that gives the targets and moves nothing. Refuses an algorithm with no batch form."""
    if settings.uses_features:
        raise InputError(tr("A batch settles the values of a table. Use no features, or no batch."))
    if not has_batch_form(settings):
        message = N_(
            "{algorithm} has no batch form with these settings. With their default settings, these do: {names}."
        )
        raise InputError(tr(message, algorithm=tr(settings.rule.title), names=listing(batch_algorithms())))
    return settings.changed({"alpha": 0, "until_stable": None})


def settled_values(targets: Targets, start: Floats, world: World) -> Floats:
    """The V at which a batch changes nothing. A state with no update keeps its `start`, as does `world.end`."""
    updated, rows = np.unique(targets.states, return_inverse=True)
    if len(updated) > MAX_STATES:
        raise InputError(tr("A batch may update at most {most} states.", most=count(MAX_STATES)))
    moves = np.isin(targets.next_states, updated)
    _refuse_endless_loops(targets, moves, world)
    columns = np.searchsorted(updated, targets.next_states[moves])
    system = np.diag(np.bincount(rows).astype(float))
    np.subtract.at(system, (rows[moves], columns), targets.discounts[moves])
    known = targets.rewards + np.where(moves, 0.0, targets.discounts * start[targets.next_states])
    values = start.copy()
    values[updated] = np.linalg.solve(system, np.bincount(rows, known)) + 0.0
    return values


def values_by_episode(targets: Targets, episodes: Ints, start: Floats) -> Floats:
    """`settled_values` of the first episode, of the first two, and so on. Each has ended in a terminal state."""
    size = len(start)
    systems = np.zeros((episodes[-1] + 1, size, size))
    np.add.at(systems, (episodes, targets.states, targets.states), 1.0)
    np.subtract.at(systems, (episodes, targets.states, targets.next_states), targets.discounts)
    known = np.zeros(systems.shape[:2])
    np.add.at(known, (episodes, targets.states), targets.rewards)
    systems = systems.cumsum(axis=0)
    unvisited = np.diagonal(systems, axis1=1, axis2=2) == 0
    systems += unvisited[:, :, None] * np.eye(size)
    known = known.cumsum(axis=0) + unvisited * start
    return np.asarray(np.linalg.solve(systems, known[:, :, None])[:, :, 0], float)


def _refuse_endless_loops(targets: Targets, moves: Bools, world: World) -> None:
    """Refuse states whose targets lead only to one another, with no discount."""
    is_fixed = np.zeros(world.size + 1, bool)
    reached = targets.states[~moves | (targets.discounts < 1)]
    while len(reached):
        is_fixed[reached] = True
        reached = targets.states[is_fixed[targets.next_states] & ~is_fixed[targets.states]]
    loose = targets.states[~is_fixed[targets.states]]
    if len(loose):
        message = N_(
            "The batch cannot settle: from {state} the steps lead only to a loop with no end, and γ is 1. "
            "Use a smaller γ, or add a step that ends the episode."
        )
        raise InputError(tr(message, state=world.states[loose[0]]))
