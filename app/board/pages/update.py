"""A step and its update: the board or the backup diagram, over the rule and its sum."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from app.board import draw
from app.board.diagrams.backup_diagram import paint_backup_diagram
from app.board.diagrams.weights import lay_out, paint_weights
from app.board.formula import CENTRE, paint_formula
from app.board.pages.boards import paint_keyed_board, scene_of, walk_seconds, walking_scene
from app.board.pages.layout import FORMULA, LEAST, Slide, between, centred, cut_bottom, cut_top, panel, split
from app.board.pages.spotting import note_terms
from app.board.painter import figure_of
from app.board.scene import BoardItem
from app.board.textbook.bandit import BanditFigure
from app.style import theme
from engine.algorithms.registry import LEARNERS
from engine.core.records import PathStep, StepRecord
from engine.explain.formula import formula_lines
from engine.explain.updates import explain, given_for_error
from engine.explain.weight_list import has_weights, weight_list
from engine.explain.weights import asks_for_error
from engine.formula.pseudo_code import Stage
from engine.formula.terms import Line, Role, Term
from engine.i18n import number
from engine.lessons.subjects.board import Board, BoardView
from engine.worlds.grid.world import GridWorld

_TRAVEL_SECONDS = 1.5
_PARTS_EMS = 1.9


class Sum(NamedTuple):
    """The rule in symbols, and the line under it."""

    rule: Line
    numbers: Line  # empty before the first step
    worked: bool  # whether `numbers` is a learner's sum, which ends in its result
    parts: Line = ()  # a return, written out under the sum
    before: Line = ()  # the value as a sum of weights, over the TD error that uses it


def sum_of(board: BoardView) -> Sum:
    """As far as the stage: what is given, then the sum without its result, and then all of it."""
    snapshot = board.moment.snapshot
    step = snapshot.last_step
    rule, *numbers = formula_lines(snapshot)
    if step is None:
        return Sum(rule, numbers[0] if numbers else (), worked=False)
    explanation = explain(step, snapshot.world)
    if weights := explanation.weights:
        if board.stage <= Stage.MOVE:
            question: Line = (Term("δ = ?"),)
            if board.stage == Stage.MOVE and asks_for_error(step):
                question += (Term("        "), *given_for_error(step, snapshot.world))
            return Sum(rule, question, worked=False, before=weights.before)
        return Sum(rule, (*weights.error, *_ratio(step)), worked=False, before=weights.before)
    if board.stage <= Stage.MOVE:
        return Sum(rule, explanation.question, worked=False)
    worked = bool(numbers[0]) and numbers[0][-1].role == Role.OLD
    if board.stage < Stage.UPDATE and worked:
        return Sum(rule, (*numbers[0][:-1], Term("?", Role.OLD)), worked=False)
    if len(step.updates) > 1 and step.updates[0].gradient is None and step.updates[1].gradient is not None:
        return Sum(numbers[0], explanation.parts, worked=False)  # a critic's sum, over its actor's
    if _has_return(step):
        return Sum(rule, numbers[0], worked, explanation.parts)
    return Sum(rule, numbers[0], worked)


def _ratio(step: StepRecord) -> Line:
    """ρ in numbers, if the rule has it."""
    if step.update is None or not LEARNERS[step.algorithm].weighs_error:
        return ()
    return (Term(f"        ρ = {number(step.update.trace, 4)}"),)


def _has_return(step: StepRecord | None) -> bool:
    """Whether the update on show moves a value toward a return whose rewards are on record."""
    return bool(step and step.path and step.update and step.update.gradient is None)


def cut_for_sum(room: QRectF, board: BoardView) -> tuple[QRectF, QRectF]:
    """The room for a picture, and under it that for the sum."""
    snapshot = board.moment.snapshot
    ems = 5.7
    if snapshot.planning:
        ems = 7.6
    elif _has_return(snapshot.last_step) or has_weights(snapshot):
        ems += _PARTS_EMS
    return cut_bottom(room, theme.em(ems), theme.em(0.4))


def paint_sum(slide: Slide, rect: QRectF, written: Sum, hidden: set[int] | None = None) -> list[QRectF]:
    """Paint the rule over its numbers on a panel, and return the rectangle of each term of the numbers."""
    panel(slide.painter, rect, theme.current().window)
    inside = rect.adjusted(theme.em(0.7), theme.em(0.25), -theme.em(0.7), -theme.em(0.25))
    least = theme.em(LEAST)
    if not written.numbers:
        paint_formula(slide.painter, inside, written.rule, theme.em(FORMULA), least=least, align=CENTRE)
        return []
    if written.parts:
        inside, foot = cut_bottom(inside, theme.em(_PARTS_EMS))
        paint_formula(slide.painter, foot, written.parts, theme.em(1.3), least=least, align=CENTRE)
    above, below = cut_top(inside, theme.em(2.5))
    paint_formula(slide.painter, above, written.rule, theme.em(1.3), least=least, align=CENTRE)
    if written.before:
        middle, below = cut_top(below, theme.em(_PARTS_EMS))
        paint_formula(slide.painter, middle, written.before, theme.em(1.3), least=least, align=CENTRE)
    size = theme.em(FORMULA)
    rects = paint_formula(slide.painter, below, written.numbers, size, least=least, align=CENTRE, hidden=hidden or ())
    note_terms(slide.painter, written.numbers, rects)
    return rects


def update_seconds(subject: Board) -> float:
    """The agent's walk, and then the terms' travels."""
    board = subject.board
    if board.stage == Stage.UPDATE and board.moment.snapshot.last_step and not has_weights(board.moment.snapshot):
        return walk_seconds(board) + _TRAVEL_SECONDS
    return walk_seconds(board)


def paint_step(slide: Slide, board: BoardView, picture: QRectF, strip: QRectF) -> None:
    """The agent walks; the reward and the next value travel into the sum; and the result goes back to the board."""
    written = sum_of(board)
    step = board.moment.snapshot.last_step
    if slide.progress >= 1 or step is None:
        paint_keyed_board(slide.painter, picture, scene_of(board))
        paint_sum(slide, strip, written)
        return
    if not written.worked:
        paint_keyed_board(slide.painter, picture, walking_scene(board, slide.progress))
        paint_sum(slide, strip, written)
        return
    arrived = walk_seconds(board) / (walk_seconds(board) + _TRAVEL_SECONDS)
    summed = arrived + (1 - arrived) * 0.5
    walked = slide.progress / arrived if arrived else 1.0
    area = paint_keyed_board(slide.painter, picture, walking_scene(board, walked, Stage.SWITCH))
    terms = written.numbers
    result = len(terms) - 1
    coming = [index for index, term in enumerate(terms) if term.role in (Role.REWARD, Role.NEXT_VALUE)]
    hidden = {*coming, result} if slide.progress < summed else set()
    rects = paint_sum(slide, strip, written, hidden)
    snapshot = board.moment.snapshot
    if slide.progress < arrived or snapshot.states is not None:
        return
    figure = figure_of(snapshot.world)
    here = figure.centre(area, step.state)
    there = here
    if step.next_state != snapshot.world.end:
        there = figure.centre(area, step.next_state)
    paid_at = between(here, there, 0.5)
    if isinstance(figure, BanditFigure):  # whose one state has no place
        here = figure.value_point(area, scene_of(board), BoardItem(step.state, step.action))
        paid_at = figure.reward_point(area, scene_of(board), PathStep(step.state, step.action, step.reward), 0)
    if slide.progress < summed:
        for index in coming:
            start = there if terms[index].role == Role.NEXT_VALUE else paid_at
            _paint_traveller(slide, terms[index], between(start, rects[index].center(), slide.during(arrived, summed)))
    else:
        _paint_traveller(slide, terms[result], between(rects[result].center(), here, slide.during(summed + 0.08, 1)))


def _paint_traveller(slide: Slide, term: Term, at: QPointF) -> None:
    draw.pill(slide.painter, at.x(), at.y(), term.text, theme.em(1.2), theme.current().roles[term.role])


def paint_update(slide: Slide, subject: Board) -> None:
    """The board over the sum. With features, the weights stand beside it, and move once the agent has."""
    board = subject.board
    picture, strip = cut_for_sum(slide.room, board)
    if has_weights(board.moment.snapshot):
        picture, bars = split(picture, 0.58, theme.em(0.8))
        paint_weight_bars(slide, bars, board, board.stage if slide.progress >= 1 else Stage.MOVE)
    paint_step(slide, board, picture, strip)


def paint_weight_bars(slide: Slide, rect: QRectF, board: BoardView, stage: Stage | None) -> None:
    """The weights as far as a stage of the last step, half-way down a rectangle; with None, as they stand."""
    weights = weight_list(board.moment.snapshot, stage)
    layout = lay_out(rect, weights, min(rect.width() / 15, theme.em(1.6)), theme.em(LEAST))
    if layout.boxes and not weights.note(len(layout.boxes)):
        rect = centred(rect, rect.width(), layout.boxes[-1].bottom() - rect.top() + layout.size * 0.4)
        layout = lay_out(rect, weights, layout.size, theme.em(LEAST))
    paint_weights(slide.painter, rect, weights, layout)


def paint_backup(slide: Slide, subject: Board) -> None:
    """The backup diagram beside the board, over the sum. It grows stage by stage."""
    board = subject.board
    snapshot = board.moment.snapshot
    assert snapshot.last_step is not None
    picture, strip = cut_for_sum(slide.room, board)
    share = 0.56
    if isinstance(snapshot.world, GridWorld):  # whose cells need the width for their numbers
        share = 0.655
    left, right = split(picture, share, theme.em(0.3))
    stage = min(board.stage, Stage(round(slide.progress * Stage.UPDATE)))
    paint_keyed_board(slide.painter, left, scene_of(board, stage=stage))
    paint_backup_diagram(
        slide.painter, right, snapshot.last_step, snapshot.world, stage, pixels=theme.em(1.3), least=theme.em(LEAST)
    )
    paint_sum(slide, strip, sum_of(board))
