"""The picture of a random walk: its chain of states, beneath a chart of their estimates against the true values."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw, plotting
from app.board.plotting import KeyItem, Plot
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Floats
from engine.formula.symbols import action_sign
from engine.i18n import number, tr
from engine.worlds.walk import EAST, WEST, WalkWorld

_MAX_DRAWN = 60  # states that each get a circle and bars


class WalkFigure:
    """State k stands at x = k, between the two ends."""

    max_zoom = 1.0

    def __init__(self, world: WalkWorld) -> None:
        self.world = world

    def plot(self, area: QRectF, low: float = -1.0, high: float = 1.0) -> Plot:
        """The chart, which leaves room beneath for the chain and two rows of numbers."""
        size = plotting.type_size(area)
        rect = area.adjusted(size * 2.9, size * 2.4, -size * 2.3, -size * 5.7)
        return Plot(rect, left=-0.5, right=self.world.size - 0.5, low=low, high=high)

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The position of a state in the chain."""
        plot = self.plot(area)
        return QPointF(plot.x(state), plot.rect.bottom() + plotting.type_size(area) * 1.8)

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """In the chart, each half of a state's column is one of its actions. Beneath it is the state."""
        plot = self.plot(area)
        state = plot.nearest_x(point)
        if not 0 <= state < self.world.size:
            return None
        if not plot.rect.contains(point):
            return BoardItem(state)
        return BoardItem(state, WEST if point.x() < plot.x(state) else EAST)

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        _WalkPainting(self, painter, area, scene).paint()


