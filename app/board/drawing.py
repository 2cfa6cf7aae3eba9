"""A picture that is ready to be exported or copied."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

Paint = Callable[[QPainter, QRectF], None]


class Drawing(NamedTuple):
    """A size, and a function that paints into a rectangle of that size. Any thread may call it."""

    size: QSizeF
    paint: Paint
