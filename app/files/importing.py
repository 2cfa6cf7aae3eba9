"""What the window says and asks when a bare map, a table of transitions or a Q table is opened."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from app.context import AppContext
from app.control.opening import MapQuestion
from app.files.map_dialog import MapDialog
from app.files.recent import note_recent
from app.widgets.file_dialogs import choose_destination, choose_file
from engine.core.mdp import World
from engine.core.suffixes import TABLE_SUFFIXES, WORLD_SUFFIX
from engine.errors import InputError
from engine.files.kept_runs import file_name
from engine.i18n import listing, tr
from engine.worlds import Source, write_world


class Importer(QObject):
    """Shows what was assumed, offers to save the world as TOML, and asks about a map's characters."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self._message = ""  # about the world on show
        context.opener.opened.connect(self._opened)
        context.opener.q_opened.connect(self._q_opened)
        context.opener.unclear_map.connect(self._unclear_map)

    def choose_q_table(self) -> None:
        """Ask for a Q table, and open it onto the world on the board."""
        kinds = {tr("Tables"): TABLE_SUFFIXES}
        choose_file(self.context.window, tr("Open a Q table"), kinds, self.context.opener.open_q)

    def _opened(self, source: Source) -> None:
        self.context.banner.withdraw(self._message)
        snapshot = self.context.session.snapshot
        if isinstance(source, str | Path) and snapshot is not None and snapshot.world.assumptions:
            world = snapshot.world
            self._message = f"{Path(source).name}: " + " ".join(world.assumptions)
            self.context.banner.inform(self._message, tr("Save as TOML…"), partial(self._save, world, Path(source)))

    def _q_opened(self, world: World, path: Path) -> None:
        note_recent(path)
        self._message = " ".join(
            [f"{path.name}:", *world.assumptions, tr("Set γ to the one that it was learned with.")]
        )
        as_starting_q = partial(self.context.opener.table.emit, path)
        self.context.banner.inform(self._message, tr("Use in a worked solution"), as_starting_q)

    def _save(self, world: World, source: Path) -> None:
        def write(path: Path) -> None:
            try:
                write_world(world, path)
            except InputError as error:
                banner.refuse(str(error))
                return
            note_recent(path)
            banner.inform_briefly(tr("Saved as {path}.", path=path.name))

        banner = self.context.banner
        suggested = source.absolute().with_name(file_name(world.name) + WORLD_SUFFIX)
        choose_destination(banner, tr("Save the world"), {tr("Worlds"): WORLD_SUFFIX}, suggested, write)

    def _unclear_map(self, question: MapQuestion) -> None:
        if question.may_ask:
            self._ask(question)
            return
        symbols = listing(f"'{symbol}'" for symbol in question.bare_map.unknown)
        text = tr("The map has characters with no meaning yet: {symbols}.", symbols=symbols)
        self.context.banner.refuse(f"{question.name}: {text}", tr("Say what they are…"), partial(self._ask, question))

    def _ask(self, question: MapQuestion) -> None:
        def answer(meanings: Mapping[str, str]) -> None:
            try:
                question.then(meanings)
            except InputError as error:
                self.context.banner.refuse(f"{question.name}: {error}")

        MapDialog(self.context.window, question.name, question.bare_map, answer).open()
