"""Adds the gallery to the window."""

import importlib
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from app.context import AppContext
from app.screens.top_bar import GALLERY
from app.widgets.actions import ActionSpec
from engine.i18n import N_

if TYPE_CHECKING:
    from app.gallery.screen import GalleryScreen

_IMPORT_AFTER_MS = 900  # once the window is up, and before anyone has reached the button


class GalleryFeature(QObject):
    """Registers the gallery's screen and action. The screen is built on first use."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.screen: GalleryScreen | None = None
        self._before = context.screens.current_name  # the last screen other than the gallery
        context.screens.add(GALLERY, N_("Gallery"), self._build)
        tip = N_("Choose a lesson or a world from its picture.")
        context.actions.add("lessons", [ActionSpec(GALLERY, N_("Gallery"), self._toggle, keys="G", tip=tip)])
        context.screens.switched.connect(self._remember_screen)
        QTimer.singleShot(_IMPORT_AFTER_MS, self, lambda: importlib.import_module("app.gallery.screen"))

    def _build(self) -> "GalleryScreen":
        from app.gallery.screen import GalleryScreen

        self.screen = GalleryScreen(self.context)
        self.screen.left.connect(self._toggle)
        return self.screen

    def _remember_screen(self) -> None:
        if self.context.screens.current_name != GALLERY:
            self._before = self.context.screens.current_name

    def _toggle(self) -> None:
        screens = self.context.screens
        if screens.current_name == GALLERY:
            screens.go_to(self._before)
        else:
            screens.go_to(GALLERY)
