"""Opening a world, a saved run or a lesson. The gridworld and Cat & Mouse each keep a run of their own."""

import math
from collections.abc import Callable, Generator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.control.lesson_controller import LessonController
from app.control.playback import Playback
from app.control.worker import Job, Worker
from engine.core.mdp import World
from engine.core.suffixes import TABLE_SUFFIXES, WORLD_SUFFIX, has_suffix
from engine.errors import InputError, located
from engine.lessons.experiments import is_experiment
from engine.lessons.file import read_lesson_table
from engine.lessons.player import Lesson, play_lesson
from engine.worlds import Source, built_in_worlds, load_world
from engine.worlds.cat_and_mouse.world import CatAndMouseWorld

if TYPE_CHECKING:
    from engine.simulation import Simulation

LESSON = "lesson:"  # before the name of a built-in lesson
FIRST_WORLDS = {World.family: "gridworld", CatAndMouseWorld.family: "cat-and-mouse"}
_SMALL_FILE = 20_000  # bytes that are read at once, without the worker


class Opener(QObject):
    coming = Signal(object)  # a World whose first snapshot is on its way
    opened = Signal(object)  # the source, once its first snapshot is on show
    experiment = Signal(object)  # the source of a lesson that belongs to the Compare screen
    table = Signal(object)  # the Path of a table of steps, which belongs to the worked solution

    def __init__(self, playback: Playback, lesson_controller: LessonController) -> None:
        super().__init__(playback)
        self.playback = playback
        self.lesson_controller = lesson_controller
        self.session = playback.session
        # The worker's, until it is closed: the two runs, and what to do with one that another is about to replace.
        self.runs: dict[str, Simulation] = {}
        self.on_leaving: Callable[[Simulation], None] = lambda simulation: None
        self.on_arriving: Callable[[Simulation, Source], None] = lambda simulation, source: None
        self.session.submit(Job(partial(self._resume, World.family)))

    def open(self, source: Source) -> None:
        """If it is refused, the message is shown and the present run goes on."""
        if not isinstance(source, World) and has_suffix(source, *TABLE_SUFFIXES):
            self.table.emit(Path(source))
            return
        try:
            if (lesson := _lesson_in(source)) is not None:
                self.open_lesson(lesson)
                return
            world = load_world(source) if not isinstance(source, World) and _is_small(source) else source
        except InputError as error:
            self.session.refused.emit(str(error))
            return
        if isinstance(world, World):
            self.playback.stop()
            self.lesson_controller.forget()
        self.session.submit(Job(partial(self._open, world), partial(self._arrive, source), beside=True))
        if isinstance(world, World):
            self.coming.emit(world)

    def open_lesson(self, source: str | Path) -> None:
        if is_experiment(source):
            self.experiment.emit(source)
        else:
            self.session.submit(
                Job(partial(self._open_lesson, source), partial(self._begin_lesson, source), beside=True)
            )

    def resume(self, family: str) -> None:
        """Go to the run of that family, as it was left."""
        self.playback.stop()
        self.lesson_controller.forget()
        self.session.submit(Job(partial(self._resume, family)))

    def _arrive(self, source: Source, _: object) -> None:
        if not _is_small(source):
            self.playback.stop_playing()
            self.lesson_controller.forget()
        self.opened.emit(source)

    def _begin_lesson(self, source: str | Path, lesson: Lesson) -> None:
        self.lesson_controller.begin(lesson)
        self.opened.emit(source if isinstance(source, Path) else LESSON + source)

    # These run on the worker.

    def _open(self, source: Source, worker: Worker) -> None:
        from engine.files.runs import open_run

        self._adopt(worker, open_run(source))
        self.on_arriving(worker.simulation, source)

    def _open_lesson(self, source: str | Path, worker: Worker) -> Generator[None, None, Lesson]:
        lesson = yield from play_lesson(source)
        self._open(lesson.world, worker)
        return lesson

    def _resume(self, family: str, worker: Worker) -> None:
        if family in self.runs:
            worker.adopt(self.runs[family])
        else:
            self._open(FIRST_WORLDS[family], worker)

    def _adopt(self, worker: Worker, simulation: "Simulation") -> None:
        if (replaced := self.runs.get(simulation.world.family)) is not None:
            self.on_leaving(replaced)
        self.runs[simulation.world.family] = simulation
        worker.adopt(simulation)


def _is_small(source: Source) -> bool:
    return isinstance(source, World) or str(source).lower() in built_in_worlds() or _toml_size(source) <= _SMALL_FILE


def _lesson_in(source: Source) -> str | Path | None:
    """A lesson's file names its world, which a world's never does."""
    if isinstance(source, World):
        return None
    if str(source).lower().startswith(LESSON):
        return str(source)[len(LESSON) :]
    with located(source):
        keys = read_lesson_table(Path(source))[1] if _toml_size(source) <= 10 * _SMALL_FILE else ()
    return Path(source) if "world" in map(str.lower, keys) else None


def _toml_size(source: str | PathLike[str]) -> float:
    """Infinite for anything else, which is left to the worker."""
    try:
        return Path(source).stat().st_size if has_suffix(source, WORLD_SUFFIX) else math.inf
    except (OSError, ValueError):
        return math.inf
