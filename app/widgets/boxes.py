"""Boxes for numbers, which take any decimal sign, and for a line of text."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QLineEdit, QToolTip

from app.style import theme
from app.widgets.focus import is_window_shortcut, release_focus
from engine.i18n import count, number, read_number, tr


class NumberBox(QDoubleSpinBox):
    """Takes 0,1 and 0.1 alike. The value changes on Enter, not with each digit, so a run never meets half a number."""

    special_text = ""  # if there is one, it is shown in place of the value

    def __init__(self, low: float, high: float, ems: float = 4.6, step: float = 0.05) -> None:
        super().__init__()
        self.ems = ems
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

    def parse(self, text: str) -> float:
        """The number that a text stands for. It raises ValueError if there is none."""
        return read_number(text)

    def format(self, value: float) -> str:
        """The text to show for a value."""
        if value == 0 or 0.01 <= abs(value) < 1e4:
            return number(value, 4)
        return number(value, 2)

    def textFromValue(self, val: float) -> str:
        return self.special_text or self.format(val)

    def valueFromText(self, text: str) -> float:
        """What is on show may be rounded, so it stands for the value that it was made from."""
        if text == self.textFromValue(self.value()):
            return self.value()
        return self.parse(text)

    def validate(self, input: str, pos: int) -> tuple[QValidator.State, str, int]:
        try:
            fits = self.minimum() <= self.valueFromText(input) <= self.maximum()
        except ValueError:
            fits = False
        typable = set(input) <= set("0123456789.,-−+/e ") or input == self.special_text
        if fits:
            return QValidator.State.Acceptable, input, pos
        if typable:
            return QValidator.State.Intermediate, input, pos
        return QValidator.State.Invalid, input, pos

    def fixup(self, str: str) -> str:
        limits = {"low": self.format(self.minimum()), "high": self.format(self.maximum())}
        where = self.mapToGlobal(self.rect().bottomLeft())
        QToolTip.showText(where, tr("Type a number from {low} to {high}.", **limits), self)
        return self.textFromValue(self.value())

    def show_value(self, value: float, special_text: str = "") -> None:
        """Set the value without emitting a signal, unless the user is typing."""
        typing = self.hasFocus() and self.lineEdit().isModified()
        if not typing and (value, special_text) != (self.value(), self.special_text):
            self.special_text = special_text
            with QSignalBlocker(self):
                self.setValue(value)

    def refresh(self) -> None:
        self.lineEdit().setText(self.textFromValue(self.value()))
        self.updateGeometry()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return is_window_shortcut(event)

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

    def parse(self, text: str) -> float:
        groups = text.replace(".", ",").replace(" ", ",").split(",")
        if all(len(group) == 3 for group in groups[1:]):  # the marks are between thousands
            text = "".join(groups)
        value = read_number(text)
        if value != int(value):
            raise ValueError(text)
        return value

    def format(self, value: float) -> str:
        return count(round(value))


class TextBox(QLineEdit):
    """A line of text that takes effect on Enter, or on leaving it."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.editingFinished.connect(self._finish)

    def show_value(self, text: str) -> None:
        """Set the text without emitting a signal, unless the user is typing."""
        if not (self.hasFocus() and self.isModified()):
            self.setText(text)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())
