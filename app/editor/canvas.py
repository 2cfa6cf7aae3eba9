"""The picture of the world being edited, on which the tools work."""

from PySide6.QtCore import QRectF, Signal

from app.board.canvas import Canvas
from app.board.graphs.figure import GraphFigure
from app.board.grids.figure import GridFigure
from app.board.painter import figure_of
from app.editor.controller import EditController
from app.editor.preview import preview_scene


class DocumentCanvas(Canvas):
    """A board that shows the editor's document, which need not be a valid world yet."""

    cursor_moved = Signal()  # the map's cursor, or the graph's selection, has moved

    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self.controller = controller

    @property
    def grid_figure(self) -> GridFigure:
        """The figure of a document that has a map."""
        assert self.scene is not None
        figure = figure_of(self.scene.world)
        assert isinstance(figure, GridFigure)
        return figure

    @property
    def graph_figure(self) -> GraphFigure:
        """The figure of a document that is a graph."""
        assert self.scene is not None
        figure = figure_of(self.scene.world)
        assert isinstance(figure, GraphFigure)
        return figure

    @property
    def area(self) -> QRectF:
        """The rectangle of the drawing. A graph has a margin, into which its states can be dragged."""
        area = super().area
        if not self.controller.document.is_graph:
            return area
        x = area.width() * 0.05
        y = area.height() * 0.12
        return area.adjusted(x, y, -x, -y)

    def redraw(self) -> None:
        """Rebuild the scene from the document."""
        self.scene = preview_scene(self.controller.document)
        self.update()
