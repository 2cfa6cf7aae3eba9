"""The files that were last opened or saved."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from app.context import AppContext
from app.files.autosave_store import AutosaveStore
from app.preferences import preferences
from app.style.retranslation import menu_text, plain_tip
from engine.core.mdp import World
from engine.i18n import N_, tr
from engine.worlds import Source, built_in_worlds

MAX_RECENT = 10


def recent_files() -> list[Path]:
    stored = preferences().value("recent") or []
    names = stored if isinstance(stored, list) else [stored]  # a list of one is read back as its item
    return [Path(str(name)) for name in names]


def note_recent(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    preferences().setValue("recent", list(map(str, paths))[:MAX_RECENT])


class RecentMenu(QObject):
    def __init__(self, context: AppContext, shelf: AutosaveStore, open_file: Callable[[Path], None]) -> None:
        super().__init__(context.window)
        self.open_file = open_file
        self.shelf = shelf
        self.menu = context.actions.submenu("file", "recent", N_("Open recent"))
        self.menu.setToolTipsVisible(True)
        self.menu.aboutToShow.connect(self._list)
        for signal in (context.opener.opened, context.opener.experiment, context.opener.table):
            signal.connect(self.remember)

    def remember(self, source: Source) -> None:
        if isinstance(source, World) or str(source).lower() in built_in_worlds():
            return
        path = Path(source).absolute()
        if os.path.isfile(path) and not self.shelf.find(path):  # noqa: PTH113 (unlike Path's, it never raises)
            note_recent(path)

    def _list(self) -> None:
        """A file that has gone stays listed, since its disk may come back. Opening it says what is wrong."""
        self.menu.clear()
        for path in recent_files():
            text = menu_text(f"{path.name} · {path.parent.name}")
            self.menu.addAction(text, partial(self.open_file, path)).setToolTip(plain_tip(str(path)))
        if self.menu.isEmpty():
            self.menu.addAction(tr("Nothing yet")).setEnabled(False)
        else:
            self.menu.addSeparator()
            self.menu.addAction(tr("Clear this list"), lambda: preferences().remove("recent"))
