"""Policy iteration on Q: evaluate the policy table until Q has settled, then improve it.

π(s) ← argmax Q(s,·)
"""

from types import MappingProxyType

from engine.algorithms.base.algorithm import IN_PLACE, ON_V, PlanningAlgorithm
from engine.i18n import N_


class PolicyIteration(PlanningAlgorithm):
    """Rounds of evaluation and improvement, until a round switches nothing."""

    title = N_("Policy iteration")
    settings = MappingProxyType({"in_place": IN_PLACE, "on_v": ON_V})  # one table cannot serve every step to go
    improves = True


ALGORITHM = PolicyIteration()
