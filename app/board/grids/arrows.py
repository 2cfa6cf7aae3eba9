"""The arrows of a grid's cell."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap

from app.board import draw
from app.style import theme
from app.style.caching import cached_by_thread
from app.style.theme import Theme, colour

Moves = tuple[tuple[int, int], ...]  # each as rows down and columns across
AROUND = 1.55  # how far the arrowheads around the agent reach, in its radii
_HUB = 0.25  # of the reach
_LARGEST_STAMP = 48  # pixels of reach


class Arrows(NamedTuple):
    """The actions that a cell points at, as bit masks over its moves."""

    moves: Moves
    policy: int
    greedy: int  # where a policy table disagrees with them
    faint: bool  # nothing has been learned here yet
    probabilities: tuple[float, ...] = ()  # if given, each move has an arrow as long as its probability

    @property
    def undecided(self) -> bool:
        """Whether they are a tie of all the actions, none of which has been tried."""
        return self.faint and self.policy.bit_count() == len(self.moves) > 1

    def shaded(self, colours: Theme) -> list[tuple[tuple[int, int], str]]:
        """The move and the colour of each arrow."""
        groups = ((self.policy, colours.line if self.faint else colours.roles["policy"]), (self.greedy, colours.ink))
        return [(move, shade) for bits, shade in groups for slot, move in enumerate(self.moves) if bits >> slot & 1]


def paint_arrows(painter: QPainter, arrows: Arrows, centres: Iterable[QPointF], reach: int) -> None:
    """Paint the same arrows within `reach` of each of the centres."""
    colours = theme.current()
    if draw.is_raster(painter) and reach <= _LARGEST_STAMP:
        stamp = _stamp(arrows, reach, colours, painter.device().devicePixelRatioF())
        to_corner = QPointF(-reach - 2, -reach - 2)
        for centre in centres:
            painter.drawPixmap(centre + to_corner, stamp)
        return
    for centre in centres:
        with draw.origin_at(painter, centre):
            _draw(painter, arrows, reach, colours)


def paint_arrowheads(painter: QPainter, arrows: Arrows, y: float, radius: float) -> None:
    """Paint the arrows as heads around an agent of this radius, which stands where they would be."""
    if arrows.undecided:
        return
    for (down, across), shade in arrows.shaded(theme.current()):
        if length := math.hypot(down, across):
            way = QPointF(across, down) * (radius / length)
            tail = (way.x() * 1.08, y + way.y() * 1.08)
            tip = (way.x() * AROUND, y + way.y() * AROUND)
            painter.fillPath(draw.arrow(tail, tip, 0, radius * 0.42), colour(shade))


@cached_by_thread(512)
def _stamp(arrows: Arrows, reach: int, colours: Theme, ratio: float) -> QPixmap:
    """The arrows as a cached pixmap. Drawing a QImage would release the GIL once for every cell."""
    side = math.ceil((2 * reach + 4) * ratio)
    pixmap = QPixmap(side, side)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(reach + 2, reach + 2)
        _draw(painter, arrows, reach, colours)
    return pixmap


def _draw(painter: QPainter, arrows: Arrows, reach: float, colours: Theme) -> None:
    """One action is one bold arrow. Ties, and a table beside the greedy action, are arrows out from the middle."""
    if arrows.probabilities:
        _draw_probabilities(painter, arrows, reach, colours)
        return
    if arrows.undecided:
        draw.disc(painter, QPointF(), reach * 0.16, colour(colours.line))
        return
    alone = arrows.policy.bit_count() == 1 and not arrows.greedy
    for (down, across), shade in arrows.shaded(colours):
        length = math.hypot(down, across)
        if not length:
            draw.disc(painter, QPointF(), reach * 0.4, colour(shade))
            continue
        tip = (across / length * reach, down / length * reach)
        if alone:
            path = draw.arrow((-tip[0], -tip[1]), tip, 0.24 * reach, 0.72 * reach)
        else:
            path = draw.arrow((0, 0), tip, 0.1 * reach, 0.36 * reach)
        painter.fillPath(path, colour(shade))


def _draw_probabilities(painter: QPainter, arrows: Arrows, reach: float, colours: Theme) -> None:
    """Each arrow stands on a hub, and its length beyond the hub is in proportion to its probability."""
    shade = colour(colours.line if arrows.faint else colours.roles["policy"])
    hub = _HUB * reach
    draw.disc(painter, QPointF(), hub * 0.3, shade)
    for (down, across), probability in zip(arrows.moves, arrows.probabilities, strict=True):
        if probability and (length := math.hypot(down, across)):
            way = (hub + (reach - hub) * probability) / length
            head = min(0.26, 0.07 + 0.3 * probability) * reach
            painter.fillPath(draw.arrow((0, 0), (across * way, down * way), head * 0.32, head), shade)
