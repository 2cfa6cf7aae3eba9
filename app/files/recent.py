"""The files that were last opened or saved."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from app.context import AppContext
from app.preferences import preferences
from app.style.retranslation import menu_text, plain_tip
from engine.core.mdp import World
from engine.files.kept_runs import KeptRuns
from engine.i18n import N_, tr
from engine.worlds import Source, built_in_worlds

MAX_RECENT = 10


def recent_files() -> list[Path]:
    """The newest first."""
    stored = preferences().value("recent") or []
    if not isinstance(stored, list):  # a list of one is read back as its item
        stored = [stored]
    return [Path(str(name)) for name in stored]


def note_recent(path: Path) -> None:
    """Put a file at the top of the list."""
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    preferences().setValue("recent", list(map(str, paths))[:MAX_RECENT])


class RecentMenu(QObject):
    """File ▸ Open recent."""

    def __init__(self, context: AppContext, store: KeptRuns, open_file: Callable[[Path], None]) -> None:
        super().__init__(context.window)
        self.open_file = open_file
        self.store = store
        self.menu = context.actions.submenu("file", "recent", N_("Open recent"))
        self.menu.setToolTipsVisible(True)
        self.menu.aboutToShow.connect(self._list)
        for signal in (context.opener.opened, context.lesson_controller.opened, context.opener.table):
            signal.connect(self.remember)

    def remember(self, source: Source) -> None:
        """List a source, if it is a file of the user's own."""
        if isinstance(source, World) or str(source).lower() in built_in_worlds():
            return
        path = Path(source).absolute()
        if os.path.isfile(path) and not self.store.find(path):  # noqa: PTH113 (unlike Path's, it never raises)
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
