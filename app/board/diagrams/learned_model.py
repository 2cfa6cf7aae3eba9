"""A learned model on any painter: all of it as a graph, and one entry's counts beside the truth."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from app.board import draw
from app.board.graphs.figure import GraphFigure
from app.board.grids.figure import GridFigure
from app.board.painter import figure_of
from app.style import theme
from app.style.theme import colour
from engine.algorithms.base.algorithm import Counts
from engine.core.mdp import World
from engine.explain.model import ModelRow
from engine.formula.symbols import action_sign, state_sign
from engine.i18n import count, number, tr, trn

MAX_DRAWN_STATES = 150
MAX_DRAWN_OUTCOMES = 2500
_MAX_ON_A_RING = 30  # states of a world whose picture gives them no places in a plane
_ROW = 1.4  # type sizes
_HEAD_ROWS = 3


def has_graph(world: World, counts: Counts) -> bool:
    """Whether the model is small enough to draw whole."""
    has_places = isinstance(figure_of(world), GridFigure | GraphFigure)
    most = MAX_DRAWN_STATES if has_places else _MAX_ON_A_RING
    return world.size <= most and len(counts.entries) <= MAX_DRAWN_OUTCOMES


def paint_model_graph(
    painter: QPainter, rect: QRectF, world: World, counts: Counts, entry: tuple[int, int] | None, pixels: float
) -> None:
    """The states, with an arrow for each move that has been seen. Those of `entry` are as wide as they are likely."""
    colours = theme.current()
    centres, radius = _places(world, rect, pixels)
    states = counts.entries // world.n_actions
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for state, reached in sorted(set(zip(states.tolist(), counts.next_states.tolist(), strict=True))):
        _paint_link(painter, centres, (state, reached), radius, colours.line, max(1.0, radius / 14))
    if entry is not None:
        own = np.flatnonzero(counts.entries == entry[0] * world.n_actions + entry[1])
        for item in own.tolist():
            width = radius * (0.1 + 0.2 * counts.times[item] / counts.times[own].sum())
            link = (entry[0], int(counts.next_states[item]))
            _paint_link(painter, centres, link, radius, colours.roles["probability"], width)
    known = {*states.tolist(), *counts.next_states.tolist()}
    for state, centre in enumerate(centres):
        shade = colours.ink if state in known else colours.faint
        rim = draw.pen(shade, max(1.0, radius / 14), dashed=state not in known)
        if entry is not None and state == entry[0]:
            rim = draw.pen(colours.roles["old"], radius / 6)
        draw.disc(painter, centre, radius, colour(colours.paper), rim)
        if radius >= pixels * 0.8:
            name = draw.elided(world.state_label(state), pixels, radius * 1.9)
            draw.text(painter, centre.x(), centre.y(), name, pixels, shade)
    painter.restore()


def _places(world: World, rect: QRectF, pixels: float) -> tuple[list[QPointF], float]:
    """The states' centres, arranged as on the board or else on a ring, and their radius."""
    figure = figure_of(world)
    if isinstance(figure, GridFigure | GraphFigure):
        points = np.array([figure.centre(rect, state).toTuple() for state in range(world.size)])
    else:
        turns = np.arange(world.size) * 2 * math.pi / world.size
        points = np.column_stack([-np.cos(turns), np.sin(turns)])
    gaps = np.hypot(*(points[:, None] - points).T)
    gap = float(gaps[gaps > 1e-9].min(initial=np.ptp(points) or 1.0))
    span = np.ptp(points, axis=0)
    scale = min(rect.width() / (span[0] + gap), rect.height() / (span[1] + gap))
    offsets = (points - points.min(axis=0) - span / 2) * scale
    return [rect.center() + QPointF(x, y) for x, y in offsets], min(gap * scale * 0.25, pixels * 1.6)


