"""Beside Taxi's map: a small map of V for every trip, which together are all 500 states."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from app.board import draw
from app.board.scene import Scene
from app.board.taxi import art
from app.style import theme
from engine.i18n import tr
from engine.worlds.taxi import DROP_OFF, IN_TAXI, MOVE_NAMES, PICK_UP, SIDE, STANDS, Trip

_TRIPS = [Trip(passenger, destination) for passenger in range(IN_TAXI + 1) for destination in range(len(STANDS))]
_ONGOING = [trip for trip in _TRIPS if not trip.is_over]
_KEY_EMS = 6.4  # under the maps


class TripChart:
    """A row of maps for each place of the passenger, and a column for each destination."""

    def __init__(self, room: QRectF) -> None:
        self.sign = theme.em(1.35)  # the size of a stand's sign
        margin = self.sign + theme.em(1.5)
        across = (room.width() - margin) / len(STANDS)
        down = (room.height() - margin - theme.em(_KEY_EMS)) / (IN_TAXI + 1)
        self.pitch = min(across, down)
        self.maps = QRectF(room.left() + margin, room.top() + margin, self.pitch * len(STANDS), 0)
        self.maps.setHeight(self.pitch * (IN_TAXI + 1))
        self.room = room

    def box(self, trip: Trip) -> QRectF:
        """The small map of a trip."""
        corner = self.maps.topLeft() + QPointF(trip.destination, trip.passenger) * self.pitch
        gap = self.pitch * 0.07
        return QRectF(corner.x(), corner.y(), self.pitch, self.pitch).adjusted(gap, gap, -gap, -gap)

    def state_at(self, point: QPointF) -> int | None:
        """The state under a point, if any."""
        for trip in _ONGOING:
            box = self.box(trip)
            if box.contains(point):
                column, row = ((point - box.topLeft()) * SIDE / box.width()).toTuple()
                return trip.state_at(min(int(row), SIDE - 1), min(int(column), SIDE - 1))
        return None

    def paint(self, painter: QPainter, scene: Scene, shown: Trip) -> None:
        """Paint the maps, with a frame round that of the trip on show."""
        colours = theme.current()
        pixels = draw.heat(scene.normalise(scene.values), scene.unvisited)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for trip in _ONGOING:
            box = self.box(trip)
            side = box.width() / SIDE
            for row, column in np.ndindex(SIDE, SIDE):
                cell = QRectF(box.left() + column * side, box.top() + row * side, side, side)
                painter.fillRect(cell, QColor.fromRgba(int(pixels[trip.state_at(row, column)])))
            painter.setPen(draw.pen(colours.line, 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(draw.pen(colours.accent, theme.em(0.22)))
        painter.drawRoundedRect(self.box(shown).adjusted(-2, -2, 2, 2), 3, 3)
        self._paint_headings(painter)
        self._paint_key(painter)

    def _paint_headings(self, painter: QPainter) -> None:
        maps = self.maps
        size = draw.min_font_size()
        faint = theme.current().faint
        offset = self.sign * 0.65
        for stand in range(len(STANDS)):
            along = (stand + 0.5) * self.pitch
            art.paint_stand(painter, maps.topLeft() + QPointF(along, -offset), self.sign, stand)
            art.paint_stand(painter, maps.topLeft() + QPointF(-offset, along), self.sign, stand)
        place = maps.bottomLeft() - QPointF(offset * 1.15, self.pitch / 2)
        art.paint_taxi(painter, place, self.sign * 1.4, westward=False, occupied=True)
        draw.text(painter, maps.center().x(), self.room.top() + size * 0.7, tr("destination"), size, faint)
        left = QPointF(self.room.left() + size * 0.7, maps.center().y())
        draw.vertical_text(painter, left, tr("passenger"), size, faint)

    def _paint_key(self, painter: QPainter) -> None:
        colours = theme.current()
        size = theme.em(theme.SMALL)
        line = theme.em(_KEY_EMS) / 4.4
        places = [
            QPointF(self.maps.left() - self.sign * 0.65, self.maps.bottom() + (row + 1) * line) for row in range(4)
        ]
        art.paint_passenger(painter, places[0], line * 0.9)
        art.paint_flag(painter, places[1], line * 0.8)
        art.paint_boarding(painter, places[2], size, True, colours.roles["policy"])
        art.paint_boarding(painter, places[3], size, False, colours.roles["policy"])
        words = (tr("passenger"), tr("destination"), tr(MOVE_NAMES[PICK_UP]), tr(MOVE_NAMES[DROP_OFF]))
        for place, word in zip(places, words, strict=True):
            draw.text(painter, self.maps.left() + size * 0.3, place.y(), word, size, colours.ink, align=0)
