"""Starting the window, from the command line or from a double click."""

import gc
import locale
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import TracebackType
from typing import TYPE_CHECKING

from app.system import alert, missing_libraries_message
from engine.i18n import ENGLISH, set_language, tr

if TYPE_CHECKING:
    from app.main_window import MainWindow


def launch(source: str | None, prepare: Callable[["MainWindow"], object] | None = None) -> int:
    """Run the window until it is closed. `prepare` is given it before it is shown."""
    if message := _why_qt_cannot_start():
        print(message, file=sys.stderr)
        return 2
    gc.disable()  # importing makes many objects and no garbage; from then on, the window has its GarbageCollector
    from app.application import Application

    application = Application()
    sys.setswitchinterval(0.0001)  # while the worker compiles or reads a file, the window must not queue for the GIL
    from app.compiling.feature import Compiling
    from app.main_window import MainWindow

    window = MainWindow()
    Compiling(window.context)
    gc.freeze()
    application.file_opened.connect(window.open)
    _show_errors_in(window)
    _close_on_interrupt(window)
    if source is not None:
        window.open(source)
    if prepare is not None:
        prepare(window)
    window.showMaximized()
    status = application.exec()
    window.close()
    return status


def _why_qt_cannot_start() -> str | None:
    """What the system lacks, in the user's language, or None."""
    if missing_libraries_message() is None:
        return None
    _use_chosen_language()
    return missing_libraries_message()


def _use_chosen_language() -> None:
    try:
        from app.preferences import chosen_language
    except ImportError:  # not even QtCore loads, so the preferences cannot be read
        set_language(locale.getlocale()[0] or ENGLISH)
    else:
        set_language(chosen_language())


def _show_errors_in(window: "MainWindow") -> None:
    def show_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        print(details, file=sys.stderr)
        window.context.session.crashed.emit(details)

    sys.excepthook = show_error


def _close_on_interrupt(window: "MainWindow") -> None:
    from PySide6.QtCore import QTimer

    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    timer = QTimer(window, interval=250)  # Python handles Ctrl-C only while Python code runs
    timer.timeout.connect(lambda: None)
    timer.start()


def main() -> None:
    """`qboard-gui [FILE]`. A double click gives it no console, so a failure to start is shown in a dialog."""
    try:
        message = _why_qt_cannot_start()
        if not message:
            source = sys.argv[1] if len(sys.argv) > 1 else None
            sys.exit(launch(source))
    except Exception:
        message = _failure_message(traceback.format_exc())
    print(message, file=sys.stderr)
    if not (sys.stderr and sys.stderr.isatty()):
        _show_failure(message)
    sys.exit(2)


def _failure_message(details: str) -> str:
    """The cause, and the name of a file with the rest. Qt may be the very thing that is broken."""
    with suppress(Exception):
        _use_chosen_language()
    headline = tr("qboard could not start: {cause}", cause=details.strip().splitlines()[-1])
    try:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="qboard-", suffix=".txt", delete=False) as log:
            log.write(details)
    except OSError:
        return f"{headline}\n\n{details}"
    return headline + "\n\n" + tr("The details are in {file}", file=log.name)


def _show_failure(message: str) -> None:
    """In Qt's dialog if Qt got that far, and otherwise in the system's."""
    with suppress(Exception):
        from app.application import Application

        if isinstance(application := Application.instance(), Application):
            application.show_failure(message)
            return
    alert(message)
