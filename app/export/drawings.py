"""The board and the plots as figures, each in a size that suits it."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse.figure import CatAndMouseFigure
from app.board.charts.chart import CHART_SIZE, paint_chart
from app.board.continuous.figure import ContinuousFigure
from app.board.drawing import Drawing
from app.board.graphs.figure import GraphFigure
from app.board.grids.figure import GridFigure
from app.board.painter import figure_of, paint_board, paint_legend
from app.board.scene import Scene
from app.board.table import TableFigure
from app.board.taxi.figure import TaxiFigure
from app.panels.series import Series, change_marks, learning_series
from app.style import theme
from engine.core.moves import ARROWS
from engine.errors import InputError
from engine.i18n import tr
from engine.process.snapshot import Snapshot

LEGEND_HEIGHT = 30
MIN_WIDTH = 460  # that the legend needs
MAX_SIDE = 4000
# past these, nobody reads the numbers
MAX_CELLS_WITH_Q = 900
MAX_CELLS_WITH_V = 3600
MAX_TABLE_ROWS = 600
_TITLE_HEIGHT = 40
_OVERVIEW = QSizeF(1100, 700)
_CONTINUOUS = QSizeF(720, 450)
_TAXI = QSizeF(900, 600)
_CAT_AND_MOUSE_MARGINS = QSizeF(190, 32)  # for the score, and the names of rows and columns


def board_drawing(scene: Scene) -> Drawing:
    """A board with its legend."""

    def paint(painter: QPainter, rect: QRectF) -> None:
        board = rect.adjusted(0, 0, 0, -LEGEND_HEIGHT)
        paint_board(painter, board, scene)
        paint_legend(painter, QRectF(board.bottomLeft(), rect.bottomRight()), scene)

    size = board_size(scene)
    return Drawing(QSizeF(round(max(size.width(), MIN_WIDTH)), round(size.height()) + LEGEND_HEIGHT), paint)


def boards_drawing(titled: Sequence[tuple[str, Scene | None]]) -> Drawing:
    """Boards of one world, each under its title: side by side, or one above the other if they are wide."""
    boards = [(title, board_drawing(scene)) for title, scene in titled if scene]
    width, height = CHART_SIZE.toTuple()
    if boards:
        width, height = boards[0][1].size.toTuple()
    shift = QPointF(width + _TITLE_HEIGHT, 0)
    if width > 1.5 * height:
        shift = QPointF(0, height + _TITLE_HEIGHT)

    def paint(painter: QPainter, rect: QRectF) -> None:
        for index, (title, board) in enumerate(boards):
            box = QRectF(shift * index + QPointF(0, _TITLE_HEIGHT), board.size)
            size = theme.em(1.3)
            text = draw.elided(title, size, width, bold=True)
            draw.text(painter, box.center().x(), box.top() - size, text, size, theme.current().ink, bold=True)
            board.paint(painter, box)

    last = shift * max(0, len(boards) - 1)
    return Drawing(QSizeF(last.x() + width, last.y() + height + _TITLE_HEIGHT), paint)


@theme.for_print()
def board_size(scene: Scene) -> QSizeF:
    """A size at which the board has room for all its numbers, or an overview's size if there are too many."""
    match figure_of(scene.world):
        case GridFigure() as grid:
            side = _cell_side(grid.rows, grid.columns, scene)
            margins = QSizeF(grid.frame(QRectF(0, 0, 100, 1e9)).left() + 4, 24)
            if grid.wind:
                margins += QSizeF(0, 20)
            return QSizeF(grid.columns, grid.rows) * side + margins
        case CatAndMouseFigure() as room:
            return QSizeF(room.columns, room.rows) * _cell_side(room.rows, room.columns, scene) + _CAT_AND_MOUSE_MARGINS
        case GraphFigure() as graph:
            across, down = (graph.span / graph.gap + 1).tolist()
            names = (scene.world.label(name) for name in scene.world.actions if name not in ARROWS)
            labels = min(300, 24 * max(map(len, names), default=0))  # room for those that stand at the sides
            size = QSizeF(across * 280 + labels, max(down, 1.4) * 170)
            return size * min(1, MAX_SIDE / max(size.width(), size.height()))
        case ContinuousFigure():
            return _CONTINUOUS
        case TaxiFigure():
            return _TAXI
        case TableFigure() if scene.world.size <= MAX_TABLE_ROWS:
            return QSizeF(220 + 85 * scene.world.n_actions, max(200, 25 * (scene.world.size + 2)))
    return _OVERVIEW


def _cell_side(rows: int, columns: int, scene: Scene) -> float:
    cells = rows * columns
    longest = max(rows, columns)
    if scene.by_action and cells <= MAX_CELLS_WITH_Q:
        side = max(104, min(150, 600 / longest))
    elif cells <= MAX_CELLS_WITH_V:
        side = max(28 if scene.mode == "policy" else 50, min(110, 600 / longest))
    else:
        side = max(2, 1000 // longest)
    return min(side, 2 * MAX_SIDE / longest)


def curve_drawing(snapshot: Snapshot) -> Drawing:
    """The learning curve, with a mark at each change of the settings or the world."""
    series = learning_series(snapshot)
    if not len(series[0].x):
        raise InputError(tr("There is no curve yet: no episode or sweep has ended."))
    return plots_drawing(series, change_marks(snapshot))


@theme.for_print()
def plots_drawing(series: Sequence[Series], marks: Sequence[float] = ()) -> Drawing:
    """A chart for each series, one above the other."""
    charts = [each.chart(marks) for each in series]

    def paint(painter: QPainter, rect: QRectF) -> None:
        height = rect.height() / len(charts)
        for index, chart in enumerate(charts):
            paint_chart(painter, QRectF(rect.left(), rect.top() + index * height, rect.width(), height), chart)

    return Drawing(QSizeF(CHART_SIZE.width(), max(CHART_SIZE.height(), 270 * len(charts))), paint)
