"""For each open run: the file that it belongs to, and whether it holds work that is in no file."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject

from app.context import AppContext
from engine.core.mdp import World
from engine.core.suffixes import RUN_SUFFIX, has_suffix
from engine.files.kept_runs import KeptRuns
from engine.timeline.summary import BranchSummary, RunSummary, continues, holds, summarise
from engine.worlds import Source

if TYPE_CHECKING:
    from collections.abc import Callable

    from engine.lessons.runs import Moment
    from engine.simulation import Simulation
    from engine.timeline.timeline import Branch


class FileStamp(NamedTuple):
    """Enough about a file to notice that it has been written again."""

    modified_ns: int
    size: int


def stamp_of(path: Path) -> FileStamp | None:
    """None where there is no ordinary file."""
    try:
        status = path.stat()
    except OSError:
        return None
    if not S_ISREG(status.st_mode):
        return None
    return FileStamp(status.st_mtime_ns, status.st_size)


@dataclass(eq=False)
class OpenRun:
    """A run in the window, with its saved file and its autosave."""

    simulation: "Simulation"
    path: Path | None = None  # the file that it was last loaded from or saved to
    saved: RunSummary = ()  # what that file holds
    stamp: FileStamp | None = None  # of that file, when this run last read or wrote it
    autosave_path: Path | None = None  # among the kept runs
    autosaved: RunSummary = ()  # what that file holds
    kept_name: str = ""  # its name among the kept runs, if it came from there
    lesson_pages: list[BranchSummary] = field(default_factory=list)  # its page, which can be played again

    @property
    def summary(self) -> RunSummary:
        """Any thread may look: each reading is atomic, and one made in mid-change is put right by the next."""
        timeline = self.simulation.timeline
        return summarise(timeline.branch, timeline.left)

    @property
    def own_file(self) -> Path | None:
        """Where Save writes: the run's file, for as long as the run continues what is in it."""
        if self.path is not None and continues(self.summary, self.saved):
            return self.path
        return None

    @property
    def name(self) -> str:
        """What a new file of this run is called, without the suffix."""
        if path := self.own_file:
            return path.stem
        return self.kept_name or self.simulation.world.title

    @property
    def title(self) -> str:
        """What the window's title calls the run."""
        if path := self.own_file:
            return path.name
        return self.name

    @property
    def modified(self) -> bool:
        """Whether it differs from its file or, without one, holds work that no lesson gives again."""
        if self.saved:
            return self.summary != self.saved
        return not all(holds(self.lesson_pages, branch) for branch in self.summary)

    @property
    def needs_autosave(self) -> bool:
        """Whether it holds work that is in no file. Another window may have dropped its autosave to make room."""
        if not self.modified:
            return False
        return self.summary != self.autosaved or self.autosave_path is None or stamp_of(self.autosave_path) is None

    def on_disk(self) -> RunSummary:
        """What its file holds; empty if that has since been changed or removed."""
        if self.path is not None and stamp_of(self.path) == self.stamp:
            return self.saved
        return ()


class OpenRuns(QObject):
    """The window's runs, one for each family of worlds."""

    def __init__(self, context: AppContext, store: KeptRuns) -> None:
        super().__init__(context.window)
        self.context = context
        self.store = store
        self.runs: dict[str, OpenRun] = {}  # by family, like the opener's
        self.on_dropped: Callable[[OpenRun, Branch], None] = lambda run, branch: None  # called on the worker
        self._lesson_moments: dict[World, BranchSummary] = {}  # that are on their way to the worker
        context.opener.on_arriving = self._add
        context.lesson_controller.trying_run.connect(self._note_moment)

    @property
    def current(self) -> OpenRun | None:
        """The run on show."""
        snapshot = self.context.session.snapshot
        if snapshot is None:
            return None
        return self.runs.get(snapshot.world.family)

    def _add(self, simulation: "Simulation", source: Source) -> None:
        """On the worker, before the run can change."""
        run = OpenRun(simulation)
        if branch := self._lesson_moments.pop(simulation.world, None):
            run.lesson_pages = [branch]
        if not isinstance(source, World) and has_suffix(source, RUN_SUFFIX):
            path = Path(source).absolute()
            if kept := self.store.find(path):
                run.autosave_path = kept.path
                run.autosaved = run.summary
                run.kept_name = kept.name
            else:
                run.path = path
                run.saved = run.summary
                run.stamp = stamp_of(path)
        if replaced := self.runs.get(simulation.world.family):
            replaced.simulation.timeline.on_dropped = None  # a cycle would hold its tables in memory
        simulation.timeline.on_dropped = partial(self._report_dropped, run)
        self.runs[simulation.world.family] = run

    def _report_dropped(self, run: OpenRun, branch: "Branch") -> None:
        self.on_dropped(run, branch)

    def _note_moment(self, moment: "Moment") -> None:
        self._lesson_moments[moment.snapshot.world] = moment.branch