class _WalkPainting:
    """Paints one scene of a walk."""

    def __init__(self, figure: WalkFigure, painter: QPainter, area: QRectF, scene: Scene) -> None:
        self.world = figure.world
        self.painter = painter
        self.area = area
        self.scene = scene
        self.colours = theme.current()
        self.size = plotting.type_size(area)
        self.states = range(self.world.size)
        self.is_drawn = self.world.size <= _MAX_DRAWN
        self.heights = scene.values[:, None]  # [state, bar]
        if scene.by_action and self.is_drawn:
            self.heights = np.array([scene.q_row(state) for state in self.states])
        self.true_values: Floats | None = None
        if scene.truth and scene.mode in ("q", "v", "policy"):
            self.true_values = scene.truth.values
        self.plot = figure.plot(area, *self._range())
        self.chain_y = figure.centre(area, 0).y()
        self.radius = min(self.plot.pitch * 0.48, self.size * 1.05)

    def _range(self) -> tuple[float, float]:
        if self.scene.mode == "visits":
            return plotting.value_range(self.heights)
        ends = np.array([self.world.file.walk.west_reward, self.world.file.walk.east_reward])
        return plotting.value_range(self.heights, ends)

    def paint(self) -> None:
        """Paint the chart, and the chain beneath it."""
        plot = self.plot
        plot.paint_levels(self.painter, np.linspace(plot.low, plot.high, 5 if plot.low else 3).tolist(), self.size)
        self._bars()
        self._truth()
        self._caption()
        self._return_band()
        self._chain()
        self._agent()
        self._names()
        self._numbers()
        self._marks()

    def _bar(self, state: int, index: int) -> QRectF:
        width = self.plot.pitch * 0.76 / self.heights.shape[1]
        left = self.plot.x(state - 0.38) + index * width
        top = self.plot.y(self.heights[state, index])
        return QRectF(QPointF(left, top), QPointF(left + width, self.plot.y(0))).normalized()

    def _bars(self) -> None:
        if not self.is_drawn:
            self.plot.paint_curve(self.painter, self.states, self.heights[:, 0], self.colours.accent, self.size / 8)
            return
        self.painter.setPen(draw.pen(self.colours.faint, max(1.0, self.size / 20)))
        for (state, index), height in np.ndenumerate(self.heights):
            self.painter.setBrush(colour(self.colours.low if height < 0 else self.colours.high))
            self.painter.drawRect(self._bar(state, index))

    def _truth(self) -> None:
        if self.true_values is None:
            return
        self.plot.paint_curve(self.painter, self.states, self.true_values, self.colours.ink, self.size / 12)
        if self.is_drawn:
            for state, value in enumerate(self.true_values.tolist()):
                draw.disc(self.painter, self.plot.point(state, value), self.size / 5, colour(self.colours.ink))

    def _caption(self) -> None:
        scene = self.scene
        ink = self.colours.ink
        items = [KeyItem(plotting.state_heading(scene), ink, bold=True)]
        if scene.by_action and scene.mode in ("q", "truth"):
            signs = ", ".join(action_sign(self.world, 0, slot) for slot in (WEST, EAST))
            items = [KeyItem(f"Q ({signs})", ink, bold=True)]
        if self.true_values is not None:
            error = math.sqrt(np.mean((scene.values - self.true_values) ** 2))
            items.append(KeyItem("● " + tr("true values"), ink))
            items.append(KeyItem(tr("RMS error of V: {error}", error=number(round(error, 3))), self.colours.faint))
        at = QPointF(self.plot.rect.left(), self.area.top() + self.size * 1.1)
        plotting.paint_words(self.painter, at, items, self.size, self.area.right() - at.x())

    def _place(self, state: int) -> QPointF:
        """The centre of a state. The two ends are −1 and `world.size`."""
        if state < 0:
            return QPointF(self.plot.rect.left() - self.size * 1.1, self.chain_y)
        if state == self.world.size:
            return QPointF(self.plot.rect.right() + self.size * 1.1, self.chain_y)
        return QPointF(self.plot.x(state), self.chain_y)

    def _return_band(self) -> None:
        """A band in the colour of rewards, behind the steps whose rewards are in the target."""
        path = self.scene.return_path
        step = self.scene.snapshot.last_step
        if not path or step is None:
            return
        if path[-1] == self.world.end and step.action == WEST:
            path = [*path[:-1], -1]
        self.painter.setPen(draw.pen(self.colours.roles["reward"], 2 * self.radius + self.size * 0.7, alpha=70))
        self.painter.drawLine(self._place(min(path)), self._place(max(path)))

    def _chain(self) -> None:
        painter = self.painter
        scene = self.scene
        rim = draw.pen(self.colours.line, max(1.0, self.size / 14))
        painter.setPen(rim)
        painter.drawLine(QLineF(self._place(-1), self._place(self.world.size)))
        painter.setBrush(colour(self.colours.untried))
        for end in (-1, self.world.size):
            box = QRectF(0, 0, self.size * 1.8, self.size * 1.8)
            box.moveCenter(self._place(end))
            painter.drawRoundedRect(box, self.size / 5, self.size / 5)
        if self.is_drawn:
            for state in self.states:
                shade = plotting.fill(scene, scene.values[state], scene.unvisited[state])
                draw.disc(painter, self._place(state), self.radius, shade, rim)

    def _agent(self) -> None:
        scene = self.scene
        radius = max(self.radius, self.size * 0.4)
        if scene.next_start is not None:
            draw.agent(self.painter, self._place(scene.next_start), radius, waiting=True)
        if scene.agent_move is None:
            return
        start, end = map(self._place, scene.agent_move)
        if (step := scene.move_on_show) and step.terminal:
            end = self._place(-1 if step.action == WEST else self.world.size)
        draw.agent(self.painter, start + (end - start) * scene.glide, radius)

    def _names(self) -> None:
        walk = self.world.file.walk
        for end, reward in ((-1, walk.west_reward), (self.world.size, walk.east_reward)):
            label, size = draw.fit_number_and_size(reward, self.size * 1.7, self.size)
            if reward > 0 and len(label) == 1:
                label = "+" + label
            draw.text(self.painter, self._place(end).x(), self.chain_y, label, size, self.colours.ink, bold=True)
        widest = draw.text_width("8" * len(str(self.world.size)), self.size)
        for state in self.states[:: max(1, math.ceil(widest / self.plot.pitch))]:
            name = draw.elided(self.world.state_label(state), self.size, max(widest * 1.1, self.plot.pitch))
            draw.text(self.painter, self.plot.x(state), self.chain_y, name, self.size, self.colours.ink)

    def _numbers(self) -> None:
        """Each state's number or arrows. Where one row is too tight they take turns on two, to one decimal."""
        scene = self.scene
        needed = math.ceil(self.size * 2.6 / self.plot.pitch)
        rows = min(2, needed)
        places = 1
        if self.plot.pitch * rows > self.size * 3.4:
            places = 2
        if scene.mode == "policy":
            needed = math.ceil(self.size * 1.2 / self.plot.pitch)
            rows = 1
        for index, state in enumerate(self.states[:: math.ceil(needed / rows)]):
            x = self.plot.x(state)
            y = self.chain_y + self.size * (1.85 + 1.2 * (index % rows))
            if scene.mode == "policy":
                self._arrows(state, x, y)
            else:
                label = draw.fit_number(round(scene.values[state], places), room=places + 2.8, figures=3)
                shade = self.colours.roles[scene.marked_states.get(state, "plain")]
                draw.text(self.painter, x, y, label, self.size, shade, italic=bool(scene.unvisited[state]))
            if scene.is_wrong(state):
                below = self.chain_y + self.size * 3.05 if rows == 1 else self.plot.rect.top()
                draw.text(self.painter, x, below, "✕", self.size, self.colours.danger, bold=True)

    def _arrows(self, state: int, x: float, y: float) -> None:
        slots = plotting.policy_slots(self.scene, state)
        for slot in slots:
            reach = self.size * (0.58 if slot == EAST else -0.58)
            tail = x - reach if len(slots) == 1 else x
            arrow = draw.arrow((tail, y), (x + reach, y), self.size * 0.09, self.size * 0.28)
            self.painter.fillPath(arrow, colour(self.colours.roles["policy"]))

    def _marks(self) -> None:
        size = self.size
        for state, strength in self.scene.noted_states.items():
            above = self._place(state) - QPointF(0, self.radius + size * 0.35)
            draw.disc(self.painter, above, size * 0.26 * math.sqrt(abs(strength)), colour(self.colours.roles["old"]))
        for (state, slot), role in self.scene.outlines:
            ring = draw.pen(self.colours.roles[role or "plain"], max(1.5, size / 7), dashed=role is None)
            draw.disc(self.painter, self._place(state), self.radius + size * 0.1, None, ring)
            bar = self._bar(state, 0).united(self._bar(state, self.heights.shape[1] - 1))
            if slot is not None and self.heights.shape[1] > 1:
                bar = self._bar(state, slot)
            plotting.outline(self.painter, bar.adjusted(-1, -2, 1, 2), role, size)
