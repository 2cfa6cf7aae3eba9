"""Adding and removing a wall, or moving the goal, under the learner, from the board's own menu."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu

from app.board.canvas import Canvas
from app.board.grids.figure import GridFigure
from app.board.painter import figure_of
from app.control.playback import Playback
from engine import commands
from engine.core.moves import FOUR_MOVES, MOVES, cell_name
from engine.i18n import tr
from engine.worlds.grid.world import GridWorld
from engine.worlds.maps import FLOOR, WALL

if TYPE_CHECKING:
    from engine.simulation import Simulation


class WallMenu(QObject):
    """Adds the items for walls and the goal to a grid's context menu."""

    def __init__(self, playback: Playback, canvas: Canvas, menu: QMenu) -> None:
        super().__init__(canvas)
        self.playback = playback
        self.canvas = canvas
        self.menu = menu
        canvas.installEventFilter(self)

    def offer(self, state: int) -> None:
        """Add to a state's menu. The walls beside it are listed too, since the keys cannot select one."""
        world = self.canvas.scene and self.canvas.scene.world
        if isinstance(world, GridWorld) and world.text:
            rows, columns = world.symbols.shape
            row, column = divmod(int(world.cell_of[state]), columns)
            self.menu.addSeparator()
            self.menu.addAction(tr("Put a wall here"), partial(self.set, (row, column), wall=True))
            for move in FOUR_MOVES:
                down, across = MOVES[move]
                square = (row + down, column + across)
                if 0 <= square[0] < rows and 0 <= square[1] < columns and world.symbols[square] == WALL:
                    self._offer_removal(square)
            from engine.editing.painting import goal_symbol

            if goal_symbol(world) is not None and world.symbols[row, column] == FLOOR:
                self.menu.addAction(tr("Move the goal here"), partial(self.move_goal, (row, column)))

    def move_goal(self, square: tuple[int, int]) -> None:
        """Move the goal to a square, given by row and column."""
        for session in self.playback.sessions:
            session.ask(partial(_move_goal, square))

    def set(self, square: tuple[int, int], wall: bool) -> None:
        """Put a wall on a square, given by row and column, or remove it."""
        for session in self.playback.sessions:
            session.ask(partial(_change, square, wall))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A wall is no state, so the board itself has no menu for it."""
        if isinstance(event, QContextMenuEvent) and event.reason() == event.Reason.Mouse and self.canvas.scene:
            figure = figure_of(self.canvas.scene.world)
            if isinstance(figure, GridFigure) and (cell := figure.cell_at(self.canvas.area, QPointF(event.pos()))):
                square = (int(cell[0]), int(cell[1]))
                if figure.world.symbols[square] == WALL and figure.world.text:
                    self.menu.clear()
                    self._offer_removal(square)
                    self.menu.popup(event.globalPos())
                    return True
        return False

    def _offer_removal(self, square: tuple[int, int]) -> None:
        self.menu.addAction(
            tr("Remove the wall at {cell}", cell=cell_name(*square)), partial(self.set, square, wall=False)
        )


def _change(square: tuple[int, int], wall: bool, simulation: "Simulation") -> Iterator[float | None]:
    from engine.editing.painting import with_wall

    world = simulation.world  # which may have changed since the menu opened
    if isinstance(world, GridWorld) and all(at < size for at, size in zip(square, world.symbols.shape, strict=True)):
        yield from simulation.work(commands.ChangeWorld(with_wall(world, square, wall)))


def _move_goal(square: tuple[int, int], simulation: "Simulation") -> Iterator[float | None]:
    from engine.editing.painting import with_goal

    world = simulation.world
    if isinstance(world, GridWorld) and all(at < size for at, size in zip(square, world.symbols.shape, strict=True)):
        yield from simulation.work(commands.ChangeWorld(with_goal(world, square)))
