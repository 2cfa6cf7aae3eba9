"""Plugging the editor into the window: its tab, and what passes between it and the learner."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from app.context import AppContext
from app.editor.drafts import Drafts, name_of
from app.editor.handover import EDIT, Handover
from app.editor.menu import add_edit_menu
from app.editor.watching import Watches
from app.files.dialogs import choose_file
from app.files.recent import note_recent
from app.style.retranslation import menu_text
from engine.core.mdp import World
from engine.core.reading import read_text
from engine.core.suffixes import WORLD_SUFFIX, has_suffix
from engine.editing.blanks import BLANKS
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.worlds import Source

if TYPE_CHECKING:
    from app.editor.screen import EditScreen


class Editor(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.drafts = Drafts()
        self.screen: EditScreen | None = None
        self.watches = Watches(context.session, self)
        self.handover = Handover(context, self)
        self._met: World | None = None  # the learner's world when the editor last looked
        self._offer = ""  # in the banner; it needs no answer once the tab has changed
        self.watches.changed.connect(self._offer_reload)
        context.screens.add(EDIT, N_("Edit"), self._build)
        add_edit_menu(context.actions, self)
        context.screens.switched.connect(self._switched)
        context.opener.opened.connect(self._opened)
        context.closed.connect(self._close)
        QTimer.singleShot(300, self, self._offer_draft)
        self._enable()

    def _build(self) -> "EditScreen":
        from app.editor.bench import Bench
        from app.editor.screen import EditScreen

        bench = Bench(self, self.drafts)
        bench.session.refused.connect(self.context.banner.refuse)
        bench.session.crashed.connect(self.context.session.crashed)
        self.screen = EditScreen(self.context, bench, self._takes)
        self._try(self._take_learned)
        for file in self.drafts.left_behind():
            if self._try(partial(bench.restore, file)):
                self._met = None
                break
        bench.stack.clear()
        for signal in (bench.changed, bench.stack.indexChanged):
            signal.connect(self._enable)
        return self.screen

    def shown(self) -> "EditScreen":
        self.context.screens.go_to(EDIT)
        assert self.screen is not None
        return self.screen

    @property
    def _learned(self) -> World | None:
        snapshot = self.context.session.snapshot
        return snapshot.world if snapshot else None

    def _try(self, do: Callable[[], object]) -> bool:
        try:
            do()
        except InputError as error:
            self.context.banner.refuse(str(error))
            return False
        return True

    def _enable(self) -> None:
        actions = self.context.actions
        bench = self.screen.bench if self.screen else None
        here = bench if self.context.screens.current_name == EDIT else None
        for name, enabled in {
            "undo": here and here.stack.canUndo(),
            "redo": here and here.stack.canRedo(),
            "maze": here and here.document.rows,
            "discard": here and here.sheet.unsaved,
            "reload": here.sheet.path if here else self.watches.learned.path,
            "apply_world": here,
            "learn_here": here,
        }.items():
            actions[name].setEnabled(bool(enabled))
        if bench is not None:
            self.watches.follow_bench(bench.sheet.path, bench.sheet.saved_text)

    def _switched(self) -> None:
        if self.screen:
            self.context.banner.withdraw(self._offer)
        if self.context.screens.current_name == EDIT and self.screen and self._learned is not self._met:
            if self.screen.bench.sheet.unsaved:
                self._offer_learned(self.screen.bench.sheet.name)
            else:
                self._try(self._take_learned)
        self._enable()

    def _offer_learned(self, name: str) -> None:
        if self.context.banner.isHidden():
            self._offer = tr("These are your unsaved edits of {name}, and not the learner's world.", name=name)
            self.context.banner.inform(
                self._offer, tr("Edit the learner's"), self.context.actions["edit_learned"].trigger
            )

    # Which world is on the bench.

    def _turn(self, do: Callable[[], object]) -> None:
        """Go to another sheet, and say where the edits of this one have gone."""
        screen = self.shown()
        screen.finish_typing()
        left = screen.bench.sheet
        self.context.banner.withdraw(self._offer)
        if self._try(do) and left.unsaved and left is not screen.bench.sheet:
            text = tr("Your edits of {name} are kept under Edit ▸ Unsaved worlds.", name=left.name)
            self.context.banner.inform(text, tr("Go back to them"), partial(self._restore, left.draft))

    def new(self, kind: str) -> None:
        self._turn(lambda: self.shown().bench.open(BLANKS[kind], tr("untitled")))

    def edit_learned(self) -> None:
        self._turn(self._take_learned)

    def _take_learned(self) -> None:
        assert self.screen is not None
        world = self._learned
        watch = self.watches.learned
        bench = self.screen.bench
        self._met = world
        if world is None:
            return
        if not world.text:
            raise InputError(tr("{name} has no file, so it cannot be edited.", name=world.name))
        if watch.path is None:
            bench.open(world.text, world.name)
        else:  # walls may have come and gone under the learner since its file was read
            bench.open(watch.text, world.name, watch.path)
            if world.text != watch.text:
                bench.edit(lambda document: document.of(world.text))

    def ask_for_file(self) -> None:
        kinds = {tr("Worlds"): [WORLD_SUFFIX]}
        choose_file(self.context.window, tr("Edit a world"), kinds, lambda path: self._turn(partial(self._read, path)))

    def _read(self, path: Path) -> None:
        self.shown().bench.open_file(path)
        note_recent(path)

    def _takes(self, path: Path) -> bool:
        """A world that is opened on this tab is meant for editing. All else, and its refusal, is the opener's."""
        from engine.editing.document import Document

        try:
            is_world = has_suffix(path, WORLD_SUFFIX) and bool(Document.of(read_text(path)))
        except InputError:
            return False
        if is_world:
            self._turn(partial(self._read, path))
        return is_world

    def discard(self) -> None:
        bench = self.shown().bench
        bench.edit(lambda _: bench.sheet.saved)

    # Drafts.

    def _offer_draft(self) -> None:
        if self.screen is None and self.context.banner.isHidden() and (files := self.drafts.left_behind()):
            self._offer = tr("Your unsaved edits of {name} have been kept.", name=name_of(files[0]))
            self.context.banner.inform(self._offer, tr("Go back to them"), self.shown)

    def list_drafts(self) -> None:
        menu = self.context.actions.menus["drafts"]
        menu.clear()
        for file in (self.screen.bench.set_aside() if self.screen else []) + self.drafts.left_behind():
            menu.addAction(menu_text(name_of(file)), partial(self._restore, file))
        if menu.isEmpty():
            menu.addAction(tr("There are no others")).setEnabled(False)

    def _restore(self, file: Path) -> None:
        self._turn(lambda: self.shown().bench.restore(file))

    def _close(self) -> None:
        if self.screen is not None:
            self.screen.finish_typing()
            self._try(self.screen.bench.close)
        self.drafts.release()

    # Files that another program changes.

    def _opened(self, source: Source) -> None:
        if source is self._met and self.screen is not None:
            self.watches.learned.follow(self.watches.edited.path, self.watches.edited.text)
        elif (world := self._learned) is not None:
            is_file = has_suffix(source, WORLD_SUFFIX) and not self.context.lesson_controller.lesson
            path = Path(str(source)).absolute() if is_file else None
            self.watches.learned.follow(path, world.text)
        self._enable()

    def _offer_reload(self, path: Path) -> None:
        text = tr("Another program has changed {name}.", name=path.name)
        self.context.banner.inform(text, tr("Reload"), partial(self.reload, path))

    def reload(self, path: Path | None = None) -> None:
        """Read a file again: by default, that of the screen on show. The learner starts a new run in it."""
        editing = self.context.screens.current_name == EDIT
        edited = self.watches.edited.path
        path = path or (edited if editing else self.watches.learned.path)
        if path is not None and path == edited and (editing or not self.watches.of_runs(path)):
            self._turn(lambda: self.shown().bench.open_file(path))
        elif path is not None:
            self.context.opener.open(path)

    # To the learner.

    def learn_here(self) -> None:
        self._hand_over(self.context.opener.open)

    def apply_to_run(self) -> None:
        self._hand_over(self.handover.apply)

    def _hand_over(self, then: Callable[[World], None]) -> None:
        def send(world: World) -> None:
            self._met = world
            then(world)

        screen = self.shown()
        screen.finish_typing()
        screen.bench.build(send)
