"""The File menu, files dropped on the window, and the window's title."""

from itertools import chain
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent

from app.context import AppContext
from app.files.autosave import Autosave
from app.files.importing import Importer
from app.files.open_runs import OpenRuns
from app.files.recent import RecentMenu
from app.files.saving import Saver
from app.files.writer import Writer
from app.widgets.actions import ActionSpec
from app.widgets.file_dialogs import choose_file, files_in
from engine.core.suffixes import MAP_SUFFIXES, RUN_SUFFIX, TABLE_SUFFIXES, WORLD_SUFFIX
from engine.files.kept_runs import KeptRuns
from engine.i18n import N_, tr


class FileMenu(QObject):
    """Builds the File menu, and the objects that open, save and autosave runs."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        store = KeptRuns()
        writer = Writer(self)
        tip = N_("Open a world, a saved run, a lesson, a bare map or a table.")
        q_tip = N_("Show a Q table that a program saved on this world's board, beside the truth.")
        self.importer = Importer(context)
        context.actions.add(
            "file",
            [
                ActionSpec("open", N_("Open…"), self._choose, "Ctrl+O", tip),
                ActionSpec("open_q", N_("Open a Q table…"), self.importer.choose_q_table, tip=q_tip),
            ],
        )
        self.open_runs = OpenRuns(context, store)
        self.recent = RecentMenu(context, store, self.open)
        self.autosave = Autosave(context, self.open_runs, writer)
        self.saver = Saver(context, self.open_runs, writer)
        context.actions.add(
            "file",
            [
                ActionSpec("save", N_("Save"), self._save, "Ctrl+S"),
                ActionSpec("save_as", N_("Save as…"), self._save_as, "Ctrl+Shift+S"),
            ],
        )
        context.learn.saver = self.saver
        writer.told.connect(context.banner.inform_briefly)
        writer.refused.connect(context.banner.refuse)
        writer.crashed.connect(context.session.crashed)
        self.saver.saved.connect(self.recent.remember)
        for signal in (self.saver.saved, context.session.busy_changed, context.screens.switched):
            signal.connect(self.refresh)
        context.screens.title_changed.connect(self.refresh)
        context.closed.connect(self._finish)
        context.window.setAcceptDrops(True)
        context.window.installEventFilter(self)

    def open(self, path: Path) -> None:
        """Open a file, on the present screen if that has a use for it."""
        if not self.context.screens.current.takes(path):
            self.context.opener.open(path, may_ask=True)

    def refresh(self) -> None:
        """Update the window's title and the Save actions."""
        context = self.context
        screen = self.context.screens.current
        run = self.open_runs.current
        name = screen.windowTitle().replace("[*]", "")
        modified = screen.isWindowModified()
        if context.screens.is_learning and run is not None:
            name = run.title
            modified = run.modified
        if name:
            context.window.setWindowTitle(name.replace("[*]", "[*][*]") + "[*] — qboard")
        else:
            context.window.setWindowTitle("qboard[*]")
        context.window.setWindowModified(modified)
        for action in ("save", "save_as"):
            context.actions[action].setEnabled(screen.saver is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QDropEvent) and watched is self.context.window and (files := files_in(event.mimeData())):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the file
            event.accept()
            if event.type() == QEvent.Type.Drop:
                self.open(files[0])
            return True
        return False

    def _choose(self) -> None:
        kinds = {
            tr("Saved runs"): [RUN_SUFFIX],
            tr("Worlds and lessons"): [WORLD_SUFFIX],
            tr("Maps"): list(MAP_SUFFIXES),
            tr("Tables"): list(TABLE_SUFFIXES),
        }
        every = {tr("All that qboard opens"): list(dict.fromkeys(chain.from_iterable(kinds.values())))}
        choose_file(self.context.window, tr("Open"), every | kinds, self.open)

    def _save(self) -> None:
        if saver := self.context.screens.current.saver:
            saver.save()

    def _save_as(self) -> None:
        if saver := self.context.screens.current.saver:
            saver.save_as()

    def _finish(self) -> None:
        """Saves come first: one that fails leaves its run to the autosave."""
        self.saver.finish()
        self.autosave.finish()
