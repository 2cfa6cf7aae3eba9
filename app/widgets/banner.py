"""A message across the top of the window. It never blocks, and the run goes on beneath it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel

from app.style import theme
from app.style.icons import paint_icon
from app.style.retranslation import set_texts
from app.widgets.buttons import button, icon_button
from app.widgets.layout import row
from engine.i18n import N_, tr

_BRIEF_MS = 6000
_BRIEF_LENGTH = 100  # characters; a longer message stays until it is closed
_MAX_LENGTH = 600


class Banner(QFrame):
    """One message at a time, with a button to close it and perhaps one that offers something."""

    def __init__(self) -> None:
        super().__init__()
        self.label = QLabel(wordWrap=True)
        self.label.setObjectName("message")
        self.label.setTextFormat(Qt.TextFormat.PlainText)
        self.label.setMinimumWidth(1)
        self.offer = button(stretches=False)
        self.offer.clicked.connect(self._accept)
        self.dismiss = set_texts(icon_button("x"), tip=N_("Close this message."), name=N_("Close"))
        self.dismiss.clicked.connect(self.hide)
        self.setLayout(row((self.label, 1), self.offer, self.dismiss, spacing=theme.GAP))
        self.refusing = False
        self._text = ""  # whole, however much of it the label has
        self._on_accept: Callable[[], object] | None = None
        self.hide()

    def inform(self, text: str, offer: str = "", on_accept: Callable[[], object] | None = None) -> None:
        """Show a message. `offer` is the text of a button that calls `on_accept`."""
        self._show(text, offer=offer, on_accept=on_accept)

    def inform_briefly(self, text: str) -> None:
        """Show a message that needs no answer. A short one goes away by itself."""
        self.inform(text)
        if len(text) < _BRIEF_LENGTH:
            QTimer.singleShot(_BRIEF_MS, self, lambda: self.withdraw(text))

    def is_showing(self, text: str) -> bool:
        """Whether this message is showing."""
        return not self.isHidden() and self._text == text

    def withdraw(self, text: str) -> None:
        """Hide this message, unless another has taken its place."""
        if self.is_showing(text):
            self.hide()

    def refuse(self, text: str, offer: str = "", on_accept: Callable[[], object] | None = None) -> None:
        """Show why some input was refused, perhaps with a button as `inform` has."""
        self._show(text, refusing=True, offer=offer, on_accept=on_accept)

    def clear_refusal(self) -> None:
        """Hide the message if it is a refusal or a crash."""
        if self.refusing:
            self.hide()

    def crash(self, details: str) -> None:
        """Show an unexpected error, and offer to copy its traceback."""
        cause = details.strip().splitlines()[-1]
        text = tr("Something went wrong inside qboard: {cause}", cause=cause)
        copy = partial(QGuiApplication.clipboard().setText, details)
        self._show(text, refusing=True, offer=tr("Copy details"), on_accept=copy)

    def refresh(self) -> None:
        self.setContentsMargins(theme.em(1.3) + 2 * theme.PADDING, theme.TIGHT, theme.TIGHT, theme.TIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        shade = colours.danger if self.refusing else colours.accent
        side = theme.em(1.3)
        square = QRectF(theme.PADDING, (self.height() - side) / 2, side, side)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour(shade))
            painter.setBrush(theme.colour(shade, 28))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), theme.RADIUS, theme.RADIUS)
            paint_icon(painter, square, "triangle-alert" if self.refusing else "info", shade)

    def _show(
        self, text: str, *, refusing: bool = False, offer: str = "", on_accept: Callable[[], object] | None = None
    ) -> None:
        self.refusing = refusing
        self._text = text
        self._on_accept = on_accept
        if len(text) > _MAX_LENGTH:
            text = text[:_MAX_LENGTH] + "…"
        self.label.setText(text)
        self.offer.setText(offer)
        self.offer.setVisible(on_accept is not None)
        self.refresh()
        self.update()
        self.show()

    def _accept(self) -> None:
        self.hide()
        if self._on_accept is not None:
            self._on_accept()


class Refusals(QObject):
    """The refusals of one part of the window. Its next success withdraws them, and leaves any other message alone."""

    def __init__(self, banner: Banner) -> None:
        super().__init__(banner)
        self._banner = banner
        self._last: str | None = None

    def show(self, text: str) -> None:
        """Show why some input was refused."""
        self._last = text
        self._banner.refuse(text)

    def withdraw(self) -> None:
        """Hide the last one, if it is still showing."""
        if self._last is not None:
            self._banner.withdraw(self._last)
