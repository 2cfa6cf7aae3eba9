"""The parts that every sheet and key is made of: headings, the rule, tables and the map."""

from collections.abc import Iterable, Sequence
from functools import partial
from html import escape
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from app.board.drawing import Drawing
from app.board.graphs.figure import GraphFigure
from app.board.grids.figure import GridFigure
from app.board.painter import figure_of, paint_board
from app.board.scene import Scene
from app.export.drawings import board_size
from app.export.pages import BODY, formula_block, side_by_side, stacked, text_block
from app.style import theme
from engine.core.mdp import Floats, World
from engine.core.moves import ARROWS
from engine.formula.symbols import action_word
from engine.formula.terms import Line
from engine.homework.worksheet.exercise import Exercise, best_slots
from engine.homework.worksheet.rules import given_settings, notes
from engine.i18n import tr
from engine.process.snapshot import Snapshot

KEY_INDENT = 76  # of the sums, beside their labels
SPACER = " &nbsp; &nbsp; "
_MAX_DRAWN = 16  # cells along a side, or half as many states of a graph
_MAP_LAYOUT_HEIGHT = 270  # a map is laid out so high and then shrunk, or its small labels would be left out
_LONG_NAME = 18  # characters


class Tall(NamedTuple):
    """A table's cell that spans several rows. Those below leave it out, with None."""

    markup: str
    rows: int


def heading(kind: str, exercise: Exercise) -> Drawing:
    """The title and the world, with the sheet's code at the right."""
    colours = theme.current()
    title = escape(f"{kind}: {tr(exercise.settings.rule.title)}")
    return text_block(
        f'<table width="100%"><tr><td><span style="font-size:22px; font-weight:700; color:{colours.accent}">{title}'
        f'</span><br><span style="font-size:15px; color:{colours.faint}">{escape(exercise.world.whole.title[:150])}'
        f'</span></td><td align="right" width="130"><span style="font-size:11px; color:{colours.faint}">'
        f'{tr("Sheet code")}</span><br><span style="font-size:20px; font-weight:700">{exercise.code}</span>'
        "</td></tr></table>"
    )


def name_line() -> Drawing:
    """Room for the student's name and the date."""
    return stacked([text_block(f"{tr('Name')} {'_' * 66} &nbsp; {tr('Date')} {'_' * 24}")], padding=6)


def rule_box(formulas: Sequence[Line], exercise: Exercise, *, with_notes: bool) -> Drawing:
    """The rule in a shaded box, with its settings and perhaps all else that a student must know to apply it."""
    settings = (SPACER * 2).join(map(unbroken, given_settings(exercise.settings)))
    small_print = ""
    if with_notes:
        sentences = [*notes(exercise), tr("Give results to at least two decimals.")]
        small_print = f'<p align="left" style="font-size:11px; margin-top:6px">{escape(" ".join(sentences))}</p>'
    below = text_block(
        '<table width="100%"><tr><td align="center" style="padding:2px 14px">'
        f'<p style="margin:0">{settings}</p>{small_print}</td></tr></table>'
    )
    lines = [formula_block(formula, 19, centred=True) for formula in formulas]
    return stacked([*lines, below], padding=8, fill=theme.current().window)


def question(number: int, task: str, body: str) -> Drawing:
    """A numbered task in plain text, above its markup."""
    return stacked([text_block(f"<b>{number}.</b> {escape(task)}{body}")], padding=3)


def blanks(labels: Iterable[str]) -> str:
    """A short line to write on after each label."""
    lines = (f"{unbroken(label)}&nbsp;{'_' * 13}" for label in labels)
    return f'<p style="line-height:170%; margin-top:12px; margin-bottom:0">{SPACER.join(lines)}</p>'


def greedy_actions(caption: str, world: World, rows: Iterable[tuple[int, Floats]]) -> Drawing:
    """For a key: the best actions of each state, given its Q."""
    answers = []
    for state, q_row in rows:
        actions = " = ".join(action_text(world, state, slot) for slot in best_slots(q_row))
        answers.append(f"{unbroken(world.state_label(state))}:&nbsp;<b>{unbroken(actions)}</b>")
    return text_block(f"{caption}<br>{SPACER.join(answers)}")


