"""The view "Inside the mouse": the policy and the values on each cell of the floor."""

import math
from contextlib import AbstractContextManager

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse.game_frame import GameFrame
from app.board.grids.cells import Cells, Detail
from app.board.scene import Scene
from app.style import theme
from app.style.theme import colour
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld


class ValueOverlay:
    """Paints the mouse's values and policy for one position of the cat and the cheese."""

    def __init__(
        self, world: CatAndMouseWorld, painter: QPainter, boxes: list[QRectF], visible: QRectF, scene: Scene
    ) -> None:
        assert scene.snapshot.states is not None
        self.painter = painter
        self.boxes = boxes
        self.scene = scene
        self.colours = theme.current()
        self.cells = Cells(scene, world.actions, boxes[0].width(), boxes[0].height())
        self.shades = draw.palette_index(scene.normalise(scene.values)).tolist()
        self.states: dict[int, int] = {}  # by row
        self.rows: dict[int, list[int]] = {}  # by state: to a short-sighted mouse, many cells look alike
        for row, state in enumerate(scene.snapshot.states.tolist()):
            if state != world.end and boxes[row].intersects(visible):
                self.states[row] = state
                self.rows.setdefault(state, []).append(row)

    def at(self, row: int) -> AbstractContextManager[None]:
        """Move the painter's origin to a cell for the length of the block."""
        return draw.origin_at(self.painter, self.boxes[row].center())

    def paint(self, game_frame: GameFrame) -> None:
        """Paint the fills, the marks and the numbers."""
        self._fills()
        self._borders()
        self._marks()
        if self.cells.has_only_arrows:
            self.cells.label_with_arrows(self.painter, {row: self.boxes[row].center() for row in self.states})
        elif self.cells.detail > Detail.HEAT:
            self._labels()
        arrows_alone = Detail.HEAT < self.cells.detail < Detail.ACTIONS  # among the numbers, the best is bold
        if arrows_alone and game_frame.heading is None and game_frame.places.mouse in self.states:
            self._draw_best_move(game_frame.places.mouse)

    def _labels(self) -> None:
        home = self.painter.transform()
        origin = QPointF()
        for row, state in self.states.items():
            centre = self.boxes[row].center()
            self.painter.translate(centre - origin)
            origin = centre
            self.cells.label(self.painter, row, state)
        self.painter.setTransform(home)

    def _fills(self) -> None:
        if self.cells.detail == Detail.ACTIONS:
            for row in self.states:
                with self.at(row):
                    self.cells.fill(self.painter, row)
            return
        fills = draw.fills(self.colours)
        untried = colour(self.colours.untried)
        unvisited = self.scene.unvisited.tolist()
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for row in self.states:
            self.painter.fillRect(self.boxes[row], untried if unvisited[row] else fills[self.shades[row]])

    def _borders(self) -> None:
        shade = self.colours.faint if self.cells.detail == Detail.ACTIONS else self.colours.line
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.setPen(draw.flat_pen(shade, 1))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRects([self.boxes[row] for row in self.states])
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _marks(self) -> None:
        """Traces, the formula's terms and the selection, for those of their states that are on show."""
        scene = self.scene
        cells = self.cells
        for state, strength in scene.moved_states.items():
            for row in self.rows.get(state, ()):
                with self.at(row):
                    cells.light(self.painter, strength)
        for (state, slot), (kind, amount) in scene.notes.items():
            if slot is not None and kind in ("trace", "updated"):
                for row in self.rows.get(state, ()):
                    with self.at(row):
                        cells.note(self.painter, slot, kind, amount)
        for (state, slot), role in scene.outlines:
            for row in self.rows.get(state, ()):
                with self.at(row):
                    cells.mark(self.painter, slot, role)

    def _draw_best_move(self, row: int) -> None:
        """The mouse sits on its own cell's arrow, so a single best move is shown again at the cell's edge."""
        policy = self.scene.arrows(row)[0]
        if policy.bit_count() == 1 and any(move := self.cells.moves[policy.bit_length() - 1]):
            x = move[1] * self.cells.width / 2
            y = move[0] * self.cells.height / 2
            out = self.cells.side * 0.085 / math.hypot(x, y)
            tail = (x * (1 - out * 0.4), y * (1 - out * 0.4))
            tip = (x * (1 + out), y * (1 + out))
            with self.at(row):
                self.painter.fillPath(
                    draw.arrow(tail, tip, 0, self.cells.side * 0.11), colour(self.colours.roles["policy"])
                )
