"""Noticing that another program has changed a file."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from engine.core.reading import read_text
from engine.errors import InputError


class FileWatch(QObject):
    """Watches one file for changes to its text."""

    changed = Signal(object)  # the Path, once for each new text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self.text = ""
        self._seen = ""
        self._watcher = QFileSystemWatcher(self)
        self._check_timer = QTimer(self, singleShot=True, interval=200)  # an editor saves in several operations
        self._check_timer.timeout.connect(self._check_file)
        self._watcher.fileChanged.connect(self._schedule_check)
        self._watcher.directoryChanged.connect(self._schedule_check)

    def follow(self, path: Path | None, text: str = "") -> None:
        """Watch a file that is taken to hold this text."""
        if (path, text) != (self.path, self.text):
            self.path = path
            self.text = text
            self._seen = text
            if watched := self._watcher.files() + self._watcher.directories():
                self._watcher.removePaths(watched)
            self._schedule_check()

    def _schedule_check(self) -> None:
        self._check_timer.start()

    def _check_file(self) -> None:
        if self.path is not None:
            # A file that was replaced is no longer watched, so its folder is watched too.
            self._watcher.addPaths([str(self.path), str(self.path.parent)])
            with suppress(InputError):
                if (text := read_text(self.path)) != self._seen:
                    self._seen = text
                    self.changed.emit(self.path)
