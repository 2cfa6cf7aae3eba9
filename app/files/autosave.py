"""Unsaved work is copied to the shelf while it changes, when its run is replaced, and at the end; and offered back."""

import time
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from app.context import AppContext
from app.files.open_runs import OpenRun, OpenRuns, Work
from app.files.writer import Writer
from app.preferences import preferences
from app.style.retranslation import menu_text
from engine.errors import InputError
from engine.i18n import N_, tr

if TYPE_CHECKING:
    from engine.files.save import CapturedRun
    from engine.simulation import Simulation

EVERY_MS = 5000
REST = 100  # times a copy's processor time passes before the next, so that a jump loses a hundredth at most


class Autosave(QObject):
    def __init__(self, context: AppContext, open_runs: OpenRuns, writer: Writer) -> None:
        super().__init__(context.window)
        self.context = context
        self.open_runs = open_runs
        self.shelf = open_runs.shelf
        self.writer = writer
        self._asked = False
        self._rests_until = 0.0
        self._failing = False
        self._writing: set[OpenRun] = set()
        self.menu = context.actions.submenu("file", "kept", N_("Kept runs"))
        self.menu.aboutToShow.connect(self._list)
        self.timer = QTimer(self, interval=EVERY_MS)
        self.timer.timeout.connect(self._keep_if_due)
        self.timer.start()
        context.opener.on_leaving = self._keep_leaving
        QTimer.singleShot(0, self, self._offer)

    def finish(self) -> None:
        """Once the worker has ended."""
        self.timer.stop()
        self._keep_all()
        self.writer.finish()

    def _keep_if_due(self) -> None:
        waits = self._writing or self._asked or time.monotonic() < self._rests_until
        if not waits and any(run.at_risk for run in list(self.open_runs.runs.values())):
            self._asked = True
            self.context.session.slip_in(self._keep_all)

    # These run on the worker, or after its end.

    def _keep_all(self) -> None:
        """The run on show goes last, since the newest is the one that is offered back."""
        self._asked = False
        for run in sorted(self.open_runs.runs.values(), key=lambda run: run is self.open_runs.current):
            self._keep(run)

    def _keep_leaving(self, simulation: "Simulation") -> None:
        self._keep(self.open_runs.runs[simulation.world.family])

    def _keep(self, run: OpenRun) -> None:
        if run.at_risk:
            from engine.files.save import capture_run

            began = time.thread_time()
            frozen = capture_run(run.simulation)
            self._writing.add(run)
            self.writer.submit(partial(self._write, run, frozen, run.work, time.thread_time() - began))

    # This runs on the writer.

    def _write(self, run: OpenRun, frozen: "CapturedRun", work: Work, spent: float) -> None:
        began = time.thread_time()
        try:
            if work != run.saved:  # it may have been saved while this waited its turn
                run.copy = self.shelf.put(frozen, run.name, run.copy)
                run.kept = work
                self._failing = False
        except InputError as error:
            if not self._failing:
                self._failing = True
                message = tr("Unsaved runs cannot be kept, so save what you need yourself.")
                raise InputError(f"{message} {error}") from None
        finally:
            self._rests_until = time.monotonic() + REST * (spent + time.thread_time() - began)
            self._writing.discard(run)

    def _offer(self) -> None:
        """Each run is offered once. It stays in the menu."""
        for kept in self.shelf.runs()[:1]:
            if str(kept.time) > str(preferences().value("offered", "")) and self.context.banner.isHidden():
                preferences().setValue("offered", str(kept.time))
                message = tr("An unsaved run was kept: {run}. File ▸ Kept runs lists them all.", run=kept.description)
                self.context.banner.inform(message, tr("Reopen it"), partial(self.context.opener.open, kept.path))

    def _list(self) -> None:
        self.menu.clear()
        open_now = [run.copy for run in list(self.open_runs.runs.values()) if run.modified]
        for kept in self.shelf.runs():
            text = tr("{run} (open now)", run=kept.description) if kept.path in open_now else kept.description
            action = self.menu.addAction(menu_text(text), partial(self.context.opener.open, kept.path))
            action.setEnabled(kept.path not in open_now)
        if self.menu.isEmpty():
            self.menu.addAction(tr("Nothing yet")).setEnabled(False)
