"""Noticing that another program has changed a file."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from engine.errors import InputError
from engine.files.reading import read_text


class Watch(QObject):
    changed = Signal(object)  # the Path, once for each new text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self.text = self._seen = ""
        self._watcher = QFileSystemWatcher(self)
        self._settled = QTimer(self, singleShot=True, interval=200)  # an editor saves in several moves
        self._settled.timeout.connect(self._look)
        self._watcher.fileChanged.connect(self._stir)
        self._watcher.directoryChanged.connect(self._stir)

    def follow(self, path: Path | None, text: str = "") -> None:
        """Watch a file that is taken to hold this text."""
        if (path, text) != (self.path, self.text):
            self.path, self.text, self._seen = path, text, text
            if watched := self._watcher.files() + self._watcher.directories():
                self._watcher.removePaths(watched)
            self._stir()

    def _stir(self) -> None:
        self._settled.start()

    def _look(self) -> None:
        if self.path is not None:
            # A file that was replaced is no longer watched, and its folder tells of its return.
            self._watcher.addPaths([str(self.path), str(self.path.parent)])
            with suppress(InputError):
                if (text := read_text(self.path)) != self._seen:
                    self._seen = text
                    self.changed.emit(self.path)
