"""The last update of a learner or a planner, as lines of terms."""

from engine.explain import Line, explain, rule_line
from engine.planning.narration import narrate
from engine.snapshot import Snapshot


def formula_lines(snapshot: Snapshot) -> list[Line]:
    """The rule; and under it, once there has been a step, the same with that step's numbers."""
    settings = snapshot.settings
    if snapshot.planning is not None:
        rule, total, _, _ = narrate(snapshot)
        return [rule, total] if snapshot.steps else [rule]
    if snapshot.update is None:
        return [rule_line(settings.algorithm, settings.soft_max and settings.uses("soft_max"))]
    told = explain(snapshot.update, snapshot.world)
    return [told.rule, told.sum]
