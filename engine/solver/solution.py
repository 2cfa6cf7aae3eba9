"""Exact values, as the solvers return them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.policy_arrays import as_bits
from engine.process.snapshot import Snapshot
from engine.settings import Settings


@dataclass(frozen=True, eq=False)
class Solution:
    q: Floats  # [state, slot], NaN where there is no action
    values: Floats  # Σ π·Q
    chances: Floats  # π(a|s), with its exploring
    tied: Bools  # the actions whose Q cannot be told from the largest
    best: Bools  # the same, less those that at γ = 1 could go round for ever
    bound: float  # on the error of every value, rounding apart

    @cached_property
    def best_bits(self) -> Ints:
        return as_bits(self.best)

    def as_snapshot(self, world: World, settings: Settings) -> Snapshot:
        return Snapshot(
            world=world,
            settings=settings,
            q=self.q,
            values=self.values,
            best=self.best_bits,
            visits=np.zeros(self.q.shape, np.int8),
        )
