"""The Q table, shown for a world that has no picture or is too large for one.

A long table shows the rows near the last update, the agent and the selection, beside a heat map of all states.
"""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from app.board import draw, plotting
from app.board.scene import BoardItem, Scene
from app.style import theme
from engine.core.mdp import World
from engine.formula.symbols import action_sign
from engine.i18n import tr

# in ems
_LOWEST_ROW = 1.7
_HIGHEST_ROW = 3.2
_MAP_WIDTH = 3.0
_WIDEST_CELL = 4.5  # in rows' heights
_MAX_MAPPED = 2000  # states that the heat map samples


class TableFigure:
    """Shows a world as a table, with a row for each state and a column for each action."""

    max_zoom = 1.0
    name_columns = 1.6  # the width of the states' names, in columns

    def __init__(self, world: World) -> None:
        self.world = world
        self.headed = bool(
            (world.slots.max(axis=0) == np.where(world.available, world.slots, 1 << 30).min(axis=0)).all()
        )
        self.states: list[int] = []  # on show; they stay put while they can, so that a row never leaves a click
        self._wanted = [0]

    def _follow(self, area: QRectF) -> None:
        rows = min(self.world.size, max(4, int(area.height() / theme.em(_LOWEST_ROW)) - 1))
        if len(self.states) != rows or not set(self._wanted) <= set(self.states):
            near = {state + step for state in self._wanted for step in range(-rows, rows + 1)}
            near = {state for state in near if 0 <= state < self.world.size}
            self.states = sorted(sorted(near, key=lambda s: (min(abs(s - w) for w in self._wanted), s))[:rows])

    def _map_width(self) -> int:
        if len(self.states) < self.world.size:
            return theme.em(_MAP_WIDTH)
        return 0

    def _map(self, area: QRectF) -> QRectF:
        width = self._map_width()
        top = self._box(area, 0, None).top()
        return QRectF(area.right() - width * 0.7, top, width * 0.6, area.bottom() - top - 2)

    def _box(self, area: QRectF, row: int, slot: int | None) -> QRectF:
        """The rectangle of a cell. Row −1 holds the headings, and slot None is the column of names."""
        height = min((area.height() - 2) / (len(self.states) + 1), theme.em(_HIGHEST_ROW))
        room = area.width() - 4 - self._map_width()
        columns = self.name_columns + self.world.n_actions
        width = max(1e-6, min(room / columns, height * _WIDEST_CELL))
        left = area.left() + 2 + (room - columns * width) / 2
        y = area.center().y() + (row + 1 - (len(self.states) + 1) / 2) * height
        if slot is None:
            return QRectF(left, y, width * self.name_columns, height)
        return QRectF(left + (self.name_columns + slot) * width, y, width, height)

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The position of a state: its row if that is shown, or else its place in the heat map."""
        self._follow(area)
        if state in self.states:
            return self._box(area, self.states.index(state), None).center()
        rect = self._map(area)
        return QPointF(rect.center().x(), rect.top() + (state + 0.5) / self.world.size * rect.height())

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state or action under a point, if any."""
        self._follow(area)
        if (rect := self._map(area)).contains(point):
            return BoardItem(min(self.world.size - 1, int((point.y() - rect.top()) / rect.height() * self.world.size)))
        first = self._box(area, 0, 0)
        row = int((point.y() - first.top()) // first.height())
        slot = int((point.x() - first.left()) // first.width())
        if not (0 <= row < len(self.states) and slot < self.world.n_actions):
            return None
        if slot >= 0 and self.world.available[self.states[row], slot]:
            return BoardItem(self.states[row], slot)
        return BoardItem(self.states[row])

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint the rows that matter to the scene, and the heat map if some are left out."""
        colours = theme.current()
        planning = scene.snapshot.planning
        last = None
        if planning:
            last = planning.last_state
        wanted = [*(scene.agent_move or ()), last, scene.selected and scene.selected.state]
        self._wanted = [state for state in wanted if state is not None] or self.states[:1] or [0]
        self._follow(area)
        self._headings(painter, area)
        for row, state in enumerate(self.states):
            self._name(painter, self._box(area, row, None), state, scene)
            self._values(painter, area, row, scene)
            if row and self.states[row - 1] != state - 1:  # rows are left out here
                across = self._box(area, row, None).united(self._box(area, row, self.world.n_actions - 1))
                painter.setPen(draw.pen(colours.faint, 1.5, dashed=True))
                painter.drawLine(across.topLeft(), across.topRight())
        for (state, slot), role in scene.outlines:
            if state in self.states:
                painter.setPen(draw.pen(colours.roles[role or "plain"], theme.em(0.18)))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self._box(area, self.states.index(state), slot).adjusted(1, 1, -1, -1))
        if len(self.states) < self.world.size:
            self._heat_map(painter, self._map(area), scene)

    def _headings(self, painter: QPainter, area: QRectF) -> None:
        titles: dict[int | None, str] = {None: tr("state")}
        if not self.world.has_actions:
            titles[0] = "V"
        elif self.headed:
            for slot in range(self.world.n_actions):
                first_state = int(self.world.available[:, slot].argmax())
                titles[slot] = action_sign(self.world, first_state, slot)
        for column, title in titles.items():
            box = self._box(area, -1, column)
            size = max(draw.min_font_size(), min(box.height() * 0.62, box.width() * 95 / draw.text_width(title, 100)))
            text = draw.elided(title, size, box.width())
            draw.text(painter, box.center().x(), box.center().y(), text, size, theme.current().ink)

    def _name(self, painter: QPainter, box: QRectF, state: int, scene: Scene) -> None:
        colours = theme.current()
        size = box.height() * 0.6
        y = box.center().y()
        x = box.left() + box.height() * 1.05
        room = box.width() - box.height() * 1.15
        if scene.agent_move and scene.agent_move[1] == state:
            draw.agent(painter, QPointF(box.left() + box.height() * 0.52, y), box.height() * 0.36)
        elif scene.is_wrong(state):
            draw.text(painter, box.left() + box.height() * 0.52, y, "✕", size, colours.danger, bold=True)
        name = self.world.state_label(state)
        size = max(draw.min_font_size(), min(size, room * 95 / max(1.0, draw.text_width(name[:200], 100, bold=True))))
        if scene.is_wrong(state):
            shade = colours.danger
        else:
            shade = colours.ink
        draw.text(painter, x, y, draw.elided(name, size, room, bold=True), size, shade, bold=True, align=0)

    def _values(self, painter: QPainter, area: QRectF, row: int, scene: Scene) -> None:
        colours = theme.current()
        state = self.states[row]
        policy = scene.arrows(state)[0]
        tried = not scene.unvisited[state]
        if scene.by_action:
            values = scene.q_row(state)
            untried_actions = scene.untried(state)
        else:
            values = [scene.values[state]] * self.world.n_actions
            untried_actions = [not tried] * self.world.n_actions
        for slot, untried in enumerate(untried_actions):
            if not self.world.available[state, slot]:
                continue
            box = self._box(area, row, slot)
            best = bool(policy >> slot & 1) and tried
            painter.fillRect(box.adjusted(0.5, 0.5, -0.5, -0.5), plotting.fill(scene, values[slot], untried))
            size = max(draw.min_font_size(), min(box.height() * 0.62, box.width() / 4.8))
            # A state's one number stands under the actions that it takes.
            if scene.by_action or best or not self.world.has_actions:
                text = draw.fit_number(values[slot], box.width() / (size * draw.DIGIT * 1.1) - 1)
                if best:
                    text = "▸" + text
                if untried:
                    shade = colours.faint
                else:
                    shade = colours.ink
                draw.text(painter, box.center().x(), box.center().y(), text, size, shade, bold=best, italic=untried)

    def _heat_map(self, painter: QPainter, rect: QRectF, scene: Scene) -> None:
        colours = theme.current()
        sample = np.s_[:: 1 + self.world.size // _MAX_MAPPED]
        pixels = draw.heat(scene.normalise(scene.values[sample]), scene.unvisited[sample])
        painter.drawImage(rect, QImage(pixels.data, 1, len(pixels), QImage.Format.Format_RGB32))
        painter.setPen(draw.pen(colours.line, 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(rect)
        painter.setPen(draw.pen(colours.ink, 2))
        for state in self.states:
            y = rect.top() + (state + 0.5) / self.world.size * rect.height()
            painter.drawLine(QPointF(rect.left() - rect.width() * 0.3, y), QPointF(rect.left() - 2, y))
