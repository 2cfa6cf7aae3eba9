"""Making the window's exports and writing them, all off the window's thread."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, QUrl
from PySide6.QtGui import QDesktopServices

from app.context import AppContext
from app.control.session import Session
from app.export.figure import write_figure
from app.files.writer import Writer
from engine.core.atomic import write_atomically
from engine.i18n import tr

if TYPE_CHECKING:
    from app.board.drawing import Drawing
    from app.export.animation import Animation
    from engine.homework.worksheet import Exercise
    from engine.tables.spreadsheet import Cell

Rows = Iterable[Sequence["Cell"]]


class Exporter(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        self._films: dict[Path, Animation] = {}  # by file and in order, until written or stopped
        self._progress = ""  # the banner's last word on them
        self._announced = threading.Event()
        self._pulse = QTimer(self, interval=100)
        self._pulse.timeout.connect(self._follow)
        # so that no file waits for an animation
        self._disk = Writer(self)
        self._studio = Writer(self)
        for writer in (self._disk, self._studio):
            writer.told.connect(self._announce)
            writer.refused.connect(context.banner.refuse)
            writer.crashed.connect(context.session.crashed)
            context.closed.connect(writer.finish)
        self._studio.told.connect(self._tell_progress)

    @cached_property
    def session(self) -> Session:
        session = Session(self)
        session.refused.connect(self.context.banner.refuse)
        session.crashed.connect(self.context.session.crashed)
        return session

    def aside(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        self.session.run(work, then)

    def figure(self, drawing: "Drawing", path: Path) -> None:
        self._write(path, partial(write_figure, path, *drawing))

    def table(self, rows: Rows, language: str, path: Path) -> None:
        def write() -> None:
            from engine.tables.export import write_table

            write_table(path, rows, language)

        self._write(path, write)

    def worksheet(self, exercise: "Exercise", path: Path) -> None:
        def write() -> None:
            from app.export.worksheet import worksheet_pdf

            write_atomically(path, worksheet_pdf(exercise))

        self._write(path, write)

    def animation(self, animation: "Animation", path: Path) -> None:
        def film() -> str | None:
            try:
                for _ in animation.film():
                    if self._films.get(path) is not animation:
                        return None
                write_atomically(path, animation.gif())
                return str(path)
            finally:
                if self._films.get(path) is animation:
                    self._films.pop(path, None)

        self._films[path] = animation
        self._tell_progress()
        self._studio.submit(film)

    def _follow(self) -> None:
        """Unless the banner has gone on to something else."""
        if self.context.banner.is_showing(self._progress):
            self._tell_progress()
        else:
            self._pulse.stop()

    def _tell_progress(self) -> None:
        for path, animation in list(self._films.items())[:1]:
            done = {"frame": min(animation.painted + 1, len(animation.steps)), "frames": len(animation.steps)}
            self._progress = tr("Making {file}: frame {frame} of {frames}…", file=path.name, **done)
            self.context.banner.inform(self._progress, tr("Stop"), partial(self._stop, path))
            self._pulse.start()

    def _stop(self, path: Path) -> None:
        self._films.pop(path, None)
        self._tell_progress()

    def _write(self, path: Path, write: Callable[[], None]) -> None:
        def write_and_name() -> str:
            self._announced.wait(0.1)  # making room for the banner takes several times as long beside a busy thread
            write()
            return str(path)

        self.context.banner.inform(tr("Writing {file}…", file=path.name))
        self._announced.clear()
        QTimer.singleShot(5, self, self._let_through)
        self._disk.submit(write_and_name)

    def _let_through(self) -> None:
        self._announced.set()

    def _announce(self, path: str) -> None:
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(Path(path).absolute()))
        self.context.banner.inform(tr("Wrote {file}.", file=path), tr("Open it"), show)
