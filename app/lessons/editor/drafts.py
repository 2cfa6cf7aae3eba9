"""Unsaved lessons, kept on disk. Each has a file of its own, which is locked while a window has it open."""

import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from app.preferences import lock_of
from engine.core.atomic import write_atomically
from engine.core.reading import LARGEST_FILE, read_text
from engine.errors import InputError, located
from engine.files.home import home
from engine.i18n import tr, trn


class Draft(BaseModel, defer_build=True):
    """The JSON that a draft's file holds."""

    title: str
    path: Path | None  # the lesson's own file
    file_text: str  # what that held when it was last read or written
    base: Path  # beside which its worlds are looked for
    head: str
    pages: tuple[str, ...]
    worlds: dict[str, str]
    index: int  # of the page that was being edited
    time: datetime = Field(default_factory=datetime.now)

    @property
    def description(self) -> str:
        """What tells it from other drafts in a menu."""
        pages = trn("{count} page", "{count} pages", len(self.pages))
        return f"{self.title[:60]} · {pages} · {self.time:%Y-%m-%d %H:%M}"


class DraftFile:
    """The place for one lesson's draft."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or _folder() / f"{secrets.token_hex(6)}.json"
        self._lock = lock_of(self.path)

    def take(self) -> Draft:
        """Lock the draft and read it."""
        draft = self.read()
        if not self._lock.tryLock(0):
            raise InputError(tr("Another window has this unsaved lesson open."))
        return draft

    def read(self) -> Draft:
        """The draft, whoever holds it."""
        with located(self.path):
            try:
                return Draft.model_validate_json(read_text(self.path, 4 * LARGEST_FILE))
            except ValidationError:
                raise InputError(tr("This unsaved lesson is damaged.")) from None

    def write(self, draft: Draft) -> None:
        """Replace the draft, and hold it."""
        with suppress(OSError):  # writing will say why
            self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        write_atomically(self.path, draft.model_dump_json().encode())

    def remove(self) -> None:
        """Delete the draft, since nothing is unsaved."""
        with suppress(OSError):
            self.path.unlink()

    def discard(self) -> Draft:
        """Delete the draft, unless another window holds it, and return what it was."""
        draft = self.take()
        self.remove()
        self.release()
        return draft

    def release(self) -> None:
        """Leave the draft for any window to take."""
        self._lock.unlock()


def abandoned() -> dict[Path, Draft]:
    """The drafts that no open window holds, newest first."""
    found = {}
    for path in _folder().glob("*.json"):
        if (lock := lock_of(path)).tryLock(0):
            with suppress(InputError):
                found[path] = DraftFile(path).read()
            lock.unlock()
    return dict(sorted(found.items(), key=lambda each: each[1].time, reverse=True))


def _folder() -> Path:
    return home() / "unsaved-lessons"
