"""For each open run: the file that it belongs to, and whether it holds work that is in no file."""

from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject

from app.context import AppContext
from app.files.autosave_store import AutosaveStore
from engine.commands import Begin, Configure
from engine.core.mdp import World
from engine.core.suffixes import RUN_SUFFIX, has_suffix
from engine.process.snapshot import Logged
from engine.settings import Settings
from engine.worlds import Source

if TYPE_CHECKING:
    from engine.simulation import Simulation


class Course(NamedTuple):
    """All that decides the steps of a branch. Where the run stands among them is no part of it."""

    world: World
    settings: Settings
    end: int
    edits: tuple[Logged, ...]

    @property
    def untouched(self) -> bool:
        return not self.end and all(isinstance(logged.edit, Configure) for logged in self.edits)

    def is_start_of(self, other: "Course") -> bool:
        return self[:2] == other[:2] and self.end <= other.end and self.edits == other.edits[: len(self.edits)]


Work = tuple[Course, ...]
Stamp = tuple[int, int]  # a file's time of change and its size


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if S_ISREG(status.st_mode) else None


@dataclass(eq=False)
class OpenRun:
    simulation: "Simulation"
    path: Path | None = None  # where Save writes
    saved: Work = ()  # what that file holds
    stamp: Stamp | None = None  # of that file, when this run last read or wrote it
    copy: Path | None = None  # on the shelf
    kept: Work = ()  # what that copy holds
    kept_as: str = ""  # the name that it had on the shelf, if it came from there
    pages: dict[int, Course] = field(default_factory=dict)  # of its lesson, which can be played again

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.kept_as or self.simulation.world.title

    @property
    def work(self) -> Work:
        """Any thread may look: each reading is atomic, and one made in mid-change is put right by the next."""
        branches = (self.simulation.timeline.branch, self.simulation.timeline.left)
        return tuple(Course(each.world, each.settings, each.end, tuple(each.edits)) for each in branches if each)

    @property
    def modified(self) -> bool:
        work = self.work
        pages = list(self.pages.values())
        if self.saved:
            return work != self.saved
        return not all(course.untouched or any(map(course.is_start_of, pages)) for course in work)

    @property
    def at_risk(self) -> bool:
        """Whether it holds work that is in no file. Another window may have dropped its copy to make room."""
        try:
            return self.modified and not (self.work == self.kept and self.copy and self.copy.exists())
        except OSError:
            return True


class OpenRuns(QObject):
    def __init__(self, context: AppContext, shelf: AutosaveStore) -> None:
        super().__init__(context.window)
        self.context = context
        self.shelf = shelf
        self.runs: dict[str, OpenRun] = {}  # like the opener's
        context.opener.on_arriving = self._enter
        context.lesson_controller.turned.connect(self._note_page)

    @property
    def current(self) -> OpenRun | None:
        snapshot = self.context.session.snapshot
        return self.runs.get(snapshot.world.family) if snapshot else None

    def _enter(self, simulation: "Simulation", source: Source) -> None:
        """On the worker, before the run can change."""
        run = OpenRun(simulation)
        if not isinstance(source, World) and has_suffix(path := Path(source), RUN_SUFFIX):
            if kept := self.shelf.find(path):
                run.copy, run.kept, run.kept_as = kept.path, run.work, kept.name
            else:
                run.path, run.saved, run.stamp = path.absolute(), run.work, stamp_of(path)
        self.runs[simulation.world.family] = run

    def _note_page(self) -> None:
        lesson_controller = self.context.lesson_controller
        snapshot = self.context.session.snapshot
        run = self.current
        if (
            lesson_controller.lesson
            and snapshot
            and run
            and isinstance(begin := lesson_controller.lesson.commands_to(lesson_controller.number)[0], Begin)
        ):
            run.pages[lesson_controller.number] = Course(
                begin.world, begin.settings, snapshot.history.end, snapshot.history.edits
            )
