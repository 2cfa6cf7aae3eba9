"""Selecting, moving, adding and joining a graph's states, with the mouse or the keys."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from app.board.scene import BoardItem
from app.editor.canvas import DocumentCanvas
from engine.editing import graphs

SNAP = 0.5  # a dragged state lands on a multiple of this
_LEAST_DRAG = 4  # pixels


class GraphTool:
    def __init__(self, easel: DocumentCanvas) -> None:
        self.easel = easel
        self.bench = easel.bench
        self.state: int | None = None  # the one that is selected
        self._held: QPointF | None = None  # where it was picked up

    def follow(self) -> None:
        self._held = None
        self.select(self.state)

    def select(self, state: int | None) -> None:
        if (scene := self.easel.scene) is not None and not self.bench.document.rows:
            self.state = state if state is not None and 0 <= state < scene.world.size else None
            self.easel.show_scene(replace(scene, selected=None if self.state is None else BoardItem(self.state)))

    def centre(self) -> QPointF | None:
        return None

    def paint(self, painter: QPainter) -> None:
        """The board itself shows the selection."""

    def press(self, point: QPointF, shifted: bool) -> None:
        """Select a state and hold it; or, with Shift, join the selected state to it."""
        spot = self.easel.item_at(point)
        names = list(self.bench.document.file.states)
        state = spot.state if spot is not None and spot.action is None else None
        if shifted and state is not None and self.state is not None:
            self.bench.edit(partial(graphs.with_new_transition, source=names[self.state], target=names[state]))
        else:
            self.select(state)
            self._held = None if state is None else point
            self.easel.pointed.emit()

    def press_again(self, point: QPointF, shifted: bool) -> None:
        if self.easel.item_at(point) is None:
            self.bench.edit(partial(graphs.with_new_state, at=self._place_at(point)))
        else:
            self.press(point, shifted)

    def move(self, point: QPointF) -> None:
        if self._held is not None and (point - self._held).manhattanLength() > _LEAST_DRAG:
            self.easel.figure.move(self.state, self._place_at(point, snap=1e-3))
            self.easel.update()

    def release(self, point: QPointF) -> None:
        held = self._held
        self._held = None
        if held is not None:
            self._drop(self._place_at(point) if (point - held).manhattanLength() > _LEAST_DRAG else None)

    def arrow(self, down: int, across: int, shifted: bool) -> None:
        if self.state is not None:
            self._drop((self.easel.figure.places[self.state] + [across * SNAP, down * SNAP]).tolist())

    def takes(self, key: int) -> bool:
        return False

    def _place_at(self, point: QPointF, snap: float = SNAP) -> list[float]:
        figure = self.easel.figure
        area = self.easel.area
        away = point - figure.room(area).center()
        place = np.array([away.x(), away.y()]) / figure.pitch(area) + figure.low + figure.span / 2
        return ((place / snap).round() * snap + 0.0).tolist()

    def _drop(self, place: list[float] | None) -> None:
        """Every state is given its place, so that those that had none do not move."""
        names = list(self.bench.document.file.states)
        places = self.easel.figure.places.round(2).tolist()
        state = self.state
        self.easel.redraw()  # in case the drop is refused
        if state is not None and place is not None and place not in places[:state] + places[state + 1 :]:
            places[state] = place
            self.bench.edit(partial(graphs.with_places, places=dict(zip(names, places, strict=True))))
