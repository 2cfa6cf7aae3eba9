"""Moving averages for noisy learning curves, and an axis range that their first episodes do not flatten."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from engine.core.mdp import Floats
from engine.core.round_numbers import round_above

MIN_POINTS = 40  # fewer are shown as they are
_WINDOWS_PER_CURVE = 25
_MIN_WINDOW = 5
_VISIBLE_NOISE = 0.01  # as a share of a curve's height


def window_for(curves: Sequence[Floats]) -> int:
    """How many points to average over: a round number, or 1 if the curves are short or smooth already."""
    length = max(map(len, curves), default=0)
    if length < MIN_POINTS or not any(map(_is_noisy, curves)):
        return 1
    return max(_MIN_WINDOW, int(round_above(length / _WINDOWS_PER_CURVE)))


def moving_average(values: Floats, window: int, breaks: Sequence[int] = ()) -> Floats:
    """The centred mean of `window` points about each, leaving out those that are not finite.

    No mean reaches across one of the indices `breaks`. The window opens gradually from the start and from each break,
    so that a very bad first episode does not drag down those that follow it.
    """
    finite = np.isfinite(values)
    sums = np.concatenate([[0], np.cumsum(np.where(finite, values, 0))])
    counts = np.concatenate([[0], np.cumsum(finite)])
    means = np.full(len(values), np.nan)
    for start, stop in pairwise(sorted({0, *breaks, len(values)})):
        index = np.arange(start, stop)
        width = np.minimum(window, index - start + 1)
        first = index - (width - 1) // 2
        last = np.minimum(first + width, stop)
        means[start:stop] = (sums[last] - sums[first]) / np.maximum(counts[last] - counts[first], 1)
    means[~finite] = np.nan
    return means


def range_without_outliers(curves: Sequence[Floats]) -> list[float]:
    """The least and greatest values to show, or nothing if there are none.

    The first twentieth of each curve may run off the chart, if it would otherwise flatten the rest.
    """
    whole = finite_values(curves)
    if not whole.size:
        return []
    low = float(whole.min())
    high = float(whole.max())
    later = finite_values([curve[max(1, len(curve) // 20) :] for curve in curves if len(curve) >= 10])
    if later.size and 0 < 4 * (height := float(np.ptp(later))) < high - low:
        return [max(low, float(later.min()) - height / 2), min(high, float(later.max()) + height / 2)]
    return [low, high]


def finite_values(arrays: Sequence[Floats | Sequence[float]]) -> Floats:
    """All the finite numbers of some arrays, in one."""
    values = np.concatenate([np.empty(0), *arrays])
    return values[np.isfinite(values)]


def _is_noisy(curve: Floats) -> bool:
    values = finite_values([curve])
    if len(values) < MIN_POINTS:
        return False
    low, high = range_without_outliers([values])
    return bool(np.abs(np.diff(values, 2)).mean() > _VISIBLE_NOISE * (high - low))
