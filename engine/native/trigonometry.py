"""cos and sin by their Taylor series, to about 1e-15 for angles within ±3.7.

The system's own differ in the last bit from one computer to another, and a run must be the same on all.
"""

import math

from engine.native.jit import inlined

_COSINE = tuple((-1) ** term / math.factorial(2 * term) for term in range(16))
_SINE = tuple((-1) ** term / math.factorial(2 * term + 1) for term in range(16))


@inlined
def cos(angle: float) -> float:
    """The cosine."""
    return _polynomial(_COSINE, angle * angle)


@inlined
def sin(angle: float) -> float:
    """The sine."""
    return angle * _polynomial(_SINE, angle * angle)


@inlined
def _polynomial(c: tuple[float, ...], x: float) -> float:
    """Σ cᵢ xⁱ, grouped by Estrin's scheme, so that few of the operations wait for one another."""
    x2 = x * x
    x4 = x2 * x2
    first = (c[0] + c[1] * x) + (c[2] + c[3] * x) * x2
    second = (c[4] + c[5] * x) + (c[6] + c[7] * x) * x2
    third = (c[8] + c[9] * x) + (c[10] + c[11] * x) * x2
    fourth = (c[12] + c[13] * x) + (c[14] + c[15] * x) * x2
    return (first + second * x4) + (third + fourth * x4) * (x4 * x4)
