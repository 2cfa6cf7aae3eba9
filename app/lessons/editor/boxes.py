"""Boxes for a lesson's texts. They leave Undo to the lesson, which has one history for all its edits."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from app.style import theme
from app.style.retranslation import set_texts
from engine.i18n import tr


def _asks_for_undo(event: QEvent) -> bool:
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    return event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)


class LineBox(QLineEdit):
    """One line. Its name, which is marked by `N_`, shows while it is empty."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        set_texts(self, name=name)
        self.installEventFilter(self)
        self.refresh()

    def show_text(self, text: str) -> None:
        """Hold this text. If it does already, the cursor stays."""
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def refresh(self) -> None:
        self.setPlaceholderText(tr(self.name))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return _asks_for_undo(event)


class TextBox(QPlainTextEdit):
    """A few lines. Its name and the hint that shows while it is empty are marked by `N_`."""

    typed = Signal(str)

    def __init__(self, name: str, hint: str, lines: int) -> None:
        super().__init__()
        self.hint = hint
        self.lines = lines
        set_texts(self, tip=hint, name=name)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(self._emit_typed)
        self.installEventFilter(self)
        self.refresh()

    def show_text(self, text: str) -> None:
        """Hold this text, without emitting `typed`. If it does already, the cursor stays."""
        if text.replace("\u00a0", " ") != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)

    def refresh(self) -> None:
        self.setPlaceholderText(tr(self.hint))
        self.setFont(theme.font(theme.em(1.07)))
        self.setFixedHeight(self.fontMetrics().lineSpacing() * self.lines + theme.SECTION)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return _asks_for_undo(event)

    def _emit_typed(self) -> None:
        self.typed.emit(self.toPlainText())
