"""Writing the window's exports. Painting is done on the window's thread, and all else on a thread of their own."""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices, QImage

from app.desk import Desk
from app.export.figure import painted
from app.files.writer import Writer
from app.session import Session
from app.worker import Job
from engine.files.atomic import write_atomically
from engine.snapshot import Snapshot
from engine.words import tr

if TYPE_CHECKING:
    from app.export.animation import Animation
    from app.export.formats import Drawing
    from engine.files.spreadsheet import Cell
    from engine.homework.worksheet import Exercise

Rows = Iterable[Sequence["Cell"]]


class Exporter(QObject):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.window)
        self.desk = desk
        self._filming: dict[Path, Animation] = {}  # by the file that it is for, until it is written or stopped
        self._progress = ""  # the banner's last word on them
        self._disk = disk = Writer(self)
        disk.told.connect(self._announce)
        desk.session.relay(disk)
        desk.closed.connect(disk.finish)

    @cached_property
    def session(self) -> Session:
        session = Session(self)
        self.desk.session.relay(session)
        return session

    def aside(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        self.session.submit(Job(lambda _: work(), then))

    def figure(self, drawing: "Drawing", path: Path) -> None:
        content = painted(path.suffix.lower(), *drawing)
        self._write(path, lambda: write_atomically(path, content()))

    def table(self, rows: Rows, language: str, path: Path) -> None:
        def write() -> None:
            from engine.files.tables import write_table

            write_table(path, rows, language)

        self._write(path, write)

    def worksheet(self, exercise: "Exercise", path: Path) -> None:
        from app.export.worksheet import worksheet_pdf

        self._write(path, partial(write_atomically, path, worksheet_pdf(exercise)))

    def animation(self, animation: "Animation", path: Path) -> None:
        self._filming[path] = animation
        self._tell_progress(animation, path)
        self.aside(partial(animation.seek, 0), partial(self._film, animation, path))

    def _film(self, animation: "Animation", path: Path, snapshot: Snapshot) -> None:
        """Paint one frame, and send for the next."""
        if self._filming.get(path) is not animation:
            return
        frame, following = animation.paint(snapshot), animation.steps[len(animation.frames) + 1 :]
        if self.desk.banner.isVisible() and self.desk.banner.label.text() == self._progress:
            self._tell_progress(animation, path)
        if following:
            self.aside(partial(_go_on, animation, frame, following[0]), partial(self._film, animation, path))
        else:
            del self._filming[path]
            self._write(path, partial(_finish, animation, frame, path))

    def _tell_progress(self, animation: "Animation", path: Path) -> None:
        done = {"frame": len(animation.frames) + 1, "frames": len(animation.steps)}
        self._progress = tr("Making {file}: frame {frame} of {frames}…", file=path.name, **done)
        self.desk.banner.inform(self._progress, tr("Stop"), partial(self._filming.pop, path, None))

    def _write(self, path: Path, write: Callable[[], None]) -> None:
        def write_and_name() -> str:
            write()
            return str(path)

        self.desk.banner.inform(tr("Writing {file}…", file=path.name))
        self._disk.submit(write_and_name)

    def _announce(self, path: str) -> None:
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(Path(path).absolute()))
        self.desk.banner.inform(tr("Wrote {file}.", file=path), tr("Open it"), show)


def _go_on(animation: "Animation", frame: QImage, step: int) -> Generator[float, None, Snapshot]:
    animation.keep(frame)
    return animation.seek(step)


def _finish(animation: "Animation", frame: QImage, path: Path) -> None:
    animation.keep(frame)
    animation.write(path)
