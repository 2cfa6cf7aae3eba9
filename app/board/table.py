"""A world with no picture, or too large a one, on the board: its Q table, in as many blocks as fill the room."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from app import theme
from app.board import ink
from app.board.scene import Scene, Spot
from app.theme import colour
from engine.explain import action_sign
from engine.mdp import World

_CELL = 3.4  # a cell's width, in rows' heights


class TableFigure:
    def __init__(self, world: World) -> None:
        self.world, self.columns = world, world.width + 1.4  # the name, the actions, and a gap
        self.blocks = max(1, round(math.sqrt(world.size * 1.6 / (self.columns * _CELL))))
        self.rows = math.ceil(world.size / self.blocks)
        self.most_zoom = max(1.0, self.rows / 8)
        self.headed = bool(
            (world.slots.max(axis=0) == np.where(world.available, world.slots, 1 << 30).min(axis=0)).all()
        )

    def _grid(self, area: QRectF) -> tuple[QPointF, float]:
        """The top left of the first row, and a row's height."""
        across = self.blocks * self.columns * _CELL
        height = max(1e-6, min(area.height() / (self.rows + 1), area.width() / across, theme.em(3.5)))
        return area.center() - QPointF(across, self.rows - 1) * height / 2, height

    def box(self, area: QRectF, state: int, column: int) -> QRectF:
        (corner, height), (block, row) = self._grid(area), divmod(state, self.rows)
        x = (block * self.columns + column) * _CELL * height
        return QRectF(corner.x() + x, corner.y() + row * height, _CELL * height, height)

    def centre(self, area: QRectF, state: int) -> QPointF:
        return self.box(area, state, 0).center()

    def spot_at(self, area: QRectF, point: QPointF) -> Spot | None:
        corner, height = self._grid(area)
        block, column = divmod((point.x() - corner.x()) / (_CELL * height), self.columns)
        row = math.floor((point.y() - corner.y()) / height)
        state, slot = int(block) * self.rows + row, int(column) - 1
        if not (0 <= row < self.rows and 0 <= state < self.world.size and slot < self.world.width):
            return None
        return Spot(state, slot if slot >= 0 and self.world.available[state, slot] else None)

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        look, (corner, height) = theme.current(), self._grid(area)
        top = max(0, math.floor((visible.top() - corner.y()) / height))
        rows = range(top, min(self.rows, math.ceil((visible.bottom() - corner.y()) / height)))
        for first in range(0, self.world.size, self.rows):
            states = range(first + rows.start, min(first + rows.stop, self.world.size))
            left = self.box(area, first, 0)
            if states and left.left() < visible.right() and left.left() + self.columns * left.width() > visible.left():
                self._block(painter, area, states, scene, height * 0.68 >= ink.smallest_type())
        outlines = [(spot, look.roles[role]) for spot, role in scene.marks.items()]
        for (state, slot), shade in outlines + ([(scene.selected, look.ink)] if scene.selected else []):
            painter.setPen(ink.pen(shade, max(2.0, height / 9)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.box(area, state, 0 if slot is None else slot + 1))
        if scene.journey:
            box = self.box(area, scene.journey[1], 0)
            ink.agent(painter, QPointF(box.left() + height * 0.45, box.center().y()), max(5.0, height * 0.36))

    def _block(self, painter: QPainter, area: QRectF, states: range, scene: Scene, readable: bool) -> None:
        look, width = theme.current(), self.world.width
        if not readable:  # a heat map of the states' values
            pixels = ink.palette(look)[ink.shade_index(scene.shade(scene.values[states.start : states.stop]))]
            pixels[scene.unvisited[states.start : states.stop]] = colour(look.untried).rgba()
            target = self.box(area, states[0], 1).united(self.box(area, states[-1], width))
            painter.drawImage(target, QImage(pixels.data, 1, len(states), QImage.Format.Format_RGB32))
            return
        for state in states:
            box = self.box(area, state, 0)
            size, policy = box.height() * 0.68, scene.arrows(state)[0]
            name = "✕ " * scene.is_wrong(state) + self.world.states[state]
            ink.write(
                painter,
                box.right() - 3,
                box.center().y(),
                ink.shortened(name, size, box.width() * 0.74),
                size,
                look.ink,
                align=1,
            )
            values = scene.q_row(state) if scene.by_action else [scene.values[state]] * width
            for slot, untried in enumerate(scene.untried(state)):
                box.translate(box.width(), 0)
                if self.world.available[state, slot]:
                    fill = ink.fills(look)[ink.shade_index(scene.shade(values[slot]))]
                    painter.fillRect(box.adjusted(0.5, 0.5, -0.5, -0.5), colour(look.untried) if untried else fill)
                    best = bool(policy >> slot & 1) and not untried
                    text = "▸" * best + ink.fitted(values[slot], 5.3)
                    ink.write(
                        painter,
                        box.center().x(),
                        box.center().y(),
                        text,
                        size,
                        look.faint if untried else look.ink,
                        best,
                        untried,
                    )
        for slot in range(width if self.headed and states.start % self.rows == 0 else 0):
            box, user = self.box(area, states.start, slot + 1), int(self.world.available[:, slot].argmax())
            text = ink.shortened(action_sign(self.world, user, slot), box.height() * 0.68, box.width(), True)
            ink.write(
                painter, box.center().x(), box.center().y() - box.height(), text, box.height() * 0.68, look.ink, True
            )
