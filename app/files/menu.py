"""The File menu, files dropped on the window, and the window's title."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent

from app.actions import Entry
from app.desk import Desk
from app.files.dialogs import choose_file, files_in
from app.files.keeping import Keeper
from app.files.ledger import Ledger
from app.files.recent import RecentMenu
from app.files.saving import Saver
from app.files.shelf import Shelf
from app.files.writer import Writer
from app.preferences import home
from engine.files.suffixes import RUN_SUFFIX, TABLE_SUFFIXES, WORLD_SUFFIX
from engine.words import phrase, tr


class FileMenu(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.window)
        self.desk, shelf, writer = desk, Shelf(home() / "kept"), Writer(self)
        tip = phrase("Open a world, a saved run, a lesson or a table of steps.")
        desk.actions.add("file", [Entry("open", phrase("Open…"), self._choose, "Ctrl+O", tip)])
        self.ledger, self.recent = Ledger(desk, shelf), RecentMenu(desk, shelf, self.open)
        self.keeper, self.saver = Keeper(desk, self.ledger, writer), Saver(desk, self.ledger, writer)
        desk.actions.add("file", [
            Entry("save", phrase("Save"), self._save, "Ctrl+S"),
            Entry("save_as", phrase("Save as…"), self._save_as, "Ctrl+Shift+S"),
        ])  # fmt: skip
        desk.learn.saver = self.saver
        writer.told.connect(desk.banner.mention)
        writer.refused.connect(desk.banner.refuse)
        writer.crashed.connect(desk.session.crashed)
        self.saver.saved.connect(self.recent.remember)
        for signal in (self.saver.saved, desk.session.busy_changed, desk.switcher.switched):
            signal.connect(self.refresh)
        desk.closed.connect(self._finish)
        desk.window.setAcceptDrops(True)
        desk.window.installEventFilter(self)

    def open(self, path: Path) -> None:
        if not self.desk.switcher.current.takes(path):
            self.desk.opener.open(path)

    def refresh(self) -> None:
        desk, screen, run = self.desk, self.desk.switcher.current, self.ledger.current
        name, modified = screen.windowTitle().replace("[*]", ""), screen.isWindowModified()
        if screen is not desk.learn:
            screen.installEventFilter(self)
        elif run is not None:
            name, modified = run.path.name if run.path else run.name, run.modified
        desk.window.setWindowTitle(name.replace("[*]", "[*][*]") + "[*] — qboard" if name else "qboard[*]")
        desk.window.setWindowModified(modified)
        for action in ("save", "save_as"):
            desk.actions[action].setEnabled(screen.saver is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QDropEvent) and watched is self.desk.window and (files := files_in(event.mimeData())):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the file
            event.accept()
            if event.type() == QEvent.Type.Drop:
                self.open(files[0])
            return True
        retitled = event.type() in (QEvent.Type.WindowTitleChange, QEvent.Type.ModifiedChange)
        if retitled and watched is self.desk.switcher.current:
            self.refresh()
        return False

    def _choose(self) -> None:
        kinds = {
            tr("Saved runs"): [RUN_SUFFIX],
            tr("Worlds and lessons"): [WORLD_SUFFIX],
            tr("Tables of steps"): list(TABLE_SUFFIXES),
        }
        every = {tr("All that qboard opens"): [suffix for suffixes in kinds.values() for suffix in suffixes]}
        choose_file(self.desk.window, tr("Open"), every | kinds, self.open)

    def _save(self) -> None:
        if saver := self.desk.switcher.current.saver:
            saver.save()

    def _save_as(self) -> None:
        if saver := self.desk.switcher.current.saver:
            saver.save_as()

    def _finish(self) -> None:
        """Saves come first: one that fails leaves its run to be kept."""
        self.saver.finish()
        self.keeper.finish()
