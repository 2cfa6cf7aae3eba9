"""The folder of kept runs.

A file's name says all that a list needs, and a file is never rewritten: a later state of a run gets a new name. So
several windows can share the folder with no lock.
"""

import re
import secrets
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import InputError, system_cause
from engine.i18n import count, tr

if TYPE_CHECKING:
    from engine.files.save import CapturedRun

MAX_RUNS = 30
MAX_BYTES = 500 * 2**20
_SPARED = 2  # the newest stay whatever their size: a window has two runs
_DRAFT_SECONDS = 3600  # after which a half-written file can only be left from a kill
_NAME = re.compile(r"(\d{1,16})-[0-9a-f]+-(\d+)-(.*)\.qboard")


class Kept(NamedTuple):
    time: int  # microseconds since 1970
    steps: int
    name: str
    path: Path

    @property
    def description(self) -> str:
        when = datetime.fromtimestamp(self.time / 1e6).strftime("%Y-%m-%d %H:%M")
        return tr("{name} · steps: {steps} · {when}", name=self.name, steps=count(self.steps), when=when)


def file_name(name: str) -> str:
    """A title as part of a file's name on any system."""
    return re.sub(r"[^\w .,()&'-]", "_", name)[:50]


class AutosaveStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    def find(self, path: Path) -> Kept | None:
        match = _NAME.fullmatch(path.name)
        on_shelf = match and path.absolute().parent == self.folder
        return Kept(int(match[1]), int(match[2]), match[3], path.absolute()) if match and on_shelf else None

    def runs(self) -> list[Kept]:
        """The newest first."""
        try:
            return sorted(filter(None, map(self.find, self.folder.iterdir())), reverse=True)
        except OSError:
            return []

    def put(self, run: "CapturedRun", name: str, replacing: Path | None = None) -> Path:
        # Later than all the rest even if the clock has been set back, or it would be the first to be dropped.
        now = max([time.time_ns() // 1000, *(kept.time + 1 for kept in self.runs()[:1])])
        steps = run.branch.end or (run.left.end if run.left else 0)
        path = self.folder / f"{now}-{secrets.token_hex(3)}-{steps}-{file_name(name)}.qboard"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = tr("The file cannot be written ({cause}).", cause=system_cause(error))
            raise InputError(f"{self.folder}: {cause}") from None
        run.save(path)
        self.remove(replacing)
        self._make_room()
        return path

    def remove(self, path: Path | None) -> None:
        if path is not None:
            with suppress(OSError):  # another window has removed it, or is reading it
                path.unlink()

    def _make_room(self) -> None:
        total = 0
        for index, kept in enumerate(self.runs()):
            with suppress(OSError):
                size = kept.path.stat().st_size
                if index >= MAX_RUNS or (index >= _SPARED and total + size > MAX_BYTES):
                    kept.path.unlink()
                else:
                    total += size
        for draft in self.folder.glob(".*.tmp"):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS:
                    draft.unlink()
