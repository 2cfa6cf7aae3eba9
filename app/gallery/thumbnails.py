"""Filling the cards with pictures, one at a time on a thread of their own, and only while the gallery is on show."""

import weakref
from functools import partial

from PySide6.QtCore import QObject, QTimer

from app.control.session import Session
from app.gallery.card import EntryCard
from app.gallery.catalogue import Entry, Kind
from app.gallery.grid import CardGrid
from app.gallery.picture import Look, Picture
from app.style import theme
from engine.core.work import Work
from engine.i18n import language

_FIRST_PAINT_MS = 60


class Thumbnails(QObject):
    """Gives each card in sight its first picture, and then its final one. Cards that are out of sight wait."""

    def __init__(self, grid: CardGrid, session: Session) -> None:
        super().__init__(grid)
        self.grid = grid
        self.session = session
        self._asked: weakref.WeakKeyDictionary[EntryCard, tuple[Look, bool]] = weakref.WeakKeyDictionary()
        self._held = QTimer(self, singleShot=True, interval=_FIRST_PAINT_MS)
        self._held.timeout.connect(self.go_on)
        session.busy_changed.connect(self.go_on)

    def forget(self, cards: list[EntryCard]) -> None:
        """Have these cards' pictures looked up again, since their files may have changed."""
        for card in cards:
            self._asked.pop(card, None)

    def hold(self) -> None:
        """Let the window paint new cards before the worker competes with it for the interpreter."""
        self._held.start()

    def pause(self) -> None:
        """Drop the picture that is being made, so that it takes no time from learning."""
        self.session.stop()
        self.forget([card for card in self._asked if card.picture and not card.picture.final])

    def go_on(self) -> None:
        """Begin the most urgent picture, unless one is being made."""
        if self.session.busy or self._held.isActive() or not self.grid.isVisible():
            return
        look = Look(theme.current() is theme.DARK, language())
        in_sight = [card for card in self.grid.cards if not card.visibleRegion().isEmpty()]
        for card in in_sight:
            if card not in self._asked or self._asked[card][0] != look:
                self._ask(card, look, final=False)
                return
        for card in sorted(in_sight, key=lambda card: card.entry.kind is not Kind.WORLD):  # the quickest first
            if card.picture and not card.picture.final and not self._asked[card][1]:
                self._ask(card, look, final=True)
                return

    def refresh(self) -> None:
        """Follow the theme and the language."""
        self.go_on()

    def _ask(self, card: EntryCard, look: Look, final: bool) -> None:
        """A card counts as asked from the start, so that a picture that fails is not tried for ever."""
        self._asked[card] = (look, final)
        self.session.run(partial(_paint, card.entry, look, final), partial(self._show, card.entry), stoppable=final)

    def _show(self, entry: Entry, picture: Picture) -> None:
        for _, cards in self.grid.sections:
            for card in cards:
                if card.entry == entry:
                    card.show_picture(picture)


def _paint(entry: Entry, look: Look, final: bool) -> Work[Picture]:
    """The painters are imported here, on the worker, so that the gallery's first sight does not wait for them."""
    from app.gallery.painting import final_picture, first_picture

    if final:
        return (yield from final_picture(entry, look))
    return first_picture(entry, look)
