"""Anything that a QPainter can draw, as SVG, PDF or PNG. Sizes are in pixels of 1/96 inch.

Qt is imported only when it is used, so that a missing system library gives a message and not a traceback.
"""

import functools
import os
from typing import TYPE_CHECKING

from app.system import missing_libraries_message
from engine.core.atomic import write_atomically
from engine.core.suffixes import suffix_of
from engine.errors import InputError

if TYPE_CHECKING:
    from PySide6.QtCore import QCoreApplication, QSizeF

    from app.board.drawing import Paint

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
    from app.export import formats

    write_atomically(path, formats.BY_SUFFIX[suffix_of(path, FIGURE_SUFFIXES)](size, paint))
