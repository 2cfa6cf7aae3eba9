"""Value iteration on Q.

Q(s,a) ← Σ P(s′|s,a) · [ R + γ · max Q(s′,·) ]
"""

from engine.algorithms.base.algorithm import PlanningAlgorithm
from engine.i18n import N_


class ValueIteration(PlanningAlgorithm):
    """Sweeps toward the optimal values."""

    title = N_("Value iteration")
    maximises = True


ALGORITHM = ValueIteration()
