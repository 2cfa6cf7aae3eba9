"""The picture of a graph world."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board.graphs.agent import GraphAgent
from app.board.graphs.geometry import GraphGeometry, is_ring
from app.board.graphs.painting import GraphPainting
from app.board.scene import BoardItem, Scene
from engine.core.mdp import World
from engine.core.records import PathStep
from engine.worlds.graph import GraphWorld

# a larger graph is clearer as a table
MAX_STATES = 150
MAX_OUTCOMES = 700
# and so is one that nobody has laid out, if its arrows would crowd the ring
_MAX_IN_A_RING = 40
_MAX_IN_A_RING_BY_STATE = 4


def can_draw(world: World) -> bool:
    """Whether the world is a graph that is small enough to draw, with every outcome leading to a state."""
    if not isinstance(world, GraphWorld) or world.size > MAX_STATES:
        return False
    outcomes = world.outcomes
    if len(outcomes.reward) > MAX_OUTCOMES or world.end in outcomes.next_state:
        return False
    return not (is_ring(world) and _crowds_a_ring(world))


def _crowds_a_ring(world: GraphWorld) -> bool:
    """Whether each state would have many labels, or many arrows would cross the middle."""
    outcomes = world.outcomes
    states = np.repeat(np.arange(world.slots.size) // world.n_actions, np.diff(outcomes.first))
    n_crossing = np.count_nonzero(abs(states - outcomes.next_state) > 1)
    return int(n_crossing) > _MAX_IN_A_RING or len(states) > max(_MAX_IN_A_RING, _MAX_IN_A_RING_BY_STATE * world.size)


class GraphFigure(GraphGeometry):
    """A graph's geometry, which can also paint a scene."""

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        self.paint_still(painter, area, visible, scene)
        self.paint_agent(painter, area, scene)

    def paint_still(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint all but the agent."""
        GraphPainting(self, painter, area, scene).paint()

    def paint_agent(self, painter: QPainter, area: QRectF, scene: Scene) -> None:
        """Paint the agent."""
        GraphAgent(self, area, scene).paint(painter)

    def value_point(self, area: QRectF, scene: Scene, item: BoardItem) -> QPointF:
        """Where the value of a state or an action is written."""
        if scene.by_action:
            for column, place in self.layout(area).columns:
                for index, label in enumerate(column.lines):
                    if label and label.main and BoardItem(column.state, label.action) == item:
                        return column.line_centre(place, index)
        return self.centre(area, item.state)

    def reward_point(self, area: QRectF, scene: Scene, step: PathStep, next_state: int) -> QPointF:
        """Where a move was paid its reward."""
        for link in self.layout(area).links:
            if link[:2] == (step.state, next_state):
                return link.curve.pointAtPercent(0.5)
        return self.centre(area, step.state)
