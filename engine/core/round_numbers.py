"""Round numbers, for the ends and the ticks of a scale."""

import math


def round_above(value: float) -> float:
    """The least of 1, 2, 5, 10, 20, 50… that is not below a positive value."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))


def ticks(low: float, high: float, wanted: float, whole: bool = False) -> list[float]:
    """About so many round numbers from low to high."""
    step = round_above(0.8 * max((high - low) / max(wanted, 2), 1 if whole else 1e-300))
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
