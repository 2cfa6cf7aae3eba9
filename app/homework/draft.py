"""The question as it was typed, which is there again at the next launch."""

import itertools
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, field_validator
from PySide6.QtCore import QLockFile

from app.preferences import lock_of
from engine.core.atomic import write_atomically
from engine.errors import InputError
from engine.files.home import home
from engine.i18n import tr
from engine.settings import checked


class TableDraft(BaseModel):
    """One table of the question: its text, or the file that holds it."""

    text: str = ""
    file: Path | None = None  # one that is too long to edit

    @property
    def source(self) -> str | Path | None:
        """What to read the table from; None if it is empty."""
        if self.file is not None:
            return self.file
        return self.text if self.text.strip() else None


class Draft(BaseModel):
    """The whole question. Every field has a default, so a draft from an earlier version still opens."""

    steps: TableDraft = TableDraft()
    q: TableDraft = TableDraft()
    features: TableDraft = TableDraft()
    in_world: bool = False
    actions: Literal["all", "seen"] = "all"
    batch: bool = False
    changes: dict[str, object] = {}

    _checked = field_validator("changes")(lambda changes: checked(changes))


def claim_draft() -> tuple[Path, QLockFile]:
    """The first file that no other window holds, so that none overwrites another's question."""
    with suppress(OSError):  # writing the draft will say why
        home().mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        file = home() / ("homework.json" if number == 1 else f"homework-{number}.json")
        lock = lock_of(file)
        if lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError:
            break
    return file, lock


def read_draft(path: Path) -> Draft:
    """The draft in a file, or an empty one if the file is missing or damaged."""
    try:
        return Draft.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return Draft()


def write_draft(path: Path, draft: Draft) -> None:
    """Keep a draft. Raises InputError if it cannot be written."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, draft.model_dump_json().encode())
    except (OSError, InputError) as error:
        raise InputError(f"{tr('This table cannot be kept for next time.')} {error}") from None
