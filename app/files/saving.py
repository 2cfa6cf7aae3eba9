"""Saving a run: the worker copies it between two chunks, and the writer writes the copy."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from app.context import AppContext
from app.files.open_runs import OpenRun, OpenRuns, stamp_of
from app.files.writer import Writer
from app.widgets.file_dialogs import choose_destination
from engine.core.atomic import same_file
from engine.core.suffixes import RUN_SUFFIX
from engine.errors import InputError
from engine.files.kept_runs import file_name
from engine.i18n import count, tr
from engine.timeline.summary import RunSummary, continues, summarise

if TYPE_CHECKING:
    from engine.files.save import CapturedRun

_PATIENCE_MS = 300  # for earlier commands, which a save should include, but not if they wait behind a jump


class _Request(NamedTuple):
    """A save that the user has asked for."""

    run: OpenRun
    path: Path
    replacing: bool  # the user has agreed to replace whatever the file holds


class Saver(QObject):
    """Save and Save as, for the run on show."""

    saved = Signal(object)  # the Path
    _changed_elsewhere = Signal(object, object)  # the OpenRun and its Path, which another program has written
    _needs_name = Signal(object)  # an OpenRun that no longer continues its file

    def __init__(self, context: AppContext, open_runs: OpenRuns, writer: Writer) -> None:
        super().__init__(context.window)
        self.context = context
        self.open_runs = open_runs
        self.writer = writer
        self._requests: list[_Request] = []  # whose runs have not yet been copied
        self._changed_elsewhere.connect(self._offer_overwriting)
        self._needs_name.connect(self._ask_for_name)

    def save(self) -> None:
        """Save to the run's own file. A run that has none, or has been begun again, is asked for a name."""
        run = self.open_runs.current
        if run is not None and (path := run.own_file):
            self.save_to(run, path, replacing=False)
        else:
            self.save_as()

    def save_as(self) -> None:
        """Ask for a name, and save there."""
        if run := self.open_runs.current:
            self._ask_for_name(run)

    def save_to(self, run: OpenRun, path: Path, replacing: bool = True) -> None:
        """Save in the background. Without `replacing`, only over an earlier state of the same run."""
        request = _Request(run, path.absolute(), replacing)
        self._requests.append(request)
        capture = partial(self._capture, request)
        session = self.context.session
        session.ask(lambda _: capture())
        QTimer.singleShot(_PATIENCE_MS, self, partial(session.run_between_chunks, capture))

    def finish(self) -> None:
        """Complete every save once the worker has ended, perhaps before it came to one."""
        for request in list(self._requests):
            self._capture(request)
        self.writer.finish()

    def _ask_for_name(self, run: OpenRun) -> None:
        suggested = run.own_file or _new_name(run)
        kinds = {tr("Saved runs"): RUN_SUFFIX}
        choose_destination(self.context.banner, tr("Save the run"), kinds, suggested, partial(self.save_to, run))

    def _offer_overwriting(self, run: OpenRun, path: Path) -> None:
        text = tr(
            "Not saved: another window or program has changed {name}. Save under another name, or overwrite it.",
            name=path.name,
        )
        self.context.banner.inform(text, tr("Overwrite"), partial(self.save_to, run, path))

    def _capture(self, request: _Request) -> None:
        """On the worker, or after its end."""
        from engine.files.save import capture_run

        if request in self._requests:
            self._requests.remove(request)
            self.writer.submit(partial(self._write, request, capture_run(request.run.simulation)))

    # These run on the writer.

    def _write(self, request: _Request, captured: "CapturedRun") -> str | None:
        from engine.files.overwriting import history_left_out, save_safely

        run, path, replacing = request
        summary = summarise(captured.branch, captured.left)
        if not replacing and stamp_of(path) not in (None, run.stamp):
            run.saved = ()  # so that it is autosaved, since no file holds it any more
            self._changed_elsewhere.emit(run, path)
            return None
        if not replacing and not continues(summary, run.saved):  # a Reset was still on its way at Ctrl+S
            self._needs_name.emit(run)
            return None
        known: RunSummary = ()
        if path == run.path:
            known = run.on_disk()
        try:
            result = save_safely(captured, path, known)
        except InputError as error:
            raise InputError(f"{tr('The run was not saved.')} {error}") from None
        self._note_saved(run, path, summary)
        message = tr("Saved {name} at step {step}.", name=path.name, step=count(captured.present.step))
        if result.moved_to is not None:
            message += " " + tr("The run that it held is now under File ▸ Kept runs.")
        if not result.whole:
            message += " " + history_left_out()
        return message

    def _note_saved(self, run: OpenRun, path: Path, summary: RunSummary) -> None:
        for other in list(self.open_runs.runs.values()):
            if other is not run and other.path is not None and same_file(other.path, path):
                other.path = None
                other.saved = ()
        self.open_runs.store.remove(run.autosave_path)
        run.autosave_path = None
        run.path = path
        run.saved = summary
        run.stamp = stamp_of(path)
        self.saved.emit(path)


def _new_name(run: OpenRun) -> Path:
    """A name for a run with no file of its own. It is never that of the file that the run has stopped continuing."""
    if run.path is None:
        return Path(file_name(run.name) + RUN_SUFFIX)
    number = 2
    while stamp_of(path := run.path.with_stem(f"{run.path.stem} {number}")) is not None:
        number += 1
    return path
