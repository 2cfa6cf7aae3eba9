"""An overlay on which terms fly from one place in a screen to another."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QVariantAnimation, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from app.board.flight import Flight


class FlightOverlay(QWidget):
    """Covers its parent while there are flights, whose points are the parent's. Clicks and keys pass through it."""

    advanced = Signal()
    finished = Signal()  # whether the flights landed or were stopped

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.screen_widget = parent
        self.flights: Sequence[Flight] = ()
        self.time = 1.0  # from 0 to 1
        self._clock = QVariantAnimation(self)
        self._clock.setStartValue(0.0)
        self._clock.setEndValue(1.0)
        self._clock.valueChanged.connect(self.show_time)
        self._clock.finished.connect(self.stop)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def fly(self, flights: Sequence[Flight], milliseconds: int) -> None:
        """Start these flights, in place of any that are under way."""
        self.stop()
        self.flights = flights
        self.time = 0.0
        if self.geometry() != self.screen_widget.rect():
            self.setGeometry(self.screen_widget.rect())
        self.raise_()
        self.show()
        self._clock.setDuration(milliseconds)
        self._clock.start()

    def stop(self) -> None:
        """End the flights at once."""
        if self.flights:
            self._clock.stop()
            self.update(self._region())
            self.flights = ()
            self.time = 1.0
            self.finished.emit()

    def show_time(self, time: float) -> None:
        """Show the flights at a share of their time. Only what they cover is painted again."""
        if self.flights:
            before = self._region()
            self.time = time
            self.update(before.united(self._region()))
            self.advanced.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for flight in self._in_the_air():
                flight.paint(painter, self.time)

    def _in_the_air(self) -> list[Flight]:
        return [flight for flight in self.flights if flight.in_the_air(self.time)]

    def _region(self) -> QRegion:
        region = QRegion()
        for flight in self._in_the_air():
            margin = flight.pixels // 8 + 3
            region = region.united(flight.box(self.time).toAlignedRect().adjusted(-margin, -margin, margin, margin))
        return region
