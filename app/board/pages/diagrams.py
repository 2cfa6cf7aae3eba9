"""The lecture's two diagrams: the loop of agent and environment, and the cycle of three phases."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from app.board import draw
from app.board.pages.boards import paint_keyed_board, scene_of, still_scene, walking_scene
from app.board.pages.layout import BODY, Slide, centred, cut_bottom, cut_top, is_narrow, paint_text, panel, split
from app.board.painter import paint_board
from app.style import theme
from engine.formula.pseudo_code import Stage
from engine.formula.rounding import short_list
from engine.formula.symbols import action_word, state_sign
from engine.i18n import number, tr
from engine.lessons.subjects.board import Board
from engine.lessons.subjects.cycle import PHASES, Cycle


class _Loop(NamedTuple):
    """Where the two boxes are, and the ways between them."""

    agent: QRectF
    environment: QRectF
    out: QPainterPath
    back: QPainterPath
    reward_stop: float  # the share of the way back at which the message comes to rest
    state_stop: float


def paint_loop(slide: Slide, subject: Board) -> None:
    """The action travels to the environment, the agent moves on its board, and the reward and next state come back."""
    painter = slide.painter
    colours = theme.current()
    board = subject.board
    world = board.moment.snapshot.world
    step = board.moment.snapshot.last_step
    assert step is not None
    agent_width = min(theme.em(22 if len(step.point) > 2 else 15), slide.room.width())
    loop = (_upright_loop if is_narrow(slide.room) else _wide_loop)(slide.room, agent_width)
    answered = board.stage > Stage.CHOOSE
    sent, moved = (0.3, 0.6) if answered else (1.0, 1.0)
    panel(painter, loop.agent, colours.accent_tint, colours.accent)
    name, seen = cut_top(loop.agent.adjusted(0, theme.em(0.4), 0, -theme.em(0.4)), theme.em(2))
    paint_text(painter, name, tr("Agent"), 1.36, colours.ink, bold=True, across=0.5)
    state = state_sign(world, step.state, "…")
    if step.point:
        state = f"({short_list([number(value, 2) for value in step.point])})"
    sees = tr("sees s = {state}", state=state)
    paint_text(painter, seen.adjusted(theme.em(0.4), 0, -theme.em(0.4), 0), sees, BODY, colours.ink, across=0.5)
    panel(painter, loop.environment, colours.paper, colours.line)
    name, picture = cut_top(
        loop.environment.adjusted(theme.em(0.4), theme.em(0.3), -theme.em(0.4), -theme.em(0.4)), theme.em(2)
    )
    paint_text(painter, name, tr("Environment"), 1.36, colours.ink, bold=True, across=0.5)
    scene = scene_of(board, stage=Stage.CHOOSE)
    if answered and slide.progress > sent:
        scene = replace(scene_of(board, stage=Stage.MOVE), glide=slide.during(sent, moved))
    paint_board(painter, picture, scene)
    _paint_arrow(painter, loop.out, colours.roles["policy"] if world.has_actions else colours.hairline)
    _paint_arrow(painter, loop.back, colours.ink if answered else colours.hairline)
    if world.has_actions:
        action = f"a = {action_word(world, step.state, step.action)}"
        _paint_message(painter, loop.out, slide.during(0, sent) * 0.55, tr("action"), action, colours.roles["policy"])
    if answered and slide.progress > moved:
        come = slide.during(moved, 1)
        reached = f"s′ = {state_sign(world, step.next_state, '…')}"
        _paint_message(
            painter, loop.back, come * loop.state_stop, tr("next state"), reached, colours.roles["next_value"]
        )
        _paint_message(
            painter,
            loop.back,
            come * loop.reward_stop,
            tr("reward"),
            f"r = {number(step.reward, 4)}",
            colours.roles["reward"],
        )


def _wide_loop(room: QRectF, agent_width: float) -> _Loop:
    """The ways go round the sides."""
    room = centred(room, theme.em(46), room.height())
    top, bottom = cut_top(room, theme.em(4.6), theme.em(1.6))
    agent = centred(top, agent_width, top.height())
    environment = centred(bottom, room.width() * 0.56, bottom.height())
    side = (environment.left() - room.left()) * 0.52
    out = _bracket(
        agent.right(), agent.center().y(), room.right() - side, environment.center().y(), environment.right()
    )
    back = _bracket(environment.left(), environment.center().y(), room.left() + side, agent.center().y(), agent.left())
    return _Loop(agent, environment, out, back, reward_stop=0.3, state_stop=0.54)


def _upright_loop(room: QRectF, agent_width: float) -> _Loop:
    """The ways go straight down and up between the two, for a phone."""
    top, environment = cut_top(room, theme.em(4.6), theme.em(9.5))
    agent = centred(top, agent_width, top.height())
    right = agent.center().x() + theme.em(5)
    left = agent.center().x() - theme.em(5)
    out = QPainterPath(QPointF(right, agent.bottom()))
    out.lineTo(right, environment.top())
    back = QPainterPath(QPointF(left, environment.top()))
    back.lineTo(left, agent.bottom())
    return _Loop(agent, environment, out, back, reward_stop=0.24, state_stop=0.65)


def _bracket(start_x: float, start_y: float, side_x: float, end_y: float, end_x: float) -> QPainterPath:
    """A way that goes out to one side, up or down, and in again, with round corners."""
    points = [QPointF(start_x, start_y), QPointF(side_x, start_y), QPointF(side_x, end_y), QPointF(end_x, end_y)]
    path = QPainterPath(points[0])
    for (before, corner), after in zip(pairwise(points), points[2:], strict=False):
        entering = QLineF(corner, before)
        leaving = QLineF(corner, after)
        entering.setLength(theme.em())
        leaving.setLength(theme.em())
        path.lineTo(entering.p2())
        path.quadTo(corner, leaving.p2())
    path.lineTo(points[-1])
    return path


def _paint_arrow(painter: QPainter, path: QPainterPath, shade: str) -> None:
    """A path, with a head at its end."""
    head = theme.em(0.55)
    neck = path.percentAtLength(path.length() - 1.45 * head)
    painter.setPen(draw.pen(shade, theme.em(0.2)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPolyline([path.pointAtPercent(neck * index / 120) for index in range(121)])
    tail = path.pointAtPercent(neck)
    tip = path.pointAtPercent(1)
    painter.fillPath(draw.arrow((tail.x(), tail.y()), (tip.x(), tip.y()), 0, head), theme.colour(shade))


def _paint_message(painter: QPainter, way: QPainterPath, share: float, name: str, text: str, shade: str) -> None:
    box = QRectF(0, 0, theme.em(8), theme.em(3.4))
    box.moveCenter(way.pointAtPercent(share))
    panel(painter, box, theme.current().paper, shade)
    above, below = cut_bottom(
        box.adjusted(theme.em(0.1), theme.em(0.25), -theme.em(0.1), -theme.em(0.2)), theme.em(1.7)
    )
    paint_text(painter, above, name, 0.82, shade, across=0.5)
    paint_text(painter, below, text, 1.25, shade, bold=True, across=0.5)


def paint_cycle(slide: Slide, subject: Cycle) -> None:
    """The three phases on a ring, beside the board."""
    painter = slide.painter
    colours = theme.current()
    left, right = split(slide.room, 0.43, theme.em(0.3))
    ring = centred(left, theme.em(22), theme.em(22))
    radius = min(ring.width(), ring.height()) * 0.34
    centre = ring.center() + QPointF(0, radius * 0.2)
    circle = QRectF(centre - QPointF(radius, radius), centre + QPointF(radius, radius))
    for index, (phase, title) in enumerate(PHASES.items()):
        degrees = 90 - 120 * index
        arc = QPainterPath()
        arc.arcMoveTo(circle, degrees - 36)
        arc.arcTo(circle, degrees - 36, -48)
        _paint_arrow(painter, arc, colours.line)
        at = centre + QPointF(math.cos(math.radians(degrees)), -math.sin(math.radians(degrees))) * radius
        lit = subject.phase == phase
        fill = colours.accent if lit else colours.accent_tint
        draw.disc(painter, at, radius * 0.58, theme.colour(fill))
        box = QRectF(0, 0, radius * 1.02, radius * 0.7)
        box.moveCenter(at)
        paint_text(painter, box, tr(title), BODY, colours.paper if lit else colours.ink, bold=True, across=0.5)
    board = subject.board
    scene = still_scene(board)
    if slide.progress < 1:
        scene = walking_scene(board, slide.progress)
    paint_keyed_board(painter, centred(right, right.width(), right.width()), scene)
