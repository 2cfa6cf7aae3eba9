"""Exact values, as the solvers return them."""

from dataclasses import dataclass

from engine.mdp import Bools, Floats


@dataclass(frozen=True, eq=False)
class Solution:
    q: Floats  # [state, slot], NaN where there is no action
    values: Floats  # Σ π·Q
    chances: Floats  # π(a|s), with its exploring
    tied: Bools  # the actions whose Q cannot be told from the largest
    best: Bools  # the same, less those that at γ = 1 could go round for ever
    bound: float  # on the error of every value, rounding apart
