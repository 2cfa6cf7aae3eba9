"""Exact values, as the solvers return them."""

from dataclasses import dataclass
from functools import cached_property

from engine.core.mdp import Bools, Floats, Ints, World
from engine.core.policy_arrays import as_bits
from engine.i18n import N_, tr

_CANCELLING = N_(
    "At γ = 1 the rewards of a loop through '{state}' cancel, so going round for ever has no total. "
    "These values are those of the best way out of the loop."
)


@dataclass(frozen=True, eq=False)
class Solution:
    """The exact Q and V of a policy, and its best actions."""

    q: Floats  # [state, slot], NaN where there is no action
    values: Floats  # Σ π·Q
    probabilities: Floats  # π(a|s), with its exploring
    tied: Bools  # the actions whose Q cannot be told from the largest
    best: Bools  # the same, less those that at γ = 1 could go round for ever
    bound: float  # on the error of every value, rounding apart
    cancelling: int | None = None  # at γ = 1, a state on a loop whose rewards cancel

    @cached_property
    def best_bits(self) -> Ints:
        """`best` with one bit for each action, as a snapshot holds it."""
        return as_bits(self.best)

    def notes(self, world: World) -> list[str]:
        """What a reader must know to make sense of these values."""
        if self.cancelling is None:
            return []
        return [tr(_CANCELLING, state=world.states[self.cancelling])]
