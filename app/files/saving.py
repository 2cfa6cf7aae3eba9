"""Saving a run: the worker copies it between two chunks, and the writer writes the copy."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from app.desk import Desk
from app.files.dialogs import choose_destination
from app.files.ledger import Ledger, OpenRun, Work, stamp_of
from app.files.shelf import file_name
from app.files.writer import Writer
from engine.errors import InputError
from engine.files.suffixes import RUN_SUFFIX
from engine.words import count, tr

if TYPE_CHECKING:
    from engine.files.freezing import FrozenRun

_PATIENCE_MS = 300  # for earlier commands, which a save should include, but not if they wait behind a jump


class _Request(NamedTuple):
    run: OpenRun
    path: Path
    replacing: bool  # the user has agreed to lose whatever the file holds


class Saver(QObject):
    saved = Signal(object)  # the Path
    _overtaken = Signal(object, object)  # the OpenRun and its Path, which has been written from elsewhere

    def __init__(self, desk: Desk, ledger: Ledger, writer: Writer) -> None:
        super().__init__(desk.window)
        self.desk, self.ledger, self.writer = desk, ledger, writer
        self._asked: list[_Request] = []  # and not yet copied
        self._overtaken.connect(self._offer_overwriting)

    def save(self) -> None:
        if (run := self.ledger.current) and run.path:
            self.save_to(run, run.path, replacing=False)
        else:
            self.save_as()

    def save_as(self) -> None:
        if run := self.ledger.current:
            suggested, kinds = run.path or Path(file_name(run.name) + RUN_SUFFIX), {tr("Saved runs"): RUN_SUFFIX}
            choose_destination(self.desk.banner, tr("Save the run"), kinds, suggested, partial(self.save_to, run))

    def save_to(self, run: OpenRun, path: Path, replacing: bool = True) -> None:
        self._asked.append(request := _Request(run, path.absolute(), replacing))
        freeze, session = partial(self._freeze, request), self.desk.session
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
        self.desk.banner.inform(text, tr("Overwrite"), partial(self.save_to, run, path))

    def _freeze(self, request: _Request) -> None:
        from engine.files.freezing import freeze_run

        if request in self._asked:
            self._asked.remove(request)
            self.writer.submit(partial(self._write, request, freeze_run(request.run.simulation), request.run.work))

    def _write(self, request: _Request, frozen: "FrozenRun", work: Work) -> str | None:
        run, path, replacing = request
        if not replacing and stamp_of(path) not in (None, run.stamp):
            run.saved = ()  # so that it is kept, since no file holds it any more
            self._overtaken.emit(run, path)
            return None
        try:
            whole = frozen.save(path)
        except InputError as error:
            raise InputError(f"{tr('The run was not saved.')} {error}") from None
        for other in list(self.ledger.runs.values()):
            if other is not run and other.path == path:
                other.path, other.saved = None, ()
        self.ledger.shelf.remove(run.copy)
        run.path, run.saved, run.stamp, run.copy = path, work, stamp_of(path), None
        self.saved.emit(path)
        message = tr("Saved {name} at step {step}.", name=path.name, step=count(frozen.present.step))
        loss = tr("Its history has too many edits for one file and was left out: it goes on from here, but not back.")
        return message if whole else f"{message} {loss}"
