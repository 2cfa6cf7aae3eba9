"""`qboard-gui --self-test REPORT.json [LESSON]`: work the window, and write down what happened.

It steps through Example 2, or presents every page of a lesson. The report is a file because a windowed program has no
output. Pictures of the window go beside it.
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
LAYOUT_TURNS = 10  # of the event loop, for nested layouts to settle before a picture


def main(file: str, lesson: str | None = None) -> None:
    report = {"errors": [], "console": sys.stdout is not None}
    home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # to spare the user's preferences and kept work
    os.environ["QBOARD_HOME"] = home.name
    os.environ["QBOARD_WARM"] = "0"
    try:
        status = launch(None, lambda window: drive(window, report, Path(file).with_suffix(".png"), lesson))
        import_everything()
    except Exception:
        status = 1
        report["errors"].append(traceback.format_exc())
    Path(file).write_text(json.dumps(report), encoding="utf-8")
    home.cleanup()
    sys.exit(status)


def drive(window, report, picture, lesson):
    from PySide6.QtCore import QEvent, QObject, QTimer

    from tests.app.driver import Driver

    class PaintWatcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                report.setdefault("painted", time.time())
            return False

    def go_on():
        busy = driver.session.busy or driver.lesson_controller.busy
        if report["errors"] or ("painted" in report and not busy and next(script, True)):
            window.close()

    driver = Driver(window)
    if lesson is None:
        script = step_through_example(driver, report, picture)
    else:
        script = present(driver, report, picture, lesson)
    timer = QTimer(window, interval=10)
    window.installEventFilter(PaintWatcher(window))
    driver.session.crashed.connect(report["errors"].append)
    driver.session.refused.connect(report["errors"].append)
    timer.timeout.connect(go_on)
    timer.start()


def step_through_example(driver, report, picture):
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
    for _ in range(LAYOUT_TURNS):
        yield
    report["values"] = sorted(float(value) for value in driver.snapshot.q.flat if value > 0)
    report["cancel"] = QCoreApplication.translate("QPlatformTheme", "Cancel")
    report["icon"] = not window.windowIcon().pixmap(32).isNull()
    window.grab().save(str(picture))


def present(driver, report, picture, lesson):
    """Press the clicker until the last page has shown its answer. Each `yield` waits for the workers, or a moment."""
    controller = driver.lesson_controller
    driver.window.open(f"lesson:{lesson}")
    yield
    driver.trigger("present")
    yield
    report["n_pages"] = len(controller.lesson)
    report["scale"] = driver.window.devicePixelRatio()
    report["pages"] = []
    while True:
        while driver.screen.canvas.progress < 1:
            yield
        page = controller.page
        name = f"{picture.stem}-{page.number + 1:03}"
        if page.revealed:
            name += "-answer"
        file = picture.with_stem(name)
        driver.window.grab().save(str(file))
        report["pages"].append({"number": page.number, "picture": file.name})
        if page.number == len(controller.lesson) - 1 and not page.has_answer:
            return
        driver.trigger("page_down")
        yield


def import_everything() -> None:
    """Much is imported only on first use, so a library that was trimmed away would show only in the lecture."""
    for name in ("app", "engine"):
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
