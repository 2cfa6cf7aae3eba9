"""The animation of a turn: the mouse hops, then the cat, and then comes a bite or a capture."""

import functools
import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from app.board import draw
from app.board.cat_and_mouse import art
from app.board.cat_and_mouse.game_frame import MOUSE_LANDS, GameFrame
from app.board.grids.cells import Cells, Detail
from app.style import theme
from app.style.theme import colour
from engine.core.moves import MOVES
from engine.i18n import tr
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

_CAT_LEAPS = 0.4  # a share of the animation
_YELLOW = "#ffcf3f"
_CRUST = "#7a4a08"


class CharacterPainting:
    """Paints the cat, the mouse and the cheese. `cells` is given when the floor shows values to keep clear of."""

    def __init__(
        self,
        world: CatAndMouseWorld,
        painter: QPainter,
        boxes: list[QRectF],
        game_frame: GameFrame,
        cells: Cells | None,
        least_size: float = 0,
    ) -> None:
        self.least_size = max(least_size, draw.min_font_size())  # of the type
        self.world = world
        self.painter = painter
        self.boxes = boxes
        self.game_frame = game_frame
        self.cells = cells
        cell = min(boxes[0].width(), boxes[0].height())
        self.side = max(cell, min(cell * 2.2, theme.em(2)))  # on a large board they outgrow their cells, to be seen
        self.colours = theme.current()
        self.among_numbers = cells is not None and cells.detail == Detail.ACTIONS
        self.mouse_part = min(1.0, game_frame.glide / MOUSE_LANDS)
        self.cat_part = max(0.0, (game_frame.glide - _CAT_LEAPS) / (1 - _CAT_LEAPS))

    def paint(self) -> None:
        """Paint the characters, the arrow of the next move and the reward."""
        game_frame = self.game_frame
        self._cheese()
        if game_frame.caught and game_frame.glide > 0.9:
            self._capture()
        else:
            self._cat()
            self._mouse()
        if game_frame.heading is not None and not self.among_numbers:  # where the move's number is marked
            self._heading(game_frame.heading)
        if game_frame.step is not None and game_frame.glide > 0.9:
            self._caption()

    def _at(self, cell: int) -> QPointF:
        return self.boxes[cell].center()

    def _hop(self, start: int, end: int, part: float) -> tuple[QPointF, float]:
        """Where a hop has got to, and how far the animal leans."""
        way = self._at(end) - self._at(start)
        rise = 0.0
        if start != end:
            rise = math.sin(part * math.pi)
        lean = 0.0
        if way.x() != 0:
            lean = math.copysign(14 * rise, way.x())
        return self._at(start) + way * part - QPointF(0, rise * self.side * 0.16), lean

    def _figure(self, name: str, centre: QPointF, size: float, face: str, lean: float, towards: int) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(colour("#000000", 38))
        self.painter.drawEllipse(centre + QPointF(0, size * 0.44), size * 0.33, size * 0.07)
        art.draw(self.painter, name, centre, size, face, lean, mirrored=self._at(towards).x() < centre.x() - 1)

    def _cheese(self) -> None:
        """Draw the cheese. An eaten one stays until the mouse lands, and then the next one grows."""
        game_frame = self.game_frame
        size = self.side * 0.82
        if game_frame.ate and self.mouse_part < 1:
            art.draw(self.painter, "cheese", self._at(game_frame.before.cheese), size)
        elif game_frame.places.cheese == game_frame.places.cat:  # it peeps out from behind the cat
            art.draw(self.painter, "cheese", self._at(game_frame.places.cat) + QPointF(0.36, 0.3) * size, size / 2)
        else:
            if game_frame.ate:
                grown = (game_frame.glide - MOUSE_LANDS) / (1 - MOUSE_LANDS)
            else:
                grown = 1
            art.draw(self.painter, "cheese", self._at(game_frame.places.cheese), size * max(0.05, grown))

    def _cat(self) -> None:
        places = self.game_frame.places
        centre, lean = self._hop(self.game_frame.before.cat, places.cat, self.cat_part)
        self._figure("cat", centre, self.side * 0.94, face="hunting", lean=lean, towards=places.mouse)

    def _mouse(self) -> None:
        game_frame = self.game_frame
        places = self.game_frame.places
        cells = self.cells
        centre, lean = self._hop(game_frame.before.mouse, places.mouse, self.mouse_part)
        if game_frame.step is not None and game_frame.before.mouse == places.mouse:  # a bump: out and back
            down, across = MOVES[self.world.actions[game_frame.step.action]]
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
        eating = game_frame.ate and self.mouse_part == 1
        if eating:
            face = "eating"
        elif near:
            face = "scared"
        else:
            face = "calm"
        self._figure("mouse", centre, size, face=face, lean=lean, towards=places.cheese)
        if eating and not self.among_numbers:
            self._crumbs(centre, size)

    def _crumbs(self, centre: QPointF, size: float) -> None:
        flown = size * (0.2 + 0.36 * self.game_frame.glide)
        for degrees, share in ((12, 0.045), (38, 0.03), (60, 0.04), (122, 0.03), (146, 0.045), (172, 0.03)):
            way = QPointF(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
            draw.disc(self.painter, centre + way * flown, size * share, colour(_YELLOW), draw.pen(_CRUST, size / 70))

    def _heading(self, action: int) -> None:
        """An arrow out of the mouse's cell, for the move that it is about to make."""
        box = self.boxes[self.game_frame.places.mouse]
        down, across = MOVES[self.world.actions[action]]
        distances = (0.4, 0.85)  # of the tail and the tip from the centre, in cells
        if self.cells:
            distances = (0.44, 0.62)
        tail, tip = (
            (box.center().x() + across * box.width() * far, box.center().y() + down * box.height() * far)
            for far in distances
        )
        arrow = draw.arrow(tail, tip, self.side * 0.06, self.side * 0.15)
        self.painter.fillPath(arrow, colour(self.colours.roles["policy"]))

    def _capture(self) -> None:
        centre = self._at(self.game_frame.places.cat)
        side = self.side
        self.painter.setPen(draw.pen("#b3261e", side / 36))
        self.painter.setBrush(colour("#ffe688"))
        self.painter.drawPath(draw.star(centre, 11, side * 0.6, side * 0.45))
        art.draw(self.painter, "cat", centre + QPointF(-0.08, -0.04) * side, side, face="pleased", lean=-6)
        art.draw(self.painter, "mouse", centre + QPointF(0.3, 0.27) * side, side * 0.52, face="scared", lean=20)

    def _caption(self) -> None:
        """Beside the mouse: what a bite or a capture paid, or that time is up."""
        game_frame = self.game_frame
        step = self.game_frame.step
        assert step is not None
        words = []
        if game_frame.caught:
            words.append(tr("Caught!"))
        if game_frame.caught or game_frame.ate:
            words.append(draw.signed(step.reward))
        if step.cut_off:
            words.append(tr("Time is up"))
        if words:
            box = self.boxes[game_frame.places.mouse]
            text = "  ".join(words)
            size = max(self.least_size, self.side * (0.14 if self.cells else 0.21))
            half = draw.text_width(text, size, bold=True) / 2 + size / 2
            floor = functools.reduce(QRectF.united, self.boxes)
            if self.cells:
                x = box.right()
                y = box.top()
            else:
                x = box.center().x()
                y = self._clear_of_both(floor, size)
            x = max(floor.left() + half, min(x, floor.right() - half))
            draw.pill(self.painter, x, y, text, size, self.colours.roles["reward"])

    def _clear_of_both(self, floor: QRectF, size: float) -> float:
        """The height for words of this size: above the mouse, or below it if the cat or the rim is in the way."""
        places = self.game_frame.places
        mouse = self._at(places.mouse).y()
        away = max(self.side / 2 + size * 0.2, self.side * 0.4 + size * 0.7)
        cat_is_above = self._at(places.cat).y() < mouse
        if mouse - away < floor.top() or (cat_is_above and mouse + away < floor.bottom()):
            return mouse + away
        return mouse - away
