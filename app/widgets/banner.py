"""A message across the top of the window. It never blocks, and the run goes on beneath it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QPalette
from PySide6.QtWidgets import QFrame, QLabel

from app.style import theme
from app.style.retranslation import say
from app.widgets.inputs import button
from app.widgets.layout import row
from engine.i18n import N_, tr

_MENTION_MS = 6000
_SHORT = 100  # characters; a longer message stays until it is closed


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.label = QLabel(wordWrap=True)
        self.label.setObjectName("message")
        self.label.setTextFormat(Qt.TextFormat.PlainText)
        self.label.setMinimumWidth(1)
        self.offer = button(stretches=False)
        self.offer.clicked.connect(self._accept)
        self.dismiss = say(button(stretches=False), "✕", N_("Close this message."), N_("Close"))
        self.dismiss.clicked.connect(self.hide)
        self.setLayout(row((self.label, 1), self.offer, self.dismiss, margin=6))
        self.setAutoFillBackground(True)
        self.refusing = False
        self._do: Callable[[], object] | None = None
        self.hide()

    def inform(self, text: str, offer: str = "", do: Callable[[], object] | None = None) -> None:
        """Say something, with one button if there is something to offer."""
        self._show(text, False, offer, do)

    def mention(self, text: str) -> None:
        """Say something that needs no answer, and soon give the room back."""
        self.inform(text)
        if len(text) < _SHORT:
            QTimer.singleShot(_MENTION_MS, self, lambda: self.withdraw(text))

    def says(self, text: str) -> bool:
        return not self.isHidden() and self.label.text() == text

    def withdraw(self, text: str) -> None:
        """Hide this message, unless another has taken its place."""
        if self.says(text):
            self.hide()

    def refuse(self, text: str) -> None:
        self._show("⚠ " + text, True, "", None)

    def clear_refusal(self) -> None:
        if self.refusing:
            self.hide()

    def crash(self, details: str) -> None:
        cause = details.strip().splitlines()[-1]
        text = tr("Something went wrong inside qboard: {cause}", cause=cause)
        self._show("⚠ " + text, True, tr("Copy details"), lambda: QGuiApplication.clipboard().setText(details))

    def refresh(self) -> None:
        look = theme.current()
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Window, theme.colour(look.high if self.refusing else look.low))
        self.setPalette(palette)

    def _show(self, text: str, refusing: bool, offer: str, do: Callable[[], object] | None) -> None:
        self.refusing = refusing
        self._do = do
        self.label.setText(text if len(text) <= 600 else text[:600] + "…")
        self.offer.setText(offer)
        self.offer.setVisible(do is not None)
        self.refresh()
        self.show()

    def _accept(self) -> None:
        self.hide()
        if self._do is not None:
            self._do()
