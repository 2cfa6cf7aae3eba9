"""The question as it was typed, which is there again at the next launch."""

import itertools
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, field_validator
from PySide6.QtCore import QLockFile

from app.preferences import lock_of
from engine.core.atomic import write_atomically
from engine.errors import InputError
from engine.files.home import home
from engine.i18n import tr
from engine.settings import checked


class Table(BaseModel):
    text: str = ""
    file: Path | None = None  # one that is too long to edit

    @property
    def source(self) -> str | Path | None:
        return self.file or (self.text if self.text.strip() else None)


class Draft(BaseModel):
    steps: Table = Table()
    q: Table = Table()
    in_world: bool = False
    changes: dict[str, Any] = {}

    _checked = field_validator("changes")(lambda changes: checked(changes))


def claim_draft() -> tuple[Path, QLockFile]:
    """The first file that no other window holds, so that none overwrites another's question."""
    with suppress(OSError):  # writing the draft will say why
        home().mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        lock = lock_of(file := home() / ("homework.json" if number == 1 else f"homework-{number}.json"))
        if lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError:
            break
    return file, lock


def read_draft(path: Path) -> Draft:
    try:
        return Draft.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return Draft()


def write_draft(path: Path, draft: Draft) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, draft.model_dump_json().encode())
    except (OSError, InputError) as error:
        raise InputError(f"{tr('This table cannot be kept for next time.')} {error}") from None
