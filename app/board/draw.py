"""Drawing helpers for every kind of board: text, numbers that fit, the colour scale, arrows and the agent."""

import functools
import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QLinearGradient,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QStaticText,
    QTransform,
)

from app.style import gil, theme
from app.style.caching import cached_by_thread
from app.style.theme import Theme, colour
from engine.i18n import localised, number, short_exponent

DIGIT = 0.64  # the width of a digit, as a share of the type size
SHADES = 64  # on each side of zero
_PIECE = 4  # segments of a long line that are drawn at once


def min_font_size() -> int:
    """The smallest size in pixels that the back of a room can read. Smaller numbers are left out."""
    return theme.em(0.82)


@cached_by_thread(8192)
def _laid_out(text: str, pixels: int, bold: bool, italic: bool) -> tuple[QStaticText, float, float]:
    static = QStaticText(text)
    static.setTextFormat(Qt.TextFormat.PlainText)
    static.prepare(QTransform(), theme.font(pixels, bold, italic))
    size = static.size()
    return static, size.width(), size.height()


def text_width(text: str, pixels: float, bold: bool = False) -> float:
    """The width of a line of text in pixels."""
    return _laid_out(text, int(pixels), bold, False)[1]


def text(
    painter: QPainter,
    x: float,
    y: float,
    text: str,
    pixels: float,
    colour_name: str,
    bold: bool = False,
    italic: bool = False,
    align: float = 0.5,
) -> float:
    """Draw one line, centred on y. `align` is 0 for x at its left, 1 at its right. Returns its width."""
    static, width, height = _laid_out(text, int(pixels), bold, italic)
    painter.setFont(theme.font(int(pixels), bold, italic))
    painter.setPen(colour(colour_name))
    painter.drawStaticText(QPointF(x - width * align, y - height / 2), static)
    return width


def vertical_text(painter: QPainter, centre: QPointF, label: str, pixels: float, colour_name: str) -> None:
    """Draw one line that reads upward, as the title of a y axis does."""
    painter.save()
    painter.translate(centre)
    painter.rotate(-90)
    text(painter, 0, 0, label, pixels, colour_name)
    painter.restore()


def elided(text: str, pixels: float, room: float, bold: bool = False) -> str:
    """The text, cut with an ellipsis to fit `room` pixels."""
    return QFontMetricsF(theme.font(int(pixels), bold)).elidedText(text[:200], Qt.TextElideMode.ElideRight, room)


def fit_number(value: float, room: float, figures: int = 4) -> str:
    """A number in at most `room` digits' width, to as many of the figures as fit; "…" if none do."""
    for text in _number_formats(value, figures):
        if _digits(text) <= room:
            return localised(text)
    return "…"


def fit_number_and_size(value: float, width: float, pixels: float, keep: int = 2) -> tuple[str, float]:
    """The text and font size that fit a number in a width. The font shrinks, if it can, to `keep` so many figures."""
    return _fitted(value, width, pixels, keep, (theme.em(), localised("0.5")))


@functools.lru_cache(maxsize=8192)
def _fitted(value: float, width: float, pixels: float, keep: int, style: tuple[int, str]) -> tuple[str, float]:
    """`style` is the window's type size and a sample of its numbers, on which the result also depends."""
    room = width / (pixels * DIGIT)
    for kept in range(keep, 1, -1):
        short = next(_number_formats(value, kept))
        if room < _digits(short) and (smaller := pixels * room / _digits(short)) >= min_font_size() * 0.9:
            return localised(short), smaller
    figures = 3
    if pixels >= theme.em(1.2):
        figures = 4
    if abs(value) < 1:  # the leading 0 takes a place
        figures -= 1
    text = fit_number(value, room, figures)
    if text != "…":
        return (text, pixels)
    return (fit_number(value, room / 0.72, 3), pixels * 0.74)


def _digits(text: str) -> float:
    return len(text) - 0.5 * text.count(".") + 0.3 * text.count("-")


def _number_formats(value: float, figures: int) -> Iterator[str]:
    size = abs(value)
    if size == 0:
        yield "0"
    elif 1e-3 <= size < 1e6:
        for places in range(max(0, figures - 1 - math.floor(math.log10(size))), -1, -1):
            if round(value, places) and (places or size >= 0.95):
                digits = f"{value:.{places}f}"
                if places:
                    digits = digits.rstrip("0").rstrip(".")
                yield digits
    for power, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if power <= size < power * 999.5:
            yield from (f"{round(value / power, 1):g}{letter}", f"{value / power:.0f}{letter}")
    yield short_exponent(f"{value:.0e}")
    if size <= 0.05:
        yield "≈0"
    elif size < 0.95:
        yield f"{value:.1f}".replace("0.", ".")


