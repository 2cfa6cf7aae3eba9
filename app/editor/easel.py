"""The editor's board: painting cells and dragging states, with the mouse or the keys."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from app import theme
from app.board import ink
from app.board.canvas import ZOOM_KEYS, Canvas
from app.board.landmarks import corner_type
from app.board.painter import figure_of
from app.board.scene import Spot
from app.editor.bench import Bench
from app.editor.brushes import Brushes
from app.editor.sketch import sketch
from app.handling import ARROW_KEYS
from app.wording import say
from engine.editing import graphs
from engine.editing.document import Document
from engine.editing.painting import Square, line, painted
from engine.moves import MOVES
from engine.words import phrase, tr
from engine.worlds.board import FLOOR, START

SNAP = 0.5  # a dragged state lands on a multiple of this


class Easel(Canvas):
    pointed = Signal()  # `square` or `state` has changed

    def __init__(self, bench: Bench, brushes: Brushes) -> None:
        super().__init__()
        self.bench, self.brushes = bench, brushes
        self.square: Square = (0, 0)  # the cursor
        self.state: int | None = None  # the one that is selected, in a graph
        self._drawn: Document | None = None
        self._brush: str | None = None  # while a stroke is under way
        self._panning: QPointF | None = None
        self._held: QPointF | None = None  # where a state was picked up
        self._sheet = bench.sheet
        self.setObjectName("easel")
        self.setMouseTracking(True)
        say(self, name=phrase("The world being edited"))
        bench.changed.connect(self._follow)
        self._follow()

    @property
    def figure(self) -> Any:
        assert self.scene is not None
        return figure_of(self.scene.world)

    @property
    def area(self) -> QRectF:
        """A graph has a margin, into which its states can be dragged."""
        area = super().area
        x, y = (0.0, 0.0) if self.bench.document.rows else (area.width() * 0.05, area.height() * 0.12)
        return area.adjusted(x, y, -x, -y)

    def box_of(self, square: Square) -> QRectF:
        frame, (rows, columns) = self.figure.frame(self.area), self.bench.document.shape
        width, height = frame.width() / columns, frame.height() / rows
        return QRectF(frame.left() + square[1] * width, frame.top() + square[0] * height, width, height)

    def select(self, state: int | None) -> None:
        if self.scene is not None and not self.bench.document.rows:
            self.state = state if state is not None and 0 <= state < self.scene.world.size else None
            self.scene = replace(self.scene, selected=None if self.state is None else Spot(self.state))
            self.update()

    def _follow(self) -> None:
        document = self.bench.document
        if document is not self._drawn:
            if self._drawn is None or self._drawn.shape != document.shape or self._sheet is not self.bench.sheet:
                self.show_scene(None)  # which undoes the zoom
                self._brush = None
            self._drawn, self._sheet, self.scene, self._held = document, self.bench.sheet, sketch(document), None
            rows, columns = document.shape
            self.square = (max(0, min(self.square[0], rows - 1)), max(0, min(self.square[1], columns - 1)))
            self.select(self.state)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        look = theme.current()
        with QPainter(self) as painter:
            if self.scene is None:
                text = tr("This graph is empty, or too large to draw.")
                ink.write(painter, self.width() / 2, self.height() / 2, text, theme.em(), look.faint)
            elif self.bench.document.rows:
                self._letters(painter)
                if self.hasFocus() or self.underMouse():
                    painter.setPen(ink.pen(look.accent, 3))
                    painter.drawRect(self.box_of(self.square))

    def _letters(self, painter: QPainter) -> None:
        """The symbol of each special cell that has no picture, nor that symbol in its corner."""
        first, world = self.box_of((0, 0)), self.figure.world
        size = min(min(first.width(), first.height()) * 0.6, theme.em(2))
        if size >= 8:
            cornered = {START, *self.figure.targets} if corner_type(first) else set()
            lettered = list(self.bench.document.symbols - {FLOOR, *self.figure.landmarks, *cornered})
            top, left = (
                max(0, int(-edge / side)) for edge, side in ((first.y(), first.height()), (first.x(), first.width()))
            )
            seen = world.symbols[top:, left:][
                : int(self.height() / first.height()) + 2, : int(self.width() / first.width()) + 2
            ]
            for row, column in np.argwhere(np.isin(seen, lettered)).tolist():
                centre = first.center() + QPointF((left + column) * first.width(), (top + row) * first.height())
                ink.write(painter, centre.x(), centre.y(), str(seen[row, column]), size, theme.current().ink, True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return False  # there are no values for a tooltip to tell

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.accept()  # the right button pans

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self.scene is None:
            return
        if event.button() != Qt.MouseButton.LeftButton:
            self._panning = point
        elif not self.bench.document.rows:
            self._pick_up(point, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif (square := self._square_at(point)) is not None:
            self._point_at(square)
            self._paint([square], brush := self.brushes.name)
            self._brush = None if brush == "teleport" else brush

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.scene is not None and not self.bench.document.rows and self.spot_at(event.position()) is None:
            self.bench.edit(partial(graphs.with_new_state, at=self._place_at(event.position())))
        elif self.brushes.name != "teleport":
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._panning is not None:
            moved, self._panning = point - self._panning, point
            self._pan_to(self._pan + QPointF(moved.x() / self.width(), moved.y() / self.height()))
        elif self._held is not None and (point - self._held).manhattanLength() > 4:
            self.figure.places[self.state] = self._place_at(point, snap=1e-3)
            self.update()
        elif (square := self._square_at(point)) is not None and square != (last := self.square):
            self._point_at(square)
            if self._brush is not None:
                self._paint(line(last, square), self._brush, joined=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held, self._brush, self._panning = self._held, None, None, None
        if held is not None:
            self._drop(self._place_at(event.position()) if (event.position() - held).manhattanLength() > 4 else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_map = event.key(), bool(self.bench.document.rows)
        if event.text() in ZOOM_KEYS:
            self.zoom_by(ZOOM_KEYS[event.text()], self.box_of(self.square).center() if is_map else None)
        elif key in ARROW_KEYS:
            painting = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            down, across = MOVES[ARROW_KEYS[Qt.Key(key)]]
            self._walk(down, across, painting) if is_map else self._nudge(down, across)
        elif is_map and key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._paint([self.square], self.brushes.name)
        elif is_map and key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._paint([self.square], "floor")
        elif is_map and Qt.Key.Key_1 <= key <= Qt.Key.Key_9:
            self.brushes.pick_number(key - Qt.Key.Key_1)
        else:
            super().keyPressEvent(event)

    def _square_at(self, point: QPointF) -> Square | None:
        cell = self.figure.cell_at(self.area, point) if self.bench.document.rows else None
        return None if cell is None else (int(cell[0]), int(cell[1]))

    def _point_at(self, square: Square) -> None:
        self.square = square
        self.update()
        self.pointed.emit()

    def _paint(self, squares: list[Square], brush: str, joined: bool = False) -> None:
        reward = self.brushes.reward.value()
        self.bench.edit(lambda document: painted(document, squares, brush, reward), joined)

    def _walk(self, down: int, across: int, painting: bool) -> None:
        (rows, columns), last = self.bench.document.shape, self.square
        self._point_at((min(max(0, last[0] + down), rows - 1), min(max(0, last[1] + across), columns - 1)))
        if not QRectF(self.rect()).contains(box := self.box_of(self.square)):
            self._pan_to(self._pan + QPointF(0.5 - box.x() / self.width(), 0.5 - box.y() / self.height()))
        if painting and self.brushes.name != "teleport":
            self._paint([last, self.square], self.brushes.name)

    def _pick_up(self, point: QPointF, linking: bool) -> None:
        """Select a state and hold it; or, with Shift, join the selected state to it."""
        spot, names = self.spot_at(point), list(self.bench.document.file.states)
        state = spot.state if spot is not None and spot.action is None else None
        if linking and state is not None and self.state is not None:
            self.bench.edit(partial(graphs.with_new_transition, source=names[self.state], target=names[state]))
        else:
            self.select(state)
            self._held = None if state is None else point
            self.pointed.emit()

    def _place_at(self, point: QPointF, snap: float = SNAP) -> list[float]:
        figure, away = self.figure, point - self.figure.room(self.area).center()
        place = np.array([away.x(), away.y()]) / figure.pitch(self.area) + figure.low + figure.span / 2
        return ((place / snap).round() * snap + 0.0).tolist()

    def _nudge(self, down: int, across: int) -> None:
        if self.scene is not None and self.state is not None:
            self._drop((self.figure.places[self.state] + [across * SNAP, down * SNAP]).tolist())

    def _drop(self, place: list[float] | None) -> None:
        """Every state is given its place, so that those that had none do not move."""
        names, places = list(self.bench.document.file.states), self.figure.places.round(2).tolist()
        state, self._drawn = self.state, replace(self.bench.document)  # so that a refused drop is drawn again
        if state is None or place is None or place in places[:state] + places[state + 1 :]:
            self._follow()
        else:
            places[state] = place
            self.bench.edit(partial(graphs.with_places, places=dict(zip(names, places, strict=True))))
