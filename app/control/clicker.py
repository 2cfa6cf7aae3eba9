"""A presenter's clicker, whose keys must work wherever the focus is."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from app.control.appearance import Appearance
from app.widgets.actions import Actions

_ACTIONS: dict[int, str] = {
    Qt.Key.Key_PageDown: "page_down",
    Qt.Key.Key_PageUp: "page_up",
    Qt.Key.Key_F5: "present",
    Qt.Key.Key_Period: "blank",
}


class Clicker(QObject):
    """Takes its keys back from boxes, menus and popups, which Qt serves before the window's shortcuts."""

    def __init__(self, actions: Actions, appearance: Appearance) -> None:
        super().__init__(actions.window)
        self.window = actions.window
        self.actions = actions
        self.appearance = appearance
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        name = _ACTIONS.get(event.key())
        if name is None or not self.actions[name].isEnabled():
            return False
        if name == "blank" and (not self.appearance.presenting or _is_typing(watched)):
            return False
        while (popup := QApplication.activePopupWidget()) is not None and popup.close():
            pass
        self.actions[name].trigger()
        return True

    def watch_popups(self) -> None:
        """A menu or a popup takes the keys without the focus. Call this again when there may be new ones."""
        for widget in self.window.findChildren(QWidget):
            if widget.windowType() == Qt.WindowType.Popup and self._is_ours(widget):
                widget.installEventFilter(self)

    def _watch(self, _: QWidget | None, focused: QWidget | None) -> None:
        if focused is not None and self._is_ours(focused):
            focused.installEventFilter(self)

    def _is_ours(self, widget: QWidget) -> bool:
        """Whether it is in the main window or one of its popups, and not in a dialog."""
        window = widget.window()
        while window.windowType() == Qt.WindowType.Popup and (parent := window.parentWidget()) is not None:
            window = parent.window()
        return window is self.window


def _is_typing(widget: QObject) -> bool:
    """Whether a full stop would be part of a text or a number that has been begun."""
    if isinstance(widget, QAbstractSpinBox):
        return any(line.isModified() for line in widget.findChildren(QLineEdit))
    return isinstance(widget, QLineEdit)
