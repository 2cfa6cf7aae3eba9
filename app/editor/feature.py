"""Adds the editor to the window: its screen, its commands, and the exchange of worlds with the learner."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, QTimer
from PySide6.QtGui import QGuiApplication, QUndoStack

from app.context import AppContext
from app.control.opening import MapQuestion
from app.control.other_files import UnclearMap, unclear_map
from app.editor.apply import EDIT, WorldApplier
from app.editor.drafts import Drafts, name_of
from app.editor.menu import add_edit_menu
from app.editor.watching import FileWatches
from app.files.recent import note_recent
from app.style.retranslation import menu_text
from app.widgets.actions import ActionSpec
from app.widgets.banner import Refusals
from app.widgets.file_dialogs import choose_file, files_in
from engine.core.mdp import World
from engine.core.reading import read_text
from engine.core.suffixes import MAP_SUFFIXES, TABLE_SUFFIXES, WORLD_SUFFIX, has_suffix
from engine.editing.blanks import BLANKS
from engine.errors import InputError, located
from engine.i18n import N_, tr
from engine.parsing.cells import normalized
from engine.worlds import Source, convert, is_world_file, source_text, world_name
from engine.worlds.imported.conversion import Conversion
from engine.worlds.imported.forms import holds_world

if TYPE_CHECKING:
    from app.editor.screen import EditScreen

_LONG_TEXT = 10_000  # characters, which take about a frame to read


class Editor(QObject):
    """Carries out the Edit menu's commands. Its screen is imported and built on first use, for a quick start."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self.drafts = Drafts()
        self.screen: EditScreen | None = None
        self.watches = FileWatches(context.session, self)
        self.applier = WorldApplier(context, self)
        self._synced_world: World | None = None  # the learner's world when the editor last looked
        self._refusals = Refusals(context.banner)
        self._offer = ""  # the banner's text, which is withdrawn when the screen changes
        self._assumed = ""  # the banner's text about a world that was converted
        self.watches.changed.connect(self._offer_reload)
        context.screens.add(EDIT, N_("Edit"), self._build)
        tip = N_("Change this world, or draw another.")
        context.actions.add("edit", [ActionSpec("edit_world", N_("Edit this world"), self.show_screen, tip=tip)])
        context.screens.add_to_world_list(context.actions["edit_world"])
        add_edit_menu(context.actions, self)
        context.screens.switched.connect(self._switched)
        context.opener.opened.connect(self._opened)
        context.closed.connect(self._close)
        QTimer.singleShot(300, self, self._offer_draft)
        self._update_actions()

    def _build(self) -> "EditScreen":
        from app.editor.controller import EditController
        from app.editor.screen import EditScreen

        controller = EditController(self, self.drafts)
        controller.session.refused.connect(self._refusals.show)
        controller.session.crashed.connect(self.context.session.crashed)
        self.screen = EditScreen(self.context, controller, self._takes)
        self._try(self._open_learner_world)
        for file in self.drafts.abandoned():
            if self._try(partial(controller.restore, file)):
                self._synced_world = None
                break
        controller.stack.clear()
        for signal in (controller.changed, controller.stack.indexChanged):
            signal.connect(self._update_actions)
        return self.screen

    def show_screen(self) -> "EditScreen":
        """Switch to the Edit screen, and return it."""
        self.context.screens.go_to(EDIT)
        assert self.screen is not None
        return self.screen

    def undo_stack(self) -> QUndoStack:
        """That of the screen on show, or else the edited world's."""
        stack = self.context.screens.current.undo_stack
        if stack is None:
            return self.show_screen().controller.stack
        return stack

    @property
    def _learner_world(self) -> World | None:
        snapshot = self.context.session.snapshot
        return snapshot.world if snapshot else None

    def _try(self, action: Callable[[], object]) -> bool:
        """Call `action`, and show its `InputError` in the banner. Returns whether it succeeded."""
        try:
            action()
        except InputError as error:
            self._refusals.show(str(error))
            return False
        return True

    def _update_actions(self) -> None:
        actions = self.context.actions
        is_editing = self.context.screens.current_name == EDIT
        if self.screen and is_editing:
            controller = self.screen.controller
            actions["undo"].setEnabled(controller.stack.canUndo())
            actions["redo"].setEnabled(controller.stack.canRedo())
            actions["maze"].setEnabled(bool(controller.document.rows))
            actions["discard"].setEnabled(controller.buffer.unsaved)
            actions["reload"].setEnabled(controller.buffer.path is not None)
            actions["paste_world"].setEnabled(True)
            actions["apply_world"].setEnabled(True)
            actions["learn_here"].setEnabled(True)
        else:
            for name in ("maze", "discard", "paste_world", "apply_world", "learn_here"):
                actions[name].setEnabled(False)
            if self.context.screens.current.undo_stack is None:
                actions["undo"].setEnabled(False)
                actions["redo"].setEnabled(False)
            actions["reload"].setEnabled(self.watches.current_run.path is not None)
        if self.screen:
            buffer = self.screen.controller.buffer
            self.watches.follow_edited(buffer.path, buffer.saved_text)

    def _switched(self) -> None:
        if self.screen:
            self.context.banner.withdraw(self._offer)
        if self.context.screens.current_name == EDIT and self.screen and self._learner_world is not self._synced_world:
            if self.screen.controller.buffer.unsaved:
                self._offer_learner_world(self.screen.controller.buffer.name)
            else:
                self._try(self._open_learner_world)
        self._update_actions()

    def _offer_learner_world(self, name: str) -> None:
        if self.context.banner.isHidden():
            self._offer = tr("These are your unsaved edits of {name}, and not the learner's world.", name=name)
            self.context.banner.inform(
                self._offer, tr("Edit the learner's"), self.context.actions["edit_learned"].trigger
            )

    # Which world is being edited.

    def _switch_buffer(self, action: Callable[[], object], assumptions: Sequence[str] = ()) -> None:
        """Call `action`, which opens another buffer. Say what was assumed, and where any unsaved edits are kept."""
        screen = self.show_screen()
        screen.finish_typing()
        previous = screen.controller.buffer
        self.context.banner.withdraw(self._offer)
        self.context.banner.withdraw(self._assumed)
        self._refusals.withdraw()
        if not self._try(action):
            return
        if previous.unsaved and previous is not screen.controller.buffer:
            text = tr("Your edits of {name} are kept under Edit ▸ Unsaved worlds.", name=previous.name)
            self.context.banner.inform(
                " ".join([*assumptions, text]), tr("Go back to them"), partial(self._restore, previous.draft)
            )
        elif assumptions:
            self._assumed = " ".join(assumptions)
            self.context.banner.inform(self._assumed)

    def new(self, kind: str) -> None:
        """Open a blank world of a kind in `BLANKS`."""
        self._switch_buffer(lambda: self.show_screen().controller.open(BLANKS[kind], tr("untitled")))

    def edit_learner_world(self) -> None:
        """Open the world of the current run."""
        self._switch_buffer(self._open_learner_world)

    def _open_learner_world(self) -> None:
        assert self.screen is not None
        world = self._learner_world
        watch = self.watches.current_run
        controller = self.screen.controller
        self._synced_world = world
        if world is None:
            return
        if not world.text:
            raise InputError(tr("{name} has no file, so it cannot be edited.", name=world.name))
        if watch.path is None:
            controller.open(world.text, world.name)
        else:  # walls may have come and gone under the learner since its file was read
            controller.open(watch.text, world.name, watch.path)
            if world.text != watch.text:
                controller.edit(lambda document: document.of(world.text))

    def ask_for_file(self) -> None:
        """Ask for a world file, and open it."""
        kinds = {tr("Worlds"): [WORLD_SUFFIX, *dict.fromkeys(MAP_SUFFIXES + TABLE_SUFFIXES)]}
        choose_file(self.context.window, tr("Edit a world"), kinds, self._open_file)

    def paste(self) -> None:
        """Open the clipboard's text, or the file that was copied, as a world of its own."""
        clipboard = QGuiApplication.clipboard()
        if files := files_in(clipboard.mimeData() or QMimeData()):
            self._open_file(files[0])
        elif clipboard.text().strip():
            self._try(partial(self._convert, normalized(clipboard.text()), None))
        else:
            self._refusals.show(tr("The clipboard holds no text."))

    def _open_file(self, path: Path) -> None:
        self._try(partial(self._read, path))

    def _read(self, path: Path) -> None:
        def open_file() -> None:
            self.show_screen().controller.open_file(path)
            note_recent(path)

        with located(path):
            text = source_text(path)
        if has_suffix(path, WORLD_SUFFIX) or is_world_file(text):
            self._switch_buffer(open_file)
        else:
            self._convert(text, path)

    def _convert(self, text: str, path: Path | None, answers: Mapping[str, str] | None = None) -> None:
        """Open a world in any form, after asking about a map's unknown characters. The worker reads a long text."""

        def read() -> UnclearMap | Conversion:
            from engine.editing.document import Document

            with located(path) if path and answers is None else nullcontext():
                if answers is None and (unclear := unclear_map(text)):
                    return unclear
                conversion = convert(text, answers)
                Document.of(conversion.text)  # which remembers what it has read
            return conversion

        def show(result: UnclearMap | Conversion | InputError) -> None:
            if isinstance(result, InputError):
                self.context.banner.refuse(str(result))
            elif isinstance(result, UnclearMap):
                name = path.name if path else tr("Paste a world")
                then = partial(self._convert, text, path)
                self.context.opener.unclear_map.emit(MapQuestion(name, result.bare_map, then))
            else:
                self._open_converted(result, path)

        if len(text) > _LONG_TEXT:
            self.show_screen().controller.session.attempt(read, show)
        else:
            show(read())

    def _open_converted(self, conversion: Conversion, path: Path | None) -> None:
        """The buffer has no file, so that Save never writes TOML over the map or the table."""
        controller = self.show_screen().controller
        if path is None:
            self._switch_buffer(partial(controller.open_pasted, conversion.text), conversion.assumptions)
        else:
            self._switch_buffer(partial(controller.open, conversion.text, world_name(path)), conversion.assumptions)
            note_recent(path)

    def _takes(self, path: Path) -> bool:
        """Open a path for editing if it is a readable world file. Returns False to leave it to the opener."""
        from engine.editing.document import Document

        try:
            if has_suffix(path, WORLD_SUFFIX):
                is_world = bool(Document.of(read_text(path)))
            else:
                is_world = holds_world(source_text(path))
        except InputError:
            return False
        if is_world:
            self._open_file(path)
        return is_world

    def discard(self) -> None:
        """Go back to the saved document, as an edit that can be undone."""
        controller = self.show_screen().controller
        controller.edit(lambda _: controller.buffer.saved)

    # Drafts.

    def _offer_draft(self) -> None:
        if self.screen is None and self.context.banner.isHidden() and (files := self.drafts.abandoned()):
            self._offer = tr("Your unsaved edits of {name} have been kept.", name=name_of(files[0]))
            self.context.banner.inform(self._offer, tr("Go back to them"), self.show_screen)

    def list_drafts(self) -> None:
        """Fill the menu of unsaved worlds."""
        menu = self.context.actions.menus["drafts"]
        menu.clear()
        files = self.drafts.abandoned()
        if self.screen:
            files = self.screen.controller.other_drafts() + files
        for file in files:
            menu.addAction(menu_text(name_of(file)), partial(self._restore, file))
        if menu.isEmpty():
            menu.addAction(tr("There are no others")).setEnabled(False)

    def _restore(self, file: Path) -> None:
        self._switch_buffer(lambda: self.show_screen().controller.restore(file))

    def _close(self) -> None:
        if self.screen is not None:
            self.screen.finish_typing()
            self._try(self.screen.controller.close)
        self.drafts.release()

    # Files that another program changes.

    def _opened(self, source: Source) -> None:
        if source is self._synced_world and self.screen is not None:
            self.watches.current_run.follow(self.watches.edited.path, self.watches.edited.text)
        elif (world := self._learner_world) is not None:
            path = None
            if has_suffix(source, WORLD_SUFFIX):
                path = Path(str(source)).absolute()
            self.watches.current_run.follow(path, world.text)
        self._update_actions()

    def _offer_reload(self, path: Path) -> None:
        text = tr("Another program has changed {name}.", name=path.name)
        self.context.banner.inform(text, tr("Reload"), partial(self.reload, path))

    def reload(self, path: Path | None = None) -> None:
        """Read a file again: by default, that of the screen on show. The learner starts a new run in it."""
        editing = self.context.screens.current_name == EDIT
        edited = self.watches.edited.path
        if path is None:
            path = edited if editing else self.watches.current_run.path
        if path is not None and path == edited and (editing or not self.watches.of_runs(path)):
            self._switch_buffer(lambda: self.show_screen().controller.open_file(path))
        elif path is not None:
            self.context.opener.open(path)

    # To the learner.

    def learn_here(self) -> None:
        """Start a new run in the edited world."""
        self._build_world(self.context.opener.open)

    def apply_to_run(self) -> None:
        """Continue the current run in the edited world."""
        self._build_world(self.applier.apply)

    def _build_world(self, then: Callable[[World], None]) -> None:
        def send(world: World) -> None:
            self._synced_world = world
            then(world)

        screen = self.show_screen()
        screen.finish_typing()
        screen.controller.build(send)
