"""Making the window's exports and writing them, all off the window's thread."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QTimer, QUrl
from PySide6.QtGui import QDesktopServices

from app.context import AppContext
from app.control.session import Session
from app.export.figure import write_figure
from app.files.writer import Writer
from app.style import gil
from engine.core.atomic import holds_data, write_atomically
from engine.core.mdp import World
from engine.core.work import Progress, as_part
from engine.i18n import tr

if TYPE_CHECKING:
    from app.board.drawing import Drawing
    from app.export.animation import Animation
    from app.export.worksheet.dialog import Order
    from engine.parsing.spreadsheet import Cell

Result = TypeVar("Result")
Rows = Iterable[Sequence["Cell"]]


class Exporter(QObject):
    """Writes exports in the background, and reports on them in the banner."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.window)
        self.context = context
        # What each long export says of its progress: by file and in order, until written or stopped
        self._long_exports: dict[Path, Callable[[], str]] = {}
        self._progress = ""  # the last progress text put in the banner
        self._remarks: dict[str, str] = {}  # by file: what else to say once it is written
        self._progress_timer = QTimer(self, interval=100)
        self._progress_timer.timeout.connect(self._update_progress)
        # Two writers, so that no other file waits for a long export
        self._file_writer = Writer(self)
        self._long_writer = Writer(self)
        for writer in (self._file_writer, self._long_writer):
            writer.told.connect(self._announce)
            writer.refused.connect(context.banner.refuse)
            writer.crashed.connect(context.session.crashed)
            context.closed.connect(writer.finish)
        self._long_writer.told.connect(self._show_progress)

    @cached_property
    def session(self) -> Session:
        """The worker for `run_in_background`, started on first use."""
        session = Session(self)
        session.refused.connect(self.context.banner.refuse)
        session.crashed.connect(self.context.session.crashed)
        return session

    def run_in_background(self, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        """Call `work` on a worker thread, and pass its result to `then` on the window's thread."""
        self.session.run(work, then)

    def figure(self, drawing: "Drawing", path: Path) -> None:
        """Write a drawing as PDF, SVG or PNG, by the path's suffix."""
        self._write(path, partial(write_figure, path, *drawing))

    def table(self, rows: Rows, language: str, path: Path) -> None:
        """Write rows as CSV or LaTeX, with a language's decimal mark."""

        def write() -> None:
            from engine.tables.export import write_table

            write_table(path, rows, language)

        self._write(path, write)

    def worksheets(self, world: World, order: "Order", path: Path) -> None:
        """Write a class's sheets, and beside them the keys and the answers. It asks before it replaces earlier keys."""
        from app.export.worksheet.files import WorksheetFiles
        from engine.homework.worksheet import draw_class_set

        def write() -> Progress:
            files.check()
            class_set = yield from as_part(draw_class_set(world, order.changes, order.length, order.copies), 0, 0.3)
            yield from as_part(files.write(class_set, two_sided=order.two_sided, with_key=order.with_key), 0.3, 1)
            self._remarks[str(path)] = tr("The answers are in {keys} and {answers}.", **names)

        def begin() -> None:
            self.handout(write(), path)

        files = WorksheetFiles.beside(path)
        names = {"keys": files.keys.name, "answers": files.answers.name}
        if holds_data(files.keys) or holds_data(files.answers):
            warning = tr("Nothing was saved: {keys} or {answers} holds the answers to earlier sheets.", **names)
            self.context.banner.inform(warning, tr("Replace them"), begin)
        else:
            begin()

    def animation(self, animation: "Animation", path: Path) -> None:
        """Render an animation and write it as a GIF. The banner shows its progress and offers Stop."""

        def write() -> Progress:
            yield from animation.render_frames()
            write_atomically(path, animation.gif())

        def describe() -> str:
            done = {"frame": min(animation.frames_done + 1, len(animation.steps)), "frames": len(animation.steps)}
            return tr("Making {file}: frame {frame} of {frames}…", file=path.name, **done)

        self._write_long(path, write(), describe)

    def handout(self, writing: Progress, path: Path) -> None:
        """Carry out the writing of slides, a web page or worksheets. The banner shows its progress and offers Stop."""
        done = 0.0

        def write() -> Progress:
            nonlocal done
            with closing(writing):
                for share in writing:
                    done = share or done
                    yield share

        self._write_long(
            path, write(), lambda: tr("Making {file}: {percent}%…", file=path.name, percent=int(100 * done))
        )

    def _write_long(self, path: Path, writing: Progress, describe: Callable[[], str]) -> None:
        def write_unless_stopped() -> str | None:
            try:
                for _ in writing:
                    if self._long_exports.get(path) is not describe:
                        return None
                    gil.give_way()
                return str(path)
            finally:
                writing.close()  # on this thread, whose painters it may hold
                if self._long_exports.get(path) is describe:
                    self._long_exports.pop(path, None)

        self._long_exports[path] = describe
        self._show_progress()
        gil.claim()
        self._long_writer.submit(write_unless_stopped)

    def _update_progress(self) -> None:
        """Refresh the progress text, unless another message has replaced it."""
        if self.context.banner.is_showing(self._progress):
            self._show_progress()
        else:
            self._progress_timer.stop()

    def _show_progress(self) -> None:
        pending = list(self._long_exports.items())  # a copy, since the writer's thread removes items
        if pending:
            path, describe = pending[0]
            self._progress = describe()
            self.context.banner.inform(self._progress, tr("Stop"), partial(self._stop, path))
            self._progress_timer.start()

    def _stop(self, path: Path) -> None:
        self._long_exports.pop(path, None)
        self._show_progress()

    def _write(self, path: Path, write: Callable[[], None]) -> None:
        def write_and_name() -> str:
            write()
            return str(path)

        self.context.banner.inform(tr("Writing {file}…", file=path.name))
        gil.claim()  # to make room for the banner
        self._file_writer.submit(write_and_name)

    def _announce(self, path: str) -> None:
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(Path(path).absolute()))
        sentences = (tr("Wrote {file}.", file=path), self._remarks.pop(path, ""))
        self.context.banner.inform(" ".join(filter(None, sentences)), tr("Open it"), show)
