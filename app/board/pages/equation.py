"""A Bellman equation: in symbols, as a tree beside the board, and as a sum."""

from dataclasses import replace

import numpy as np

from app.board.diagrams.bellman_tree import paint_bellman_tree
from app.board.formula import CENTRE, paint_formula, typeset
from app.board.pages.layout import LEAST, Slide, centred, cut_bottom, cut_top, is_narrow, panel, split
from app.board.painter import paint_board
from app.board.scene import BoardItem, Scene
from app.style import theme
from engine.explain.sums import equation_rule, written
from engine.formula.symbols import entry_sign
from engine.formula.terms import Role, Term, plain
from engine.i18n import tr
from engine.lessons.subjects.equation import Bellman
from engine.process.snapshot import rows_of


def _scene_of_values(subject: Bellman) -> Scene:
    """A board with the V that the equation reads and no arrows, since the policy is in the tree."""
    snapshot = subject.board.moment.snapshot
    shown = replace(
        snapshot,
        values=rows_of(snapshot.states, subject.values, 0),
        best=np.zeros_like(snapshot.best),
        visits=np.ones_like(snapshot.visits),
    )
    return Scene(shown, view="v", selected=BoardItem(subject.equation.state), with_agent=False)


def paint_equation(slide: Slide, subject: Bellman) -> None:
    """The tree gets most of the room, and the sum as many lines as it needs."""
    painter = slide.painter
    equation = subject.equation
    world = subject.board.moment.snapshot.world
    shown = written(equation)
    least = theme.em(LEAST)
    name = entry_sign(world, equation.state, equation.action or 0, on_v=equation.action is None)
    lines = plain(shown.sum).count("\n") + 1
    total = shown.sum
    if is_narrow(slide.room):  # a branch no longer fits on a line, so its blanks may break
        total = tuple(Term(text.replace("\u202f", " "), role) for text, role in total)
        lines = typeset(total, least, slide.room.width() - theme.em()).lines
    heading, room = cut_top(slide.room, theme.em(2.7))
    room, strip = cut_bottom(room, theme.em(2.3 + max(2.2, lines * 1.35)), theme.em(0.2))
    paint_formula(painter, heading, equation_rule(equation.form, world), theme.em(1.5), least=least, align=CENTRE)
    left, right = split(room, 0.42, theme.em(0.6))
    paint_board(painter, centred(left, left.width(), left.width()), _scene_of_values(subject))
    if lines == 1:
        right = centred(right, right.width(), theme.em(3.6) * (len(equation.terms) + 1))
    paint_bellman_tree(painter, right, world, equation, pixels=theme.em(1.35), least=least)
    panel(painter, strip, theme.current().window)
    inside = strip.adjusted(theme.em(0.5), theme.em(0.2), -theme.em(0.5), -theme.em(0.2))
    terms, sides = cut_bottom(inside, theme.em(1.7))
    paint_formula(painter, terms, total, theme.em(1.2), least=least, align=CENTRE)
    verdict = "✓"
    if not shown.balanced:
        verdict = tr("gap {gap}", gap=shown.gap)
    line = (
        Term(f"{tr('sum')} = {shown.right}      "),
        Term(f"{name} = {shown.left}", Role.OLD),
        Term(f"      {verdict}"),
    )
    paint_formula(painter, sides, line, theme.em(1.2), least=least, align=CENTRE)
