"""The batch that a network has just learned from, as a table. The first row is the one that is worked out."""

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import entry_sign
from engine.i18n import tr, trn

_LINE = 1.5  # the height of a row, in sizes of the type
_COLUMN = 0.23  # the share of the width for each of the three numbers


def paint_batch(painter: QPainter, rect: QRectF, step: StepRecord, world: World, stage: Stage, size: float) -> None:
    """As many rows as fit, each with its target and its Q before and after, as far as the stage has come."""
    colours = theme.current()
    line = size * _LINE
    room = max(1, int(rect.height() / line) - 1)
    updates = step.updates[: room if step.n_updates <= min(room, len(step.updates)) else max(1, room - 1)]
    width = rect.width() * _COLUMN
    rights = [rect.right() - size * 0.3 - width * place for place in (2, 1, 0)]
    y = rect.top() + line / 2
    for right, heading in zip(rights, (tr("before"), tr("target"), tr("after")), strict=True):
        draw.text(painter, right, y, draw.elided(heading, size, width), size, colours.faint, align=1)
    painter.setPen(draw.pen(colours.line, 1))
    painter.drawLine(QLineF(rect.left(), rect.top() + line, rect.right(), rect.top() + line))
    for index, update in enumerate(updates):
        y += line
        is_first = index == 0
        if is_first:
            painter.fillRect(QRectF(rect.left(), y - line / 2 + 1, rect.width(), line - 1), colour(colours.accent_tint))
        name = entry_sign(world, update.state, update.action)
        name = draw.elided(name, size, rect.width() - 3 * width + size * 0.4, is_first)
        draw.text(painter, rect.left() + size * 0.3, y, name, size, colours.ink, bold=is_first, align=0)
        numbers = ((update.old, Stage.CHOOSE), (update.target, Stage.LOOK_AHEAD), (update.new, Stage.UPDATE))
        for right, (value, known_from) in zip(rights, numbers, strict=True):
            text = draw.fit_number(value, room=(width / size - 0.6) / draw.DIGIT) if stage >= known_from else "?"
            shade = colours.roles["old"] if is_first and known_from != Stage.LOOK_AHEAD else colours.ink
            draw.text(painter, right, y, text, size, shade, bold=is_first, align=1)
    if n_more := step.n_updates - len(updates):
        more = trn("and {count} more row", "and {count} more rows", n_more)
        draw.text(painter, rect.center().x(), y + line, more, size, colours.faint)
