"""Saving a run: the worker copies it between two chunks, and the writer writes the copy."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from app.context import AppContext
from app.files.autosave_store import file_name
from app.files.dialogs import choose_destination
from app.files.open_runs import OpenRun, OpenRuns, Work, stamp_of
from app.files.writer import Writer
from engine.core.suffixes import RUN_SUFFIX
from engine.errors import InputError
from engine.i18n import count, tr

if TYPE_CHECKING:
    from engine.files.save import CapturedRun

_PATIENCE_MS = 300  # for earlier commands, which a save should include, but not if they wait behind a jump


class _Request(NamedTuple):
    run: OpenRun
    path: Path
    replacing: bool  # the user has agreed to lose whatever the file holds


class Saver(QObject):
    saved = Signal(object)  # the Path
    _overtaken = Signal(object, object)  # the OpenRun and its Path, which has been written from elsewhere

    def __init__(self, context: AppContext, open_runs: OpenRuns, writer: Writer) -> None:
        super().__init__(context.window)
        self.context = context
        self.open_runs = open_runs
        self.writer = writer
        self._asked: list[_Request] = []  # and not yet copied
        self._overtaken.connect(self._offer_overwriting)

    def save(self) -> None:
        if (run := self.open_runs.current) and run.path:
            self.save_to(run, run.path, replacing=False)
        else:
            self.save_as()

    def save_as(self) -> None:
        if run := self.open_runs.current:
            suggested = run.path or Path(file_name(run.name) + RUN_SUFFIX)
            kinds = {tr("Saved runs"): RUN_SUFFIX}
            choose_destination(self.context.banner, tr("Save the run"), kinds, suggested, partial(self.save_to, run))

    def save_to(self, run: OpenRun, path: Path, replacing: bool = True) -> None:
        self._asked.append(request := _Request(run, path.absolute(), replacing))
        freeze = partial(self._freeze, request)
        session = self.context.session
        session.ask(lambda _: freeze())
        QTimer.singleShot(_PATIENCE_MS, self, partial(session.slip_in, freeze))

    def finish(self) -> None:
        """Once the worker has ended, perhaps before it came to a save."""
        for request in list(self._asked):
            self._freeze(request)
        self.writer.finish()

    def _offer_overwriting(self, run: OpenRun, path: Path) -> None:
        text = tr(
            "Not saved: another window or program has changed {name}. Save under another name, or overwrite it.",
            name=path.name,
        )
        self.context.banner.inform(text, tr("Overwrite"), partial(self.save_to, run, path))

    def _freeze(self, request: _Request) -> None:
        from engine.files.save import capture_run

        if request in self._asked:
            self._asked.remove(request)
            self.writer.submit(partial(self._write, request, capture_run(request.run.simulation), request.run.work))

    def _write(self, request: _Request, frozen: "CapturedRun", work: Work) -> str | None:
        run, path, replacing = request
        if not replacing and stamp_of(path) not in (None, run.stamp):
            run.saved = ()  # so that it is kept, since no file holds it any more
            self._overtaken.emit(run, path)
            return None
        try:
            whole = frozen.save(path)
        except InputError as error:
            raise InputError(f"{tr('The run was not saved.')} {error}") from None
        for other in list(self.open_runs.runs.values()):
            if other is not run and other.path == path:
                other.path = None
                other.saved = ()
        self.open_runs.shelf.remove(run.copy)
        run.path = path
        run.saved = work
        run.stamp = stamp_of(path)
        run.copy = None
        self.saved.emit(path)
        message = tr("Saved {name} at step {step}.", name=path.name, step=count(frozen.present.step))
        loss = tr("Its history has too many edits for one file and was left out: it goes on from here, but not back.")
        return message if whole else f"{message} {loss}"
