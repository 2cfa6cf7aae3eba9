"""A card's picture, as it passes from the thread that paints it to the window's."""

from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

SIZE = QSize(400, 240)  # as a picture is laid out


class Picture(NamedTuple):
    """A card's image, if it can have one, and whether a better one can be made."""

    image: QImage | None
    final: bool = True
    problem: str = ""  # why the entry cannot be opened


class Look(NamedTuple):
    """All that a picture depends on beside its entry."""

    dark: bool
    language: str
