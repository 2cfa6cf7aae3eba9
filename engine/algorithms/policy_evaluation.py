"""Iterative policy evaluation on Q.

Q(s,a) ← Σ P(s′|s,a) · [ R + γ · Σ π(a′|s′) Q(s′,a′) ]
"""

from engine.algorithms.base.algorithm import PlanningAlgorithm
from engine.i18n import N_


class PolicyEvaluation(PlanningAlgorithm):
    """Sweeps toward the values of the policy table."""

    title = N_("Policy evaluation")


ALGORITHM = PolicyEvaluation()
