"""The widget that shows a board, with zoom, pan, tooltips and clicks."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from app.board.backdrop import Backdrop
from app.board.continuous.figure import ContinuousFigure
from app.board.painter import figure_of, item_at, paint_board
from app.board.scene import BoardItem, Scene
from app.board.tooltip import state_tooltip
from app.style.retranslation import plain_tip, set_texts
from app.style.theme import colour, current
from engine.i18n import N_

ZOOM_KEYS = {"+": 1.5, "=": 1.5, "-": 1 / 1.5}


class Canvas(QWidget):
    """Paints a scene and reports clicks on it. Its owner decides what a click does."""

    clicked = Signal(object)  # a BoardItem, or None
    double_clicked = Signal(object)
    menu_requested = Signal(object, object)  # a BoardItem, and where on the screen
    agent_dropped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        # the pan is in widths and heights of the widget
        self.zoom = 1.0
        self._pan = QPointF()
        self._backdrop = Backdrop()
        self._pressed: QPointF | None = None
        self._dragging = False
        self._holds_agent = False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.installEventFilter(self)
        set_texts(self, name=N_("Board"))

    def show_scene(self, scene: Scene | None) -> None:
        """Show a scene. A world of another size resets the zoom."""
        if scene is None or self.scene is None or scene.world.size != self.scene.world.size:
            self.zoom = 1.0
            self._pan = QPointF()
        self.scene = scene
        self.update()

    @property
    def area(self) -> QRectF:
        """The rectangle of the whole board after zoom and pan, which may be larger than the widget."""
        width = self.width()
        height = self.height()
        return QRectF(self._pan.x() * width, self._pan.y() * height, width * self.zoom, height * self.zoom)

    def item_at(self, point: QPointF) -> BoardItem | None:
        """The state or action under a point, if any."""
        if self.scene is None:
            return None
        return item_at(self.scene, self.area, point)

    def cell_of(self, state: int) -> int | None:
        """The cell that shows a state. It differs from the state's number only in Cat & Mouse."""
        if self.scene:
            return self.scene.snapshot.row_of(state)
        return None

    def centre_of(self, state: int) -> QPointF:
        """The position of a state in the widget."""
        assert self.scene is not None
        cell = self.cell_of(state)
        if cell is None:
            return self.area.center()
        return figure_of(self.scene.world).centre(self.area, cell)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom by a factor, keeping the point `about` (by default the centre) fixed."""
        if self.scene is not None:
            if about is None:
                fixed = QPointF(0.5, 0.5)
            else:
                fixed = QPointF(about.x() / self.width(), about.y() / self.height())
            zoom = min(max(1.0, self.zoom * factor), figure_of(self.scene.world).max_zoom)
            pan = fixed + (self._pan - fixed) * (zoom / self.zoom)
            self.zoom = zoom
            self._pan_to(pan)

    def pan_by(self, pixels: QPointF) -> None:
        """Move the board by so many pixels."""
        self._pan_to(self._pan + QPointF(pixels.x() / self.width(), pixels.y() / self.height()))

    def _pan_to(self, pan: QPointF) -> None:
        self._pan = QPointF(*(min(0.0, max(1 - self.zoom, part)) for part in (pan.x(), pan.y())))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.scene is None:
                painter.fillRect(self.rect(), colour(current().paper))
            elif self.scene.animated:
                self._backdrop.paint(painter, QRectF(self.rect()), self.scene, self.area)
            else:
                paint_board(painter, QRectF(self.rect()), self.scene, self.area)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ZOOM_KEYS and self.scene is not None:
            about = self.scene.snapshot.state
            if self.scene.selected:
                about = self.scene.selected.state
            self.zoom_by(ZOOM_KEYS[event.text()], None if about is None else self.centre_of(about))
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position()
            self._dragging = False
            item = self.item_at(event.position())
            agent_move = self.scene and self.scene.agent_move
            self._holds_agent = bool(item and agent_move and item.state == agent_move[1])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        moved = event.position() - self._pressed
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance():
            self._dragging = True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            if not self._holds_agent:
                self._pressed = event.position()
                self.pan_by(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = None
            item = self.item_at(event.position())
            self.unsetCursor()
            if not self._dragging:
                self.clicked.emit(item)
            elif self._holds_agent and item is not None:
                self.agent_dropped.emit(item.state)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (item := self.item_at(event.position())):
            self.double_clicked.emit(item)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard and self.scene:
            item = self.scene.selected
        else:
            item = self.item_at(QPointF(event.pos()))
        if item:
            self.menu_requested.emit(item, event.globalPos())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Show tooltips. An override of `event` is avoided, since an exception under it can crash PySide."""
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            item = self.item_at(QPointF(event.pos()))
            text = ""
            if self.scene and isinstance(figure := figure_of(self.scene.world), ContinuousFigure):
                text = figure.tip_at(self.scene, self.area, QPointF(event.pos()))
            elif item and self.scene:
                row = self.scene.snapshot.row_of(item.state)
                if row is not None:
                    text = state_tooltip(self.scene, row, item.state)
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return False
