"""Boxes, sliders, lists and buttons that behave as a lecturer needs: any decimal sign, and no trapped keys."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDoubleSpinBox,
    QMenu,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolButton,
    QToolTip,
    QWidget,
)

from app import theme
from engine.words import count, number, read_number, tr


def finish_typing(widget: QWidget) -> None:
    """Accept what is being typed in a number box, and give the keys back to the screen."""
    focused = widget.window().focusWidget()
    if isinstance(focused, QAbstractSpinBox):
        focused.interpretText()
        release_focus(focused)


def release_focus(widget: QWidget) -> None:
    """Pass the focus to the nearest container that names a widget to hold it."""
    parent = widget.parentWidget()
    while parent is not None and parent.focusProxy() is None:
        parent = parent.parentWidget()
    if parent is not None and parent.window() is widget.window():
        parent.setFocus()


def is_the_windows_key(event: QEvent, others: str = "") -> bool:
    """Space and letters are no part of a number, so a box for one leaves them to the window's shortcuts."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride or not (key := event.text()):
        return False
    return key in " " + others or (key.isalpha() and key != "e")


class NumberBox(QDoubleSpinBox):
    """Takes 0,1 and 0.1 alike. The value changes on Enter, not with each digit, so a run never meets half a number."""

    def __init__(self, low: float, high: float, ems: float = 4.6, step: float = 0.05) -> None:
        super().__init__()
        self.ems, self.word = ems, ""  # a word is shown in place of the value
        self.setDecimals(12)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.installEventFilter(self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # Qt's own would block
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def sizeHint(self) -> QSize:
        return QSize(theme.em(self.ems), theme.em(1.8))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def read(self, text: str) -> float:
        return read_number(text)

    def written(self, value: float) -> str:
        return number(value, 4 if 0.01 <= abs(value) < 1e4 or value == 0 else 2)

    def textFromValue(self, val: float) -> str:
        return getattr(self, "word", "") or self.written(val)

    def valueFromText(self, text: str) -> float:
        """What is on show may be rounded, so it stands for the value that it was made from."""
        return self.value() if text == self.textFromValue(self.value()) else self.read(text)

    def validate(self, input: str, pos: int) -> tuple[QValidator.State, str, int]:
        try:
            fits = self.minimum() <= self.valueFromText(input) <= self.maximum()
        except ValueError:
            fits = False
        typable = set(input) <= set("0123456789.,-−+/e ") or input == self.word
        state = (
            QValidator.State.Acceptable
            if fits
            else QValidator.State.Intermediate
            if typable
            else QValidator.State.Invalid
        )
        return state, input, pos

    def fixup(self, str: str) -> str:
        limits = {"low": self.written(self.minimum()), "high": self.written(self.maximum())}
        where = self.mapToGlobal(self.rect().bottomLeft())
        QToolTip.showText(where, tr("Type a number from {low} to {high}.", **limits), self)
        return self.textFromValue(self.value())

    def show_value(self, value: float, word: str = "") -> None:
        """Follow the run, without telling it and without disturbing someone who is typing."""
        if not (self.hasFocus() and self.lineEdit().isModified()) and (value, word) != (self.value(), self.word):
            self.word = word
            with QSignalBlocker(self):
                self.setValue(value)

    def refresh(self) -> None:
        self.lineEdit().setText(self.textFromValue(self.value()))
        self.updateGeometry()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return is_the_windows_key(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            release_focus(self)


class CountBox(NumberBox):
    """A whole number, with or without marks between its thousands."""

    def __init__(self, low: float, high: float, ems: float = 6) -> None:
        super().__init__(low, high, ems, step=1)

    def value(self) -> int:
        return round(super().value())

    def read(self, text: str) -> float:
        groups = text.replace(".", ",").replace(" ", ",").split(",")
        value = read_number("".join(groups) if all(len(group) == 3 for group in groups[1:]) else text)
        if value != int(value):
            raise ValueError(text)
        return value

    def written(self, value: float) -> str:
        return count(round(value))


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
    """A list of names with titles, which are marked by `phrase`. Only the user's own pick is announced."""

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
