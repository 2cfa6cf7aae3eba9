"""The lesson that is being edited: its document, the page in hand, its undo stack and its draft."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.lessons.editor.drafts import Draft, DraftFile
from engine.core.reading import read_text
from engine.core.schemas import Text
from engine.editing.lesson.document import LessonDocument
from engine.errors import InputError, located
from engine.files.home import home
from engine.i18n import in_language, language, tr
from engine.lessons.file import LessonStep
from engine.resources import built_in_lessons

_DRAFT_MS = 400  # after an edit, until the draft is written


@dataclass(frozen=True)
class State:
    """What Undo goes back to."""

    document: LessonDocument
    base: Path  # beside which its worlds are looked for
    index: int = 0  # of the page in hand


class _Edit(QUndoCommand):
    """One undo step. Those with one `subject`, as while a caption is typed, make a single step."""

    def __init__(self, controller: "LessonEditController", after: State, subject: object) -> None:
        super().__init__()
        self.controller = controller
        self.before = controller.state
        self.after = after
        self.subject = subject

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or self.subject is None or other.subject != self.subject:
            return False
        self.after = other.after
        return True

    def undo(self) -> None:
        self.controller.show(self.before)

    def redo(self) -> None:
        self.controller.show(self.after)


def gallery_folder() -> Path:
    """Where a lesson is saved unless the user names another place."""
    return home() / "gallery"


def in_own_language(old: Text, typed: str) -> Text:
    """A text with its version in the user's language replaced. Its other languages stay."""
    if isinstance(old, str):
        return typed
    return old | {language(): typed}


