"""Anything that a QPainter can draw, as SVG, PDF or PNG. Sizes are in pixels of 1/96 inch.

Qt is imported only when it is used, so that a missing system library gives a message and not a traceback.
"""

import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from app.system import missing_libraries_message
from engine.errors import InputError
from engine.files.atomic import write_atomically
from engine.files.suffixes import suffix_of

if TYPE_CHECKING:
    from PySide6.QtCore import QCoreApplication, QSizeF

    from app.export.formats import Paint

FIGURE_SUFFIXES = (".pdf", ".svg", ".png")


@functools.cache  # which also keeps the application alive
def headless_application() -> "QCoreApplication":
    """A Qt application that needs no display. A command calls it before it imports anything that paints."""
    if message := missing_libraries_message("offscreen"):
        raise InputError(message)
    from PySide6.QtWidgets import QApplication

    return QApplication.instance() or QApplication(["qboard", "-platform", "offscreen"])


def write_figure(path: str | os.PathLike[str], size: "QSizeF", paint: "Paint") -> None:
    """Write what `paint(painter, rect)` draws, in the light theme and in the format that the suffix names."""
    write_atomically(path, painted(suffix_of(path, FIGURE_SUFFIXES), size, paint)())


def painted(suffix: str, size: "QSizeF", paint: "Paint") -> Callable[[], bytes]:
    """Paint now, on the window's thread. What is returned gives the file's bytes, on any thread."""
    from app.export import formats

    if suffix == ".png":
        return functools.partial(formats.png, formats.image(size, paint))
    content = formats.pdf(size, paint) if suffix == ".pdf" else formats.svg(size, paint)
    return lambda: content
