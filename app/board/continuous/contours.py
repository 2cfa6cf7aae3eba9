"""Lines of equal value through a grid of numbers, by marching squares."""

import math

import numpy as np

from engine.core.mdp import Floats
from engine.core.round_numbers import round_above

_LEVELS = 7  # at most
_MAX_SEGMENTS = 800  # more would be a tangle


def contours(grid: Floats) -> dict[float, Floats]:
    """The lines at some round levels. There are fewer levels where the numbers are rough."""
    low = float(grid.min())
    high = float(grid.max())
    if not 1e-6 * max(1.0, abs(high)) < high - low < math.inf:
        return {}
    spacing = round_above((high - low) / _LEVELS)
    while True:
        multiples = range(math.floor(low / spacing) + 1, math.ceil(high / spacing))
        levels = [multiple * spacing for multiple in multiples]
        clear = (level for level in levels if low + spacing / 4 < level < high - spacing / 4)  # of a flat end
        lines = {level: segments_at(grid, level) for level in clear}
        if sum(map(len, lines.values())) <= _MAX_SEGMENTS:
            return lines
        if len(lines) == 1:
            return {}
        spacing = round_above(spacing * 1.5)


def segments_at(grid: Floats, level: float) -> Floats:
    """By [segment, end, column | row], where the numbers pass through a level."""
    above = grid > level
    corners = np.stack([above[:-1, :-1], above[:-1, 1:], above[1:, 1:], above[1:, :-1], above[:-1, :-1]], axis=-1)
    # A square has two such sides or four, so they come in pairs.
    row, column, side = np.nonzero(corners[..., :-1] != corners[..., 1:])
    offsets = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    square = np.column_stack([column, row])
    start = square + offsets[side]
    end = square + offsets[side + 1]
    first = grid[start[:, 1], start[:, 0]]
    second = grid[end[:, 1], end[:, 0]]
    share = (level - first) / (second - first)
    return np.asarray(start + (end - start) * share[:, None]).reshape(-1, 2, 2)
