"""Saving a run: the worker copies it between two chunks, and the writer writes the copy."""

from collections import deque
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from app.desk import Desk
from app.files.dialogs import choose_destination
from app.files.ledger import RUN_SUFFIX, Ledger, OpenRun, Work
from app.files.shelf import file_name
from app.files.writer import Writer
from engine.errors import InputError
from engine.words import count, tr

if TYPE_CHECKING:
    from engine.files.freezing import FrozenRun


class Saver(QObject):
    saved = Signal(object)  # the Path

    def __init__(self, desk: Desk, ledger: Ledger, writer: Writer) -> None:
        super().__init__(desk.window)
        self.desk, self.ledger, self.writer = desk, ledger, writer
        self._asked: deque[tuple[OpenRun, Path]] = deque()  # and not yet copied

    def save(self) -> None:
        if (run := self.ledger.current) and run.path:
            self.save_to(run, run.path)
        else:
            self.save_as()

    def save_as(self) -> None:
        if run := self.ledger.current:
            suggested, kinds = run.path or Path(file_name(run.name) + RUN_SUFFIX), {tr("Saved runs"): RUN_SUFFIX}
            choose_destination(self.desk.banner, tr("Save the run"), kinds, suggested, partial(self.save_to, run))

    def save_to(self, run: OpenRun, path: Path) -> None:
        self._asked.append((run, path.absolute()))
        self.desk.session.ask(lambda _: self._freeze_next())

    def finish(self) -> None:
        """Once the worker has ended, perhaps before it came to a save."""
        while self._asked:
            self._freeze_next()
        self.writer.finish()

    def _freeze_next(self) -> None:
        from engine.files.freezing import freeze_run

        run, path = self._asked.popleft()
        self.writer.submit(partial(self._write, run, path, freeze_run(run.simulation), run.work))

    def _write(self, run: OpenRun, path: Path, frozen: "FrozenRun", work: Work) -> str:
        try:
            whole = frozen.save(path)
        except InputError as error:
            raise InputError(f"{tr('The run was not saved.')} {error}") from None
        for other in list(self.ledger.runs.values()):
            if other is not run and other.path == path:
                other.path, other.saved = None, ()
        self.ledger.shelf.remove(run.copy)
        run.path, run.saved, run.copy = path, work, None
        self.saved.emit(path)
        message = tr("Saved {name} at step {step}.", name=path.name, step=count(frozen.present.step))
        loss = tr("Its history has too many edits for one file and was left out: it goes on from here, but not back.")
        return message if whole else f"{message} {loss}"
