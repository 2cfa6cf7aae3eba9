"""The process that paints for a notebook. `engine.core.drawing_process` starts it and talks to it."""

import os
import pickle
import sys

from app.export.figure import headless_application
from engine import i18n
from engine.core.drawing_process import Drawn, Request
from engine.errors import InputError


def serve() -> None:
    """Answer each request on standard input with a picture, or with why there is none, until the input ends."""
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not get among the answers
        while sys.stdin.buffer.peek():  # type: ignore[union-attr]
            pickle.dump(answer(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def answer(request: bytes) -> Drawn | str:
    """The picture for a pickled request, or why it cannot be drawn."""
    try:
        return _paint(pickle.loads(request))
    except InputError as error:
        return str(error)
    except Exception as error:  # the notebook shows it, and the next picture may well be drawn
        return f"{type(error).__name__}: {error}"


def _paint(request: Request) -> Drawn:
    headless_application()

    from app.export import formats
    from app.export.notebook_drawings import drawing_of

    i18n.set_language(request.language)
    size, paint = drawing_of(request.subject)
    if request.suffix == ".png":
        scale = request.scale if max(size.toTuple()) * request.scale <= formats.MAX_SIDE else 1
        content = formats.png(size, paint, scale)
    else:
        content = formats.BY_SUFFIX[request.suffix](size, paint)
    return Drawn(content, *size.toSize().toTuple())
