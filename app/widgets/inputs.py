"""Sliders, lists, buttons and popups that behave as a lecturer needs: they trap no keys, and show from afar."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLayout,
    QSlider,
    QStyle,
    QWidget,
)

from app.style import theme
from engine.i18n import tr


class Slider(QSlider):
    """A slider that goes straight to where it is clicked, and does not take the focus."""

    def __init__(self, maximum: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, maximum)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        span = self.width() - handle
        x = event.position().x() - handle / 2
        handle_x = QStyle.sliderPositionFromValue(0, self.maximum(), self.value(), span)
        if event.button() == Qt.MouseButton.LeftButton and abs(x - handle_x) > handle / 2:
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), int(x), span))
        super().mousePressEvent(event)

    def show_value(self, value: int, maximum: int | None = None) -> None:
        """Set the value without emitting a signal, unless the user is dragging."""
        if not self.isSliderDown():
            with QSignalBlocker(self):
                if maximum is not None:
                    self.setMaximum(maximum)
                self.setValue(value)


class Choice(QComboBox):
    """A list of names, shown by their titles, which are marked by `N_`. Only the user's pick emits `picked`."""

    picked = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.titles = titles
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(20)
        for name, title in titles.items():
            self.addItem(tr(title), name)
        self.currentIndexChanged.connect(self._emit_picked)

    def show_value(self, name: str) -> None:
        """Select an item without emitting `picked`."""
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findData(name))

    def refresh(self) -> None:
        for index, title in enumerate(self.titles.values()):
            self.setItemText(index, tr(title))

    def _emit_picked(self) -> None:
        self.picked.emit(self.currentData())


class Popup(QFrame):
    """A panel that Esc, or a click elsewhere, closes."""

    def __init__(self, parent: QWidget, layout: QLayout) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # it shrinks as rows are hidden
        self.setLayout(layout)

    def open_by(
        self, widget: QWidget, *, above: bool = False, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignRight
    ) -> None:
        """Show it under a widget, or above it, with their right or left edges in line, and within the window."""
        for layout in reversed(self.findChildren(QLayout)):  # rows may have come or gone while it was hidden
            layout.activate()
        self.adjustSize()
        anchor = QRect(widget.mapToGlobal(QPoint()), widget.size())
        window = widget.window().geometry()
        left = anchor.left()
        if align == Qt.AlignmentFlag.AlignRight:
            left = anchor.right() + 1 - self.width()
        top = anchor.bottom() + theme.TIGHT
        if above:
            top = anchor.top() - theme.TIGHT - self.height()
        if not isinstance(widget.window(), Popup):
            left = max(window.left(), min(left, window.right() - self.width()))
            top = max(window.top(), min(top, window.bottom() - self.height()))
        self.move(left, top)
        self.show()
