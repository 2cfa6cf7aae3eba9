"""The editor's canvas. It pans and zooms, and passes all other input to the current tool."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from app.board import draw
from app.board.canvas import ZOOM_KEYS
from app.editor.brushes import Brushes
from app.editor.canvas import DocumentCanvas
from app.editor.controller import EditController
from app.editor.graph_tool import GraphTool
from app.editor.map_tool import MapTool
from app.screens.manual_control import ARROW_KEYS
from app.style import theme
from app.style.retranslation import set_texts
from engine.core.moves import MOVES
from engine.editing.document import Document
from engine.i18n import N_, tr


class EditCanvas(DocumentCanvas):
    """Passes the mouse and the keys to the tool for a map, or to the one for a graph."""

    def __init__(self, controller: EditController, brushes: Brushes) -> None:
        super().__init__(controller)
        self._buffer = controller.buffer
        self.map_tool = MapTool(self, brushes)
        self.graph_tool = GraphTool(self)
        self._drawn: Document | None = None
        self._panning: QPointF | None = None
        self.setObjectName("easel")
        self.setMouseTracking(True)
        set_texts(self, name=N_("The world being edited"))
        controller.changed.connect(self._sync)
        self._sync()

    @property
    def tool(self) -> MapTool | GraphTool:
        """The tool for the kind of world being edited."""
        if self.controller.document.rows:
            return self.map_tool
        return self.graph_tool

    @property
    def _takes_input(self) -> bool:
        """Whether there is a map or a graph to work on. Any other picture only shows what the parameters give."""
        document = self.controller.document
        return self.scene is not None and (bool(document.rows) or document.is_graph)

    def redraw(self) -> None:
        """Rebuild the scene, and bring the tool up to date with it."""
        super().redraw()
        self.tool.sync()

    def _sync(self) -> None:
        document = self.controller.document
        if document is not self._drawn:
            if self._drawn is None or self._drawn.shape != document.shape or self._buffer is not self.controller.buffer:
                self.show_scene(None)  # which undoes the zoom
                self.map_tool.stroke = None
            self._drawn = document
            self._buffer = self.controller.buffer
            self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            if self.scene is None and self.controller.document.is_graph:
                text = tr("This graph is empty, or too large to draw.")
                draw.text(painter, self.width() / 2, self.height() / 2, text, theme.em(), theme.current().faint)
            elif self._takes_input:
                self.tool.paint(painter)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return False  # there are no values for a tooltip to show

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.accept()  # the right button pans

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            self._panning = event.position()
        elif self._takes_input:
            self.tool.press(event.position(), shift=_has_shift(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._takes_input:
            self.tool.double_click(event.position(), shift=_has_shift(event))
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning is not None:
            self.pan_by(event.position() - self._panning)
            self._panning = event.position()
        elif self._takes_input:
            self.tool.move(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning = None
        if self._takes_input:
            self.tool.release(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ZOOM_KEYS:
            self.zoom_by(ZOOM_KEYS[event.text()], self.tool.centre())
        elif event.key() in ARROW_KEYS and self._takes_input:
            self.tool.press_arrow(*MOVES[ARROW_KEYS[Qt.Key(event.key())]], shift=_has_shift(event))
        elif not self.tool.handle_key(event.key()):
            super().keyPressEvent(event)


def _has_shift(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
