"""Adam, by Kingma and Ba: each weight moves by about α, against a running mean of its gradient."""

import math
from typing import NamedTuple

import numpy as np

from engine.core.inputs import Singles
from engine.core.layout import VANISHED
from engine.core.mdp import Floats
from engine.native.jit import inlined

BETA_1 = 0.9
BETA_2 = 0.999
EPSILON = np.float32(1e-8)
LARGEST_GRADIENT = np.float32(1e18)  # whose square is still a 32-bit float
_NEGLIGIBLE = np.float32(
    1e-15
)  # left to decay, a dead unit's moments would reach numbers that processors are slow with


class Adam(NamedTuple):
    """The optimiser's state."""

    means: Singles  # of each weight's gradient
    squares: Singles  # the mean of its square
    decayed: Floats  # β₁ᵗ and β₂ᵗ, by which the two are corrected for having started at 0

    @inlined
    def descend(self, weights: Singles, gradient: Singles, alpha: float) -> None:
        """Take one step."""
        self.decayed[0] = self.decayed[0] * BETA_1 if self.decayed[0] > VANISHED else 0.0
        self.decayed[1] = self.decayed[1] * BETA_2 if self.decayed[1] > VANISHED else 0.0
        rate = np.float32(alpha / (1 - self.decayed[0]))
        correction = np.float32(1 / math.sqrt(1 - self.decayed[1]))
        for index in range(len(weights)):
            slope = min(max(gradient[index], -LARGEST_GRADIENT), LARGEST_GRADIENT)
            mean = np.float32(BETA_1) * self.means[index] + np.float32(1 - BETA_1) * slope
            mean = mean if abs(mean) > _NEGLIGIBLE else np.float32(0)
            square = np.float32(BETA_2) * self.squares[index] + np.float32(1 - BETA_2) * (slope * slope)
            square = max(square, _NEGLIGIBLE * _NEGLIGIBLE)
            self.means[index] = mean
            self.squares[index] = square
            weights[index] -= rate * mean / (np.sqrt(square) * correction + EPSILON)
