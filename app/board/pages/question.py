"""A multiple-choice question, and its answer with the reasons."""

from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from app.board import draw
from app.board.pages.boards import aspect_of, paint_keyed_board, scene_of, still_scene
from app.board.pages.frame import unbroken
from app.board.pages.layout import Slide, centred, cut_left, cut_top, fitted, panel, rows
from app.board.pages.update import cut_for_sum, paint_sum, sum_of
from app.style import theme
from engine.formula.pseudo_code import Stage
from engine.lessons.subjects.question import Question

_WIDE_BOARD = 2.5  # times its height, from which a board goes above the choices


class _Parts(NamedTuple):
    """Where the parts of a question are. Those that it lacks are null."""

    choices: list[QRectF]
    board: QRectF
    sum: QRectF


def _parts(room: QRectF, subject: Question) -> _Parts:
    picture = QRectF()
    strip = QRectF()
    if board := subject.board:
        if board.stage != Stage.UPDATE:
            room, strip = cut_for_sum(room, board)
        if aspect_of(board.moment.snapshot.world) >= _WIDE_BOARD and len(subject.choices) <= 3:
            picture, room = cut_top(room, room.height() * 0.48, theme.em(0.6))
        else:
            picture, room = cut_left(room, 0.56, theme.em(0.6))
    size = len(subject.choices)
    return _Parts(rows(centred(room, theme.em(48), theme.em(6.4) * size), size, theme.em(0.4)), picture, strip)


def paint_question(slide: Slide, subject: Question) -> None:
    """The choices, with the board and what is given if the question has those."""
    parts = _parts(slide.room, subject)
    if board := subject.board:
        scene = replace(still_scene(board), with_maps=board.moment.snapshot.steps > 0)  # before that they are blank
        if board.stage != Stage.UPDATE:
            if slide.page.revealed:
                board = board.at(Stage.UPDATE)
            paint_sum(slide, parts.sum, sum_of(board))
            scene = scene_of(board)
        paint_keyed_board(slide.painter, centred(parts.board, parts.board.width(), parts.board.width()), scene)
    for index, box in enumerate(parts.choices):
        _paint_choice(slide, box, subject, index)


def _paint_choice(slide: Slide, box: QRectF, subject: Question, index: int) -> None:
    colours = theme.current()
    painter = slide.painter
    page = slide.page
    choice = subject.choices[index]
    badge = ascii_uppercase[index]
    shade = colours.accent
    if page.revealed and choice.right:
        badge = "✓"
        panel(painter, box, colours.accent_tint, colours.accent)
    else:
        panel(painter, box, colours.paper, colours.hairline)
    if page.revealed and not choice.right:
        badge = "✕"
        shade = colours.faint
    centre = QPointF(box.left() + theme.em(1.4), box.center().y())
    draw.disc(painter, centre, theme.em(0.85), theme.colour(shade))
    draw.text(painter, centre.x(), centre.y(), badge, theme.em(), colours.paper, bold=True)
    room = box.adjusted(theme.em(2.8), theme.em(0.2), -theme.em(0.4), -theme.em(0.2))
    (text,) = fitted([unbroken(page.marked(choice.text))], cut_top(room, room.height() * 0.5)[0], 1.25, bold=True)
    if not (page.revealed and choice.why):
        text.paint(painter, room, colours.ink)
        return
    (why,) = fitted([unbroken(page.marked(choice.why))], cut_top(room, text.height)[1], 1)
    above, below = cut_top(centred(room, room.width(), text.height + why.height), text.height)
    text.paint(painter, above, colours.ink)
    why.paint(painter, below, colours.ink if choice.right else colours.faint)
