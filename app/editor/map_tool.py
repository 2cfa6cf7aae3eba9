"""Painting a map's cells, with the mouse or the keys."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.grids.landmarks import corner_font_size
from app.board.grids.layout import cell_box
from app.editor.brushes import Brushes
from app.editor.canvas import DocumentCanvas
from app.style import theme
from engine.editing.painting import Square, line, painted
from engine.worlds.maps import FLOOR, START


class MapTool:
    """Edits a map on the canvas. It has the same methods for input as `GraphTool`."""

    def __init__(self, canvas: DocumentCanvas, brushes: Brushes) -> None:
        self.canvas = canvas
        self.controller = canvas.controller
        self.brushes = brushes
        self.square: Square = (0, 0)  # the cursor
        self.stroke: str | None = None  # the brush, while it is held down

    def sync(self) -> None:
        """Keep the cursor inside the map after the document has changed."""
        rows, columns = self.controller.document.shape
        self.square = (min(self.square[0], rows - 1), min(self.square[1], columns - 1))

    def box_of(self, square: Square) -> QRectF:
        """A cell's rectangle on the canvas."""
        return cell_box(self.canvas.grid_figure.frame(self.canvas.area), *self.controller.document.shape, *square)

    def centre(self) -> QPointF | None:
        """The point to zoom about: the middle of the cursor."""
        return self.box_of(self.square).center()

    def paint(self, painter: QPainter) -> None:
        """Draw the cells' symbols and the cursor over the board."""
        self._paint_symbols(painter)
        if self.canvas.hasFocus() or self.canvas.underMouse():
            painter.setPen(draw.pen(theme.current().accent, 3))
            painter.drawRect(self.box_of(self.square))

    def press(self, point: QPointF, shift: bool) -> None:
        """Paint the cell under the pointer, and begin a stroke."""
        if (square := self._square_at(point)) is not None:
            self._point_at(square)
            brush = self.brushes.name
            self._apply_brush([square], brush)
            self.stroke = None if brush == "teleport" else brush

    def double_click(self, point: QPointF, shift: bool) -> None:
        """Act as a second press, unless that would put a teleport's end on its entrance."""
        if self.brushes.name != "teleport":
            self.press(point, shift)

    def move(self, point: QPointF) -> None:
        """Move the cursor, and continue the stroke if there is one."""
        if (square := self._square_at(point)) is not None and square != (last := self.square):
            self._point_at(square)
            if self.stroke is not None:
                self._apply_brush(line(last, square), self.stroke, merge=True)

    def release(self, point: QPointF) -> None:
        """End the stroke."""
        self.stroke = None

    def press_arrow(self, down: int, across: int, shift: bool) -> None:
        """Move the cursor by one cell, and with Shift paint as it goes."""
        rows, columns = self.controller.document.shape
        last = self.square
        row = min(max(0, last[0] + down), rows - 1)
        column = min(max(0, last[1] + across), columns - 1)
        self._point_at((row, column))
        if not QRectF(self.canvas.rect()).contains(box := self.box_of(self.square)):
            self.canvas.pan_by(QRectF(self.canvas.rect()).center() - box.topLeft())
        if shift and self.brushes.name != "teleport":
            self._apply_brush([last, self.square], self.brushes.name)

    def handle_key(self, key: int) -> bool:
        """Paint, erase or select a brush. Returns whether the key was used."""
        if key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._apply_brush([self.square], self.brushes.name)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._apply_brush([self.square], "floor")
        elif Qt.Key.Key_1 <= key <= Qt.Key.Key_9:
            self.brushes.pick_number(key - Qt.Key.Key_1)
        else:
            return False
        return True

    def _square_at(self, point: QPointF) -> Square | None:
        cell = self.canvas.grid_figure.cell_at(self.canvas.area, point)
        if cell is None:
            return None
        return (int(cell[0]), int(cell[1]))

    def _point_at(self, square: Square) -> None:
        self.square = square
        self.canvas.update()
        self.canvas.cursor_moved.emit()

    def _apply_brush(self, squares: list[Square], brush: str, merge: bool = False) -> None:
        reward = self.brushes.reward.value()
        self.controller.edit(lambda document: painted(document, squares, brush, reward), merge=merge)

    def _paint_symbols(self, painter: QPainter) -> None:
        """The symbol of each special cell that has no picture, nor that symbol in its corner."""
        first = self.box_of((0, 0))
        figure = self.canvas.grid_figure
        width = first.width()
        height = first.height()
        if (size := min(min(width, height) * 0.6, theme.em(2))) >= 8:
            cornered = {START, *figure.targets} if corner_font_size(first) else set()
            lettered = list(self.controller.document.symbols - {FLOOR, *figure.landmarks, *cornered})
            top = max(0, int(-first.y() / height))
            left = max(0, int(-first.x() / width))
            rows = int(self.canvas.height() / height) + 2
            columns = int(self.canvas.width() / width) + 2
            seen = figure.world.symbols[top : top + rows, left : left + columns]
            for row, column in np.argwhere(np.isin(seen, lettered)).tolist():
                centre = first.center() + QPointF((left + column) * width, (top + row) * height)
                draw.text(painter, centre.x(), centre.y(), str(seen[row, column]), size, theme.current().ink, bold=True)
