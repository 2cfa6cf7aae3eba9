"""Which terms of an update come from the board or go back to it, and where they are on it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from PySide6.QtCore import QPointF, QRectF

from app.board.painter import figure_of
from app.board.scene import BoardItem, Scene
from engine.algorithms.registry import LEARNERS
from engine.core.records import PathStep, StepRecord
from engine.formula.pseudo_code import Stage
from engine.formula.terms import Line, Role
from engine.worlds.cat_and_mouse.views import Places
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld


@runtime_checkable
class LabelledFigure(Protocol):
    """A figure that says where its numbers are. In any other, they are taken to be at their states' centres."""

    def value_point(self, area: QRectF, scene: Scene, item: BoardItem) -> QPointF:
        """Where the value of a state or an action is written."""

    def reward_point(self, area: QRectF, scene: Scene, step: PathStep, next_state: int) -> QPointF:
        """Where a move was paid its reward."""


class Traveller(NamedTuple):
    """A term that has a place on the board. The result, whose stage is UPDATE, goes to it; the others come from it."""

    line: int
    term: int
    point: QPointF
    stage: Stage


def travellers(scene: Scene, area: QRectF, lines: Sequence[Line]) -> list[Traveller]:
    """The rewards, the next value and the result of a scene's last update, as they are found among the lines.

    The first line is the sum. An algorithm whose sum has only a return writes that out in a later one.
    """
    step = scene.snapshot.last_step
    if step is None or step.update is None or not lines:
        return []
    backup = LEARNERS[step.algorithm].backup(step)
    if backup.remembered is not None:  # its numbers are an old step's and the target net's, and not the board's
        return []
    board = _Board(scene, area, step)
    found = []
    line = max(range(len(lines)), key=lambda index: _count_of_sources(lines[index]))
    moves = list(step.path[-len(backup.rewards) :]) or [PathStep(step.state, step.action, step.reward)]
    if len(backup.outcomes) > 1:  # the sum's rewards are then the model's, and not this move's
        moves = []
    ends = [*(move.state for move in moves[1:]), step.next_state]
    for term, move, end in zip(_numbers(lines[line], Role.REWARD), moves, ends, strict=False):
        found.append(Traveller(line, term, board.reward(move, end), Stage.MOVE))
    if backup.label and not step.terminal:
        action = backup.next_actions[0] if len(backup.next_actions) == 1 else None
        point = board.value(BoardItem(step.next_state, action))
        found += [Traveller(line, term, point, Stage.LOOK_AHEAD) for term in _numbers(lines[line], Role.NEXT_VALUE)]
    if len(lines[0]) - 1 in _numbers(lines[0], Role.OLD):
        found.append(Traveller(0, len(lines[0]) - 1, board.value(BoardItem(backup.state, backup.action)), Stage.UPDATE))
    return found


def _numbers(terms: Line, role: Role) -> Iterator[int]:
    """The indices of the terms of a role that are numbers, and not names or symbols."""
    for index, term in enumerate(terms):
        if term.role == role and term.text.lstrip("(−")[:1].isdigit():
            yield index


def _count_of_sources(terms: Line) -> int:
    return len([*_numbers(terms, Role.REWARD), *_numbers(terms, Role.NEXT_VALUE)])


class _Board:
    """Finds a step's numbers on any figure."""

    def __init__(self, scene: Scene, area: QRectF, step: StepRecord) -> None:
        self.scene = scene
        self.area = area
        self.step = step
        self.figure = figure_of(scene.world)

    def value(self, item: BoardItem) -> QPointF:
        """Where a value is."""
        if isinstance(self.figure, LabelledFigure):
            return self.figure.value_point(self.area, self.scene, item)
        return self._centre(item.state)

    def reward(self, move: PathStep, next_state: int) -> QPointF:
        """Where a move was paid."""
        if isinstance(self.figure, LabelledFigure):
            return self.figure.reward_point(self.area, self.scene, move, next_state)
        return (self._centre(move.state) + self._centre(next_state)) / 2

    def _centre(self, state: int) -> QPointF:
        step = self.step
        world = self.scene.world
        if isinstance(world, CatAndMouseWorld):  # the cat has moved, so only the mouse's cell is still to be seen
            position = step.position if state == step.state else step.next_position
            return self.figure.centre(self.area, Places.of(position).mouse)
        row = self.scene.snapshot.row_of(step.state if state == world.end else state)
        if row is None:
            return self.area.center()
        return self.figure.centre(self.area, row)
