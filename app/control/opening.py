"""Opening a world, a saved run or a lesson. Each family of worlds has a run of its own."""

import os
from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from app.control.lesson_controller import LessonController
from app.control.other_files import Found, QTable, UnclearMap, read_other_file, read_q_table
from app.control.playback import Playback
from app.control.worker import Job, Worker
from engine.core.mdp import World
from engine.core.suffixes import LESSON_PREFIX, RUN_SUFFIX, TABLE_SUFFIXES, WORLD_SUFFIX, has_suffix
from engine.errors import InputError
from engine.lessons.file import is_lesson_file
from engine.worlds import GYM, Source, as_world, built_in_worlds, convert, converted_world, world_name
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld
from engine.worlds.imported.bare_map import BareMap

if TYPE_CHECKING:
    from engine.lessons.runs import Moment
    from engine.simulation import Simulation

FIRST_WORLDS = {World.family: "gridworld", CatAndMouseWorld.family: "cat-and-mouse"}
_SMALL_FILE = 20_000  # bytes that are read at once, without the worker


class _Content(Enum):
    """What a source holds."""

    WORLD_OR_RUN = auto()
    LESSON = auto()


class MapQuestion(NamedTuple):
    """A bare map with unknown characters, and what to do once their meanings are known."""

    name: str
    bare_map: BareMap
    then: Callable[[Mapping[str, str]], None]  # may raise InputError
    may_ask: bool = True  # or else only offer to


class Opener(QObject):
    """Opens whatever the user names, and holds the run of each family."""

    coming = Signal(object)  # a World whose first snapshot is on its way
    opened = Signal(object)  # the source, once its first snapshot is on show
    table = Signal(object)  # the Path of a table of steps, which belongs to the worked solution
    q_opened = Signal(object, object)  # the World that has a Q table as its starting Q, and the table's Path
    unclear_map = Signal(object)  # a MapQuestion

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

    def open(self, source: Source, *, may_ask: bool = False) -> None:
        """Open any source. If it is refused, the message is shown and the present run goes on.

        With `may_ask`, a bare map with unknown characters gets a question in place of the refusal.
        """
        try:
            if isinstance(source, World):
                self._open_world(source, source)
            elif _is_other_file(source):
                self._open_other_file(Path(str(source)), may_ask)
            elif str(source).lower().startswith(LESSON_PREFIX):
                self.lesson_controller.open(str(source)[len(LESSON_PREFIX) :])
            elif not _is_small(source):
                self.session.submit(Job(partial(self._load, source), partial(self._loaded, source), interleaved=True))
            elif _content_of(source) is _Content.WORLD_OR_RUN:
                self._open_world(as_world(source), source)
            else:
                self.lesson_controller.open(Path(str(source)))
        except InputError as error:
            self.session.refused.emit(str(error))

    def open_q(self, path: Path, source: Source | None = None) -> None:
        """Begin a run with a table as its Q, in a world or else in the one on show."""

        def read(worker: Worker) -> QTable:
            return read_q_table(path, worker.simulation.world if source is None else source)

        self.session.submit(Job(read, partial(self._found, path, False), interleaved=True))

    def resume(self, family: str) -> None:
        """Go to the run of that family as it was left."""
        self.playback.stop()
        self.session.submit(Job(partial(self._resume, family)))

    def open_moment(self, moment: "Moment", then: Callable[[], None]) -> None:
        """Open the run of a lesson's page as any world is opened, so that the run it replaces is kept."""
        world = moment.snapshot.world
        self._open_world(world, world)
        self.playback.send(*moment.commands_to_snapshot, then=then)

    def _open_world(self, world: World, source: Source, then: Callable[[], None] = lambda: None) -> None:
        def announce(_: object) -> None:
            self.opened.emit(source)
            then()

        self.playback.stop()
        self.lesson_controller.cancel_opening()
        self.session.submit(Job(partial(self._open, world), announce, interleaved=True))
        self.coming.emit(world)

    def _open_other_file(self, path: Path, may_ask: bool) -> None:
        snapshot = self.session.snapshot
        read = partial(read_other_file, path, snapshot.world if snapshot else None)
        if _is_short(path):
            self._found(path, may_ask, read())
        else:
            self.session.run(read, partial(self._found, path, may_ask), interleaved=True)

    def _open_answered(self, path: Path, text: str, answers: Mapping[str, str]) -> None:
        self._open_world(converted_world(convert(text, answers), world_name(path)), path)

    # These get the worker's results.

    def _found(self, path: Path, may_ask: bool, found: Found) -> None:
        match found:
            case World():
                self._open_world(found, path)
            case QTable(world):
                self._open_world(world, world, then=partial(self.q_opened.emit, world, path))
            case UnclearMap(text, bare_map):
                then = partial(self._open_answered, path, text)
                self.unclear_map.emit(MapQuestion(path.name, bare_map, then, may_ask))
            case None:
                self.table.emit(path)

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
    return has_suffix(source, WORLD_SUFFIX) and _is_short(Path(str(source)))


def _is_short(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size <= _SMALL_FILE
    except (OSError, ValueError):
        return False


def _is_other_file(source: Source) -> bool:
    """Whether it is a file whose content, and not its name, tells what it is."""
    if has_suffix(source, *TABLE_SUFFIXES):
        return True
    name = str(source).lower()
    if (
        has_suffix(source, WORLD_SUFFIX, RUN_SUFFIX)
        or name in built_in_worlds()
        or name.startswith((GYM, LESSON_PREFIX))
    ):
        return False
    return os.path.isfile(str(source))  # noqa: PTH113 (unlike Path's, it never raises)


def _content_of(source: Source) -> _Content:
    if is_lesson_file(source):
        return _Content.LESSON
    return _Content.WORLD_OR_RUN
