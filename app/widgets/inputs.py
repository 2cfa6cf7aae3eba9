"""Sliders, lists, buttons and popups that behave as a lecturer needs: they trap no keys, and show from afar."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLayout,
    QMenu,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolButton,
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


class _Button(QToolButton):
    """A tool button that keeps Space while it has the focus, and is underlined while it is checked."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Someone who has tabbed to a button means Space for it, and not for Step."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() == Qt.Key.Key_Space)
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        """The style's own sign of a checked button is lost on a projector."""
        super().paintEvent(event)
        if self.isChecked():
            with QPainter(self) as painter:
                painter.fillRect(2, self.height() - 4, self.width() - 4, 3, theme.colour(theme.current().accent))


def button(action: QAction | None = None, stretches: bool = True) -> QToolButton:
    """A button, for an action if one is given. One that `stretches` takes a share of its row's spare width."""
    tool_button = _Button()
    tool_button.installEventFilter(tool_button)
    tool_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if stretches:
        tool_button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    else:
        tool_button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if action is not None:
        tool_button.setDefaultAction(action)
    return tool_button


def menu_button(menu: QMenu) -> QToolButton:
    """A button that drops a menu. Its text should end in ▾, which reads better than the style's tiny arrow."""
    tool_button = button(stretches=False)
    tool_button.clicked.connect(lambda: menu.popup(tool_button.mapToGlobal(tool_button.rect().bottomLeft())))
    return tool_button


class Popup(QFrame):
    """A panel that Esc, or a click elsewhere, closes."""

    def __init__(self, parent: QWidget, layout: QLayout) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # it shrinks as rows are hidden
        self.setLayout(layout)

    def open_by(self, widget: QWidget, *, above: bool = False) -> None:
        """Show it under a widget, or above it, with their right edges in line."""
        self.adjustSize()
        if above:
            corner = widget.mapToGlobal(widget.rect().topRight())
            self.move(corner.x() - self.width(), corner.y() - self.height())
        else:
            corner = widget.mapToGlobal(widget.rect().bottomRight())
            self.move(corner.x() - self.width(), corner.y())
        self.show()
