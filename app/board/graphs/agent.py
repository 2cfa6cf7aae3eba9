"""The agent on a graph. It stands beside its state, clear of the arrows and their labels, and walks along an arrow."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board.graphs.geometry import GraphGeometry
from app.board.robot import Mood, Pose, paint_robot
from app.board.scene import Scene
from app.style import theme
from engine.core.records import StepRecord

_SIZE = 0.5  # of the agent, as a share of a state's radius
_DEGREES = sorted(range(-90, 270, 15), key=lambda degrees: abs(degrees - 90))  # around a state, the top first
_SAMPLES = np.linspace(0, 1, 25).tolist()


class GraphAgent:
    """The agent of one scene."""

    def __init__(self, figure: GraphGeometry, area: QRectF, scene: Scene) -> None:
        self.figure = figure
        self.area = area
        self.scene = scene
        self.layout = figure.layout(area)
        share = _SIZE if figure.world.has_actions else _SIZE * 0.66  # a reward process has larger states
        self.radius = max(theme.em(0.35), figure.radius(area) * share)

    def paint(self, painter: QPainter) -> None:
        """Paint the agent, and where its next episode starts."""
        if self.scene.next_start is not None:
            paint_robot(painter, Pose(self.place_beside(self.scene.next_start), self.radius, waiting=True))
        if (pose := self.pose()) is not None:
            paint_robot(painter, pose)

    def pose(self) -> Pose | None:
        """The agent as far along its move as the scene has come."""
        scene = self.scene
        if scene.agent_move is None:
            return None
        state = scene.agent_move[1]
        end = self.place_beside(state)
        step = scene.move_on_show
        if step is None:
            return Pose(end, self.radius, self._gaze(state, scene.facing))
        if scene.glide == 1:
            return Pose(end, self.radius, self._gaze(state, scene.facing), self._mood(step))
        start = self.place_beside(step.state)
        curves = (link.curve for link in self.layout.links if link[:2] == scene.agent_move)
        halfway = next((curve.pointAtPercent(0.5) for curve in curves), end)
        swing = math.sin(scene.glide * math.pi)
        centre = start + (end - start) * scene.glide + (halfway - (start + end) / 2) * swing
        gaze = self._gaze(step.state, step.action)
        mood = self._mood(step) if scene.glide > 0.5 else Mood.CALM
        return Pose(centre, self.radius, gaze, mood, tilt=gaze[0] * 14 * swing)

    def place_beside(self, state: int) -> QPointF:
        """The place on a state's rim where the agent covers least."""
        if state not in self.layout.agent_places:
            centre = self.figure.centre(self.area, state)
            distance = self.figure.radius(self.area) + self.radius * 1.05
            angles = map(math.radians, _DEGREES)
            places = [centre + QPointF(math.cos(angle), -math.sin(angle)) * distance for angle in angles]
            curves = [link.curve for link in self.layout.links if state in link[:2]]
            if self.figure.world.terminal[state]:
                curves.append(self.figure.loop(self.area, state)[0])
            dots = [curve.pointAtPercent(share) for curve in curves for share in _SAMPLES]
            self.layout.agent_places[state] = min(places, key=lambda place: self._covered(place, dots))
        return self.layout.agent_places[state]

    def _covered(self, place: QPointF, dots: list[QPointF]) -> float:
        """How much the agent would cover here of the arrows' dots and the labels, or stick out of the board."""
        corner = QPointF(self.radius, self.radius) * 1.3
        box = QRectF(place - corner, place + corner)
        on_labels = sum(_share(box, placement.box) for _, placement in self.layout.columns)
        return round(sum(map(box.contains, dots)) + 30 * on_labels + 60 * (1 - _share(box, self.area)), 3)

    def _gaze(self, state: int, action: int | None) -> tuple[float, float]:
        """The direction of the state that an action most likely leads to."""
        for (start, end), labels in self.figure.pairs.items():
            if start == state and any(label.main and label.action == action for label in labels):
                way = self.figure.centre(self.area, end) - self.figure.centre(self.area, start)
                length = math.hypot(way.x(), way.y()) or 1
                return (way.x() / length, way.y() / length)
        return (0, 0)

    def _mood(self, step: StepRecord) -> Mood:
        usual = float(np.median(self.figure.world.outcomes.reward))
        if step.reward > 0:
            return Mood.HAPPY
        if step.reward < min(0, 2 * usual):
            return Mood.HURT
        return Mood.CALM


def _share(box: QRectF, other: QRectF) -> float:
    """The share of a box that lies in another."""
    common = box & other
    return common.width() * common.height() / (box.width() * box.height())
