"""The picture of a graph world."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from app.board.graph_geometry import GraphGeometry
from app.board.graph_painting import GraphPainting
from app.board.scene import Scene
from engine.core.mdp import World
from engine.worlds.graph import GraphWorld

# a larger graph is clearer as a table
MAX_STATES = 150
MAX_OUTCOMES = 700


def can_draw(world: World) -> bool:
    """Whether the world is a graph that is small enough to draw, with every outcome leading to a state."""
    drawn = isinstance(world, GraphWorld) and world.size <= MAX_STATES
    return drawn and len(world.outcomes.reward) <= MAX_OUTCOMES and world.end not in world.outcomes.next_state


class GraphFigure(GraphGeometry):
    """A graph's geometry, which can also paint a scene."""

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene into an area."""
        GraphPainting(self, painter, area, scene).paint()
