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
    """A click goes straight to its place, and leaves the keys where they were."""

    def __init__(self, most: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, most)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        span = self.width() - handle
        on_handle = abs(
            QStyle.sliderPositionFromValue(0, self.maximum(), self.value(), span) + handle / 2 - event.position().x()
        )
        if event.button() == Qt.MouseButton.LeftButton and on_handle > handle / 2:
            self.setValue(
                QStyle.sliderValueFromPosition(0, self.maximum(), int(event.position().x() - handle / 2), span)
            )
        super().mousePressEvent(event)

    def show_value(self, value: int, most: int | None = None) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setMaximum(self.maximum() if most is None else most)
                self.setValue(value)


class Choice(QComboBox):
    """A list of names with titles, which are marked by `N_`. Only the user's own pick is announced."""

    picked = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.titles = titles
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(20)
        for name, title in titles.items():
            self.addItem(tr(title), name)
        self.currentIndexChanged.connect(self._announce)

    def show_value(self, name: str) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findData(name))

    def refresh(self) -> None:
        for index, title in enumerate(self.titles.values()):
            self.setItemText(index, tr(title))

    def _announce(self) -> None:
        self.picked.emit(self.currentData())


class _Button(QToolButton):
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
    made = _Button()
    made.installEventFilter(made)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(
        QSizePolicy.Policy.Expanding if stretches else QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed
    )
    if action is not None:
        made.setDefaultAction(action)
    return made


def menu_button(menu: QMenu) -> QToolButton:
    """A button that drops a menu. Its text should end in ▾, which reads better than the style's tiny arrow."""
    made = button(stretches=False)
    made.clicked.connect(lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())))
    return made


class Popup(QFrame):
    """A panel that Esc, or a click elsewhere, closes."""

    def __init__(self, parent: QWidget, layout: QLayout) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # it shrinks as rows are hidden
        self.setLayout(layout)

    def open_by(self, widget: QWidget, above: bool = False) -> None:
        self.adjustSize()
        corner = widget.mapToGlobal(widget.rect().topRight() if above else widget.rect().bottomRight())
        self.move(corner.x() - self.width(), corner.y() - self.height() * above)
        self.show()
