"""Opening a world, a saved run or a lesson. Each family of worlds has a run of its own."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.control.lesson_controller import LessonController
from app.control.playback import Playback
from app.control.worker import Job, Worker
from engine.core.mdp import World
from engine.core.suffixes import PICKLE_SUFFIXES, TABLE_SUFFIXES, WORLD_SUFFIX, has_suffix
from engine.errors import InputError
from engine.lessons.file import is_lesson_file
from engine.worlds import Source, built_in_worlds, load_world
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

if TYPE_CHECKING:
    from engine.lessons.runs import Moment
    from engine.simulation import Simulation

LESSON = "lesson:"  # before the name of a built-in lesson
FIRST_WORLDS = {World.family: "gridworld", CatAndMouseWorld.family: "cat-and-mouse"}
_SMALL_FILE = 20_000  # bytes that are read at once, without the worker


class _Content(Enum):
    """What a source holds."""

    WORLD_OR_RUN = auto()
    LESSON = auto()


class Opener(QObject):
    """Opens whatever the user names, and holds the run of each family."""

    coming = Signal(object)  # a World whose first snapshot is on its way
    opened = Signal(object)  # the source, once its first snapshot is on show
    table = Signal(object)  # the Path of a table of steps, which belongs to the worked solution

    def __init__(self, playback: Playback, lesson_controller: LessonController) -> None:
        super().__init__(playback)
        self.playback = playback
        self.lesson_controller = lesson_controller
        self.session = playback.session
        # The worker's, until it is closed: the runs by family, and what to do as one replaces another.
        self.runs: dict[str, Simulation] = {}
        self.on_leaving: Callable[[Simulation], None] = lambda simulation: None
        self.on_arriving: Callable[[Simulation, Source], None] = lambda simulation, source: None
        self.session.submit(Job(partial(self._resume, World.family)))

    def open(self, source: Source) -> None:
        """Open any source. If it is refused, the message is shown and the present run goes on."""
        try:
            if isinstance(source, World):
                self._open_world(source, source)
            elif has_suffix(source, *TABLE_SUFFIXES, *PICKLE_SUFFIXES):
                self.table.emit(Path(source))
            elif str(source).lower().startswith(LESSON):
                self.lesson_controller.open(str(source)[len(LESSON) :])
            elif not _is_small(source):
                self.session.submit(Job(partial(self._load, source), partial(self._loaded, source), interleaved=True))
            elif _content_of(source) is _Content.WORLD_OR_RUN:
                self._open_world(load_world(source), source)
            else:
                self.lesson_controller.open(Path(source))
        except InputError as error:
            self.session.refused.emit(str(error))

    def resume(self, family: str) -> None:
        """Go to the run of that family as it was left."""
        self.playback.stop()
        self.session.submit(Job(partial(self._resume, family)))

    def open_moment(self, moment: "Moment", then: Callable[[], None]) -> None:
        """Open the run of a lesson's page as any world is opened, so that the run it replaces is kept."""
        world = moment.snapshot.world
        self._open_world(world, world)
        self.playback.send(*moment.commands_to_snapshot, then=then)

    def _open_world(self, world: World, source: Source) -> None:
        self.playback.stop()
        self.lesson_controller.cancel_opening()
        self.session.submit(Job(partial(self._open, world), lambda _: self.opened.emit(source), interleaved=True))
        self.coming.emit(world)

    # These get the worker's results.

    def _loaded(self, source: Source, result: World | _Content) -> None:
        if isinstance(result, World):
            self.playback.stop_playing()
            self.opened.emit(source)
        else:
            self.lesson_controller.open(Path(str(source)))

    # These run on the worker.

    def _load(self, source: Source, worker: Worker) -> World | _Content:
        """Open a world or a run, and return its world. For a lesson, only say that it is one."""
        content = _content_of(source)
        if content is not _Content.WORLD_OR_RUN:
            return content
        self._open(source, worker)
        return worker.simulation.world

    def _open(self, source: Source, worker: Worker) -> None:
        from engine.files.runs import open_run

        simulation = open_run(source)
        simulation.measure_skill()
        family = simulation.world.family
        if family in self.runs:
            self.on_leaving(self.runs[family])
        self.runs[family] = simulation
        worker.adopt(simulation)
        self.on_arriving(simulation, source)

    def _resume(self, family: str, worker: Worker) -> None:
        if family in self.runs:
            worker.adopt(self.runs[family])
        else:
            self._open(FIRST_WORLDS[family], worker)


def _is_small(source: Source) -> bool:
    """Whether it is a built-in world or a short TOML file. All else is left to the worker."""
    if str(source).lower() in built_in_worlds():
        return True
    try:
        return has_suffix(source, WORLD_SUFFIX) and Path(str(source)).stat().st_size <= _SMALL_FILE
    except (OSError, ValueError):
        return False


def _content_of(source: Source) -> _Content:
    if is_lesson_file(source):
        return _Content.LESSON
    return _Content.WORLD_OR_RUN
