"""The window's actions. One record of each feeds its menu, its keys, its buttons and the help."""

import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QWidget

from app.style.retranslation import set_texts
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

# macOS moves these to the application's menu. For an action with no role, Qt would guess one from its text.
_MENU_ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


def keep_own_keys(window: QWidget) -> None:
    """On macOS a window with no menu bar is left with the main window's, whose shortcuts would take its keys."""
    if sys.platform == "darwin":
        QMenuBar(window)


class ActionSpec(NamedTuple):
    """All that is needed to make one QAction."""

    name: str  # its objectName
    text: str
    callback: Callable[..., object]  # a checkable one is given its new state
    keys: str = ""  # shortcuts, separated by spaces
    tip: str = ""
    checked: bool | None = None  # None for one that is not checkable


class Actions(QObject):
    """A window's menus and actions, by name. Texts, titles and tips are marked by `N_`."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.by_name: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        for name, title in MENUS.items():
            menu = QMenu(window)
            self.menus[name] = menu
            window.menuBar().addMenu(menu)
            set_texts(menu.menuAction(), title)

    def __getitem__(self, name: str) -> QAction:
        return self.by_name[name]

    def submenu(self, parent: str, name: str, title: str) -> QMenu:
        """Add a menu called `name` to the menu called `parent`."""
        menu = QMenu(self.window)
        self.menus[name] = menu
        self.menus[parent].addMenu(menu)
        menu.menuAction().setMenuRole(QAction.MenuRole.NoRole)
        set_texts(menu.menuAction(), title)
        return menu

    def add(self, menu: str | None, specs: Iterable[ActionSpec], *, exclusive: bool = False) -> None:
        """Add a section to a menu; or, with no menu, only the keys."""
        group = QActionGroup(self) if exclusive else None
        if menu and not self.menus[menu].isEmpty():
            self.menus[menu].addSeparator()
        for spec in specs:
            action = self._make_action(spec)
            self.by_name[spec.name] = action
            self.window.addAction(action)  # so that its keys work while the menu bar is hidden
            if menu:
                self.menus[menu].addAction(action)
            if group:
                group.addAction(action)

    def _make_action(self, spec: ActionSpec) -> QAction:
        def trigger(checked: bool = False) -> None:
            finish_typing(self.window)
            if spec.checked is None:
                spec.callback()
            else:
                spec.callback(checked)

        action = QAction(self.window)
        action.setObjectName(spec.name)
        action.setMenuRole(_MENU_ROLES.get(spec.name, QAction.MenuRole.NoRole))
        action.setShortcuts([QKeySequence(key) for key in spec.keys.split()])
        action.setCheckable(spec.checked is not None)
        action.setChecked(bool(spec.checked))
        action.triggered.connect(trigger)
        return set_texts(action, spec.text, spec.tip)
