"""Unsaved worlds, kept on disk. Each has a file of its own, which is locked while a window has it open."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError
from PySide6.QtCore import QLockFile

from app.preferences import lock_of
from engine.core.atomic import write_atomically
from engine.core.reading import LARGEST_FILE, read_text
from engine.errors import InputError, located
from engine.files.home import home
from engine.i18n import tr

if TYPE_CHECKING:
    from engine.editing.document import Document


class Draft(BaseModel, defer_build=True):
    """The JSON that a draft file holds."""

    name: str
    path: Path | None
    saved: str  # the text that it was opened or last saved with
    text: str


@dataclass(eq=False)
class Buffer:
    """One opened world, as in a text editor. Undo may return to an earlier buffer, so each has its own draft."""

    name: str
    path: Path | None
    saved_text: str  # as it is in the file
    saved: "Document"
    document: "Document"
    draft: Path

    @property
    def unsaved(self) -> bool:
        """Whether the document differs from the one that was opened or last saved."""
        return self.document != self.saved

    def write_draft(self) -> None:
        """Write the draft, or remove it once nothing is unsaved."""
        if self.unsaved:
            draft = Draft(name=self.name, path=self.path, saved=self.saved_text, text=self.document.text)
            write_atomically(self.draft, draft.model_dump_json().encode())
        else:
            with suppress(OSError):
                self.draft.unlink()


class Drafts:
    """The folder of drafts, and this window's locks on them."""

    def __init__(self) -> None:
        self.folder = home() / "drafts"
        self._locks: dict[Path, QLockFile] = {}

    def new_file(self, name: str) -> Path:
        """A fresh path for a draft of the world with this name."""
        return self.folder / f"{name[:40]}.{secrets.token_hex(4)}.json"

    def abandoned(self) -> list[Path]:
        """The drafts that no open window holds, newest first."""
        found = []
        for file in self.folder.glob("*.json"):
            if (lock := lock_of(file)).tryLock(0):
                with suppress(OSError):
                    found.append((file.stat().st_mtime, file))
                lock.unlock()
        return [file for _, file in sorted(found, reverse=True)]

    def hold(self, file: Path) -> bool:
        """Lock a draft for this window. Returns whether it holds the lock."""
        if file not in self._locks:
            with suppress(OSError):  # writing the draft will say why
                self.folder.mkdir(parents=True, exist_ok=True)
            if (lock := lock_of(file)).tryLock(0):
                self._locks[file] = lock
        return file in self._locks

    def take(self, file: Path) -> Draft:
        """Lock a draft and read it."""
        with located(file):
            if not self.hold(file):
                raise InputError(tr("Another window has this unsaved world open."))
            try:
                return Draft.model_validate_json(read_text(file, 4 * LARGEST_FILE))
            except ValidationError:
                raise InputError(tr("This unsaved world is damaged.")) from None

    def release(self) -> None:
        """Unlock all of this window's drafts."""
        while self._locks:
            self._locks.popitem()[1].unlock()


def name_of(file: Path) -> str:
    """The world's name in the name of a draft file."""
    return file.stem.rpartition(".")[0]
