"""The window's actions. One record of each feeds its menu, its keys, its buttons and the help."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from app.style.retranslation import say
from app.widgets.focus import finish_typing
from engine.i18n import N_

MENUS = {
    "file": N_("&File"),
    "edit": N_("&Edit"),
    "run": N_("&Run"),
    "view": N_("&View"),
    "lessons": N_("&Lessons"),
    "help": N_("&Help"),
}


class Entry(NamedTuple):
    name: str  # its objectName
    text: str
    do: Callable[..., object]  # a checkable one is given its new state
    keys: str = ""  # separated by blanks
    tip: str = ""
    checked: bool | None = None  # None for one that is not checkable


class Actions(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.by_name: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        for name, title in MENUS.items():
            self.menus[name] = menu = QMenu(window)
            window.menuBar().addMenu(menu)
            say(menu.menuAction(), title)

    def __getitem__(self, name: str) -> QAction:
        return self.by_name[name]

    def submenu(self, parent: str, name: str, title: str) -> QMenu:
        self.menus[name] = menu = QMenu(self.window)
        self.menus[parent].addMenu(menu)
        say(menu.menuAction(), title)
        return menu

    def add(self, menu: str | None, entries: Iterable[Entry], exclusive: bool = False) -> None:
        """Add a section to a menu; or, with no menu, only the keys."""
        group = QActionGroup(self) if exclusive else None
        if menu and not self.menus[menu].isEmpty():
            self.menus[menu].addSeparator()
        for entry in entries:
            self.by_name[entry.name] = action = self._action(entry)
            self.window.addAction(action)  # so that its keys work while the menu bar is hidden
            if menu:
                self.menus[menu].addAction(action)
            if group:
                group.addAction(action)

    def _action(self, entry: Entry) -> QAction:
        def trigger(checked: bool = False) -> None:
            finish_typing(self.window)
            entry.do() if entry.checked is None else entry.do(checked)

        action = QAction(self.window)
        action.setObjectName(entry.name)
        action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
        action.setCheckable(entry.checked is not None)
        action.setChecked(bool(entry.checked))
        action.triggered.connect(trigger)
        return say(action, entry.text, entry.tip)
