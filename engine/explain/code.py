"""A learner's pseudo-code: the loop that all share, around the algorithm's own lines."""

from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.explain.updates import rule_line, without_actions
from engine.explain.weights import code_on_weights
from engine.formula.pseudo_code import CodeLine, Stage
from engine.formula.terms import plain
from engine.i18n import tr
from engine.settings import Settings


def pseudo_code(settings: Settings, world: World | None = None) -> list[CodeLine]:
    """The lines for these settings, as they read in a world if one is given."""
    algorithm = LEARNERS[settings.algorithm]
    own = algorithm.pseudo_code(settings.options)
    if settings.uses_features:
        n_tilings = settings.representation.n_tilings or 1
        own = [line._replace(text=code_on_weights(line.text, n_tilings)) for line in own]
    choose = settings.acting.pseudo_code
    only_one_update = len(own) <= 2  # a target, and a move toward it
    if world is not None and world.is_bandit and only_one_update:
        return [
            CodeLine(tr("each pull:"), depth=0),
            CodeLine(tr(choose, a="a", s="s"), Stage.CHOOSE),
            CodeLine(tr("pull a; observe r"), Stage.MOVE),
            CodeLine(plain(rule_line(settings, world)), Stage.UPDATE),
        ]
    if world is not None and not world.has_actions:
        on_values = [line._replace(text=without_actions(line.text)) for line in own if not line.needs_actions]
        return _in_the_loop([CodeLine(tr("observe r and s′"), Stage.MOVE), *on_values], settings)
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
    return _in_the_loop(step + own, settings)


def _in_the_loop(step: list[CodeLine], settings: Settings) -> list[CodeLine]:
    start = tr("each episode: reduce α; s ← a start")
    if settings.uses("alpha_steps"):  # then α falls with each step
        start = tr("each episode: s ← a start")
    return [
        CodeLine(start, depth=0),
        CodeLine(tr("until it ends:"), depth=0),
        *sorted(step, key=lambda line: line.stage or Stage.CHOOSE),
        CodeLine("s ← s′"),
    ]
