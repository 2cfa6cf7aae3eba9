"""A learner's pseudo-code: the loop that all share, around the algorithm's own lines."""

from engine.algorithms.registry import LEARNERS
from engine.formula.pseudo_code import CodeLine, Stage
from engine.i18n import tr
from engine.settings import Settings


def pseudo_code(settings: Settings) -> list[CodeLine]:
    """The lines for these settings."""
    algorithm = LEARNERS[settings.algorithm]
    choose = settings.acting.pseudo_code
    if algorithm.needs_next_action:
        step = [
            CodeLine(tr("a ← the action already chosen"), Stage.CHOOSE),
            CodeLine(tr(choose, a="a′", s="s′"), Stage.LOOK_AHEAD),
        ]
    else:
        step = [CodeLine(tr(choose, a="a", s="s"), Stage.CHOOSE)]
    step.append(CodeLine(tr("take a; observe r and s′"), Stage.MOVE))
    if settings.switches_table:
        step.append(CodeLine(tr("if an action beats π(s′): π(s′) ← it"), Stage.SWITCH))
    step += algorithm.pseudo_code(settings.options)
    return [
        CodeLine(tr("each episode: reduce α; s ← a start"), depth=0),
        CodeLine(tr("until it ends:"), depth=0),
        *sorted(step, key=lambda line: line.stage or Stage.CHOOSE),
        CodeLine("s ← s′"),
    ]
