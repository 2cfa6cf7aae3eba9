"""The gallery's cards in rows under their headings, and moving among them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from app.gallery.card import EntryCard
from app.gallery.catalogue import Entry, Section
from app.style import theme

_CARD_EMS = 15.5  # the least width of a card


class CardGrid(QWidget):
    """As many cards to a row as fit. It is as tall as they need, and so belongs in a scroll area."""

    picked = Signal(object)  # an EntryCard

    def __init__(self) -> None:
        super().__init__()
        self.sections: list[tuple[QLabel, list[EntryCard]]] = []
        self.rows: list[list[EntryCard]] = []  # of the cards that pass the filter
        self._passes: Callable[[Entry, str], bool] = lambda entry, heading: True
        self._leads: Callable[[Entry], bool] = lambda entry: False

    @property
    def cards(self) -> list[EntryCard]:
        """The cards that pass the filter, in reading order."""
        return [card for row in self.rows for card in row]

    def show_sections(self, sections: Sequence[Section]) -> None:
        """Show these sections. The card of an entry that is listed already stays, with its picture."""
        old = {card.entry: card for _, cards in self.sections for card in cards}
        gone: list[QWidget] = [heading for heading, _ in self.sections]
        self.sections = []
        for section in sections:
            heading = QLabel(section.heading, self, textFormat=Qt.TextFormat.PlainText)
            cards = []
            for entry in section.entries:
                if entry in old:
                    cards.append(old.pop(entry))
                else:
                    cards.append(self._new_card(entry, wide=not section.heading))
            self.sections.append((heading, cards))
        for widget in (*gone, *old.values()):
            widget.hide()
            widget.deleteLater()
        self.refresh()

    def filter(self, passes: Callable[[Entry, str], bool], leads: Callable[[Entry], bool]) -> None:
        """Show only the entries that pass a test of an entry and its heading. Those that lead come first."""
        self._passes = passes
        self._leads = leads
        self.refresh()

    def beside(self, card: EntryCard, places: int) -> EntryCard:
        """The card so many places further in reading order, or the one at that end."""
        cards = self.cards
        return cards[min(max(cards.index(card) + places, 0), len(cards) - 1)]

    def below(self, card: EntryCard, rows: int) -> EntryCard:
        """The nearest card so many rows further down, or up if negative."""
        index = next(index for index, row in enumerate(self.rows) if card in row)
        row = self.rows[min(max(index + rows, 0), len(self.rows) - 1)]
        return min(row, key=lambda other: abs(other.x() - card.x()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.refresh()

    def refresh(self) -> None:
        """Lay everything out for the present width, type size and filter."""
        gap = theme.em(0.9)
        room = self.width() - theme.GAP
        columns = max(1, (room + gap) // (theme.em(_CARD_EMS) + gap))
        width = (room + gap) // columns - gap
        top = 0
        self.rows = []
        sections = sorted(self.sections, key=lambda section: not any(self._leads(card.entry) for card in section[1]))
        for heading, cards in sections:
            shown = [card for card in cards if self._passes(card.entry, heading.text())]
            shown.sort(key=lambda card: not self._leads(card.entry))
            for card in cards:
                card.setVisible(card in shown)
            heading.setVisible(bool(shown and heading.text()))
            if not heading.isHidden():
                heading.setFont(theme.font(theme.em(theme.TITLE), bold=True))
                heading.setGeometry(2, top + theme.em(0.5), room, theme.em(2.2))
                top += theme.em(3.1)
            for first in range(0, len(shown), columns):
                self.rows.append(shown[first : first + columns])
                for column, card in enumerate(self.rows[-1]):
                    span = columns * (width + gap) - gap if card.wide else width
                    card.setGeometry(column * (width + gap), top, span, card.heightForWidth(width))
                top += self.rows[-1][0].height() + gap
        self.setMinimumHeight(top)

    def _new_card(self, entry: Entry, wide: bool) -> EntryCard:
        card = EntryCard(entry, wide, self)
        card.clicked.connect(partial(self._emit_picked, card))
        return card

    def _emit_picked(self, card: EntryCard, *_: bool) -> None:
        self.picked.emit(card)