class LessonEditController(QObject):
    """Holds one lesson at a time. One that is left with unsaved edits stays in its draft."""

    changed = Signal()
    opened = Signal()  # another lesson is in hand
    left_unsaved = Signal(str, object)  # the title of the one before, and the Path of its draft
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state = State(LessonDocument.blank(""), gallery_folder() / "untitled.toml")
        self.path: Path | None = None  # the lesson's own file
        self.file_text = ""  # what that held when it was last read or written
        self.stack = QUndoStack(self)
        self._saved_text = self.document.text
        self._draft = DraftFile()
        self._draft_timer = QTimer(self, singleShot=True, interval=_DRAFT_MS)
        self._draft_timer.timeout.connect(self.write_draft)

    @property
    def document(self) -> LessonDocument:
        """The lesson as it stands."""
        return self.state.document

    @property
    def index(self) -> int:
        """That of the page in hand."""
        return self.state.index

    @property
    def title(self) -> str:
        """The lesson's, in the user's language."""
        return in_language(self.document.header.title)

    @property
    def unsaved(self) -> bool:
        """Whether it differs from what was opened or last saved."""
        return self.document.text != self._saved_text

    @property
    def step(self) -> LessonStep:
        """The step of the page in hand; of an included page, as its own lesson has it, with any rewording."""
        return self.document.step_in_full(self.index, self.state.base)

    # Which lesson is in hand.

    def new(self, *, with_title_page: bool) -> None:
        """Begin a lesson."""
        title = tr("My lesson")
        document = LessonDocument.blank(title)
        if with_title_page:
            document = document.inserted(0, {"show": "title", "caption": title})
        self._open(State(document, gallery_folder() / "untitled.toml"), document.text)

    def open_file(self, path: Path, index: int = 0) -> None:
        """Open a lesson's file; a built-in one as a copy."""
        with located(path):
            text = read_text(path)
            document = LessonDocument.read(text, path)
        state = State(document, path, min(index, len(document.pages) - 1))
        if path in built_in_lessons().values():
            self._open(state, document.text)
        else:
            self._open(state, document.text, path, text)

    def restore(self, path: Path) -> None:
        """Take up an unsaved lesson."""
        file = DraftFile(path)
        draft = file.take()
        state = State(LessonDocument(draft.head, draft.pages, draft.worlds), draft.base, draft.index)
        self._open(state, "", draft.path, draft.file_text, file)

    def _open(
        self,
        state: State,
        saved_text: str,
        path: Path | None = None,
        file_text: str = "",
        draft: DraftFile | None = None,
    ) -> None:
        self._write_draft()  # if that is refused, the present lesson stays
        self._draft.release()
        if self.unsaved:
            self.left_unsaved.emit(self.title, self._draft.path)
        self._draft = draft or DraftFile()
        self._saved_text = saved_text
        self.path = path
        self.file_text = file_text
        self.state = state
        self.stack.clear()
        self.opened.emit()
        self.changed.emit()

    def mark_saved(self, document: LessonDocument, path: Path, file_text: str) -> None:
        """Note that a file now holds the lesson, as this document."""
        self.path = path
        self.file_text = file_text
        self._saved_text = document.text
        self.stack.setClean()  # so that typing begins another undo step
        self.show(State(document, path, min(self.index, len(document.pages) - 1)))
        self.write_draft()

    def write_draft(self) -> None:
        """Bring the draft up to date, or remove it once nothing is unsaved."""
        self.attempt(self._write_draft)

    def _write_draft(self) -> None:
        self._draft_timer.stop()
        document = self.document
        if not self.unsaved or not document.pages:
            self._draft.remove()
            return
        draft = Draft(
            title=self.title,
            path=self.path,
            file_text=self.file_text,
            base=self.state.base.absolute(),
            head=document.head,
            pages=document.pages,
            worlds=dict(document.worlds),
            index=self.index,
        )
        self._draft.write(draft)

    def close(self) -> None:
        """Leave any unsaved edits for the next window."""
        self.write_draft()
        self._draft.release()

    def attempt(self, action: Callable[[], object]) -> bool:
        """Call `action`, and announce its refusal. Returns whether it succeeded."""
        try:
            action()
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True

    # Edits.

    def show(self, state: State) -> None:
        """Go to a state, with no undo step."""
        if state.document is not self.document and not self._draft_timer.isActive():
            self._draft_timer.start()
        self.state = state
        self.changed.emit()

    def select(self, index: int) -> None:
        """Take a page in hand."""
        if 0 <= index < len(self.document.pages) and index != self.index:
            self.show(replace(self.state, index=index))

    def push(self, state: State, subject: object = None) -> None:
        """Go to a state, as a step that can be undone."""
        if state.document != self.document:
            self.stack.push(_Edit(self, state, subject))

    def set_title(self, typed: str) -> None:
        """A title page that says the same goes on saying the same."""
        old = self.document.header.title
        title = in_own_language(old, typed)
        document = self.document.with_head(title=title)
        if document.pages and document.step(0).show == "title" and document.step(0).caption == old:
            document = document.with_keys(0, {"caption": title})
        self.push(replace(self.state, document=document), "title")

    def set_keys(self, changes: Mapping[str, Any], *, typing: object = None) -> None:
        """Change the page in hand. `typing` names the box, if the change is one of many that are made in it."""
        subject = None
        if typing is not None:
            subject = (self.index, typing)
        self.push(replace(self.state, document=self.document.with_keys(self.index, changes)), subject)

    def add_page(self, table: Mapping[str, Any], worlds: Mapping[str, str] | None = None) -> None:
        """Add a page after the one in hand, with any worlds that it brings."""
        index = min(self.index + 1, len(self.document.pages))
        document = replace(self.document, worlds={**self.document.worlds, **(worlds or {})})
        self.push(replace(self.state, document=document.inserted(index, table), index=index))

    def move_page(self, to: int) -> None:
        """Move the page in hand to this index."""
        order = [*range(len(self.document.pages))]
        if to in order:
            order.insert(to, order.pop(self.index))
            self._arrange(order, to)

    def duplicate_page(self) -> None:
        """Put a copy of the page in hand after it."""
        self._arrange(sorted([*range(len(self.document.pages)), self.index]), self.index + 1)

    def delete_page(self) -> None:
        """Delete the page in hand, unless it is the only one."""
        if order := [index for index in range(len(self.document.pages)) if index != self.index]:
            self._arrange(order, min(self.index, len(order) - 1))

    def _arrange(self, order: list[int], index: int) -> None:
        self.attempt(lambda: self.push(replace(self.state, document=self.document.arranged(order), index=index)))
        self.select(index)
