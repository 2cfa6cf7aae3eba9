"""The picture of the short corridor: where the agent really is, and what its one probability is worth."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw, plotting
from app.board.grids.landmarks import GOLD
from app.board.plotting import KeyItem, Plot
from app.board.robot import Pose, paint_robot
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.core.round_numbers import round_above
from engine.formula.symbols import action_word
from engine.formula.terms import Role
from engine.i18n import number, tr
from engine.planning.bellman import probabilities_of
from engine.worlds.corridor import LEFT, RIGHT, CorridorWorld

_PROBABILITIES = np.linspace(0.002, 0.998, 250)  # along the curve
_ON_SCALE = slice(10, -10)  # toward a certain action the value may fall without bound
_NEAR_CERTAIN = 1e-6  # a policy that is nearer than this to one action may never arrive


class CorridorFigure:
    """The cells in a row, above the book's curve of the start's value against the probability of `right`."""

    max_zoom = 1.0

    def __init__(self, world: CorridorWorld) -> None:
        self.world = world

    def cell(self, area: QRectF, position: int) -> QRectF:
        """The rectangle of a cell, or of the goal."""
        size = plotting.type_size(area)
        cells = self.world.goal + 0.6  # the goal is narrower
        width = min((area.width() - size * 2) / cells, size * 11)
        left = area.center().x() + (position - cells / 2) * width
        if position == self.world.goal:
            width *= 0.6
        return QRectF(left, area.top() + size * 2, width, max(size * 4.8, area.height() * 0.27))

    def row(self, area: QRectF, position: int, action: int) -> QRectF:
        """The part of a cell that shows an action. The agent stands between the two."""
        cell = self.cell(area, position)
        height = cell.height() * 0.32
        top = cell.top() if action == RIGHT else cell.bottom() - height
        return QRectF(cell.left(), top, cell.width(), height)

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The start, since the one state has no place of its own."""
        return self.cell(area, 0).center()

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The one state, or one of its actions, in whichever cell."""
        for position in range(self.world.goal):
            for action in (LEFT, RIGHT):
                if self.row(area, position, action).contains(point):
                    return BoardItem(0, action)
            if self.cell(area, position).contains(point):
                return BoardItem(0)
        return None

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        _CorridorPainting(self, painter, area, scene).paint()


class _CorridorPainting:
    """Paints one scene of a corridor."""

    def __init__(self, figure: CorridorFigure, painter: QPainter, area: QRectF, scene: Scene) -> None:
        self.figure = figure
        self.world = figure.world
        self.painter = painter
        self.area = area
        self.scene = scene
        self.colours = theme.current()
        self.size = plotting.type_size(area)
        self.policy = probabilities_of(scene.snapshot)[0]
        self.cells = [figure.cell(area, position) for position in range(self.world.goal + 1)]

    def paint(self) -> None:
        """Paint the cells, the state's numbers and the curve."""
        heading = tr("All cells look alike: one state, and no exact values by state")
        heading = draw.elided(heading, self.size, self.area.width())
        draw.text(
            self.painter, self.area.center().x(), self.area.top() + self.size, heading, self.size, self.colours.faint
        )
        self._cells()
        for position in range(self.world.goal):
            self._action(position, LEFT)
            self._action(position, RIGHT)
        self._marks()
        self._agent()
        self._numbers()
        self._curve()

    def _cells(self) -> None:
        painter = self.painter
        for position, cell in enumerate(self.cells):
            painter.setPen(draw.pen(self.colours.line, max(1.0, self.size / 12)))
            painter.setBrush(colour(self.colours.untried if self.world.is_reversed(position) else self.colours.paper))
            painter.drawRect(cell)
        start = self.cells[0]
        painter.setPen(draw.pen(self.colours.wall, self.size / 4))
        painter.drawLine(QLineF(start.topLeft(), start.bottomLeft()))
        goal = self.cells[-1]
        reach = min(goal.width(), goal.height()) * 0.3
        painter.setPen(draw.pen(self.colours.ink, max(1.0, self.size / 14)))
        painter.setBrush(colour(GOLD))
        painter.drawPath(draw.star(goal.center(), 5, reach, reach * 0.44))

    def _action(self, position: int, action: int) -> None:
        """An action's name, and an arrow the way that it really goes, as long as it is likely."""
        size = self.size
        row = self.figure.row(self.area, position, action)
        y = row.center().y()
        direction = 1 if (action == RIGHT) != self.world.is_reversed(position) else -1
        tail = row.center().x()
        length = size * 0.5 + (row.width() / 2 - size * 0.9) * self.policy[action]
        arrow = draw.arrow((tail, y), (tail + direction * length, y), size * 0.13, size * 0.36)
        self.painter.fillPath(arrow, colour(self.colours.roles["policy"]))
        name = action_word(self.world, 0, action)
        if draw.text_width(name, size) > row.width() / 2 - size * 0.4:
            name = name[:1]
        draw.text(
            self.painter, tail - direction * size * 0.3, y, name, size, self.colours.ink, align=(1 + direction) / 2
        )

    def _marks(self) -> None:
        """The step's terms are outlined where they happened; an earlier visit and the selection, in every cell."""
        step = self.scene.snapshot.last_step
        inset = self.size * 0.12
        for (_, action), role in self.scene.outlines:
            positions = range(self.world.goal)
            if role and step and not (role == Role.OLD and step.update and step.update.delay):
                position = step.next_position if role == Role.NEXT_VALUE else step.position
                positions = positions[position : position + 1]
            for position in positions:
                box = self.cells[position]
                if action is not None and not self.scene.snapshot.settings.shows_v:
                    box = self.figure.row(self.area, position, action)
                plotting.outline(self.painter, box.adjusted(inset, inset, -inset, -inset), role, self.size)

    def _agent(self) -> None:
        scene = self.scene
        snapshot = scene.snapshot
        if scene.agent_move is None or snapshot.position is None:
            return
        radius = min(self.cells[0].height() * 0.19, self.cells[-1].width() * 0.4)
        start = snapshot.position
        if snapshot.last_step and snapshot.trail:
            start = snapshot.last_step.position
        end = start
        if step := scene.move_on_show:
            end = step.next_position
            if step.ends:
                paint_robot(self.painter, Pose(self.cells[snapshot.position].center(), radius, waiting=True))
        origin = self.cells[start].center()
        paint_robot(self.painter, Pose(origin + (self.cells[end].center() - origin) * scene.glide, radius))

    def _numbers(self) -> None:
        scene = self.scene
        right = action_word(self.world, 0, RIGHT)
        items = [
            KeyItem(f"π({right}) = {number(round(self.policy[RIGHT], 3))}", self.colours.roles["policy"], bold=True)
        ]
        if scene.by_action:
            symbol = "N" if scene.mode == "visits" else "Q"
            for action, value in enumerate(scene.q_row(0)):
                text = f"{symbol}({action_word(self.world, 0, action)}) = {draw.fit_number(value, room=5, figures=3)}"
                items.append(KeyItem(text, self.colours.roles[scene.marks.get(BoardItem(0, action), "plain")]))
        elif scene.mode != "policy":
            text = f"{plotting.state_heading(scene)} = {plotting.shown_number(scene, scene.values[0])}"
            items.append(KeyItem(text, self.colours.ink))
        width = sum(draw.text_width(item.text, self.size, item.bold) + self.size * 0.9 for item in items)
        left = max(self.area.left() + 2, self.area.center().x() - (width - self.size * 0.9) / 2)
        at = QPointF(left, self.cells[0].bottom() + self.size * 1.1)
        plotting.paint_words(self.painter, at, items, self.size, self.area.right() - left)

    def _curve(self) -> None:
        size = self.size
        gamma = self.scene.snapshot.settings.gamma
        values = self.world.start_values(_PROBABILITIES, gamma)
        low, high = plotting.value_range(values[_ON_SCALE])
        corner = QPointF(self.cells[0].left() + size * 3, self.cells[0].bottom() + size * 2.9)
        rect = QRectF(corner, QPointF(self.cells[-1].right() - size * 0.4, self.area.bottom() - size * 2.8))
        if values.max() < 0:
            low = max(low, -round_above(-8 * values.max()))
        plot = Plot(rect, left=0, right=1, low=low, high=high)
        plot.paint_levels(self.painter, np.linspace(plot.low, plot.high, 3).tolist(), size)
        plot.paint_ticks(self.painter, (0, 0.25, 0.5, 0.75, 1), size)
        title = tr("True value of the start, by π({action})", action=action_word(self.world, 0, RIGHT))
        draw.text(
            self.painter, rect.center().x(), rect.bottom() + size * 2.05, title, size, self.colours.ink, bold=True
        )
        inside = (values >= plot.low) & (values <= plot.high)
        plot.paint_curve(self.painter, _PROBABILITIES[inside].tolist(), values[inside], self.colours.ink, size / 9)
        self._best(plot, gamma, float(_PROBABILITIES[values.argmax()]))
        p = float(np.clip(self.policy[RIGHT], _NEAR_CERTAIN, 1 - _NEAR_CERTAIN))
        value = float(self.world.start_values(np.array([p]), gamma)[0])
        rim = draw.pen(self.colours.paper, size / 10)
        draw.disc(self.painter, plot.point(p, value), size * 0.45, colour(self.colours.roles["policy"]), rim)

    def _best(self, plot: Plot, gamma: float, near: float) -> None:
        """Mark the top of the curve, which is near this probability."""
        finer = np.clip(np.linspace(near - 0.004, near + 0.004, 41), _NEAR_CERTAIN, 1 - _NEAR_CERTAIN)
        values = self.world.start_values(finer, gamma)
        p = float(finer[values.argmax()])
        top = plot.point(p, values.max())
        self.painter.setPen(draw.pen(self.colours.faint, max(1.0, self.size / 14), dashed=True))
        self.painter.drawLine(QLineF(top, plot.point(p, plot.low)))
        label = tr("best: {value} at {p}", value=number(values.max(), 4), p=number(round(p, 3)))
        y = plot.rect.bottom() - self.size * 0.9
        if p > 0.5:
            draw.text(self.painter, top.x() - self.size * 0.4, y, label, self.size, self.colours.faint, align=1)
        else:
            draw.text(self.painter, top.x() + self.size * 0.4, y, label, self.size, self.colours.faint, align=0)
