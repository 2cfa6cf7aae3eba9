"""Noticing that another program has changed a world's file."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.control.opening import FIRST_WORLDS
from app.control.session import Session
from app.files.watch import FileWatch
from engine.core.mdp import World


class FileWatches(QObject):
    """Watches the file being edited, and the world file of each family's run."""

    changed = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.edited = FileWatch(self)
        self._runs = {family: FileWatch(self) for family in FIRST_WORLDS}
        for watch in (self.edited, *self._runs.values()):
            watch.changed.connect(self.changed)

    @property
    def current_run(self) -> FileWatch:
        """The watch on the current run's world file."""
        snapshot = self.session.snapshot
        return self._runs[snapshot.world.family if snapshot else World.family]

    def of_runs(self, path: Path | None) -> list[FileWatch]:
        """The runs' watches on this path."""
        return [watch for watch in self._runs.values() if watch.path == path]

    def follow_edited(self, path: Path | None, text: str) -> None:
        """Watch the editor's file. A text that the editor saved or reloaded is not reported for the runs either."""
        if path is not None and path == self.edited.path and text != self.edited.text:
            for watch in self.of_runs(path):
                watch.follow(path, text)
        self.edited.follow(path, text)
