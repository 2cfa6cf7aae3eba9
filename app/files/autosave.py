"""Unsaved work goes to the kept runs: as it changes, when it is replaced or falls off the timeline, and on quitting."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from app.context import AppContext
from app.files.open_runs import OpenRun, OpenRuns
from app.files.writer import Writer
from app.preferences import preferences
from app.style.retranslation import menu_text
from engine.errors import InputError
from engine.i18n import N_, tr
from engine.timeline.summary import BranchSummary, holds, summarise

if TYPE_CHECKING:
    from engine.files.save import CapturedRun
    from engine.simulation import Simulation
    from engine.timeline.timeline import Branch

EVERY_MS = 5000
REST = 100  # times an autosave's processor time passes before the next, so that a jump loses a hundredth at most


class Autosave(QObject):
    """Writes the kept runs, lists them in the File menu, and offers the newest back at launch."""

    def __init__(self, context: AppContext, open_runs: OpenRuns, writer: Writer) -> None:
        super().__init__(context.window)
        self.context = context
        self.open_runs = open_runs
        self.store = open_runs.store
        self.writer = writer
        self._requested = False
        self._rests_until = 0.0
        self._failing = False
        self._writing: set[OpenRun] = set()
        self._to_retry: list[Callable[[], None]] = []  # failed writes of work that is no longer in the window
        self.menu = context.actions.submenu("file", "kept", N_("Kept runs"))
        self.menu.aboutToShow.connect(self._list)
        self.timer = QTimer(self, interval=EVERY_MS)
        self.timer.timeout.connect(self._autosave_if_due)
        self.timer.start()
        context.opener.on_leaving = self._keep_replaced
        open_runs.on_dropped = self._keep_dropped
        QTimer.singleShot(0, self, self._offer)

    def finish(self) -> None:
        """Write all that is unsaved, once the worker has ended."""
        self.timer.stop()
        self.writer.submit(self._retry)
        self._autosave_all()
        self.writer.finish()

    def _autosave_if_due(self) -> None:
        if self._writing or self._requested or time.monotonic() < self._rests_until:
            return
        if self._to_retry:
            self.writer.submit(self._retry)
        if any(run.needs_autosave for run in list(self.open_runs.runs.values())):
            self._requested = True
            self.context.session.run_between_chunks(self._autosave_all)

    # These run on the worker, or after its end.

    def _autosave_all(self) -> None:
        """The run on show goes last, since the newest is the one that is offered back."""
        self._requested = False
        for run in sorted(self.open_runs.runs.values(), key=lambda run: run is self.open_runs.current):
            if run.needs_autosave:
                self.writer.submit(partial(self._attempt, self._capture(run), retry=False))

    def _keep_replaced(self, simulation: "Simulation") -> None:
        run = self.open_runs.runs[simulation.world.family]
        if run.needs_autosave:
            self.writer.submit(partial(self._attempt, self._capture(run), retry=True))

    def _keep_dropped(self, run: OpenRun, branch: "Branch") -> None:
        """A branch has fallen off the timeline. Only the steps that no other branch has count as its work."""
        dropped = BranchSummary.of(branch)
        remaining = run.summary
        if not holds([*remaining, *run.on_disk(), *run.lesson_pages], dropped):
            work = dropped.work - max(dropped.shared_steps(other) for other in remaining)
            write = partial(self._write_branch, run, branch, work)
            self.writer.submit(partial(self._attempt, write, retry=True))

    def _capture(self, run: OpenRun) -> Callable[[], None]:
        """Copy the run as it stands, and return the function that writes the copy."""
        from engine.files.save import capture_run

        began = time.thread_time()
        captured = capture_run(run.simulation)
        self._writing.add(run)
        return partial(self._write_run, run, captured, time.thread_time() - began)

    # These run on the writer.

    def _attempt(self, write: Callable[[], None], retry: bool) -> None:
        """Only the first of a series of failures is reported."""
        try:
            write()
        except InputError as error:
            if retry:
                self._to_retry.append(write)
            if not self._failing:
                self._failing = True
                message = tr("Unsaved runs cannot be kept, so save what you need yourself.")
                raise InputError(f"{message} {error}") from None
        else:
            self._failing = bool(self._to_retry)

    def _retry(self) -> None:
        for _ in range(len(self._to_retry)):
            self._attempt(self._to_retry.pop(0), retry=True)

    def _write_run(self, run: OpenRun, captured: "CapturedRun", seconds_spent: float) -> None:
        began = time.thread_time()
        summary = summarise(captured.branch, captured.left)
        try:
            if summary != run.saved:  # it may have been saved while this waited its turn
                run.autosave_path = self.store.put(captured, run.name, replacing=run.autosave_path)
                run.autosaved = summary
        finally:
            seconds_spent += time.thread_time() - began
            self._rests_until = time.monotonic() + REST * seconds_spent
            self._writing.discard(run)

    def _write_branch(self, run: OpenRun, branch: "Branch", work: int) -> None:
        from engine.files.runs import capture_branch

        try:
            self.store.put(capture_branch(branch), run.kept_name or branch.world.title, work=work)
        except InputError:
            run.autosave_path = None  # it may be the only file with this branch, so nothing may replace it
            raise

    # These run on the window's thread.

    def _offer(self) -> None:
        """Each run is offered once. It stays in the menu."""
        for kept in self.store.runs()[:1]:
            if str(kept.time) > str(preferences().value("offered", "")) and self.context.banner.isHidden():
                preferences().setValue("offered", str(kept.time))
                message = tr("An unsaved run was kept: {run}. File ▸ Kept runs lists them all.", run=kept.description)
                self.context.banner.inform(message, tr("Reopen it"), partial(self.context.opener.open, kept.path))

    def _list(self) -> None:
        self.menu.clear()
        open_now = [run.autosave_path for run in list(self.open_runs.runs.values()) if run.modified]
        for kept in self.store.runs():
            text = kept.description
            if kept.path in open_now:
                text = tr("{run} (open now)", run=text)
            action = self.menu.addAction(menu_text(text), partial(self.context.opener.open, kept.path))
            action.setEnabled(kept.path not in open_now)
        if self.menu.isEmpty():
            self.menu.addAction(tr("Nothing yet")).setEnabled(False)
