"""Painting a grid, layer by layer: fills, lines, tracks, marks, and then the numbers on top."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath

from app.board import draw
from app.board.grids import landmarks
from app.board.grids.agent import GridAgent
from app.board.grids.cells import Detail
from app.board.grids.geometry import GridGeometry
from app.board.scene import Scene
from app.style import theme
from app.style.theme import colour
from engine.core.moves import column_name
from engine.i18n import tr
from engine.worlds.maps import FLOOR, START


class GridPainting:
    """Paints one scene of a grid world."""

    def __init__(self, figure: GridGeometry, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        self.figure = figure
        self.world = figure.world
        self.painter = painter
        self.area = area
        self.scene = scene
        self.frame = frame = figure.frame(area)
        self.cells = figure.cells(area, scene)
        self.colours = theme.current()
        self.visible = visible
        self.rows = _span(visible.top() - frame.top(), visible.height(), self.cells.height, figure.rows)
        self.columns = _span(visible.left() - frame.left(), visible.width(), self.cells.width, figure.columns)

    def paint(self) -> None:
        """Paint all the layers."""
        if not (self.rows and self.columns):
            return
        cells = self.cells
        painter = self.painter
        self.heat()
        if cells.detail == Detail.ACTIONS:
            for state, symbol in self.each_cell():
                if symbol not in self.figure.landmarks:
                    cells.fill(painter, state)
        self.lines()
        self.tracks()
        self.marks()
        if cells.detail > Detail.HEAT:
            self.labels()
        self.flags()
        self.margins()

    def each_cell(self) -> Iterator[tuple[int, str]]:
        """The cells in sight, with the painter's origin at the middle of each in turn."""
        home = self.painter.transform()
        cells = self.cells
        window = np.s_[self.rows.start : self.rows.stop, self.columns.start : self.columns.stop]
        for row, states, symbols in zip(
            self.rows, self.world.state_at[window].tolist(), self.world.symbols[window].tolist(), strict=True
        ):
            left = self.frame.left() + (self.columns.start + 0.5) * cells.width
            self.painter.translate(left, self.frame.top() + (row + 0.5) * cells.height)
            for state, symbol in zip(states, symbols, strict=True):
                yield state, symbol
                self.painter.translate(cells.width, 0)
            self.painter.setTransform(home)
            draw.release_gil()

    def at(self, state: int) -> AbstractContextManager[None]:
        """Move the painter's origin to a state's cell for the length of the block."""
        return draw.origin_at(self.painter, self.figure.centre(self.area, state))

    def heat(self) -> None:
        """Every cell in its value's colour: one picture with a pixel for each cell."""
        figure = self.figure
        scene = self.scene
        cells = self.cells
        window = np.s_[self.rows.start : self.rows.stop, self.columns.start : self.columns.stop]
        by_state = draw.heat(scene.normalise(scene.values), scene.unvisited)
        tiny = cells.detail == Detail.HEAT
        flat = [colour(landmarks.flat_colour(kind, self.colours, tiny)).rgba() for kind in landmarks.FLAT]
        pixels = np.append(by_state, np.array(flat, np.uint32)).take(figure.colour_at[window])
        target = QRectF(
            self.frame.left() + self.columns.start * cells.width,
            self.frame.top() + self.rows.start * cells.height,
            len(self.columns) * cells.width,
            len(self.rows) * cells.height,
        )
        vector = not draw.is_raster(self.painter)  # a viewer would blur a picture
        by_action = cells.detail == Detail.ACTIONS  # then an ordinary cell is filled part by part
        if by_action or (vector and not tiny):
            self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for (_, symbol), argb in zip(self.each_cell(), [*pixels.ravel().tolist(), 0], strict=False):
                if not by_action or symbol in figure.landmarks:
                    self.painter.fillRect(cells.box, colour(f"#{argb:08x}"))
            self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            return
        self.painter.drawImage(
            target, QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32)
        )

    def lines(self) -> None:
        """Draw the grid lines and the border."""
        frame = self.frame
        cells = self.cells
        seen = frame.intersected(self.visible)
        self.painter.setPen(draw.flat_pen(self.colours.line, max(1, round(cells.side / 90))))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if cells.detail > Detail.HEAT:
            xs = (frame.left() + column * cells.width for column in self.columns)
            ys = (frame.top() + row * cells.height for row in self.rows)
            self.painter.drawLines(
                [QLineF(x, seen.top(), x, seen.bottom()) for x in xs]
                + [QLineF(seen.left(), y, seen.right(), y) for y in ys]
            )
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        rim = max(2, min(round(cells.side / 25), 4))
        self.painter.setPen(draw.pen(self.colours.wall, rim))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(frame.adjusted(-rim / 2, -rim / 2, rim / 2, rim / 2))

    def middle(self, state: int) -> QPointF:
        """The point in a state's cell where the agent and the arrows go."""
        return self.figure.centre(self.area, state) + QPointF(0, self.cells.middle)

    def tracks(self) -> None:
        """Bands under the numbers: the agent's trail, which fades with age, and a path that the scene asks for."""
        scene = self.scene
        width = max(3.0, self.cells.reach * 0.7)
        trail = [entry // self.world.n_actions for entry in scene.snapshot.trail[-8:]]
        if scene.return_path:
            moves = []
            self.return_band(width)
        elif scene.agent_move:
            moves = list(pairwise([*trail, scene.agent_move[1]]))
        else:
            moves = []
        for age, (one, other) in enumerate(reversed(moves)):
            far = math.dist(self.figure.square_of(one), self.figure.square_of(other)) > 2.9
            if one != other and not (far and age):
                self.painter.setPen(
                    draw.pen(self.colours.agent, width / (2.5 if far else 1), alpha=max(25, 150 - 35 * age), dashed=far)
                )
                self.painter.drawLine(self.middle(one), self.middle(other))
        if len(scene.path) > 1:
            self.painter.setPen(draw.pen(self.colours.roles["policy"], width * 1.5, alpha=80))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawPath(draw.outline(*((p.x(), p.y()) for p in map(self.middle, scene.path)), closed=False))

    def return_band(self, width: float) -> None:
        """A band in the colour of rewards, along the steps whose rewards are in the target."""
        band = QPainterPath()
        for one, other in pairwise(self.scene.return_path):
            if other != self.world.end and math.dist(self.figure.square_of(one), self.figure.square_of(other)) <= 2.9:
                band.moveTo(self.middle(one))
                band.lineTo(self.middle(other))
        self.painter.strokePath(band, draw.pen(self.colours.roles["reward"], width, alpha=70))

    def marks(self) -> None:
        """Draw eligibility traces, and outline the update's terms and the selection."""
        scene = self.scene
        cells = self.cells
        for state, strength in scene.moved_states.items():
            with self.at(state):
                cells.light(self.painter, strength)
        if cells.detail > Detail.HEAT and not scene.moved_states:
            for (state, slot), (kind, amount) in scene.notes.items():
                if kind != "tables" and slot is not None:
                    with self.at(state):
                        cells.note(self.painter, slot, kind, amount)
        for (state, slot), role in scene.outlines:
            with self.at(state):
                cells.mark(self.painter, None if self.figure.landmark_of(state) else slot, role)

    def labels(self) -> None:
        """Label every cell in sight. On pixels, floor that shows nothing but arrows is drawn in one go."""
        cells = self.cells
        is_floor_plain = cells.has_only_arrows and not self.figure.numbered and FLOOR not in self.figure.landmarks
        in_one_go = is_floor_plain and draw.is_raster(self.painter)
        first = self.frame.topLeft() + QPointF(cells.width, cells.height) / 2
        centres = {}
        for state, symbol in self.each_cell():
            if in_one_go and symbol == FLOOR and state not in self.scene.occupied:
                row, column = self.figure.square_of(state)
                centres[state] = first + QPointF(column * cells.width, row * cells.height)
            else:
                self.label(state, symbol)
        cells.label_with_arrows(self.painter, centres)

    def label(self, state: int, symbol: str) -> None:
        """Draw the numbers, symbol and corner texts of one cell."""
        landmark = self.figure.landmarks.get(symbol)
        cells = self.cells
        if landmark is None:
            cells.label(self.painter, state, state, occupied=state in self.scene.occupied)
        elif landmark == landmarks.EXIT:
            landmarks.draw_exit(self.painter, cells.box, self.world.kinds[symbol])
            if cells.detail >= Detail.VALUES:
                cells.value(self.painter, state, state)
        elif symbol in self.world.kinds:
            landmarks.draw_landmark(self.painter, cells.box, landmark, self.world.kinds[symbol])
        if (kind := self.world.kinds.get(symbol)) and (symbol != FLOOR or self.figure.numbered):
            if kind.name or (self.figure.numbered and state >= 0):
                name = self.world.states[state]
            elif kind.start:
                name = START
            elif symbol in self.figure.targets:
                name = symbol
            else:
                name = ""
            landmarks.draw_corners(self.painter, cells.box, kind, name, crowded=cells.detail == Detail.ACTIONS)

    def flags(self) -> None:
        """The last reward, and a switch of the policy table."""
        scene = self.scene
        box = self.cells.box
        size = max(draw.min_font_size(), min(self.cells.side * 0.1, theme.em(1.4)))
        GridAgent(self.figure, self.area, scene, self.cells).paint_reward(self.painter)
        if scene.switched is not None:
            with self.at(scene.switched):
                draw.pill(self.painter, 0, box.top() + size * 0.2, tr("switched"), size, self.colours.roles["policy"])

    def margins(self) -> None:
        """Columns' letters and rows' numbers, as many as fit, and the wind's strength under each column."""
        frame = self.frame
        cells = self.cells
        size = draw.min_font_size()
        faint = self.colours.faint
        named = any(kind.name for kind in self.world.kinds.values()) or self.figure.numbered
        name_width = size * 1.4
        if self.figure.columns > 26:  # two letters
            name_width = size * 3
        for column in self.columns:
            x = frame.left() + (column + 0.5) * cells.width
            if column % math.ceil(name_width / cells.width) == 0 and not named:
                draw.text(self.painter, x, frame.top() - size * 0.85, column_name(column), size, faint)
            if self.figure.wind and (push := self.figure.wind[column]) and cells.width >= size * 1.6:
                if push > 0:
                    arrow = "↑"
                else:
                    arrow = "↓"
                if abs(push) < 3:
                    text = arrow * abs(push)
                else:
                    text = f"{arrow}{abs(push)}"
                draw.text(
                    self.painter, x, frame.bottom() + size * 1.1, text, size * 1.5, self.colours.accent, bold=True
                )
        if self.figure.wind and self.figure.wind[0] == 0:
            draw.text(
                self.painter, frame.left(), frame.bottom() + size * 1.1, tr("wind"), size, self.colours.accent, align=0
            )
        for row in self.rows:
            if row % math.ceil(size * 1.6 / cells.height) == 0 and not named:
                y = frame.top() + (row + 0.5) * cells.height
                draw.text(self.painter, frame.left() - size * 0.45, y, str(row + 1), size, faint, align=1)


def _span(offset: float, length: float, size: float, count: int) -> range:
    """The rows or columns that a stretch of pixels touches."""
    return range(max(0, math.floor(offset / size)), min(count, math.ceil((offset + length) / size)))
