"""Policy iteration on Q: evaluate the policy table until Q has settled, then improve it.

π(s) ← argmax Q(s,·)
"""

from engine.algorithms.base.algorithm import PlanningAlgorithm
from engine.i18n import N_


class PolicyIteration(PlanningAlgorithm):
    """Rounds of evaluation and improvement, until a round switches nothing."""

    title = N_("Policy iteration")
    improves = True


ALGORITHM = PolicyIteration()
