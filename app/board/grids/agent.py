"""The agent on a grid: where it stands, how it moves, and the tag with the reward that its move paid."""

import math
from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.grids import landmarks
from app.board.grids.cells import Cells, Detail
from app.board.grids.geometry import GridGeometry
from app.board.robot import Mood, Pose, paint_robot
from app.board.scene import Scene
from app.style import theme
from app.style.theme import colour
from engine.core.records import PathStep, StepRecord
from engine.worlds.maps import FLOOR

_FALLEN = 0.65  # the share of a step by which it has vanished over a cliff
_ALONG_EDGE = (0.0, 0.27, -0.27, 0.1, 0.2, 0.33, -0.36, 0.4)  # a tag's places, from the middle of a cell's side


class GridAgent:
    """The agent of one scene."""

    def __init__(self, figure: GridGeometry, area: QRectF, scene: Scene, cells: Cells) -> None:
        self.figure = figure
        self.world = figure.world
        self.area = area
        self.scene = scene
        self.cells = cells

    def paint(self, painter: QPainter) -> None:
        """Paint the agent, and where its next episode starts."""
        if self.scene.next_start is not None:
            paint_robot(painter, self._standing(self.scene.next_start)._replace(waiting=True))
        if (pose := self.pose()) is not None:
            paint_robot(painter, pose)

    def pose(self) -> Pose | None:
        """The agent as far along its move as the scene has come."""
        scene = self.scene
        if scene.agent_move is None:
            return None
        pose = self._standing(scene.agent_move[1])._replace(gaze=self._way(scene.agent_move[1], scene.facing))
        if (step := scene.move_on_show) is None:
            return pose
        pose = pose._replace(mood=self._mood(step))
        if scene.glide == 1:
            return pose
        start = self._standing(step.state)._replace(gaze=self._way(step.state, step.action))
        way = QPointF(*start.gaze)
        if self._falls(step):
            return self._falling(start, pose)
        swing = math.sin(scene.glide * math.pi)
        if scene.glide > 0.5:
            start = start._replace(mood=pose.mood)
        if pose.mood == Mood.BUMPED:
            gap = QPointF(self.cells.width / 2 - start.radius, self.cells.height / 2 - start.radius)
            return start._replace(centre=start.centre + QPointF(way.x() * gap.x(), way.y() * gap.y()) * swing)
        return start._replace(
            centre=start.centre + (pose.centre - start.centre) * scene.glide,
            radius=start.radius + (pose.radius - start.radius) * scene.glide,
            tilt=way.x() * 14 * swing,
            scale=1 + (0.4 if pose.mood == Mood.HAPPY else 0.12) * swing,
        )

    def _falling(self, start: Pose, end: Pose) -> Pose:
        """It spins away into the cliff, and then appears where that sends it."""
        glide = self.scene.glide
        if glide > _FALLEN:
            return end._replace(scale=(glide - _FALLEN) / (1 - _FALLEN))
        part = glide / _FALLEN
        drop = QPointF(start.gaze[0] * self.cells.width, start.gaze[1] * self.cells.height)
        return start._replace(centre=start.centre + drop * part, mood=end.mood, tilt=200 * part**2, scale=1 - part**3)

    def _standing(self, state: int) -> Pose:
        cells = self.cells
        centre = self.figure.centre(self.area, state)
        landmark = self.figure.landmark_of(state)
        if landmark == landmarks.EXIT:
            return Pose(centre, max(theme.em(0.4), cells.side * 0.15))
        if landmark is not None and cells.detail > Detail.HEAT:
            kind = self.world.kinds[self.world.symbols.flat[self.world.cell_of[state]]]
            middle, reach = landmarks.symbol_circle(cells.side, kind)
            return Pose(centre + middle, max(theme.em(0.3), reach * 0.62))
        return Pose(centre + cells.agent_place, cells.agent_radius)

    def _way(self, state: int, action: int | None) -> tuple[float, float]:
        """An action's direction, across and down. Leaving by an exit has none."""
        if action is None or self.figure.landmark_of(state) == landmarks.EXIT:
            return (0, 0)
        down, across = self.cells.moves[action]
        return (across, down)

    def _falls(self, step: StepRecord | PathStep) -> bool:
        """Whether the move was into a cliff, and did not slip past it."""
        across, down = self._way(step.state, step.action)
        row, column = self.figure.square_of(step.state)
        row += int(down)
        column += int(across)
        if not (0 <= row < self.figure.rows and 0 <= column < self.figure.columns):
            return False
        symbol = self.world.symbols[row, column]
        return self.figure.landmarks.get(symbol) == landmarks.CLIFF and step.reward == self.world.kinds[symbol].reward

    def _mood(self, step: StepRecord) -> Mood:
        landmark = None
        if step.next_state != self.world.end:
            landmark = self.figure.landmark_of(step.next_state)
        usual = self.world.file.step_reward
        if landmark == landmarks.GOAL or step.reward > max(0, usual):
            return Mood.HAPPY
        if step.next_state == step.state and any(self._way(step.state, step.action)) and not self._falls(step):
            return Mood.BUMPED
        if landmark == landmarks.PIT or step.reward < min(0, usual):
            return Mood.HURT
        return Mood.CALM

    # The reward.

    def crossing(self, step: PathStep, next_state: int) -> tuple[QPointF, QPointF]:
        """The middle of the side by which a move left its cell, and the move's direction."""
        way = QPointF(*self._way(step.state, step.action))
        if next_state not in (self.world.end, step.state) and not self._falls(step):
            row, column = self.figure.square_of(step.state)
            next_row, next_column = self.figure.square_of(next_state)
            if max(abs(next_row - row), abs(next_column - column)) == 1:
                way = QPointF(next_column - column, next_row - row)
        half = QPointF(way.x() * self.cells.width / 2, way.y() * self.cells.height / 2)
        return self.figure.centre(self.area, step.state) + half, way

    def reward_tag(self) -> tuple[QRectF, QPointF, str] | None:
        """The box, direction and text of the last reward's tag, if there is a place that covers nothing."""
        step = self.scene.move_on_show
        cells = self.cells
        if step is None or cells.detail < Detail.VALUES or self.scene.mode in ("truth", "visits"):
            return None
        middle, way = self.crossing(PathStep(step.state, step.action, step.reward), step.next_state)
        along = QPointF(0, cells.height) if way.x() else QPointF(cells.width, 0)
        taken = list(self._taken_around(step.state))
        size = self._tag_font_size()
        reward = draw.signed(step.reward)
        for text in (f"r = {reward}", reward):
            box = QRectF(0, 0, max(draw.text_width(text, size, bold=True), size) + size * 0.5, size * 1.25)
            for share in _ALONG_EDGE:
                box.moveCenter(middle + along * share)
                box.moveLeft(
                    min(max(box.left(), self.area.left() + size / 2), self.area.right() - box.width() - size / 2)
                )
                box.moveBottom(min(box.bottom(), self.area.bottom() - size / 2))
                whole = box | box.translated(way * size * 0.4)
                if not any(whole.intersects(other) for other in taken):
                    return box, way, text
        return None

    def _tag_font_size(self) -> float:
        return max(draw.min_font_size(), min(self.cells.side * 0.11, theme.em(1.5)))

    def _taken_around(self, state: int) -> Iterator[QRectF]:
        """Where numbers, arrows and the agent are, in a state's cell and those beside it."""
        row, column = self.figure.square_of(state)
        frame = self.figure.frame(self.area)
        middle = self.figure.centre(self.area, state)
        size = draw.min_font_size()
        yield QRectF(frame.left() - 2 * size, middle.y() - size / 2, 1.6 * size, size)  # the row's name
        yield QRectF(middle.x() - size / 2, frame.top() - 1.4 * size, size, size)  # and the column's
        for other in self.world.state_at[max(0, row - 1) : row + 2, max(0, column - 1) : column + 2].ravel().tolist():
            if other >= 0:
                centre = self.figure.centre(self.area, other)
                if self.figure.landmark_of(other) is None:
                    boxes = list(self.cells.contents(other, occupied=other in self.scene.occupied))
                else:
                    boxes = [QRectF(QPointF(-0.3, -0.4) * self.cells.side, QPointF(0.3, 0.46) * self.cells.side)]
                boxes += self._corner_words(other)
                yield from (box.translated(centre) for box in boxes)

    def _corner_words(self, state: int) -> list[QRectF]:
        """The upper corners of a cell, if it may have its name or its reward written there."""
        box = self.cells.box
        if self.world.symbols.flat[self.world.cell_of[state]] == FLOOR and not self.figure.numbered:
            return []
        corner = QRectF(box.topLeft(), QSizeF(box.width() * 0.3, landmarks.corner_font_size(box) * 1.3))
        return [corner, corner.translated(box.width() * 0.7, 0)]

    def paint_reward(self, painter: QPainter) -> None:
        """Paint the last reward on the side that the agent crossed, as a tag that points the way it went."""
        if (tag := self.reward_tag()) is None:
            return
        box, way, text = tag
        colours = theme.current()
        size = self._tag_font_size()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(colours.roles["reward"]))
        painter.drawRoundedRect(box, size * 0.25, size * 0.25)
        if way.manhattanLength() == 1:
            base = box.center() + QPointF(way.x() * box.width(), way.y() * box.height()) / 2 - way * size * 0.15
            tip = base + way * size * 0.55
            painter.drawPath(draw.arrow((base.x(), base.y()), (tip.x(), tip.y()), 0, size * 0.58))
        draw.text(painter, box.center().x(), box.center().y(), text, size, colours.paper, bold=True)
