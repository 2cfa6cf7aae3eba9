"""The backup diagram: the pair (s,a), the reward, the state reached, and the fan of actions from it."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board import ink
from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from app.style.theme import colour
from engine.core.mdp import World
from engine.core.records import Update
from engine.explain.cycle import Stage
from engine.explain.updates import looked_at
from engine.formula.symbols import action_sign, entry_sign, state_sign
from engine.i18n import N_, number, tr

_MAX_BRANCHES = 6


class BackupDiagram(QWidget):
    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        set_texts(self, name=N_("Backup diagram"))
        view_state.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot = self.view_state.snapshot
        look = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(look.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if snapshot is not None and snapshot.update is not None:
                self._paint(painter, snapshot.update, snapshot.world)
            else:
                painter.setPen(colour(look.faint))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.rect().adjusted(12, 0, -12, 0), flags, tr("Each update is drawn here as a backup diagram.")
                )

    def _paint(self, painter: QPainter, update: Update, world: World) -> None:
        stage = self.view_state.stage
        old = theme.current().roles["old"]
        size = max(ink.smallest_type(), min(theme.em(1.15), self.height() / 10.5))
        top = QPointF(self.width() * 0.42, size * 1.1)
        middle = QPointF(self.width() * 0.42, self.height() * 0.42)
        if stage >= Stage.MOVE:
            self._reward(painter, update, top, middle, size)
            if not (update.terminal or update.rule.predicts or update.target is None):
                self._fan(painter, update, world, middle, size)
            self._reached(painter, update, world, middle, size)
        name = entry_sign(world, update.state, update.action, update.rule.predicts)
        change = ink.fitted(update.old, 5.5) + (" → " + ink.fitted(update.new, 5.5)) * (stage == Stage.UPDATE)
        x = top.x()
        y = top.y()
        ink.disc(painter, top, size * 0.42, colour(old))
        ink.write(painter, x - size * 0.9, y, ink.shortened(name, size, x - size, True), size, old, True, align=1)
        ink.write(painter, x + size * 0.9, y, change, size, old, True, align=0)

    def _reward(self, painter: QPainter, update: Update, top: QPointF, middle: QPointF, size: float) -> None:
        shade = theme.current().roles["reward"]
        y = (top.y() + middle.y() - size * 0.5) / 2
        painter.setPen(ink.pen(shade, size / 6))
        painter.drawLine(top, middle)
        ink.write(painter, top.x() + size * 0.9, y, f"r = {number(update.reward, 4)}", size, shade, True, align=0)

    def _reached(self, painter: QPainter, update: Update, world: World, centre: QPointF, size: float) -> None:
        look = theme.current()
        x = centre.x()
        y = centre.y()
        name = state_sign(world, update.next_state, "")
        ink.disc(
            painter, centre, size * 0.72, colour(look.paper), ink.pen(look.ink, size / (4 if update.terminal else 9))
        )
        label = ink.shortened(f"s′ = {name}" if name else "s′", size, x - size * 1.4)
        ink.write(painter, x - size * 1.2, y, label, size, look.ink, align=1)
        if self.view_state.stage >= Stage.LOOK_AHEAD and (update.terminal or update.target is not None):
            ahead = tr("terminal") if update.terminal else f"{_summary(update)} {ink.fitted(update.ahead, 6)}"
            ink.write(painter, x + size * 1.2, y, ahead, size, look.roles["ahead"], True, align=0)

    def _fan(self, painter: QPainter, update: Update, world: World, root: QPointF, size: float) -> None:
        look = theme.current()
        used = looked_at(update) if self.view_state.stage >= Stage.LOOK_AHEAD else []
        actions = [slot for slot, value in enumerate(update.fan.tolist()) if not math.isnan(value)]
        shown = sorted(
            sorted(actions, key=lambda slot: (slot not in looked_at(update), -update.fan[slot]))[:_MAX_BRANCHES]
        )
        places = len(shown) + (len(shown) < len(actions))
        pitch = min(self.width() / places, size * 5.5)
        y = self.height() - size * 3.2
        left = min(max(root.x() - pitch * places / 2, 0), self.width() - pitch * places)
        for index, slot in enumerate(shown):
            leaf = QPointF(left + (index + 0.5) * pitch, y)
            shade = look.roles["ahead"] if slot in used else look.faint
            painter.setPen(ink.pen(shade, size / (4 if slot in used else 12)))
            painter.drawLine(root, leaf)
            ink.disc(painter, leaf, size * 0.36, colour(shade))
            sign = ink.shortened(action_sign(world, update.next_state, slot), size, pitch * 0.95)
            ink.write(painter, leaf.x(), y + size * 1.1, sign, size, shade, slot in used)
            value = update.ahead if slot == update.used_action else update.fan[slot]
            text = ink.fitted(value, pitch * 0.85 / (size * ink.DIGIT))
            ink.write(painter, leaf.x(), y + size * 2.3, text, size, shade, slot in used)
        if len(shown) < len(actions):
            ink.write(painter, left + (places - 0.5) * pitch, y, "…", size, look.faint)


def _summary(update: Update) -> str:
    """What is made of the fan."""
    if update.rule.predicts:
        return "V ="
    if update.used_action is not None:
        return "Q(s′,a′) ="
    return "Σ π Q =" if update.algorithm == "expected-sarsa" else "soft =" if update.soft_max else "max ="
