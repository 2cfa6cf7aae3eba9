"""Cat & Mouse on the board: the room and the score."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse import art
from app.board.cat_and_mouse.characters import CharacterPainting
from app.board.cat_and_mouse.game_frame import GameFrame, focus_of, game_frame_of
from app.board.cat_and_mouse.overlay import ValueOverlay
from app.board.grids.cells import Cells
from app.board.grids.layout import cell_box, frame_in, move_at
from app.board.scene import BoardItem, Scene
from app.style import theme
from app.style.theme import colour
from engine.core.moves import MOVES, column_name
from engine.i18n import count, trn
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

_STRETCH = 1.25  # how far a cell may be from square
_FLOORS = {theme.LIGHT: ("#fffaf0", "#f7eedb"), theme.DARK: ("#39424e", "#313944")}


class CatAndMouseFigure:
    """The Cat & Mouse board. `item_at` and `centre` use cells, since a state also depends on the cat and the cheese."""

    def __init__(self, world: CatAndMouseWorld) -> None:
        self.world = world
        self.rows, self.columns = world.walls.shape
        self.free_cell = {divmod(cell, self.columns): free for free, cell in enumerate(world.cell_of.tolist())}
        self.grid_place = list(self.free_cell)
        self.moves = tuple(MOVES[name] for name in world.actions)
        self.max_zoom = max(1.0, max(self.rows, self.columns) / 3)
        self._last_frame: QRectF | None = None
        self._last_boxes: list[QRectF] = []

    def frame(self, area: QRectF) -> QRectF:
        """The floor, leaving room for the score on its left and for the names of rows and columns."""
        room = area.adjusted(_score_width(area) + theme.em(1.6), theme.em(1.6), -theme.em(0.6), -theme.em(0.6))
        return frame_in(room, self.rows, self.columns, _STRETCH)

    def box(self, frame: QRectF, row: int, column: int) -> QRectF:
        """The rectangle of one cell."""
        return cell_box(frame, self.rows, self.columns, row, column)

    def centre(self, area: QRectF, state: int) -> QPointF:
        """The centre of a free cell."""
        return self.box(self.frame(area), *self.grid_place[state]).center()

    def item_at(self, area: QRectF, point: QPointF) -> BoardItem | None:
        """The free cell, and the action within it, under a point."""
        frame = self.frame(area)
        row, down = divmod((point.y() - frame.top()) / frame.height() * self.rows, 1)
        column, across = divmod((point.x() - frame.left()) / frame.width() * self.columns, 1)
        cell = self.free_cell.get((int(row), int(column)))
        if cell is None:
            return None
        return BoardItem(cell, move_at(self.moves, across - 0.5, down - 0.5))

    def paint(self, painter: QPainter, area: QRectF, visible: QRectF, scene: Scene) -> None:
        """Paint a scene with its values on the floor."""
        self.show(painter, area, visible, game_frame_of(scene), scene)

    def show(
        self, painter: QPainter, area: QRectF, visible: QRectF, game_frame: GameFrame, scene: Scene | None
    ) -> None:
        """Paint a game frame, with the scene's values on the floor if they are for this cat and this cheese."""
        self.show_floor(painter, area, visible, game_frame, scene)
        self.show_characters(painter, area, game_frame, scene)

    def show_floor(
        self, painter: QPainter, area: QRectF, visible: QRectF, game_frame: GameFrame, scene: Scene | None
    ) -> None:
        """Paint the part of `show` that stays still during a turn."""
        frame = self.frame(area)
        boxes = self._boxes(frame)
        self._room(painter, frame, boxes)
        if scene and _has_values_for(scene, game_frame):
            ValueOverlay(self.world, painter, boxes, visible, scene).paint(game_frame)
        self._names(painter, frame)

    def show_characters(self, painter: QPainter, area: QRectF, game_frame: GameFrame, scene: Scene | None) -> None:
        """Paint the rest of `show`: the score and the three."""
        frame = self.frame(area)
        boxes = self._boxes(frame)
        cells = None
        if scene and _has_values_for(scene, game_frame):
            cells = Cells(scene, self.world.actions, boxes[0].width(), boxes[0].height())
        _score(painter, QPointF(frame.left() - theme.em(1.6), frame.top()), _score_width(area), game_frame)
        CharacterPainting(self.world, painter, boxes, game_frame, cells).paint()

    def _boxes(self, frame: QRectF) -> list[QRectF]:
        """The rectangle of each free cell. Those of the last frame are kept."""
        if frame != self._last_frame:
            self._last_frame = QRectF(frame)
            self._last_boxes = [self.box(frame, *place) for place in self.grid_place]
        return self._last_boxes

    def paint_game(self, painter: QPainter, frame: QRectF, game_frame: GameFrame, least_size: float = 0) -> None:
        """Paint only the room and the three, with the floor filling `frame`. No type is under `least_size` pixels."""
        boxes = self._boxes(frame)
        self._room(painter, frame, boxes)
        CharacterPainting(self.world, painter, boxes, game_frame, None, least_size).paint()

    def _room(self, painter: QPainter, frame: QRectF, boxes: list[QRectF]) -> None:
        """The floor is laid on a slab of wall, which shows as the rim and wherever a cell is not free."""
        rim = theme.em(0.3)
        floors = _FLOORS[theme.current()]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(theme.current().wall))
        painter.drawRoundedRect(frame.adjusted(-rim, -rim, rim, rim), theme.RADIUS, theme.RADIUS)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # or the joins would show
        for (row, column), box in zip(self.grid_place, boxes, strict=True):
            painter.fillRect(box, colour(floors[(row + column) % 2]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _names(self, painter: QPainter, frame: QRectF) -> None:
        size = draw.min_font_size()
        faint = theme.current().faint
        first = self.box(frame, 0, 0)
        for column in range(0, self.columns, math.ceil(size * 2 / first.width())):
            x = self.box(frame, 0, column).center().x()
            draw.text(painter, x, frame.top() - size * 1.15, column_name(column), size, faint)
        for row in range(0, self.rows, math.ceil(size * 1.6 / first.height())):
            y = self.box(frame, row, 0).center().y()
            draw.text(painter, frame.left() - size * 0.7, y, str(row + 1), size, faint, align=1)


def _has_values_for(scene: Scene, game_frame: GameFrame) -> bool:
    snapshot = scene.snapshot
    return snapshot.states is not None and focus_of(snapshot) == game_frame.places[1:] and not game_frame.caught


def _score_width(area: QRectF) -> float:
    return min(area.width() * 0.1, theme.em(8))


def _score(painter: QPainter, top_right: QPointF, width: float, game_frame: GameFrame) -> None:
    """The cheeses of this game. The count goes up as the mouse bites."""
    if (score := game_frame.score_on_show) is not None:
        x = top_right.x() - width / 2
        top = top_right.y()
        shade = theme.current().ink
        text = count(score)
        art.draw(painter, "cheese", QPointF(x, top + width * 0.35), width * 0.8)
        draw.text(painter, x, top + width * 1.05, text, width * min(0.62, 1.3 / len(text)), shade, bold=True)
        word = trn("eaten", "eaten", score)
        size = max(draw.min_font_size(), width * 0.2)
        if draw.text_width(word, size) <= width * 1.15:
            draw.text(painter, x, top + width * 1.4 + size * 0.4, word, size, shade)
