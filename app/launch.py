"""Starting the window, from the command line or from a double click."""

import signal
import sys
import traceback
from types import TracebackType

from app.system import missing_libraries_message


def launch(source: str | None) -> int:
    if message := missing_libraries_message():
        print(message, file=sys.stderr)
        return 2
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    application = QApplication(sys.argv[:1])
    application.setApplicationName("qboard")
    application.setDesktopFileName("qboard")
    sys.setswitchinterval(0.0005)  # while the worker compiles or reads a file, the window must not queue for the GIL
    from app.main_window import MainWindow

    window = MainWindow()

    def show_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        print(details, file=sys.stderr)
        window.desk.session.crashed.emit(details)

    sys.excepthook = show_error
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    pulse = QTimer(window, interval=250)  # Python hears Ctrl-C only while it runs
    pulse.timeout.connect(lambda: None)
    pulse.start()
    if source is not None:
        window.open(source)
    window.showMaximized()
    status = application.exec()
    window.close()
    return status


def main() -> None:
    sys.exit(launch(sys.argv[1] if len(sys.argv) > 1 else None))
