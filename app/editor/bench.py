"""The document on the bench: its undo stack, whether it makes a world, its file and its draft."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.control.session import Session
from app.editor.drafts import Drafts, Sheet
from engine.core.atomic import write_atomically
from engine.core.mdp import World
from engine.core.reading import read_text
from engine.editing.blanks import BLANKS
from engine.editing.document import Document
from engine.errors import InputError, located
from engine.files.format_1_maps import with_format_1_cells
from engine.i18n import tr
from engine.worlds import built_in_worlds
from engine.worlds.tabular import TabularWorld

PAUSE_MS = 150  # after a change, before it is checked
KEEP_MS = 500  # at most, between a change and its draft


class _Change(QUndoCommand):
    def __init__(self, bench: "Bench", sheet: Sheet, document: Document) -> None:
        super().__init__()
        self.bench = bench
        self.before = (bench.sheet, bench.document)
        self.after = (sheet, document)

    def undo(self) -> None:
        self.bench.show(*self.before)

    def redo(self) -> None:
        self.bench.show(*self.after)


def is_built_in(path: Path) -> bool:
    return path.resolve() in {each.resolve() for each in built_in_worlds().values()}


def _unreached_end(world: World) -> str:
    """The name of a terminal state that no episode can end in, if there is one."""
    from engine.planning.accuracy import reachable

    if not isinstance(world, TabularWorld):
        return ""
    unreached = np.flatnonzero(world.terminal & ~reachable(world, world.available))
    return world.states[unreached[0]] if len(unreached) else ""


class Bench(QObject):
    changed = Signal()
    judged = Signal()  # `problem`, `unreached` or `refusal` has changed

    def __init__(self, parent: QObject, drafts: Drafts) -> None:
        super().__init__(parent)
        self.drafts = drafts
        self.session = Session(self)
        self.stack = QUndoStack(self)
        self.stack.setUndoLimit(300)  # each step holds a whole document
        self.sheet = self._sheet(BLANKS["grid"], tr("untitled"), None)
        self.problem = ""  # why the document is not a world
        self.unreached = ""  # a terminal state that is cut off from the starts
        self.refusal = ""  # why the last edit was not made
        self._stroke: _Change | None = None
        self._touched: set[Sheet] = set()
        self._unkept: set[Sheet] = set()
        self._check = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._check.timeout.connect(self.build)
        self._keeper = QTimer(self, singleShot=True, interval=KEEP_MS)
        self._keeper.timeout.connect(self._keep_drafts)

    @property
    def document(self) -> Document:
        return self.sheet.document

    @property
    def busy(self) -> bool:
        return self._check.isActive() or self._keeper.isActive() or self.session.busy

    def edit(self, change: Callable[[Document], Document], joined: bool = False) -> None:
        """Make an edit, or say why not. A joined one is undone together with the one before it."""
        if not joined:
            self._stroke = None
        try:
            document = change(self.document)
            self.refusal = ""
        except InputError as error:
            document = self.document
            self.refusal = str(error)
        if document == self.document:
            self.changed.emit()
        elif self._stroke is not None and self._stroke.after[1] is self.document:
            self._stroke.after = (self.sheet, document)
            self._stroke.redo()
        else:
            self._stroke = _Change(self, self.sheet, document)
            self.stack.push(self._stroke)

    def show(self, sheet: Sheet, document: Document) -> None:
        self.sheet = sheet
        sheet.document = document
        self.refusal = ""
        self._note(sheet)
        self._check.start()
        self.changed.emit()

    def open(self, text: str, name: str, path: Path | None = None) -> None:
        with located(path or name):
            self._turn_to(self._sheet(text, name, None if path is None or is_built_in(path) else path))

    def open_file(self, path: Path) -> None:
        with located(path):
            text = read_text(path)
        self.open(text, path.stem, path)

    def restore(self, file: Path) -> None:
        sheet = next((sheet for sheet in self._touched if sheet.draft == file), None)
        if sheet is None:
            draft = self.drafts.take(file)
            with located(file):
                try:
                    saved = Document.of(draft.saved)
                except InputError:  # the draft may be from when no blank in a map was refused
                    saved = Document.of(with_format_1_cells(draft.saved))
                sheet = Sheet(draft.name, draft.path, draft.saved, saved, Document.of(draft.text), file)
        self._turn_to(sheet)

    def set_aside(self) -> list[Path]:
        """The drafts of this window's other sheets."""
        return sorted(sheet.draft for sheet in self._touched if sheet.unsaved and sheet is not self.sheet)

    def changed_on_disk(self) -> bool:
        path = self.sheet.path
        try:
            return path is not None and path.exists() and read_text(path) != self.sheet.saved_text
        except (InputError, OSError):
            return True

    def write(self, path: Path) -> None:
        if is_built_in(path):
            raise InputError(f"{path}: " + tr("A built-in world is never overwritten. Choose another name."))
        sheet = self.sheet
        text = self.document.text
        write_atomically(path, text.encode())
        sheet.name = path.stem
        sheet.path = path
        sheet.saved_text = text
        sheet.saved = self.document
        self.show(sheet, self.document)

    def build(self, then: Callable[[World], object] | None = None) -> None:
        """Make the world off the window's thread. If there is none, `problem` says why."""
        document = self.document
        name = self.sheet.name

        def work() -> tuple[World | None, str, str]:
            if not then and document is not self.document:
                return None, "", ""
            try:
                world = document.world(name)
            except InputError as error:
                return None, str(error), ""
            return world, "", _unreached_end(world)

        def done(result: tuple[World | None, str, str]) -> None:
            world, problem, unreached = result
            if (world or problem) and document is self.document:
                self.problem = problem
                self.unreached = unreached
                self.judged.emit()
            if then and world:
                then(world)

        self.session.run(work, done)

    def close(self) -> None:
        """The worker has ended, so what it had still to write is written here."""
        self._keeper.stop()
        touched = self._touched
        self._touched = set()
        self._unkept = set()
        for sheet in sorted(touched, key=lambda sheet: sheet is self.sheet):
            sheet.keep_draft()

    def _sheet(self, text: str, name: str, path: Path | None) -> Sheet:
        document = Document.of(text)
        return Sheet(name, path, text, document, document, self.drafts.new_file(Path(name).name.replace(":", "")))

    def _turn_to(self, sheet: Sheet) -> None:
        self._stroke = None
        self.stack.push(_Change(self, sheet, sheet.document))

    def _note(self, sheet: Sheet) -> None:
        if sheet.unsaved or sheet in self._touched:
            self.drafts.hold(sheet.draft)
            self._touched.add(sheet)
            self._unkept.add(sheet)
            if not self._keeper.isActive():
                self._keeper.start()

    def _keep_drafts(self) -> None:
        while self._unkept:
            self.session.run(self._unkept.pop().keep_draft)
