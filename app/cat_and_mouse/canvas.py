"""The Cat & Mouse board on the screen: dragging the pieces, and the keys that steer the cat."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from app.board.canvas import Canvas
from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.cat_and_mouse.game_frame import ENDING_MS, GameFrame, focus_of, game_frame_of
from app.board.painter import figure_of
from app.board.scene import BoardItem, Scene
from app.cat_and_mouse.games import BeforeAndAfter, Games, LiveGames
from app.cat_and_mouse.match import PlayerGames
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
    """Shows the run, a hypothetical position that the user has dragged, or games played beside the run."""

    hypothetical_changed = Signal()
    left = Signal()  # by Esc, or by a click on the mice side by side

    def __init__(self) -> None:
        super().__init__()
        self._pointed_at = 0  # a cell
        self.inside = True
        self.hypothetical: Places | None = None  # where the pieces have been dragged; the run is unchanged
        self.games: Games | None = None
        self._held: str | None = None
        self.ending_timer = QTimer(self, singleShot=True, interval=ENDING_MS)  # on a game's last turn
        self.ending_timer.timeout.connect(self.update)
        self.setObjectName("mouse_board")
        set_texts(self, name=N_("Cat & Mouse"))

    @property
    def figure(self) -> CatAndMouseFigure:
        """The figure of the world on show."""
        assert self.scene is not None
        figure = figure_of(self.scene.world)
        assert isinstance(figure, CatAndMouseFigure)
        return figure

    @property
    def game_frame(self) -> GameFrame:
        """The frame to draw."""
        assert self.scene is not None
        if isinstance(self.games, LiveGames):
            return self.games.game_frame
        if self.hypothetical:
            return GameFrame(self.hypothetical)
        return game_frame_of(self.scene, self.ending_timer.isActive())

    def set_hypothetical(self, places: Places | None) -> None:
        """Show a hypothetical position, or with None the run's own."""
        if places != self.hypothetical:
            self.hypothetical = places
            self.hypothetical_changed.emit()
            self.update()

    def move_piece(self, piece: str, cell: int | None) -> None:
        """Move a piece to a cell in the hypothetical position, unless the mouse would share a cell."""
        if cell is None:
            places = self.game_frame.places
        else:
            places = self.game_frame.places._replace(**{piece: cell})
        if places != self.game_frame.places and places.mouse not in places[1:]:
            self.set_hypothetical(places)

    def cell_at(self, point: QPointF) -> int | None:
        """The free cell under a point, if any."""
        item = None
        if self.scene:
            item = self.figure.item_at(self.area, point)
        if item is None:
            return None
        return item.state

    def item_at(self, point: QPointF) -> BoardItem | None:
        """The state or action under a point, while the values shown belong to the position shown."""
        if (cell := self.cell_at(point)) is not None:
            self._pointed_at = cell
        item = super().item_at(point)
        scene = self.scene
        if item is None or scene is None or scene.snapshot.states is None or self.games is not None:
            return None
        if focus_of(scene.snapshot) == self.game_frame.places[1:]:
            return item
        return None

    def cell_of(self, state: int) -> int | None:
        """Of several cells that look alike to the mouse, the one that was last pointed at."""
        if self.scene is None or (states := self.scene.snapshot.states) is None:
            return None
        if state in states[self._pointed_at :][:1]:
            return self._pointed_at
        return self.scene.snapshot.row_of(state)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(current().paper))
            if isinstance(self.games, BeforeAndAfter):
                self.games.paint(painter, QRectF(self.rect()))
            elif (scene := self.scene) is not None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint_board(painter, scene)
                if isinstance(self.games, PlayerGames):
                    self.games.paint_over(painter, self.figure, self.area)

    def _paint_board(self, painter: QPainter, scene: Scene) -> None:
        frame, values = self._picture(scene)
        visible = QRectF(self.rect())
        paint_floor = partial(self.figure.show_floor, area=self.area, visible=visible, game_frame=frame, scene=values)
        if values is not None and values.animated:
            self._backdrop.keep(painter, visible, values, (self.area, frame.places, frame.heading), paint_floor)
        else:
            paint_floor(painter)
        self.figure.show_characters(painter, self.area, frame, values)

    def _picture(self, scene: Scene) -> tuple[GameFrame, Scene | None]:
        if self.games is not None or not self.inside:
            return self.game_frame, None
        if self.hypothetical is None:
            return self.game_frame, scene
        # Until the values for the new places arrive, the picture keeps to the old ones, and so does not flicker.
        places = Places(self.hypothetical.mouse, *focus_of(scene.snapshot))
        if places.mouse in places[1:]:
            places = self.hypothetical
        return GameFrame(places), replace(scene, with_agent=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = None
        if event.button() == Qt.MouseButton.LeftButton:
            cell = self.cell_at(event.position())
        super().mousePressEvent(event)
        self._held = None
        self._holds_agent = False
        if isinstance(self.games, BeforeAndAfter):
            self._dragging = True  # so that the release selects nothing on the board that takes their place
            self.left.emit()
        elif isinstance(self.games, PlayerGames) and self.games.over:
            self.games.play_again()
        elif cell is not None and isinstance(self.games, PlayerGames):
            here, there = (self.figure.grid_place[each] for each in (self.game_frame.places.cat, cell))
            way = (there[0] - here[0], there[1] - here[1])
            self.games.steer(next((name for name, move in MOVES.items() if move == way), ""))
        elif cell is not None and self.games is None:
            self.ending_timer.stop()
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
            return self.games is not None or self.hypothetical is not None
        return isinstance(self.games, LiveGames) and key in CAT_KEYS

    def keyPressEvent(self, event: QKeyEvent) -> None:
        piece = _piece_for(event.modifiers())
        if not self._takes(event.key()):
            if piece and self.scene and self.games is None and event.key() in ARROW_KEYS:
                self._nudge(piece, ARROW_KEYS[Qt.Key(event.key())])
            else:
                super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        elif isinstance(self.games, PlayerGames) and self.games.over:
            if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
                self.games.play_again()
        elif isinstance(self.games, PlayerGames):
            self.games.steer(CAT_KEYS[event.key()])

    def _nudge(self, piece: str, move: str) -> None:
        """Move a piece by one cell, from the keyboard."""
        row, column = self.figure.grid_place[getattr(self.game_frame.places, piece)]
        down, across = MOVES[move]
        self.move_piece(piece, self.figure.free_cell.get((row + down, column + across)))


def _piece_for(modifiers: Qt.KeyboardModifier) -> str | None:
    control = Qt.KeyboardModifier.ControlModifier
    alt = Qt.KeyboardModifier.AltModifier
    shift = Qt.KeyboardModifier.ShiftModifier
    return {control: "cat", alt: "cheese", control | shift: "mouse"}.get(modifiers & (control | alt | shift))


class CatAndMouseControl(ManualControl):
    """Manual control of the mouse."""

    canvas: CatAndMouseCanvas

    def place(self, state: int) -> None:
        """Put the run's mouse on that state's cell, and its cat and cheese where they are shown."""
        snapshot = self.view_state.snapshot
        if snapshot is not None and (cell := self.canvas.cell_of(state)) is not None:
            super().place(Places(cell, *focus_of(snapshot)).position)
