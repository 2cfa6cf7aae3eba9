"""The files that were last opened or saved."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from app.desk import Desk
from app.files.shelf import Shelf
from app.opening import Source
from app.preferences import preferences
from app.wording import menu_text, plain_tip
from engine.mdp import World
from engine.words import phrase, tr
from engine.worlds import built_in_worlds

MOST_RECENT = 10


def recent_files() -> list[Path]:
    stored = preferences().value("recent") or []
    names = stored if isinstance(stored, list) else [stored]  # a list of one is read back as its item
    return [Path(str(name)) for name in names]


class RecentMenu(QObject):
    def __init__(self, desk: Desk, shelf: Shelf) -> None:
        super().__init__(desk.window)
        self.opener, self.shelf = desk.opener, shelf
        self.menu = desk.actions.submenu("file", "recent", phrase("Open recent"))
        self.menu.setToolTipsVisible(True)
        self.menu.aboutToShow.connect(self._list)
        for signal in (self.opener.opened, self.opener.experiment, self.opener.table):
            signal.connect(self.remember)

    def remember(self, source: Source) -> None:
        if isinstance(source, World) or str(source).lower() in built_in_worlds():
            return
        path = Path(source).absolute()
        if os.path.isfile(path) and not self.shelf.find(path):  # noqa: PTH113 (unlike Path's, it never raises)
            paths = [path, *(other for other in recent_files() if other != path)]
            preferences().setValue("recent", list(map(str, paths[:MOST_RECENT])))

    def _list(self) -> None:
        """A file that has gone stays listed, since its disk may come back. Opening it says what is wrong."""
        self.menu.clear()
        for path in recent_files():
            text = menu_text(f"{path.name} · {path.parent.name}")
            self.menu.addAction(text, partial(self.opener.open, path)).setToolTip(plain_tip(str(path)))
        if self.menu.isEmpty():
            self.menu.addAction(tr("Nothing yet")).setEnabled(False)
        else:
            self.menu.addSeparator()
            self.menu.addAction(tr("Clear this list"), lambda: preferences().remove("recent"))
