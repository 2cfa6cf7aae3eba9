"""The child process that paints for a notebook, so that the notebook's own process never loads Qt.

It starts with the first picture, and ends with its parent. Requests and replies are pickles, which pass only through
the pipes between the two. The other end is `app.export.drawing_server`.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import NamedTuple

from engine.i18n import language
from engine.resources import PACKAGES

PATIENCE = 120.0  # seconds for one picture
# qboard's folder goes first on the path, and -P keeps the working one off it: a user's own `app.py` is never imported.
_PROGRAM = "import sys; sys.path.insert(0, sys.argv[1]); from app.export.drawing_server import serve; serve()"


class DrawingError(RuntimeError):
    """A picture could not be drawn. The message says why."""


class Request(NamedTuple):
    """A picture that is asked for."""

    subject: object  # one of those in `app.export.notebook_drawings.drawing_of`
    suffix: str  # .png, .svg or .pdf
    scale: int  # a PNG's dots to a pixel
    language: str


class Drawn(NamedTuple):
    """A picture's file, and its size in pixels of 1/96 inch."""

    content: bytes
    width: int
    height: int


class _Child:
    """One running process, which paints one picture at a time."""

    def __init__(self) -> None:
        self.parent = os.getpid()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  # it lives as long as the process
        # Other libraries, such as OpenCV, point these variables at their own copy of Qt.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, str(PACKAGES)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=PACKAGES,
            env=environment,
            start_new_session=True,  # a notebook's interrupt goes to its whole process group
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def ask(self, request: bytes) -> Drawn | str:
        """The picture, or why it cannot be drawn. Raises DrawingError if the process gives no answer."""
        assert self.process.stdin
        assert self.process.stdout
        timer = threading.Timer(PATIENCE, self.process.kill)
        timer.start()
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise DrawingError(self._why_it_ended(timer)) from None
        finally:
            timer.cancel()

    def _why_it_ended(self, timer: threading.Timer) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=5)
        timer.join(timeout=0.1)
        if not timer.is_alive():
            return f"It took more than {PATIENCE:g} seconds."
        self._log.seek(0)
        last_lines = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        return " ".join([f"The process that draws ended with the code {self.process.returncode}.", *last_lines])

    def close(self) -> None:
        """End the process."""
        self.process.kill()
        with suppress(OSError), self._log, self.process:  # which closes its pipes, and waits for it
            pass


class _Painter:
    """Keeps one child for all pictures and threads, and replaces it if it has ended."""

    def __init__(self) -> None:
        self.child: _Child | None = None
        self._lock = threading.Lock()

    def draw(self, request: bytes) -> Drawn | str:
        """The picture, or why it cannot be drawn."""
        with self._lock:
            if self.child and (self.child.parent != os.getpid() or self.child.process.poll() is not None):
                self.close()
            try:
                self.child = self.child or _Child()
                return self.child.ask(request)
            except BaseException:  # after an interrupt, its answer would be taken for that of the next request
                self.close()
                raise

    def close(self) -> None:
        """End the child, unless this process is a fork of the one that started it."""
        if self.child and self.child.parent == os.getpid():
            self.child.close()
        self.child = None


_painter = _Painter()
atexit.register(_painter.close)


def draw(subject: object, suffix: str = ".png", scale: int = 2) -> Drawn:
    """Have a subject painted. Raises DrawingError if that fails."""
    try:
        # A pickle within a pickle: the child can then answer even one that it cannot read.
        answer = _painter.draw(pickle.dumps(Request(subject, suffix, scale, language())))
    except (OSError, pickle.PicklingError, AttributeError, TypeError) as error:
        raise DrawingError(f"{type(error).__name__}: {error}") from None
    if isinstance(answer, str):
        raise DrawingError(answer)
    return answer
