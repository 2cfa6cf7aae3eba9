"""Giving the keys back to the window, so that Space always steps and nothing typed is lost."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QWidget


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


def is_window_shortcut(event: QEvent, others: str = "") -> bool:
    """Whether a number box should leave this key to the window's shortcuts: Space, a letter, or one of `others`."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    key = event.text()
    if not key:
        return False
    return key in " " + others or (key.isalpha() and key != "e")  # as in 1e-3
