"""The picture of a grid world."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board.grids import landmarks
from app.board.grids.agent import GridAgent
from app.board.grids.cells import Detail
from app.board.grids.geometry import GridGeometry
from app.board.grids.painting import GridPainting
from app.board.scene import BoardItem, Scene
from engine.core.records import PathStep


class GridFigure(GridGeometry):
    """A grid's geometry, which can also paint a scene."""

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint the visible part of a scene."""
        self.paint_still(painter, area, visible, scene)
        self.paint_agent(painter, area, scene)

    def paint_still(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint all but the agent."""
        GridPainting(self, painter, area, visible, scene).paint()

    def paint_agent(self, painter: QPainter, area: QRectF, scene: Scene) -> None:
        """Paint the agent."""
        self.agent(area, scene).paint(painter)

    def agent(self, area: QRectF, scene: Scene) -> GridAgent:
        """The agent of a scene."""
        return GridAgent(self, area, scene, self.cells(area, scene))

    def value_point(self, area: QRectF, scene: Scene, item: BoardItem) -> QPointF:
        """Where the value of a state or an action is written."""
        cells = self.cells(area, scene)
        centre = self.centre(area, item.state)
        landmark = self.landmark_of(item.state)
        if cells.detail == Detail.ACTIONS and item.action is not None and landmark is None:
            return centre + QPointF(*cells.place(item.action, occupied=item.state in scene.occupied))
        if cells.detail == Detail.VALUES or landmark == landmarks.EXIT:
            return centre + QPointF(0, cells.value_y)
        return centre

    def reward_point(self, area: QRectF, scene: Scene, step: PathStep, next_state: int) -> QPointF:
        """Where a move was paid its reward."""
        agent = self.agent(area, scene)
        tag = agent.reward_tag()
        if tag is not None and scene.agent_move == (step.state, next_state):
            return tag[0].center()
        return agent.crossing(step, next_state)[0]
