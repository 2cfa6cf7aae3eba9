"""The board on the screen: zoom, pan, hover and clicks. What a click means is for its owner to say."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from app.board.painter import figure_of, paint_board
from app.board.scene import BoardItem, Scene
from app.style.retranslation import plain_tip, set_texts
from app.style.theme import colour, current
from engine.formula.symbols import action_word
from engine.i18n import N_, count, number, tr

ZOOM_KEYS = {"+": 1.5, "=": 1.5, "-": 1 / 1.5}


class Canvas(QWidget):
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
        self._pressed: QPointF | None = None
        self._dragging = self._holds_agent = False
        self._pointed_at = 0
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.installEventFilter(self)
        set_texts(self, name=N_("Board"))

    def show_scene(self, scene: Scene | None) -> None:
        if scene is None or self.scene is None or scene.world.size != self.scene.world.size:
            self.zoom = 1.0
            self._pan = QPointF()
        self.scene = scene
        self.update()

    @property
    def area(self) -> QRectF:
        width = self.width()
        height = self.height()
        return QRectF(self._pan.x() * width, self._pan.y() * height, width * self.zoom, height * self.zoom)

    def item_at(self, point: QPointF) -> BoardItem | None:
        item = figure_of(self.scene.world).item_at(self.area, point) if self.scene else None
        if item is None or self.scene is None or (states := self.scene.snapshot.states) is None:
            return item
        # in Cat & Mouse, a figure names a cell
        self._pointed_at = item.state
        state = int(states[item.state])
        return None if state == self.scene.world.end else BoardItem(state, item.action)

    def cell_of(self, state: int) -> int | None:
        """Where the figure draws a state. Only in Cat & Mouse is that another number, or nowhere."""
        return self.scene.snapshot.row_of(state) if self.scene else None

    def centre_of(self, state: int) -> QPointF:
        assert self.scene is not None
        cell = self.cell_of(state)
        return self.area.center() if cell is None else figure_of(self.scene.world).centre(self.area, cell)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if self.scene is not None:
            fixed = QPointF(0.5, 0.5) if about is None else QPointF(about.x() / self.width(), about.y() / self.height())
            zoom = min(max(1.0, self.zoom * factor), figure_of(self.scene.world).max_zoom)
            pan = fixed + (self._pan - fixed) * (zoom / self.zoom)
            self.zoom = zoom
            self._pan_to(pan)

    def pan_by(self, pixels: QPointF) -> None:
        self._pan_to(self._pan + QPointF(pixels.x() / self.width(), pixels.y() / self.height()))

    def _pan_to(self, pan: QPointF) -> None:
        self._pan = QPointF(*(min(0.0, max(1 - self.zoom, part)) for part in (pan.x(), pan.y())))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.scene is None:
                painter.fillRect(self.rect(), colour(current().paper))
            else:
                paint_board(painter, QRectF(self.rect()), self.scene, self.area)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ZOOM_KEYS and self.scene is not None:
            about = self.scene.selected.state if self.scene.selected else self.scene.snapshot.state
            self.zoom_by(ZOOM_KEYS[event.text()], None if about is None else self.centre_of(about))
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._dragging, item = event.position(), False, self.item_at(event.position())
            journey = self.scene and self.scene.journey
            self._holds_agent = bool(item and journey and item.state == journey[1])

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
            self._pressed, item = None, self.item_at(event.position())
            self.unsetCursor()
            if not self._dragging:
                self.clicked.emit(item)
            elif self._holds_agent and item is not None:
                self.agent_dropped.emit(item.state)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (item := self.item_at(event.position())):
            self.double_clicked.emit(item)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard and self.scene
        if item := (self.scene.selected if by_key and self.scene else self.item_at(QPointF(event.pos()))):
            self.menu_requested.emit(item, event.globalPos())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Not `event`: beneath an override of that, an exception in a handler can crash PySide instead of showing."""
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            item = self.item_at(QPointF(event.pos()))
            row = self.scene.snapshot.row_of(item.state) if item and self.scene else None
            text = state_tooltip(self.scene, row, item.state) if item and self.scene and row is not None else ""
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return False


def state_tooltip(scene: Scene, row: int, state: int) -> str:
    """All that is known of a state, unrounded."""
    snapshot = scene.snapshot
    world = scene.world
    truth = scene.truth
    lines = [f"{world.state_label(state)}   V = {number(snapshot.values[row], 12)}"]
    lines[0] += f"   {tr('truth')} {number(truth.values[row], 8)}" if truth else ""
    for slot in world.actions_of(state).values():
        text = action_word(world, state, slot) + ":  "
        text += "" if snapshot.settings.rule.learns_v else f"Q = {number(snapshot.q[row, slot], 12)}   "
        kind, note = scene.notes.get(BoardItem(state, slot), ("", None))
        text += f"Q₁ = {number(note[0])}   Q₂ = {number(note[1])}   " if kind == "tables" else ""
        text += f"e = {number(note)}   " if kind == "trace" else ""
        text += f"{tr('truth')} {number(truth.q[row, slot], 8)}   " if truth else ""
        lines.append(text + tr("tries: {count}", count=count(int(snapshot.visits[row, slot]))))
    return "\n".join(lines)
