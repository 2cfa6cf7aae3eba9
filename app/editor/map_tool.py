"""Painting a map's cells, with the mouse or the keys."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cells import cell_box
from app.board.landmarks import corner_font_size
from app.editor.brushes import Brushes
from app.editor.canvas import DocumentCanvas
from app.style import theme
from engine.editing.painting import Square, line, painted
from engine.worlds.maps import FLOOR, START


class MapTool:
    def __init__(self, easel: DocumentCanvas, brushes: Brushes) -> None:
        self.easel = easel
        self.bench = easel.bench
        self.brushes = brushes
        self.square: Square = (0, 0)  # the cursor
        self.stroke: str | None = None  # the brush, while it is held down

    def follow(self) -> None:
        rows, columns = self.bench.document.shape
        self.square = (min(self.square[0], rows - 1), min(self.square[1], columns - 1))

    def box_of(self, square: Square) -> QRectF:
        return cell_box(self.easel.figure.frame(self.easel.area), *self.bench.document.shape, *square)

    def centre(self) -> QPointF | None:
        return self.box_of(self.square).center()

    def paint(self, painter: QPainter) -> None:
        self._letters(painter)
        if self.easel.hasFocus() or self.easel.underMouse():
            painter.setPen(draw.pen(theme.current().accent, 3))
            painter.drawRect(self.box_of(self.square))

    def press(self, point: QPointF, shifted: bool) -> None:
        if (square := self._square_at(point)) is not None:
            self._point_at(square)
            self._paint([square], brush := self.brushes.name)
            self.stroke = None if brush == "teleport" else brush

    def press_again(self, point: QPointF, shifted: bool) -> None:
        if self.brushes.name != "teleport":
            self.press(point, shifted)

    def move(self, point: QPointF) -> None:
        if (square := self._square_at(point)) is not None and square != (last := self.square):
            self._point_at(square)
            if self.stroke is not None:
                self._paint(line(last, square), self.stroke, joined=True)

    def release(self, point: QPointF) -> None:
        self.stroke = None

    def arrow(self, down: int, across: int, shifted: bool) -> None:
        (rows, columns) = self.bench.document.shape
        last = self.square
        self._point_at((min(max(0, last[0] + down), rows - 1), min(max(0, last[1] + across), columns - 1)))
        if not QRectF(self.easel.rect()).contains(box := self.box_of(self.square)):
            self.easel.pan_by(QRectF(self.easel.rect()).center() - box.topLeft())
        if shifted and self.brushes.name != "teleport":
            self._paint([last, self.square], self.brushes.name)

    def takes(self, key: int) -> bool:
        if key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._paint([self.square], self.brushes.name)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._paint([self.square], "floor")
        elif Qt.Key.Key_1 <= key <= Qt.Key.Key_9:
            self.brushes.pick_number(key - Qt.Key.Key_1)
        else:
            return False
        return True

    def _square_at(self, point: QPointF) -> Square | None:
        cell = self.easel.figure.cell_at(self.easel.area, point)
        return None if cell is None else (int(cell[0]), int(cell[1]))

    def _point_at(self, square: Square) -> None:
        self.square = square
        self.easel.update()
        self.easel.pointed.emit()

    def _paint(self, squares: list[Square], brush: str, joined: bool = False) -> None:
        reward = self.brushes.reward.value()
        self.bench.edit(lambda document: painted(document, squares, brush, reward), joined)

    def _letters(self, painter: QPainter) -> None:
        """The symbol of each special cell that has no picture, nor that symbol in its corner."""
        first = self.box_of((0, 0))
        figure = self.easel.figure
        width = first.width()
        height = first.height()
        if (size := min(min(width, height) * 0.6, theme.em(2))) >= 8:
            cornered = {START, *figure.targets} if corner_font_size(first) else set()
            lettered = list(self.bench.document.symbols - {FLOOR, *figure.landmarks, *cornered})
            top = max(0, int(-first.y() / height))
            left = max(0, int(-first.x() / width))
            rows = int(self.easel.height() / height) + 2
            columns = int(self.easel.width() / width) + 2
            seen = figure.world.symbols[top : top + rows, left : left + columns]
            for row, column in np.argwhere(np.isin(seen, lettered)).tolist():
                centre = first.center() + QPointF((left + column) * width, (top + row) * height)
                draw.text(painter, centre.x(), centre.y(), str(seen[row, column]), size, theme.current().ink, True)
