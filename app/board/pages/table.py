"""The lesson's table, a row for each episode, beside the board."""

from PySide6.QtCore import QPointF, QRectF

from app.board import draw
from app.board.pages.boards import paint_keyed_board, still_scene
from app.board.pages.layout import BODY, LEAST, Slide, centred, panel, split
from app.board.pages.update import cut_for_sum, paint_step
from app.style import theme
from engine.core.policy_arrays import max_q
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import action_sign
from engine.i18n import count, number, tr
from engine.lessons.captions import Kind
from engine.lessons.page import Page
from engine.lessons.runs import Moment, Row
from engine.lessons.subjects.board import Board

_MAX_ROWS = 7


def table_has_sum(page: Page) -> bool:
    """Whether a table's page is about one update too: it is if its caption has a term of that update."""
    return any(fact.kind is Kind.UPDATE for fact in page.facts.values())


def paint_table(slide: Slide, subject: Board) -> None:
    """The table, in which what has just changed stands out."""
    board = subject.board
    room, strip = cut_for_sum(slide.room, board)
    if not table_has_sum(slide.page):
        room = slide.room
    left, right = split(room, 0.56, theme.em(0.6))
    if table_has_sum(slide.page):
        paint_step(slide, board, left, strip)
    else:
        paint_keyed_board(slide.painter, centred(left, left.width(), left.width()), still_scene(board))
    rows = board.moment.rows
    if board.stage != Stage.UPDATE or (table_has_sum(slide.page) and slide.progress < 1):
        rows = rows[:-1]
    _paint_rows(slide, right, board.moment, rows)


def _paint_rows(slide: Slide, rect: QRectF, moment: Moment, rows: tuple[Row, ...]) -> None:
    painter = slide.painter
    colours = theme.current()
    world = moment.snapshot.world
    heads = [("", tr("ep."))]
    for state, action in moment.columns:
        heads.append((world.state_label(state), "V" if action is None else action_sign(world, state, action)))
    rect = centred(rect, theme.em(4.6) * len(heads), theme.em(2) * (_MAX_ROWS + 1.6))
    height = rect.height() / (_MAX_ROWS + 1.6)
    width = rect.width() / len(heads)
    size = max(theme.em(LEAST), min(theme.em(BODY), int(width / 3.2)))
    across = [rect.left() + (index + 0.5) * width for index in range(len(heads))]
    for x, head in zip(across, heads, strict=True):
        for y, text in zip((0.35, 1.1), head, strict=True):
            text = draw.elided(text, size, width, bold=True)
            draw.text(painter, x, rect.top() + y * height, text, size, colours.ink, bold=True)
    top = rect.top() + 1.6 * height
    painter.setPen(draw.pen(colours.line, theme.em(0.07)))
    painter.drawLine(QPointF(rect.left(), top), QPointF(rect.right(), top))
    for place, index in enumerate(range(len(rows))[-_MAX_ROWS:]):
        y = top + (place + 0.55) * height
        episode, values = rows[index]
        before = rows[index - 1].values if index else _starting_values(moment)
        if index == len(rows) - 1:
            panel(painter, QRectF(rect.left(), y - height * 0.47, rect.width(), height * 0.94), colours.window)
        draw.text(painter, across[0], y, count(episode), size, colours.faint)
        for x, value, old in zip(across[1:], values, before, strict=True):
            text = number(value, 4)
            if draw.text_width(text, size, bold=True) > width:
                text = draw.fit_number(value, width / (size * draw.DIGIT))
            shade = colours.ink if value == old else colours.roles["old"]
            draw.text(painter, x, y, text, size, shade, bold=value != old)


def _starting_values(moment: Moment) -> tuple[float, ...]:
    """What the table's columns held before the first episode."""
    q = moment.snapshot.world.starting_q(moment.snapshot.settings.initial_q)
    v = max_q(q)
    return tuple(v[state] if action is None else q[state, action] for state, action in moment.columns)
