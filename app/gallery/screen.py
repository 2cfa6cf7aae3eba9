"""The gallery's screen: a search, a filter, and the cards."""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QLineEdit, QScrollArea

from app.context import AppContext
from app.control.session import Session
from app.files.recent import recent_files
from app.gallery.card import EntryCard
from app.gallery.catalogue import Entry, Kind, Section, catalogue, own_folder
from app.gallery.grid import CardGrid
from app.gallery.thumbnails import Thumbnails
from app.screens.screen import ScreenWidget
from app.style import theme
from app.style.retranslation import set_texts
from app.widgets.buttons import SegmentedChoice, quiet_button
from app.widgets.layout import column, row
from engine.core.suffixes import LESSON_PREFIX
from engine.i18n import N_, language, tr

Key = Qt.Key
_KINDS = {"all": set(Kind), "lessons": {Kind.LESSON}, "worlds": {Kind.WORLD, Kind.RUN}}
_ALL_THE_WAY = 10**6  # cards
_KEYS_OF_THE_SEARCH = (Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End, Key.Key_Space)


def _as_typed(text: str) -> str:
    """A text as any keyboard can write it: in lower case, with no accents, and with x for ×."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("×", "x"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class GalleryScreen(ScreenWidget):
    """Lists the lessons and worlds afresh whenever it is shown, and opens the one that is picked."""

    left = Signal()  # the user wants the screen that was showing before

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.session = Session(self)
        context.session.relay(self.session)
        self.grid = CardGrid()
        self.thumbnails = Thumbnails(self.grid, self.session)
        self.chosen: EntryCard | None = None  # the card that the keys move from
        self.clicker = partial(self._move, self.grid.beside)
        self._listed_in = ""  # a language
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.scroller.setWidget(self.grid)
        self.nothing = set_texts(QLabel(margin=theme.SECTION), N_("No lesson or world has those words."))
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.nothing.hide()
        self.kinds = SegmentedChoice({"all": N_("All"), "lessons": N_("Lessons"), "worlds": N_("Worlds")})
        set_texts(self.kinds, tip=N_("A lesson is a guided tour. A world is for free play."), name=N_("Show"))
        self.search = QLineEdit(clearButtonEnabled=True, maxLength=100)
        set_texts(self.search, tip=N_("Find a lesson or a world by its title or its topic."), name=N_("Search"))
        tip = N_("Open the folder whose worlds, lessons and saved runs are shown here.")
        folder = set_texts(quiet_button(icon="folder-open"), N_("Your folder"), tip)
        header = row(self.search, self.kinds, None, folder, spacing=theme.GAP)
        self.setLayout(column(header, self.nothing, (self.scroller, 1), margin=theme.TIGHT, spacing=theme.PADDING))
        self.setObjectName("gallery_screen")
        self.search.setObjectName("gallery_search")
        self.kinds.setObjectName("gallery_kinds")
        folder.clicked.connect(self._open_folder)
        self.search.textChanged.connect(self._filter)
        self.kinds.picked.connect(self._filter)
        self.grid.picked.connect(self._open)
        self.scroller.verticalScrollBar().valueChanged.connect(self.thumbnails.go_on)
        self.scroller.verticalScrollBar().rangeChanged.connect(self.thumbnails.go_on)
        context.session.refused.connect(self._stop_waiting)
        context.appearance.presenting_changed.connect(self._present_chosen)
        for widget in (self, self.search):
            widget.installEventFilter(self)
        self.refresh()

    def refresh(self) -> None:
        """Follow the language and the type size."""
        self.setWindowTitle(tr("Gallery"))
        self.search.setPlaceholderText(tr("Search lessons and worlds"))
        self.search.setFixedWidth(theme.em(18))
        if self.isVisible() and self._listed_in != language():
            self._list()

    def showEvent(self, event: QShowEvent) -> None:
        if self.search.text() and not event.spontaneous():  # a window that is restored keeps its search
            chosen = self.chosen
            self.search.clear()
            self.search.clearFocus()
            self.chosen = chosen
        self._list()

    def hideEvent(self, event: QHideEvent) -> None:
        self.thumbnails.pause()
        self._stop_waiting()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take the keys that move among the cards, before the window's shortcuts or the focused widget can."""
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        response = self._response_to(event, searching=watched is self.search or self.search.hasFocus())
        if response is None:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            response()
        return True

    def _response_to(self, event: QKeyEvent, searching: bool) -> Callable[[], object] | None:
        grid = self.grid
        modifiers = Qt.KeyboardModifier
        if event.modifiers() & (modifiers.ControlModifier | modifiers.AltModifier | modifiers.MetaModifier):
            return None
        responses: dict[int, Callable[[], object]] = {
            Key.Key_Right: partial(self._move, grid.beside, 1),
            Key.Key_Left: partial(self._move, grid.beside, -1),
            Key.Key_Down: partial(self._move, grid.below, 0 if searching else 1),
            Key.Key_Up: partial(self._move, grid.below, -1),
            Key.Key_Home: partial(self._move, grid.beside, -_ALL_THE_WAY),
            Key.Key_End: partial(self._move, grid.beside, _ALL_THE_WAY),
            Key.Key_Return: self._open_chosen,
            Key.Key_Enter: self._open_chosen,
            Key.Key_Space: self._open_chosen,
            Key.Key_Escape: self._escape,
        }
        if searching and event.key() in _KEYS_OF_THE_SEARCH:
            return None
        if not searching and event.text().isalnum():
            return partial(self._type, event.text())
        return responses.get(event.key())

    def _list(self) -> None:
        self._listed_in = language()
        self.session.run(partial(catalogue, recent_files()), self._show_sections, interleaved=True)

    def _show_sections(self, sections: list[Section]) -> None:
        source = self.chosen and self.chosen.entry.source
        self.chosen = None
        self.thumbnails.hold()
        self.grid.show_sections(sections)
        every = [card for _, cards in self.grid.sections for card in cards]
        self.thumbnails.forget([card for card in every if isinstance(card.entry.source, Path)])
        for card in every:
            card.installEventFilter(self)
        for before, after in zip([self.search, *every], every, strict=False):
            self.setTabOrder(before, after)
        cards = self.grid.cards
        self.chosen = next((card for card in cards if card.entry.source == source), next(iter(cards), None))
        self.nothing.setVisible(self.chosen is None)
        if self.isVisible() and not self.search.hasFocus():
            self._move(self.grid.beside, 0)

    def _filter(self) -> None:
        words = _as_typed(self.search.text()).split()
        kinds = _KINDS[self.kinds.value()]

        def passes(entry: Entry, heading: str) -> bool:
            text = _as_typed(f"{entry.title} {entry.description} {heading} {Path(entry.source).name}")
            return entry.kind in kinds and all(word in text for word in words)

        def is_named(entry: Entry) -> bool:
            name = Path(entry.source).name
            return words in (_as_typed(text).split() for text in (entry.title, name, name.removeprefix(LESSON_PREFIX)))

        self.grid.filter(passes, is_named)
        self.chosen = next(iter(self.grid.cards), None)
        self.nothing.setVisible(self.chosen is None)
        self.scroller.verticalScrollBar().setValue(0)
        self.thumbnails.go_on()

    def _current(self) -> EntryCard | None:
        focused = QApplication.focusWidget()
        if isinstance(focused, EntryCard) and focused in self.grid.cards:
            return focused
        return self.chosen

    def _move(self, find: Callable[[EntryCard, int], EntryCard], steps: int) -> None:
        if card := self._current():
            self.chosen = find(card, steps)
            self.chosen.setFocus()
            self.scroller.ensureWidgetVisible(self.chosen, 0, theme.em(3.5))

    def _type(self, text: str) -> None:
        self.search.setFocus()
        self.search.insert(text)

    def _escape(self) -> None:
        if self.search.text():
            self.search.clear()
            self._move(self.grid.beside, 0)
        else:
            self.left.emit()

    def _open_chosen(self) -> None:
        if card := self._current():
            self._open(card)

    def _present_chosen(self, presenting: bool) -> None:
        """A clicker has no Enter, so its F5 opens too."""
        if presenting and self.isVisible():
            self._open_chosen()

    def _open(self, card: EntryCard) -> None:
        self._stop_waiting()
        self.chosen = card
        card.show_opening(True)
        self.context.opener.open(card.entry.source)

    def _stop_waiting(self) -> None:
        for _, cards in self.grid.sections:
            for card in cards:
                if card.opening:
                    card.show_opening(False)

    def _open_folder(self) -> None:
        folder = own_folder()
        with suppress(OSError):  # then it does not open either
            folder.mkdir(parents=True, exist_ok=True)
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
            self.context.banner.inform_briefly(tr("Your folder is {path}", path=folder))
