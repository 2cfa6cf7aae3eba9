"""Pseudo-code with its lit lines and their values, beside the board and the project's `stable` flag."""

from PySide6.QtCore import QPointF, QRectF

from app.board import draw
from app.board.formula import typeset
from app.board.pages.boards import paint_keyed_board, walking_scene
from app.board.pages.layout import BODY, LEAST, Slide, centred, cut_bottom, panel, rows, split
from app.style import theme
from engine.formula.terms import Term
from engine.i18n import tr
from engine.lessons.subjects.code import Code, ShownLine

# in type sizes
_INDENT = 0.9
_VALUE = 5  # the room for a line's value, the same on every page so that the type is too


def paint_code(slide: Slide, subject: Code) -> None:
    """The code gets the width that it needs, and the board the rest."""
    left, right = split(slide.room, 0.62, theme.em(0.4))
    _paint_lines(slide, left, subject.lines())
    right = centred(right, right.width(), right.width() * 0.9 + theme.em(3.4))
    if subject.stable is not None:
        right, strip = cut_bottom(right, theme.em(2.6), theme.em(0.8))
        _paint_flag(slide, centred(strip, theme.em(13), strip.height()), subject.stable)
    paint_keyed_board(slide.painter, right, walking_scene(subject.board, slide.progress))


def _paint_lines(slide: Slide, rect: QRectF, lines: list[ShownLine]) -> None:
    colours = theme.current()
    least = theme.em(LEAST)
    widest = max(typeset((Term(line.text),), 100).width / 100 + line.depth * _INDENT + _VALUE for line in lines)
    size = max(least, min(theme.em(1.2), int(rect.width() / widest)))
    boxes = rows(centred(rect, rect.width(), size * 2.6 * len(lines)), len(lines))
    for line, box in zip(lines, boxes, strict=True):
        if line.lit:
            panel(slide.painter, box.adjusted(0, 1, 0, -1), colours.accent_tint)
        left = box.left() + (0.5 + line.depth * _INDENT) * size
        formula = typeset((Term(line.text),), size, box.right() - left - (_value_width(line) + 0.6) * size)
        top = box.center().y() - formula.height / 2
        formula.paint(slide.painter, QPointF(left, top), ink=colours.ink if line.lit else colours.faint)
        if line.lit:
            x = box.right() - size * 0.5
            draw.text(slide.painter, x, box.center().y(), line.value, size, colours.accent, bold=True, align=1)


def _value_width(line: ShownLine) -> float:
    """In type sizes. Only a lit line shows its value."""
    if not line.lit:
        return 0
    return draw.text_width(line.value, 100, bold=True) / 100


def _paint_flag(slide: Slide, box: QRectF, stable: bool) -> None:
    colours = theme.current()
    text = tr("stable = true")
    shade = colours.accent
    if not stable:
        text = tr("stable = false")
        shade = colours.danger
    panel(slide.painter, box, shade)
    draw.text(slide.painter, box.center().x(), box.center().y(), text, theme.em(BODY), colours.paper, bold=True)
