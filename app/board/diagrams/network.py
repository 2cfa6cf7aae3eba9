"""A network where the agent stands: its inputs, each hidden unit's activation, and a Q for each action."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from app.board import draw
from app.style import theme
from app.style.theme import colour
from engine.core.mdp import Floats
from engine.explain.network import NetworkView
from engine.i18n import tr

_MAX_EDGES = 60  # between two layers
_STRENGTHS = 3  # the kinds of line, from faint to strong


class _Column(NamedTuple):
    """The nodes of one layer."""

    x: float
    ys: list[float]
    radius: float


def paint_network(painter: QPainter, rect: QRectF, network: NetworkView, size: float) -> None:
    """Paint the layers from left to right. The lines are the products of activation and weight that count most."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    colours = theme.current()
    key = draw.elided(tr("more colour: more active"), size, rect.width())
    draw.text(painter, rect.center().x(), rect.bottom() - size * 0.7, key, size, colours.faint)
    rect = rect.adjusted(0, size * 0.3, 0, -size * 1.6)
    left = _text_width(network.inputs, size, rect.width() * 0.36)
    right = _text_width(network.outputs, size, rect.width() * 0.27)
    xs = np.linspace(rect.left() + left + size, rect.right() - right - size, len(network.activations)).tolist()
    columns = [_column(rect, x, len(units), size) for x, units in zip(xs, network.activations, strict=True)]
    for source, target, products in zip(columns, columns[1:], network.products, strict=False):
        _paint_edges(painter, source, target, products, size)
    for column, units in zip(columns[1:-1], network.activations[1:-1], strict=True):
        _paint_hidden_units(painter, column, units)
    _paint_named(painter, columns[0], network.inputs, size, room=-left, chosen=[])
    _paint_named(painter, columns[-1], network.outputs, size, room=right, chosen=network.best)


def _text_width(named: list[tuple[str, str]], size: float, most: float) -> float:
    """The room for some names and numbers. It does not follow the numbers, so that the picture keeps still."""
    return min(most, max(size * 3.6, *(draw.text_width(name, size, bold=True) for name, _ in named)))


def _column(rect: QRectF, x: float, n_nodes: int, size: float) -> _Column:
    pitch = min(rect.height() / n_nodes, size * 4)
    ys = rect.center().y() + (np.arange(n_nodes) - (n_nodes - 1) / 2) * pitch
    return _Column(x, ys.tolist(), max(1.0, min(pitch * 0.44, size * 0.55)))


def _paint_edges(painter: QPainter, source: _Column, target: _Column, products: Floats, size: float) -> None:
    """Orange lines raise a unit, and blue ones lower it."""
    colours = theme.current()
    flat = products.ravel()
    strongest = np.argsort(-np.abs(flat), kind="stable")[:_MAX_EDGES]
    largest = abs(flat[strongest[0]]) or 1.0
    lines: dict[tuple[int, bool], list[QLineF]] = {}
    for index, product in zip(strongest.tolist(), flat[strongest].tolist(), strict=True):
        if product:
            start, end = divmod(index, products.shape[1])
            strength = min(_STRENGTHS - 1, int(abs(product) / largest * _STRENGTHS))
            line = QLineF(source.x, source.ys[start], target.x, target.ys[end])
            lines.setdefault((strength, product > 0), []).append(line)
    for (strength, raises), alike in sorted(lines.items()):
        shade = colours.high if raises else colours.low
        painter.setPen(draw.flat_pen(shade, max(1.0, size / 14 * strength), alpha=130 + 60 * strength))
        painter.drawLines(alike)


def _paint_hidden_units(painter: QPainter, column: _Column, units: Floats) -> None:
    colours = theme.current()
    rim = draw.hairline(colours.faint)
    shares = units / (units.max() or 1.0)
    for y, share in zip(column.ys, shares.tolist(), strict=True):
        draw.disc(painter, QPointF(column.x, y), column.radius, colour(colours.paper))
        fill = colour(colours.accent, 16 * round(3 + 12 * share)) if share > 0 else None
        draw.disc(painter, QPointF(column.x, y), column.radius, fill, rim)


def _paint_named(
    painter: QPainter, column: _Column, named: list[tuple[str, str]], size: float, room: float, chosen: list[int]
) -> None:
    """Nodes with a name over a number, in so much room: on their left if it is negative."""
    colours = theme.current()
    x = column.x + np.sign(room) * size * 0.85
    align = float(room < 0)
    pitch = column.ys[1] - column.ys[0] if len(named) > 1 else np.inf
    for index, (y, (name, value)) in enumerate(zip(column.ys, named, strict=True)):
        is_chosen = index in chosen
        shade = colours.roles["policy"] if is_chosen else colours.ink
        fill = colour(shade if is_chosen else colours.paper)
        draw.disc(painter, QPointF(column.x, y), column.radius, fill, draw.pen(shade, max(1.0, size / 10)))
        if pitch >= size * 2.4:
            name = draw.elided(name, size, abs(room) + 1, is_chosen)
            draw.text(painter, x, y - size * 0.6, name, size, shade, bold=is_chosen, align=align)
            draw.text(painter, x, y + size * 0.6, value, size, shade, bold=True, align=align)
        elif pitch >= size * 1.25 or (is_chosen and len(chosen) == 1):
            text = draw.elided(f"{name} {value}", size, abs(room) + 1, is_chosen)
            draw.text(painter, x, y, text, size, shade, bold=is_chosen, align=align)
