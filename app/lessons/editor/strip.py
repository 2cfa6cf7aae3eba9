"""The strip of a lesson's pages, in which one is picked, or dragged to another place."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QPointF, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from app.board import draw
from app.lessons.editor.previews import Previews
from app.style import theme
from app.style.icons import paint_icon
from app.style.retranslation import set_texts
from app.widgets.empty import paint_empty_state
from engine.i18n import N_, tr

Index = QModelIndex | QPersistentModelIndex
_MARGIN = 7  # around a thumbnail
_NUMBER_EMS = 1.9


class _Thumbnail(QStyledItemDelegate):
    """Paints a page's picture beside its number."""

    def __init__(self, strip: "Strip") -> None:
        super().__init__(strip)
        self.strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self.strip.width() - self.strip.verticalScrollBar().sizeHint().width()
        return QSize(width, round((width - theme.em(_NUMBER_EMS) - _MARGIN) * 0.75) + 2 * _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours = theme.current()
        strip = self.strip
        outcome = strip.previews.outcome(index.row())
        chosen = index.row() == strip.currentRow()
        cell = QRectF(strip.visualRect(index))
        cell.setWidth(self.sizeHint(option, index).width())
        picture = cell.adjusted(theme.em(_NUMBER_EMS), _MARGIN, -_MARGIN, -_MARGIN)
        outline = QPainterPath()
        outline.addRoundedRect(picture, 5, 5)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if chosen:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(colours.accent, 70 if strip.hasFocus() else 36))
            painter.drawRoundedRect(cell.adjusted(0, 1, 0, -1), theme.RADIUS, theme.RADIUS)
        x = (cell.left() + picture.left()) / 2
        shade = colours.ink if chosen else colours.faint
        draw.text(painter, x, picture.top() + theme.em(0.7), str(index.row() + 1), theme.em(0.85), shade, bold=chosen)
        if outcome.problem:
            side = theme.em(1.1)
            paint_icon(
                painter, QRectF(x - side / 2, picture.bottom() - side, side, side), "triangle-alert", colours.danger
            )
        painter.fillPath(outline, theme.colour(colours.paper))
        if outcome.image is not None:
            size = (picture.size() * strip.devicePixelRatio()).toSize()
            painter.save()
            painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
            painter.drawImage(picture, outcome.image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
            painter.restore()
        painter.strokePath(outline, draw.pen(colours.accent, 2) if chosen else draw.pen(colours.line, 1))
        painter.restore()


class Strip(QListWidget):
    """A thumbnail for each page."""

    def __init__(self, previews: Previews) -> None:
        super().__init__()
        self.previews = previews
        self.controller = previews.controller
        self._pressed: QPoint | None = None
        self._gap: int | None = None  # while a page is dragged, the number of pages above where it would go
        self.setObjectName("pages")
        set_texts(self, tip=N_("Drag a page to move it. The others keep their numbers."), name=N_("Pages"))
        self.setItemDelegate(_Thumbnail(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QListView { background: transparent; border: none; }")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.currentRowChanged.connect(self.controller.select)
        self.verticalScrollBar().valueChanged.connect(previews.go_on)
        previews.changed.connect(self.refresh)
        previews.in_sight = self._in_sight

    def refresh(self) -> None:
        """Follow the lesson."""
        count = len(self.controller.document.pages)
        with QSignalBlocker(self):
            while self.count() > count:
                self.takeItem(self.count() - 1)
            self.addItems([tr("Page {number}", number=index + 1) for index in range(self.count(), count)])
            if self.currentRow() != self.controller.index:
                self.setCurrentRow(self.controller.index)
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.indexAt(event.position().toPoint()).isValid():
            self._pressed = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed is None:
            return
        if self._gap is not None or (point - self._pressed).manhattanLength() >= QApplication.startDragDistance():
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + min(0, point.y()) + max(0, point.y() - self.viewport().height()))
            self._gap = sum(self.visualItemRect(self.item(row)).center().y() < point.y() for row in range(self.count()))
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gap = self._gap
        self._pressed = None
        self._gap = None
        self.unsetCursor()
        if gap is None:
            super().mouseReleaseEvent(event)
        elif gap > self.currentRow():
            self.controller.move_page(gap - 1)
        else:
            self.controller.move_page(gap)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.count() == 1:
            self._paint_hint()
        if self._gap is not None:
            first = self.visualItemRect(self.item(0))
            y = max(2, first.top() + self._gap * first.height())
            with QPainter(self.viewport()) as painter:
                painter.setPen(draw.pen(theme.current().accent, 3))
                painter.drawLine(QPointF(theme.em(_NUMBER_EMS), y), QPointF(first.right() - _MARGIN, y))

    def _paint_hint(self) -> None:
        first = self.visualItemRect(self.item(0))
        area = QRectF(0, first.bottom(), self.viewport().width(), theme.em(13))
        hint = tr("For the next page, go back to the board, play up to a moment, and press Add as a page.")
        with QPainter(self.viewport()) as painter:
            paint_empty_state(painter, area, "info", hint)

    def _in_sight(self) -> list[int]:
        if not self.isVisible():
            return []
        area = self.viewport().rect()
        return [row for row in range(self.count()) if self.visualItemRect(self.item(row)).intersects(area)]
