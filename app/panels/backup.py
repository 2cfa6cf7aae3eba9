"""The backup diagram: the pair (s,a), the reward, the state reached, and the actions from there."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board import draw
from app.control.view_state import ViewState
from app.style import theme
from app.style.retranslation import set_texts
from app.style.theme import colour
from engine.algorithms.registry import LEARNERS
from engine.core.mdp import World
from engine.core.records import StepRecord
from engine.formula.pseudo_code import Stage
from engine.formula.rounding import short_list
from engine.formula.symbols import action_sign, entry_sign, state_sign
from engine.i18n import N_, number, tr

_MAX_BRANCHES = 6
_MAX_LINKS = 4


class BackupDiagram(QWidget):
    """Draws the backup diagram of the last update, as far as the stage on show."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__()
        self.view_state = view_state
        set_texts(self, name=N_("Backup diagram"))
        view_state.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot = self.view_state.snapshot
        colours = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(colours.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if snapshot is not None and snapshot.last_step is not None:
                self._paint(painter, snapshot.last_step, snapshot.world)
            else:
                painter.setPen(colour(colours.faint))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.rect().adjusted(12, 0, -12, 0), flags, tr("Each update is drawn here as a backup diagram.")
                )

    def _paint(self, painter: QPainter, step: StepRecord, world: World) -> None:
        algorithm = LEARNERS[step.algorithm]
        backup = algorithm.backup(step)
        stage = self.view_state.stage
        old = theme.current().roles["old"]
        size = max(draw.min_font_size(), min(theme.em(1.15), self.height() / 10.5))
        top = QPointF(self.width() * 0.42, size * 1.1)
        middle = QPointF(self.width() * 0.42, self.height() * 0.42)
        if stage >= Stage.MOVE:
            self._rewards(painter, backup.rewards, top, middle, size)
            if backup.next_actions:
                self._next_actions(painter, step, backup.next_actions, world, middle, size)
            self._reached(painter, step, backup.label, world, middle, size)
        name = entry_sign(world, backup.state, backup.action, algorithm.learns_v)
        change = draw.fit_number(backup.old, 5.5)
        if stage == Stage.UPDATE:
            change += " → " + draw.fit_number(backup.new, 5.5)
        x = top.x()
        y = top.y()
        draw.disc(painter, top, size * 0.42, colour(old))
        draw.text(
            painter, x - size * 0.9, y, draw.elided(name, size, x - size, bold=True), size, old, bold=True, align=1
        )
        draw.text(painter, x + size * 0.9, y, change, size, old, bold=True, align=0)

    def _rewards(self, painter: QPainter, rewards: Sequence[float], top: QPointF, end: QPointF, size: float) -> None:
        """Draw the line down to s′, with a dot for each state-action pair on it."""
        shade = theme.current().roles["reward"]
        painter.setPen(draw.pen(shade, size / 6))
        painter.drawLine(top, end)
        first = top.y() + size * 0.42
        length = end.y() - size * 0.72 - first
        links = min(len(rewards), _MAX_LINKS)
        for link in range(1, links):
            draw.disc(painter, QPointF(top.x(), first + length * link / links), size * 0.22, colour(shade))
        x = top.x() + size * 0.9
        text = "r = " + short_list([number(reward, 4) for reward in rewards])
        text = draw.elided(text, size, self.width() - x, bold=True)
        draw.text(painter, x, (top.y() + end.y() - size * 0.5) / 2, text, size, shade, bold=True, align=0)

    def _reached(
        self, painter: QPainter, step: StepRecord, label: str, world: World, centre: QPointF, size: float
    ) -> None:
        colours = theme.current()
        x = centre.x()
        y = centre.y()
        name = state_sign(world, step.next_state, "")
        outline = draw.pen(colours.ink, size / (4 if step.terminal else 9))
        draw.disc(painter, centre, size * 0.72, colour(colours.paper), outline)
        name = draw.elided(f"s′ = {name}" if name else "s′", size, x - size * 1.4)
        draw.text(painter, x - size * 1.2, y, name, size, colours.ink, align=1)
        if self.view_state.stage >= Stage.LOOK_AHEAD and (step.terminal or label):
            if step.terminal:
                value = tr("terminal")
            else:
                value = f"{label} {draw.fit_number(step.next_value, 6)}"
            draw.text(painter, x + size * 1.2, y, value, size, colours.roles["next_value"], bold=True, align=0)

    def _next_actions(
        self, painter: QPainter, step: StepRecord, used: Sequence[int], world: World, root: QPointF, size: float
    ) -> None:
        colours = theme.current()
        if self.view_state.stage >= Stage.LOOK_AHEAD:
            highlighted = used
        else:
            highlighted = []
        actions = list(world.actions_of(step.next_state).values())
        shown = sorted(sorted(actions, key=lambda slot: (slot not in used, -step.next_q[slot]))[:_MAX_BRANCHES])
        places = len(shown) + (len(shown) < len(actions))
        spacing = min(self.width() / places, size * 5.5)
        y = self.height() - size * 3.2
        left = min(max(root.x() - spacing * places / 2, 0), self.width() - spacing * places)
        for index, slot in enumerate(shown):
            leaf = QPointF(left + (index + 0.5) * spacing, y)
            if slot in highlighted:
                shade = colours.roles["next_value"]
            else:
                shade = colours.faint
            painter.setPen(draw.pen(shade, size / (4 if slot in highlighted else 12)))
            painter.drawLine(root, leaf)
            draw.disc(painter, leaf, size * 0.36, colour(shade))
            sign = draw.elided(action_sign(world, step.next_state, slot), size, spacing * 0.95)
            draw.text(painter, leaf.x(), y + size * 1.1, sign, size, shade, bold=slot in highlighted)
            if slot == step.next_action:
                value = step.next_value
            else:
                value = step.next_q[slot]
            text = draw.fit_number(value, spacing * 0.85 / (size * draw.DIGIT))
            draw.text(painter, leaf.x(), y + size * 2.3, text, size, shade, bold=slot in highlighted)
        if len(shown) < len(actions):
            draw.text(painter, left + (places - 0.5) * spacing, y, "…", size, colours.faint)
