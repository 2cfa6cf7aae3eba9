"""A step's backup diagram on any painter: the pair (s,a), the reward, the state reached, and the actions from there."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from app.board import draw, formula
from app.board.diagrams.expected_backup import paint_expected_backup
from app.style import theme
from app.style.theme import colour
from engine.algorithms.base.algorithm import SampleBackup
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.formula.pseudo_code import Stage
from engine.formula.rounding import short_list
from engine.formula.symbols import action_sign, entry_sign, state_sign
from engine.formula.terms import Role, Term
from engine.i18n import number, tr

_MAX_BRANCHES = 6
_MAX_LINKS = 4
_SMALLEST_NAME = 0.7  # of the type size; a longer name gives way to its symbol
_LEAST_FIGURES = 4  # of a branch's value, which is set smaller rather than rounded further
_ROOMIEST = 2.2  # times the room that the branches want
_LEFT_TO_RIGHT = {"←": -2, "↖": -1.5, "↙": -1.2, "↑": -1, "↓": 1, "↘": 1.2, "↗": 1.5, "→": 2}


def paint_backup_diagram(
    painter: QPainter,
    rect: QRectF,
    step: StepRecord,
    world: World,
    stage: Stage = Stage.UPDATE,
    *,
    pixels: int = 0,
    least: int = 0,
) -> None:
    """Paint the diagram as far as a stage, in the largest type that fits, from `pixels` down to `least`."""
    fitting = min(pixels or theme.em(1.5), rect.height() / 9, rect.width() / 15)
    size = int(max(least or draw.min_font_size(), fitting))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    backup = LEARNERS[step.algorithm].backup(step)
    if backup.outcomes:
        paint_expected_backup(painter, rect, backup, world, stage, size)
    else:
        _Diagram(painter, rect, step, world, stage, size).paint()
    painter.restore()


def paint_symbolic_diagram(painter: QPainter, rect: QRectF, *, with_actions: bool, of_bandit: bool = False) -> None:
    """Paint the diagram in symbols, as it stands before there is a step to fill it in."""
    colours = theme.current()
    size = int(min(theme.em(1.5), rect.height() / 8))
    x = rect.center().x()
    branches = with_actions and not of_bandit
    top = QPointF(x, rect.center().y() - size * (3 if branches else 1.5))
    reached = top + QPointF(0, size * 3)
    labels = [
        (top, Term("Q(s,a)" if with_actions else "V(s)", Role.OLD)),
        ((top + reached) / 2, Term("r", Role.REWARD)),
        (reached, Term("s′") if with_actions else Term("V(s′)", Role.NEXT_VALUE)),
    ]
    if of_bandit:
        labels = [(top, Term("Q(a)" if with_actions else "V", Role.OLD)), labels[1]]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if branches:
        leaves = [reached + QPointF(across * size * 2, size * 2.6) for across in (-1, 0, 1)]
        for leaf in leaves:
            painter.setPen(draw.pen(colours.line, size / 12))
            painter.drawLine(reached, leaf)
            draw.disc(painter, leaf, size * 0.3, colour(colours.roles["next_value"]))
        labels.append((leaves[-1] - QPointF(size * 0.3, 0), Term("Q(s′,a′)", Role.NEXT_VALUE)))
    painter.setPen(draw.pen(colours.roles["reward"], size / 7))
    painter.drawLine(top, reached)
    draw.disc(painter, top, size * 0.36, colour(colours.roles["old"]))
    draw.disc(painter, reached, size * 0.6, colour(colours.paper), draw.pen(colours.ink, size / 10))
    for node, term in labels:
        box = QRectF(
            QPointF(node.x() + size * 0.95, node.y() - size * 0.8), QPointF(rect.right(), node.y() + size * 0.6)
        )
        formula.paint_formula(painter, box, (term,), size)
    painter.restore()


def in_spatial_order(world: World, state: int, actions: Sequence[int]) -> list[int]:
    """Actions from left to right as they lie on the board. Those that are not compass moves keep their order."""
    return sorted(actions, key=lambda action: (_LEFT_TO_RIGHT.get(action_sign(world, state, action), 0), action))


def _step_on_show(step: StepRecord, backup: SampleBackup, world: World) -> StepRecord:
    """The step, with the outcome of the remembered one if the update is of that."""
    if backup.remembered is None:
        return step
    next_state, next_value = backup.remembered
    if next_state is None:
        next_state = world.end
    return replace(step, next_state=next_state, next_value=next_value, terminal=not world.actions_of(next_state))


class _Diagram:
    """One diagram at one size."""

    def __init__(self, painter: QPainter, rect: QRectF, step: StepRecord, world: World, stage: Stage, size: int):
        self.painter = painter
        self.world = world
        self.stage = stage
        self.size = size
        self.colours = theme.current()
        self.algorithm = LEARNERS[step.algorithm]
        self.backup = self.algorithm.backup(step)
        self.step = _step_on_show(step, self.backup, world)
        spare = max(0, rect.height() - 12 * size) / 2
        self.rect = rect.adjusted(size * 0.3, spare, -size * 0.3, -spare)
        x = self.rect.left() + self.rect.width() * 0.44
        self.top = QPointF(x, self.rect.top() + size * 0.9)
        self.leaves_y = self.rect.bottom() - size * 2.9
        self.middle = QPointF(x, (self.top.y() + self.leaves_y) / 2 + size * 0.2)
        if self.algorithm.learns_v or world.is_bandit:  # no branches ever follow
            self.top.setY(self.top.y() + size)
            self.middle.setY(self.rect.bottom() - size * 2)

    def paint(self) -> None:
        """Paint the links, and the nodes over them."""
        backup = self.backup
        if self.stage >= Stage.MOVE:
            self._rewards()
            if backup.next_actions:
                self._next_actions()
            self._reached()
        name = entry_sign(self.world, backup.state, backup.action, self.algorithm.learns_v)
        if backup.symbol:
            name = entry_sign(self.world, backup.state, backup.action, letter=backup.symbol)
        room = self.top.x() - self.rect.left() - self.size
        if formula.typeset((Term(name),), self.size).width * _SMALLEST_NAME > room:
            name = "V(s)" if name.startswith("V") else (backup.symbol or "Q") + "(s,a)"
        change = draw.fit_number(backup.old, 5.5)
        if self.stage == Stage.UPDATE:
            change += " → " + draw.fit_number(backup.new, 5.5)
        draw.disc(self.painter, self.top, self.size * 0.36, colour(self.colours.roles["old"]))
        self._beside(self.top, Term(name, Role.OLD), on_left=True)
        if not math.isnan(backup.old):
            self._beside(self.top, Term(change, Role.OLD))

    def _beside(self, node: QPointF, term: Term, on_left: bool = False) -> None:
        box = QRectF(self.rect.left(), node.y() - self.size * 0.7, self.rect.width(), self.size * 1.4)
        align = Qt.AlignmentFlag.AlignVCenter
        if on_left:
            box.setRight(node.x() - self.size * 0.95)
            align |= Qt.AlignmentFlag.AlignRight
        else:
            box.setLeft(node.x() + self.size * 0.95)
        formula.paint_formula(self.painter, box, (term,), self.size, align=align)

    def _rewards(self) -> None:
        """Draw the line down to s′, with a dot for each state-action pair on it."""
        size = self.size
        rewards = self.backup.rewards
        shade = self.colours.roles["reward"]
        self.painter.setPen(draw.pen(shade, size / 7))
        self.painter.drawLine(self.top, self.middle)
        first = self.top.y() + size * 0.36
        length = self.middle.y() - size * 0.6 - first
        links = min(len(rewards), _MAX_LINKS)
        for link in range(1, links):
            draw.disc(self.painter, QPointF(self.top.x(), first + length * link / links), size * 0.2, colour(shade))
        listed = [number(reward, 4) for reward in rewards]
        if len(listed) > _MAX_LINKS:
            listed = [listed[0], "…", listed[-1]]
        text = "r = " + short_list(listed)
        self._beside((self.top + self.middle) / 2 - QPointF(0, self.size * 0.12), Term(text, Role.REWARD))

    def _reached(self) -> None:
        step = self.step
        name = state_sign(self.world, step.next_state, "")
        above_branches = self.middle - QPointF(0, self.size * 0.25)
        outline = draw.pen(self.colours.ink, self.size / (4 if step.terminal else 10))
        draw.disc(self.painter, self.middle, self.size * 0.6, colour(self.colours.paper), outline)
        if self.world.is_bandit:
            return
        self._beside(above_branches, Term(f"s′ = {name}" if name else "s′"), on_left=True)
        if self.stage < Stage.LOOK_AHEAD:
            return
        if step.terminal:
            self._beside(above_branches, Term(tr("terminal"), Role.NEXT_VALUE))
        elif self.backup.label:
            value = draw.fit_number(step.next_value, 6)
            self._beside(above_branches, Term(f"{self.backup.label} {value}", Role.NEXT_VALUE))

    def _next_actions(self) -> None:
        step = self.step
        used = self.backup.next_actions
        actions = list(self.world.actions_of(step.next_state).values())
        foremost = sorted(actions, key=lambda action: (action not in used, -step.next_q[action]))[:_MAX_BRANCHES]
        shown = in_spatial_order(self.world, step.next_state, foremost)
        widths = [self._leaf_width(action) for action in shown]
        if len(shown) < len(actions):
            widths.append(self.size * 2)
        scale = min(self.rect.width() / sum(widths), _ROOMIEST)
        total = sum(widths) * scale
        left = min(max(self.middle.x() - total / 2, self.rect.left()), self.rect.right() - total)
        for action, width in zip(shown, widths, strict=False):
            lit = self.stage >= Stage.LOOK_AHEAD and action in used
            self._leaf(action, QPointF(left + width * scale / 2, self.leaves_y), width * scale, lit)
            left += width * scale
        if len(shown) < len(actions):
            draw.text(self.painter, left + widths[-1] * scale / 2, self.leaves_y, "…", self.size, self.colours.faint)

    def _leaf_width(self, action: int) -> float:
        """The room that an action wants: for a short number, or for its name if that is longer."""
        sign = action_sign(self.world, self.step.next_state, action)
        name = draw.text_width(sign, self.size * 0.9, bold=True) + self.size * 0.5
        return min(max(self.size * 2.5, name), self.size * 6)

    def _leaf(self, action: int, leaf: QPointF, width: float, lit: bool) -> None:
        painter = self.painter
        step = self.step
        size = self.size
        if lit:
            shade = self.colours.roles["next_value"]
            painter.setPen(draw.pen(shade, size / 6))
        else:
            shade = self.colours.faint
            painter.setPen(draw.pen(self.colours.line, size / 12))
        painter.drawLine(self.middle, leaf)
        draw.disc(painter, leaf, size * 0.3, colour(shade))
        small = max(size * 0.9 * min(1, width / self._leaf_width(action)), min(size * 0.9, draw.min_font_size()))
        sign = draw.elided(action_sign(self.world, step.next_state, action), small, width * 0.98, bold=lit)
        draw.text(painter, leaf.x(), leaf.y() + size * 0.95, sign, small, shade, bold=lit)
        value = step.next_q[action]
        if action == step.next_action:
            value = step.next_value
        text = draw.fit_number(value, max(_LEAST_FIGURES, width * 0.85 / (size * 0.55)))
        box = QRectF(QPointF(leaf.x() - width * 0.44, leaf.y() + size * 1.5), QSizeF(width * 0.88, size * 1.3))
        formula.paint_formula(painter, box, (Term(text),), size, align=formula.CENTRE, ink=shade)