def labelled(label: str, lines: Sequence[Drawing]) -> Drawing:
    """Indented lines of a key that stay together, with a faint label beside the first."""
    margin = text_block(f'<span style="color:{theme.current().faint}">{escape(label)}</span>', shrink_wrap=True)
    return stacked([side_by_side(margin, lines[0]), *lines[1:]])


def with_map(exercise: Exercise, values: Drawing, height: float) -> list[Drawing]:
    """The map goes beside the values or above them, if the world is small enough to draw."""
    world = exercise.world.whole
    figure = figure_of(world)
    small_grid = isinstance(figure, GridFigure) and max(figure.rows, figure.columns) <= _MAX_DRAWN
    if not small_grid and not (isinstance(figure, GraphFigure) and world.size <= _MAX_DRAWN / 2):
        return [values]
    bare = Snapshot(
        world=world,
        settings=exercise.settings,
        q=world.starting_q(0),
        values=np.zeros(world.size),
        best=np.zeros(world.size, int),
        visits=np.ones_like(world.slots),
    )
    scene = Scene(bare, "policy")  # with no best actions, this view is the map alone
    natural = board_size(scene)
    keep = Qt.AspectRatioMode.KeepAspectRatio
    beside = natural.scaled(QSizeF(max(1, BODY.width() - values.size.width() - 20), height), keep)
    above = natural.scaled(QSizeF(BODY.width(), height * 0.8), keep)
    paint = partial(_paint_map, scene, height / _MAP_LAYOUT_HEIGHT)
    if beside.width() >= 0.7 * above.width():
        room = QSizeF(BODY.width() - values.size.width() - 20, max(beside.height(), 0.7 * height))
        return [side_by_side(values, Drawing(room, paint))]
    return [Drawing(QSizeF(BODY.width(), above.height()), paint), values]


def _paint_map(scene: Scene, scale: float, painter: QPainter, rect: QRectF) -> None:
    painter.save()
    painter.scale(scale, scale)
    paint_board(painter, QRectF(rect.topLeft() / scale, rect.size() / scale), scene)
    painter.restore()


def table(
    headings: Sequence[str], rows: Iterable[Sequence[str | Tall | None]], n_blank: int = 0, padding: int = 3
) -> str:
    """The headings are plain text, and the cells markup. The last `n_blank` columns get room to write in."""
    colours = theme.current()
    widths = [""] * (len(headings) - n_blank) + ['width="16%"'] * n_blank
    sides = 13
    table_width = ""
    if n_blank:
        sides = 4
        table_width = 'width="100%"'
    style = f'align="center" valign="middle" style="border:1px solid {colours.line}; padding:{padding}px {sides}px"'

    def cell(content: str | Tall | None) -> str:
        if content is None:
            return ""
        if isinstance(content, Tall):
            return f'<td {style} rowspan="{content.rows}">{content.markup}</td>'
        return f"<td {style}>{content}</td>"

    head = "".join(
        f'<td {style} {width} bgcolor="{colours.window}"><b>{unbroken(text)}</b></td>'
        for text, width in zip(headings, widths, strict=True)
    )
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    return f'<table {table_width} style="border-collapse:collapse; margin-top:8px"><tr>{head}</tr>{body}</table>'


def action_text(world: World, state: int, slot: int) -> str:
    """An action's word, after its arrow if it is a compass move."""
    arrow = ARROWS.get(world.move_name(state, slot))
    word = action_word(world, state, slot)
    return f"{arrow}\xa0{word}" if arrow else word


def compact(text: str) -> str:
    """Text as markup that stays on one line, unless it is long: then it is small, and may wrap."""
    if len(text) > _LONG_NAME:
        return f'<span style="font-size:10px">{escape(text)}</span>'
    return unbroken(text)


def unbroken(text: str) -> str:
    """Text as markup that stays on one line."""
    return escape(text).replace(" ", "&nbsp;")
