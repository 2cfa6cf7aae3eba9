"""The last update of a learner or a planner, as lines of terms."""

from engine.explain.backups import narrate
from engine.explain.updates import explain, rule_line
from engine.formula.terms import Line
from engine.process.snapshot import Snapshot


def formula_lines(snapshot: Snapshot) -> list[Line]:
    """The rule; and under it, once there has been a step, the same with that step's numbers."""
    settings = snapshot.settings
    if snapshot.planning is not None:
        narration = narrate(snapshot, snapshot.planning)
        if snapshot.steps:
            return [narration.rule, narration.sum]
        return [narration.rule]
    if snapshot.last_step is None:
        return [rule_line(settings, snapshot.world)]
    explanation = explain(snapshot.last_step, snapshot.world)
    return [explanation.rule, explanation.sum]
