"""The cat, the mouse and the cheese, acting out a turn: the mouse hops, then the cat, and then a bite or a capture."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import ink
from app.board.cat_and_mouse import art
from app.board.cat_and_mouse.moment import Moment
from app.board.cells import Cells, Detail
from app.style import theme
from app.style.theme import colour
from engine.core.moves import MOVES
from engine.i18n import tr
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

# shares of the turn
MOUSE_LANDS = 0.6
_CAT_LEAPS = 0.4
_YELLOW = "#ffcf3f"
_CRUST = "#7a4a08"


class Cast:
    """`cells` is given when the floor carries numbers, which the three then keep clear of."""

    def __init__(
        self, world: CatAndMouseWorld, painter: QPainter, boxes: list[QRectF], moment: Moment, cells: Cells | None
    ) -> None:
        self.world = world
        self.painter = painter
        self.boxes = boxes
        self.moment = moment
        self.cells = cells
        self.side = min(boxes[0].width(), boxes[0].height())
        self.look = theme.current()
        self.among_numbers = cells is not None and cells.detail == Detail.ACTIONS
        self.mouse_part = min(1.0, moment.glide / MOUSE_LANDS)
        self.cat_part = max(0.0, (moment.glide - _CAT_LEAPS) / (1 - _CAT_LEAPS))

    def paint(self) -> None:
        moment = self.moment
        self._cheese()
        if moment.caught and moment.glide > 0.9:
            self._capture()
        else:
            self._cat()
            self._mouse()
        if moment.heading is not None and not self.among_numbers:  # where the move's number is marked
            self._heading(moment.heading)
        if moment.update is not None and moment.glide > 0.9:
            self._caption()

    def _at(self, cell: int) -> QPointF:
        return self.boxes[cell].center()

    def _hop(self, start: int, end: int, part: float) -> tuple[QPointF, float]:
        """Where a hop has got to, and how far the animal leans."""
        way = self._at(end) - self._at(start)
        rise = math.sin(part * math.pi) * (start != end)
        lean = 14 * rise * ((way.x() > 0) - (way.x() < 0))
        return self._at(start) + way * part - QPointF(0, rise * self.side * 0.16), lean

    def _figure(self, name: str, centre: QPointF, size: float, face: str, lean: float, towards: int) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(colour("#000000", 38))
        self.painter.drawEllipse(centre + QPointF(0, size * 0.44), size * 0.33, size * 0.07)
        art.draw(self.painter, name, centre, size, face, lean, mirrored=self._at(towards).x() < centre.x() - 1)

    def _cheese(self) -> None:
        """One that is eaten stays until the mouse lands on it, and then the next one swells up."""
        moment = self.moment
        size = self.side * 0.82
        if moment.ate and self.mouse_part < 1:
            art.draw(self.painter, "cheese", self._at(moment.before.cheese), size)
        elif moment.places.cheese == moment.places.cat:  # it peeps out from behind the cat
            art.draw(self.painter, "cheese", self._at(moment.places.cat) + QPointF(0.36, 0.3) * size, size / 2)
        else:
            grown = (moment.glide - MOUSE_LANDS) / (1 - MOUSE_LANDS) if moment.ate else 1
            art.draw(self.painter, "cheese", self._at(moment.places.cheese), size * max(0.05, grown))

    def _cat(self) -> None:
        places = self.moment.places
        centre, lean = self._hop(self.moment.before.cat, places.cat, self.cat_part)
        self._figure("cat", centre, self.side * 0.94, "hunting", lean, places.mouse)

    def _mouse(self) -> None:
        moment = self.moment
        places = self.moment.places
        cells = self.cells
        centre, lean = self._hop(moment.before.mouse, places.mouse, self.mouse_part)
        if moment.update is not None and moment.before.mouse == places.mouse:  # a bump: out and back
            down, across = MOVES[self.world.actions[moment.update.action]]
            centre += QPointF(across, down) * (math.sin(self.mouse_part * math.pi) * self.side * 0.22)
        size = self.side * 0.84
        if cells is not None and cells.detail == Detail.VALUES:
            size = self.side * 0.58
            centre = centre + QPointF(0, cells.middle * 1.1)
        elif cells is not None and self.among_numbers:
            size = min(cells.height * 0.48, cells.width * 0.36)
            if (0, 0) in cells.moves:  # the middle holds a number too
                size = size * 0.7
                centre = centre - QPointF(cells.width, cells.height) / 6
        gap = self._at(places.cat) - self._at(places.mouse)
        near = math.hypot(gap.x() / self.boxes[0].width(), gap.y() / self.boxes[0].height()) < 1.5
        eating = moment.ate and self.mouse_part == 1
        self._figure("mouse", centre, size, "eating" if eating else "scared" if near else "calm", lean, places.cheese)
        if eating and not self.among_numbers:
            self._crumbs(centre, size)

    def _crumbs(self, centre: QPointF, size: float) -> None:
        flown = size * (0.2 + 0.36 * self.moment.glide)
        for degrees, share in ((12, 0.045), (38, 0.03), (60, 0.04), (122, 0.03), (146, 0.045), (172, 0.03)):
            way = QPointF(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
            ink.disc(self.painter, centre + way * flown, size * share, colour(_YELLOW), ink.pen(_CRUST, size / 70))

    def _heading(self, action: int) -> None:
        """An arrow out of the mouse's cell, for the move that it is about to make."""
        box = self.boxes[self.moment.places.mouse]
        (down, across) = MOVES[self.world.actions[action]]
        ends = (
            (box.center().x() + across * box.width() * far, box.center().y() + down * box.height() * far)
            for far in ((0.44, 0.62) if self.cells else (0.4, 0.85))
        )
        arrow = ink.arrow(next(ends), next(ends), self.side * 0.06, self.side * 0.15)
        self.painter.fillPath(arrow, colour(self.look.roles["policy"]))

    def _capture(self) -> None:
        centre = self._at(self.moment.places.cat)
        side = self.side
        self.painter.setPen(ink.pen("#b3261e", side / 36))
        self.painter.setBrush(colour("#ffe688"))
        self.painter.drawPath(ink.star(centre, 11, side * 0.72, side * 0.52))
        art.draw(self.painter, "cat", centre + QPointF(-0.08, -0.04) * side, side, "pleased", -6)
        art.draw(self.painter, "mouse", centre + QPointF(0.3, 0.27) * side, side * 0.52, "scared", 20)

    def _caption(self) -> None:
        """Above the mouse: what a bite or a capture paid, or that time is up."""
        moment = self.moment
        update = self.moment.update
        assert update is not None
        words = [tr("Caught!")] * moment.caught + [ink.signed(update.reward)] * (moment.caught or moment.ate)
        if words := words + [tr("Time is up")] * update.cut_off:
            box = self.boxes[moment.places.mouse]
            text = "  ".join(words)
            size = max(ink.smallest_type(), self.side * (0.14 if self.cells else 0.21))
            half = ink.text_width(text, size, True) / 2 + size / 2
            edge = max(box.right() for box in self.boxes)
            x, y = (box.right(), box.top()) if self.cells else (box.center().x(), box.top() - size * 0.2)
            ink.pill(self.painter, min(x, edge - half), y, text, size, self.look.roles["reward"])