def signed(value: float) -> str:
    """A number with its sign, such as +1 or −1."""
    if value > 0:
        return "+" + number(value, 4)
    return number(value, 4)


@functools.cache
def palette(colours: Theme) -> NDArray[np.uint32]:
    """The scale's colours as ARGB, from its low end to its high."""
    ends = np.array([QColor(name).getRgb() for name in (colours.low, colours.paper, colours.high)], float)
    red, green, blue = (np.interp(np.linspace(0, 2, 2 * SHADES + 1), range(3), ends[:, c]).round() for c in range(3))
    return (0xFF << 24 | red.astype(int) << 16 | green.astype(int) << 8 | blue.astype(int)).astype(np.uint32)


def palette_index(shade: ArrayLike) -> NDArray[np.uint8]:
    """The index in the palette of each normalised value."""
    return np.fmax(np.multiply(shade, SHADES) + (SHADES + 0.5), 0).astype(np.uint8)


def heat(shade: ArrayLike, untried: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Normalised values as ARGB pixels. Those that are untried have the theme's colour for that."""
    colours = theme.current()
    pixels = palette(colours)[palette_index(shade)]
    pixels[untried] = colour(colours.untried).rgba()
    return pixels


@functools.cache
def fills(colours: Theme) -> list[QColor]:
    """The palette as QColors."""
    return [QColor.fromRgba(argb) for argb in palette(colours).tolist()]


def colour_bar(painter: QPainter, bar: QRectF, stops: Sequence[str], rim: QPen) -> None:
    """Draw a bar that runs evenly through these colours, from left to right."""
    shades = QLinearGradient(bar.topLeft(), bar.topRight())
    shades.setStops([(index / (len(stops) - 1), colour(name)) for index, name in enumerate(stops)])
    painter.setPen(rim)
    painter.setBrush(shades)
    painter.drawRect(bar)


def pen(colour_name: str, width: float, alpha: int = 255, dashed: bool = False) -> QPen:
    """A pen with round caps and joins."""
    if dashed:
        style = Qt.PenStyle.DashLine
    else:
        style = Qt.PenStyle.SolidLine
    return QPen(colour(colour_name, alpha), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def flat_pen(colour_name: str, width: float, alpha: int = 255) -> QPen:
    """A pen for straight lines whose ends are not seen. Qt draws them many times faster than those with round caps."""
    return QPen(colour(colour_name, alpha), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)


def hairline(colour_name: str, alpha: int = 255) -> QPen:
    """A pen one pixel of the device wide, which is much the quickest to draw with."""
    return QPen(colour(colour_name, alpha), 0)


def outline(*points: tuple[float, float], closed: bool = True) -> QPainterPath:
    """The path through the points."""
    path = QPainterPath(QPointF(*points[0]))
    for point in points[1:]:
        path.lineTo(*point)
    if closed:
        path.closeSubpath()
    return path


def polyline(painter: QPainter, points: Sequence[QPointF]) -> None:
    """Draw a long line through the points, with the painter's pen.

    On pixels it is drawn in pieces, since the time that Qt takes over a jagged outline grows as its length squared.
    """
    whole = painter.pen()
    if not is_raster(painter):
        painter.drawPolyline(QPolygonF(points))
        return
    piece = QPen(whole)
    if whole.color().alpha() < 255:  # or the joints would be darker
        piece.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.setPen(piece)
    for first in range(0, len(points) - 1, _PIECE):
        part = points[first : first + _PIECE + 1]
        painter.drawPolyline(QPolygonF(part))
        if whole.style() != Qt.PenStyle.SolidLine:  # the next piece takes up the pattern
            length = sum(line.length() for line in map(QLineF, part, part[1:]))
            piece.setDashOffset(piece.dashOffset() + length / whole.widthF())
            painter.setPen(piece)
    painter.setPen(whole)


def is_raster(painter: QPainter) -> bool:
    """Whether it paints pixels, and not the shapes of an SVG or a PDF."""
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def arrow(tail: tuple[float, float], tip: tuple[float, float], shaft: float, head: float) -> QPainterPath:
    """A solid arrow; `shaft` and `head` are half-widths."""
    length = math.dist(tail, tip) or 1
    along_x = (tip[0] - tail[0]) / length
    along_y = (tip[1] - tail[1]) / length
    neck = max(0.0, length - 1.45 * head)
    side = [(0, shaft), (neck, shaft), (neck, head)]
    shape = [*side, (length, 0), *((along, -across) for along, across in reversed(side))]
    return outline(*((tail[0] + a * along_x - b * along_y, tail[1] + a * along_y + b * along_x) for a, b in shape))


def curved_arrow(painter: QPainter, curve: QPainterPath, colour_name: str, width: float, head: float) -> None:
    """Draw a curve with an arrowhead at its end; `head` is a half-width."""
    length = curve.length() or 1
    neck = curve.pointAtPercent(curve.percentAtLength(max(0.0, length - head * 1.45)))
    tip = curve.pointAtPercent(1)
    stem = pen(colour_name, width)
    stem.setCapStyle(Qt.PenCapStyle.FlatCap)
    stem.setDashPattern([max(0.01, length - head * 1.2) / width, 1e3])  # it stops inside the head
    painter.strokePath(curve, stem)
    painter.fillPath(arrow(neck.toTuple(), tip.toTuple(), 0, head), colour(colour_name))


def disc(painter: QPainter, centre: QPointF, radius: float, fill: QColor | None, rim: QPen | None = None) -> None:
    """Draw a circle with an optional fill and outline."""
    painter.setPen(rim or Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, radius, radius)


def agent(painter: QPainter, centre: QPointF, radius: float, waiting: bool = False) -> None:
    """Draw the agent or, if `waiting`, a faint marker where its next episode starts."""
    colours = theme.current()
    if waiting:
        fill = colour(colours.agent, 70)
        rim = pen(colours.ink, max(1.5, radius / 12), dashed=True)
    else:
        fill = colour(colours.agent, 255)
        rim = pen(colours.ink, max(1.5, radius / 8))
    disc(painter, centre, radius, fill, rim)


def pill(
    painter: QPainter, x: float, y: float, label: str, pixels: float, colour_name: str, align: float = 0.5
) -> None:
    """Draw bold text in a rounded box, so that it can be read on any background."""
    width = text_width(label, pixels, bold=True) + pixels * 0.6
    box = QRectF(x - width * align, y - pixels * 0.65, width, pixels * 1.3)
    painter.setPen(pen(colour_name, max(1.5, pixels / 12)))
    painter.setBrush(colour(theme.current().paper))
    painter.drawRoundedRect(box, pixels * 0.35, pixels * 0.35)
    text(painter, box.center().x(), y, label, pixels, colour_name, bold=True)


def bonus_bar(painter: QPainter, room: QLineF, share: float, thickness: float) -> None:
    """Draw UCB's bonus along a share of a line. An infinite one is dotted, along all of it."""
    colours = theme.current()
    if math.isinf(share):
        dotted = pen(colours.accent, thickness * 0.8)
        dotted.setDashPattern([0.01, 2])
        painter.setPen(dotted)
        painter.drawLine(room)
    elif share > 0:
        painter.setPen(pen(colours.accent, thickness))
        painter.drawLine(room.pointAt(0.5 - share / 2), room.pointAt(0.5 + share / 2))


def glow(painter: QPainter, box: QRectF, strength: float, width: float) -> None:
    """Light the inside of a box whose value has moved. `strength` is from 0 to 1, and a rim is at most `width` wide."""
    width = max(1.5, width * (0.35 + 0.65 * strength))
    rim = pen(theme.current().roles["old"], width, alpha=60 + 16 * round(8 * strength))
    painter.setPen(rim)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    inset = width / 2 + 1
    painter.drawRect(box.adjusted(inset, inset, -inset, -inset))


def star(centre: QPointF, points: int, outer: float, inner: float) -> QPainterPath:
    """The outline of a star with so many points, between two radii."""
    corners = [(inner if corner % 2 else outer, corner * math.pi / points) for corner in range(2 * points)]
    return outline(*((centre.x() + r * math.sin(angle), centre.y() - r * math.cos(angle)) for r, angle in corners))


@contextmanager
def origin_at(painter: QPainter, point: QPointF) -> Iterator[None]:
    """Move the painter's origin to a point for the length of the block."""
    painter.translate(point)
    yield
    painter.translate(-point)


def release_gil() -> None:
    """Sleep briefly on a background thread, whose painting would otherwise starve the GUI thread of the GIL."""
    if threading.current_thread() is not threading.main_thread():
        time.sleep(1e-4)
        gil.give_way()
