"""The scene on the screen: dragging the three about, and the keys that steer the cat."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from app.board.canvas import Canvas
from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.cat_and_mouse.game_frame import GameFrame, focus_of, game_frame_of
from app.board.painter import figure_of
from app.board.scene import BoardItem, Scene
from app.cat_and_mouse.games import ENDING_MS, Games, PlayerGames
from app.screens.manual_control import ARROW_KEYS, ManualControl
from app.style.retranslation import set_texts
from app.style.theme import colour, current
from engine.core.moves import MOVES
from engine.i18n import N_
from engine.worlds.cat_and_mouse.views import Places

_KEYPAD = "south-west south south-east west stay east north-west north north-east"
CAT_KEYS: dict[int, str] = {
    **{key.value: move for key, move in ARROW_KEYS.items()},
    **dict(enumerate(_KEYPAD.split(), Qt.Key.Key_1.value)),
    Qt.Key.Key_Space.value: "stay",
}


class CatAndMouseCanvas(Canvas):
    supposed_changed = Signal()
    left = Signal()  # by Esc

    def __init__(self) -> None:
        super().__init__()
        self.inside = True
        self.supposed: Places | None = None  # where the three have been dragged to; the run knows nothing of it
        self.games: Games | None = None
        self._held: str | None = None
        self.lingering = QTimer(self, singleShot=True, interval=ENDING_MS)  # on a game's last turn
        self.lingering.timeout.connect(self.update)
        self.setObjectName("chase_board")
        set_texts(self, name=N_("Cat & Mouse"))

    @property
    def figure(self) -> CatAndMouseFigure:
        assert self.scene is not None
        figure = figure_of(self.scene.world)
        assert isinstance(figure, CatAndMouseFigure)
        return figure

    @property
    def game_frame(self) -> GameFrame:
        assert self.scene is not None
        if self.games is not None:
            return self.games.game_frame
        return GameFrame(self.supposed) if self.supposed else game_frame_of(self.scene, self.lingering.isActive())

    def suppose(self, places: Places | None) -> None:
        if places != self.supposed:
            self.supposed = places
            self.supposed_changed.emit()
            self.update()

    def move_piece(self, piece: str, cell: int | None) -> None:
        """Suppose that one of the three stood on that cell, unless no game could have it so."""
        places = self.game_frame.places if cell is None else self.game_frame.places._replace(**{piece: cell})
        if places != self.game_frame.places and places.mouse not in places[1:]:
            self.suppose(places)

    def cell_at(self, point: QPointF) -> int | None:
        item = self.figure.item_at(self.area, point) if self.scene else None
        return None if item is None else item.state

    def item_at(self, point: QPointF) -> BoardItem | None:
        item = super().item_at(point)
        scene = self.scene
        if item is None or scene is None or scene.snapshot.states is None or self.games is not None:
            return None
        return item if focus_of(scene.snapshot) == self.game_frame.places[1:] else None

    def cell_of(self, state: int) -> int | None:
        """Of several cells that look alike to the mouse, the one that was last pointed at."""
        if self.scene is None or (states := self.scene.snapshot.states) is None:
            return None
        return self._pointed_at if state in states[self._pointed_at :][:1] else self.scene.snapshot.row_of(state)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(current().paper))
            if (scene := self.scene) is not None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.figure.show(painter, self.area, QRectF(self.rect()), *self._picture(scene))

    def _picture(self, scene: Scene) -> tuple[GameFrame, Scene | None]:
        if self.games is not None or not self.inside:
            return self.game_frame, None
        if self.supposed is None:
            return self.game_frame, scene
        # Until the values for the new places arrive, the picture keeps to the old ones, and so does not flicker.
        places = Places(self.supposed.mouse, *focus_of(scene.snapshot))
        return GameFrame(self.supposed if places.mouse in places[1:] else places), replace(scene, with_agent=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self.cell_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None
        super().mousePressEvent(event)
        self._held = None
        self._holds_agent = False
        if cell is not None and isinstance(self.games, PlayerGames):
            here, there = (self.figure.grid_place[each] for each in (self.game_frame.places.cat, cell))
            way = (there[0] - here[0], there[1] - here[1])
            self.games.steer(next((name for name, move in MOVES.items() if move == way), ""))
        elif cell is not None and self.games is None:
            self.lingering.stop()
            self._held = next((piece for piece, at in self.game_frame.places._asdict().items() if at == cell), None)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None or self._pressed is None or self.scene is None:
            super().mouseMoveEvent(event)
        elif self._dragging or self.cell_at(event.position()) != self.cell_at(self._pressed):
            self._dragging = True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.move_piece(self._held, self.cell_at(event.position()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self._takes(event.key()):
            event.accept()
            return True
        return super().eventFilter(watched, event)

    def _takes(self, key: int) -> bool:
        if key == Qt.Key.Key_Escape:
            return self.games is not None or self.supposed is not None
        return self.games is not None and key in CAT_KEYS

    def keyPressEvent(self, event: QKeyEvent) -> None:
        piece = _piece_for(event.modifiers())
        if not self._takes(event.key()):
            if piece and self.scene and event.key() in ARROW_KEYS:
                self._nudge(piece, ARROW_KEYS[Qt.Key(event.key())])
            else:
                super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        elif isinstance(self.games, PlayerGames):
            self.games.steer(CAT_KEYS[event.key()])

    def _nudge(self, piece: str, move: str) -> None:
        """The keyboard's way to drag."""
        (row, column) = self.figure.grid_place[getattr(self.game_frame.places, piece)]
        (down, across) = MOVES[move]
        self.move_piece(piece, self.figure.free_cell.get((row + down, column + across)))


def _piece_for(modifiers: Qt.KeyboardModifier) -> str | None:
    control = Qt.KeyboardModifier.ControlModifier
    alt = Qt.KeyboardModifier.AltModifier
    shift = Qt.KeyboardModifier.ShiftModifier
    return {control: "cat", alt: "cheese", control | shift: "mouse"}.get(modifiers & (control | alt | shift))


class CatAndMouseControl(ManualControl):
    canvas: CatAndMouseCanvas

    def place(self, state: int) -> None:
        """Really put the mouse on that state's cell, and the cat and the cheese where they are on show."""
        snapshot = self.view_state.snapshot
        if snapshot is not None and (cell := self.canvas.cell_of(state)) is not None:
            super().place(Places(cell, *focus_of(snapshot)).position)
