"""The folder of kept runs: autosaves, runs that were replaced, and saved files that were written over.

A file's name says all that a list needs, and a file is never rewritten: a later state of a run gets a new name. So
several programs can share the folder with no lock.
"""

import re
import secrets
import shutil
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.core.atomic import atomic_file, check_writable
from engine.errors import InputError, system_cause
from engine.files.home import home
from engine.i18n import count, tr
from engine.timeline.summary import RunSummary, summarise

if TYPE_CHECKING:
    from engine.files.save import CapturedRun

MAX_RUNS = 30  # a run goes when so many newer ones hold comparable work
MAX_BYTES = 500 * 2**20
_COMPARABLE = 0.5  # the share of a run's work that a newer run needs to count against it
_NEWEST_SPARED = 2  # whatever their size: a window has two runs
_NOT_IN_NAMES = '<>:"/\\|?*'  # on Windows, which allows the fewest
_NAME = re.compile(r"(?P<time>\d{1,16})-[0-9a-f]+-(?P<steps>\d+)(\+(?P<work>\d+))?-(?P<name>.*)\.qboard")


class KeptRun(NamedTuple):
    """A file among the kept runs, as its name describes it."""

    time: int  # microseconds since 1970
    steps: int
    work: int  # the steps and edits that would be lost with it
    name: str
    path: Path

    @property
    def description(self) -> str:
        """One line for a menu or a message."""
        when = datetime.fromtimestamp(self.time / 1e6).strftime("%Y-%m-%d %H:%M")
        return tr("{name} · steps: {steps} · {when}", name=self.name, steps=count(self.steps), when=when)


def file_name(name: str) -> str:
    """A title as part of a file's name on any system."""
    return "".join(sign if sign.isprintable() and sign not in _NOT_IN_NAMES else "_" for sign in name[:50])


class KeptRuns:
    """The store of kept runs, which by default is the user's own."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or home() / "kept").absolute()

    def find(self, path: Path) -> KeptRun | None:
        """The kept run at this path, if it is one."""
        match = _NAME.fullmatch(path.name)
        if match is None or path.absolute().parent != self.folder:
            return None
        return KeptRun(
            time=int(match["time"]),
            steps=int(match["steps"]),
            work=int(match["work"] or match["steps"]),
            name=match["name"],
            path=path.absolute(),
        )

    def runs(self) -> list[KeptRun]:
        """All the kept runs, the newest first."""
        try:
            return sorted(filter(None, map(self.find, self.folder.iterdir())), reverse=True)
        except OSError:
            return []

    def put(self, run: "CapturedRun", name: str, replacing: Path | None = None, work: int | None = None) -> Path:
        """Keep a run, in place of an earlier copy of it. Give `work` if other runs hold some of its steps too."""
        path = self._new_path(name, summarise(run.branch, run.left), work)
        run.save(path)
        self.remove(replacing)
        self._make_room()
        return path

    def put_file(self, saved: Path, summary: RunSummary, work: int | None = None) -> Path:
        """Keep a copy of a saved run, byte for byte."""
        path = self._new_path(saved.stem, summary, work)
        with atomic_file(path) as copy, saved.open("rb") as original:
            shutil.copyfileobj(original, copy)
        self._make_room()
        return path

    def remove(self, path: Path | None) -> None:
        """Delete a kept run, if it is still there."""
        if path is not None:
            with suppress(OSError):  # another window has removed it, or is reading it
                path.unlink()

    def prepare(self) -> None:
        """Make the folder, and refuse one that cannot be written."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = tr("The file cannot be written ({cause}).", cause=system_cause(error))
            raise InputError(f"{self.folder}: {cause}") from None
        check_writable(self.folder / "run.qboard")

    def _new_path(self, name: str, summary: RunSummary, work: int | None) -> Path:
        self.prepare()
        # Later than all the rest even if the clock has been set back, or it would be the first to be dropped.
        now = max([time.time_ns() // 1000, *(kept.time + 1 for kept in self.runs()[:1])])
        steps = max((branch.end for branch in summary), default=0)
        if work is None:
            work = max(branch.work for branch in summary)
        size = str(steps)
        if work != steps:
            size += f"+{work}"
        return self.folder / f"{now}-{secrets.token_hex(3)}-{size}-{file_name(name)}.qboard"

    def _make_room(self) -> None:
        self._limit_count()
        self._limit_bytes()

    def _limit_count(self) -> None:
        """Only runs with comparable work count against a run, so any number of trivial ones cannot push it out."""
        newer: list[KeptRun] = []
        for kept in self.runs():
            rivals = sum(other.work >= _COMPARABLE * kept.work for other in newer)
            if rivals >= MAX_RUNS:
                self.remove(kept.path)
            else:
                newer.append(kept)

    def _limit_bytes(self) -> None:
        """The room goes to the runs with the most work. The greatest and the newest stay, and use none of it."""
        runs = self.runs()
        by_work = sorted(runs, key=lambda kept: kept.work, reverse=True)
        spared = {*runs[:_NEWEST_SPARED], *by_work[:1]}
        room = MAX_BYTES
        for kept in by_work:
            if kept in spared:
                continue
            with suppress(OSError):
                size = kept.path.stat().st_size
                if size > room:
                    kept.path.unlink()
                else:
                    room -= size
