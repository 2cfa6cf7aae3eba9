"""Has the compiler work behind the board, or says that there is none."""

import os

from PySide6.QtCore import QObject, QTimer

from app.compiling.warmer import Warmer
from app.context import AppContext
from app.preferences import preferences
from engine.i18n import tr
from engine.native import IS_COMPILED, NOT_COMPILED_NOTE

_AFTER_PAINT_MS = 50
_TOLD = "told_not_compiled"


class Compiling(QObject):
    """Loads the run's loop once its board has been drawn, and warms the lessons unless QBOARD_WARM is 0."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.warmer: Warmer | None = None
        if not IS_COMPILED:
            QTimer.singleShot(0, self, self._say_it_is_slow)
            return
        self._timer = QTimer(self, singleShot=True, interval=_AFTER_PAINT_MS)
        self._timer.timeout.connect(self._load_loop)
        context.session.shown.connect(self._load_soon)
        context.screens.switched.connect(self._load_soon)
        if os.environ.get("QBOARD_WARM") != "0":
            self.warmer = Warmer(context.window)
            context.closed.connect(self.warmer.stop)

    def _load_soon(self) -> None:
        self._timer.start()

    def _load_loop(self) -> None:
        """The compiler does one thing at a time, so whatever the user is waiting for goes first."""
        context = self.context
        if context.session.snapshot is None or not context.screens.is_learning:
            return
        if context.session.busy or context.lesson_controller.busy:
            self._load_soon()
        else:
            context.session.load_loop()

    def _say_it_is_slow(self) -> None:
        """Once on each computer, and never over another message."""
        if not preferences().contains(_TOLD) and self.context.banner.isHidden():
            preferences().setValue(_TOLD, True)
            self.context.banner.inform(tr(NOT_COMPILED_NOTE))
