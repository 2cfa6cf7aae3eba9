"""The picture of the world being edited, on which the tools work."""

from typing import Any

from PySide6.QtCore import QRectF, Signal

from app.board.canvas import Canvas
from app.board.painter import figure_of
from app.editor.bench import Bench
from app.editor.sketch import sketch


class DocumentCanvas(Canvas):
    """A board that shows the editor's document, which need not be a valid world yet."""

    pointed = Signal()  # the map's cursor, or the graph's selection, has moved

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench = bench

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

    def redraw(self) -> None:
        self.scene = sketch(self.bench.document)
        self.update()
