"""Rows and columns of widgets, written as they are seen."""

from collections.abc import Sequence

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*parts: Part, margin: int = 0, spacing: int = 4) -> QBoxLayout:
    """Widgets side by side. A pair gives a widget and its stretch factor; None is a gap that stretches."""
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 4) -> QBoxLayout:
    """Widgets from top to bottom, given as for `row`."""
    return _filled(QVBoxLayout(), parts, margin, spacing)


def container(layout: QLayout) -> QWidget:
    """A plain widget that holds a layout, so that its contents can be hidden or sized together."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def on_paper(widget: QWidget) -> None:
    """Give a widget the theme's `paper` as its background, like the board's."""
    widget.setBackgroundRole(QPalette.ColorRole.Base)
    widget.setAutoFillBackground(True)


def _filled(layout: QBoxLayout, parts: Sequence[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    item: QWidget | QLayout | None
    for part in parts:
        if isinstance(part, tuple):
            item, stretch = part
        else:
            item = part
            stretch = 0
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, stretch)
        else:
            layout.addLayout(item, stretch)
    return layout
