"""Language, theme and type size, which are remembered; and presentation mode."""

import sys
from functools import partial

from PySide6.QtCore import QEvent, QLibraryInfo, QObject, Qt, QTimer, QTranslator, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from app.preferences import chosen_language, preferences
from app.style import theme
from app.style.retranslation import refresh_all
from app.style.sheet import style_sheet
from app.widgets.actions import Actions, ActionSpec
from engine import i18n
from engine.i18n import N_

SIZES = {"small": (N_("Small"), 0.88), "normal": (N_("Normal"), 1.0), "large": (N_("Large"), 1.15)}
_PRESENTATION_SCALE = 1.3  # times the type size
_SMALLEST_WINDOW = (1024, 720)  # in which the layout holds the base type


def _presentation_keys() -> str:
    """The first is the one that the menu shows. A clicker sends F5, but on a Mac laptop that key starts dictation."""
    if sys.platform == "darwin":
        return "Ctrl+Shift+P F5 Shift+F5"
    return "F5 Shift+F5 Ctrl+Shift+P"


class Appearance(QObject):
    """Applies and stores the choices of the View menu, and scales the type with the window."""

    presenting_changed = Signal(bool)

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.window = window
        stored = preferences()
        self.dark = stored.value("theme") == "dark"
        self.size = str(stored.value("size", "normal"))
        self.presenting = False
        self._state_before = window.windowState()
        self._translator = QTranslator(self)  # for Qt's own dialogs
        self._resized = QTimer(self, singleShot=True, interval=0)
        self._resized.timeout.connect(self._follow_size)
        self.curtain = QWidget(window, autoFillBackground=True)
        self.curtain.setPalette(QPalette(Qt.GlobalColor.black))
        self.curtain.hide()
        self._load_language(chosen_language())
        self._apply_theme()
        window.installEventFilter(self)

    def add_actions(self, actions: Actions) -> None:
        """Add its part of the View menu."""
        self.actions = actions
        tip = N_("Full screen and large type, for a projector.")
        actions.add(
            "view",
            [
                ActionSpec(
                    "present", N_("Presentation mode"), self.present, keys=_presentation_keys(), tip=tip, checked=False
                ),
                ActionSpec("dark", N_("Dark theme"), self.set_dark, checked=self.dark),
            ],
        )
        actions.add(None, [ActionSpec("blank", N_("Blank the screen while presenting"), self.blank, keys=".")])
        actions.submenu("view", "size", N_("Type size"))
        sizes = [
            ActionSpec(f"size_{name}", title, partial(self.set_size, name), checked=name == self.size)
            for name, (title, _) in SIZES.items()
        ]
        actions.add("size", sizes, exclusive=True)
        actions.submenu("view", "language", N_("Language · Lingua")).aboutToShow.connect(self._name_languages)
        actions.add(
            "language",
            [
                ActionSpec(f"language_{code}", code, partial(self.set_language, code), checked=code == i18n.language())
                for code in i18n.languages()
            ],
            exclusive=True,
        )

    def _name_languages(self) -> None:
        """The names come from Babel, for which the first paint must not wait."""
        for code in i18n.languages():
            self.actions[f"language_{code}"].setText(i18n.language_name(code))

    def set_language(self, code: str, *_: bool) -> None:
        preferences().setValue("language", code)
        self._load_language(code)
        self._restyle()

    def set_dark(self, dark: bool) -> None:
        self.dark = dark
        preferences().setValue("theme", "dark" if dark else "light")
        self._restyle()

    def set_size(self, size: str, *_: bool) -> None:
        self.size = size
        preferences().setValue("size", size)
        self._restyle()

    def present(self, presenting: bool) -> None:
        """Enter or leave presentation mode."""
        if presenting != self.presenting:
            self.presenting = presenting
            self.actions["present"].setChecked(presenting)
            self.curtain.hide()
            self.window.menuBar().setVisible(not presenting)
            if presenting:
                self._state_before = self.window.windowState()
                self.window.setWindowState(Qt.WindowState.WindowFullScreen)
            else:
                self.window.setWindowState(self._state_before)
            self.presenting_changed.emit(presenting)
            self._restyle()

    def blank(self) -> None:
        """While presenting, turn the window black, or back again."""
        self.curtain.setGeometry(self.window.rect())
        self.curtain.raise_()
        self.curtain.setVisible(self.presenting and not self.curtain.isVisible())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._resized.start()
        return False

    def _load_language(self, code: str) -> None:
        i18n.set_language(code)
        QApplication.removeTranslator(self._translator)
        if self._translator.load(
            f"qtbase_{i18n.language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        ):
            QApplication.installTranslator(self._translator)

    def _pixels(self) -> int:
        """Type grows with the window, since a larger window is more often a projector than a nearer reader."""
        room = min(self.window.width() / _SMALLEST_WINDOW[0], self.window.height() / _SMALLEST_WINDOW[1])
        wanted = max(1.0, room) ** 0.75 * SIZES.get(self.size, SIZES["normal"])[1]
        pixels = theme.BASE_PIXELS * min(wanted, room * 1.08)
        if self.presenting:
            pixels *= _PRESENTATION_SCALE
        return round(pixels)

    def _follow_size(self) -> None:
        if self._pixels() != theme.em():
            self._restyle()

    def _apply_theme(self) -> None:
        theme.apply(theme.DARK if self.dark else theme.LIGHT, self._pixels())
        self.window.setStyleSheet(style_sheet())

    def _restyle(self) -> None:
        self._apply_theme()
        refresh_all(self.window)
        self.window.update()
