"""The backup diagram of an expected update in a learned model: the pair (s,a), and each outcome that it has had."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw, formula
from app.style import theme
from app.style.theme import colour
from engine.algorithms.base.algorithm import SampleBackup
from engine.core.mdp import World
from engine.formula.pseudo_code import Stage
from engine.formula.symbols import entry_sign
from engine.formula.terms import Role, Term
from engine.i18n import count

_BRANCH_WIDTH = 4.6  # type sizes, at the least
_HEIGHT = 11


def paint_expected_backup(
    painter: QPainter, rect: QRectF, backup: SampleBackup, world: World, stage: Stage, size: int
) -> None:
    """Paint it as far as a stage. Where there is no room for all the outcomes, those seen least are left out."""
    colours = theme.current()
    spare = max(0, rect.height() - _HEIGHT * size) / 2
    rect = rect.adjusted(0, spare, 0, -spare)
    top = QPointF(rect.center().x(), rect.top() + size * 1.9)
    heading = f"{entry_sign(world, backup.state, backup.action)} = {draw.fit_number(backup.old, 5.5)}"
    if stage == Stage.UPDATE:
        heading += " → " + draw.fit_number(backup.new, 5.5)
    box = QRectF(rect.left(), rect.top(), rect.width(), size * 1.4)
    formula.paint_formula(painter, box, (Term(heading, Role.OLD),), size, align=formula.CENTRE)
    if stage >= Stage.MOVE:
        _paint_branches(painter, rect, top, backup, world, stage, size)
    draw.disc(painter, top, size * 0.36, colour(colours.roles["old"]))


def _paint_branches(
    painter: QPainter, rect: QRectF, top: QPointF, backup: SampleBackup, world: World, stage: Stage, size: int
) -> None:
    colours = theme.current()
    outcomes = list(backup.outcomes)
    tries = sum(outcome.times for outcome in outcomes)
    places = min(len(outcomes), max(2, int(rect.width() / (size * _BRANCH_WIDTH))))
    spacing = min(rect.width() / places, size * 7)
    left = top.x() - spacing * (places - 1) / 2
    y = rect.bottom() - size * 4.2
    if places < len(outcomes):
        outcomes = sorted(outcomes, key=lambda outcome: -outcome.times)[: places - 1]
        painter.setPen(draw.pen(colours.line, size / 12))
        painter.drawLine(top, QPointF(left + (places - 1) * spacing, y - size * 0.4))
        draw.text(painter, left + (places - 1) * spacing, y, "…", size, colours.faint)
    room = spacing / (size * draw.DIGIT) - 2.2
    for index, outcome in enumerate(outcomes):
        leaf = QPointF(left + index * spacing, y)
        painter.setPen(draw.pen(colours.roles["probability"], size * (0.07 + 0.15 * outcome.times / tries)))
        painter.drawLine(top, leaf)
        terminal = not world.actions_of(outcome.next_state)
        rim = draw.pen(colours.ink, size / (4 if terminal else 10))
        draw.disc(painter, leaf, size * 0.42, colour(colours.paper), rim)
        share = f"{count(outcome.times)}/{count(tries)}"
        if draw.text_width(share, size, bold=True) > spacing * 0.5:
            share = draw.fit_number(outcome.times / tries, 3.5, 2)
        middle = top + (leaf - top) * 0.62
        draw.pill(painter, middle.x(), middle.y(), share, size, colours.roles["probability"])
        lines = [
            (draw.elided(world.state_label(outcome.next_state), size, spacing * 0.95), colours.ink),
            (f"r {draw.fit_number(outcome.reward, room, 3)}", colours.roles["reward"]),
        ]
        if stage >= Stage.LOOK_AHEAD:
            lines.append((f"V {draw.fit_number(outcome.next_value, room, 3)}", colours.roles["next_value"]))
        for row, (text, shade) in enumerate(lines, 1):
            draw.text(painter, leaf.x(), y + row * size * 1.18, text, size, shade)
