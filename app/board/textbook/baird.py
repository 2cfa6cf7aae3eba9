"""The picture of Baird's counterexample: the upper states in a row over the lower one, each with its sum of weights."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from app.board import draw, plotting
from app.board.plotting import KeyItem
from app.board.robot import Pose, paint_robot
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.i18n import tr
from engine.worlds.baird import BairdWorld


class BairdFigure:
    """The solid actions lead down. The dashed ones, which any state has, come in from a line above."""

    max_zoom = 1.0

    def __init__(self, world: BairdWorld) -> None:
        self.world = world

    def type_size(self, area: QRectF) -> float:
        """The size of the words, which the row of upper states has to have room for."""
        return min(plotting.type_size(area) * 1.15, area.width() / (4.7 * self.world.lower), area.height() / 15)

    def box(self, area: QRectF, state: int) -> QRectF:
        """The rectangle of a state."""
        size = self.type_size(area)
        pitch = min(area.width() / self.world.lower, size * 7)
        reach = min(area.height() / 2 - size * 2.2, size * 7)
        box = QRectF(0, 0, pitch - size * 0.4, size * 3.4)
        if state == self.world.lower:
            box.moveCenter(area.center() + QPointF(0, reach))
        else:
            box.moveCenter(area.center() + QPointF((state - (self.world.lower - 1) / 2) * pitch, size * 2.6 - reach))
        return box

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The middle of a state."""
        return self.box(area, state).center()

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state under a point, if any."""
        states = (state for state in range(self.world.size) if self.box(area, state).contains(point))
        return next(map(BoardItem, states), None)

    def key(self, scene: Scene) -> list[KeyItem]:
        """The two kinds of action, and what lights a state."""
        colours = theme.current()
        key = [
            KeyItem("━ " + tr("policy"), colours.roles["policy"]),
            KeyItem("┅ " + tr("exploring"), colours.faint),
        ]
        if scene.moved_states and scene.algorithm_marks:
            key.append(KeyItem(scene.algorithm_marks.legend, colours.roles["old"]))
        return key

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        size = self.type_size(area)
        boxes = [self.box(area, state) for state in range(self.world.size)]
        _paint_dashed_actions(painter, boxes[:-1], size)
        _paint_solid_actions(painter, boxes, size)
        for state, box in enumerate(boxes):
            self._paint_state(painter, box, size, scene, state)
            if state in scene.moved_states:
                draw.glow(painter, box, scene.moved_states[state], size * 0.25)
        for (state, _), role in scene.outlines:
            plotting.outline(painter, boxes[state], role, size)
        if scene.agent_move:
            start, end = (boxes[state].topRight() + QPointF(-size * 0.8, -size * 0.6) for state in scene.agent_move)
            paint_robot(painter, Pose(start + (end - start) * scene.glide, size * 0.75))

    def _paint_state(self, painter: QPainter, box: QRectF, size: float, scene: Scene, state: int) -> None:
        colours = theme.current()
        value = float(scene.values[state])
        painter.setPen(draw.pen(colours.line, max(1.0, size / 12)))
        painter.setBrush(plotting.fill(scene, value, untried=False))
        painter.drawRoundedRect(box, size / 6, size / 6)
        x = box.center().x()
        draw.text(painter, x, box.top() + size * 0.95, self._sum(scene, state), size, colours.ink)
        text, pixels = draw.fit_number_and_size(value, box.width() * 0.88, size * 1.25, keep=1)
        draw.text(painter, x, box.bottom() - size * 1.05, text, pixels, colours.ink, bold=True)
        name = self.world.state_label(state)
        draw.text(painter, box.left(), box.top() - size * 0.7, name, size, colours.faint, align=0)

    def _sum(self, scene: Scene, state: int) -> str:
        """The state's value in weights, if that is on show and the run has the book's features."""
        settings = scene.snapshot.settings
        is_the_books = settings.uses_features and settings.features == self.world.learning["features"]
        if not (is_the_books and settings.shows_v) or scene.mode in ("visits", "truth", "error"):
            return plotting.state_heading(scene)
        terms = enumerate(self.world.features[state].tolist(), 1)
        return "+".join(("2" if times == 2 else "") + self.world.label(f"w{index}") for index, times in terms if times)


def _paint_dashed_actions(painter: QPainter, upper: list[QRectF], size: float) -> None:
    shade = theme.current().faint
    y = upper[0].top() - size * 2.3
    painter.setPen(draw.pen(shade, max(1.0, size / 10), dashed=True))
    painter.drawLine(QLineF(upper[0].center().x(), y, upper[-1].center().x(), y))
    for box in upper:
        _paint_arrow(painter, QPointF(box.center().x(), y), QPointF(box.center().x(), box.top()), shade, size, True)


def _paint_solid_actions(painter: QPainter, boxes: list[QRectF], size: float) -> None:
    shade = theme.current().roles["policy"]
    *upper, lower = boxes
    for index, box in enumerate(upper):
        spread = index / (len(upper) - 1) - 0.5
        tip = QPointF(lower.center().x() + spread * lower.width() * 1.3, lower.top() - size * 1.5)
        _paint_arrow(painter, QPointF(box.center().x(), box.bottom()), tip, shade, size, False)
    tip = QPointF(lower.right(), lower.center().y() + size * 0.8)
    loop = QPainterPath(tip - QPointF(0, size * 1.6))
    loop.cubicTo(tip + QPointF(size * 2.6, -size * 2), tip + QPointF(size * 2.6, 0), tip + QPointF(size, 0))
    painter.strokePath(loop, draw.pen(shade, max(1.0, size / 10)))
    _paint_arrow(painter, tip + QPointF(size, 0), tip, shade, size, False)


def _paint_arrow(painter: QPainter, tail: QPointF, tip: QPointF, shade: str, size: float, dashed: bool) -> None:
    along = (tip - tail) / max(1.0, math.hypot((tip - tail).x(), (tip - tail).y()))
    neck = tip - along * size * 0.5
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(draw.pen(shade, max(1.0, size / 10), dashed=dashed))
    painter.drawLine(tail, neck)
    painter.fillPath(draw.arrow((neck.x(), neck.y()), (tip.x(), tip.y()), 0, size * 0.3), colour(shade))
