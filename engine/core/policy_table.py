"""A policy that is kept as a table of its own, apart from Q."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.core.mdp import Bools, Floats, Ints
from engine.core.policy_arrays import evenly

UNIFORM = -1  # as a state's choice


class PolicyTable(NamedTuple):
    """By state, an action's slot, UNIFORM, or −2 − k for the stochastic row k of `mixtures`."""

    choice: Ints
    mixtures: Floats

    @classmethod
    def of(cls, rows: Mapping[int, Floats], n_states: int, n_actions: int) -> "PolicyTable":
        """The table for a world's `initial_policy`."""
        choice = np.full(n_states, UNIFORM, np.int32)
        mixtures: list[Floats] = []
        for state, probabilities in rows.items():
            if np.count_nonzero(probabilities) == 1:
                choice[state] = probabilities.argmax()
            else:
                choice[state] = -2 - len(mixtures)
                mixtures.append(probabilities)
        return cls(choice, np.array(mixtures, float).reshape(-1, n_actions))

    @classmethod
    def of_probabilities(cls, probabilities: Floats) -> "PolicyTable":
        """The table in which every row is stochastic, with a last row for the world's `end`."""
        choice = np.append(-2 - np.arange(len(probabilities)), UNIFORM).astype(np.int32)
        return cls(choice, np.ascontiguousarray(probabilities))

    def probabilities(self, available: Bools) -> Floats:
        """π(a|s) by [state, slot], given which actions are available."""
        certain = self.choice >= 0
        mixed = self.choice < UNIFORM
        probabilities = evenly(available)
        probabilities[certain] = np.eye(available.shape[-1])[self.choice[certain]]
        probabilities[mixed] = self.mixtures[-2 - self.choice[mixed]]
        return probabilities

    def beaten(self, best: Bools, available: Bools) -> Bools:
        """The states in which it may take an action that is not among the best."""
        return np.asarray(((self.probabilities(available) > 0) & ~best).any(axis=1))
