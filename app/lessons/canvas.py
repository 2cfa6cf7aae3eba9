"""The widget that shows a lesson's page, and plays its animation."""

from PySide6.QtCore import QAbstractAnimation, QRectF, QVariantAnimation
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.board.pages.painter import paint_page, seconds_of
from app.style import theme
from engine.lessons.page import Page


class PageCanvas(QWidget):
    """Paints one page, as large as itself."""

    def __init__(self) -> None:
        super().__init__()
        self.page: Page | None = None
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.valueChanged.connect(self._repaint)

    @property
    def progress(self) -> float:
        """How far the page's animation has come, from 0 to 1."""
        if self._animation.state() != QAbstractAnimation.State.Running:
            return 1.0
        return self._animation.currentValue()

    def show_page(self, page: Page | None, *, animated: bool = False) -> None:
        """Show a page, or nothing. One that is `animated` is played from its beginning."""
        self.page = page
        self._animation.stop()
        if page is not None and animated and (seconds := seconds_of(page)):
            self._animation.setDuration(round(seconds * 1000))
            self._animation.start()
        self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._animation.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.page is None:
                painter.fillRect(self.rect(), theme.colour(theme.current().paper))
            else:
                paint_page(painter, QRectF(self.rect()), self.page, self.progress)

    def _repaint(self, _: object) -> None:
        self.update()