def _paint_link(
    painter: QPainter, centres: list[QPointF], link: tuple[int, int], radius: float, shade: str, width: float
) -> None:
    """A bowed arrow. A move that stays is a loop, and one that ends the episode at no state is a stub."""
    state, reached = link
    start = centres[state]
    if reached == len(centres):
        curve = QPainterPath(start)
        curve.lineTo(start + QPointF(radius * 1.9, 0))
    elif reached == state:
        curve = QPainterPath(start + QPointF(0.4, -0.9) * radius)
        curve.cubicTo(*(start + QPointF(x, y) * radius for x, y in ((0.9, -2.2), (2.2, -1.2), (0.9, -0.5))))
    else:
        way = centres[reached] - start
        control = start + way / 2 + QPointF(way.y(), -way.x()) * 0.17
        back = control - centres[reached]
        curve = QPainterPath(start)
        curve.quadTo(control, centres[reached] + back * (radius / (math.hypot(back.x(), back.y()) or 1)))
    draw.curved_arrow(painter, curve, shade, width, head=max(width * 1.3, radius * 0.16))


def counts_height(n_rows: int, pixels: float) -> float:
    """The height that `paint_counts` takes for so many outcomes."""
    return (n_rows + _HEAD_ROWS) * _ROW * pixels


def paint_counts(
    painter: QPainter, rect: QRectF, world: World, entry: tuple[int, int], rows: list[ModelRow], pixels: float
) -> None:
    """A table of an entry's outcomes: how often each was seen, the estimates, and the truth if the rows have it."""
    colours = theme.current()
    spacing = _ROW * pixels
    y = rect.top() + spacing / 2
    name = ", ".join(filter(None, (state_sign(world, entry[0]), action_sign(world, *entry))))
    tries = trn("{count} try", "{count} tries", sum(row.times for row in rows))
    title = draw.elided(f"{name}  ·  {tries}", pixels, rect.width(), bold=True)
    draw.text(painter, rect.center().x(), y, title, pixels, colours.roles["old"], bold=True)

    has_truth = any(row.true_probability is not None for row in rows)
    shades = [colours.ink, colours.ink, colours.roles["probability"], colours.roles["reward"]]
    groups = [(tr("Model"), 2)]
    if has_truth:
        shades += shades[2:]
        groups.append((tr("World"), 4))
    names = [draw.text_width(world.state_label(row.next_state)[:40], pixels) + pixels / 2 for row in rows]
    name_width = min(max([rect.width() / len(shades), *names]), rect.width() * 0.34)
    width = (rect.width() - name_width) / (len(shades) - 1)
    left = rect.left() + name_width
    places = [left - name_width / 2, *(left + (index + 0.5) * width for index in range(len(shades) - 1))]
    for text, index in groups:
        x = left + index * width
        draw.text(painter, x, y + spacing, text, pixels, colours.ink)
        painter.setPen(draw.pen(colours.line, 1))
        painter.drawLine(QPointF(x - width * 0.85, y + spacing * 1.5), QPointF(x + width * 0.85, y + spacing * 1.5))
    y += 2 * spacing
    for x, head, shade in zip(places, ("s′", "N", "P", "r", "P", "r"), shades, strict=False):
        draw.text(painter, x, y, head, pixels, shade, italic=True)

    most = max(1, int(rect.height() / spacing + 0.01) - _HEAD_ROWS)
    table = [_cells(world, row, name_width, width, pixels) for row in rows[:most]]
    if len(rows) > most:
        table[-1] = ["…"]
    for cells in table:
        y += spacing
        for x, cell, shade in zip(places, cells, shades, strict=False):
            draw.text(painter, x, y, cell, pixels, shade)


def _cells(world: World, row: ModelRow, name_width: float, width: float, pixels: float) -> list[str]:
    room = width * 0.95 / (pixels * draw.DIGIT)
    times = count(row.times)
    if len(times) > room:
        times = draw.fit_number(row.times, room)
    cells = [draw.elided(world.state_label(row.next_state), pixels, name_width), times]
    for probability, reward in ((row.probability, row.reward), (row.true_probability, row.true_reward)):
        cells.append(number(round(probability or 0.0, 2)))
        cells.append("—" if reward is None else draw.fit_number(reward, room, 3))
    return cells
