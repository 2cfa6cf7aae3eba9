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
_MIN_DRAG = 4  # pixels


class GraphTool:
    """Edits a graph on the canvas. It has the same methods for input as `MapTool`."""

    def __init__(self, canvas: DocumentCanvas) -> None:
        self.canvas = canvas
        self.controller = canvas.controller
        self.state: int | None = None  # the one that is selected
        self._drag_start: QPointF | None = None  # where it was picked up

    def sync(self) -> None:
        """End any drag, and restore the selection after the document has changed."""
        self._drag_start = None
        self.select(self.state)

    def select(self, state: int | None) -> None:
        """Select a state, or none."""
        if (scene := self.canvas.scene) is not None and self.controller.document.is_graph:
            self.state = None
            selected = None
            if state is not None and 0 <= state < scene.world.size:
                self.state = state
                selected = BoardItem(state)
            self.canvas.show_scene(replace(scene, selected=selected))

    def centre(self) -> QPointF | None:
        """The point to zoom about: None, for the middle of the canvas."""
        return None

    def paint(self, painter: QPainter) -> None:
        """Paint nothing, since the board shows the selection."""

    def press(self, point: QPointF, shift: bool) -> None:
        """Select a state and hold it; or, with Shift, join the selected state to it."""
        spot = self.canvas.item_at(point)
        names = list(self.controller.document.file.states)
        state = None
        if spot is not None and spot.action is None:
            state = spot.state
        if shift and state is not None and self.state is not None:
            self.controller.edit(partial(graphs.with_new_transition, source=names[self.state], target=names[state]))
        else:
            self.select(state)
            self._drag_start = None if state is None else point
            self.canvas.cursor_moved.emit()

    def double_click(self, point: QPointF, shift: bool) -> None:
        """Add a state, if the point is empty."""
        if self.canvas.item_at(point) is None:
            self.controller.edit(partial(graphs.with_new_state, at=self._place_at(point)))
        else:
            self.press(point, shift)

    def move(self, point: QPointF) -> None:
        """Drag the selected state."""
        if self.state is None or self._drag_start is None:
            return
        if (point - self._drag_start).manhattanLength() > _MIN_DRAG:
            self.canvas.graph_figure.move(self.state, self._place_at(point, snap=1e-3))
            self.canvas.update()

    def release(self, point: QPointF) -> None:
        """Drop the dragged state."""
        start = self._drag_start
        self._drag_start = None
        if start is None:
            return
        if (point - start).manhattanLength() > _MIN_DRAG:
            self._drop(self._place_at(point))
        else:
            self._drop(None)

    def press_arrow(self, down: int, across: int, shift: bool) -> None:
        """Move the selected state by one grid step."""
        if self.state is not None:
            self._drop((self.canvas.graph_figure.places[self.state] + [across * SNAP, down * SNAP]).tolist())

    def handle_key(self, key: int) -> bool:
        """Return False: this tool has no other keys."""
        return False

    def _place_at(self, point: QPointF, snap: float = SNAP) -> list[float]:
        figure = self.canvas.graph_figure
        area = self.canvas.area
        away = point - figure.room(area).center()
        place = np.array([away.x(), away.y()]) / figure.pitch(area) + figure.low + figure.span / 2
        return ((place / snap).round() * snap + 0.0).tolist()

    def _drop(self, place: list[float] | None) -> None:
        """Move the selected state to a free place. Every state's place is written, so that the others stay put."""
        names = list(self.controller.document.file.states)
        places = self.canvas.graph_figure.places.round(2).tolist()
        state = self.state
        self.canvas.redraw()  # in case the drop is refused
        if state is not None and place is not None and place not in places[:state] + places[state + 1 :]:
            places[state] = place
            self.controller.edit(partial(graphs.with_places, places=dict(zip(names, places, strict=True))))
