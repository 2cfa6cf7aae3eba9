"""A grid world on the board: where its cells are."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from app.board.grids import landmarks
from app.board.grids.cells import Cells
from app.board.grids.layout import frame_in, move_at
from app.board.scene import BoardItem, Scene
from app.style import theme
from engine.core.moves import MOVES
from engine.worlds.grid.world import GridWorld

_STRETCH = 1.5  # how far a cell may be from square, so that the board fills more of its room
_WIDE_STRETCH = 2.1  # the same for a long, low board such as the cliff


class GridGeometry:
    """Where a grid's cells lie in an area, and what stands on them."""

    def __init__(self, world: GridWorld) -> None:
        self.world = world
        self.rows, self.columns = world.symbols.shape
        self.landmarks = landmarks.landmarks(world)
        self.colour_at = world.state_at.astype(np.int32)  # a state; or past the last, a place in landmarks.FLAT
        for symbol, kind in self.landmarks.items():
            if kind in landmarks.FLAT:
                self.colour_at[world.symbols == symbol] = world.size + landmarks.FLAT.index(kind)
        self.targets = {kind.jump_to or kind.send_to for kind in world.kinds.values()}
        self.wind = None
        if world.file.wind and any(world.file.wind):
            self.wind = world.file.wind
        self.numbered = world.states[0].isdigit()  # as Gymnasium's states are
        self.max_zoom = max(1.0, max(self.rows, self.columns) / 3)

    def frame(self, area: QRectF) -> QRectF:
        """The cells' rectangle, leaving room for the names of rows and columns, and for the wind."""
        room = area.adjusted(
            theme.em(0.8 + 0.6 * len(str(self.rows))), theme.em(1.4), -4, -theme.em(1.7 if self.wind else 0.3)
        )
        if self.rows * self.columns > 400:
            return frame_in(room, self.rows, self.columns, 1)
        if self.rows > 1 and self.columns >= 2.5 * self.rows:
            return frame_in(room, self.rows, self.columns, _WIDE_STRETCH)
        return frame_in(room, self.rows, self.columns, _STRETCH)

    def cells(self, area: QRectF, scene: Scene) -> Cells:
        """What draws a scene's cells, at their size in an area."""
        frame = self.frame(area)
        return Cells(scene, self.world.moves, frame.width() / self.columns, frame.height() / self.rows)

    def landmark_of(self, state: int) -> str | None:
        """What a state's cell is, unless it is an ordinary one."""
        return self.landmarks.get(self.world.symbols.flat[self.world.cell_of[state]])

    def cell_at(self, area: QRectF, point: QPointF) -> tuple[float, float] | None:
        """A point as a row and a column, with their fractions."""
        frame = self.frame(area)
        row = (point.y() - frame.top()) / frame.height()
        column = (point.x() - frame.left()) / frame.width()
        if 0 <= row < 1 and 0 <= column < 1:
            return (row * self.rows, column * self.columns)
        return None

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The state, and the action within its cell, under a point."""
        cell = self.cell_at(area, point)
        if cell is None or (state := int(self.world.state_at[int(cell[0]), int(cell[1])])) < 0:
            return None
        if self.landmarks.get(self.world.symbols[int(cell[0]), int(cell[1])]) == landmarks.EXIT:
            return BoardItem(state, 0)
        slot = move_at(tuple(MOVES[name] for name in self.world.moves), cell[1] % 1 - 0.5, cell[0] % 1 - 0.5)
        if slot is not None and self.world.available[state, slot]:
            return BoardItem(state, slot)
        return BoardItem(state)

    def square_of(self, state: int) -> tuple[int, int]:
        """The row and column of a state."""
        return divmod(int(self.world.cell_of[state]), self.columns)

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The centre of a state's cell."""
        frame = self.frame(area)
        row, column = self.square_of(state)
        x = (column + 0.5) / self.columns
        y = (row + 0.5) / self.rows
        return frame.topLeft() + QPointF(x * frame.width(), y * frame.height())
