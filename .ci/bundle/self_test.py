"""`qboard-gui --self-test REPORT.json`: open the window, step through Example 2, and write down what happened.

The report is a file because a windowed program has no output. A picture of the window goes beside it.
"""

import importlib
import json
import os
import pkgutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

from app.launch import launch

STEPS = 16  # the first four episodes


def main(file: str) -> None:
    report = {"errors": []}
    home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # to spare the user's preferences and kept work
    os.environ["QBOARD_HOME"] = home.name
    os.environ["QBOARD_WARM"] = "0"
    try:
        status = launch(None, lambda window: drive(window, report, Path(file).with_suffix(".png")))
        import_everything()
    except Exception:
        status = 1
        report["errors"].append(traceback.format_exc())
    Path(file).write_text(json.dumps(report), encoding="utf-8")
    home.cleanup()
    sys.exit(status)


def drive(window, report, picture):
    from PySide6.QtCore import QEvent, QObject, QTimer

    from tests.app.driver import Driver

    class PaintWatcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                report.setdefault("painted", time.time())
            return False

    def go_on():
        if report["errors"] or ("painted" in report and not driver.session.busy and next(script, True)):
            window.close()

    driver = Driver(window)
    script = lecture(driver, report, picture)
    timer = QTimer(window, interval=10)
    window.installEventFilter(PaintWatcher(window))
    driver.session.crashed.connect(report["errors"].append)
    driver.session.refused.connect(report["errors"].append)
    timer.timeout.connect(go_on)
    timer.start()


def lecture(driver, report, picture):
    """Each `yield` waits for the worker."""
    from PySide6.QtCore import QCoreApplication

    window = driver.window
    report["opened"] = time.time()
    driver.trigger("step")
    yield
    report["stepped"] = time.time()
    window.open("lecture-2")
    for _ in range(STEPS):
        yield
        driver.trigger("step")
    yield
    driver.trigger("language_it")
    yield
    report["values"] = sorted(float(value) for value in driver.snapshot.q.flat if value > 0)
    report["cancel"] = QCoreApplication.translate("QPlatformTheme", "Cancel")
    report["icon"] = not window.windowIcon().pixmap(32).isNull()
    window.grab().save(str(picture))


def import_everything() -> None:
    """Much is imported only on first use, so a library that was trimmed away would show only in the lecture."""
    for name in ("app", "engine"):
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
