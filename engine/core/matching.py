"""What a learner or a planner keeps when its world is changed: the states and actions that keep their names."""

import numpy as np

from engine.core.mdp import Ints, World


def matching(old: World, new: World) -> tuple[Ints, Ints]:
    """For each state and each entry of the old world, the one of the same name in the new, or −1."""
    numbers = {name: state for state, name in enumerate(new.states)}  # not kept: the timeline holds every world
    states = np.array([*(numbers.get(name, -1) for name in old.states), new.end])
    actions = np.array([new.actions.index(name) if name in new.actions else -2 for name in old.actions])
    entries = np.full((old.size + 1, old.n_actions), -1)
    for slot in range(new.n_actions):
        same = (states[:-1, None] >= 0) & old.available & (actions[old.slots] == new.slots[states[:-1], slot, None])
        entries[:-1] = np.where(same, states[:-1, None] * new.n_actions + slot, entries[:-1])
    return states, entries.ravel()


def carry_choices(entries: Ints, old: World, was: Ints, new: World, choice: Ints) -> None:
    """Write into the new world's policy table those of the old one's choices that `entries` finds there."""
    chosen = entries[np.flatnonzero(was >= 0) * old.n_actions + was[was >= 0]]
    chosen = chosen[chosen >= 0]
    choice[chosen // new.n_actions] = chosen % new.n_actions
