"""The controller of the Edit screen: the open document, its undo stack, its validation, its file and its draft."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.control.session import Session
from app.editor.drafts import Buffer, Drafts
from engine.core.atomic import write_atomically
from engine.core.mdp import World
from engine.core.reading import read_text
from engine.editing.blanks import BLANKS
from engine.editing.document import Document
from engine.errors import InputError, located
from engine.files.format_1_maps import with_format_1_cells
from engine.i18n import tr
from engine.planning.accuracy import reachable
from engine.worlds import built_in_worlds
from engine.worlds.tabular import TabularWorld

VALIDATE_MS = 150  # after a change, before it is checked
DRAFT_MS = 500  # at most, between a change and its draft


class _BuildResult(NamedTuple):
    """A world, or why there is none. Both are empty if the document changed before it was built."""

    world: World | None = None
    problem: str = ""
    unreached: str = ""


class _EditCommand(QUndoCommand):
    """One undo step. It holds the buffer and the whole document, before and after."""

    def __init__(self, controller: "EditController", buffer: Buffer, document: Document) -> None:
        super().__init__()
        self.controller = controller
        self.before = (controller.buffer, controller.document)
        self.after = (buffer, document)

    def undo(self) -> None:
        self.controller.show(*self.before)

    def redo(self) -> None:
        self.controller.show(*self.after)


def is_built_in(path: Path) -> bool:
    """Whether a path is the file of a built-in world."""
    return path.resolve() in {each.resolve() for each in built_in_worlds().values()}


def _unreached_end(world: World) -> str:
    """The name of a terminal state that no episode can end in, if there is one."""
    if not isinstance(world, TabularWorld):
        return ""
    unreached = np.flatnonzero(world.terminal & ~reachable(world, world.available))
    if not len(unreached):
        return ""
    return world.states[unreached[0]]


class EditController(QObject):
    """Makes every change to the document being edited. Validation and drafts run on a worker thread."""

    changed = Signal()
    validated = Signal()  # `problem`, `unreached` or `refusal` has changed

    def __init__(self, parent: QObject, drafts: Drafts) -> None:
        super().__init__(parent)
        self.drafts = drafts
        self.session = Session(self)
        self.stack = QUndoStack(self)
        self.stack.setUndoLimit(300)  # each step holds a whole document
        self.buffer = self._new_buffer(BLANKS["grid"], tr("untitled"), None)
        self.problem = ""  # why the document is not a world
        self.unreached = ""  # a terminal state that is cut off from the starts
        self.refusal = ""  # why the last edit was not made
        self._last_command: _EditCommand | None = None
        self._edited: set[Buffer] = set()
        self._drafts_due: set[Buffer] = set()
        self._validate_timer = QTimer(self, singleShot=True, interval=VALIDATE_MS)
        self._validate_timer.timeout.connect(self.build)
        self._draft_timer = QTimer(self, singleShot=True, interval=DRAFT_MS)
        self._draft_timer.timeout.connect(self._write_drafts)

    @property
    def document(self) -> Document:
        """The current buffer's document."""
        return self.buffer.document

    @property
    def busy(self) -> bool:
        """Whether a validation or a draft is still pending."""
        return self._validate_timer.isActive() or self._draft_timer.isActive() or self.session.busy

    def edit(self, change: Callable[[Document], Document], *, merge: bool = False) -> None:
        """Apply `change`, or put its error in `refusal`. With `merge`, it joins the previous undo step."""
        if not merge:
            self._last_command = None
        try:
            document = change(self.document)
            self.refusal = ""
        except InputError as error:
            document = self.document
            self.refusal = str(error)
        if document == self.document:
            self.changed.emit()
        elif self._last_command is not None and self._last_command.after[1] is self.document:
            self._last_command.after = (self.buffer, document)
            self._last_command.redo()
        else:
            self._last_command = _EditCommand(self, self.buffer, document)
            self.stack.push(self._last_command)

    def show(self, buffer: Buffer, document: Document) -> None:
        """Make a buffer the current one, with this document. It adds no undo step."""
        self.buffer = buffer
        buffer.document = document
        self.refusal = ""
        self._schedule_draft(buffer)
        self._validate_timer.start()
        self.changed.emit()

    def open(self, text: str, name: str, path: Path | None = None) -> None:
        """Open a world's text in a new buffer. A built-in world's path is dropped, so Save asks for another."""
        with located(path or name):
            if path is not None and is_built_in(path):
                path = None
            self._switch_to(self._new_buffer(text, name, path))

    def open_pasted(self, text: str) -> None:
        """Open a text that is in no file, and so counts as unsaved work."""
        buffer = self._new_buffer(BLANKS["grid"], tr("untitled"), None)
        buffer.document = Document.of(text)
        self._switch_to(buffer)

    def open_file(self, path: Path) -> None:
        """Open a world file in a new buffer."""
        with located(path):
            text = read_text(path)
        self.open(text, path.stem, path)

    def restore(self, file: Path) -> None:
        """Switch to the buffer of a draft file, reading the draft if it is not open."""
        buffer = next((buffer for buffer in self._edited if buffer.draft == file), None)
        if buffer is None:
            draft = self.drafts.take(file)
            with located(file):
                try:
                    saved = Document.of(draft.saved)
                except InputError:  # the draft may be from when no blank in a map was refused
                    saved = Document.of(with_format_1_cells(draft.saved))
                buffer = Buffer(
                    name=draft.name,
                    path=draft.path,
                    saved_text=draft.saved,
                    saved=saved,
                    document=Document.of(draft.text),
                    draft=file,
                )
        self._switch_to(buffer)

    def other_drafts(self) -> list[Path]:
        """The draft files of this window's other unsaved buffers."""
        return sorted(buffer.draft for buffer in self._edited if buffer.unsaved and buffer is not self.buffer)

    def changed_on_disk(self) -> bool:
        """Whether another program has changed the buffer's file since it was opened or saved."""
        path = self.buffer.path
        try:
            return path is not None and path.exists() and read_text(path) != self.buffer.saved_text
        except (InputError, OSError):
            return True

    def write(self, path: Path) -> None:
        """Save the document to a file, which becomes the buffer's own."""
        if is_built_in(path):
            raise InputError(f"{path}: " + tr("A built-in world is never overwritten. Choose another name."))
        buffer = self.buffer
        text = self.document.text
        write_atomically(path, text.encode())
        buffer.name = path.stem
        buffer.path = path
        buffer.saved_text = text
        buffer.saved = self.document
        self.show(buffer, self.document)

    def build(self, then: Callable[[World], object] | None = None) -> None:
        """Build the world on the worker thread and pass it to `then`. If it is invalid, `problem` says why."""
        document = self.document
        name = self.buffer.name

        def work() -> _BuildResult:
            if not then and document is not self.document:
                return _BuildResult()
            try:
                world = document.world(name)
            except InputError as error:
                return _BuildResult(problem=str(error))
            return _BuildResult(world, unreached=_unreached_end(world))

        def done(result: _BuildResult) -> None:
            world, problem, unreached = result
            if (world or problem) and document is self.document:
                self.problem = problem
                self.unreached = unreached
                self.validated.emit()
            if then and world:
                then(world)

        self.session.run(work, done)

    def close(self) -> None:
        """Write the drafts on this thread, since the worker has ended."""
        self._draft_timer.stop()
        edited = self._edited
        self._edited = set()
        self._drafts_due = set()
        for buffer in sorted(edited, key=lambda buffer: buffer is self.buffer):
            buffer.write_draft()

    def _new_buffer(self, text: str, name: str, path: Path | None) -> Buffer:
        document = Document.of(text)
        draft = self.drafts.new_file(Path(name).name.replace(":", ""))
        return Buffer(name=name, path=path, saved_text=text, saved=document, document=document, draft=draft)

    def _switch_to(self, buffer: Buffer) -> None:
        self._last_command = None
        self.stack.push(_EditCommand(self, buffer, buffer.document))

    def _schedule_draft(self, buffer: Buffer) -> None:
        if buffer.unsaved or buffer in self._edited:
            self.drafts.hold(buffer.draft)
            self._edited.add(buffer)
            self._drafts_due.add(buffer)
            if not self._draft_timer.isActive():
                self._draft_timer.start()

    def _write_drafts(self) -> None:
        while self._drafts_due:
            self.session.run(self._drafts_due.pop().write_draft)
