"""The rounded panels that a screen is made of."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QWidget

from app.style import theme


class Card(QFrame):
    """A panel of the theme's `paper`, which holds a layout with some padding around it."""

    def __init__(self, layout: QLayout, padding: int = theme.PADDING) -> None:
        super().__init__()
        self.setBackgroundRole(QPalette.ColorRole.Base)
        layout.setContentsMargins(padding, padding, padding, padding)
        self.setLayout(layout)
        self._layout = layout

    def add(self, widget: QWidget, stretch: int = 0) -> None:
        """Put a widget at the end, taking it from wherever it was."""
        assert isinstance(self._layout, QBoxLayout)
        self._layout.addWidget(widget, stretch)
        widget.show()
