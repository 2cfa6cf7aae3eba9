"""Following the file of the lesson that is being given, while another program edits it."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject

from app.context import AppContext
from app.files.watch import FileWatch
from engine.core.reading import read_text
from engine.errors import InputError


class Reloading(QObject):
    """Has a lesson of the user's own read again whenever its file changes."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.controller = context.lesson_controller
        self.watch = FileWatch(self)
        self.watch.changed.connect(self._reload)
        self.controller.opened.connect(self._follow)
        self.controller.reloaded.connect(context.banner.clear_refusal)

    def _follow(self, path: Path) -> None:
        with suppress(InputError):
            self.watch.follow(path, read_text(path))

    def _reload(self, path: Path) -> None:
        if self.controller.lesson is not None and self.controller.lesson.path == path:
            self.controller.reload()
        else:
            self.watch.follow(None)
