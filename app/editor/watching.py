"""Noticing that another program has changed a file."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from app.control.opening import FIRST_WORLDS
from app.control.session import Session
from engine.core.mdp import World
from engine.core.reading import read_text
from engine.errors import InputError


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
            self.path = path
            self.text = text
            self._seen = text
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


class Watches(QObject):
    """The file on the bench, and those of the two runs."""

    changed = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.edited = Watch(self)
        self._runs = {family: Watch(self) for family in FIRST_WORLDS}
        for watch in (self.edited, *self._runs.values()):
            watch.changed.connect(self.changed)

    @property
    def learned(self) -> Watch:
        """That of the run on show."""
        snapshot = self.session.snapshot
        return self._runs[snapshot.world.family if snapshot else World.family]

    def of_runs(self, path: Path | None) -> list[Watch]:
        return [watch for watch in self._runs.values() if watch.path == path]

    def follow_bench(self, path: Path | None, text: str) -> None:
        """What the editor has just saved or reloaded is no news to the learner either."""
        if path is not None and path == self.edited.path and text != self.edited.text:
            for watch in self.of_runs(path):
                watch.follow(path, text)
        self.edited.follow(path, text)
