"""The batch that a network has just learned from, as a table. The first row is the one that is worked out."""

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.explain.replay_batch import ReplayRow, loss_line, replay_rows
from engine.formula.pseudo_code import Stage
from engine.i18n import N_, tr, trn

_LINE = 1.45  # the height of a row, in sizes of the type
_WIDE = 32  # the width that has room for every column, likewise
_MARK = 1.1  # the room for the ✕, likewise
_HEADINGS = {
    "age": N_("steps ago"),
    "before": N_("before"),
    "target": N_("target"),
    "error": N_("TD error"),
    "after": N_("after"),
}
_IN_LITTLE_ROOM = ("before", "target", "after")


def paint_batch(painter: QPainter, rect: QRectF, step: StepRecord, world: World, stage: Stage, size: float) -> None:
    """As many rows as fit, each with its target and its Q before and after, as far as the stage has come."""
    colours = theme.current()
    line = size * _LINE
    is_wide = rect.width() >= size * _WIDE
    columns = tuple(_HEADINGS) if is_wide else _IN_LITTLE_ROOM
    n_foot_lines = 1 if is_wide else 2
    rows = replay_rows(step, world, stage, most=max(1, int(rect.height() / line) - 1 - n_foot_lines))
    width = (rect.width() - size * _MARK) / (len(columns) + 1.6)
    last = rect.right() - size * _MARK
    rights = {name: last - width * place for place, name in enumerate(reversed(columns))}
    y = rect.top() + line / 2
    for name, right in rights.items():
        draw.text(painter, right, y, draw.elided(tr(_HEADINGS[name]), size, width), size, colours.faint, align=1)
    painter.setPen(draw.pen(colours.line, 1))
    painter.drawLine(QLineF(rect.left(), rect.top() + line, rect.right(), rect.top() + line))
    for index, row in enumerate(rows):
        box = QRectF(rect.left(), rect.top() + line * (index + 1), rect.width(), line)
        _paint_row(painter, box, row, rights, width, size, is_first=index == 0)
    y += line * (len(rows) + 1)
    if n_more := step.n_updates - len(rows):
        more = trn("and {count} more row", "and {count} more rows", n_more)
        draw.text(painter, rect.left() + size * 0.3, y, more, size, colours.faint, align=0)
    if any(row.moved_away for row in rows):
        draw.text(painter, rect.right(), y, "✕ " + tr("moved away"), size, colours.roles["reward"], align=1)
    y += line * (n_foot_lines - 1)
    draw.text(painter, rect.center().x(), y, loss_line(step, stage), size, colours.ink, bold=True)


def _paint_row(
    painter: QPainter, box: QRectF, row: ReplayRow, rights: dict[str, float], width: float, size: float, is_first: bool
) -> None:
    colours = theme.current()
    y = box.center().y()
    if is_first:
        painter.fillRect(box.adjusted(0, 1, 0, 0), colour(colours.accent_tint))
    name = draw.elided(row.name, size, min(rights.values()) - width * 0.8 - box.left(), is_first)
    draw.text(painter, box.left() + size * 0.3, y, name, size, colours.ink, bold=is_first, align=0)
    for column, right in rights.items():
        shade = colours.roles["old"] if is_first and column in ("before", "after") else colours.ink
        text = draw.elided(getattr(row, column), size, width, is_first)
        draw.text(painter, right, y, text, size, shade, bold=is_first, align=1)
    if row.moved_away:
        draw.text(painter, box.right(), y, "✕", size, colours.roles["reward"], align=1)
