"""The drawing of each thing that a notebook shows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from app.board.charts.chart import CHART_SIZE, Chart, paint_chart
from app.board.charts.comparison_chart import chart_of
from app.board.drawing import Drawing
from app.board.formula import typeset
from app.board.painter import paint_board
from app.board.scene import Scene, TrueValues
from app.export.drawings import board_drawing, board_size, curve_drawing
from app.panels.series import change_marks, learning_series
from app.style import theme
from engine.compare.results import MAX_LINES, Comparison, Measure
from engine.core.mdp import World
from engine.core.motion import Point
from engine.core.work import finish
from engine.errors import InputError
from engine.explain.subjects import Board, Curves, Frame, Sum, Sums
from engine.explain.views import VIEWS
from engine.planning.accuracy import measure_accuracy
from engine.planning.truth import find_truth, truth_query
from engine.process.snapshot import Snapshot, on_show
from engine.settings import Settings
from engine.simulation import Simulation

_TEXT_WIDTH = 720
_CURVE_HEIGHT = 240
_SUM_PIXELS = 19
_REASON_PIXELS = 14
_LABEL_WIDTH = 34
_GAP = 8


@theme.for_print()
def drawing_of(subject: object) -> Drawing:
    """The drawing of a world, of a comparison with a measure, or of one of `engine.explain.subjects`."""
    match subject:
        case World():
            return board_drawing(Scene(Simulation.of(subject).snapshot(), subject.usual_view))
        case Board():
            return _board(subject)
        case Curves(snapshot):
            return curve_drawing(snapshot)
        case Frame(world, position, point):
            return _frame(world, position, point)
        case Sums(lines):
            return _stacked([_sum(line, _TEXT_WIDTH) for line in lines])
        case (Comparison() as comparison, Measure() as measure):
            if len(comparison.runs) > MAX_LINES:
                raise InputError(f"A chart has at most {MAX_LINES} lines. Use fewer set-ups.")
            return _chart(chart_of(comparison, measure), CHART_SIZE)
    raise TypeError(f"There is no drawing of a {type(subject).__name__}.")


def _board(board: Board) -> Drawing:
    snapshot = board.snapshot
    parts = [board_drawing(_scene(board))]
    width = max(parts[0].size.width(), _TEXT_WIDTH)
    if board.with_curve:
        chart = learning_series(snapshot)[0].chart(change_marks(snapshot))
        parts.append(_chart(chart, QSizeF(width, _CURVE_HEIGHT)))
    return _stacked([*parts, *(_sum(line, width) for line in board.sums)])


def _scene(board: Board) -> Scene:
    whole = board.snapshot
    snapshot = on_show(whole)
    if board.is_exact and board.view == "q":
        own = TrueValues(whole.world, snapshot.q, snapshot.values, snapshot.best, np.zeros(len(snapshot.q), bool))
        return Scene(snapshot, "truth", truth=own, with_agent=False)
    if board.is_exact and board.view != "visits":  # or a true value of 0 would be marked as not tried
        snapshot = replace(snapshot, visits=np.ones_like(snapshot.visits))
    true_values = None
    if VIEWS[board.view].needs_truth:
        truth = finish(find_truth(truth_query(whole.world, whole.settings, whole.table)))
        true_values = TrueValues.of(snapshot, truth, measure_accuracy(snapshot, truth))
    return Scene(snapshot, board.view, truth=true_values, with_agent=board.with_agent)


def _frame(world: World, position: int, point: Point) -> Drawing:
    """The policy view has no numbers, and where no action is the best it has no arrows either."""
    visits = 0 if world.is_bandit else 1  # a bandit's picture prints the count; the others shade what is not tried
    snapshot = Snapshot(
        world=world,
        settings=Settings(gamma=world.gamma),
        q=world.starting_q(0.0),
        values=np.zeros(world.size),
        best=np.zeros(world.size, np.uint64),
        visits=np.full(world.slots.shape, visits, np.int8),
        position=position,
        state=world.state_seen(position),
        point=point,
    )
    scene = Scene(on_show(snapshot), "policy")
    return Drawing(board_size(scene), partial(paint_board, scene=scene))


def _chart(chart: Chart, size: QSizeF) -> Drawing:
    return Drawing(size, partial(paint_chart, chart=chart))


def _sum(line: Sum, width: float) -> Drawing:
    """A sum after its label, with its reason under it."""
    left = _LABEL_WIDTH + _GAP
    room = width - left - _GAP
    formula = typeset(line.terms, _SUM_PIXELS, room) if line.terms else None
    font = theme.font(_REASON_PIXELS)
    top = formula.height if formula else 0
    reason = QRectF(left, top, room, 0)
    if line.reason:
        reason.setHeight(QFontMetricsF(font).boundingRect(reason, Qt.TextFlag.TextWordWrap, line.reason).height())

    def paint(painter: QPainter, rect: QRectF) -> None:
        painter.setFont(font)
        painter.setPen(theme.colour(theme.current().faint))
        if formula:
            formula.paint(painter, rect.topLeft() + QPointF(left, 0))
            painter.drawText(rect.topLeft() + QPointF(_GAP, formula.baseline), line.label)
        painter.drawText(reason.translated(rect.topLeft()), Qt.TextFlag.TextWordWrap, line.reason)

    return Drawing(QSizeF(width, reason.bottom()), paint)


def _stacked(parts: Sequence[Drawing]) -> Drawing:
    """Drawings one under another, each at the left, as a notebook's text is."""

    def paint(painter: QPainter, rect: QRectF) -> None:
        top = rect.top() + _GAP
        for part in parts:
            painter.save()
            part.paint(painter, QRectF(QPointF(rect.left(), top), part.size))
            painter.restore()
            top += part.size.height() + _GAP

    width = max(part.size.width() for part in parts)
    return Drawing(QSizeF(width, round(_GAP + sum(part.size.height() + _GAP for part in parts))), paint)
