"""A Bellman equation: in symbols, as a tree beside the board, and as a sum."""

from dataclasses import replace

from app.board.bellman_tree import paint_bellman_tree
from app.board.formula import CENTRE, paint_formula
from app.board.pages.boards import still_scene
from app.board.pages.layout import FORMULA, LEAST, Slide, centred, cut_bottom, cut_left, cut_top, panel
from app.board.painter import paint_board
from app.style import theme
from engine.explain.sums import RULES, written
from engine.formula.symbols import entry_sign
from engine.formula.terms import Role, Term, plain
from engine.i18n import tr
from engine.lessons.subjects.equation import Bellman


def paint_equation(slide: Slide, subject: Bellman) -> None:
    """The tree gets most of the room, and the sum as many lines as it needs."""
    painter = slide.painter
    equation = subject.equation
    world = subject.board.moment.snapshot.world
    shown = written(equation)
    least = theme.em(LEAST)
    name = entry_sign(world, equation.state, equation.action or 0, on_v=equation.action is None)
    lines = plain(shown.sum).count("\n") + 1
    heading, room = cut_top(slide.room, theme.em(2.7))
    room, strip = cut_bottom(room, theme.em(2.3 + max(2.2, lines * 1.25)), theme.em(0.2))
    paint_formula(painter, heading, RULES[equation.form], theme.em(FORMULA), least=least, align=CENTRE)
    left, right = cut_left(room, 0.42, theme.em(0.6))
    scene = replace(still_scene(subject.board), with_agent=False)
    paint_board(painter, centred(left, left.width(), left.width()), scene)
    paint_bellman_tree(painter, right, world, equation, pixels=theme.em(1.2), least=least)
    panel(painter, strip, theme.current().window)
    inside = strip.adjusted(theme.em(0.5), theme.em(0.2), -theme.em(0.5), -theme.em(0.2))
    terms, sides = cut_bottom(inside, theme.em(1.7))
    paint_formula(painter, terms, shown.sum, theme.em(1.2), least=least, align=CENTRE)
    verdict = "✓"
    if not shown.balanced:
        verdict = tr("gap {gap}", gap=shown.gap)
    line = (
        Term(f"{tr('sum')} = {shown.right}      "),
        Term(f"{name} = {shown.left}", Role.OLD),
        Term(f"      {verdict}"),
    )
    paint_formula(painter, sides, line, theme.em(1.2), least=least, align=CENTRE)
