"""A window to be killed: it stalls in the middle of a save, an export and a lesson's draft, and then says so."""

import os
import sys
import threading
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.main_window import MainWindow
from engine.commands import Advance
from tests.app.driver import PATIENCE, Driver


def main(folder):
    user = Driver(MainWindow())
    user.window.show()
    user.open("cart-pole")
    user.configure(learning_starts=10)
    user.send(Advance(steps=100))
    run = user.files.open_runs.current
    user.files.saver.save_to(run, folder / "run.qboard")
    user.until(lambda: run.own_file)
    user.send(Advance(steps=100))
    user.files.autosave.timer.start(10)
    user.until(lambda: not run.needs_autosave)
    (folder / "q.csv").write_text("older")
    user.do("new_lesson")
    lesson = user.screen.controller
    lesson.set_title("Older")
    lesson.write_draft()

    stalled = threading.Semaphore(0)

    def stall(descriptor):
        os.ftruncate(descriptor, 5)  # as if no more had been written yet
        if threading.current_thread() is threading.main_thread():
            assert stalled.acquire(timeout=PATIENCE) and stalled.acquire(timeout=PATIENCE)
            print("stalled", flush=True)
        stalled.release()
        threading.Event().wait(PATIENCE)

    os.fsync = stall
    user.files.saver.save_to(run, folder / "run.qboard")
    user.window.exports.exporter.table([["newer"]], "en", folder / "q.csv")
    lesson.set_title("Newer")
    lesson.write_draft()


if __name__ == "__main__":
    application = QApplication([])
    main(Path(sys.argv[1]))
